//! A space as a mixed-integer linear program, whose objective is the distance to a target.
//!
//! Each branch of an `or` has a binary, which switches its comparisons on by the big-M method. The
//! program never excludes a feasible recipe, so its infeasibility is a proof. Its points are not
//! trusted: the caller checks them.

use std::collections::BTreeMap;

use microlp::{
    ComparisonOp, Error, OptimizationDirection, Problem, SolveOptions, SolveOutcome, Variable,
};

use crate::Space;
use crate::space::formula::{Formula, Linear, Reads};
use crate::space::grid::Shape;

/// Grids with more steps are first solved as continuous, and rounded afterwards.
const COARSE: i64 = 1_000;
/// The nodes in one stretch of the search.
const NODES: usize = 100;
/// The cost of moving a column across its range, large enough that one step is above the solver's tolerance.
const FULL_RANGE: f64 = 1e3;

pub enum Answer {
    Point(Box<[i64]>),
    Infeasible,
    Unknown,
}

type Terms = Vec<(Variable, f64)>;

#[derive(Clone)]
enum Encoding {
    /// One binary for each step number.
    Picks(Vec<(i64, Variable)>),
    /// A number that is 0 when the column is away, and a binary that is 1 when it is not.
    Level { level: Variable, here: Variable },
}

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
                && program
                    .encodings
                    .range(mixture.columns.clone())
                    .next()
                    .is_none()
            {
                continue;
            }
            let amounts: Terms = mixture
                .columns
                .clone()
                .flat_map(|column| program.read(column, Reads::Steps))
                .collect();
            let count: Terms = mixture
                .columns
                .clone()
                .flat_map(|column| program.read(column, Reads::From(1)))
                .collect();
            program.between(
                &amounts,
                mixture.total.0 as f64,
                mixture.total.1 as f64,
                None,
            );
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
        // A proof does not report its nodes, so they are paid for in instalments.
        let mut pay = || {
            let rest = work.checked_sub(NODES * (self.size + 200));
            *work = rest.unwrap_or(0);
            rest.is_some()
        };
        let mut outcome = pay().then(|| self.problem.solve_with(options));
        let solution = loop {
            match outcome {
                Some(Ok(SolveOutcome::Solution(solution))) => break solution,
                Some(Ok(interrupted)) => outcome = pay().then(|| interrupted.resume()),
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
                let from = if low > limits.low {
                    self.level(column, low)
                } else {
                    0.0
                };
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
            if linear.is_equality {
                linear.bound
            } else {
                f64::NEG_INFINITY
            },
            linear.bound,
            given,
        );
    }

    /// What a term reads of a column, in the program's variables.
    fn read(&mut self, column: usize, reads: Reads) -> Terms {
        let (grid, limits) = (&self.space.grids[column], self.space.limits[column]);
        match (self.encoding(column), reads) {
            (Encoding::Picks(picks), Reads::From(first)) => picks
                .iter()
                .filter(|pick| pick.0 >= first)
                .map(|pick| (pick.1, 1.0))
                .collect(),
            (Encoding::Picks(picks), _) => picks
                .iter()
                .map(|pick| (pick.1, grid.value(pick.0.max(0))))
                .collect(),
            (Encoding::Level { level, here }, Reads::Steps) => {
                vec![(level, 1.0), (here, limits.away as f64)]
            }
            (Encoding::Level { level, .. }, Reads::Value) => vec![(level, self.unit(column))],
            (Encoding::Level { here, .. }, Reads::From(first)) if first <= limits.low => {
                vec![(here, 1.0)]
            }
            (Encoding::Level { .. }, Reads::From(first)) if first > limits.high => Terms::new(),
            (Encoding::Level { .. }, Reads::From(first)) => {
                let [above, below] = [(); 2].map(|()| self.variable(0.0, 1.0, true));
                self.between(&vec![(above, 1.0), (below, 1.0)], 1.0, 1.0, None);
                self.require_within(column, first, limits.high, Some(above));
                self.require_within(column, limits.away, first - 1, Some(below));
                vec![(above, 1.0)]
            }
        }
    }

    fn encoding(&mut self, column: usize) -> Encoding {
        if let Some(known) = self.encodings.get(&column) {
            return known.clone();
        }
        let encoding = match self.space.grids[column].shape {
            Shape::Labels | Shape::Listed(_) => self.encode_picks(column),
            Shape::Even { .. } | Shape::SixDigits { .. } => self.encode_level(column),
        };
        self.encodings.insert(column, encoding.clone());
        encoding
    }

    fn encode_picks(&mut self, column: usize) -> Encoding {
        let (grid, limits, aim) = (
            &self.space.grids[column],
            self.space.limits[column],
            self.target[column],
        );
        let mut picks = Vec::new();
        for step in (limits.away..=limits.high).filter(|&step| limits.allow(step)) {
            let distance = if grid.is_labels() {
                f64::from(step != aim)
            } else {
                (step - aim).abs() as f64 / (grid.top + 1) as f64
            };
            picks.push((step, self.variable(FULL_RANGE * distance, 1.0, true)));
        }
        self.between(
            &picks.iter().map(|pick| (pick.1, 1.0)).collect(),
            1.0,
            1.0,
            None,
        );
        Encoding::Picks(picks)
    }

    fn encode_level(&mut self, column: usize) -> Encoding {
        let (grid, limits) = (&self.space.grids[column], self.space.limits[column]);
        let (low, high) = if limits.have_room() {
            (
                self.level(column, limits.low),
                self.level(column, limits.high),
            )
        } else {
            (1.0, 0.0)
        };
        let (aim, cost) = (
            self.level(column, self.target[column]),
            FULL_RANGE / self.level(column, grid.top).max(1.0),
        );
        let is_whole = grid.is_even() && (self.whole_steps || grid.top <= COARSE);
        let level = self.variable(if aim == 0.0 { cost } else { 0.0 }, high, is_whole);
        let here = self.variable(0.0, 1.0, true);
        self.between(&vec![(here, 1.0)], f64::from(limits.required), 1.0, None);
        self.between(&vec![(level, 1.0), (here, -low)], 0.0, f64::INFINITY, None);
        self.between(
            &vec![(level, 1.0), (here, -high)],
            f64::NEG_INFINITY,
            0.0,
            None,
        );
        if aim > 0.0 {
            let [over, under] = [high, aim].map(|top| self.variable(cost, top, false));
            self.between(
                &vec![(level, 1.0), (over, -1.0), (under, 1.0)],
                aim,
                aim,
                None,
            );
        }
        Encoding::Level { level, here }
    }

    fn level(&self, column: usize, step: i64) -> f64 {
        let (grid, away) = (&self.space.grids[column], self.space.limits[column].away);
        if grid.is_even() || step == away {
            (step - away) as f64
        } else {
            grid.value(step) / self.unit(column)
        }
    }

    /// On a log scale, levels are values in units of the lowest.
    fn unit(&self, column: usize) -> f64 {
        self.space.grids[column].value(0)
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
            let terms = sum
                .iter()
                .map(|&(variable, factor)| (variable, sign * factor));
            let largest: f64 = terms
                .clone()
                .map(|(variable, factor)| factor.max(0.0) * self.variables[variable.idx()].1)
                .sum();
            match given {
                _ if largest <= bound => {}
                Some(given) => self.add_row(
                    terms.chain([(given, largest - bound)]),
                    ComparisonOp::Le,
                    largest,
                ),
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
        let scale = (sizes.sum::<f64>() / factors.len().max(1) as f64)
            .round()
            .exp2();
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
            let mut feasible = model
                .points()
                .into_iter()
                .filter(|point| model.is_feasible(point));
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
