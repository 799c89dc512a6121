//! A box of step numbers that shrinks to what the rules leave of it, and can be restored.

use std::cell::Cell;

use super::estimate::richest_count;
use crate::Space;
use crate::search::Columns;
use crate::space::formula::{Formula, Linear, Reads, Term};
use crate::space::mixture::Mixture;

/// Two rules can shave single steps off each other for a long time; splitting the box is quicker.
const MOST_ROUNDS: usize = 16;

/// No feasible recipe is ever cut off. A method that returns false has found the box empty.
pub struct Region<'a> {
    pub(super) space: &'a Space,
    /// The lowest and the highest step number of each column; both are allowed by its limits.
    pub(super) spans: Vec<(i64, i64)>,
    /// The earlier spans of the columns that were narrowed.
    trail: Vec<(usize, (i64, i64))>,
    /// By mixture, the number of components with the most recipes.
    pub(super) aims: Vec<i64>,
    /// Every allowance of work is divided by this, so that many groups take no longer than a few.
    pub(super) crowd: usize,
    /// How many terms and components it has read: a clock that runs alike on every machine.
    pub(super) work: Cell<usize>,
}

impl<'a> Region<'a> {
    /// `None` if the space is plainly empty.
    pub fn whole(space: &'a Space) -> Option<Self> {
        let spans = space.limits.iter().map(|limits| (limits.away, i64::MAX)).collect();
        let aims = space.mixtures.iter().map(richest_count).collect();
        let crowd = space.ties.groups.iter().filter(|group| group.len() > 1).count() / 4 + 1;
        let mut region = Self { space, spans, trail: Vec::new(), aims, crowd, work: Cell::new(0) };
        let mut limits = space.limits.iter().enumerate();
        let is_open = limits.all(|(column, limits)| {
            region.narrow(
                column,
                limits.away + i64::from(limits.required),
                limits.high.max(limits.away),
            )
        }) && space.formulas.iter().all(|formula| region.enforce(formula))
            && region.propagate(0);
        is_open.then_some(region)
    }

    pub(super) fn spend(&self, work: usize) {
        self.work.update(|done| done + work);
    }

    pub(super) fn mark(&self) -> usize {
        self.trail.len()
    }

    pub(super) fn restore(&mut self, mark: usize) {
        for (column, span) in self.trail.drain(mark..).rev() {
            self.spans[column] = span;
        }
    }

    /// Confines a column and draws the consequences.
    pub(super) fn decide(&mut self, column: usize, low: i64, high: i64) -> bool {
        let mark = self.mark();
        self.narrow(column, low, high) && self.propagate(mark)
    }

    /// Whether the column could still be away or not.
    pub(super) fn is_undecided(&self, column: usize) -> bool {
        let (low, high) = self.spans[column];
        low == self.space.limits[column].away && low < high
    }

    fn narrow(&mut self, column: usize, low: i64, high: i64) -> bool {
        let (old, limits) = (self.spans[column], &self.space.limits[column]);
        if low <= old.0 && high >= old.1 {
            return true;
        }
        let (mut low, mut high) = (low.max(old.0), high.min(old.1));
        if low > limits.away {
            low = low.max(limits.low);
        }
        if high < limits.low {
            high = high.min(limits.away);
        }
        self.trail.push((column, old));
        self.spans[column] = (low, high);
        low <= high
    }

    fn propagate(&mut self, mut mark: usize) -> bool {
        let space = self.space;
        for _ in 0..MOST_ROUNDS {
            if mark == self.mark() {
                break;
            }
            let changed = || self.trail[mark..].iter().map(|&(column, _)| column);
            let mixtures =
                distinct(changed().filter_map(|column| space.ties.mixture[column]).collect());
            let formulas = distinct(
                changed().flat_map(|column| space.ties.formulas[column].iter().copied()).collect(),
            );
            mark = self.mark();
            if !mixtures.iter().all(|&index| self.enforce_mixture(&space.mixtures[index]))
                || !formulas.iter().all(|&index| self.enforce(&space.formulas[index]))
            {
                return false;
            }
        }
        true
    }

    fn enforce_mixture(&mut self, mixture: &Mixture) -> bool {
        self.spend(mixture.columns.len());
        let (mut least, mut present, mut undecided) = (0, 0, 0);
        let (mut most_present, mut most_undecided, mut largest_undecided) = (0, 0, 0);
        for &(low, high) in &self.spans[mixture.columns.clone()] {
            if low > 0 {
                (least, most_present, present) = (least + low, most_present + high, present + 1);
            } else if high > 0 {
                (most_undecided, largest_undecided, undecided) =
                    (most_undecided + high, largest_undecided.max(high), undecided + 1);
            }
        }
        let (needed, places) = ((mixture.count.0 - present).max(0), mixture.count.1 - present);
        if places < needed || undecided < needed {
            return false;
        }
        let room = mixture.total.1
            - least
            - needed.saturating_mul(mixture.amount.0).min(mixture.total.1 + 1);
        let surplus =
            most_present + most_undecided.min(places * largest_undecided) - mixture.total.0;
        let loose_surplus = most_present + most_undecided - mixture.total.0;
        room >= 0
            && surplus >= 0
            && mixture.columns.clone().all(|column| match self.spans[column] {
                (0, 0) => true,
                (0, _) if places == 0 => self.narrow(column, 0, 0),
                (0, high) => {
                    let own_share = if needed > 0 { mixture.amount.0 } else { 0 };
                    self.narrow(
                        column,
                        (high - loose_surplus).max(i64::from(undecided == needed)),
                        room + own_share,
                    )
                }
                (low, high) => self.narrow(column, high - surplus, low + room),
            })
    }

    fn enforce(&mut self, formula: &Formula) -> bool {
        match *formula {
            Formula::All(ref parts) => parts.iter().all(|part| self.enforce(part)),
            Formula::Any(ref branches) => {
                let mut open = branches.iter().filter(|branch| self.may_hold(branch));
                match (open.next(), open.next()) {
                    (Some(only), None) => self.enforce(only),
                    (first, _) => first.is_some(),
                }
            }
            Formula::Within { column, low, high } => self.narrow(column, low, high),
            Formula::Linear(ref linear) => {
                self.enforce_side(linear, 1.0)
                    && (!linear.is_equality || self.enforce_side(linear, -1.0))
            }
        }
    }

    fn may_hold(&self, formula: &Formula) -> bool {
        self.spend(1);
        match *formula {
            Formula::All(ref parts) => parts.iter().all(|part| self.may_hold(part)),
            Formula::Any(ref branches) => branches.iter().any(|branch| self.may_hold(branch)),
            Formula::Within { column, low, high } => {
                low <= self.spans[column].1 && high >= self.spans[column].0
            }
            Formula::Linear(ref linear) => {
                self.slack(linear, 1.0) >= 0.0
                    && (!linear.is_equality || self.slack(linear, -1.0) >= 0.0)
            }
        }
    }

    /// Enforces sign·sum ≤ sign·bound: no term may rise from its least by more than the slack.
    fn enforce_side(&mut self, linear: &Linear, sign: f64) -> bool {
        let slack = self.slack(linear, sign);
        slack >= 0.0
            && linear.terms.iter().all(|term| {
                if self.swing(term) <= slack {
                    return true;
                }
                let (low, high) = self.spans[term.column];
                let (grid, reach) = (&self.space.grids[term.column], slack / term.weight.abs());
                let (low, high) = match (term.reads, sign * term.weight > 0.0) {
                    (Reads::Steps, true) => (low, low.max(0) + reach as i64),
                    (Reads::Steps, false) => (high - reach as i64, high),
                    (Reads::Value, true) => (low, grid.nearest(grid.value(low.max(0)) + reach)),
                    (Reads::Value, false) => (grid.nearest(grid.value(high) - reach), high),
                    (Reads::From(first), true) => (low, first - 1),
                    (Reads::From(first), false) => (first, high),
                };
                self.narrow(term.column, low, high)
            })
    }

    /// How much a term can still change.
    pub(super) fn swing(&self, term: &Term) -> f64 {
        let (low, high) = self.spans[term.column];
        (term.at(&self.space.grids, high) - term.at(&self.space.grids, low)).abs()
    }

    pub(super) fn slack(&self, linear: &Linear, sign: f64) -> f64 {
        self.spend(linear.terms.len());
        let least = |term: &Term| {
            let (low, high) = self.spans[term.column];
            term.at(&self.space.grids, if sign * term.weight > 0.0 { low } else { high })
        };
        sign * (linear.bound - linear.terms.iter().map(least).sum::<f64>()) + linear.noise
    }
}

pub(super) fn distinct(mut indices: Columns) -> Columns {
    indices.dedup();
    indices.sort_unstable();
    indices.dedup();
    indices
}
