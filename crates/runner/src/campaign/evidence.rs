//! The history as the control sees it.

use control::{ControlError, Descriptors, Evidence, Models, Observation, Role, Search};

use super::{Campaign, Record, Status};
use crate::{Error, Result};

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
        let blocks = self.history.records().chunk_by(is_one_block).zip(0..);
        for (record, block) in
            blocks.flat_map(|(records, block)| records.iter().map(move |it| (it, block)))
        {
            let row = record.row.clone();
            match record.status() {
                status @ (Status::Done | Status::Failed) => evidence.results.push(Observation {
                    row,
                    outcomes: record.outcomes.clone(),
                    failed: status == Status::Failed,
                    batch: record.batch,
                    outside: record.outside,
                    block,
                    source: None,
                    errors: self.errors(record),
                }),
                Status::Pending => evidence.pending.push(row),
                Status::Error | Status::Excluded => evidence.barred.push(row),
                Status::Cancelled => {}
            }
        }
        evidence
    }

    /// By outcome, the error of a result. One told before the file named its column is a note.
    fn errors(&self, record: &Record) -> Vec<Option<f64>> {
        let mut errors = Vec::new();
        for (at, objective) in self.settings.objectives.iter().enumerate() {
            if let Role::ErrorOf(outcome) = objective.role {
                let noted = || record.notes.get(&objective.name)?.replace(',', ".").parse().ok();
                errors.resize(outcome + 1, None);
                errors[outcome] =
                    record.outcome(at).or_else(noted).filter(|sd: &f64| sd.abs() < 1e100);
            }
        }
        errors
    }

    /// The models of all results.
    pub fn models(&self) -> Result<&std::sync::Arc<Models>> {
        // Not `get_or_init`: a thread that waits for the fit's parts may take up a task that needs the fit.
        if self.models.get().is_none() {
            self.models
                .set(
                    self.search(&self.evidence())
                        .fit()
                        .map(Into::into)
                        .map_err(|error| self.control_error(error)),
                )
                .ok();
        }
        self.models.get().expect("it is set").as_ref().map_err(Error::clone)
    }

    /// The models, if nothing has to be fitted for them.
    pub(crate) fn models_at_hand(&self) -> Option<&Models> {
        self.models.get()?.as_deref().ok()
    }

    /// The search over today's space, given that evidence.
    pub fn search<'a>(&'a self, evidence: &'a Evidence) -> Search<'a> {
        let settings = &self.settings;
        Search {
            space: &settings.space,
            objectives: settings.outcomes(),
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

/// Earlier work has a block for each sheet that was told.
fn is_one_block(a: &Record, b: &Record) -> bool {
    let sheet = |record: &Record| {
        record.source.as_ref().filter(|_| record.batch == 0).map(|it| it.as_ptr())
    };
    (a.batch, a.block, sheet(a)) == (b.batch, b.block, sheet(b))
}
