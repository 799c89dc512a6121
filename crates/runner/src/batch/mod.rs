//! Batches: proposing one, and recording it as pending.

mod blocks;
mod fidelity;
mod picks;
mod propose;
mod shortage;
mod why;

use control::ModelSummary;
pub use propose::propose;
pub use shortage::Shortage;
pub use why::why;

use crate::campaign::{Campaign, Entry, Id, Proposed, Record};
use crate::{Diagnostic, Result};

/// What to ask for. The default is one batch.
#[derive(Clone, Debug, Default)]
pub struct AskRequest<'a> {
    /// Wells in all, references and replicates included. Default: `budget.batch`.
    pub count: Option<usize>,
    /// Recipes to make again. These are given even when the campaign is over.
    pub repeat: Vec<Id>,
    /// The user's own recipes, as legal rows of the space.
    pub own: Vec<Vec<f64>>,
    /// Columns that have these values throughout the batch.
    pub at: Vec<(usize, f64)>,
    /// By fidelity, the only recipes that may be proposed.
    pub menu: Option<&'a [Vec<ga::Recipe>]>,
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
    pub notices: Vec<Diagnostic>,
}

/// Proposes a batch and records it as pending.
pub fn ask(campaign: &mut Campaign, request: &AskRequest) -> Result<Batch> {
    let batch = propose(campaign, request)?;
    commit(campaign, &batch)?;
    Ok(batch)
}

/// Records a proposed batch as pending.
pub(crate) fn commit(campaign: &mut Campaign, batch: &Batch) -> Result<()> {
    if batch.records.is_empty() {
        return Ok(());
    }
    let proposed = |record: &Record| Proposed {
        id: record.id,
        block: record.block,
        origin: record.origin.clone(),
        row: record.row.clone().into(),
        head: record.head,
        assumed: record.is_assumed,
    };
    campaign.record(Entry::Asked {
        batch: batch.number,
        key: batch.records[0].key,
        related: campaign.library()?.checksums.clone(),
        recipes: batch.records.iter().map(proposed).collect(),
    })
}
