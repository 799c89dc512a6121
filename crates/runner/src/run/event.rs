//! What a run tells its observer.

use crate::campaign::Campaign;
use control::ModelSummary;

/// A step of a run.
pub enum Event<'a> {
    /// Sent after every step, and several times a second while commands are running.
    Progress {
        /// How much of the budget has a result.
        finished: usize,
        /// Recipes that the oracle is working on.
        running: usize,
    },
    /// A batch is complete; in an asynchronous run, a batch's worth of evaluations.
    Batch {
        /// Counts from 1.
        number: usize,
        /// The campaign as it stands.
        campaign: &'a Campaign,
        /// The models that chose the batch. There are none for a first or a resumed one.
        models: &'a [ModelSummary],
    },
    /// Something the user should hear.
    Notice(&'a crate::Diagnostic),
}
