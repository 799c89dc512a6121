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
/// Larger products are given by their magnitude.
const MOST_EXACT: u64 = 1_000_000_000;
/// The terms that a count may read on dead ends.
const PATIENCE: usize = 20_000_000;
/// An unbiased estimate is 10^this too high with a chance of at most 10^−this (Markov's
/// inequality).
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
    /// A rough figure, which may be many powers of ten too low.
    AtLeast {
        /// The decimal logarithm of the number.
        log10: f64,
    },
}

impl Space {
    /// Every recipe, in order, if there are at most `limit`.
    ///
    /// The work is in proportion to `limit` at most, so it is also `None` where equalities leave a
    /// few recipes hidden among very many near misses.
    pub(crate) fn list_flat(&self, limit: usize) -> Option<Vec<Recipe>> {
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
    pub(crate) fn size_flat(&self, rng: &mut impl Rng) -> Size {
        let Some(mut region) = Region::whole(self) else {
            return Size::Exact(0);
        };
        let (plain, tied): (Vec<_>, Vec<_>) =
            self.ties.groups.iter().partition(|group| region.is_plain(group));
        let mut counts: Vec<_> =
            plain.iter().filter_map(|group| region.count(group, usize::MAX)).collect();
        let (mut sound, mut rough, mut rough_columns) = (Vec::new(), 0.0, Vec::new());
        let most_counted = MOST_COUNTED / region.crowd;
        for (group, estimate) in tied.iter().zip(self.estimates(&tied, rng)) {
            let may_be_small = estimate
                .is_none_or(|estimate| estimate.log10 < (2.0 * most_counted as f64).log10());
            match (may_be_small.then(|| region.count(group, most_counted)).flatten(), estimate) {
                (Some(count), _) => counts.push(count),
                (None, Some(estimate)) if estimate.is_sound => sound.push(estimate.log10),
                (None, estimate) => {
                    rough += estimate.map_or(0.0, |estimate| estimate.log10);
                    rough_columns.extend_from_slice(group);
                }
            }
        }
        let product =
            counts.iter().fold(1_u64, |so_far, &count| so_far.saturating_mul(count as u64));
        let logs = counts.iter().map(|&count| (count as f64).log10());
        let log10: f64 = logs.chain(sound.iter().copied()).sum();
        if product == 0 || (product < MOST_EXACT && counts.len() == self.ties.groups.len()) {
            Size::Exact(product)
        } else if rough_columns.is_empty() {
            Size::About { log10 }
        } else {
            Size::AtLeast { log10: log10 + self.estimate_by_sample(&rough_columns, rng).max(rough) }
        }
    }
}

impl Region<'_> {
    /// Whether the group is one variable that no rule reads.
    fn is_plain(&self, group: &[usize]) -> bool {
        let [column] = *group else { return false };
        column < self.space.variable_count() && self.space.ties.formulas[column].is_empty()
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
        let patience = PATIENCE / self.crowd;
        let deadline = self.work.get() + patience;
        let dives =
            (0..4).map_while(|_| (self.work.get() < deadline).then(|| self.dive(group, &mut rng)));
        if dives.flatten().any(|log10| log10 > (limit as f64 + 1.0).log10() + CERTAIN) {
            return None;
        }
        let mut count = 0;
        let is_complete = self.visit(group, patience, |_| {
            count += 1;
            if count > limit { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        is_complete.then_some(count)
    }
}
