//! Judges a row by the space as it was written, sharing none of the search's compiled rules.

use std::cmp::Ordering;
use std::ops::Range;

use super::{Kind, Space};
use crate::rule::{Condition, Measure, Sum};
use crate::{Domain, MixtureSpec, VariableSpec, decimal};

/// Relative differences below this are rounding noise, unless exact arithmetic can tell.
const NOISE: f64 = 1e-12;

impl Space {
    /// Everything that is wrong with a row, in words for the user; empty if it is feasible.
    ///
    /// Numbers count as the decimals that they print as.
    /// Where no `step` is given, any number in the range is right.
    ///
    /// # Panics
    /// If the row is shorter than [`columns`](Self::columns).
    pub fn violations(&self, row: &[f64]) -> Vec<String> {
        let mut found = Vec::new();
        for (column, variable) in self.spec().variables.iter().enumerate() {
            found.extend(self.variable_violation(column, variable, row));
        }
        for (spec, mixture) in self.spec().mixtures.iter().zip(&self.mixtures) {
            self.mixture_violations(spec, mixture.columns.clone(), row, &mut found);
        }
        for (rule, spec) in self.spec().rules.iter().enumerate() {
            if !self.obeys(rule, row) {
                found.push(format!("rule `{}` is broken: {}", spec.name, spec.text));
            }
        }
        found
    }

    pub(crate) fn obeys(&self, rule: usize, row: &[f64]) -> bool {
        self.is_true(&self.source.rules[rule], row)
    }

    /// Whether a column applies to a row: it has no `when`, or that is true.
    pub fn is_on(&self, column: usize, row: &[f64]) -> bool {
        let when = self.source.whens.get(column).and_then(Option::as_ref);
        when.is_none_or(|when| self.is_true(when, row))
    }

    fn variable_violation(
        &self,
        column: usize,
        variable: &VariableSpec,
        row: &[f64],
    ) -> Option<String> {
        let (name, value) = (&variable.name, row[column]);
        match (&variable.when, self.is_on(column, row), value.is_nan()) {
            (_, false, true) => return None,
            (Some(when), false, false) => {
                return Some(format!("`{name}` has a value, but applies only when {when}"));
            }
            (_, true, true) => return Some(format!("`{name}` has no value")),
            _ => {}
        }
        if self.grids[column].find(value).is_some() {
            return None;
        }
        match variable.domain {
            Domain::Range { min, max, .. } if !(min..=max).contains(&value) => {
                Some(format!("`{name}` is {value}, outside its range from {min} to {max}"))
            }
            Domain::Range { min, step, .. } => step
                .map(|step| format!("`{name}` is {value}, between its steps of {step} from {min}")),
            Domain::Values(_) => {
                Some(format!("`{name}` is {value}, which is not one of its `values`"))
            }
            Domain::Choices(_) => Some(format!("`{name}` is not one of its `choices`")),
        }
    }

    fn mixture_violations(
        &self,
        spec: &MixtureSpec,
        columns: Range<usize>,
        row: &[f64],
        found: &mut Vec<String>,
    ) {
        let mut present = Vec::new();
        for (column, name) in
            columns.zip(&spec.components).filter(|&(column, _)| row[column] != 0.0)
        {
            let (amount, grid) = (row[column], &self.grids[column]);
            let step = grid.find(amount);
            if !amount.is_finite() {
                found.push(format!("`{name}` has no amount"));
                continue;
            }
            if step != Some(0) {
                present.push(column);
            }
            let printed = step.map_or(amount, |step| grid.value(step));
            let (min, max) = spec.bounds(name);
            let fault = match (min, max, spec.step) {
                _ if printed == 0.0 => continue,
                _ if printed < 0.0 => "below 0".to_string(),
                (Some(min), ..) if printed < min => format!("below the `min` of {min}"),
                (_, Some(max), _) if printed > max => format!("above the `max` of {max}"),
                (.., Some(size)) if step.is_none() && amount <= spec.total.1 => {
                    format!("not a multiple of the `step` of {size}")
                }
                _ => continue,
            };
            found.push(format!("`{name}` is {amount}, {fault}"));
        }

        let (name, (low, high)) = (&spec.name, spec.total);
        let total: f64 = present.iter().map(|&column| row[column]).sum();
        let against = |bound: f64| {
            // On the grid, sums that differ at all differ by a unit of its last place.
            let unit =
                decimal::join(1, self.grids[present.first().copied().unwrap_or(0)].last_place());
            let gap = total - bound;
            if gap.abs() <= (NOISE * bound).min(unit / 2.0) {
                Ordering::Equal
            } else {
                gap.total_cmp(&0.0)
            }
        };
        if against(low).is_lt() || against(high).is_gt() {
            let shown: f64 = format!("{total:.12e}").parse().unwrap_or(total);
            let wanted =
                if low == high { format!("{low}") } else { format!("between {low} and {high}") };
            found.push(format!(
                "the components of `{name}` add up to {}, not {wanted}",
                shown + 0.0
            ));
        }
        if let Some((fewest, most)) = spec.present
            && !(fewest..=most).contains(&present.len())
        {
            found.push(format!(
                "`{name}` has {} components present, not {fewest} to {most}",
                present.len()
            ));
        }
    }

    pub(crate) fn is_true(&self, condition: &Condition, row: &[f64]) -> bool {
        match condition {
            Condition::Not(inner) => !self.is_true(inner, row),
            Condition::Curve(left, relation, right) => {
                let [left, right] = [left, right].map(|side| side.value(row, &|_| false));
                let is_tie = (left - right).abs() <= NOISE * left.abs().max(right.abs());
                left.partial_cmp(&right).is_some_and(|order| {
                    relation.accepts(if is_tie { Ordering::Equal } else { order })
                })
            }
            Condition::All(parts) => parts.iter().all(|part| self.is_true(part, row)),
            Condition::Any(parts) => parts.iter().any(|part| self.is_true(part, row)),
            Condition::Among { column, picks, inside } => {
                !row[*column].is_nan()
                    && picks.binary_search(&(row[*column] as usize)).is_ok() == *inside
            }
            Condition::Compare(sum, relation) => {
                self.sign(sum, row).is_some_and(|sign| relation.accepts(sign))
            }
        }
    }

    /// `None` if the sum reads a variable that is off.
    fn sign(&self, sum: &Sum, row: &[f64]) -> Option<Ordering> {
        let cell = |column: usize| match self.columns()[column].kind {
            Kind::Label { .. } if !row[column].is_nan() => 1.0,
            _ => row[column],
        };
        let mut value = sum.constant.to_f64_fast();
        let mut size = value.abs();
        for (&(column, measure), factor) in &sum.terms {
            let amount = measure.of(cell(column));
            if amount != 0.0 {
                let term = factor.to_f64_fast() * amount;
                (value, size) = (value + term, size + term.abs());
            }
        }
        if !value.is_finite() || value.abs() > NOISE * size {
            return value.partial_cmp(&0.0);
        }
        let is_exact = |&(column, measure): &(usize, Measure)| {
            let grid = &self.grids[column];
            measure == Measure::Presence || grid.value(grid.nearest(row[column])) == row[column]
        };
        Some(if sum.terms.keys().all(is_exact) { sum.sign(cell) } else { Ordering::Equal })
    }
}
