//! A space as a mixed-integer linear program, whose objective is the distance to a target.
//!
//! Each branch of an `or` has a binary, which switches its comparisons on by the big-M method. The
//! program never excludes a feasible recipe, so its infeasibility is a proof. Its points are not
//! trusted: the caller checks them.

mod encoding;

use std::collections::BTreeMap;

use microlp::{
    ComparisonOp, Error, OptimizationDirection, Problem, SolveOptions, SolveOutcome, Variable,
};

use crate::Space;
use crate::space::formula::{Formula, Linear, Reads};
use encoding::Encoding;

/// The nodes in one stretch of the search.
const NODES: usize = 100;
/// The work of a pivot, for each variable.
const PIVOT: usize = 4;

pub enum Answer {
    Point(Box<[i64]>),
    Infeasible,
    Unknown,
}

type Terms = Vec<(Variable, f64)>;

pub struct Program<'a> {
    space: &'a Space,
    target: &'a [i64],
    whole_steps: bool,
    problem: Problem,
    /// The number of entries in its matrix.
    size: usize,
    /// Each variable and its upper bound. All lower bounds are 0.
    variables: Vec<(Variable, f64)>,
    /// Only for the columns that take part. The others keep the target's values.
    encodings: BTreeMap<usize, Encoding>,
}

impl<'a> Program<'a> {
    pub fn new(
        space: &'a Space,
        target: &'a [i64],
        formulas: impl Iterator<Item = &'a Formula>,
        whole_steps: bool,
    ) -> Self {
        let problem = Problem::new(OptimizationDirection::Minimize);
        let mut program = Self {
            space,
            target,
            whole_steps,
            problem,
            size: 0,
            variables: Vec::new(),
            encodings: BTreeMap::new(),
        };
        formulas.for_each(|formula| program.require(formula, None));
        for column in
            (0..target.len()).filter(|&column| !space.limits[column].allow(target[column]))
        {
            program.encoding(column);
        }
        for mixture in &space.mixtures {
            if mixture.holds(target)
                && program.encodings.range(mixture.columns.clone()).next().is_none()
            {
                continue;
            }
            let mut sum = |reads: Reads| -> Terms {
                mixture.columns.clone().flat_map(|column| program.read(column, reads)).collect()
            };
            let (amounts, count) = (sum(Reads::Steps), sum(Reads::From(1)));
            program.between(&amounts, mixture.total.0 as f64, mixture.total.1 as f64, None);
            program.between(&count, mixture.count.0 as f64, mixture.count.1 as f64, None);
        }
        program
    }

    /// Stops at the first point, which the depth-first search finds near the target.
    pub fn solve(self, work: &mut usize) -> Answer {
        let mut options = SolveOptions::default();
        options.node_limit = Some(NODES as u64);
        options.mip_gap = 1.0;
        options.int_tol = 1e-9;
        // A proof does not report its nodes, so they are paid for in instalments. A pivot reads
        // about every row and variable, and nodes differ a hundredfold in how many they take.
        let mut paid_pivots = 0;
        let mut pay = |pivots: u64| {
            let unpaid = (pivots - std::mem::replace(&mut paid_pivots, pivots)) as usize;
            let price = NODES * (self.size + 200) + unpaid * PIVOT * self.variables.len();
            let rest = work.checked_sub(price);
            *work = rest.unwrap_or(0);
            rest.is_some()
        };
        let mut outcome = pay(0).then(|| self.problem.solve_with(options));
        let solution = loop {
            match outcome {
                Some(Ok(SolveOutcome::Solution(solution))) => break solution,
                Some(Ok(stretch)) => {
                    outcome = pay(stretch.stats().lp_iterations).then(|| stretch.resume())
                }
                Some(Err(Error::Infeasible)) => return Answer::Infeasible,
                Some(Err(_)) | None => return Answer::Unknown,
            }
        };
        let mut steps: Box<[i64]> = self.target.into();
        for (&column, encoding) in &self.encodings {
            let (grid, limits) = (&self.space.grids[column], &self.space.limits[column]);
            steps[column] = match *encoding {
                Encoding::Picks(ref picks) => picks
                    .iter()
                    .find(|pick| solution.var_value(pick.1) > 0.5)
                    .map_or(limits.away, |pick| pick.0),
                Encoding::Level { here, .. } if solution.var_value(here) < 0.5 => limits.away,
                Encoding::Level { level, .. } if grid.is_even() => {
                    limits.clamp(solution.var_value(level).round() as i64 + limits.away)
                }
                Encoding::Level { level, .. } => {
                    limits.clamp(grid.nearest(solution.var_value(level) * self.unit(column)))
                }
            };
        }
        Answer::Point(steps)
    }

    /// Makes a formula hold: always, or where the binary `given` is 1.
    fn require(&mut self, formula: &Formula, given: Option<Variable>) {
        match *formula {
            Formula::All(ref parts) => parts.iter().for_each(|part| self.require(part, given)),
            Formula::Any(ref branches) => {
                let mut chosen = Terms::new();
                for branch in branches {
                    let binary = self.variable(0.0, 1.0, true);
                    self.require(branch, Some(binary));
                    chosen.push((binary, 1.0));
                }
                self.between(&chosen, 1.0, f64::INFINITY, given);
            }
            Formula::Within { column, low, high } => self.require_within(column, low, high, given),
            Formula::Linear(ref linear) => self.require_linear(linear, given),
        }
    }

    fn require_within(&mut self, column: usize, low: i64, high: i64, given: Option<Variable>) {
        let limits = self.space.limits[column];
        match self.encoding(column) {
            Encoding::Picks(picks) => {
                let inside = picks.iter().filter(|pick| (low..=high).contains(&pick.0));
                self.between(
                    &inside.map(|pick| (pick.1, 1.0)).collect(),
                    1.0,
                    f64::INFINITY,
                    given,
                );
            }
            Encoding::Level { level, here } => {
                self.between(
                    &vec![(here, 1.0)],
                    f64::from(low > limits.away),
                    f64::from(high >= limits.low),
                    given,
                );
                let from = if low > limits.low { self.level(column, low) } else { 0.0 };
                self.between(&vec![(level, 1.0)], from, self.level(column, high), given);
            }
        }
    }

    fn require_linear(&mut self, linear: &Linear, given: Option<Variable>) {
        let mut sum = Terms::new();
        for term in &linear.terms {
            sum.extend(
                self.read(term.column, term.reads)
                    .into_iter()
                    .map(|(variable, factor)| (variable, factor * term.weight)),
            );
        }
        self.between(
            &sum,
            if linear.is_equality { linear.bound } else { f64::NEG_INFINITY },
            linear.bound,
            given,
        );
    }

    fn variable(&mut self, cost: f64, top: f64, is_whole: bool) -> Variable {
        let variable = if is_whole {
            self.problem.add_integer_var(cost, (0.0, top))
        } else {
            self.problem.add_var(cost, (0.0, top))
        };
        self.variables.push((variable, top));
        variable
    }

    fn between(&mut self, sum: &Terms, low: f64, high: f64, given: Option<Variable>) {
        if low == high && given.is_none() {
            return self.add_row(sum.iter().copied(), ComparisonOp::Eq, high);
        }
        for (sign, bound) in [(1.0, high), (-1.0, -low)] {
            let terms = sum.iter().map(|&(variable, factor)| (variable, sign * factor));
            let largest: f64 = terms
                .clone()
                .map(|(variable, factor)| factor.max(0.0) * self.variables[variable.idx()].1)
                .sum();
            match given {
                _ if largest <= bound => {}
                Some(given) => {
                    self.add_row(terms.chain([(given, largest - bound)]), ComparisonOp::Le, largest)
                }
                None => self.add_row(terms, ComparisonOp::Le, bound),
            }
        }
    }

    /// Merges repeated variables, and scales the row so that its factors lie around 1.
    fn add_row(
        &mut self,
        terms: impl Iterator<Item = (Variable, f64)>,
        relation: ComparisonOp,
        bound: f64,
    ) {
        let mut factors = BTreeMap::new();
        terms
            .for_each(|(variable, factor)| *factors.entry(variable.idx()).or_insert(0.0) += factor);
        factors.retain(|_, factor| *factor != 0.0);
        let sizes = factors.values().map(|factor: &f64| factor.abs().log2());
        let scale = (sizes.sum::<f64>() / factors.len().max(1) as f64).round().exp2();
        let row: Terms = factors
            .iter()
            .map(|(&index, factor)| (self.variables[index].0, factor / scale))
            .collect();
        self.size += row.len();
        self.problem.add_constraint(row, relation, bound / scale);
    }
}

/// Repair solves most spaces before the program is asked, so it is tested on its own.
#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;
    use crate::model::Model;

    #[test]
    fn it_has_a_point_exactly_when_brute_force_finds_one() {
        for seed in 0..500 {
            let model = Model::random(&mut ChaCha8Rng::seed_from_u64(seed));
            let space = Space::new(model.spec.clone()).unwrap();
            let mut feasible = model.points().into_iter().filter(|point| model.is_feasible(point));
            let target: Vec<i64> = space.grids.iter().map(|grid| grid.top / 2).collect();
            match Program::new(&space, &target, space.formulas.iter(), true).solve(&mut 100_000_000)
            {
                Answer::Point(steps) => {
                    let found = format!("{:?}", space.row(&crate::Recipe(steps)));
                    assert!(
                        feasible.any(|point| format!("{:?}", model.row(&point)) == found),
                        "seed {seed}"
                    );
                }
                Answer::Infeasible => assert_eq!(feasible.next(), None, "seed {seed}"),
                Answer::Unknown => panic!("seed {seed}"),
            }
        }
    }
}
