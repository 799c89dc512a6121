//! A row's results against the recorded ones.

use crate::campaign::Record;
use crate::reading::Outcome;

/// What a row would do to a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effect {
    Nothing,
    /// It fills outcomes that are still open.
    Adds,
    /// It contradicts what is recorded for this objective.
    Changes(usize),
}

pub(super) fn effect(cells: &[Outcome], record: &Record) -> Effect {
    let still_failed = cells.iter().any(|cell| cell.failure().is_some());
    let of_cell = |(objective, (cell, &recorded)): (usize, (&Outcome, &f64))| match cell {
        Outcome::Blank => Effect::Nothing,
        Outcome::Number(value) if same_number(*value, recorded) => Effect::Nothing,
        _ if !recorded.is_nan() => Effect::Changes(objective),
        Outcome::Number(_) if record.failed.is_some() && !still_failed => {
            Effect::Changes(objective)
        }
        Outcome::Failed(_) if record.failed.is_some() => Effect::Nothing,
        Outcome::Number(_) | Outcome::Failed(_) => Effect::Adds,
    };
    cells.iter().zip(&record.outcomes).enumerate().map(of_cell).max().unwrap_or(Effect::Nothing)
}

/// Equal, but for the digits that a spreadsheet drops when it saves a CSV file: it keeps eleven
/// characters.
pub(super) fn same_number(a: f64, b: f64) -> bool {
    let (gap, size) = ((a - b).abs(), a.abs().max(b.abs()));
    gap <= 1e-9 * size || gap <= (1e-5 * size).min(5.1e-10)
}
