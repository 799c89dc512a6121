//! Exact Gaussian-process regression on matrices with a row per point and a column per input.
//!
//! A [`Gp`] is a kernel, a mean and a noise level. [`Gp::fit`] searches their hyperparameters and
//! [`Gp::condition`] keeps them; both return a [`FittedGp`], the only type that predicts.
//!
//! ```
//! use gp_core::{FitSettings, Gp, Kernel, Profile, Scales};
//! use nalgebra::{DMatrix, DVector, dmatrix};
//!
//! let x = DMatrix::from_fn(20, 1, |i, _| i as f64 / 3.0);
//! let y = DVector::from_fn(20, |i, _| x[i].sin());
//! let gp = Gp::new(Kernel::radial(Profile::Matern52, Scales::shared(1.0)), 0.01);
//! let fitted = gp.fit(&x, &y, &FitSettings::default())?;
//!
//! let at = fitted.predict(&dmatrix![2.5]);
//! assert!((at.mean[0] - 2.5_f64.sin()).abs() < 0.01);
//! # Ok::<(), gp_core::Error>(())
//! ```

mod cross_validation;
mod fit;
mod gaussian;
mod gp;
mod kernel;
mod likelihood;
mod linalg;
mod posterior;
mod prior;
mod vector;

pub use fit::FitSettings;
pub use gaussian::Gaussian;
pub use gp::{Gp, Mean};
pub use kernel::{Dot, Hyper, Kernel, Periodic, Profile, Radial, Role, Scales};
pub use likelihood::Likelihood;
pub use linalg::product;
pub use posterior::{FittedGp, Prediction};
pub use prior::Priors;

/// Why a process could not be fitted or conditioned.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The data, the hyperparameters or the settings make no sense.
    #[error("{0}")]
    Invalid(&'static str),
    /// The covariance matrix has no Cholesky factor, even with the largest jitter.
    #[error("the covariance matrix is not positive definite")]
    NotPositiveDefinite,
}

/// The result of anything that can fail with an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

fn require(holds: bool, otherwise: &'static str) -> Result<()> {
    holds.then_some(()).ok_or(Error::Invalid(otherwise))
}
