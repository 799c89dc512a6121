//! Results that were not measured as ours are, and what they say of our recipes.
//!
//! A source is fitted once, on its own scale, and shrunk by how well it predicts itself.

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use surrogate::Surrogate;

use crate::features::Features;
use crate::guides::Guides;
use crate::models::{OutcomeModel, fit_outcome};
use crate::statistics::correlation;
use crate::{Evidence, Observation, Search, Strategy};

/// A source whose held-out correlation r gives z = r·√n is shrunk by 1 − DOUBT/z².
const DOUBT: f64 = 1.0;
/// The same for a screen, which goes on costing for as long as it is heeded.
const SCREEN_DOUBT: f64 = 3.0;
/// A screen that cannot predict itself still counts if r·√n with the full results is above this.
const AGREEMENT: f64 = 1.7;
/// A source with fewer results says nothing.
const FEWEST: usize = 5;
/// No standardised result or prediction counts as further out.
const FURTHEST: f64 = 4.0;

/// Related work, or a screen.
pub struct Source {
    /// What the user calls it.
    pub name: String,
    /// Whether it is a cheaper measurement of our own recipes.
    pub is_screen: bool,
    /// In our columns, with a value for each of our objectives.
    pub results: Vec<Observation>,
    fitted: OnceLock<(Features, Vec<Option<Learned>>)>,
}

impl std::fmt::Debug for Source {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.name)
    }
}

/// What a source knows of one objective.
struct Learned {
    surrogate: Surrogate,
    /// What its predictions are multiplied by.
    skill: f64,
    /// By recipe, its standardised result.
    readings: FxHashMap<Vec<u64>, f64>,
}

fn key(row: &[f64], width: usize) -> Vec<u64> {
    row[..width].iter().map(|value| (value + 0.0).to_bits()).collect()
}

fn z_score(pairs: &[(f64, f64)]) -> f64 {
    correlation(pairs) * (pairs.len() as f64).sqrt()
}

impl Source {
    /// It is fitted when it is first needed.
    pub fn new(name: String, is_screen: bool, results: Vec<Observation>) -> Arc<Self> {
        Arc::new(Self { name, is_screen, results, fitted: OnceLock::new() })
    }

    pub(crate) fn fit(&self, ours: &Search) {
        if self.fitted.get().is_some() {
            return;
        }
        let evidence = &Evidence {
            columns: ours.space.columns().to_vec(),
            descriptors: ours.evidence.descriptors.clone(),
            results: self.results.clone(),
            ..Evidence::default()
        };
        let strategy = &Strategy { control: ours.strategy.control.clone(), ..Strategy::default() };
        let features = Features::new(ours.space, evidence, strategy);
        let theirs = Search { evidence, strategy, ..*ours };
        let learn = |at: usize| {
            let count = self.results.iter().filter(|result| !result.outcomes[at].is_nan()).count();
            if count < FEWEST || ours.objectives[at].formula.is_some() {
                return None;
            }
            let model =
                fit_outcome(&theirs, &features, &Guides::default(), at, |_| true).ok()??;
            self.judge(model, at, ours)
        };
        let learned = (0..ours.objectives.len()).map(learn).collect();
        self.fitted.set((features, learned)).ok();
    }

    /// Keeps a model that predicts its own results, or a screen that agrees with ours.
    fn judge(&self, model: OutcomeModel, objective: usize, ours: &Search) -> Option<Learned> {
        let (surrogate, width) = (model.surrogate, ours.space.columns().len());
        let known = || model.results.iter().map(|&result| &self.results[result]);
        let scaled = |value: f64| surrogate.warp().apply(value);
        let values = || known().map(|it| scaled(it.outcomes[objective]).clamp(-FURTHEST, FURTHEST));
        let held_out = surrogate.held_out().mean.iter().map(|&it| scaled(it));
        let z = z_score(&Vec::from_iter(values().zip(held_out)));
        let doubt = if self.is_screen { SCREEN_DOUBT } else { DOUBT };
        let skill = if z > 0.0 { (1.0 - doubt / (z * z)).max(0.0) } else { 0.0 };
        let readings = FxHashMap::from_iter(known().map(|it| key(&it.row, width)).zip(values()));
        let pair =
            |it: &Observation| Some((*readings.get(&key(&it.row, width))?, it.outcomes[objective]));
        let agrees = || {
            let pairs = ours.evidence.results.iter().filter_map(pair);
            let pairs = Vec::from_iter(pairs.filter(|it| !it.1.is_nan()));
            pairs.len() >= 4 && z_score(&pairs) > AGREEMENT
        };
        let is_heeded = skill > 0.0 || self.is_screen && agrees();
        is_heeded.then_some(Learned { surrogate, skill, readings })
    }

    /// What it expects at these rows, in its own standard deviations, if it knows anything.
    pub(crate) fn says(
        &self,
        objective: usize,
        rows: &[&[f64]],
        width: usize,
        recall: f64,
    ) -> Option<Vec<f64>> {
        let (features, all) = self.fitted.get()?;
        let Learned { surrogate, skill, readings } = all[objective].as_ref()?;
        let expected = |(mean, row): (f64, &&[f64])| {
            let mean = skill * mean.clamp(-FURTHEST, FURTHEST);
            readings.get(&key(row, width)).map_or(mean, |reading| mean + recall * (reading - mean))
        };
        Some(surrogate.means(&features.of_rows(rows)).into_iter().zip(rows).map(expected).collect())
    }
}
