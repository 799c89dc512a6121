//! What the user should know when the file no longer matches the recipes so far.

use ga::Kind;

use super::{Campaign, Record, Status};
use crate::wording::{counted, listed, rounded};

impl Campaign {
    /// A notice for each way in which the history differs from today's file.
    pub(super) fn changes(&self) -> Vec<String> {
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
        let outside = results().filter(|record| self.lies_outside(record)).count();
        if outside > 0 {
            notices.push(format!(
                "{} outside today's space: kept, and learned from.",
                counted(outside, "result")
            ));
        }
        notices.extend((0..space.spec().mixtures.len()).filter_map(|at| self.rescaled(at)));
        for (at, objective) in self.settings.objectives.iter().enumerate() {
            if results().next().is_some() && results().all(|record| record.outcomes[at].is_nan()) {
                notices.push(format!(
                    "No result has `{}` yet. If it was renamed, the old name brings its results back.",
                    objective.name
                ));
            }
        }
        let illegal = history
            .with_status(Status::Pending)
            .filter(|record| !self.violations(&record.row).is_empty());
        let illegal = listed(illegal.map(|record| history.label(record.id)));
        if !illegal.is_empty() {
            notices.push(format!(
                "Pending, but not legal by today's file: {illegal}. `runner cancel` withdraws them."
            ));
        }
        notices
    }

    /// A notice if every result is far from this mixture's total, as after a change from shares to percent.
    fn rescaled(&self, index: usize) -> Option<String> {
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
            format!(
                "`{name}` adds up to {} in {}, and no result is near today's total. Results are not converted \
                 to a new unit: put the old total back, or convert an export and tell it with --fresh.",
                rounded(first),
                history.label(id)
            )
        })
    }

    /// Why a row of the history could not be proposed today; empty if it could.
    pub fn violations(&self, row: &[f64]) -> Vec<String> {
        let (today, dropped) = row.split_at(self.settings.space.columns().len());
        let mut violations = self.settings.space.violations(today);
        for (column, &value) in self.history.columns()[today.len()..].iter().zip(dropped) {
            if matches!(column.kind, Kind::Component { .. }) && value != 0.0 {
                violations.push(format!("`{}` is no longer a component", column.name));
            }
        }
        violations
    }

    /// Judged by ranges and lists alone, which is quick for any number of results.
    fn lies_outside(&self, record: &Record) -> bool {
        let today = self.settings.space.columns();
        self.history.columns().iter().zip(&record.row).enumerate().any(|(at, (column, &value))| {
            match today.get(at).map(|column| &column.kind) {
                Some(Kind::Number { min, max, .. }) => value < *min || value > *max,
                Some(Kind::Label { choices }) => value >= choices.len() as f64,
                Some(Kind::Component { total, .. }) => value > *total,
                None => matches!(column.kind, Kind::Component { .. }) && value != 0.0,
            }
        })
    }
}
