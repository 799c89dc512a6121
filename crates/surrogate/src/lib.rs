//! Regression models that stand in for an expensive measurement.
//!
//! The rows are split into clusters by k-means. In each, kernels and types of model compete by
//! cross-validated error, and the winner predicts the rows that fall into that cluster.
//!
//! ```
//! use nalgebra::{DMatrix, DVector, dmatrix};
//! use surrogate::{Layout, SurrogateSettings};
//!
//! let x = DMatrix::from_fn(30, 1, |i, _| i as f64 / 29.0);
//! let y = DVector::from_fn(30, |i, _| 50.0 + 10.0 * (6.0 * x[i]).sin());
//! let model = SurrogateSettings::default().fit(&Layout::plain(1), &x, &y, 0)?;
//! let forecast = model.predict(&dmatrix![0.25]);
//! assert!((forecast.mean[0] - 59.97).abs() < 0.2);
//! # Ok::<(), surrogate::Error>(())
//! ```

mod clusters;
mod contest;
mod data;
mod drift;
mod ensemble;
mod fit;
mod fitted;
mod folds;
mod gp;
mod kernel_name;
mod layout;
mod model;
mod outliers;
mod pilot;
mod prior;
mod settings;
mod view;
mod warp;

pub use clusters::{centres, nearest};
pub use contest::Standing;
pub use data::{Circumstances, Data, Scale, Specification};
pub use drift::Drift;
pub use fitted::{Belief, Cluster, Forecast, Surrogate};
pub use folds::deal;
pub use kernel_name::KernelName;
pub use layout::Layout;
pub use outliers::Outliers;
pub use prior::Prior;
pub use settings::{ClusterSize, KernelList, ModelKind, SurrogateSettings};
pub use warp::Warp;

/// The most rows in one cluster: a Gaussian process on these takes about 3 GB.
const LARGEST_CLUSTER: usize = 10_000;

/// Why no model could be fitted.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// A setting makes no sense.
    #[error("{0}")]
    Settings(String),
    /// The data are empty, not finite, or of another shape than the layout says.
    #[error(
        "a model needs at least one row and column, one result for each row, and finite numbers"
    )]
    Data,
    /// One cluster was asked for, and there are too many rows for it.
    #[error(
        "one cluster holds at most {LARGEST_CLUSTER} results, and there are {0}; \
         set `min_cluster_size = \"auto\"`"
    )]
    TooMany(usize),
    /// The rows could not be split.
    #[error("k-means failed: {0}")]
    Clusters(String),
    /// Every competitor failed.
    #[error("none of the kernels could be fitted; try the default `kernels`")]
    NoModel,
    /// A Gaussian process failed.
    #[error(transparent)]
    Gp(#[from] gp_core::Error),
}

/// The result of anything that can fail with an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;
