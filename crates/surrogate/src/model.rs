//! What every type of model can do.

use gp_core::Prediction;
use nalgebra::{DMatrix, DVector};

use crate::{Layout, Result};

/// Rows with their results, on the models' scale.
#[derive(Clone)]
pub(crate) struct Sample<'a> {
    pub layout: &'a Layout,
    pub x: DMatrix<f64>,
    pub y: DVector<f64>,
}

impl Sample<'_> {
    pub fn select(&self, rows: &[usize]) -> Self {
        Self { layout: self.layout, x: self.x.select_rows(rows), y: self.y.select_rows(rows) }
    }
}

/// One of the competitors for a cluster.
pub(crate) trait Learner: Sync {
    fn name(&self) -> String;

    fn fit(&self, sample: &Sample, seed: u64) -> Result<Box<dyn Model>>;
}

/// A fitted model of one cluster.
pub(crate) trait Model: Send + Sync {
    /// The mean at each row, and the variance of that mean.
    fn predict(&self, x: &DMatrix<f64>) -> Prediction;

    /// The variance of one measurement about the mean.
    fn noise_variance(&self) -> f64;

    /// Lowers the variance around a row that is going to be measured.
    fn expect(&mut self, row: &[f64]);

    /// Each measurement as predicted from the other folds, where that needs no refit.
    fn cross_validate(&self, _folds: &[usize]) -> Option<Prediction> {
        None
    }

    /// What was fitted, by name.
    fn hyperparameters(&self, layout: &Layout) -> Vec<(String, f64)>;

    fn duplicate(&self) -> Box<dyn Model>;
}

impl Clone for Box<dyn Model> {
    fn clone(&self) -> Self {
        self.duplicate()
    }
}
