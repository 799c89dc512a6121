//! Proposing a batch, as a pure function of settings, history and seed, and recording it as pending.

use std::fmt;
use std::path::Path;

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::blocks::{Block, Plan, Well};
use super::picks::Picker;
use super::{Campaign, Entry, Id, Origin, Proposed, Record, Status, Stop};
use crate::config::{MAX_BATCH, Reference};
use crate::control::{ModelSummary, Shortfall};
use crate::sheet::{self, Overwrite};
use crate::wording::counted;
use crate::{Error, Result};

/// Keeps the stream that orders the wells apart from the search's streams.
const WELL_ORDER: u64 = u64::from_be_bytes(*b"wellperm");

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

/// Why a batch is short. An impossible space is an error instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shortage {
    /// The campaign is over, or will be with this batch.
    Stopped(Stop),
    /// No untried recipe is left; the number is how many there are in all, if that is known.
    AllTried(Option<usize>),
    /// Every recipe that goes with a block's shared values has been tried.
    BlockTried,
    /// Untried recipes may be left, but none was found.
    GaveUp,
}

impl fmt::Display for Shortage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let advice = "Widen the space, or ask for replicates with --repeat.";
        match self {
            Self::Stopped(stop) => stop.fmt(formatter),
            Self::AllTried(Some(all)) => write!(formatter, "No untried recipe is left: all {all} tried or pending. {advice}"),
            Self::AllTried(None) => write!(formatter, "No untried recipe is left: all tried or pending. {advice}"),
            Self::BlockTried => formatter.write_str("No more untried recipes go with a block's shared values. Ask again for another block."),
            Self::GaveUp => formatter.write_str(
                "The search gave up: it found no more untried recipes, though there may be some. \
                 Loosen the tightest rules, or try another `seed`.",
            ),
        }
    }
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

    /// The batch that [`Self::ask`] would give. Nothing is recorded.
    pub fn propose(&self, request: &AskRequest) -> Result<Batch> {
        self.guard_oracle()?;
        let repeats = request
            .repeat
            .iter()
            .map(|&id| self.replicate(id))
            .collect::<Result<Vec<_>>>()?;
        let asked = self.wells_asked(request)?;
        let (stop, left) = (self.stop(), self.budget_left());
        let wells = if stop.is_some() {
            0
        } else {
            asked.min(left.unwrap_or(asked))
        }
        .max(repeats.len());

        let joined = self.batch_to_join(request);
        let is_due = |reference: &&Reference| {
            !joined
                .iter()
                .any(|record| record.origin == Origin::Reference(reference.name.clone()))
        };
        let references: Vec<_> = self
            .settings
            .references
            .iter()
            .filter(is_due)
            .cloned()
            .collect();
        let block_size = self.settings.budget.block.unwrap_or(wells);
        let plan = Plan {
            wells,
            block_size,
            shared: &self.settings.shared,
            references: &references,
            piecemeal: request.top_up,
        };
        let mut blocks = plan.blocks(&repeats);

        let mut rng = ChaCha8Rng::seed_from_u64(self.settings.seed ^ WELL_ORDER);
        rng.set_stream(self.round());
        let mut picker = Picker::new(
            self,
            request.menu,
            left.map(|left| left.saturating_sub(wells)),
        );
        picker.fill(&mut blocks, &mut rng)?;
        let mut notices = self.changes();
        let mut blocks = self.with_references(blocks, request, &mut notices);
        blocks.iter_mut().for_each(|block| block.shuffle(&mut rng));
        self.check_as_printed(&blocks)?;

        let number = self.history.batches() + usize::from(joined.is_empty());
        let records = self.number_wells(blocks, number, &joined);
        let shortage = if records.len() < wells {
            Some(self.explain(picker.shortfall, &records, request))
        } else {
            let stop = stop.or(self.settings.budget.evaluations.map(Stop::Budget));
            stop.filter(|_| wells < asked).map(Shortage::Stopped)
        };
        Ok(Batch {
            number,
            records,
            shortage,
            models: picker.models,
            notices,
        })
    }

    /// Differs for each ask, and is the same after `--fresh` as in a new campaign.
    pub(super) fn round(&self) -> u64 {
        self.history.next_id - self.history.first_id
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
            recipes: batch.records.iter().map(proposed).collect(),
        })
    }

    fn wells_asked(&self, request: &AskRequest) -> Result<usize> {
        let repeats = request.repeat.len();
        match request
            .count
            .unwrap_or(self.settings.budget.batch.max(repeats))
        {
            0 => Err(Error::input("the count must be at least 1")),
            count if count > MAX_BATCH => Err(Error::input(format!(
                "{count} is past the limit of 10,000 recipes a batch"
            ))),
            count if count < repeats => Err(Error::input(format!(
                "a count of {count} has no room for {repeats} repeats"
            ))),
            count => Ok(count),
        }
    }

    fn replicate(&self, id: Id) -> Result<Well> {
        let row = &self.history.expect(id)?.row;
        let violations = self.violations(row);
        if !violations.is_empty() {
            let id = self.history.label(id);
            return Err(Error::input(format!(
                "{id} cannot be repeated, as it is not legal today: {}",
                violations.join("; ")
            )));
        }
        Ok(Well {
            origin: Origin::Repeat(id),
            row: row[..self.settings.space.columns().len()].to_vec(),
        })
    }

    /// The recipes of the last batch, if this request adds to it.
    fn batch_to_join(&self, request: &AskRequest) -> Vec<&Record> {
        let proposed = self
            .history
            .records()
            .iter()
            .rev()
            .filter(|record| record.batch > 0);
        let last: Vec<_> = proposed
            .take_while(|record| request.top_up && record.batch == self.history.batches())
            .collect();
        if last.len() < self.settings.budget.batch {
            last
        } else {
            Vec::new()
        }
    }

    /// The wells of each block that has any.
    fn with_references(
        &self,
        blocks: Vec<Block>,
        request: &AskRequest,
        notices: &mut Vec<String>,
    ) -> Vec<Vec<Well>> {
        let mut filled = Vec::new();
        for block in blocks {
            let number = filled.len() + 1;
            if block.references.len() < self.settings.references.len() && !request.top_up {
                notices.push(format!(
                    "Block {number} is too small to hold every reference."
                ));
            }
            let wells = block.fill(&self.settings.shared, |reference| {
                let violations = self.settings.space.violations(&reference.row).join("; ");
                if !violations.is_empty() {
                    let name = &reference.name;
                    notices.push(format!(
                        "The reference `{name}` is left out of block {number}: {violations}."
                    ));
                }
                violations.is_empty()
            });
            filled.extend(Some(wells).filter(|wells| !wells.is_empty()));
        }
        filled
    }

    fn number_wells(
        &self,
        blocks: Vec<Vec<Well>>,
        batch: usize,
        joined: &[&Record],
    ) -> Vec<Record> {
        let has_blocks = self.settings.budget.block.is_some() || !self.settings.shared.is_empty();
        let first_block = joined
            .iter()
            .filter_map(|record| record.block)
            .max()
            .unwrap_or(0)
            + 1;
        let wells = blocks
            .into_iter()
            .zip(first_block..)
            .flat_map(|(wells, block)| wells.into_iter().map(move |well| (well, block)));
        let record = |((well, block), id): ((Well, usize), Id)| {
            let row = self.history.widen(well.row).into();
            self.history.pending(
                batch,
                Proposed {
                    id,
                    block: has_blocks.then_some(block),
                    origin: well.origin,
                    row,
                },
            )
        };
        wells.zip(self.history.next_id..).map(record).collect()
    }

    fn explain(
        &self,
        shortfall: Option<Shortfall>,
        records: &[Record],
        request: &AskRequest,
    ) -> Shortage {
        let known = self.history.records().len() + records.len() + self.settings.references.len();
        let all = || {
            request
                .menu
                .map(<[_]>::len)
                .or_else(|| self.settings.space.list(known).map(|all| all.len()))
        };
        match shortfall {
            Some(Shortfall::GaveUp) => Shortage::GaveUp,
            _ if !self.settings.shared.is_empty() && !records.is_empty() => Shortage::BlockTried,
            _ => Shortage::AllTried(all()),
        }
    }
}
