//! What the results say, as data: the best recipes, whether to go on, and how good the models are.
//!
//! `status`, the stopping rules and the report all read it from here, so they cannot disagree.

mod best;
pub(crate) mod drift;
pub(crate) mod effects;
mod estimate;
mod groups;
mod guidance;
mod model;
mod outlook;
pub(crate) mod statistics;
mod status;
mod stop;
mod suspects;
pub(crate) mod validation;

use std::cell::OnceCell;

pub use best::Best;
use control::statistics::mean;
use control::{Evidence, Objective};
pub(crate) use estimate::FEWEST_RECIPES;
use estimate::{Beliefs, Estimate};
pub use guidance::Guidance;
pub(crate) use guidance::{agreement, sentences};
use indexmap::IndexMap;
pub use model::{Fitted, model};
pub use outlook::{Outlook, Promising};
use rustc_hash::FxBuildHasher;
pub use status::Summary;
pub(crate) use status::{aim, shown};
pub use stop::Stop;

use crate::campaign::{Campaign, Record, RowKey, Status};

/// A campaign's results, recipe by recipe. Models are fitted only once a question needs them.
pub struct Analysis<'a> {
    pub(crate) campaign: &'a Campaign,
    pub(crate) objectives: &'a [Objective],
    /// Every measured recipe, oldest first.
    pub(crate) recipes: Vec<Replicates<'a>>,
    conditions: control::Conditions,
    /// Whether a repeat gives the same result; `None` until that is known.
    is_exact: Option<bool>,
    evidence: OnceCell<Evidence>,
    beliefs: OnceCell<Beliefs>,
}

/// The results of one recipe.
pub(crate) struct Replicates<'a> {
    /// At the standard conditions.
    pub row: std::borrow::Cow<'a, [f64]>,
    pub records: Vec<&'a Record>,
    pub means: Vec<f64>,
    swept: Option<usize>,
}

impl Replicates<'_> {
    pub fn measurements(&self, objective: usize) -> impl Iterator<Item = f64> {
        self.makings().filter_map(move |record| record.outcome(objective))
    }

    /// Its records or, of a sweep, those at one value.
    pub fn makings(&self) -> impl Iterator<Item = &Record> {
        let is_first = |record: &Record| {
            self.swept.is_none_or(|column| record.row[column] == self.records[0].row[column])
        };
        self.records.iter().copied().filter(move |record| is_first(record))
    }
}

impl<'a> Analysis<'a> {
    /// Groups the results.
    pub fn of(campaign: &'a Campaign) -> Self {
        let objectives = &campaign.settings().outcomes[..];
        let conditions = campaign.conditions();
        let mut groups = IndexMap::<RowKey, Vec<usize>, FxBuildHasher>::default();
        let results = Vec::from_iter(
            campaign.history().with_status(Status::Done).filter(|record| record.fidelity == 0),
        );
        let rows = Vec::from_iter(results.iter().map(|record| conditions.recipe(&record.row)));
        for (place, row) in rows.iter().enumerate() {
            groups.entry(RowKey(row)).or_default().push(place);
        }
        let averaged = |places: Vec<usize>| {
            let mut records = Vec::from_iter(places.iter().map(|&place| results[place]));
            records.sort_by_key(|record| record.outside);
            let of = |at: usize| {
                let Some((column, levels)) = &conditions.sweep else {
                    return mean(records.iter().filter_map(|record| record.outcome(at)));
                };
                let at_level = |&level: &f64| {
                    let there = records.iter().filter(|it| it.row[*column] == level);
                    mean(there.filter_map(|it| it.outcome(at)))
                };
                over_sweep(&objectives[at], &Vec::from_iter(levels.iter().map(at_level)))
            };
            Replicates {
                row: rows[places[0]].clone(),
                means: (0..objectives.len()).map(of).collect(),
                records,
                swept: conditions.sweep.as_ref().map(|sweep| sweep.0),
            }
        };
        let recipes: Vec<_> = groups.into_values().map(averaged).collect();
        let is_exact = exactness(campaign, &recipes);
        Self {
            campaign,
            objectives,
            recipes,
            is_exact,
            conditions,
            evidence: OnceCell::new(),
            beliefs: OnceCell::new(),
        }
    }

    /// Whether results are taken as they stand. A program is exact until a repeat shows otherwise.
    pub(crate) fn trusts_readings(&self) -> bool {
        self.is_exact.unwrap_or(self.campaign.is_simulated())
    }

    pub(crate) fn is_presumed_exact(&self) -> bool {
        self.is_exact.is_none() && self.trusts_readings()
    }

    fn beliefs(&self) -> &Beliefs {
        self.beliefs.get_or_init(|| Beliefs::of(self))
    }

    /// What is believed of a recipe's outcome, if it was measured.
    pub(crate) fn estimate(&self, recipe: usize, objective: usize) -> Option<Estimate> {
        match self.trusts_readings() || self.objectives[objective].role == control::Role::Exact {
            true => Estimate::exact_if_known(self.recipes[recipe].means[objective]),
            false => self.beliefs().estimates[objective][recipe],
        }
    }

    /// The pooled standard deviation of replicates and its degrees of freedom, if there are enough.
    pub(crate) fn scatter(&self, at: usize) -> Option<(f64, usize)> {
        let misses = self.recipes.iter().flat_map(|it| {
            it.measurements(at).map(|value| (value - mean(it.measurements(at))).powi(2))
        });
        let freedom: usize =
            self.recipes.iter().map(|it| it.measurements(at).count().saturating_sub(1)).sum();
        (freedom >= 3).then(|| ((misses.sum::<f64>() / freedom as f64).sqrt(), freedom))
    }

    /// The outcomes whose readings were corrected for drift, each with what the last block reads
    /// for the best value so far.
    pub fn drift(&self) -> Vec<(usize, f64, f64)> {
        let models =
            self.is_exact.filter(|is_exact| !is_exact).and_then(|_| self.beliefs().models.as_ref());
        let of = |at: usize| {
            let drift = models?.outcomes[at].as_ref()?.surrogate.drift()?;
            let sizes = (0..self.recipes.len())
                .filter_map(|recipe| Some(self.estimate(recipe, at)?.reading));
            let value = sizes.max_by(|a, b| a.abs().total_cmp(&b.abs()))?;
            Some((at, value, drift.latest(value)))
        };
        (0..self.objectives.len()).filter_map(of).collect()
    }
}

/// What an outcome comes to, given its value at each level of a sweep.
fn over_sweep(objective: &Objective, curve: &[f64]) -> f64 {
    mean(objective.counting(curve).into_iter().map(|place| curve[place]))
}

/// Rounded or saturated readings can agree by chance, so a bench must show it twice or to many
/// digits.
fn exactness(campaign: &Campaign, recipes: &[Replicates]) -> Option<bool> {
    let settings = campaign.settings();
    let is_number = |&at: &usize| settings.outcomes[at].role != control::Role::Pass;
    let outcomes = Vec::from_iter((0..settings.measured().len()).filter(is_number));
    let repeated = recipes.iter().filter(|it| it.records.len() > 1);
    let mut agreements = 0;
    for (recipe, &at) in repeated.flat_map(|it| outcomes.iter().map(move |at| (it, at))) {
        let value = recipe.measurements(at).next().unwrap_or_default();
        if recipe.measurements(at).any(|other| other != value) {
            return Some(false);
        }
        let has_digits = format!("{value:.3e}").parse() != Ok(value) || campaign.is_simulated();
        let repeats = recipe.measurements(at).count().saturating_sub(1) * usize::from(value != 0.0);
        agreements += repeats * (1 + usize::from(has_digits));
    }
    let is_formula = settings.oracle.as_ref().is_some_and(|oracle| oracle.command.is_none());
    (agreements >= 2 || is_formula && campaign.has_own_oracle()).then_some(true)
}
