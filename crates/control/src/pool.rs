//! Every recipe that a search has scored, best first.
//!
//! A pick changes all scores. Each comes with a ceiling that no later pick lifts it above, so a
//! recipe is scored again only when its ceiling reaches the best of the fresh scores.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use ga::Recipe;

use crate::region::Taken;

/// Old scores renewed at a time.
const RENEWALS: usize = 64;

/// Any recipe of a higher tier comes before all of a lower one.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) struct Priority {
    pub tier: i8,
    pub score: f64,
}

pub(crate) struct Entry {
    pub recipe: Recipe,
    pub priority: Priority,
    ceiling: f64,
}

impl Ord for Entry {
    fn cmp(&self, other: &Self) -> Ordering {
        let (ours, theirs) = (self.priority, other.priority);
        ours.tier.cmp(&theirs.tier).then(ours.score.total_cmp(&theirs.score))
    }
}

impl PartialOrd for Entry {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Entry {}

/// Gives each recipe its priority, and the ceiling of its score.
pub(crate) type Score<'a> = &'a dyn Fn(&[Recipe]) -> Vec<(Priority, f64)>;

#[derive(Default)]
pub(crate) struct Pool {
    fresh: BinaryHeap<Entry>,
    /// Scored before the last pick, and ordered by their ceilings.
    stale: BinaryHeap<Entry>,
    seen: Taken,
}

impl Pool {
    /// Scores and keeps the recipes that are new.
    pub fn add(&mut self, mut recipes: Vec<Recipe>, taken: &Taken, score: Score) {
        recipes.retain(|recipe| !taken.contains(recipe) && self.seen.insert(recipe.clone()));
        self.insert(recipes, score);
    }

    fn insert(&mut self, recipes: Vec<Recipe>, score: Score) {
        let scored = score(&recipes).into_iter().zip(recipes);
        self.fresh.extend(scored.map(|((priority, ceiling), recipe)| Entry {
            recipe,
            priority,
            ceiling,
        }));
    }

    fn pop(&mut self, count: usize, score: Score) -> Vec<Entry> {
        let next = || {
            while self.stale.peek() > self.fresh.peek() {
                let old = std::iter::from_fn(|| self.stale.pop()).take(RENEWALS);
                let recipes = old.map(|entry| entry.recipe).collect();
                self.insert(recipes, score);
            }
            self.fresh.pop()
        };
        std::iter::from_fn(next).take(count).collect()
    }

    /// The best `count` in order, which stay in the pool.
    pub fn best(&mut self, count: usize, score: Score) -> Vec<Recipe> {
        let entries = self.pop(count, score);
        let best = entries.iter().map(|entry| entry.recipe.clone()).collect();
        self.fresh.extend(entries);
        best
    }

    /// Takes out the best `count`. All other scores are old from now on.
    pub fn take(&mut self, count: usize, score: Score) -> Vec<Entry> {
        let entries = self.pop(count, score);
        let raised =
            |it: Entry| Entry { priority: Priority { score: it.ceiling, ..it.priority }, ..it };
        self.stale.extend(self.fresh.drain().map(raised));
        entries
    }
}
