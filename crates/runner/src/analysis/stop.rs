//! When a campaign is over: its target is reached, its patience is out, or its budget is spent.

use std::collections::BTreeMap;
use std::fmt;

use super::{Analysis, Estimate};
use crate::campaign::{Id, Record, RowKey, Status};
use diagnostic::wording::counted;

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

/// A recipe is made at most so often to confirm it.
const MOST_MAKINGS: usize = 6;
/// A reading this many times the noise above its estimate is either luck or a discovery.
const SURPRISE: f64 = 2.0;
/// Standard errors of margin for a target. Many recipes are tried against it, and the luckiest is
/// tested first.
const MARGIN: f64 = 2.6;

/// A recipe that is worth a repeat.
pub(crate) struct Doubt {
    pub id: Id,
    /// It may have reached the target. Otherwise it may be the best.
    pub is_target: bool,
}

impl Analysis<'_> {
    /// Why the campaign is over, if it is. Recipes may still be pending.
    pub fn stop(&self) -> Option<Stop> {
        let (campaign, budget) = (self.campaign, &self.campaign.settings().budget);
        let target = self.claims().find(|&recipe| self.has_reached(recipe));
        let patience = || {
            let limit = budget.patience?;
            let idle = self.idle_batches();
            (idle >= limit).then_some(Stop::Patience(idle))
        };
        let spent =
            || budget.evaluations.filter(|&limit| campaign.spent() >= limit).map(Stop::Budget);
        let label = |recipe: usize| campaign.history().label(self.recipes[recipe].records[0].id);
        target.map(label).map(Stop::Target).or_else(patience).or_else(spent)
    }

    /// Whether each part of the target is met. `worth` gives a value, and a margin for its gain.
    fn meets(
        &self,
        estimate: impl Fn(usize) -> Option<Estimate>,
        worth: impl Fn(Estimate) -> (f64, f64),
    ) -> bool {
        self.campaign.settings().budget.target.iter().all(|&(at, target)| {
            let (goal, worth) = (&self.objectives[at], estimate(at).map(&worth));
            worth.and_then(|(value, margin)| Some(goal.gain(value)? + margin)) >= goal.gain(target)
        })
    }

    /// The recipes whose readings reach the target.
    fn claims(&self) -> impl Iterator<Item = usize> {
        let has_target = !self.campaign.settings().budget.target.is_empty();
        let recipes = has_target.then(|| self.qualified(true)).into_iter().flatten();
        recipes.filter(|&recipe| self.meets(|at| self.estimate(recipe, at), |it| (it.reading, 0.0)))
    }

    /// The estimate must be above the target, and surely within half the noise of it. A single
    /// reading must also be clear of it by twice the worst noise.
    fn has_reached(&self, recipe: usize) -> bool {
        let estimate = |at: usize| self.beliefs().estimates[at][recipe];
        let is_single = self.recipes[recipe].makings().count() == 1
            && self.campaign.settings().strategy.control.confirm;
        let is_sure =
            || self.meets(estimate, |it| (it.value, (0.5 * it.noise - MARGIN * it.error).min(0.0)));
        match self.is_exact {
            Some(true) => true,
            None if self.trusts_readings() && !is_single => true,
            _ if is_single => {
                self.meets(estimate, |it| (it.reading, -2.0 * it.most_noise)) && is_sure()
            }
            _ => is_sure(),
        }
    }

    /// The recipes that a repeat would settle something about, the most pressing first.
    pub(crate) fn doubts(&self) -> Vec<Doubt> {
        if self.is_exact == Some(true) || self.recipes.is_empty() {
            return Vec::new();
        }
        let mut recipes = self.open_claims();
        let is_target = !recipes.is_empty();
        if !is_target {
            recipes.extend(self.doubted_leader());
        }
        let records = self.campaign.history().records().iter();
        let barred = records.filter(|it| !matches!(it.status(), Status::Done | Status::Cancelled));
        let barred = Vec::from_iter(barred.map(|record| self.conditions.recipe(&record.row)));
        let barred = rustc_hash::FxHashSet::from_iter(barred.iter().map(|row| RowKey(row)));
        recipes
            .into_iter()
            .map(|recipe| self.recipes[recipe].records[0])
            .filter(|record| !barred.contains(&RowKey(&self.conditions.recipe(&record.row))))
            .map(|record| Doubt { id: record.id, is_target })
            .collect()
    }

    /// The claims to the target that one more making may settle, the best first.
    fn open_claims(&self) -> Vec<usize> {
        let estimate = |recipe: usize, at: usize| self.beliefs().estimates[at][recipe];
        let is_open = |&recipe: &usize| match self.recipes[recipe].makings().count() {
            1 => true,
            MOST_MAKINGS.. => false,
            _ => self.meets(|at| estimate(recipe, at), |it| (it.value, it.error)),
        };
        let goal = self.campaign.settings().goals()[0];
        let gain = |recipe: usize| {
            let gain = estimate(recipe, goal).and_then(|it| self.objectives[goal].gain(it.value));
            gain.unwrap_or(f64::MIN)
        };
        let mut claims = Vec::from_iter(self.claims().filter(is_open));
        claims.sort_by(|&a, &b| gain(b).total_cmp(&gain(a)));
        claims
    }

    /// The recipe with the best reading, if that is a single one which the model does not believe.
    fn doubted_leader(&self) -> Option<usize> {
        let settings = self.campaign.settings();
        if settings.strategy.control.kind == control::ControlKind::None || self.is_front() {
            return None;
        }
        let estimate = |recipe: usize, at: usize| self.beliefs().estimates[at][recipe];
        let advised = self.ranked(true, |recipe, at| estimate(recipe, at)?.standing);
        let leader = *self.by_readings().first()?;
        let is_surprise = |it: Estimate| {
            self.is_presumed_exact() || (it.reading - it.value).abs() > SURPRISE * it.noise
        };
        let is_doubted = advised.first() != Some(&leader)
            && self.recipes[leader].makings().count() == 1
            && estimate(leader, settings.goals()[0]).is_some_and(is_surprise);
        is_doubted.then_some(leader)
    }

    /// The finished batches that began after the newest of the recipes believed best first
    /// appeared. While no recipe is within the limits there is nothing to gain on, and none is
    /// counted.
    fn idle_batches(&self) -> usize {
        let best = self.by_belief().into_iter().take(if self.is_front() { usize::MAX } else { 1 });
        let Some(last_gain) = best.map(|recipe| self.recipes[recipe].records[0].id).max() else {
            return 0;
        };
        let mut batches: BTreeMap<usize, Vec<&Record>> = BTreeMap::new();
        let records = self.campaign.history().records().iter();
        for record in records.filter(|record| record.spends_budget() && record.fidelity == 0) {
            batches.entry(record.batch).or_default().push(record);
        }
        let is_idle = |batch: &&Vec<&Record>| {
            batch.iter().all(|record| record.id > last_gain && record.status() != Status::Pending)
        };
        batches.values().filter(is_idle).count()
    }
}
