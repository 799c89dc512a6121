//! Many equalities at once: the nearest whole-number solution of A·v = b, by Babai's rounding.
//!
//! Column i is the lattice vector (eᵢ/rangeᵢ, W·Aeᵢ), with W so large that any miss of an equality
//! outweighs any distance. In a basis that LLL has reduced, rounding plane by plane toward
//! (x/range, W·b) gives a solution near x. The basis vectors without a W part solve A·v = 0.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::line::Line;
use super::vector::{dot, subtract};
use crate::Space;
use crate::space::formula::Formula;

/// With fewer rules, mending one at a time is as quick.
const FEWEST_EQUALITIES: usize = 2;
/// The reduction takes about the fourth power of this in operations.
const MOST_COLUMNS: usize = 200;
/// Rounds of rounding and pushing back inside the limits.
const ROUNDS: usize = 60;
/// W, where one step of the coarsest column has the length 1.
const WEIGHT: f64 = 1e4;
/// LLL's δ: the nearer to 1, the shorter the basis.
const LOVASZ: f64 = 0.99;

#[derive(Debug)]
pub struct Lattice {
    columns: Vec<usize>,
    /// Each equality's slopes and its right side.
    rows: Vec<(Vec<f64>, f64)>,
    /// What each entry of a vector is multiplied by in a distance.
    scales: Vec<f64>,
    /// Whole numbers: a move, then what it changes in each equality.
    basis: Vec<Vec<f64>>,
    /// The Gram–Schmidt vectors, in the same form, and their duals in the scaled distance.
    planes: Vec<(Vec<f64>, Vec<f64>)>,
    /// By column of the space, the moves that change it and keep all equalities.
    lines: Vec<Vec<Line>>,
}

impl Lattice {
    fn of(space: &Space) -> Option<Self> {
        let planes = space.formulas.iter().filter_map(Formula::as_plane);
        let planes: Vec<_> = planes.filter(|it| it.is_equality && it.exact.is_none()).collect();
        let is_read = |column: usize| planes.iter().any(|plane| plane.slope(column) != 0.0);
        let totals = space
            .mixtures
            .iter()
            .filter(|it| it.has_fixed_total() && it.columns.clone().any(is_read));
        let is_tied = |&column: &usize| {
            is_read(column) || totals.clone().any(|it| it.columns.contains(&column))
        };
        let columns: Vec<usize> = (0..space.grids.len()).filter(is_tied).collect();
        if planes.len() < FEWEST_EQUALITIES || columns.len() > MOST_COLUMNS {
            return None;
        }
        let slopes = |slope: &dyn Fn(usize) -> f64| columns.iter().map(|&it| slope(it)).collect();
        let totals =
            totals.map(|it| (slopes(&|at| f64::from(it.columns.contains(&at))), it.total.0 as f64));
        let rows: Vec<(Vec<f64>, f64)> =
            totals.chain(planes.iter().map(|it| (slopes(&|at| it.slope(at)), it.bound))).collect();
        let ranges = || columns.iter().map(|&column| space.grids[column].top.max(1) as f64);
        let narrowest = ranges().fold(f64::MAX, f64::min);
        let scales =
            ranges().map(|range| narrowest / range).chain(rows.iter().map(|_| WEIGHT)).collect();
        let unit = |one: usize| {
            (0..columns.len())
                .map(|at| f64::from(at == one))
                .chain(rows.iter().map(|row| row.0[one]))
                .collect()
        };
        let basis = (0..columns.len()).map(unit).collect();
        let lines = vec![Vec::new(); space.grids.len()];
        let mut lattice = Self { columns, rows, scales, basis, planes: Vec::new(), lines };
        lattice.reduce()?;
        for line in lattice.kernel() {
            line.0.iter().for_each(|&(column, _)| lattice.lines[column].push(line.clone()));
        }
        Some(lattice)
    }

    /// The basis vectors that change no equality.
    fn kernel(&self) -> Vec<Line> {
        let keeps_all =
            |vector: &&Vec<f64>| vector[self.columns.len()..].iter().all(|it| *it == 0.0);
        self.basis.iter().filter(keeps_all).map(|it| Line::with_paces(&self.columns, it)).collect()
    }

    /// LLL (Lenstra, Lenstra and Lovász 1982). `None` if rounding errors keep it from ending.
    fn reduce(&mut self) -> Option<()> {
        for _ in 0..200 * self.basis.len().pow(2) {
            let next = self.planes.len();
            let Some(mut vector) = self.basis.get(next).cloned() else {
                return Some(());
            };
            self.round_off(&mut vector);
            let (mut rest, mut overlap) = (vector.clone(), 0.0);
            for (plane, dual) in &self.planes {
                overlap = dot(&rest, dual);
                subtract(&mut rest, overlap, plane);
            }
            self.basis[next] = vector;
            let weighted = |of: &[f64]| {
                of.iter().zip(&self.scales).map(|(it, by)| it * by * by).collect::<Vec<_>>()
            };
            let length = dot(&rest, &weighted(&rest));
            match self.planes.last() {
                Some((last, _))
                    if length < (LOVASZ - overlap * overlap) * dot(last, &weighted(last)) =>
                {
                    self.basis.swap(next - 1, next);
                    self.planes.pop();
                }
                _ => {
                    let dual = weighted(&rest).iter().map(|it| it / length).collect();
                    self.planes.push((rest, dual));
                }
            }
        }
        None
    }

    /// Takes whole basis vectors off, until less than half of each plane's is left.
    fn round_off(&self, vector: &mut [f64]) {
        for ((_, dual), basis) in self.planes.iter().zip(&self.basis).rev() {
            subtract(vector, dot(vector, dual).round(), basis);
        }
    }

    /// Moves a recipe onto all equalities, within its columns' limits. False if it found no way.
    pub fn project(&self, space: &Space, steps: &mut [i64]) -> bool {
        let mut aim: Vec<f64> = self.columns.iter().map(|&column| steps[column] as f64).collect();
        for round in 1..=ROUNDS {
            let misses = self.rows.iter().map(|(slopes, side)| side - dot(slopes, &aim));
            let mut rest: Vec<f64> = aim.iter().map(|_| 0.0).chain(misses).collect();
            self.round_off(&mut rest);
            let mut is_inside = true;
            for ((aim, rest), &column) in aim.iter_mut().zip(&rest).zip(&self.columns) {
                let (limits, step) = (&space.limits[column], (*aim - rest) as i64);
                // Overshooting the edge leaves room for the next rounding.
                let edge = limits.clamp(step);
                let past =
                    (edge - step).saturating_add((edge - step).signum() * (round / 4) as i64);
                is_inside &= limits.allow(step);
                let next =
                    if limits.allow(step) { step } else { limits.clamp(edge.saturating_add(past)) };
                *aim = next as f64;
            }
            if rest[aim.len()..].iter().any(|miss| *miss != 0.0) {
                return false;
            }
            if is_inside {
                let mut found = steps.to_vec();
                for (&column, &step) in self.columns.iter().zip(&aim) {
                    found[column] = step as i64;
                }
                let holds = space.mixtures.iter().all(|it| it.holds(&found) || !it.holds(steps));
                if holds {
                    steps.copy_from_slice(&found);
                }
                return holds;
            }
        }
        false
    }

    /// A short move of this column that touches only free ones, if one turns up.
    pub fn line(
        &self,
        space: &Space,
        column: usize,
        steps: &[i64],
        rng: &mut impl Rng,
    ) -> Option<Line> {
        let is_open = |line: &&Line| line.0.iter().all(|&(column, _)| space.is_free(column, steps));
        let mut line = self.lines[column].choose_multiple(rng, 8).find(is_open)?.clone();
        line.0.sort_by_key(|&(other, _)| other != column);
        Some(line)
    }
}

impl Space {
    /// The reduced lattice of a space with several equalities, found when it is first needed.
    pub(crate) fn lattice(&self) -> Option<&Lattice> {
        self.lattice.get_or_init(|| Lattice::of(self)).as_ref()
    }

    /// The same, unless rounding would leave millionths of components that nobody could dose.
    pub(crate) fn coarse_lattice(&self) -> Option<&Lattice> {
        self.mixtures.iter().all(|mixture| !mixture.allows_traces).then(|| self.lattice())?
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::search::equalities::Equalities;

    #[test]
    fn its_moves_and_projections_give_what_brute_force_finds() {
        let mut projected = 0;
        for seed in 0..40 {
            let rng = &mut ChaCha8Rng::seed_from_u64(seed);
            let case = Equalities::random(rng);
            let lattice = case.space.lattice().unwrap();
            assert_eq!(case.reached_by(&lattice.kernel()), case.solutions, "seed {seed}");

            let start = case.space.grids.iter().map(|grid| rng.random_range(0..=grid.top));
            let start = Vec::from_iter(start);
            let mut steps = start.clone();
            if lattice.project(&case.space, &mut steps) {
                assert!(case.solutions.contains(&steps), "seed {seed}");
                projected += 1;
            } else {
                assert_eq!(steps, start, "seed {seed}");
            }
        }
        // Rounding may miss a solution in a corner, but seldom.
        assert!(projected >= 36, "{projected}");
    }
}
