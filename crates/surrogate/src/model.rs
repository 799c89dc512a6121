//! What every type of model can do.

use gp_core::Prediction;
use nalgebra::{DMatrix, DVector};

use crate::{Data, Layout, Result, Warp};

/// Rows with their results, on the models' scale.
#[derive(Clone)]
pub(crate) struct Sample<'a> {
    pub layout: &'a Layout,
    pub x: DMatrix<f64>,
    pub y: DVector<f64>,
    /// Each row's own noise variance.
    pub noise: DVector<f64>,
    /// Each row's source, if it has one.
    pub sources: Vec<Option<usize>>,
}

impl<'a> Sample<'a> {
    /// The data on the scale of a warp.
    pub fn of(data: &'a Data, warp: &Warp) -> Self {
        let noise = data.circumstances.iter().zip(&data.y).map(|(about, &y)| {
            match about.noise_variance.sqrt() {
                0.0 => 0.0,
                sd => (warp.apply(y + sd) - warp.apply(y))
                    .min(warp.apply(y) - warp.apply(y - sd))
                    .powi(2),
            }
        });
        let (noise, y) = (DVector::from_iterator(data.y.len(), noise), warp.apply_all(&data.y));
        let sources = data.circumstances.iter().map(|about| about.source).collect();
        Self { layout: &data.layout, x: data.x.clone(), y, noise, sources }
    }

    /// Replicates that scatter twice as widely as the noise that all share get the excess as their
    /// own.
    pub fn heed_replicates(&mut self, shared_variance: f64) {
        for rows in crate::folds::replicates(&self.x).iter().filter(|rows| rows.len() > 1) {
            let variance =
                self.y.select_rows(rows).variance() * rows.len() as f64 / (rows.len() - 1) as f64;
            if variance > 4.0 * shared_variance {
                rows.iter().for_each(|&row| {
                    self.noise[row] = self.noise[row].max(variance - shared_variance)
                });
            }
        }
    }

    pub fn select(&self, rows: &[usize]) -> Self {
        let (y, noise) = (self.y.select_rows(rows), self.noise.select_rows(rows));
        let sources = rows.iter().map(|&row| self.sources[row]).collect();
        Self { layout: self.layout, x: self.x.select_rows(rows), y, noise, sources }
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

    /// The means alone.
    fn mean(&self, x: &DMatrix<f64>) -> DVector<f64> {
        self.predict(x).mean
    }

    /// The covariances of the means at the rows, where the model has them.
    fn covariance(&self, x: &DMatrix<f64>) -> DMatrix<f64> {
        DMatrix::from_diagonal(&self.predict(x).variance)
    }

    /// The variance of one measurement about the mean.
    fn noise_variance(&self) -> f64;

    /// Lowers the variance around a row that is going to be measured.
    fn condition_on_pending(&mut self, row: &[f64]);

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
