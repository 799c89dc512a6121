//! Moves from a feasible recipe to another with the same labels and components.

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_distr::StandardNormal;

use super::lattice::Patch;
use super::line::{Columns, Line};
use crate::space::ledger::Ledger;
use crate::{Recipe, Space};

/// Hit-and-run moves per column, after which a walk has forgotten its start.
const SWEEPS: usize = 6;
/// A walk ends early after this much work, which takes hundreds of columns or of long rules.
const MIXING_WORK: usize = 100_000;
/// The work of a move apart from checking it, in terms read.
const MOVE: usize = 30;
/// More columns than this seldom improve in one step.
const MOST_NUDGED: usize = 12;

impl Space {
    /// A feasible neighbour with the same labels and components, which differs if there is room.
    ///
    /// One amount or several take a normal step whose standard deviation is `reach` times their
    /// range. A step that meets a bound or a rule ends exactly on it, and a component that is
    /// squeezed to a trace is left out.
    pub(crate) fn nudge_flat(&self, recipe: &Recipe, reach: f64, rng: &mut impl Rng) -> Recipe {
        let mut neighbour = recipe.clone();
        self.shift_some(&mut neighbour.0, reach, rng);
        self.drop_traces(&mut neighbour.0, rng);
        neighbour
    }

    /// False if nothing moved.
    pub(crate) fn shift_some(&self, steps: &mut [i64], reach: f64, rng: &mut impl Rng) -> bool {
        let mut free = self.free_columns(steps);
        if free.is_empty() {
            return false;
        }
        let (mut moved, ledger) = (false, &mut Ledger::new(self, steps));
        if rng.random() {
            let count = rng.random_range(1..=free.len().min(MOST_NUDGED));
            for &column in &*free.partial_shuffle(rng, count).0 {
                moved |= self.shift(column, steps, ledger, reach, 0, rng);
            }
        }
        moved
            || (0..8).any(|_| {
                self.shift(free[rng.random_range(0..free.len())], steps, ledger, reach, 1, rng)
            })
    }

    /// A normal step of at least `least` moves.
    /// If a rule bars the way at once, it tries along that rule's face.
    fn shift(
        &self,
        column: usize,
        steps: &mut [i64],
        ledger: &mut Ledger,
        reach: f64,
        least: i64,
        rng: &mut impl Rng,
    ) -> bool {
        let share = reach * rng.sample::<f64, _>(StandardNormal);
        for grip in [0.0, 0.7] {
            let Some(line) = self.line_near(column, steps, grip, rng) else {
                return false;
            };
            let moves = self.moves_for(&line, share, steps);
            let (back, forth) = self.chord(&line, steps);
            let moves =
                if share < 0.0 { moves.min(-least).max(back) } else { moves.max(least).min(forth) };
            if moves == 0 {
                return false;
            }
            if self.slide(&line, steps, ledger, moves) {
                return true;
            }
        }
        false
    }

    /// The moves that change the line's fastest column by `share` of its range.
    fn moves_for(&self, line: &Line, share: f64, steps: &[i64]) -> i64 {
        if let [(column, 1)] = line.0[..] {
            let (grid, limits) = (&self.grids[column], &self.limits[column]);
            let range = grid.place(limits.high) - grid.place(limits.low);
            return grid.at_place(grid.place(steps[column]) + share * range) - steps[column];
        }
        let lengths = line.0.iter().map(|&(column, pace)| {
            (self.limits[column].high - self.limits[column].low) as f64 / pace.abs() as f64
        });
        (share * lengths.fold(f64::INFINITY, f64::min) + 0.5f64.copysign(share)) as i64
    }

    /// Makes the moves, or bisects for as many of them as the rules allow. False if that is none.
    fn slide(&self, line: &Line, steps: &mut [i64], ledger: &mut Ledger, moves: i64) -> bool {
        if self.try_moves(line, steps, ledger, moves) {
            return true;
        }
        if !self.try_moves(line, steps, ledger, moves.signum()) {
            return false;
        }
        let mut barred = moves - moves.signum();
        while barred.abs() > 1 {
            let half = barred / 2;
            barred = if self.try_moves(line, steps, ledger, half) { barred - half } else { half };
        }
        true
    }

    /// Hit-and-run over those of `columns` that are free:
    /// afterwards they are uniform in the polyhedron.
    pub(crate) fn mix(
        &self,
        columns: impl IntoIterator<Item = usize>,
        steps: &mut [i64],
        rng: &mut impl Rng,
    ) {
        let (mut tied, ledger) = (Columns::new(), &mut Ledger::new(self, steps));
        for column in columns {
            if !self.is_free(column, steps) {
                continue;
            }
            if self.ties.formulas[column].is_empty() && self.ties.mixture[column].is_none() {
                self.scatter(column, steps, ledger, rng);
            } else {
                tied.push(column);
            }
        }
        let sweeps = if self.ties.has_equalities { 2 * SWEEPS } else { SWEEPS };
        tied.shuffle(rng);
        let mut work = 0;
        for &column in tied.iter().cycle().take(sweeps * tied.len()) {
            self.scatter(column, steps, ledger, rng);
            work += MOVE + self.ties.costs[column];
            if work > MIXING_WORK {
                break;
            }
        }
    }

    /// Jumps to a uniform point of a random line. The chord shrinks past each infeasible draw, as
    /// in slice sampling (Neal 2003), which keeps the uniform distribution on any shape. False if
    /// it stayed.
    pub(crate) fn scatter(
        &self,
        column: usize,
        steps: &mut [i64],
        ledger: &mut Ledger,
        rng: &mut impl Rng,
    ) -> bool {
        let grips: &[f64] =
            if self.ties.has_slants { &[0.0, 0.0, 0.0, 0.0, 0.5, 1.0] } else { &[0.0] };
        let grip = grips.choose(rng).copied().unwrap_or_default();
        let Some(line) = self.line_near(column, steps, grip, rng) else {
            return false;
        };
        let (mut back, mut forth) = self.chord(&line, steps);
        loop {
            let moves = match line.0[..] {
                [(column, 1)] => {
                    self.grids[column].draw(steps[column] + back, steps[column] + forth, rng)
                        - steps[column]
                }
                _ => rng.random_range(back..=forth),
            };
            if moves == 0 || self.try_moves(&line, steps, ledger, moves) {
                return moves != 0;
            }
            if moves < 0 { back = moves + 1 } else { forth = moves - 1 }
        }
    }

    /// log₁₀ of the number of points around a recipe, roughly: the product of the numbers of values
    /// that `columns` can take, with one more of them held after each. A column reaches as far as
    /// its longest chord, in steps of the greatest common divisor of its paces.
    pub(crate) fn log10_extent(&self, columns: &[usize], steps: &[i64], rng: &mut impl Rng) -> f64 {
        let (mut held, mut log10) = (self.clone(), 0.0);
        let (ledger, end) = (&mut Ledger::new(self, steps), &mut steps.to_vec());
        for &column in columns.iter().filter(|&&column| self.is_free(column, steps)) {
            let (mut reach, mut spacing) = (0, 0);
            for grip in [0.0, 0.0, 0.0, 0.0, 0.0, 0.5] {
                let line = held.line_near(column, steps, grip, rng);
                let Some(line) = line.filter(|line| line.0[0].0 == column) else { continue };
                let ((back, forth), pace) = (held.chord(&line, steps), line.0[0].1);
                let [back, forth] = [back, forth].map(|moves| {
                    held.slide(&line, end, ledger, moves);
                    let shift = end[column] - steps[column];
                    held.try_moves(&line, end, ledger, -shift / pace);
                    shift
                });
                (reach, spacing) = (reach.max((forth - back).abs()), gcd(spacing, pace.abs()));
            }
            log10 += ((reach / spacing.max(1) + 1) as f64).log10();
            held.limits[column].narrow(steps[column], steps[column]);
        }
        log10
    }

    /// A direction for a free column that keeps totals and equalities,
    /// and inequalities by the chance `grip`.
    fn line_near(
        &self,
        column: usize,
        steps: &[i64],
        grip: f64,
        rng: &mut impl Rng,
    ) -> Option<Line> {
        let planes = &self.ties.planes[column];
        let mixture = self.mixture_of(column);
        let meets_equality = self.ties.has_equalities
            && (mixture.is_some() || planes.iter().any(|plane| plane.is_equality));
        if let Some(lattice) = self.coarse_lattice().filter(|_| meets_equality && grip == 0.0)
            && let Some(line) = lattice.line(self, column, steps, rng)
        {
            return Some(line);
        }
        if meets_equality || (grip > 0.0 && !planes.is_empty()) {
            return Patch::new(self, grip, None).line(column, steps, rng);
        }
        let Some(mixture) = mixture.filter(|mixture| mixture.has_fixed_total() || rng.random())
        else {
            return Some(Line::trade(column, None));
        };
        let partner = mixture
            .pick(|other| steps[other] != 0 && other != column && self.is_free(other, steps), rng);
        (partner.is_some() || !mixture.has_fixed_total()).then(|| Line::trade(column, partner))
    }
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
