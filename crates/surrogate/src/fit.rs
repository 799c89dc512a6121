//! The whole pipeline: results → drift → scales → clusters → a model per cluster.

use nalgebra::{DMatrix, DVector};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rayon::prelude::*;

use crate::clusters::{Router, Sizes};
use crate::contest;
use crate::ensemble::{Forest, Networks};
use crate::gp::GpLearner;
use crate::model::{Learner, Sample};
use crate::pilot::{self, Pilot};
use crate::{
    ClusterSize, Data, Drift, Error, LARGEST_CLUSTER, Layout, ModelKind, Result, Specification,
    Surrogate, SurrogateSettings,
};

impl Specification {
    /// Learns the data. The same arguments give the same model on any number of threads.
    pub fn fit(&self, data: &Data, seed: u64) -> Result<Surrogate> {
        let settings = &self.settings;
        settings.check().map_err(|(key, why)| Error::Settings(format!("`{key}`: {why}")))?;
        data.check()?;

        let mut data = data.clone();
        let drift = Drift::estimate(&data, seed)?;
        if let Some(drift) = &drift {
            drift.correct(&mut data);
        }
        let pilot = pilot::run(&mut data, self, seed)?;
        let mut sample = Sample::of(&data, &pilot.warp);
        if let Some((_, gp)) = &pilot.found {
            sample.heed_replicates(gp.noise_variance);
        }

        let (router, members) = settings.cluster(&data.x, seed)?;
        let hold = |(index, rows): (usize, &Vec<usize>)| {
            let learners = settings.learners(index, &pilot)?;
            contest::hold(&learners, &sample.select(rows), &pilot.warp, settings, seed)
        };
        let winners = members.par_iter().enumerate().map(hold).collect::<Result<Vec<_>>>()?;

        let bounds = self.range.unwrap_or_else(|| evident_bounds(&data.y));
        let mut fitted = Surrogate::new(pilot.warp, drift, bounds, router, data.y.len());
        for (rows, winner) in members.into_iter().zip(winners) {
            fitted.add_cluster(rows, winner, &sample);
        }
        Ok(fitted)
    }
}

/// Results that come near 0 and never pass it are taken to end there, give or take a tenth of
/// their range.
fn evident_bounds(y: &DVector<f64>) -> (f64, f64) {
    let (low, high) = (y.min(), y.max());
    let width = high - low;
    let is_near_zero = |distance: f64| y.len() >= 8 && (0.0..width).contains(&distance);
    let least = if is_near_zero(low) { -0.1 * width } else { f64::MIN };
    let most = if is_near_zero(-high) { 0.1 * width } else { f64::MAX };
    (least, most)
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

    /// The router, and the rows of each of its clusters.
    fn cluster(&self, x: &DMatrix<f64>, seed: u64) -> Result<(Router, Vec<Vec<usize>>)> {
        let sizes = self.sizes(x.nrows())?;
        let mut members = Vec::new();
        let router = Router::learn(x, (0..x.nrows()).collect(), &sizes, seed, &mut members)?;
        // The likelihood search cuts a cluster into runs of rows, and each should be a fair sample.
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
        members.iter_mut().for_each(|rows| rows.shuffle(&mut rng));
        Ok((router, members))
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
