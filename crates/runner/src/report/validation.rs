//! How well a model predicts results that it has not seen.
//!
//! The surrogate's own folds share hyperparameters that were fitted to all results. With few results
//! and many variables that makes even noise look predictable, so there everything is fitted anew.

use indexmap::IndexSet;
use rayon::prelude::*;

use super::statistics::{Z95, mean};
use crate::campaign::RowKey;
use crate::control::{Evidence, Forecast, Models, OutcomeModel, Search};

/// Up to this many results, each fold is fitted anew.
const MOST_REFITTED: usize = 300;
const FOLDS: usize = 5;

/// A result, and what was predicted for it without it.
#[derive(Clone)]
pub struct Trial {
    /// Its place in the results.
    pub result: usize,
    pub measured: f64,
    pub predicted: f64,
    pub sd: f64,
}

impl Trial {
    /// The miss, in standard deviations.
    pub fn surprise(&self) -> f64 {
        (self.measured - self.predicted).abs() / self.sd
    }
}

pub struct Validation {
    pub trials: Vec<Trial>,
    /// The root of the mean squared miss.
    pub error: f64,
    /// R², the share of the results' variance that is predicted; 0 if they do not vary.
    pub explained: f64,
    /// The share of the results that lie within their 95 % interval.
    pub coverage: f64,
    /// Whether nothing at all was learned from the result that a trial predicts.
    pub is_refitted: bool,
    /// The results that are far from what the others predict.
    pub suspects: Vec<Trial>,
}

/// What a model is good for.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    None,
    Rough,
    Good,
}

impl Validation {
    fn new(trials: Vec<Trial>, is_refitted: bool) -> Self {
        let average = |of: &dyn Fn(&Trial) -> f64| mean(trials.iter().map(of));
        let centre = average(&|trial| trial.measured);
        let variance = average(&|trial| (trial.measured - centre).powi(2));
        let squared_miss = average(&|trial| (trial.measured - trial.predicted).powi(2));
        Self {
            error: squared_miss.sqrt(),
            explained: if variance > 0.0 { 1.0 - squared_miss / variance } else { 0.0 },
            coverage: average(&|trial| f64::from(trial.surprise() <= Z95)),
            trials,
            is_refitted,
            suspects: Vec::new(),
        }
    }

    pub fn trust(&self) -> Trust {
        match self.explained {
            0.7.. => Trust::Good,
            0.2.. => Trust::Rough,
            _ => Trust::None,
        }
    }
}

/// For each objective that has a model, its validation.
pub fn of(search: &Search, models: &Models) -> Vec<Option<Validation>> {
    let results = &search.evidence.results;
    let always_refits = search.strategy.surrogate.refit_folds;
    let refits = (!always_refits && results.len() <= MOST_REFITTED).then(|| refit(search));
    let refits = refits.flatten();
    let validate = |objective: usize, model: &OutcomeModel| {
        let trial = |(row, &result): (usize, &usize)| {
            let (forecast, row) = match &refits {
                Some(refits) => {
                    let forecasts = &refits.forecasts[refits.folds[result]];
                    (forecasts[objective].as_ref()?, result)
                }
                None => (model.surrogate.held_out(), row),
            };
            let trial = Trial {
                result,
                measured: results[result].outcomes[objective],
                predicted: forecast.mean[row],
                sd: forecast.sd[row],
            };
            trial.predicted.is_finite().then_some(trial)
        };
        let trials = model.results.iter().enumerate().filter_map(trial);
        let mut validation = Validation::new(trials.collect(), always_refits || refits.is_some());
        validation.suspects = super::suspects::of(search, objective, &validation);
        validation
    };
    let models = models.outcomes.iter().enumerate();
    models.map(|(objective, model)| Some(validate(objective, model.as_ref()?))).collect()
}

struct Refits {
    /// Each result's fold. Replicates share one.
    folds: Vec<usize>,
    /// By fold and objective: all results, as predicted without that fold.
    forecasts: Vec<Vec<Option<Forecast>>>,
}

fn refit(search: &Search) -> Option<Refits> {
    let results = &search.evidence.results;
    let rows: Vec<Vec<f64>> = results.iter().map(|result| result.row.clone()).collect();
    let mut recipes = IndexSet::new();
    let folds: Vec<usize> =
        (rows.iter()).map(|row| recipes.insert_full(RowKey(row)).0 % FOLDS).collect();
    let without = |fold| {
        let kept = results.iter().zip(&folds).filter(|(_, its)| **its != fold);
        let evidence = &Evidence {
            results: kept.map(|(result, _)| result.clone()).collect(),
            ..search.evidence.clone()
        };
        Some(Search { evidence, ..*search }.fit().ok()?.predict(&rows))
    };
    let forecasts = (0..FOLDS).into_par_iter().map(without);
    let forecasts = forecasts.collect::<Option<_>>()?;
    Some(Refits { folds, forecasts })
}
