//! From a parsed condition on values to a [`Formula`] on step numbers, in exact arithmetic.

use std::cmp::Ordering;
use std::sync::Arc;

use dashu_ratio::RBig;

use super::formula::{Formula, Linear, Reads, Term};
use super::grid::Grid;
use super::{Column, OFF};
use crate::decimal::{self, exact, float};
use crate::rule::{Condition, Measure, Relation, Sum};

pub struct Compiler<'a> {
    columns: &'a [Column],
    grids: &'a [Grid],
    /// By column, the first value and the step of an even grid.
    even: Vec<Option<(RBig, RBig)>>,
}

impl<'a> Compiler<'a> {
    pub fn new(columns: &'a [Column], grids: &'a [Grid]) -> Self {
        let even = |grid: &Grid| grid.is_even().then(|| (exact(grid.value(0)), exact(grid.step())));
        Self { columns, grids, even: grids.iter().map(even).collect() }
    }

    /// The formula that holds where `condition` has the value `truth`.
    pub fn formula(&self, condition: &Condition, truth: bool) -> Formula {
        match condition {
            Condition::Not(inner) => self.formula(inner, !truth),
            // See `curves.rs`.
            Condition::Curve(..) => Formula::constant(true),
            Condition::All(parts) => {
                join(parts.iter().map(|part| self.formula(part, truth)), truth)
            }
            Condition::Any(parts) => {
                join(parts.iter().map(|part| self.formula(part, truth)), !truth)
            }
            Condition::Among { column, picks, inside } => {
                let test = self.among(*column, picks, *inside == truth);
                join([self.is_on(*column, truth), test], truth)
            }
            Condition::Compare(sum, relation) => {
                let guards = sum.terms.keys().filter(|(_, measure)| *measure == Measure::Amount);
                let test =
                    self.comparison(sum, if truth { *relation } else { relation.opposite() });
                join(guards.map(|&(column, _)| self.is_on(column, truth)).chain([test]), truth)
            }
        }
    }

    pub fn is_on(&self, column: usize, truth: bool) -> Formula {
        if truth { self.within(column, 0, i64::MAX) } else { self.within(column, OFF, OFF) }
    }

    fn within(&self, column: usize, low: i64, high: i64) -> Formula {
        let (bottom, top) =
            (if self.columns[column].conditional { OFF } else { 0 }, self.grids[column].top);
        let (low, high) = (low.max(bottom), high.min(top));
        if low > high || (low, high) == (bottom, top) {
            return Formula::constant(low <= high);
        }
        Formula::Within { column, low, high }
    }

    /// One branch for each run of neighbouring labels that are, or are not,
    /// among the rising `picks`.
    fn among(&self, column: usize, picks: &[usize], inside: bool) -> Formula {
        let mut branches = Vec::new();
        let mut after_last = 0;
        for run in picks.chunk_by(|a, b| a + 1 == *b) {
            let (first, last) = (run[0] as i64, run[run.len() - 1] as i64);
            branches.push(if inside {
                self.within(column, first, last)
            } else {
                self.within(column, after_last, first - 1)
            });
            after_last = last + 1;
        }
        branches.extend((!inside).then(|| self.within(column, after_last, i64::MAX)));
        Formula::any(branches)
    }

    /// `sum` against 0, given that its variables are on.
    fn comparison(&self, sum: &Sum, relation: Relation) -> Formula {
        match relation {
            Relation::Unequal => Formula::any([
                self.comparison(sum, Relation::Below),
                self.comparison(sum, Relation::Above),
            ]),
            Relation::Above => self.comparison(&sum.clone().negated(), Relation::Below),
            Relation::AtLeast => self.comparison(&sum.clone().negated(), Relation::AtMost),
            Relation::Below | Relation::AtMost | Relation::Equal => {
                let mut sum = sum.clone();
                sum.terms.retain(|_, factor| !factor.is_zero());
                match sum.terms.first_key_value() {
                    None => Formula::constant(relation.accepts(sum.constant.cmp(&RBig::ZERO))),
                    Some((&(column, measure), _)) if sum.terms.len() == 1 => {
                        self.on_one_column(&sum, relation, column, measure)
                    }
                    Some(_) => self.linear(sum, relation),
                }
            }
        }
    }

    /// A sum of one term rises or falls along the grid, so the values that pass form one stretch.
    fn on_one_column(
        &self,
        sum: &Sum,
        relation: Relation,
        column: usize,
        measure: Measure,
    ) -> Formula {
        if measure == Measure::Presence {
            let first = self.first_present(column);
            let passes = |value: f64| Formula::constant(relation.accepts(sum.sign(|_| value)));
            if relation.accepts(sum.sign(|_| f64::NAN)) && relation.accepts(sum.sign(|_| 1.0)) {
                return Formula::constant(true);
            }
            let absent = Formula::all([passes(f64::NAN), self.within(column, OFF, first - 1)]);
            return Formula::any([
                absent,
                Formula::all([passes(1.0), self.within(column, first, i64::MAX)]),
            ]);
        }
        let factor = &sum.terms[&(column, measure)];
        let threshold = -&sum.constant / factor;
        let rough = float(&threshold);
        let side = |value: f64| {
            if value == rough {
                exact(value).cmp(&threshold)
            } else {
                value.partial_cmp(&rough).unwrap_or(Ordering::Less)
            }
        };
        let below = self.grids[column].count_while(|value| side(value).is_lt());
        let up_to = self.grids[column].count_while(|value| side(value).is_le());
        match (relation, *factor > RBig::ZERO) {
            (Relation::Equal, _) => self.within(column, below, up_to - 1),
            (Relation::Below, true) => self.within(column, 0, below - 1),
            (Relation::Below, false) => self.within(column, up_to, i64::MAX),
            (_, true) => self.within(column, 0, up_to - 1),
            (_, false) => self.within(column, below, i64::MAX),
        }
    }

    fn first_present(&self, column: usize) -> i64 {
        let grid = &self.grids[column];
        if grid.is_labels() { 0 } else { grid.count_while(|value| value <= 0.0) }
    }

    /// Divides the comparison by the greatest number of which every term is a multiple. The sum is
    /// then whole, floats get it right, and `< b` is `≤ b − 1`.
    fn linear(&self, sum: Sum, relation: Relation) -> Formula {
        let mut bound = -&sum.constant;
        let mut grain = Some(RBig::ZERO);
        let mut factors = Vec::new();
        for (&(column, measure), factor) in &sum.terms {
            let grid = &self.grids[column];
            let (reads, weight, unit) = match (measure, &self.even[column]) {
                (Measure::Presence, _) => {
                    (Reads::From(self.first_present(column)), factor.clone(), RBig::ONE)
                }
                (Measure::Amount, Some((first, step))) => {
                    bound -= factor * first;
                    (Reads::Steps, factor * step, RBig::ONE)
                }
                (Measure::Amount, None) => {
                    (Reads::Value, factor.clone(), decimal::power_of_ten(grid.last_place()))
                }
            };
            grain = grain.and_then(|grain| common_divisor(grain, &weight * unit));
            factors.push((column, weight, reads));
        }
        let is_equality = relation == Relation::Equal;
        let is_even = factors.iter().all(|(.., reads)| *reads == Reads::Steps);
        let scaled = |divisor: &RBig, bound: &RBig| {
            let terms = factors.iter().map(|(column, weight, reads)| Term {
                column: *column,
                weight: float(&(weight / divisor)),
                reads: *reads,
            });
            let mut linear = Linear {
                terms: terms.collect(),
                bound: float(bound),
                is_equality,
                is_even,
                noise: 0.0,
                exact: None,
            };
            linear.noise = self.rounding_error(&linear);
            linear
        };
        if let Some(grain) = grain {
            let bound = &bound / &grain;
            if is_equality && !bound.denominator().is_one() {
                return Formula::constant(false);
            }
            let whole = if relation == Relation::Below { bound.ceil() - 1 } else { bound.floor() };
            let linear = scaled(&grain, &RBig::from(whole));
            if linear.noise < 0.25 {
                return Formula::Linear(Arc::new(Linear { noise: 0.5, ..linear }));
            }
        }
        Formula::Linear(Arc::new(Linear {
            exact: Some((sum, relation)),
            ..scaled(&RBig::ONE, &bound)
        }))
    }

    fn rounding_error(&self, linear: &Linear) -> f64 {
        let largest = |term: &Term| {
            term.at(self.grids, 0).abs().max(term.at(self.grids, self.grids[term.column].top).abs())
        };
        let size = linear.terms.iter().map(largest).sum::<f64>() + linear.bound.abs();
        size * f64::EPSILON * (linear.terms.len() + 4) as f64
    }
}

fn join(parts: impl IntoIterator<Item = Formula>, all: bool) -> Formula {
    if all { Formula::all(parts) } else { Formula::any(parts) }
}

/// Euclid's algorithm on fractions;
/// `None` once the numbers are too far apart for the result to be of use.
fn common_divisor(mut a: RBig, mut b: RBig) -> Option<RBig> {
    if !a.is_zero() && (&b / &a).denominator().is_one() {
        return Some(a);
    }
    let useless = float(&b).abs() * f64::EPSILON;
    while !b.is_zero() {
        if float(&b).abs() < useless {
            return None;
        }
        let rest = &a - RBig::from((&a / &b).round()) * &b;
        (a, b) = (b, rest);
    }
    Some(if a < RBig::ZERO { -a } else { a })
}
