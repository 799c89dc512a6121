//! One recipe, with everything that is known about it.

use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::Serialize;

use super::{Answer, Id, Job, Origin, Verdict};

/// A recipe that has an id.
#[derive(Clone, Debug, Default)]
pub struct Record {
    /// Its number; [`History::label`](super::History::label) gives what users see.
    pub id: Id,
    /// Counts from 1; 0 for imported work.
    pub batch: usize,
    /// Counts from 1 within the batch, if the campaign had blocks.
    pub block: Option<usize>,
    /// Where it came from.
    pub origin: Origin,
    /// In the order of [`History::columns`](super::History::columns); as made, if that was told.
    pub row: Vec<f64>,
    /// By objective; NaN where nothing is recorded.
    pub outcomes: Vec<f64>,
    /// By outcome of the settings: the measured ones, then the computed ones.
    pub values: Vec<f64>,
    /// The place of its fidelity in the settings; 0 is the full measurement.
    pub fidelity: usize,
    /// What it spends of the budget.
    pub cost: f64,
    /// In a sweep, the record at the first value, whose id it shares.
    pub head: Option<Id>,
    /// Its observed variables have values that were only assumed when it was proposed.
    pub is_assumed: bool,
    /// Why it failed, if it did. The reason may be empty.
    pub failed: Option<String>,
    /// Why its last evaluation went wrong, if it did.
    pub error: Option<String>,
    /// Today's file would not allow it. Its result teaches the model, and counts for nothing else.
    pub outside: bool,
    /// The other cells of its rows in results sheets, by column name.
    pub notes: IndexMap<String, String>,
    /// The name of the last sheet that told something about it.
    pub source: Option<Arc<str>>,
    /// The cluster job that is evaluating it.
    pub job: Option<Job>,
    /// What the letters of its id come from.
    pub(crate) key: Option<u32>,
    /// It has been answered, though perhaps for an objective that the file no longer has.
    pub(super) measured: bool,
    pub(super) cancelled: bool,
    pub(super) excluded: bool,
}

/// Where a recipe stands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Status {
    /// At least one outcome is recorded.
    Done,
    /// Proposed, and not yet answered.
    Pending,
    /// It could not be made or measured.
    Failed,
    /// The oracle went wrong; the next run tries again.
    Error,
    /// Withdrawn before it had a result.
    Cancelled,
    /// Its result is kept from the model.
    Excluded,
}

impl Status {
    pub(crate) const ALL: [Self; 6] =
        [Self::Done, Self::Pending, Self::Failed, Self::Error, Self::Cancelled, Self::Excluded];
}

impl fmt::Display for Status {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(formatter)
    }
}

impl Record {
    /// Where it stands. A result that arrives after `cancel` counts: the work was done.
    pub fn status(&self) -> Status {
        let answered = self.measured || self.failed.is_some();
        if answered && self.excluded {
            Status::Excluded
        } else if self.failed.is_some() {
            Status::Failed
        } else if self.measured {
            Status::Done
        } else if self.cancelled {
            Status::Cancelled
        } else if self.error.is_some() {
            Status::Error
        } else {
            Status::Pending
        }
    }

    /// What was measured of an objective, if anything.
    pub fn outcome(&self, objective: usize) -> Option<f64> {
        Some(self.values[objective]).filter(|value| !value.is_nan())
    }

    /// Whether it is a result of the full measurement.
    pub fn is_result(&self) -> bool {
        self.fidelity == 0 && matches!(self.status(), Status::Done | Status::Failed)
    }

    /// Whether it counts against `budget.evaluations`.
    pub fn spends_budget(&self) -> bool {
        self.origin != Origin::Imported
            && !matches!(self.status(), Status::Cancelled | Status::Error)
    }

    pub(super) fn answer(&mut self, answer: Answer, source: &Arc<str>) {
        if let Some(row) = answer.row {
            self.row = row.numbers;
        }
        if answer.failed.is_some() {
            self.outcomes.fill(f64::NAN);
        }
        self.measure(&answer.outcomes.numbers);
        self.failed = answer.failed.or(self.failed.take());
        self.notes.extend(answer.notes);
        self.source = Some(Arc::clone(source));
    }

    pub(super) fn conclude(&mut self, verdict: Verdict) {
        self.job = None;
        self.error = None;
        match verdict {
            Verdict::Done(outcomes) => self.measure(&outcomes.numbers),
            Verdict::Failed(reason) => self.failed = Some(reason),
            Verdict::Error(reason) => self.error = Some(reason),
        }
    }

    /// Values past the last objective belong to objectives that were dropped from the file.
    fn measure(&mut self, outcomes: &[f64]) {
        for (objective, &value) in outcomes.iter().enumerate().filter(|(_, value)| !value.is_nan())
        {
            self.measured = true;
            self.failed = None;
            if let Some(outcome) = self.outcomes.get_mut(objective) {
                *outcome = value;
            }
        }
    }
}

/// A row as a key of a map: equal numbers are equal, and so are two switched-off cells.
#[derive(Clone, Copy, Debug)]
pub struct RowKey<'a>(pub &'a [f64]);

impl RowKey<'_> {
    fn bits(&self) -> impl Iterator<Item = u64> {
        // Adding zero turns −0 into 0.
        self.0.iter().map(|value| if value.is_nan() { u64::MAX } else { (value + 0.0).to_bits() })
    }
}

impl PartialEq for RowKey<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.bits().eq(other.bits())
    }
}

impl Eq for RowKey<'_> {}

impl Hash for RowKey<'_> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        // Round numbers differ only in their top bits, which a multiplying hash would lose.
        self.bits().for_each(|bits| state.write_u64(bits ^ (bits >> 32)));
    }
}
