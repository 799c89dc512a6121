//! Exhaustive depth-first search, by halving a region.

use std::ops::ControlFlow;

use super::region::{Region, distinct};

/// A point that takes no more halvings than this has cost no patience.
const FAIR_HALVINGS: usize = 8;
/// However large its group, no point is forgiven more work than this.
const HIGHEST_PRICE: usize = 20_000;

impl Region<'_> {
    /// Calls `found` with every feasible setting of a group; its other columns mean nothing. True
    /// if it saw them all, with no break and without spending `patience` on dead ends.
    pub fn visit(
        &mut self,
        group: &[usize],
        patience: usize,
        mut found: impl FnMut(&[i64]) -> ControlFlow<()>,
    ) -> bool {
        let space = self.space;
        let mixtures =
            distinct(group.iter().filter_map(|&column| space.ties.mixture[column]).collect());
        let formulas = distinct(
            group.iter().flat_map(|&column| space.ties.formulas[column].iter().copied()).collect(),
        );
        let mut point = vec![0; self.spans.len()];
        let terms: usize =
            formulas.iter().map(|&index| space.formulas[index].columns().len()).sum();
        let fair_price = (FAIR_HALVINGS * (2 * group.len() + terms + 8)).min(HIGHEST_PRICE);
        let start = self.mark();
        let mut halves = vec![(start, group[0], self.spans[group[0]])];
        let mut is_complete = false;
        let mut wasted = 0_usize;
        let mut last_find = self.work.get();
        while wasted + (self.work.get() - last_find) <= patience {
            self.spend(group.len() + 8);
            let Some((mark, column, (low, high))) = halves.pop() else {
                is_complete = true;
                break;
            };
            self.restore(mark);
            if !self.decide(column, low, high) {
                continue;
            }
            if let Some((column, middle)) = self.next_cut(group) {
                let (low, high) = self.spans[column];
                halves.extend(
                    [(low, middle), (middle + 1, high)].map(|half| (self.mark(), column, half)),
                );
                continue;
            }
            group.iter().for_each(|&column| point[column] = self.spans[column].0);
            let is_feasible = mixtures.iter().all(|&index| space.mixtures[index].holds(&point))
                && formulas.iter().all(|&index| space.formulas[index].holds(&space.grids, &point));
            if is_feasible {
                if found(&point).is_break() {
                    break;
                }
                wasted = (wasted + self.work.get() - last_find).saturating_sub(fair_price);
                last_find = self.work.get();
            }
        }
        self.restore(start);
        is_complete
    }

    /// The discrete part comes first, then the widest amount. `None` at a single point.
    fn next_cut(&self, group: &[usize]) -> Option<(usize, i64)> {
        let mut widest = None;
        let mut widest_width = 0;
        for &column in group {
            let (low, high) = self.spans[column];
            if self.is_undecided(column) || (low < high && self.space.grids[column].is_labels()) {
                return Some((column, low));
            }
            if high - low > widest_width {
                (widest, widest_width) = (Some((column, low + (high - low) / 2)), high - low);
            }
        }
        widest
    }
}
