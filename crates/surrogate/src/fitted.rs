//! A fitted model of one outcome, and what it predicts.

use nalgebra::DMatrix;
use rayon::prelude::*;

use crate::clusters::Router;
use crate::contest::{Standing, Winner};
use crate::model::{Model, Sample};
use crate::{Drift, Warp};

/// The size of a job, which bounds the memory. Even few rows make two jobs, for a second thread.
fn job_size(rows: usize) -> usize {
    rows.div_ceil(2 * rows.div_ceil(256).max(1)).max(32)
}

/// A fitted model of one outcome.
#[derive(Clone)]
pub struct Surrogate {
    warp: Warp,
    drift: Option<Drift>,
    /// No forecast leaves these.
    bounds: (f64, f64),
    router: Router,
    models: Vec<Box<dyn Model>>,
    /// What each model's variances are multiplied by.
    inflations: Vec<f64>,
    clusters: Vec<Cluster>,
    held_out: Forecast,
}

/// What was learned in one cluster.
#[derive(Clone, Debug, PartialEq)]
pub struct Cluster {
    /// The rows that it was trained on.
    pub rows: Vec<usize>,
    /// The competitors by cross-validated error; the first is the one in use.
    pub ranking: Vec<Standing>,
    /// The competitors that could not be fitted, and why.
    pub failures: Vec<(String, String)>,
    /// The hyperparameters of the one in use, on the models' scale.
    pub hyperparameters: Vec<(String, f64)>,
}

/// A normal belief about the function at one row, on the scale of [`Surrogate::warp`].
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Belief {
    /// The expected value.
    pub mean: f64,
    /// The variance of that mean.
    pub variance: f64,
    /// The variance of one measurement about the function.
    pub noise_variance: f64,
}

/// What measurements are expected to give, in the results' own units.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Forecast {
    /// The expected value for each row.
    pub mean: Vec<f64>,
    /// The standard deviation of one new measurement, noise included.
    pub sd: Vec<f64>,
}

impl Surrogate {
    /// One for this many rows, to which each cluster is then added in the router's order.
    pub(crate) fn new(
        warp: Warp,
        drift: Option<Drift>,
        bounds: (f64, f64),
        router: Router,
        rows: usize,
    ) -> Self {
        Self {
            warp,
            drift,
            bounds,
            router,
            models: Vec::new(),
            inflations: Vec::new(),
            clusters: Vec::new(),
            held_out: Forecast { mean: vec![0.0; rows], sd: vec![0.0; rows] },
        }
    }

    /// Takes the model that won the contest on these rows of the sample.
    pub(crate) fn add_cluster(&mut self, mut rows: Vec<usize>, winner: Winner, sample: &Sample) {
        let hyperparameters = winner.model.hyperparameters(sample.layout);
        let inflation = winner.inflation(&sample.y.select_rows(&rows), hyperparameters.len());
        let Winner { model, ranking, failures, held_out } = winner;
        for (index, &row) in rows.iter().enumerate() {
            (self.held_out.mean[row], self.held_out.sd[row]) =
                self.forecast(held_out.mean[index], inflation * held_out.variance[index]);
        }
        rows.sort_unstable();
        tracing::debug!(
            size = rows.len(),
            winner.ranking = ?ranking,
            ?hyperparameters,
            strength = self.warp.strength(),
            "fitted a cluster"
        );
        self.models.push(model);
        self.inflations.push(inflation);
        self.clusters.push(Cluster { rows, ranking, failures, hyperparameters });
    }

    /// By cluster, the rows of `x` that fall into it.
    fn members(&self, x: &DMatrix<f64>) -> Vec<Vec<usize>> {
        let mut members = vec![Vec::new(); self.models.len()];
        self.router.route(x, (0..x.nrows()).collect(), &mut members);
        members
    }

    /// The map from results to the scale of [`Belief`]s.
    pub fn warp(&self) -> &Warp {
        &self.warp
    }

    /// The drift that the results were corrected for, if any was found.
    pub fn drift(&self) -> Option<&Drift> {
        self.drift.as_ref()
    }

    /// The mean and standard deviation, as results, of a normal belief on the models' scale.
    pub fn forecast(&self, mean: f64, variance: f64) -> (f64, f64) {
        let (mean, sd) = self.warp.undo_normal(mean, variance);
        let (least, most) = self.bounds;
        let widest = 0.5 * most - 0.5 * least;
        (mean.clamp(least, most), if sd > widest { widest } else { sd })
    }

    /// The covariances of the beliefs about these rows; 0 between clusters.
    pub fn covariance(&self, x: &DMatrix<f64>) -> DMatrix<f64> {
        let members = self.members(x);
        let mut all = DMatrix::zeros(x.nrows(), x.nrows());
        for (cluster, rows) in members.iter().enumerate().filter(|(_, rows)| !rows.is_empty()) {
            let part =
                self.models[cluster].covariance(&x.select_rows(rows)) * self.inflations[cluster];
            for (at, &value) in part.iter().enumerate() {
                all[(rows[at % rows.len()], rows[at / rows.len()])] = value;
            }
        }
        all
    }

    /// How much the variances were raised to be honest, as a mean over the clusters. It is large
    /// where inputs outnumber results.
    pub fn inflation(&self) -> f64 {
        self.inflations.iter().sum::<f64>() / self.inflations.len() as f64
    }

    /// The clusters, in the order that `cluster_kernels` counts them.
    pub fn clusters(&self) -> &[Cluster] {
        &self.clusters
    }

    /// Each training result as predicted from the other folds of its cluster.
    pub fn held_out(&self) -> &Forecast {
        &self.held_out
    }

    /// What each row's cluster believes about it. Panics if `x` has other columns than the data
    /// had.
    pub fn beliefs(&self, x: &DMatrix<f64>) -> Vec<Belief> {
        let members = self.members(x);
        let jobs: Vec<_> = members
            .iter()
            .zip(self.models.iter().zip(&self.inflations))
            .flat_map(|(rows, model)| {
                rows.chunks(job_size(rows.len())).map(move |rows| (rows, model))
            })
            .collect();
        let answers: Vec<_> = jobs
            .par_iter()
            .map(|(rows, (model, _))| model.predict(&x.select_rows(*rows)))
            .collect();
        let mut beliefs = vec![Belief::default(); x.nrows()];
        for ((rows, (model, inflation)), answer) in jobs.into_iter().zip(answers) {
            let noise_variance = inflation * model.noise_variance();
            for (index, &row) in rows.iter().enumerate() {
                beliefs[row] = Belief {
                    mean: answer.mean[index],
                    variance: inflation * answer.variance[index],
                    noise_variance,
                };
            }
        }
        beliefs
    }

    /// The means of [`Self::beliefs`], at a fraction of the cost.
    pub fn means(&self, x: &DMatrix<f64>) -> Vec<f64> {
        let mut means = vec![0.0; x.nrows()];
        for (rows, model) in self.members(x).iter().zip(&self.models) {
            for rows in rows.chunks(256) {
                for (&row, &mean) in rows.iter().zip(&model.mean(&x.select_rows(rows))) {
                    means[row] = mean;
                }
            }
        }
        means
    }

    /// What one new measurement at each row would give.
    pub fn predict(&self, x: &DMatrix<f64>) -> Forecast {
        let undo =
            |belief: Belief| self.forecast(belief.mean, belief.variance + belief.noise_variance);
        let (mean, sd) = self.beliefs(x).into_par_iter().map(undo).unzip();
        Forecast { mean, sd }
    }

    /// Counts on a measurement at `row`: variances fall around it, across the borders of clusters
    /// too.
    pub fn condition_on_pending(&mut self, row: &[f64]) {
        self.models.par_iter_mut().for_each(|model| model.condition_on_pending(row));
    }
}
