//! What the user should know when the file no longer matches the recipes so far.

use ga::Kind;

use super::{Campaign, Record, Status};
use crate::{Code, Diagnostic};
use diagnostic::wording::{counted, listed, rounded};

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
                    "No result has `{}` yet. If it was renamed, \
                     the old name brings its results back.",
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

    /// A notice if every result is far from this mixture's total, as after a change from shares to
    /// percent.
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
            let notice =
                format!("`{name}` adds up to {sum} in {id}, and no result is near today's total.");
            let remedy = "Results are not converted to a new unit: put the old total back, \
                          or convert an export and tell it with {fresh}.";
            Code::Changed.says(notice).remedy(remedy)
        })
    }
}
