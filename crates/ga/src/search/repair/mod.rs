//! Leads any recipe to a feasible one nearby, by mending one broken rule after another.
//!
//! Of an `or`, the branch that is nearest to holding is mended. Columns that were just changed are
//! spared, so that two rules do not undo each other,
//! and the choices get more random with each pass.

mod linear;

use rand::Rng;
use smallvec::SmallVec;

use crate::Space;
use crate::space::OFF;
use crate::space::formula::Formula;

/// Passes over the rules in one repair.
const PASSES: usize = 4;
/// How many of the latest changes are spared.
const MEMORY: usize = 4;

impl Space {
    /// Whether the recipe is feasible after a few passes over the rules. `keep` changes last.
    pub(crate) fn repair(
        &self,
        steps: &mut [i64],
        keep: Option<usize>,
        rng: &mut impl Rng,
    ) -> bool {
        Repair::new(self, steps, keep, rng).passes()
    }

    /// A longer repair, for when there is no feasible recipe to fall back on.
    /// Its work is added to `spent`.
    pub(super) fn repair_patiently(
        &self,
        steps: &mut [i64],
        spent: &mut usize,
        rng: &mut impl Rng,
    ) -> bool {
        (0..3).any(|round| {
            if round > 0 {
                *spent += self.descend(steps, rng);
            }
            let mut repair = Repair::new(self, steps, None, rng);
            let is_feasible = repair.passes();
            *spent += repair.work;
            is_feasible
        }) || self.lattice().is_some_and(|lattice| lattice.project(self, steps))
            && self.admits(steps)
    }

    /// Gives a value to the variables whose `when` holds, and takes it from the others.
    pub(crate) fn switch(&self, steps: &mut [i64], spared: &[usize], rng: &mut impl Rng) {
        for switch in self.switches.iter().filter(|switch| !spared.contains(&switch.column)) {
            let (column, limits) = (switch.column, &self.limits[switch.column]);
            if !switch.on.holds(&self.grids, steps) {
                steps[column] = if limits.required { steps[column] } else { OFF };
            } else if steps[column] == OFF && limits.have_room() {
                steps[column] = self.grids[column].draw(limits.low, limits.high, rng);
            }
        }
    }
}

struct Repair<'a, R> {
    space: &'a Space,
    steps: &'a mut [i64],
    rng: &'a mut R,
    /// The latest is last.
    spared: SmallVec<[usize; MEMORY]>,
    /// The size of the noise on a branch's cost.
    heat: f64,
    /// About how many terms and columns it has read.
    work: usize,
}

impl<'a, R: Rng> Repair<'a, R> {
    fn new(space: &'a Space, steps: &'a mut [i64], keep: Option<usize>, rng: &'a mut R) -> Self {
        Self { space, steps, rng, spared: keep.into_iter().collect(), heat: 0.0, work: 0 }
    }

    fn passes(&mut self) -> bool {
        let space = self.space;
        for pass in 0..PASSES {
            if space.admits(self.steps) {
                return true;
            }
            self.heat = pass as f64 * 0.5;
            self.work += space.ties.weight;
            self.restore_structure();
            if let Some(lattice) = space.coarse_lattice().filter(|_| !space.admits(self.steps)) {
                lattice.project(space, self.steps);
            }
            space.formulas.iter().for_each(|formula| self.mend(formula));
        }
        space.admits(self.steps)
    }

    /// Everything but the rules: limits, mixtures and switches.
    fn restore_structure(&mut self) {
        let space = self.space;
        for (step, limits) in self.steps.iter_mut().zip(&space.limits).take(space.variable_count())
        {
            if !limits.allow(*step) {
                *step = if limits.have_room() { limits.clamp(*step) } else { OFF };
            }
        }
        for mixture in &space.mixtures {
            let within_limits = mixture
                .columns
                .clone()
                .all(|column| space.limits[column].allow(self.steps[column]));
            if !within_limits || !mixture.holds(self.steps) {
                space.balance(mixture, self.steps, &self.spared, self.rng);
            }
        }
        space.switch(self.steps, &self.spared, self.rng);
    }

    fn mend(&mut self, formula: &'a Formula) {
        if formula.holds(&self.space.grids, self.steps) {
            return;
        }
        match *formula {
            Formula::All(ref parts) => parts.iter().for_each(|part| self.mend(part)),
            Formula::Any(ref branches) => {
                let noisy = |branch: &'a Formula| {
                    let (factor, shift): (f64, f64) = self.rng.random();
                    (
                        cost(self.space, branch, self.steps, &self.spared) * (0.5 + factor)
                            + self.heat * shift,
                        branch,
                    )
                };
                if let Some((_, cheapest)) =
                    branches.iter().map(noisy).min_by(|a, b| a.0.total_cmp(&b.0))
                {
                    self.mend(cheapest);
                }
            }
            Formula::Within { column, low, high } => self.move_within(column, low, high),
            Formula::Linear(ref linear) => self.mend_linear(linear),
        }
    }

    fn move_within(&mut self, column: usize, low: i64, high: i64) {
        let Some((low, high)) = destination(self.space, column, self.steps[column], low, high)
        else {
            return;
        };
        let grid = &self.space.grids[column];
        let has_no_nearest = grid.is_labels() || self.steps[column] == OFF;
        let step = if has_no_nearest && low < high {
            grid.draw(low, high, self.rng)
        } else {
            self.steps[column].clamp(low, high)
        };
        self.set(column, step);
    }

    fn set(&mut self, column: usize, step: i64) {
        self.steps[column] = step;
        self.spare(column);
        if let Some(mixture) = self.space.mixture_of(column) {
            self.work += mixture.columns.len();
            self.space.balance(mixture, self.steps, &self.spared, self.rng);
        }
    }

    fn spare(&mut self, column: usize) {
        self.spared.retain(|other| *other != column);
        if self.spared.len() == MEMORY {
            self.spared.remove(0);
        }
        self.spared.push(column);
    }
}

/// The part of `low..=high` that a column at `step` can go to; away only if nothing else is left.
fn destination(space: &Space, column: usize, step: i64, low: i64, high: i64) -> Option<(i64, i64)> {
    let limits = &space.limits[column];
    let (from, to) = (low.max(limits.low), high.min(limits.high));
    let can_leave = low <= limits.away && !limits.required && step != limits.away;
    if from <= to { Some((from, to)) } else { can_leave.then_some((limits.away, limits.away)) }
}

/// Roughly how far a formula is from holding: a share of a range, or about 1 for a discrete change.
fn cost(space: &Space, formula: &Formula, steps: &[i64], spared: &[usize]) -> f64 {
    match *formula {
        Formula::All(ref parts) => parts.iter().map(|part| cost(space, part, steps, spared)).sum(),
        Formula::Any(ref branches) => branches
            .iter()
            .map(|branch| cost(space, branch, steps, spared))
            .fold(f64::INFINITY, f64::min),
        _ if formula.holds(&space.grids, steps) => 0.0,
        Formula::Within { column, low, high } => {
            let (step, grid, away) =
                (steps[column], &space.grids[column], space.limits[column].away);
            let Some((low, high)) = destination(space, column, step, low, high) else {
                return f64::INFINITY;
            };
            let distance = if grid.is_labels() {
                0.0
            } else {
                (step.clamp(low, high) - step).abs() as f64 / (grid.top + 1) as f64
            };
            let is_discrete = grid.is_labels() || step == away || high == away;
            distance + f64::from(is_discrete) + 3.0 * f64::from(spared.contains(&column))
        }
        Formula::Linear(ref linear) => {
            let widths = linear.terms.iter().map(|term| {
                term.at(&space.grids, space.grids[term.column].top) - term.at(&space.grids, OFF)
            });
            linear.excess(&space.grids, steps).abs()
                / widths.fold(f64::MIN_POSITIVE, |widest, width| widest.max(width.abs()))
        }
    }
}
