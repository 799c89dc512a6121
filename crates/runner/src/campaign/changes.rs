//! What the user should know when the file no longer matches the recipes so far.

use ga::Kind;

use super::{Campaign, Id, Record, Status};
use crate::config::{FIDELITY, FULL};
use crate::{Code, Diagnostic};
use diagnostic::wording::{counted, listed, rounded};

/// What the last digit of a number is worth, at most 1; 0 if it has all that a float can hold.
pub(crate) fn last_digit(number: f64) -> f64 {
    let mut powers = (0..16).map(|places| 10f64.powi(places));
    powers.find(|power| (number * power).round() / power == number).map_or(0.0, f64::recip)
}

impl Campaign {
    /// A notice for each way in which the history differs from today's file.
    pub(crate) fn changes(&self) -> Vec<Diagnostic> {
        let (history, space) = (&self.history, &self.settings.space);
        let width = space.columns().len();
        let mut notices = Vec::new();
        if let Some(former) = self.stale_oracle() {
            notices.push(format!("The results so far came from another oracle: {former}."));
        }
        if history.columns().len() > width {
            let names = listed(history.columns()[width..].iter().map(|column| &column.name));
            notices.push(format!("No longer in the file, but still inputs of the model: {names}."));
        }
        let results = || history.with_status(Status::Done);
        let outside = results().filter(|record| record.outside).count();
        if outside > 0 {
            notices.push(format!(
                "{} outside today's space: learned from, but never counted as best.",
                counted(outside, "result")
            ));
        }
        for (at, objective) in self.settings.measured().iter().enumerate() {
            if results().next().is_some() && results().all(|record| record.outcomes[at].is_nan()) {
                notices.push(format!(
                    "No result has `{}` yet. If it was renamed, the old name brings its results back.",
                    objective.name
                ));
            }
        }
        let mut notices =
            Vec::from_iter(notices.into_iter().map(|notice| Code::Changed.says(notice)));
        notices.extend((0..space.spec().mixtures.len()).filter_map(|at| self.rescaled(at)));
        notices.extend(self.changed_sources());
        let illegal = history.with_status(Status::Pending).filter(|record| record.outside);
        let illegal = listed(illegal.map(|record| history.label(record.id)));
        if !illegal.is_empty() {
            notices.push(
                Code::Outside
                    .says(format!("Pending, but not legal by today's file: {illegal}."))
                    .remedy("<cancel> withdraws them."),
            );
        }
        notices
    }

    /// A notice if every result is far from this mixture's total, as after a change from shares to percent.
    fn rescaled(&self, index: usize) -> Option<Diagnostic> {
        let history = &self.history;
        let ga::MixtureSpec { name, total: (least, most), .. } =
            &self.settings.space.spec().mixtures[index];
        let sum = |record: &Record| -> f64 {
            let is_member =
                |kind: &Kind| matches!(kind, Kind::Component { mixture, .. } if *mixture == index);
            let cells = history.columns().iter().zip(&record.row);
            cells.filter(|(column, _)| is_member(&column.kind)).map(|(_, amount)| amount).sum()
        };
        let sums = history.with_status(Status::Done).map(|record| (record.id, sum(record)));
        let mut sums = sums.filter(|&(_, sum)| sum > 0.0).peekable();
        let &(id, first) = sums.peek()?;
        sums.all(|(_, sum)| !(least / 10.0..=most * 10.0).contains(&sum)).then(|| {
            let (sum, id) = (rounded(first), history.label(id));
Code::Changed.says(format!("`{name}` adds up to {sum} in {id}, and no result is near today's total."))
.remedy("Results are not converted to a new unit: put the old total back, or convert an export and tell it with {fresh}.")
        })
    }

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
            let fidelity = settings
                .conditions
                .fidelities
                .iter()
                .position(|it| it.name == label)
                .unwrap_or(usize::MAX);
            let cost = settings.conditions.fidelities.get(fidelity).map_or(1.0, |it| it.cost)
                * f64::from(record.head.is_none());
            let (outside, mut values) =
                (!self.violations(&record.row).is_empty(), record.outcomes[..measured].to_vec());
            for formula in settings.outcomes.iter().filter_map(|it| it.formula.as_ref()) {
                let value = settings
                    .space
                    .value(formula, &[&record.row[..width], &values[..measured]].concat());
                values.push(value.filter(|_| record.measured).unwrap_or(f64::NAN));
            }
            self.history.update(id, |record| {
                (record.outside, record.values, record.fidelity, record.cost) =
                    (outside, values, fidelity, cost)
            });
        }
    }
}
