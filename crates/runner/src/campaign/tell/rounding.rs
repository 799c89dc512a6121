//! When an amount in a sheet is a recipe's amount, shown with fewer digits.

use ga::{Domain, Kind, Space};

use super::compare::same_number;
use crate::campaign::{Origin, Record};

/// Without a dosing step, this share of the range (of the value, on a log scale) may be rounded away.
const UNSTEPPED: f64 = 0.005;

/// What the last digit of a number is worth, at most 1; 0 if it has all that a float can hold.
pub(in crate::campaign) fn last_digit(number: f64) -> f64 {
    let mut powers = (0..16).map(|places| 10f64.powi(places));
    powers.find(|power| (number * power).round() / power == number).map_or(0.0, f64::recip)
}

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

    /// How far the amount behind `told` may be from it: half its last digit, if that loses nothing that matters.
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
    proposed: Vec<(f64, &'a Record)>,
    /// These have the digits that a sheet gave.
    imported: Vec<(f64, &'a Record)>,
}

impl<'a> Nearby<'a> {
    pub fn new(space: &'a Space, records: &'a [Record]) -> Self {
        // Unrelated weights, so that a mixture's fixed total does not give every recipe the same sum.
        let weight = |(at, column): (usize, &ga::Column)| {
            let range = match &column.kind {
                Kind::Number { min, max, .. } if max > min => max - min,
                Kind::Component { total, .. } => *total,
                _ => 1.0,
            };
            (2.0 + (at as f64).sin()) / range
        };
        let weights = space.columns().iter().enumerate().map(weight).collect();
        let mut nearby = Self {
            rounding: Rounding::new(space),
            weights,
            proposed: Vec::new(),
            imported: Vec::new(),
        };
        let mut sums: Vec<_> = records
            .iter()
            .map(|record| (nearby.sum(&record.row, |_, value| value), record))
            .collect();
        sums.sort_by(|a, b| a.0.total_cmp(&b.0));
        (nearby.imported, nearby.proposed) =
            sums.into_iter().partition(|(_, it)| it.origin == Origin::Imported);
        nearby
    }

    pub fn find(&self, row: &[f64]) -> Option<&'a Record> {
        let (rounding, sum) = (&self.rounding, self.sum(row, |_, value| value));
        let search =
            |sorted: &[(f64, &'a Record)], reach: f64, agrees: &dyn Fn(usize, f64, f64) -> bool| {
                let window = sorted[sorted.partition_point(|(it, _)| *it < sum - reach)..].iter();
                let mut records =
                    window.take_while(|(it, _)| *it <= sum + reach).map(|(_, record)| *record);
                records.find(|record| (0..row.len()).all(|at| agrees(at, row[at], record.row[at])))
            };
        let noise = self.sum(row, |_, value| 1e-7 * value.abs() + 1e-9);
        let rounded =
            || {
                let slack = self.sum(row, |at, value| {
                    if rounding.has_step[at] { 0.0 } else { rounding.slack(at, value) }
                });
                search(&self.proposed, noise + slack, &|at, told, planned| {
                    rounding.agrees(at, told, planned)
                })
            };
        search(&self.imported, noise, &|_, a, b| same_number(a, b) || (a.is_nan() && b.is_nan()))
            .or_else(rounded)
    }

    fn sum(&self, row: &[f64], term: impl Fn(usize, f64) -> f64) -> f64 {
        let values =
            self.weights.iter().zip(row).enumerate().filter(|(_, (_, value))| !value.is_nan());
        values.map(|(at, (weight, &value))| weight * term(at, value)).sum()
    }
}
