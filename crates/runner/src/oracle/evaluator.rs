//! What a run asks of an oracle.

use serde_json::{Map, Value};

use crate::Result;
use crate::campaign::{History, Id, Job, Record, Verdict};

/// A recipe to evaluate.
#[derive(Clone, Debug)]
pub struct Task {
    /// Its id as users see it, such as `hcn-0042`.
    pub label: String,
    /// Its values, in the order of the space's columns.
    pub row: Vec<f64>,
    /// Its values by name: a number, a label, or null where `when` has switched a variable off.
    pub params: Map<String, Value>,
    pub(crate) id: Id,
    /// An earlier run may have begun it.
    pub(crate) resumed: bool,
    /// The cluster job that the journal has for it.
    pub(crate) job: Option<Job>,
}

impl Task {
    /// The task for a record, in the first `columns` columns: those that are still in the file.
    pub(crate) fn new(record: &Record, history: &History, columns: usize, resumed: bool) -> Self {
        let row = record.row[..columns].to_vec();
        let param = |(column, &number): (&ga::Column, &f64)| {
            let value = match column.label(number) {
                Some(label) => label.into(),
                // A program that wants a count cannot read `3.0`.
                _ if number as i64 as f64 == number => (number as i64).into(),
                _ => number.into(),
            };
            (column.name.clone(), value)
        };
        Self {
            // Each value of a sweep is run in a folder of its own.
            label: history.label(record.id)
                + &record.head.map_or(String::new(), |head| format!(".{}", record.id - head + 1)),
            params: history.columns().iter().zip(&row).map(param).collect(),
            row,
            id: record.id,
            resumed,
            job: record.job.clone(),
        }
    }
}

/// News from an evaluator.
pub enum Report {
    /// A task is over. `log` is what to show if the run ends because of it.
    Finished { id: Id, verdict: Verdict, log: String },
    /// Tasks are with a cluster.
    Submitted(Vec<Job>),
    /// Something the user should hear.
    Notice(crate::Diagnostic),
}

/// Works on several tasks at once. It touches neither the journal nor the terminal.
pub trait Evaluator {
    /// How many tasks it takes at once.
    fn workers(&self) -> usize {
        1
    }

    /// Whether an earlier run has left work on this task behind.
    fn has_begun(&self, _: &Task) -> bool {
        false
    }

    /// Takes on a task.
    fn start(&mut self, task: Task) -> Result<()>;

    /// Works or waits for a moment, and says what has happened.
    fn advance(&mut self) -> Result<Vec<Report>>;

    /// Stops all work on this machine, and reports what was finished by then.
    fn halt(&mut self) -> Vec<Report> {
        Vec::new()
    }
}
