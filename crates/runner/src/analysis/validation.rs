//! How well a model predicts results that it has not seen.
//!
//! The surrogate's own folds share hyperparameters that were fitted to all results. With few
//! results and many variables that makes even noise look predictable, so there everything is fitted
//! anew.

use rayon::prelude::*;

use super::statistics::{Z95, mean};
use crate::campaign::Campaign;
use control::{Evidence, Forecast, Models, OutcomeModel, Search};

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
    /// For each way in which the results come in groups: what a group is, and the validation on new
    /// ones.
    pub grouped: Vec<(String, Validation)>,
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
            grouped: Vec::new(),
        }
    }

    /// By the hardest of the tests.
    pub fn trust(&self) -> Trust {
        match self.grouped.iter().map(|(_, it)| it.explained).fold(self.explained, f64::min) {
            0.7.. => Trust::Good,
            0.2.. => Trust::Rough,
            _ => Trust::None,
        }
    }
}

/// For each objective that has a model, its validation.
pub fn of(campaign: &Campaign, models: &Models) -> Vec<Option<Validation>> {
    let evidence = &campaign.evidence();
    let search = &campaign.search(evidence);
    let validate = |(objective, validation): (usize, Option<Validation>)| {
        let mut validation =
            validation.filter(|_| search.objectives[objective].role != control::Role::Exact)?;
        validation.suspects = super::suspects::of(search, objective, &validation);
        for grouping in super::groups::of(campaign, objective) {
            let mut evidence = evidence.clone();
            for (result, group) in evidence.results.iter_mut().zip(grouping.groups) {
                result.source = Some(group);
            }
            let search = campaign.search(&evidence);
            let grouped = search
                .fit()
                .ok()
                .and_then(|models| held_out(&search, &models).swap_remove(objective));
            validation.grouped.extend(grouped.map(|grouped| (grouping.name, grouped)));
        }
        Some(validation)
    };
    held_out(search, models).into_iter().enumerate().map(validate).collect()
}

fn held_out(search: &Search, models: &Models) -> Vec<Option<Validation>> {
    let results = &search.evidence.results;
    let always_refits = search.strategy.surrogate.refit_folds;
    let rows: Vec<Vec<f64>> = results.iter().map(|result| result.row.clone()).collect();
    let groups = Vec::from_iter(results.iter().map(|it| it.source));
    let folds = surrogate::deal(&models.inputs(0, &rows), &groups, FOLDS, 0);
    let without = |fold| {
        let kept = results.iter().zip(&folds).filter(|(_, its)| **its != fold);
        let evidence = &Evidence {
            results: kept.map(|(result, _)| result.clone()).collect(),
            ..search.evidence.clone()
        };
        Some(Search { evidence, ..*search }.fit().ok()?.predict(&rows))
    };
    let is_refitted = !always_refits && results.len() <= MOST_REFITTED;
    let refits: Option<Vec<Vec<Option<Forecast>>>> =
        is_refitted.then(|| (0..FOLDS).into_par_iter().map(without).collect()).flatten();
    let validate = |(objective, model): (usize, &Option<OutcomeModel>)| {
        let OutcomeModel { surrogate, results: known, .. } = model.as_ref()?;
        let trial = |(row, &result): (usize, &usize)| {
            let (forecast, row) = match &refits {
                Some(refits) => (refits[folds[result]][objective].as_ref()?, result),
                None => (surrogate.held_out(), row),
            };
            let reading = results[result].outcomes[objective];
            let measured = surrogate
                .drift()
                .map_or(reading, |drift| drift.corrected(reading, results[result].block));
            Some(Trial { result, measured, predicted: forecast.mean[row], sd: forecast.sd[row] })
                .filter(|it| it.predicted.is_finite())
        };
        Some(Validation::new(
            known.iter().enumerate().filter_map(trial).collect(),
            always_refits || refits.is_some(),
        ))
    };
    models.outcomes.iter().enumerate().map(validate).collect()
}
