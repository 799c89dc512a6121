//! For the tests of both lattices: small spaces with two equalities, solved by brute force.

use std::collections::BTreeSet;

use rand::Rng;

use super::line::Line;
use crate::{Domain, RuleSpec, Space, SpaceSpec, VariableSpec};

/// The largest value of each variable. All count from 0 in steps of 1.
const TOPS: [i64; 4] = [6, 8, 9, 11];
/// The most moves along one line, either way.
const REACH: i64 = 25;

pub struct Equalities {
    pub space: Space,
    /// There is at least one.
    pub solutions: BTreeSet<Vec<i64>>,
}

impl Equalities {
    pub fn random(rng: &mut impl Rng) -> Self {
        let mut factor = || rng.random_range(1..=4) * if rng.random() { 1 } else { -1 };
        let rows = [(); 2].map(|()| TOPS.map(|_| factor()));
        let sums = |point: &[i64]| -> [i64; 2] {
            rows.map(|row: [i64; 4]| row.iter().zip(point).map(|(a, x)| a * x).sum())
        };
        let sides = sums(&TOPS.map(|top| rng.random_range(0..=top)));

        let variable = |(at, &top): (usize, &i64)| {
            VariableSpec::new(&format!("x{at}"), Domain::stepped(0.0, top as f64, 1.0))
        };
        let rule = |([a, b, c, d], side): ([i64; 4], i64)| {
            RuleSpec::new("balance", &format!("{a}*x0 + {b}*x1 + {c}*x2 + {d}*x3 == {side}"))
        };
        let spec = SpaceSpec {
            variables: TOPS.iter().enumerate().map(variable).collect(),
            mixtures: Vec::new(),
            rules: rows.into_iter().zip(sides).map(rule).collect(),
        };
        let axes = (0..TOPS.len()).map(|column| (Line::trade(column, None), 0..=TOPS[column]));
        let points = spanned(&[0; 4], axes);
        let solutions = points.into_iter().filter(|point| sums(point) == sides).collect();
        Self { space: Space::new(spec).unwrap(), solutions }
    }

    /// The points within the ranges that moves along these lines reach from one solution.
    pub fn reached_by(&self, lines: &[Line]) -> BTreeSet<Vec<i64>> {
        let moves = lines.iter().map(|line| (line.clone(), -REACH..=REACH));
        let is_inside =
            |point: &Vec<i64>| point.iter().zip(TOPS).all(|(x, top)| (0..=top).contains(x));
        spanned(self.solutions.first().unwrap(), moves).into_iter().filter(is_inside).collect()
    }
}

/// `start`, moved along each line by each number of moves in its range.
fn spanned(
    start: &[i64],
    lines: impl Iterator<Item = (Line, std::ops::RangeInclusive<i64>)>,
) -> Vec<Vec<i64>> {
    let mut points = vec![start.to_vec()];
    for (line, range) in lines {
        for point in std::mem::take(&mut points) {
            for moves in range.clone() {
                let mut moved = point.clone();
                line.advance(&mut moved, moves);
                points.push(moved);
            }
        }
    }
    points
}
