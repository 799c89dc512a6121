//! Whole-step moves that leave totals and equalities as they are.
//!
//! With the rows A that must not change, such a move is a whole-number solution of A·v = 0. A
//! patch of columns grows from a seed until there is one. Euclid's algorithm on columns then gives
//! a basis of all of them, and pairwise (Lagrange) reduction makes that basis short.

use rand::Rng;
use rand::seq::IndexedRandom;
use smallvec::{SmallVec, smallvec};

use super::line::{Columns, Line};
use super::vector::{dot, subtract};
use crate::Space;
use crate::space::formula::{Linear, Reads};
use crate::space::mixture::Mixture;

const MOST_COLUMNS: usize = 64;
/// A move that this many spare directions do not give is unlikely to exist.
const MOST_SPARE: usize = 5;
/// The most inequalities that one move holds.
const MOST_GRIPPED: usize = 4;
/// Vectors are whole numbers in floats, and stay exact below this.
const LONGEST: f64 = 1e13;

/// One entry for each column of the patch.
type Vector = SmallVec<[f64; 12]>;

#[derive(Clone, Copy)]
enum Row<'a> {
    Total(&'a Mixture),
    Plane(&'a Linear),
}

impl Row<'_> {
    fn slope(&self, column: usize) -> f64 {
        match self {
            Self::Total(mixture) => f64::from(mixture.columns.contains(&column)),
            Self::Plane(plane) => plane.slope(column),
        }
    }
}

/// A row that must not change.
struct Held<'a> {
    row: Row<'a>,
    slopes: Vector,
}

pub struct Patch<'a> {
    space: &'a Space,
    columns: Columns,
    /// One over the squared range of each column.
    scales: Vector,
    /// Totals come first, so that they stay exact whatever the size of later rows.
    held: Vec<Held<'a>>,
    /// The chance that an inequality is held too, so that a move can follow a face or a thin band.
    grip: f64,
    gripped: usize,
    /// The comparison that the move is to mend.
    goal: Option<&'a Linear>,
}

impl<'a> Patch<'a> {
    pub fn new(space: &'a Space, grip: f64, goal: Option<&'a Linear>) -> Self {
        let (columns, scales) = (Columns::new(), Vector::new());
        Self { space, columns, scales, held: Vec::new(), grip, gripped: 0, goal }
    }

    /// A short direction near the free column `seed`; with a goal, one that changes its sum.
    pub fn line(mut self, seed: usize, steps: &[i64], rng: &mut impl Rng) -> Option<Line> {
        self.add(seed, steps, rng);
        loop {
            let mut basis = self.kernel()?;
            let goal = self.goal.map(|goal| self.slopes(Row::Plane(goal)));
            let is_useful =
                |vector: &Vector| goal.as_ref().is_none_or(|slopes| dot(slopes, vector) != 0.0);
            // A patch larger than it must be often has shorter vectors.
            let is_hopeless = basis.len() > MOST_SPARE;
            let is_enough = basis.iter().any(is_useful) && rng.random_bool(0.6);
            if is_enough || is_hopeless || !self.grow(steps, rng) {
                self.reduce(&mut basis);
                basis.retain(is_useful);
                return self.to_line(basis.choose(rng)?);
            }
        }
    }

    /// A single move that takes exactly `excess` off the goal's sum and stays within all limits.
    pub fn closing_move(
        mut self,
        seed: usize,
        excess: f64,
        steps: &[i64],
        rng: &mut impl Rng,
    ) -> Option<Line> {
        let goal = Row::Plane(self.goal?);
        self.add(seed, steps, rng);
        loop {
            let mut basis = self.kernel()?;
            if let Some((mut pivot, rise)) = eliminate(&self.slopes(goal), &mut basis)
                && excess % rise == 0.0
            {
                self.reduce(&mut basis);
                self.shorten(&mut pivot, &basis);
                pivot.iter_mut().for_each(|entry| *entry *= -excess / rise);
                // The shortest move may leave the limits where one towards their middle does not.
                for pull in [0.0, 0.01, 0.1, 0.5] {
                    let aim: Vector = self
                        .columns
                        .iter()
                        .map(|&column| self.towards_middle(column, steps, pull))
                        .collect();
                    let mut vector = pivot.clone();
                    subtract(&mut vector, 1.0, &aim);
                    self.shorten(&mut vector, &basis);
                    subtract(&mut vector, -1.0, &aim);
                    if let Some(line) =
                        self.to_line(&vector).filter(|line| self.space.chord(line, steps).1 >= 1)
                    {
                        return Some(line);
                    }
                }
            }
            if basis.len() >= MOST_SPARE || !self.grow(steps, rng) {
                return None;
            }
        }
    }

    fn towards_middle(&self, column: usize, steps: &[i64], pull: f64) -> f64 {
        let limits = &self.space.limits[column];
        (pull * ((limits.low + limits.high) / 2 - steps[column]) as f64).round()
    }

    fn add(&mut self, column: usize, steps: &[i64], rng: &mut impl Rng) {
        let space = self.space;
        let is_new = |row: Row| self.columns.iter().all(|&known| row.slope(known) == 0.0);
        let hold = |row| Held { row, slopes: smallvec![0.0; self.columns.len()] };
        if let Some(mixture) =
            space.mixture_of(column).filter(|mixture| is_new(Row::Total(mixture)))
            && (mixture.has_fixed_total() || rng.random())
        {
            self.held.insert(0, hold(Row::Total(mixture)));
        }
        for plane in space.ties.planes[column].iter().map(|plane| &**plane) {
            let may_grip = self.gripped < MOST_GRIPPED && self.grip > 0.0;
            if !(plane.is_equality || may_grip)
                || self.goal.is_some_and(|goal| std::ptr::eq(goal, plane))
                || !is_new(Row::Plane(plane))
            {
                continue;
            }
            if plane.is_equality && plane.holds(&space.grids, steps) {
                self.held.push(hold(Row::Plane(plane)));
            } else if may_grip && rng.random_bool(self.grip) {
                self.gripped += 1;
                self.held.push(hold(Row::Plane(plane)));
            }
        }
        let limits = &space.limits[column];
        self.columns.push(column);
        self.scales.push(((limits.high - limits.low) as f64).powi(-2));
        self.held.iter_mut().for_each(|held| held.slopes.push(held.row.slope(column)));
    }

    fn slopes(&self, row: Row) -> Vector {
        self.columns.iter().map(|&column| row.slope(column)).collect()
    }

    /// Adds a free column to the row that has the fewest in the patch, since that row blocks most.
    fn grow(&mut self, steps: &[i64], rng: &mut impl Rng) -> bool {
        if self.columns.len() == MOST_COLUMNS {
            return false;
        }
        let members = |slopes: &Vector| slopes.iter().filter(|&&slope| slope != 0.0).count();
        let goal = self.goal.map(Row::Plane).map(|row| (row, members(&self.slopes(row))));
        let mut rows: SmallVec<[_; 8]> = self
            .held
            .iter()
            .map(|held| (held.row, members(&held.slopes)))
            .chain(goal)
            .map(|(row, members)| (members, rng.random::<u16>(), row))
            .collect();
        rows.sort_unstable_by_key(|&(members, lot, _)| (members, lot));
        let fits =
            |column: usize| self.space.is_free(column, steps) && !self.columns.contains(&column);
        let found = rows.iter().find_map(|(.., row)| match row {
            Row::Total(mixture) => mixture.pick(fits, rng),
            Row::Plane(plane) => {
                let terms = plane
                    .terms
                    .iter()
                    .filter(|term| term.reads == Reads::Steps && fits(term.column));
                terms.map(|term| term.column).collect::<Columns>().choose(rng).copied()
            }
        });
        found.inspect(|&column| self.add(column, steps, rng)).is_some()
    }

    fn kernel(&self) -> Option<Vec<Vector>> {
        let size = self.columns.len();
        // A large patch is not worth solving until it has more columns than rows.
        if size > 8 && size <= self.held.len() {
            return Some(Vec::new());
        }
        let mut basis: Vec<Vector> =
            (0..size).map(|one| (0..size).map(|i| f64::from(i == one)).collect()).collect();
        for held in &self.held {
            eliminate(&held.slopes, &mut basis);
            match basis.iter().flatten().fold(0.0, |longest, entry| entry.abs().max(longest)) {
                LONGEST.. => return None,
                1e4.. => self.reduce(&mut basis),
                _ => {}
            }
        }
        Some(basis)
    }

    fn reduce(&self, basis: &mut [Vector]) {
        for _ in 0..32 {
            let mut changed = false;
            for i in 0..basis.len() {
                // An empty vector in its place keeps it from being shortened by itself.
                let mut vector = std::mem::take(&mut basis[i]);
                changed |= self.shorten(&mut vector, basis);
                basis[i] = vector;
            }
            if !changed {
                break;
            }
        }
    }

    /// Takes whole multiples of `others` off a vector while that makes it shorter,
    /// measured in shares of each range.
    fn shorten(&self, vector: &mut Vector, others: &[Vector]) -> bool {
        let scaled_dot = |a: &[f64], b: &[f64]| {
            a.iter().zip(b).zip(&self.scales).map(|((a, b), scale)| a * b * scale).sum::<f64>()
        };
        for round in 0..32 {
            let mut changed = false;
            for other in others.iter().filter(|other| !other.is_empty()) {
                let overlap = scaled_dot(vector, other) / scaled_dot(other, other);
                if overlap.abs() > 0.501 {
                    subtract(vector, overlap.round(), other);
                    changed = true;
                }
            }
            if !changed {
                return round > 0;
            }
        }
        true
    }

    fn to_line(&self, vector: &Vector) -> Option<Line> {
        let line = Line::with_paces(&self.columns, vector);
        (!line.0.is_empty() && vector.iter().all(|pace| pace.abs() <= LONGEST)).then_some(line)
    }
}

/// Recombines the basis so that one vector alone changes a row, and takes that one out,
/// with its rise.
fn eliminate(slopes: &[f64], basis: &mut Vec<Vector>) -> Option<(Vector, f64)> {
    let mut rises: Vector = basis.iter().map(|vector| dot(slopes, vector)).collect();
    loop {
        let rising = (0..rises.len()).filter(|&i| rises[i] != 0.0);
        let least = rising.min_by(|&a, &b| rises[a].abs().total_cmp(&rises[b].abs()))?;
        let (pivot, rise) = (basis.swap_remove(least), rises.swap_remove(least));
        if rises.iter().all(|&other| other == 0.0) {
            return Some((pivot, rise));
        }
        for (vector, other) in basis.iter_mut().zip(&mut rises).filter(|(_, other)| **other != 0.0)
        {
            let times = (*other / rise).round();
            subtract(vector, times, &pivot);
            *other -= times * rise;
        }
        basis.push(pivot);
        rises.push(rise);
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::search::equalities::Equalities;

    #[test]
    fn its_moves_give_what_brute_force_finds() {
        for seed in 0..40 {
            let rng = &mut ChaCha8Rng::seed_from_u64(seed);
            let case = Equalities::random(rng);
            let start = case.solutions.first().unwrap();
            let mut patch = Patch::new(&case.space, 0.0, None);
            (0..start.len()).for_each(|column| patch.add(column, start, rng));
            let mut basis = patch.kernel().unwrap();
            patch.reduce(&mut basis);
            let lines = Vec::from_iter(basis.iter().filter_map(|vector| patch.to_line(vector)));
            assert_eq!(case.reached_by(&lines), case.solutions, "seed {seed}");

            let grown = Patch::new(&case.space, 0.0, None).line(0, start, rng).unwrap();
            assert!(case.reached_by(&[grown]).is_subset(&case.solutions), "seed {seed}");
        }
    }
}
