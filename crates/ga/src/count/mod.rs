//! How many recipes there are, and which. Groups of columns that nothing ties together are counted
//! apart, and their counts multiply.

mod estimate;
mod region;
mod visit;

use std::ops::ControlFlow;

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Recipe, Space};
pub(crate) use region::Region;

/// A group is counted one by one up to this size.
const MOST_COUNTED: usize = 100_000;
/// The terms that a count may read on dead ends.
const PATIENCE: usize = 20_000_000;
/// An unbiased estimate is 10^this too high with a chance of at most 10^−this (Markov's inequality).
const CERTAIN: f64 = 8.0;

/// The number of recipes in a space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Size {
    /// They were counted.
    Exact(u64),
    /// An estimate, good for its order of magnitude.
    About {
        /// The decimal logarithm of the number.
        log10: f64,
    },
}

impl Space {
    /// Every recipe, in order, if there are at most `limit`.
    ///
    /// The work is in proportion to `limit` at most, so it is also `None` where equalities leave a
    /// few recipes hidden among very many near misses.
    pub fn list(&self, limit: usize) -> Option<Vec<Recipe>> {
        let Some(mut region) = Region::whole(self) else {
            return Some(Vec::new());
        };
        let mut groups: Vec<&Vec<usize>> = self.ties.groups.iter().collect();
        groups.sort_by_key(|group| group.len());
        let mut size = 1;
        for group in &groups {
            match region.count(group, limit / size) {
                Some(0) => return Some(Vec::new()),
                Some(count) => size *= count,
                None => {
                    return groups
                        .iter()
                        .any(|other| other != group && region.count(other, 0) == Some(0))
                        .then(Vec::new);
                }
            }
        }
        let mut recipes = vec![Recipe(vec![0; self.grids.len()].into())];
        for group in groups {
            let so_far = std::mem::take(&mut recipes);
            region.visit(group, usize::MAX, |point| {
                for mut recipe in so_far.iter().cloned() {
                    group.iter().for_each(|&column| recipe.0[column] = point[column]);
                    recipes.push(recipe);
                }
                ControlFlow::Continue(())
            });
        }
        recipes.sort_unstable();
        Some(recipes)
    }

    /// The number of recipes: exact where it is small or a plain product, else estimated.
    pub fn size(&self, rng: &mut impl Rng) -> Size {
        let Some(mut region) = Region::whole(self) else {
            return Size::Exact(0);
        };
        let (mut exact, mut log10) = (Some(1_u64), 0.0);
        for group in &self.ties.groups {
            let is_plain = region.is_plain(group);
            let estimate = if is_plain { None } else { region.estimate(group, rng) };
            let may_be_small =
                estimate.is_none_or(|log10| log10 < (2.0 * MOST_COUNTED as f64).log10());
            let count = may_be_small
                .then(|| region.count(group, if is_plain { usize::MAX } else { MOST_COUNTED }))
                .flatten();
            if count == Some(0) {
                return Size::Exact(0);
            }
            exact = exact.zip(count).and_then(|(so_far, count)| so_far.checked_mul(count as u64));
            log10 += count
                .map(|count| (count as f64).log10())
                .or(estimate)
                .unwrap_or_else(|| region.estimate_by_sample(group, rng));
        }
        exact.filter(|&count| count < 1_000_000_000).map_or(Size::About { log10 }, Size::Exact)
    }
}

impl Region<'_> {
    /// Whether the group is one variable that no rule reads.
    fn is_plain(&self, group: &[usize]) -> bool {
        matches!(*group, [column] if column < self.space.variable_count() && self.space.ties.formulas[column].is_empty())
    }

    /// The number of a group's points, if it is at most `limit`.
    fn count(&mut self, group: &[usize], limit: usize) -> Option<usize> {
        if self.is_plain(group) {
            let limits = &self.space.limits[group[0]];
            let count =
                (limits.high - limits.low + 1).max(0) as usize + usize::from(!limits.required);
            return (count <= limit).then_some(count);
        }
        let mut rng = ChaCha8Rng::seed_from_u64(0);
        let deadline = self.work.get() + PATIENCE;
        if (0..4)
            .map_while(|_| (self.work.get() < deadline).then(|| self.dive(group, &mut rng)))
            .flatten()
            .any(|log10| log10 > (limit as f64 + 1.0).log10() + CERTAIN)
        {
            return None;
        }
        let mut count = 0;

        let is_complete = self.visit(group, PATIENCE, |_| {
            count += 1;
            if count > limit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        is_complete.then_some(count)
    }
}
