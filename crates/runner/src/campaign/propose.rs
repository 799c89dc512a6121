//! Proposing a batch, as a pure function of settings, history and seed.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::blocks::{Block, Plan, Well};
use super::picks::Picker;
use super::{AskRequest, Batch, Campaign, Id, Origin, Proposed, Record, Shortage, Stop};
use crate::config::{MAX_BATCH, Reference};
use crate::{Error, Result};

/// Keeps the stream that orders the wells apart from the search's streams.
const WELL_ORDER: u64 = u64::from_be_bytes(*b"wellperm");

impl Campaign {
    /// The batch that [`Self::ask`] would give. Nothing is recorded.
    pub fn propose(&self, request: &AskRequest) -> Result<Batch> {
        self.guard_oracle()?;
        let repeats =
            request.repeat.iter().map(|&id| self.replicate(id)).collect::<Result<Vec<_>>>()?;
        let asked = self.wells_asked(request)?;
        let (stop, left) = (self.stop(), self.budget_left());
        let wells =
            if stop.is_some() { 0 } else { asked.min(left.unwrap_or(asked)) }.max(repeats.len());

        let joined = self.batch_to_join(request);
        let is_due = |reference: &&Reference| {
            !joined.iter().any(|record| record.origin == Origin::Reference(reference.name.clone()))
        };
        let references: Vec<_> = self.settings.references.iter().filter(is_due).cloned().collect();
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
        let mut picker = Picker::new(self, request.menu);
        picker.fill(&mut blocks, &mut rng)?;
        let mut notices = self.changes();
        let mut blocks = self.with_references(blocks, request, &mut notices);
        blocks.iter_mut().for_each(|block| block.shuffle(&mut rng));
        self.check_as_printed(&blocks)?;

        let number = self.history.batches() + usize::from(joined.is_empty());
        let records = self.number_wells(blocks, number, &joined);
        let shortage = if records.len() < wells {
            Some(self.shortage(picker.shortfall, records.len(), request.menu))
        } else {
            let stop = stop.or(self.settings.budget.evaluations.map(Stop::Budget));
            stop.filter(|_| wells < asked).map(Shortage::Stopped)
        };
        Ok(Batch { number, records, shortage, models: picker.models, notices })
    }

    /// Differs for each ask, and is the same after `--fresh` as in a new campaign.
    pub(super) fn round(&self) -> u64 {
        self.history.next_id - self.history.first_id
    }

    fn wells_asked(&self, request: &AskRequest) -> Result<usize> {
        let repeats = request.repeat.len();
        match request.count.unwrap_or(self.settings.budget.batch.max(repeats)) {
            0 => Err(Error::input("the count must be at least 1")),
            count if count > MAX_BATCH => {
                Err(Error::input(format!("{count} is past the limit of 10,000 recipes a batch")))
            }
            count if count < repeats => {
                Err(Error::input(format!("a count of {count} has no room for {repeats} repeats")))
            }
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
        Ok(Well { origin: Origin::Repeat(id), row: self.unrounded(row) })
    }

    /// The recipes of the last batch, if this request adds to it.
    fn batch_to_join(&self, request: &AskRequest) -> Vec<&Record> {
        let proposed = self.history.records().iter().rev().filter(|record| record.batch > 0);
        let last: Vec<_> = proposed
            .take_while(|record| request.top_up && record.batch == self.history.batches())
            .collect();
        if last.len() < self.settings.budget.batch { last } else { Vec::new() }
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
                notices.push(format!("Block {number} is too small to hold every reference."));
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
        let first_block = joined.iter().filter_map(|record| record.block).max().unwrap_or(0) + 1;
        let wells = blocks
            .into_iter()
            .zip(first_block..)
            .flat_map(|(wells, block)| wells.into_iter().map(move |well| (well, block)));
        let record = |((well, block), id): ((Well, usize), Id)| {
            let row = self.history.widen(well.row).into();
            self.history.pending(
                batch,
                Proposed { id, block: has_blocks.then_some(block), origin: well.origin, row },
            )
        };
        let mut records: Vec<Record> = wells.zip(self.history.next_id..).map(record).collect();
        // Two copies of a campaign that have gone different ways then give different ids too.
        let mut key = crc32fast::Hasher::new_with_initial(self.history.key.unwrap_or_default());
        records.iter().flat_map(|it| &it.row).for_each(|value| key.update(&value.to_le_bytes()));
        let key = Some(key.finalize());
        records.iter_mut().for_each(|record| record.key = key);
        records
    }
}
