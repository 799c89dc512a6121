//! The log marginal likelihood and its gradient (Rasmussen & Williams, eqs. 2.30 and 5.9).
//!
//! With the noise included in K = LLᵀ and α = K⁻¹(y − m):
//! log p = −½(y − m)ᵀα − Σ log Lᵢᵢ − (n/2) log 2π, and ∂/∂θ = ½ Σ Wᵢⱼ ∂Kᵢⱼ/∂θ with W = ααᵀ − K⁻¹.
//! A fitted mean is at its optimum for every θ, so it adds nothing to the gradient.

use std::f64::consts::TAU;

use nalgebra::{DMatrix, DVector};

use crate::kernel::Tape;
use crate::linalg::{self, Lower, Matrix, Upper, view};
use crate::{Error, Gp, Mean, Result};

/// Evaluates processes of one form on one data set, and keeps its matrices from call to call.
pub struct Likelihood<'a> {
    x: &'a Matrix,
    y: &'a DVector<f64>,
    tape: Tape,
    /// L, and later W.
    work: Matrix,
    whitener: Matrix,
}

/// What the data come to under given hyperparameters.
#[derive(Clone, Debug)]
pub(crate) struct Solution {
    /// L⁻¹(y − m).
    pub white: DVector<f64>,
    pub alpha: DVector<f64>,
    pub fitted_mean: f64,
    pub log_likelihood: f64,
}

impl Solution {
    pub fn new(whitener: &Matrix, mean: &Mean, x: &Matrix, y: &DVector<f64>) -> Self {
        let mut white = linalg::lower_times(whitener, (y - mean.at(x)).as_slice());
        let mut fitted_mean = 0.0;
        if matches!(mean, Mean::Fitted | Mean::Sloped(_)) {
            let ones = linalg::lower_times(whitener, &vec![1.0; y.len()]);
            fitted_mean = ones.dot(&white) / ones.norm_squared();
            white -= ones * fitted_mean;
        }
        let log_determinant: f64 = linalg::lower(whitener).map(|column| column[0].ln()).sum();
        let log_likelihood =
            log_determinant - 0.5 * (white.norm_squared() + y.len() as f64 * TAU.ln());
        let alpha = linalg::upper_times(whitener, white.as_slice());
        Self { white, alpha, fitted_mean, log_likelihood }
    }
}

impl<'a> Likelihood<'a> {
    /// Checks that the data suit `gp`. Later calls take `gp` with any other hyperparameters.
    pub fn new(gp: &Gp, x: &'a DMatrix<f64>, y: &'a DVector<f64>) -> Result<Self> {
        gp.check(x, y)?;
        Ok(Self {
            x,
            y,
            tape: Tape::default(),
            work: Matrix::default(),
            whitener: Matrix::default(),
        })
    }

    /// The log likelihood, and its derivatives by the logarithms of [`Gp::hyperparameters`].
    pub fn with_gradient(&mut self, gp: &Gp) -> Result<(f64, Vec<f64>)> {
        let (solution, _) = self.solve(gp)?;
        let (alpha, whitener) = (solution.alpha.as_slice(), view(&self.whitener));
        linalg::multiply(
            (linalg::view_mut(&mut self.work), Lower),
            (whitener.transpose(), Upper),
            (whitener, Lower),
        );
        // An entry below the diagonal stands for its mirror image too, which cancels the ½.
        for (j, column) in linalg::lower_mut(&mut self.work).enumerate() {
            let own = alpha[j];
            column.iter_mut().zip(&alpha[j..]).for_each(|(w, other)| *w = own * other - *w);
            column[0] *= 0.5;
        }
        let mut gradient = Vec::new();
        gp.kernel.differentiate(self.x, &self.work, &mut self.tape, &mut gradient);
        if gp.noise_variance != 0.0 {
            gradient.push(gp.noise_variance * self.work.trace());
        }
        Ok((solution.log_likelihood, gradient))
    }

    /// The solution, and the jitter that it took.
    pub(crate) fn solve(&mut self, gp: &Gp) -> Result<(Solution, f64)> {
        gp.kernel.record(self.x, &mut self.tape);
        let jitter = linalg::cholesky(&self.tape.value, gp.noise_variance, &mut self.work)?;
        linalg::invert_lower(&self.work, &mut self.whitener);
        let solution = Solution::new(&self.whitener, &gp.mean, self.x, self.y);
        match solution.log_likelihood.is_finite() {
            true => Ok((solution, jitter)),
            false => Err(Error::NotPositiveDefinite),
        }
    }

    pub(crate) fn into_whitener(self) -> Matrix {
        self.whitener
    }
}
