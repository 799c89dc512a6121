//! Choosing a cluster's model: the competitor with the least cross-validated error wins.

use gp_core::Prediction;
use nalgebra::DVector;
use rayon::prelude::*;

use crate::model::{Learner, Model, Sample};
use crate::{Error, Result, SurrogateSettings, Warp, folds};

/// A competitor and how it did.
#[derive(Clone, Debug, PartialEq)]
pub struct Standing {
    /// The kernel, or the type of model.
    pub name: String,
    /// Its cross-validated mean squared error, in the results' units; NaN with a single recipe.
    pub mse: f64,
}

pub(crate) struct Winner {
    pub model: Box<dyn Model>,
    /// Best first.
    pub ranking: Vec<Standing>,
    pub failures: Vec<(String, String)>,
    /// Each measurement as predicted from the other folds, on the models' scale.
    pub held_out: Prediction,
}

impl Winner {
    /// What the model's variances must be multiplied by to be honest: as much as the held-out
    /// errors were larger than it expected, and 1 + p/n for p hyperparameters fitted to n results.
    pub fn inflation(&self, y: &DVector<f64>, hyperparameters: usize) -> f64 {
        let Prediction { mean, variance } = &self.held_out;
        // One wild result must not widen every interval.
        let surprise = |row: usize| ((y[row] - mean[row]).powi(2) / variance[row]).min(9.0);
        let count = y.len() as f64;
        let typical =
            if mean[0].is_nan() { 1.0 } else { (0..y.len()).map(surprise).sum::<f64>() / count };
        typical.max(1.0) * (1.0 + hyperparameters as f64 / count)
    }
}

struct Trial {
    learner: usize,
    model: Option<Box<dyn Model>>,
    held_out: Prediction,
    mse: f64,
}

pub(crate) fn hold(
    learners: &[Box<dyn Learner + '_>],
    sample: &Sample,
    warp: &Warp,
    settings: &SurrogateSettings,
    seed: u64,
) -> Result<Winner> {
    let folds = folds::deal(&sample.x, &sample.sources, settings.folds, seed);
    let testable = folds.iter().any(|&fold| fold > 0);
    let try_out = |index: usize| -> Result<Trial> {
        let learner = &*learners[index];
        let model = (!settings.refit_folds).then(|| learner.fit(sample, seed)).transpose()?;
        let held_out = match model.as_ref().and_then(|model| model.cross_validate(&folds)) {
            _ if !testable => unknown(folds.len()),
            Some(closed_form) => closed_form,
            None => refitted(learner, sample, &folds, seed)?,
        };
        let mse = warp.squared_error(&held_out, &sample.y);
        // Many large models would not fit in memory together; the winner is fitted again.
        let model = model.filter(|_| learners.len() * folds.len().pow(2) < 50_000_000);
        Ok(Trial { learner: index, model, held_out, mse })
    };
    let (mut trials, mut failures) = (Vec::new(), Vec::new());
    for (learner, trial) in
        learners.iter().zip((0..learners.len()).into_par_iter().map(try_out).collect::<Vec<_>>())
    {
        match trial {
            Ok(trial) => trials.push(trial),
            Err(error) => failures.push((learner.name(), error.to_string())),
        }
    }
    trials.sort_by(|a, b| a.mse.abs().total_cmp(&b.mse.abs()));
    let ranking = trials
        .iter()
        .map(|trial| Standing { name: learners[trial.learner].name(), mse: trial.mse })
        .collect();
    let best = trials.into_iter().next().ok_or(Error::NoModel)?;
    let model = best.model.map_or_else(|| learners[best.learner].fit(sample, seed), Ok)?;
    Ok(Winner { model, ranking, failures, held_out: best.held_out })
}

fn unknown(count: usize) -> Prediction {
    Prediction {
        mean: DVector::repeat(count, f64::NAN),
        variance: DVector::repeat(count, f64::NAN),
    }
}

fn refitted(
    learner: &dyn Learner,
    sample: &Sample,
    folds: &[usize],
    seed: u64,
) -> Result<Prediction> {
    let count = folds.iter().max().map_or(0, |last| last + 1);
    let one_fold = |fold| {
        let (tested, trained): (Vec<usize>, Vec<usize>) =
            (0..folds.len()).partition(|&row| folds[row] == fold);
        let model = learner.fit(&sample.select(&trained), seed)?;
        Ok((model.predict(&sample.x.select_rows(&tested)), model.noise_variance(), tested))
    };
    let mut held_out = unknown(folds.len());
    for (prediction, noise, rows) in
        (0..count).into_par_iter().map(one_fold).collect::<Result<Vec<_>>>()?
    {
        for (index, row) in rows.into_iter().enumerate() {
            held_out.mean[row] = prediction.mean[index];
            held_out.variance[row] = prediction.variance[index] + noise + sample.noise[row];
        }
    }
    Ok(held_out)
}
