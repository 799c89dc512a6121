//! The process before it has seen data: y = m(x) + f(x) + ε, f ~ GP(0, k), ε ~ N(0, σ²).

use nalgebra::{DMatrix, DVector};

use crate::{Gaussian, Kernel, Result, Role, require};

/// The prior mean m(x).
#[derive(Clone, Debug, PartialEq)]
pub enum Mean {
    /// A known constant.
    Constant(f64),
    /// A known plane.
    Linear {
        /// The value at the origin.
        intercept: f64,
        /// The slope along each input.
        slopes: DVector<f64>,
    },
    /// The constant that makes the data most likely; 0 until there are data.
    Fitted,
    /// A plane with these known slopes, and with its height fitted in the same way.
    Sloped(DVector<f64>),
}

impl Mean {
    pub(crate) fn at(&self, x: &DMatrix<f64>) -> DVector<f64> {
        match self {
            Self::Constant(value) => DVector::repeat(x.nrows(), *value),
            Self::Linear { intercept, slopes } => (x * slopes).add_scalar(*intercept),
            Self::Fitted => DVector::zeros(x.nrows()),
            Self::Sloped(slopes) => x * slopes,
        }
    }
}

/// A Gaussian process with noisy measurements.
#[derive(Clone, Debug, PartialEq)]
pub struct Gp {
    /// The covariance of the function.
    pub kernel: Kernel,
    /// Its mean.
    pub mean: Mean,
    /// The variance σ² of a measurement about the function. A fit leaves 0 as it is.
    pub noise_variance: f64,
}

impl Gp {
    /// A process with mean 0.
    pub fn new(kernel: Kernel, noise_variance: f64) -> Self {
        Self { kernel, mean: Mean::Constant(0.0), noise_variance }
    }

    /// The joint distribution of the function at the rows of `x`.
    pub fn prior(&self, x: &DMatrix<f64>) -> Gaussian {
        Gaussian { mean: self.mean.at(x), covariance: self.kernel.among(x) }
    }

    /// The free hyperparameters, in the order of
    /// [`Likelihood::with_gradient`](crate::Likelihood::with_gradient).
    pub fn hyperparameters(&self) -> Vec<(Role, f64)> {
        let mut all = Vec::new();
        self.clone().visit(&mut |role, value| all.push((role, *value)));
        all
    }

    /// This process with the logarithms of its free hyperparameters replaced, in the same order.
    pub fn with_log_hyperparameters(&self, logs: &[f64]) -> Self {
        let (mut gp, mut logs) = (self.clone(), logs.iter());
        gp.visit(&mut |_, value| *value = logs.next().map_or(*value, |log| log.exp()));
        gp
    }

    fn visit(&mut self, visitor: &mut dyn FnMut(Role, &mut f64)) {
        self.kernel.visit(visitor);
        if self.noise_variance != 0.0 {
            visitor(Role::Noise, &mut self.noise_variance);
        }
    }

    pub(crate) fn check(&self, x: &DMatrix<f64>, y: &DVector<f64>) -> Result<()> {
        let positive = |&(_, value): &(Role, f64)| value > 0.0 && value.is_finite();
        let mean_fits = match &self.mean {
            Mean::Linear { slopes, .. } | Mean::Sloped(slopes) => slopes.len() == x.ncols(),
            Mean::Constant(_) | Mean::Fitted => true,
        };
        let finite = x.as_slice().iter().chain(y.as_slice()).all(|value| value.is_finite());
        require(
            !y.is_empty() && x.nrows() == y.len(),
            "x needs one row for each y, and at least one",
        )?;
        require(finite, "x and y must be finite")?;
        require(self.kernel.accepts(x.ncols()), "the kernel does not fit the columns of x")?;
        require(mean_fits, "the mean needs one slope for each column of x")?;
        require(self.hyperparameters().iter().all(positive), "hyperparameters must be positive")
    }
}
