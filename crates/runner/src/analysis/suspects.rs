//! Results that are far from what the others predict.
//!
//! A slip bends the model, so that sound results near it look wrong too. All that look wrong are
//! therefore left out together, and only those that the cleaner model still misses are named.

use super::statistics::spread;
use super::validation::{Trial, Validation};
use control::{Evidence, Search};

/// The suspect results of one objective as the cleaner model predicts them, the worst first.
pub fn of(search: &Search, objective: usize, validation: &Validation) -> Vec<Trial> {
    // Hardly any of so many normal errors is this many standard deviations.
    let limit = (2.0 * (20.0 * validation.trials.len() as f64).ln()).sqrt();
    // A model that is too sure throughout is held to its real misses; 90 % of normal ones are
    // within 1.645.
    let surprises = spread(validation.trials.iter().map(Trial::surprise));
    let limit = limit * surprises.map_or(1.0, |[.., high]| (high / 1.645).max(1.0));
    // Where a simulator is predicted almost exactly, a tiny miss can be many deviations.
    let is_far = |trial: &Trial| {
        let miss = (trial.measured - trial.predicted).abs();
        trial.surprise() > limit && miss > 2.0 * validation.error
    };
    let mut suspects = validation.trials.clone();
    suspects.retain(is_far);
    if !suspects.is_empty() {
        predict_without(search, objective, &mut suspects);
    }
    suspects.retain(is_far);
    suspects.sort_by(|a, b| b.surprise().total_cmp(&a.surprise()));
    suspects
}

/// If no model can be fitted without the trials, they keep their predictions.
fn predict_without(search: &Search, objective: usize, trials: &mut [Trial]) {
    let mut evidence: Evidence = search.evidence.clone();
    for trial in &*trials {
        evidence.results[trial.result].outcomes[objective] = f64::NAN;
    }
    let row = |trial: &Trial| evidence.results[trial.result].row.clone();
    let rows: Vec<_> = trials.iter().map(row).collect();
    let models = Search { evidence: &evidence, ..*search }.fit().ok();
    if let Some(forecast) = models.and_then(|models| models.predict(&rows).swap_remove(objective)) {
        for (row, trial) in trials.iter_mut().enumerate() {
            (trial.predicted, trial.sd) = (forecast.mean[row], forecast.sd[row]);
        }
    }
}
