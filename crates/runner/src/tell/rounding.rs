//! When an amount in a sheet is a recipe's amount, shown with fewer digits.

use ga::{Domain, Kind, Space};

use super::compare::same_number;
use crate::campaign::{Origin, Record, last_digit};
use control::Shadows;

/// Without a dosing step, this share of the range (of the value, on a log scale) may be rounded
/// away.
const UNSTEPPED: f64 = 0.005;

/// The rounding that each column of a space bears.
pub(super) struct Rounding<'a> {
    space: &'a Space,
    has_step: Vec<bool>,
}

impl<'a> Rounding<'a> {
    pub fn new(space: &'a Space) -> Self {
        let spec = space.spec();
        let variables =
            spec.variables.iter().map(|it| !matches!(it.domain, Domain::Range { step: None, .. }));
        let components =
            spec.mixtures.iter().flat_map(|it| it.components.iter().map(|_| it.step.is_some()));
        Self { space, has_step: variables.chain(components).collect() }
    }

    /// Whether `told` is `planned`, rounded.
    pub fn agrees(&self, column: usize, told: f64, planned: f64) -> bool {
        (told.is_nan() && planned.is_nan())
            || same_number(told, planned)
            || (told - planned).abs() <= self.slack(column, told)
    }

    /// How far the amount behind `told` may be from it: half its last digit, if that loses nothing
    /// that matters.
    fn slack(&self, column: usize, told: f64) -> f64 {
        let harmless = match self.space.columns().get(column).map(|column| &column.kind) {
            None | Some(Kind::Label { .. }) => return 0.0,
            // Absent is not a small amount.
            Some(Kind::Component { .. }) if told == 0.0 => return 0.0,
            Some(_) if self.has_step[column] => 0.49 * self.space.step(column),
            Some(Kind::Number { log: true, .. }) => UNSTEPPED * told.abs(),
            Some(Kind::Number { min, max, .. }) => UNSTEPPED * (max - min),
            Some(Kind::Component { total, .. }) => UNSTEPPED * total,
        };
        // Single precision, which instruments and data frames write, is good to seven digits.
        harmless.min((0.500_001 * last_digit(told)).max(1e-7 * told.abs()))
    }
}

/// Finds the record that a row is a rounded copy of, without looking at them all.
///
/// Records are sorted by a weighted sum of their amounts, which rounding moves by a known bound.
pub(super) struct Nearby<'a> {
    rounding: Rounding<'a>,
    weights: Vec<f64>,
    /// A sheet may show these with fewer digits than we gave.
    proposed: Shadows<&'a Record>,
    /// These have the digits that a sheet gave.
    imported: Shadows<&'a Record>,
}

impl<'a> Nearby<'a> {
    pub fn new(space: &'a Space, records: &'a [Record]) -> Self {
        // Unrelated weights, so that a mixture's fixed total does not give every recipe the same
        // sum.
        let weight = |(at, column): (usize, &ga::Column)| {
            let range = match &column.kind {
                Kind::Number { min, max, .. } if max > min => max - min,
                Kind::Component { total, .. } => *total,
                _ => 1.0,
            };
            (2.0 + (at as f64).sin()) / range
        };
        let weights: Vec<f64> = space.columns().iter().enumerate().map(weight).collect();
        let shadows = records
            .iter()
            .map(|record| (weighted(&weights, &record.row, |_, value| value), record));
        let (imported, proposed) = shadows.partition(|(_, it)| it.origin == Origin::Imported);
        Self {
            rounding: Rounding::new(space),
            weights,
            proposed: Shadows::new(proposed),
            imported: Shadows::new(imported),
        }
    }

    pub fn find(&self, row: &[f64]) -> Option<&'a Record> {
        let (rounding, weights) = (&self.rounding, &self.weights);
        let sum = weighted(weights, row, |_, value| value);
        let noise = weighted(weights, row, |_, value| 1e-7 * value.abs() + 1e-9);
        let is_same = |record: &&Record| {
            row.iter()
                .zip(&record.row)
                .all(|(&a, &b)| same_number(a, b) || a.is_nan() && b.is_nan())
        };
        let rounded = || {
            let slack = weighted(weights, row, |at, value| {
                if rounding.has_step[at] { 0.0 } else { rounding.slack(at, value) }
            });
            self.proposed
                .near(sum, noise + slack)
                .find(|record| {
                    (0..row.len()).all(|at| rounding.agrees(at, row[at], record.row[at]))
                })
                .copied()
        };
        self.imported.near(sum, noise).copied().find(is_same).or_else(rounded)
    }
}

fn weighted(weights: &[f64], row: &[f64], term: impl Fn(usize, f64) -> f64) -> f64 {
    let values = weights.iter().zip(row).enumerate().filter(|(_, (_, value))| !value.is_nan());
    values.map(|(at, (weight, &value))| weight * term(at, value)).sum()
}
