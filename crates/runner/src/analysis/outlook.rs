//! Is another batch worth making, and where does the model expect the most?
//!
//! The next batch and the best recipes so far are drawn together from the models, many times. A draw
//! counts if a new recipe keeps the limits and beats the best by more than the noise. Where results are
//! exact, what the model calls noise is roughness, and belongs to the recipe.

use control::{Objective, Request};
use nalgebra::{DMatrix, DVector};
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;

use super::Analysis;
use super::estimate::FEWEST_RECIPES;
use super::statistics::evenly;
use crate::campaign::{Id, RowKey};

const DRAWS: usize = 1000;
/// A larger batch is judged by so many of its recipes, and a longer front by so many of its.
const MOST_RECIPES: usize = 96;
/// A search picks where its model errs on the high side, so the log odds of the draws are
/// multiplied and shifted by these: for noisy results, and for exact ones, whose roughness has shorter
/// tails than the draws.
const CALIBRATION: [(f64, f64); 2] = [(0.9, 0.0), (0.65, -0.75)];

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

impl Analysis<'_> {
    /// The models' own optimum, tried or not.
    pub fn promising(&self, menu: Option<&[ga::Recipe]>) -> Option<Promising> {
        let (campaign, models) =
            (self.campaign, (self.recipes.len() > 2).then(|| self.beliefs().models.as_ref())??);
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
        let best = Vec::from_iter(evenly(
            &ranked[..if self.is_front() { ranked.len() } else { ranked.len().min(1) }],
            MOST_RECIPES,
        ));
        let rows = Vec::from_iter(
            batch
                .iter()
                .map(Vec::as_slice)
                .chain(best.iter().map(|&&it| &self.recipes[it].row[..])),
        );
        let (all, rng) = (models.beliefs(&rows), &mut rand_chacha::ChaCha8Rng::seed_from_u64(0));
        // For each outcome that steers: its draws, a row for each recipe, and the margin that counts.
        let mut outcomes: Vec<(&Objective, DMatrix<f64>, f64)> = Vec::new();
        for (at, objective) in self.objectives.iter().enumerate().filter(|(_, it)| it.steers()) {
            let surrogate = &models.outcomes[at].as_ref()?.surrogate;
            let (beliefs, is_exact) = (all[at].as_ref()?, self.trusts_readings());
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
            let spectrum = (covariance
                + DMatrix::from_diagonal(&DVector::from_iterator(rows.len(), roughness)))
            .symmetric_eigen();
            let normals = DMatrix::from_fn(rows.len(), DRAWS, |row, _| {
                spectrum.eigenvalues[row].max(0.0).sqrt() * rng.sample::<f64, _>(StandardNormal)
            });
            let mut draws = (spectrum.eigenvectors * normals)
                .map_with_location(|row, _, it| surrogate.forecast(beliefs[row].mean + it, 0.0).0);
            let estimates =
                Vec::from_iter(best.iter().filter_map(|&&recipe| self.estimate(recipe, at)));
            for (row, estimate) in (batch.len()..).zip(&estimates) {
                let shift = estimate.value - draws.row(row).mean();
                draws
                    .row_mut(row)
                    .apply(|it| *it = if is_exact { estimate.value } else { *it + shift });
            }
            let noise = estimates.first().map_or(0.0, |it| it.noise.min(draws.max() - draws.min()));
            outcomes.push((objective, draws, noise));
        }
        let lead = |draw: usize, new: usize, old: usize| {
            let leads = outcomes.iter().filter_map(|(it, draws, noise)| {
                Some((it.gain(draws[(new, draw)])? - it.gain(draws[(old, draw)])?, *noise))
            });
            leads
                .map(|(lead, noise)| (lead - noise, lead))
                .fold((f64::MIN, 0.0), |a, b| if b.0 > a.0 { b } else { a })
        };
        let (mut wins, mut gain) = (0.0, 0.0);
        for draw in 0..DRAWS {
            let allowed = (0..batch.len())
                .filter(|&new| outcomes.iter().all(|(it, draws, _)| it.allows(draws[(new, draw)])));
            let least = |new: usize| {
                (batch.len()..rows.len())
                    .map(|old| lead(draw, new, old))
                    .fold((f64::MAX, 0.0), |a, b| if b.0 < a.0 { b } else { a })
            };
            let (beyond, lead) =
                allowed.map(least).fold((f64::MIN, 0.0), |a, b| if b.0 > a.0 { b } else { a });
            (wins, gain) = (wins + f64::from(beyond > 0.0), gain + lead.max(0.0));
        }
        let raw = (wins + 0.5) / (DRAWS + 1) as f64;
        let (slope, shift) = CALIBRATION[usize::from(self.trusts_readings())];
        let odds = (raw / (1.0 - raw)).powf(slope) * shift.exp();
        let chance = if batch.is_empty() { 0.0 } else { odds / (1.0 + odds) };
        let gain = (!self.is_front() && !best.is_empty())
            .then_some(gain / DRAWS as f64 * (chance / raw).min(1.0));
        Some(Outlook { chance, gain })
    }

    fn next_batch(
        &self,
        models: &control::Models,
        menu: Option<&[ga::Recipe]>,
    ) -> Option<Vec<Vec<f64>>> {
        let (campaign, evidence, settings) =
            (self.campaign, self.evidence(), self.campaign.settings());
        if !evidence.pending.is_empty() {
            return Some(
                evenly(&evidence.pending, MOST_RECIPES)
                    .map(|row| self.conditions.recipe(row).into_owned())
                    .collect(),
            );
        }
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
        Some(
            recipes
                .iter()
                .map(|recipe| campaign.history().widen(settings.space.row(recipe)))
                .collect(),
        )
    }
}
