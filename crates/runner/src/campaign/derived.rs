//! What follows for a recipe from today's file: its legality, fidelity, cost and computed values.

use ga::Kind;

use super::{Campaign, Id};
use crate::config::{FIDELITY, FULL};

/// What the last digit of a number is worth, at most 1; 0 if it has all that a float can hold.
pub(crate) fn last_digit(number: f64) -> f64 {
    let mut powers = (0..16).map(|places| 10f64.powi(places));
    powers.find(|power| (number * power).round() / power == number).map_or(0.0, f64::recip)
}

impl Campaign {
    /// Why a row of the history could not be proposed today; empty if it could.
    pub fn violations(&self, row: &[f64]) -> Vec<String> {
        let (space, width) = (&self.settings.space, self.settings.space.columns().len());
        let mut violations = match space.recipe(row) {
            Some(_) => Vec::new(),
            None => space.violations(&self.unrounded(row)),
        };
        for (column, &value) in self.history.columns()[width..].iter().zip(&row[width..]) {
            if matches!(column.kind, Kind::Component { .. }) && value != 0.0 {
                violations.push(format!("`{}` is no longer a component", column.name));
            }
        }
        violations
    }

    /// A row in today's columns. Shares without a step that miss their total only by rounding, as
    /// 0.333 does three times, are scaled to meet it.
    pub(crate) fn unrounded(&self, row: &[f64]) -> Vec<f64> {
        let space = &self.settings.space;
        let mut row = row[..space.columns().len()].to_vec();
        let observed = &self.settings.conditions.observed;
        observed.iter().for_each(|&column| row[column] = space.nearest_value(column, row[column]));
        let mut rest = &mut row[space.spec().variables.len()..];
        for mixture in &space.spec().mixtures {
            let amounts = rest.split_off_mut(..mixture.components.len()).unwrap_or_default();
            let sum: f64 = amounts.iter().sum();
            let total = sum.clamp(mixture.total.0, mixture.total.1);
            let present = || amounts.iter().filter(|&&amount| amount != 0.0);
            let digit = present().map(|&amount| last_digit(amount)).fold(1.0, f64::min);
            let rounding = (0.501 * digit * present().count() as f64).min(0.005 * total);
            if mixture.step.is_none()
                && (sum - total).abs() <= rounding.max(1e-7 * total)
                && sum > 0.0
            {
                amounts.iter_mut().for_each(|amount| *amount *= total / sum);
            }
        }
        row
    }

    /// Works out for these recipes what follows from today's file.
    pub(super) fn derive(&mut self, ids: impl IntoIterator<Item = Id>) {
        let settings = self.settings.clone();
        let (width, measured) = (settings.space.columns().len(), settings.measured().len());
        // Screens stay screens after `[fidelities]` has left the file.
        let is_dropped = |at: &usize| {
            self.history.columns()[*at].name == FIDELITY
                && self.history.columns()[*at].choices().iter().any(|it| it == FULL)
        };
        let column =
            settings.conditions.fidelity.or((width..self.history.columns().len()).find(is_dropped));
        for id in ids {
            let Some(record) = self.history.get(id) else { continue };
            let label = column
                .and_then(|at| self.history.columns()[at].label(record.row[at]))
                .unwrap_or(FULL);
            let ways = &settings.conditions.fidelities;
            let fidelity = ways.iter().position(|it| it.name == label).unwrap_or(usize::MAX);
            // A sweep is paid for once, by its first record.
            let cost = match record.head {
                Some(_) => 0.0,
                None => ways.get(fidelity).map_or(1.0, |it| it.cost),
            };
            let outside = !self.violations(&record.row).is_empty();
            let mut values = record.outcomes[..measured].to_vec();
            for formula in settings.outcomes.iter().filter_map(|it| it.formula.as_ref()) {
                let known = [&record.row[..width], &values[..measured]].concat();
                let value = settings.space.value(formula, &known);
                values.push(value.filter(|_| record.measured).unwrap_or(f64::NAN));
            }
            self.history.update(id, |record| {
                record.outside = outside;
                record.values = values;
                record.fidelity = fidelity;
                record.cost = cost;
            });
        }
    }
}
