//! Asking: a proposed batch is recorded as pending, and written as a sheet.

use std::path::Path;

use super::{Campaign, Entry, Id, Proposed, Record, Shortage, Status};
use crate::control::ModelSummary;
use crate::sheet::{self, Overwrite};
use crate::wording::counted;
use crate::{Error, Result};

/// What to ask for. The default is one batch.
#[derive(Clone, Debug, Default)]
pub struct AskRequest<'a> {
    /// Wells in all, references and replicates included. Default: `budget.batch`.
    pub count: Option<usize>,
    /// Recipes to make again. These are given even when the campaign is over.
    pub repeat: Vec<Id>,
    /// Propose only these, as for a table of measured results.
    pub menu: Option<&'a [ga::Recipe]>,
    /// Join the last batch until it is full, as asynchronous workers do.
    pub top_up: bool,
}

/// Proposed recipes.
pub struct Batch {
    /// Counts from 1.
    pub number: usize,
    /// Block by block, in random order within each. May be empty.
    pub records: Vec<Record>,
    /// Why there are fewer than were asked for, if there are.
    pub shortage: Option<Shortage>,
    /// The models behind the picks.
    pub models: Vec<ModelSummary>,
    /// What else the user should hear.
    pub notices: Vec<String>,
}

impl Campaign {
    /// Proposes a batch and records it as pending.
    pub fn ask(&mut self, request: &AskRequest) -> Result<Batch> {
        let batch = self.propose(request)?;
        self.commit(&batch)?;
        Ok(batch)
    }

    /// As [`Self::ask`], with the batch written as a sheet unless it is empty.
    ///
    /// The sheet is complete before the batch is recorded, and gets its name only afterwards.
    /// So no sheet has ids that the journal lacks, and `export --pending` can write a missing one.
    pub fn ask_for_sheet(
        &mut self,
        request: &AskRequest,
        path: &Path,
        overwrite: Overwrite,
    ) -> Result<Batch> {
        super::protect(&self.settings, path)?;
        sheet::check_target(path, overwrite)?;
        let pending = self.history.with_status(Status::Pending).count();
        let mut batch = self.propose(request)?;
        if pending > 0 {
            let pending = counted(pending, "earlier recipe");
            batch.notices.push(format!(
                "Still pending: {pending}, which `runner export --pending` writes again."
            ));
        }
        if !batch.records.is_empty() {
            let records: Vec<_> = batch.records.iter().collect();
            let draft = sheet::draft(&self.batch_sheet(&records), path, overwrite)?;
            self.commit(&batch)?;
            draft.place().map_err(|error| {
                Error::other(format!(
                    "{error}. The batch is recorded: `runner export --pending` writes its sheet."
                ))
            })?;
        }
        Ok(batch)
    }

    fn commit(&mut self, batch: &Batch) -> Result<()> {
        if batch.records.is_empty() {
            return Ok(());
        }
        let proposed = |record: &Record| Proposed {
            id: record.id,
            block: record.block,
            origin: record.origin.clone(),
            row: record.row.clone().into(),
        };
        self.record(Entry::Asked {
            batch: batch.number,
            key: batch.records[0].key,
            recipes: batch.records.iter().map(proposed).collect(),
        })
    }
}
