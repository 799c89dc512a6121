//! The process given data (Rasmussen & Williams, algorithm 2.1).
//!
//! With k the covariances between the data and a new point, and v = L⁻¹k, the mean there is
//! m + kᵀα and the variance k** − vᵀv. L⁻¹ is kept, since a product is faster than a solve.

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;

use crate::likelihood::Solution;
use crate::linalg::{self, Full, Lower, Matrix, view};
use crate::vector::dot;
use crate::{Gaussian, Gp, Likelihood, Result};

/// Rows predicted at a time: enough for a fast product, few enough to stay in the cache.
const CHUNK: usize = 128;

/// A process conditioned on data.
///
/// Its methods panic if their `x` has another number of columns than the data had.
#[derive(Clone, Debug)]
pub struct FittedGp {
    gp: Gp,
    x: Matrix,
    pub(crate) y: DVector<f64>,
    pub(crate) whitener: Matrix,
    pub(crate) solution: Solution,
    jitter: f64,
    /// Points added by [`FittedGp::condition_on_pending`] follow the data in `x`;
    /// these are their rows of L⁻¹.
    pending: Vec<Vec<f64>>,
}

/// Means and variances, point by point.
#[derive(Clone, Debug, PartialEq)]
pub struct Prediction {
    /// The expected values.
    pub mean: DVector<f64>,
    /// Their variances.
    pub variance: DVector<f64>,
}

impl Gp {
    /// Conditions on the data, with the hyperparameters as they are.
    pub fn condition(&self, x: &DMatrix<f64>, y: &DVector<f64>) -> Result<FittedGp> {
        let mut likelihood = Likelihood::new(self, x, y)?;
        let (solution, jitter) = likelihood.solve(self)?;
        let whitener = likelihood.into_whitener();
        Ok(FittedGp {
            gp: self.clone(),
            x: x.clone(),
            y: y.clone(),
            whitener,
            solution,
            jitter,
            pending: Vec::new(),
        })
    }
}

impl FittedGp {
    /// The process, with the hyperparameters in use.
    pub fn gp(&self) -> &Gp {
        &self.gp
    }

    /// The log marginal likelihood of the data.
    pub fn log_likelihood(&self) -> f64 {
        self.solution.log_likelihood
    }

    /// What was added to the diagonal to factor it; 0 unless the matrix was numerically singular.
    pub fn jitter(&self) -> f64 {
        self.jitter
    }

    /// The mean and variance of the function at each row. Add the noise variance for a measurement.
    pub fn predict(&self, x: &DMatrix<f64>) -> Prediction {
        let chunks: Vec<_> = (0..x.nrows().div_ceil(CHUNK))
            .into_par_iter()
            .map(|chunk| {
                let x =
                    x.rows_range(chunk * CHUNK..x.nrows().min((chunk + 1) * CHUNK)).into_owned();
                let (mean, v) = self.mean_and_whitened(&x);
                let mut variance = self.gp.kernel.diagonal(&x);
                for (variance, v) in variance.iter_mut().zip(v.as_slice().chunks_exact(v.nrows())) {
                    *variance = (*variance - dot(v, v)).max(0.0);
                }
                Prediction { mean, variance }
            })
            .collect();
        let join = |part: fn(&Prediction) -> &DVector<f64>| {
            DVector::from_iterator(
                x.nrows(),
                chunks.iter().flat_map(|chunk| part(chunk).as_slice()).copied(),
            )
        };
        Prediction { mean: join(|chunk| &chunk.mean), variance: join(|chunk| &chunk.variance) }
    }

    /// The mean alone, which takes a time linear in the data.
    pub fn mean(&self, x: &DMatrix<f64>) -> DVector<f64> {
        let k = self.gp.kernel.between(&self.x, x);
        (k.rows(0, self.y.len()).tr_mul(&self.solution.alpha) + self.gp.mean.at(x))
            .add_scalar(self.solution.fitted_mean)
    }

    /// The joint distribution of the function at the rows of `x`.
    ///
    /// ```
    /// use gp_core::{Gp, Kernel, Profile, Scales};
    /// use nalgebra::{dmatrix, dvector};
    /// use rand::SeedableRng;
    ///
    /// let gp = Gp::new(Kernel::radial(Profile::SquaredExponential, Scales::shared(1.0)), 0.0);
    /// let fitted = gp.condition(&dmatrix![0.0; 2.0], &dvector![1.0, -1.0])?;
    /// let posterior = fitted.posterior(&dmatrix![0.0; 0.5; 1.0]);
    /// let draws = posterior.draw(5, &mut rand_chacha::ChaCha8Rng::seed_from_u64(1))?;
    /// // Without noise, every draw passes through the data.
    /// assert!(draws.row(0).iter().all(|value| (value - 1.0).abs() < 1e-4));
    /// # Ok::<(), gp_core::Error>(())
    /// ```
    pub fn posterior(&self, x: &DMatrix<f64>) -> Gaussian {
        let (mean, v) = self.mean_and_whitened(x);
        let explained = linalg::times((view(&v).transpose(), Full), view(&v));
        Gaussian { mean, covariance: self.gp.kernel.among(x) - explained }
    }

    /// Counts on a measurement at `point` whose value is not known yet: variances fall around it,
    /// and means stay. It adds one row to L⁻¹, in O(n²).
    pub fn condition_on_pending(&mut self, point: &[f64]) {
        let point = Matrix::from_row_slice(1, point.len(), point);
        let (n, (_, v)) = (self.y.len(), self.mean_and_whitened(&point));
        let prior = self.gp.kernel.diagonal(&point)[0];
        let variance = prior - v.norm_squared() + self.gp.noise_variance + self.jitter;
        if variance <= 1e-12 * prior {
            return;
        }
        // The new row is (−vᵀL⁻¹, 1)/√variance.
        let mut row: Vec<f64> = linalg::upper_times(&self.whitener, &v.as_slice()[..n]).data.into();
        row.resize(v.len(), 0.0);
        for (earlier, weight) in self.pending.iter().zip(&v.as_slice()[n..]) {
            row.iter_mut().zip(earlier).for_each(|(sum, entry)| *sum += weight * entry);
        }
        row.push(-1.0);
        row.iter_mut().for_each(|entry| *entry /= -variance.sqrt());
        self.pending.push(row);
        self.x = std::mem::take(&mut self.x).insert_row(v.len(), 0.0);
        self.x.row_mut(v.len()).copy_from(&point);
    }

    fn mean_and_whitened(&self, x: &Matrix) -> (DVector<f64>, Matrix) {
        assert_eq!(x.ncols(), self.x.ncols(), "x must have the columns of the data");
        let (n, k) = (self.y.len(), self.gp.kernel.between(&self.x, x));
        let mut mean = self.gp.mean.at(x);
        for (mean, k) in mean.iter_mut().zip(k.as_slice().chunks_exact(k.nrows())) {
            *mean += self.solution.fitted_mean + dot(&k[..n], self.solution.alpha.as_slice());
        }
        let mut v = Matrix::zeros(k.nrows(), k.ncols());
        let (mut of_data, of_pending) = linalg::view_mut(&mut v).split_at_row_mut(n);
        if x.nrows() == 1 {
            // A blocked product would spend its time repacking L⁻¹, on one thread, for every pick.
            let column = linalg::lower_times(&self.whitener, &k.as_slice()[..n]);
            of_data.copy_from(faer::MatRef::from_column_major_slice(column.as_slice(), n, 1));
        } else {
            linalg::multiply(
                (of_data, Full),
                (view(&self.whitener), Lower),
                (view(&k).subrows(0, n), Full),
            );
        }
        let mut rows = Matrix::zeros(k.nrows(), self.pending.len());
        for (to, row) in rows.as_mut_slice().chunks_exact_mut(k.nrows()).zip(&self.pending) {
            to[..row.len()].copy_from_slice(row);
        }
        linalg::multiply((of_pending, Full), (view(&rows).transpose(), Full), (view(&k), Full));
        (mean, v)
    }
}
