//! When a campaign is over: its target is reached, its patience is out, or its budget is spent.

use std::collections::BTreeMap;
use std::fmt;

use super::best::{Replicates, unbeaten};
use super::{Campaign, Id, Record, Status};
use crate::wording::counted;

/// Why nothing more is proposed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The recipe with this id is as good as `budget.target`.
    Target(String),
    /// This many batches in a row brought no gain.
    Patience(usize),
    /// This many evaluations are done or pending.
    Budget(usize),
}

impl fmt::Display for Stop {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (reason, key) = match self {
            Self::Target(id) => (format!("{id} has reached the target"), "target"),
            Self::Patience(batches) => {
                (format!("No gain in the last {}", counted(*batches, "batch")), "patience")
            }
            Self::Budget(limit) => {
                (format!("The budget of {} is spent", counted(*limit, "evaluation")), "evaluations")
            }
        };
        write!(formatter, "{reason}. To go on, change `{key}` under [budget].")
    }
}

impl Campaign {
    /// How many proposed recipes count against the budget. Pending ones do.
    pub fn spent(&self) -> usize {
        self.history.records().iter().filter(|record| record.spends_budget()).count()
    }

    /// How many more recipes may be proposed; `None` if there is no limit.
    pub fn budget_left(&self) -> Option<usize> {
        self.settings.budget.evaluations.map(|limit| limit.saturating_sub(self.spent()))
    }

    /// Why the campaign is over, if it is. Recipes may still be pending.
    pub fn stop(&self) -> Option<Stop> {
        let budget = &self.settings.budget;
        let recipes = if budget.target.is_empty() && budget.patience.is_none() {
            Vec::new()
        } else {
            self.qualified()
        };
        let target = || self.on_target(&recipes).map(|id| Stop::Target(self.history.label(id)));
        let patience = || {
            let patience = budget.patience?;
            Some(self.idle_batches(&recipes)).filter(|&idle| idle >= patience).map(Stop::Patience)
        };
        let spent = || budget.evaluations.filter(|&limit| self.spent() >= limit).map(Stop::Budget);
        target().or_else(patience).or_else(spent)
    }

    fn on_target(&self, recipes: &[Replicates]) -> Option<Id> {
        let (target, objectives) = (&self.settings.budget.target, &self.settings.objectives);
        let reaches = |recipe: &&Replicates| {
            let reached = |&(at, value): &(usize, f64)| {
                objectives[at].gain(recipe.means[at]) >= objectives[at].gain(value)
            };
            !target.is_empty() && target.iter().all(reached)
        };
        recipes.iter().find(reaches).map(|recipe| recipe.records[0].id)
    }

    /// The finished batches that began after the newest of today's best outcomes first appeared.
    /// While no recipe is within the limits there is nothing to gain on, and none is counted.
    fn idle_batches(&self, recipes: &[Replicates]) -> usize {
        let objectives = &self.settings.objectives;
        let Some(last_gain) = unbeaten(objectives, recipes).map(|best| best.records[0].id).max()
        else {
            return 0;
        };
        let mut batches: BTreeMap<usize, Vec<&Record>> = BTreeMap::new();
        for record in self.history.records().iter().filter(|record| record.spends_budget()) {
            batches.entry(record.batch).or_default().push(record);
        }
        let is_idle = |batch: &&Vec<&Record>| {
            batch.iter().all(|record| record.id > last_gain && record.status() != Status::Pending)
        };
        batches.values().filter(is_idle).count()
    }
}
