//! The history as the control sees it.

use super::{Campaign, Status};
use crate::Error;
use crate::control::{ControlError, Descriptors, Evidence, Observation, Search};

impl Campaign {
    /// The results to learn from, and the recipes that must not be proposed again.
    pub fn evidence(&self) -> Evidence {
        let mut evidence = Evidence {
            columns: self.history.columns().to_vec(),
            dropped_values: self.history.dropped_values().to_vec(),
            descriptors: self.settings.descriptors.clone(),
            results: Vec::new(),
            pending: Vec::new(),
            barred: Vec::new(),
        };
        for descriptors in &mut evidence.descriptors {
            if let Descriptors::Choices { column, values } = descriptors
                && let ga::Kind::Label { choices } = &evidence.columns[*column].kind
            {
                values.resize(choices.len(), Vec::new());
            }
        }
        for record in self.history.records() {
            let row = record.row.clone();
            match record.status() {
                status @ (Status::Done | Status::Failed) => evidence.results.push(Observation {
                    row,
                    outcomes: record.outcomes.clone(),
                    failed: status == Status::Failed,
                    batch: record.batch,
                    outside: record.outside,
                }),
                Status::Pending => evidence.pending.push(row),
                Status::Error | Status::Excluded => evidence.barred.push(row),
                Status::Cancelled => {}
            }
        }
        evidence
    }

    /// The search over today's space, given that evidence.
    pub fn search<'a>(&'a self, evidence: &'a Evidence) -> Search<'a> {
        let settings = &self.settings;
        Search {
            space: &settings.space,
            objectives: &settings.objectives,
            strategy: &settings.strategy,
            evidence,
            seed: settings.seed,
        }
    }

    /// An error of the search, in the user's terms.
    pub fn control_error(&self, error: ControlError) -> Error {
        match error {
            ControlError::Space(error) => self.settings.space_error(error),
            ControlError::Model(error) => {
                Error::other(format!("the model could not be fitted: {error}"))
            }
        }
    }
}
