//! Is another batch worth making, and where does the model expect the most?
//!
//! The next batch and the best recipes so far are drawn together from the models, many times. A
//! draw counts if a new recipe keeps the limits and beats the best by more than the noise. Where
//! results are exact, what the model calls noise is roughness, and belongs to the recipe.

use control::{Models, Objective, Request};
use nalgebra::{DMatrix, DVector};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;

use super::Analysis;
use super::estimate::FEWEST_RECIPES;
use super::statistics::evenly;
use crate::campaign::{Id, RowKey};

const DRAWS: usize = 1000;
/// A larger batch is judged by so many of its recipes, and a longer front by so many of its.
const MOST_RECIPES: usize = 96;
/// A search picks where its model errs on the high side, so the log odds of the draws are
/// multiplied by the first number and shifted by the second.
const NOISY_CALIBRATION: (f64, f64) = (0.9, 0.0);
/// The same for exact results, whose roughness has shorter tails than the draws.
const EXACT_CALIBRATION: (f64, f64) = (0.65, -0.75);

/// What the next batch may bring.
#[derive(Clone, Copy, Debug, serde::Serialize)]
pub struct Outlook {
    /// The chance that it beats the best by more than the noise.
    pub chance: f64,
    /// With one goal, the gain to expect of it, in the goal's units.
    pub gain: Option<f64>,
}

/// The recipe that the models expect most of.
#[derive(Clone, Debug)]
pub struct Promising {
    /// In the order of the history's columns.
    pub row: Vec<f64>,
    /// Its id, if it has one.
    pub id: Option<Id>,
    /// By objective, the mean and standard deviation that `predict` gives.
    pub forecasts: Vec<Option<(f64, f64)>>,
}

/// The draws of one outcome that steers.
struct Draws<'a> {
    objective: &'a Objective,
    /// A row for each new recipe, then one for each of the best so far; a column for each draw.
    values: DMatrix<f64>,
    /// The margin that a lead must pass.
    noise: f64,
}

impl Analysis<'_> {
    /// The models' own optimum, tried or not.
    pub fn promising(&self, menu: Option<&[ga::Recipe]>) -> Option<Promising> {
        let campaign = self.campaign;
        let models = (self.recipes.len() > 2).then(|| self.beliefs().models.as_ref())??;
        let recipe = campaign.search(self.evidence()).optimum(models, menu).ok()??;
        let row = campaign.history().widen(campaign.settings().space.row(&recipe));
        let forecasts = models
            .predict_recipes(std::slice::from_ref(&row))
            .into_iter()
            .map(|it| it.map(|it| (it.mean[0], it.sd[0])));
        let id = campaign
            .history()
            .records()
            .iter()
            .find(|it| RowKey(&self.conditions.recipe(&it.row)) == RowKey(&row))
            .map(|it| it.id);
        Some(Promising { forecasts: forecasts.collect(), row, id })
    }

    /// For the pending recipes or, if there are none, for the batch that would be proposed.
    pub fn outlook(&self, menu: Option<&[ga::Recipe]>) -> Option<Outlook> {
        let models = (self.recipes.len() >= FEWEST_RECIPES / 2)
            .then(|| self.beliefs().models.as_ref())??;
        let batch = self.next_batch(models, menu)?;
        let ranked = self.by_belief();
        let count = if self.is_front() { ranked.len() } else { ranked.len().min(1) };
        let best = Vec::from_iter(evenly(&ranked[..count], MOST_RECIPES).copied());
        let outcomes = self.draws(models, &batch, &best)?;
        let (wins, gain) = tally(&outcomes, batch.len(), best.len());
        let raw = (wins + 0.5) / (DRAWS + 1) as f64;
        let (slope, shift) =
            if self.trusts_readings() { EXACT_CALIBRATION } else { NOISY_CALIBRATION };
        let odds = (raw / (1.0 - raw)).powf(slope) * shift.exp();
        let chance = if batch.is_empty() { 0.0 } else { odds / (1.0 + odds) };
        let gain = (!self.is_front() && !best.is_empty())
            .then_some(gain / DRAWS as f64 * (chance / raw).min(1.0));
        Some(Outlook { chance, gain })
    }

    /// Draws a batch together with the best recipes; `None` if an outcome that steers has no model.
    fn draws(&self, models: &Models, batch: &[Vec<f64>], best: &[usize]) -> Option<Vec<Draws<'_>>> {
        let old = best.iter().map(|&recipe| &self.recipes[recipe].row[..]);
        let rows = Vec::from_iter(batch.iter().map(Vec::as_slice).chain(old));
        let (all, is_exact) = (models.beliefs(&rows), self.trusts_readings());
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        let mut outcomes = Vec::new();
        for (at, objective) in self.objectives.iter().enumerate().filter(|(_, it)| it.steers()) {
            let surrogate = &models.outcomes[at].as_ref()?.surrogate;
            let beliefs = all[at].as_ref()?;
            // The surrogate gives the correlations. A formula or a sweep has variances of its own.
            let mut covariance = surrogate.covariance(&models.inputs(at, &rows));
            let factors = Vec::from_iter(
                beliefs
                    .iter()
                    .zip(&covariance.diagonal())
                    .map(|(it, own)| (it.variance / own.max(1e-12)).sqrt()),
            );
            covariance = covariance.map_with_location(|a, b, it| it * factors[a] * factors[b]);
            let roughness = beliefs.iter().map(|it| if is_exact { it.noise_variance } else { 0.0 });
            covariance += DMatrix::from_diagonal(&DVector::from_iterator(rows.len(), roughness));
            let mut values = normal_draws(covariance, rng)
                .map_with_location(|row, _, it| surrogate.forecast(beliefs[row].mean + it, 0.0).0);
            // The best recipes are centred on what is believed of them.
            let estimates =
                Vec::from_iter(best.iter().filter_map(|&recipe| self.estimate(recipe, at)));
            for (row, estimate) in (batch.len()..).zip(&estimates) {
                let shift = estimate.value - values.row(row).mean();
                values
                    .row_mut(row)
                    .apply(|it| *it = if is_exact { estimate.value } else { *it + shift });
            }
            let noise =
                estimates.first().map_or(0.0, |it| it.noise.min(values.max() - values.min()));
            outcomes.push(Draws { objective, values, noise });
        }
        Some(outcomes)
    }

    fn next_batch(&self, models: &Models, menu: Option<&[ga::Recipe]>) -> Option<Vec<Vec<f64>>> {
        let (campaign, evidence) = (self.campaign, self.evidence());
        if !evidence.pending.is_empty() {
            let pending = evenly(&evidence.pending, MOST_RECIPES);
            return Some(pending.map(|row| self.conditions.recipe(row).into_owned()).collect());
        }
        let settings = campaign.settings();
        let wells =
            settings.budget.batch.saturating_sub(settings.references.len()).clamp(1, MOST_RECIPES);
        let request = Request {
            blocks: vec![wells],
            shared: &[],
            menu,
            round: campaign.round(),
            models: Some(models),
        };
        let recipes = campaign.search(evidence).propose(&request).ok()?.blocks.concat();
        let rows = recipes.iter().map(|recipe| settings.space.row(recipe));
        Some(rows.map(|row| campaign.history().widen(row)).collect())
    }
}

/// A column for each draw from N(0, covariance), as V·√Λ·z.
fn normal_draws(covariance: DMatrix<f64>, rng: &mut ChaCha8Rng) -> DMatrix<f64> {
    let size = covariance.nrows();
    let spectrum = covariance.symmetric_eigen();
    let normals = DMatrix::from_fn(size, DRAWS, |row, _| {
        spectrum.eigenvalues[row].max(0.0).sqrt() * rng.sample::<f64, _>(StandardNormal)
    });
    spectrum.eigenvectors * normals
}

/// In how many draws some new recipe within the limits beats every old one by more than the noise,
/// and the sum of the best leads.
fn tally(outcomes: &[Draws], new_recipes: usize, old_recipes: usize) -> (f64, f64) {
    // A lead is a pair: what it has beyond the noise, and all of it.
    let larger = |a: (f64, f64), b: (f64, f64)| if b.0 > a.0 { b } else { a };
    let smaller = |a: (f64, f64), b: (f64, f64)| if b.0 < a.0 { b } else { a };
    let (mut wins, mut gain) = (0.0, 0.0);
    for draw in 0..DRAWS {
        let lead_over = |new: usize, old: usize| {
            let leads = outcomes.iter().filter_map(|Draws { objective, values, noise }| {
                let worth = |recipe: usize| objective.gain(values[(recipe, draw)]);
                let lead = worth(new)? - worth(old)?;
                Some((lead - noise, lead))
            });
            leads.fold((f64::MIN, 0.0), larger)
        };
        let least_lead = |new: usize| {
            let old = new_recipes..new_recipes + old_recipes;
            old.map(|old| lead_over(new, old)).fold((f64::MAX, 0.0), smaller)
        };
        let is_allowed =
            |&new: &usize| outcomes.iter().all(|it| it.objective.allows(it.values[(new, draw)]));
        let allowed = (0..new_recipes).filter(is_allowed);
        let (beyond_noise, lead) = allowed.map(least_lead).fold((f64::MIN, 0.0), larger);
        wins += f64::from(beyond_noise > 0.0);
        gain += lead.max(0.0);
    }
    (wins, gain)
}
