//! Every recipe that a search has scored, best first.
//!
//! Scores only fall as a batch grows, so an old score is an upper bound, and a recipe is scored
//! again only when it comes to the top.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use ga::{Individual, Recipe};

use super::region::Taken;

/// Old scores renewed at a time.
const RENEWALS: usize = 64;

struct Entry {
    individual: Individual,
    /// How many picks there had been when it was scored.
    picks: usize,
}

impl Ord for Entry {
    fn cmp(&self, other: &Self) -> Ordering {
        self.individual.fitness.total_cmp(&other.individual.fitness)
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

pub(super) type Score<'a> = &'a dyn Fn(&[Recipe]) -> Vec<f64>;

#[derive(Default)]
pub(super) struct Pool {
    heap: BinaryHeap<Entry>,
    seen: Taken,
    picks: usize,
}

impl Pool {
    /// Scores and keeps the recipes that are new.
    pub fn add(&mut self, mut recipes: Vec<Recipe>, taken: &Taken, score: Score) {
        recipes.retain(|recipe| !taken.contains(recipe) && self.seen.insert(recipe.clone()));
        self.insert(recipes, score);
    }

    fn insert(&mut self, recipes: Vec<Recipe>, score: Score) {
        let (scores, picks) = (score(&recipes), self.picks);
        let entry = |(recipe, fitness)| Entry { individual: Individual { recipe, fitness }, picks };
        self.heap.extend(recipes.into_iter().zip(scores).map(entry));
    }

    /// Takes out the best `count` by their present scores, best first.
    fn pop(&mut self, count: usize, score: Score) -> Vec<Entry> {
        let mut best = Vec::new();
        while best.len() < count
            && let Some(top) = self.heap.pop()
        {
            if top.picks == self.picks {
                best.push(top);
                continue;
            }
            let next: Vec<Entry> =
                std::iter::from_fn(|| self.heap.pop()).take(RENEWALS - 1).collect();
            let (fresh, old): (Vec<_>, Vec<_>) =
                next.into_iter().chain([top]).partition(|entry| entry.picks == self.picks);
            self.heap.extend(fresh);
            self.insert(old.into_iter().map(|entry| entry.individual.recipe).collect(), score);
        }
        best
    }

    /// The best `count`, which stay in the pool.
    pub fn best(&mut self, count: usize, score: Score) -> Vec<Individual> {
        let entries = self.pop(count, score);
        let best = entries.iter().map(|entry| entry.individual.clone()).collect();
        self.heap.extend(entries);
        best
    }

    /// Takes out the best `count`. All other scores are old from now on.
    pub fn take(&mut self, count: usize, score: Score) -> Vec<Individual> {
        let entries = self.pop(count, score);
        self.picks += 1;
        entries.into_iter().map(|entry| entry.individual).collect()
    }
}
