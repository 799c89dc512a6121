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
    ClusterSize, Data, Drift, Error, LARGEST_CLUSTER, Layout, ModelKind, Result, Specification,
    SurrogateSettings, Warp,
};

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

impl Specification {
    /// Learns the data. The same arguments give the same model on any number of threads.
    pub fn fit(&self, data: &Data, seed: u64) -> Result<Surrogate> {
        let (settings, Data { layout, x, y, circumstances }) = (&self.settings, data);
        settings.check().map_err(|(key, why)| Error::Settings(format!("`{key}`: {why}")))?;
        let noise = circumstances.iter().map(|about| &about.noise_variance);
        let finite =
            x.as_slice().iter().chain(y.as_slice()).chain(noise).all(|value| value.is_finite());
        if x.is_empty()
            || x.shape() != (y.len(), layout.width())
            || circumstances.len() != y.len()
            || !finite
            || !(y.max() - y.min()).is_finite()
        {
            return Err(Error::Data);
        }
        let (drift, mut data) = (Drift::estimate(data, seed)?, data.clone());
        if let Some(drift) = &drift {
            data.y
                .iter_mut()
                .zip(circumstances)
                .for_each(|(y, about)| *y = drift.corrected(*y, about.block));
        }
        let pilot = pilot::run(&mut data, self, seed)?;
        let mut sample = Sample::of(&data, &pilot.warp);
        if let Some((_, gp)) = &pilot.found {
            sample.heed_replicates(gp.noise_variance);
        }

        let mut members = Vec::new();
        let router = Router::learn(
            x,
            (0..y.len()).collect(),
            &settings.sizes(y.len())?,
            seed,
            &mut members,
        )?;
        // The likelihood search cuts a cluster into runs of rows, and each should be a fair sample.
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        members.iter_mut().for_each(|rows| rows.shuffle(&mut rng));
        let hold = |(index, rows): (usize, &Vec<usize>)| {
            contest::hold(
                &settings.learners(index, &pilot)?,
                &sample.select(rows),
                &pilot.warp,
                settings,
                seed,
            )
        };
        let winners = members.par_iter().enumerate().map(hold).collect::<Result<Vec<_>>>()?;

        let held_out = Forecast { mean: vec![0.0; y.len()], sd: vec![0.0; y.len()] };
        let mut fitted = Surrogate {
            warp: pilot.warp,
            drift,
            bounds: self.range.unwrap_or_else(|| evident_bounds(&data.y)),
            router,
            models: Vec::new(),
            inflations: Vec::new(),
            clusters: Vec::new(),
            held_out,
        };
        for (mut rows, winner) in members.into_iter().zip(winners) {
            let hyperparameters = winner.model.hyperparameters(layout);
            let inflation = winner.inflation(&sample.y.select_rows(&rows), hyperparameters.len());
            fitted.inflations.push(inflation);
            for (index, &row) in rows.iter().enumerate() {
                (fitted.held_out.mean[row], fitted.held_out.sd[row]) = fitted.forecast(
                    winner.held_out.mean[index],
                    inflation * winner.held_out.variance[index],
                );
            }
            rows.sort_unstable();
            tracing::debug!(size = rows.len(), ?winner.ranking, ?hyperparameters, strength = pilot.warp.strength(), "fitted a cluster");
            fitted.clusters.push(Cluster {
                rows,
                ranking: winner.ranking,
                failures: winner.failures,
                hyperparameters,
            });
            fitted.models.push(winner.model);
        }
        Ok(fitted)
    }
}

/// Results that come near 0 and never pass it are taken to end there, give or take a tenth of their range.
fn evident_bounds(y: &DVector<f64>) -> (f64, f64) {
    let (low, high) = (y.min(), y.max());
    let (width, is_evident) = (high - low, y.len() >= 8);
    (
        if is_evident && (0.0..width).contains(&low) { -0.1 * width } else { f64::MIN },
        if is_evident && (0.0..width).contains(&-high) { 0.1 * width } else { f64::MAX },
    )
}

impl SurrogateSettings {
    /// Learns `y` from the rows of `x`, of which nothing else is known.
    pub fn fit(
        &self,
        layout: &Layout,
        x: &DMatrix<f64>,
        y: &DVector<f64>,
        seed: u64,
    ) -> Result<Surrogate> {
        let scale = (!self.warp).then_some(crate::Scale::Linear);
        let data = Data::new(layout.clone(), x.clone(), y.clone());
        Specification { settings: self.clone(), scale, range: None }.fit(&data, seed)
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

    /// The drift that the results were corrected for, if any was found.
    pub fn drift(&self) -> Option<&Drift> {
        self.drift.as_ref()
    }

    /// The mean and standard deviation, as results, of a normal belief on the models' scale.
    pub fn forecast(&self, mean: f64, variance: f64) -> (f64, f64) {
        let ((mean, sd), (least, most)) = (self.warp.undo_normal(mean, variance), self.bounds);
        (
            mean.clamp(least, most),
            if sd > 0.5 * most - 0.5 * least { 0.5 * most - 0.5 * least } else { sd },
        )
    }

    /// The covariances of the beliefs about these rows; 0 between clusters.
    pub fn covariance(&self, x: &DMatrix<f64>) -> DMatrix<f64> {
        let (mut members, mut all) =
            (vec![Vec::new(); self.models.len()], DMatrix::zeros(x.nrows(), x.nrows()));
        self.router.route(x, (0..x.nrows()).collect(), &mut members);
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

    /// What each row's cluster believes about it. Panics if `x` has other columns than the data had.
    pub fn beliefs(&self, x: &DMatrix<f64>) -> Vec<Belief> {
        let mut members = vec![Vec::new(); self.models.len()];
        self.router.route(x, (0..x.nrows()).collect(), &mut members);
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
        let (mut members, mut means) = (vec![Vec::new(); self.models.len()], vec![0.0; x.nrows()]);
        self.router.route(x, (0..x.nrows()).collect(), &mut members);
        for (rows, model) in members
            .iter()
            .zip(&self.models)
            .flat_map(|(rows, model)| rows.chunks(256).map(move |rows| (rows, model)))
        {
            rows.iter()
                .zip(&model.mean(&x.select_rows(rows)))
                .for_each(|(&row, &mean)| means[row] = mean);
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

    /// Counts on a measurement at `row`: variances fall around it, across the borders of clusters too.
    pub fn condition_on_pending(&mut self, row: &[f64]) {
        self.models.par_iter_mut().for_each(|model| model.condition_on_pending(row));
    }
}
