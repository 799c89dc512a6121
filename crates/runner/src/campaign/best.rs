//! The best recipes so far, with replicates taken by their mean.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::{Campaign, Id, Record, RowKey, Status};
use crate::control::{Objective, front};
use crate::statistics::{ends, mean};

/// A recipe with all its measurements.
#[derive(Clone, Debug)]
pub struct Best {
    /// Each time that it was made, oldest first.
    pub ids: Vec<Id>,
    /// In the order of [`History::columns`](super::History::columns).
    pub row: Vec<f64>,
    /// By objective: the mean of its measurements, or NaN if there is none.
    pub means: Vec<f64>,
    /// By objective: how many measurements there are.
    pub counts: Vec<usize>,
    /// Today's file would not allow it.
    pub outside: bool,
}

/// The results of one recipe.
pub(crate) struct Replicates<'a> {
    pub records: Vec<&'a Record>,
    pub means: Vec<f64>,
}

impl Replicates<'_> {
    pub fn measurements(&self, objective: usize) -> impl Iterator<Item = f64> {
        self.records
            .iter()
            .map(move |record| record.outcomes[objective])
            .filter(|value| !value.is_nan())
    }

    fn to_best(&self) -> Best {
        Best {
            ids: self.records.iter().map(|record| record.id).collect(),
            row: self.records[0].row.clone(),
            means: self.means.clone(),
            outside: self.records[0].outside,
            counts: (0..self.means.len())
                .map(|objective| self.measurements(objective).count())
                .collect(),
        }
    }
}

impl Campaign {
    /// The best recipe or, with several goals, the Pareto front. Empty while none is within the limits.
    pub fn best(&self) -> Vec<Best> {
        self.leaders(1)
    }

    /// With one goal, the best `count` recipes in order; with several, the whole front.
    pub fn leaders(&self, count: usize) -> Vec<Best> {
        let objectives = &self.settings.objectives;
        let recipes = self.qualified();
        let goals: Vec<_> =
            (0..objectives.len()).filter(|&at| objectives[at].goal.is_some()).collect();
        let [goal] = goals[..] else {
            return unbeaten(objectives, &recipes).map(Replicates::to_best).collect();
        };
        let gain = |recipe: &Replicates| {
            objectives[goal].gain(recipe.means[goal]).filter(|gain| !gain.is_nan())
        };
        let mut ranked: Vec<_> =
            recipes.iter().filter_map(|recipe| Some((gain(recipe)?, recipe))).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        ranked.iter().take(count).map(|(_, recipe)| recipe.to_best()).collect()
    }

    /// The recipe that lacks the fewest outcomes and then misses the limits by least, each miss
    /// taken as a share of that outcome's span.
    pub(super) fn nearest_to_limits(&self) -> Option<Best> {
        let (objectives, mut recipes) = (&self.settings.objectives, self.replicates());
        recipes.retain(|recipe| !recipe.records[0].outside);
        let span = |at: usize| {
            let (low, high) = ends(recipes.iter().map(|recipe| recipe.means[at]));
            if high > low { high - low } else { 1.0 }
        };
        let spans: Vec<f64> = (0..objectives.len()).map(span).collect();
        let distance = |recipe: &Replicates| {
            let miss = |(at, &mean): (usize, &f64)| {
                let below = objectives[at].at_least.map_or(0.0, |least| least - mean);
                let above = objectives[at].at_most.map_or(0.0, |most| mean - most);
                below.max(above).max(0.0) / spans[at]
            };
            let lacking = recipe.means.iter().filter(|mean| mean.is_nan()).count();
            (lacking, recipe.means.iter().enumerate().map(miss).sum::<f64>())
        };
        let distances = recipes.iter().map(|recipe| (distance(recipe), recipe));
        let nearest = distances.min_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        nearest.map(|(_, recipe)| recipe.to_best())
    }

    /// The best result outside today's space, if no recipe inside it is as good.
    pub(super) fn best_outside(&self) -> Option<Best> {
        let recipes =
            self.history.records().iter().any(|it| it.outside).then(|| self.replicates())?;
        let mut best = unbeaten(&self.settings.objectives, &recipes);
        best.find(|recipe| recipe.records[0].outside).map(Replicates::to_best)
    }

    /// The measured recipes of today's space whose means are known to be within every limit, oldest first.
    pub(crate) fn qualified(&self) -> Vec<Replicates<'_>> {
        let objectives = &self.settings.objectives;
        let within = |(objective, &mean): (&Objective, &f64)| objective.allows(mean);
        let mut recipes = self.replicates();
        recipes.retain(|recipe| {
            !recipe.records[0].outside && objectives.iter().zip(&recipe.means).all(within)
        });
        recipes
    }

    /// Every measured recipe, oldest first.
    pub(crate) fn replicates(&self) -> Vec<Replicates<'_>> {
        let objectives = &self.settings.objectives;
        let mut groups: IndexMap<RowKey, Vec<&Record>, FxBuildHasher> = IndexMap::default();
        for record in self.history.with_status(Status::Done) {
            groups.entry(RowKey(&record.row)).or_default().push(record);
        }
        let averaged = groups.into_values().map(|records| {
            let mut recipe = Replicates { records, means: Vec::new() };
            recipe.means = (0..objectives.len())
                .map(|objective| mean(recipe.measurements(objective)))
                .collect();
            recipe
        });
        averaged.collect()
    }
}

/// The recipes that no other beats.
pub(super) fn unbeaten<'a, 'r>(
    objectives: &[Objective],
    recipes: &'a [Replicates<'r>],
) -> impl Iterator<Item = &'a Replicates<'r>> + use<'a, 'r> {
    let means: Vec<&[f64]> = recipes.iter().map(|recipe| &recipe.means[..]).collect();
    front(objectives, &means).into_iter().map(|at| &recipes[at])
}
