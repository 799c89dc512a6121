//! The whole pipeline, results → scales → clusters → a model per cluster, and what it gives.

use nalgebra::{DMatrix, DVector};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::clusters::{Router, Sizes};
use crate::contest::{self, Standing};
use crate::ensemble::{Forest, Networks};
use crate::gp::GpLearner;
use crate::model::{Learner, Model, Sample};
use crate::pilot::{self, Pilot};
use crate::{
    ClusterSize, Error, LARGEST_CLUSTER, Layout, ModelKind, Result, SurrogateSettings, Warp,
};

/// The size of a job, which bounds the memory. Even few rows make two jobs, for a second thread.
fn job_size(rows: usize) -> usize {
    rows.div_ceil(2 * rows.div_ceil(256).max(1)).max(32)
}

/// A fitted model of one outcome.
#[derive(Clone)]
pub struct Surrogate {
    warp: Warp,
    router: Router,
    models: Vec<Box<dyn Model>>,
    /// What each model's variances are multiplied by.
    cautions: Vec<f64>,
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

impl SurrogateSettings {
    /// Learns `y` from the rows of `x`. The same arguments give the same model on any number of threads.
    pub fn fit(
        &self,
        layout: &Layout,
        x: &DMatrix<f64>,
        y: &DVector<f64>,
        seed: u64,
    ) -> Result<Surrogate> {
        self.check().map_err(|(key, why)| Error::Settings(format!("`{key}`: {why}")))?;
        let finite = x.as_slice().iter().chain(y.as_slice()).all(|value| value.is_finite());
        if x.is_empty()
            || x.shape() != (y.len(), layout.groups().len())
            || !finite
            || !(y.max() - y.min()).is_finite()
        {
            return Err(Error::Data);
        }
        let mut sample = Sample { layout, x: x.clone(), y: y.clone() };
        let pilot = pilot::run(&sample, self, seed)?;
        sample.y = pilot.warp.apply_all(y);

        let mut members = Vec::new();
        let router =
            Router::learn(x, (0..y.len()).collect(), &self.sizes(y.len())?, seed, &mut members);
        // The likelihood search cuts a cluster into runs of rows, and each should be a fair sample.
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        members.iter_mut().for_each(|rows| rows.shuffle(&mut rng));
        let hold = |(index, rows): (usize, &Vec<usize>)| {
            contest::hold(
                &self.learners(index, &pilot)?,
                &sample.select(rows),
                &pilot.warp,
                self,
                seed,
            )
        };
        let winners = members.par_iter().enumerate().map(hold).collect::<Result<Vec<_>>>()?;

        let held_out = Forecast { mean: vec![0.0; y.len()], sd: vec![0.0; y.len()] };
        let mut fitted = Surrogate {
            warp: pilot.warp,
            router,
            models: Vec::new(),
            cautions: Vec::new(),
            clusters: Vec::new(),
            held_out,
        };
        for (mut rows, winner) in members.into_iter().zip(winners) {
            let hyperparameters = winner.model.hyperparameters(layout);
            let caution = winner.caution(&sample.y.select_rows(&rows), hyperparameters.len());
            fitted.cautions.push(caution);
            for (index, &row) in rows.iter().enumerate() {
                (fitted.held_out.mean[row], fitted.held_out.sd[row]) = pilot.warp.undo_normal(
                    winner.held_out.mean[index],
                    caution * winner.held_out.variance[index],
                );
            }
            rows.sort_unstable();
            tracing::debug!(size = rows.len(), ?winner.ranking, ?hyperparameters, bend = pilot.warp.bend(), "fitted a cluster");
            fitted.clusters.push(Cluster { rows, ranking: winner.ranking, hyperparameters });
            fitted.models.push(winner.model);
        }
        Ok(fitted)
    }

    fn sizes(&self, rows: usize) -> Result<Sizes> {
        match self.min_cluster_size {
            ClusterSize::Auto => Ok(Sizes { least: None, most: self.max_cluster_size }),
            ClusterSize::None if rows > LARGEST_CLUSTER => Err(Error::TooMany(rows)),
            ClusterSize::None => Ok(Sizes { least: None, most: rows }),
            ClusterSize::AtLeast(size) => {
                // n = ⌈p·x/(x − 1)⌉ leaves p rows to train on when one of x folds is held out.
                let least = (size * self.folds).div_ceil(self.folds - 1);
                Ok(Sizes { least: Some(least), most: self.max_cluster_size.max(2 * least) })
            }
        }
    }

    fn learners(&self, cluster: usize, pilot: &Pilot) -> Result<Vec<Box<dyn Learner + '_>>> {
        let mut learners: Vec<Box<dyn Learner>> = Vec::new();
        for kind in &self.models {
            match kind {
                ModelKind::Network => learners.push(Box::new(Networks)),
                ModelKind::Forest => learners.push(Box::new(Forest)),
                ModelKind::Gp => {
                    for kernel in self.kernels_of(cluster).map_err(Error::Settings)? {
                        // A refitted fold must not start from a fit that has seen it.
                        let found = pilot
                            .found
                            .as_ref()
                            .filter(|found| found.0 == kernel && !self.refit_folds);
                        let warm_start = found.map(|found| found.1.clone());
                        learners.push(Box::new(GpLearner {
                            kernel,
                            settings: self,
                            roots: pilot.roots,
                            warm_start,
                        }));
                    }
                }
            }
        }
        Ok(learners)
    }
}

impl Surrogate {
    /// The map from results to the scale of [`Belief`]s.
    pub fn warp(&self) -> &Warp {
        &self.warp
    }

    /// The clusters, in the order that `cluster_kernels` counts them.
    pub fn clusters(&self) -> &[Cluster] {
        &self.clusters
    }

    /// Each training result as predicted from the other folds of its cluster.
    pub fn held_out(&self) -> &Forecast {
        &self.held_out
    }

    /// What each row's cluster believes about it. Panics if `x` has other columns than the data had.
    pub fn beliefs(&self, x: &DMatrix<f64>) -> Vec<Belief> {
        let mut members = vec![Vec::new(); self.models.len()];
        self.router.route(x, (0..x.nrows()).collect(), &mut members);
        let jobs: Vec<_> = members
            .iter()
            .zip(self.models.iter().zip(&self.cautions))
            .flat_map(|(rows, model)| {
                rows.chunks(job_size(rows.len())).map(move |rows| (rows, model))
            })
            .collect();
        let answers: Vec<_> = jobs
            .par_iter()
            .map(|(rows, (model, _))| model.predict(&x.select_rows(*rows)))
            .collect();
        let mut beliefs = vec![Belief::default(); x.nrows()];
        for ((rows, (model, caution)), answer) in jobs.into_iter().zip(answers) {
            let noise_variance = caution * model.noise_variance();
            for (index, &row) in rows.iter().enumerate() {
                beliefs[row] = Belief {
                    mean: answer.mean[index],
                    variance: caution * answer.variance[index],
                    noise_variance,
                };
            }
        }
        beliefs
    }

    /// What one new measurement at each row would give.
    pub fn predict(&self, x: &DMatrix<f64>) -> Forecast {
        let undo = |belief: Belief| {
            self.warp.undo_normal(belief.mean, belief.variance + belief.noise_variance)
        };
        let (mean, sd) = self.beliefs(x).into_par_iter().map(undo).unzip();
        Forecast { mean, sd }
    }

    /// Counts on a measurement at `row`: variances fall around it, across the borders of clusters too.
    pub fn expect(&mut self, row: &[f64]) {
        self.models.par_iter_mut().for_each(|model| model.expect(row));
    }
}
