//! The history as the control sees it.

use control::{Conditions, ControlError, Descriptors, Evidence, Models, Observation, Role, Search};

use super::{Campaign, Record, Status};
use crate::{Error, Result};

impl Campaign {
    /// The results to learn from, and the recipes that must not be proposed again.
    pub fn evidence(&self) -> Evidence {
        self.evidence_at(0)
    }

    /// The conditions at which recipes are compared. An observed variable is as it has mostly been
    /// of late.
    pub fn conditions(&self) -> Conditions {
        let (space, given) = (&self.settings.space, &self.settings.conditions);
        let mut standard = given.standard(space);
        for (column, value) in
            standard.iter_mut().filter(|(column, _)| given.observed.contains(column))
        {
            let results = self.history.records().iter().rev().filter(|record| record.is_result());
            let mut latest = Vec::from_iter(results.map(|record| record.row[*column]).take(24));
            latest.sort_by(f64::total_cmp);
            *value = latest
                .get(latest.len() / 2)
                .map_or(*value, |&median| space.nearest_value(*column, median));
        }
        Conditions { standard, sweep: given.sweep.clone() }
    }

    /// The same for a search at this fidelity. The cheaper ones are sources to it.
    pub(crate) fn evidence_at(&self, fidelity: usize) -> Evidence {
        let given = &self.settings.conditions;
        let mut screens = vec![Vec::new(); given.fidelities.len()];
        let mut evidence = Evidence {
            conditions: self.conditions(),
            sources: self.library().map(|library| library.sources.clone()).unwrap_or_default(),
            hunches: self.settings.hunches.clone(),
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
        let mut blocks = indexmap::IndexSet::new();
        for record in self.history.records() {
            let mut row = record.row.clone();
            if let Some(column) = given.fidelity {
                row[column] = 0.0;
            }
            // Earlier work has a block for each sheet that was told.
            let sheet = record.source.as_ref().filter(|_| record.batch == 0).map(|it| it.as_ptr());
            let block = blocks.insert_full((record.batch, record.block, sheet)).0;
            match record.status() {
                status @ (Status::Done | Status::Failed) => {
                    let failed = status == Status::Failed;
                    let result = Observation {
                        row,
                        outcomes: record.values.clone(),
                        failed,
                        batch: record.batch,
                        outside: record.outside,
                        block,
                        source: None,
                        errors: self.errors(record),
                    };
                    match screens.get_mut(record.fidelity) {
                        _ if record.fidelity == fidelity => evidence.results.push(result),
                        // What could not be made for a screen cannot be made for the reactor.
                        _ if failed => evidence.barred.push(result.row),
                        Some(screen) => screen.push(result),
                        None => {}
                    }
                }
                _ if record.fidelity != fidelity => {}
                Status::Pending => evidence.pending.push(row),
                Status::Error | Status::Excluded => evidence.barred.push(row),
                Status::Cancelled => {}
            }
        }
        for (screen, results) in
            given.fidelities.iter().zip(screens).filter(|(_, results)| !results.is_empty())
        {
            match screen.cost < given.fidelities[fidelity].cost {
                true => {
                    evidence.sources.push(control::Source::new(screen.name.clone(), true, results))
                }
                false => evidence.barred.extend(results.into_iter().map(|result| result.row)),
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
                errors[outcome] = Some(record.outcomes[at])
                    .filter(|sd| !sd.is_nan())
                    .or_else(noted)
                    .filter(|sd: &f64| sd.abs() < 1e100);
            }
        }
        errors
    }

    /// The models of all results.
    pub fn models(&self) -> Result<&std::sync::Arc<Models>> {
        // Not `get_or_init`: a thread that waits for the fit's parts may take up a task that needs
        // the fit.
        if self.models.get().is_none() {
            let fitted = self.search(&self.evidence()).fit();
            let fitted = fitted.map(Into::into).map_err(|error| self.control_error(error));
            self.models.set(fitted).ok();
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
            objectives: &settings.outcomes,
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
