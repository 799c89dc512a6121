//! The multivariate normal distribution: marginals, conditionals and draws.

use nalgebra::{DMatrix, DVector};
use rand::Rng;
use rand_distr::StandardNormal;

use crate::linalg::{self, Full, Lower, Matrix, view};
use crate::{Result, require};

/// A joint normal distribution.
///
/// ```
/// use gp_core::Gaussian;
/// use nalgebra::{dmatrix, dvector};
///
/// let pair = Gaussian { mean: dvector![0.0, 0.0], covariance: dmatrix![1.0, 0.8; 0.8, 1.0] };
/// let second = pair.given(&[0], &dvector![2.0])?;
/// assert!((second.mean[0] - 1.6).abs() < 1e-12);
/// assert!((second.covariance[0] - 0.36).abs() < 1e-12);
/// assert_eq!(pair.marginal(&[1]).covariance[0], 1.0);
/// # Ok::<(), gp_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Gaussian {
    /// The mean μ.
    pub mean: DVector<f64>,
    /// The covariance Σ.
    pub covariance: DMatrix<f64>,
}

impl Gaussian {
    /// The distribution of these entries alone. Panics if one does not exist.
    pub fn marginal(&self, entries: &[usize]) -> Self {
        let covariance = self.covariance.select_rows(entries).select_columns(entries);
        Self { mean: self.mean.select_rows(entries), covariance }
    }

    /// The distribution of the other entries a, in their order, once the entries b have these
    /// values: mean μₐ + Σₐᵦ Σᵦᵦ⁻¹ (values − μᵦ), covariance Σₐₐ − Σₐᵦ Σᵦᵦ⁻¹ Σᵦₐ.
    pub fn given(&self, entries: &[usize], values: &DVector<f64>) -> Result<Self> {
        require(entries.len() == values.len(), "every given entry needs a value")?;
        require(
            entries.iter().all(|&entry| entry < self.mean.len()),
            "a given entry does not exist",
        )?;
        let others: Vec<usize> =
            (0..self.mean.len()).filter(|entry| !entries.contains(entry)).collect();
        let (known, rest) = (self.marginal(entries), self.marginal(&others));
        let whitener = linalg::whitener(&known.covariance)?;
        let across = self.covariance.select_rows(entries).select_columns(&others);
        let v = linalg::times((view(&whitener), Lower), view(&across));
        let surprise = linalg::lower_times(&whitener, (values - known.mean).as_slice());
        let explained = linalg::times((view(&v).transpose(), Full), view(&v));
        Ok(Self { mean: rest.mean + v.tr_mul(&surprise), covariance: rest.covariance - explained })
    }

    /// `count` independent draws μ + Lz, one in each column.
    pub fn draw(&self, count: usize, rng: &mut impl Rng) -> Result<DMatrix<f64>> {
        // A posterior's variances can be all rounding error, which a relative jitter cannot lift.
        let rounding = 1e-13 * self.mean.amax().max(1.0).powi(2);
        let mut factor = Matrix::default();
        linalg::cholesky(&self.covariance, 0.0, &mut factor)
            .or_else(|_| linalg::cholesky(&self.covariance, rounding, &mut factor))?;
        let z = Matrix::from_fn(self.mean.len(), count, |_, _| rng.sample(StandardNormal));
        let mut draws = linalg::times((view(&factor), Lower), view(&z));
        draws.column_iter_mut().for_each(|mut draw| draw += &self.mean);
        Ok(draws)
    }
}
