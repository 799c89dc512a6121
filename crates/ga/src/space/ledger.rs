//! The sums of the linear rules at one recipe, kept up to date column by column.
//!
//! A move then costs one addition for each rule that it touches, however long the rules are, and an
//! absent component costs nothing.

use smallvec::SmallVec;

use super::Space;

#[derive(Clone)]
pub struct Ledger<'a> {
    space: &'a Space,
    /// By formula, the sum less the bound; 0 for one that is no plane.
    excess: SmallVec<[f64; 8]>,
}

impl<'a> Ledger<'a> {
    pub fn new(space: &'a Space, steps: &[i64]) -> Self {
        let excess = space.ties.gauges.iter().map(|gauge| -gauge.bound).collect();
        let mut ledger = Self { space, excess };
        if !ledger.excess.is_empty() {
            for (column, &step) in steps.iter().enumerate().filter(|(_, step)| **step > 0) {
                ledger.add(column, step);
            }
        }
        ledger
    }

    /// Takes note that a column has risen by so many steps.
    #[inline]
    pub fn add(&mut self, column: usize, steps: i64) {
        let excess = &mut *self.excess;
        for &(formula, weight) in &self.space.ties.weights[column] {
            excess[formula] += weight * steps as f64;
        }
    }

    pub fn excess(&self, formula: usize) -> f64 {
        self.excess[formula]
    }

    /// Whether a formula holds at `steps`, the recipe that the ledger has followed.
    #[inline]
    pub fn holds(&self, formula: usize, steps: &[i64]) -> bool {
        let (excess, gauge) = (self.excess[formula], &self.space.ties.gauges[formula]);
        if excess.abs() > gauge.margin {
            return excess < 0.0 && !gauge.is_equality;
        }
        self.space.formulas[formula].holds(&self.space.grids, steps)
    }
}
