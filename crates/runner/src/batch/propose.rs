//! Proposing a batch, as a pure function of settings, history and seed.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::blocks::{Block, Seating, Well};
use super::picks::Searches;
use super::picks::check_as_printed;
use super::shortage::shortage;
use super::{AskRequest, Batch, Shortage};
use crate::analysis::{Analysis, Stop};
use crate::campaign::{Campaign, Id, Origin, Proposed, Record};
use crate::config::{MAX_BATCH, Reference};
use crate::{Code, Diagnostic, Error, Result};

/// Keeps the stream that orders the wells apart from the search's streams.
const WELL_ORDER: u64 = u64::from_be_bytes(*b"wellperm");

/// The batch that [`ask`](super::ask) would give. Nothing is recorded.
pub fn propose(campaign: &Campaign, request: &AskRequest) -> Result<Batch> {
    campaign.guard_oracle()?;
    let mut repeats =
        request.repeat.iter().map(|&id| replicate(campaign, id)).collect::<Result<Vec<_>>>()?;
    let (mut asked, analysis) = (wells_asked(campaign, request)?, Analysis::of(campaign));
    let (stop, left) = (analysis.stop(), campaign.budget_left());
    let mut wells =
        if stop.is_some() { 0 } else { asked.min(left.unwrap_or(asked)) }.max(repeats.len());
    let (mut notices, room) = (
        campaign.changes(),
        wells.saturating_sub(repeats.len() + campaign.settings().references.len()),
    );
    if room > 0 && repeats.is_empty() && campaign.settings().strategy.control.confirm {
        let doubts = analysis.doubts();
        // Where a simulator may have reached the target, one repeat can save the rest of the batch.
        if doubts.first().is_some_and(|doubt| doubt.is_target) && analysis.is_presumed_exact() {
            (asked, wells) = (1, 1);
        }
        for doubt in doubts.iter().take(room.min(wells).div_ceil(4)) {
            let (id, what) = (
                campaign.history().label(doubt.id),
                if doubt.is_target { "that it has reached the target" } else { "its lead" },
            );
            notices.push(Code::Batch.says(format!("One well repeats {id}, to confirm {what}.")));
            repeats.push(replicate(campaign, doubt.id)?);
        }
    }

    let joined = batch_to_join(campaign, request);
    let is_due = |reference: &&Reference| {
        !joined.iter().any(|record| record.origin == Origin::Reference(reference.name.clone()))
    };
    let references: Vec<_> =
        campaign.settings().references.iter().filter(is_due).cloned().collect();
    let block_size = campaign.settings().budget.block.unwrap_or(wells);
    let seating = Seating {
        wells,
        block_size,
        shared: &campaign.settings().shared,
        references: &references,
        piecemeal: request.top_up,
    };
    let mut blocks = seating.blocks(&repeats);

    let mut rng = ChaCha8Rng::seed_from_u64(campaign.settings().seed ^ WELL_ORDER);
    rng.set_stream(campaign.round());
    let mut searches = Searches::new(campaign, request.menu);
    searches.fill(&mut blocks, &mut rng)?;
    let mut blocks = with_references(campaign, blocks, request, &mut notices);
    blocks.iter_mut().for_each(|block| block.shuffle(&mut rng));
    check_as_printed(campaign, &blocks)?;

    let number = campaign.history().batches() + usize::from(joined.is_empty());
    let records = number_wells(campaign, blocks, number, &joined);
    let shortage = if records.len() < wells {
        Some(shortage(campaign, searches.shortfall, records.len(), request.menu))
    } else {
        let stop = stop.or(campaign.settings().budget.evaluations.map(Stop::Budget));
        stop.filter(|_| wells < asked).map(Shortage::Stopped)
    };
    Ok(Batch { number, records, shortage, models: searches.models, notices })
}

fn wells_asked(campaign: &Campaign, request: &AskRequest) -> Result<usize> {
    let repeats = request.repeat.len();
    match request.count.unwrap_or(campaign.settings().budget.batch.max(repeats)) {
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

fn replicate(campaign: &Campaign, id: Id) -> Result<Well> {
    let row = &campaign.history().expect(id)?.row;
    let violations = campaign.violations(row);
    if !violations.is_empty() {
        let id = campaign.history().label(id);
        return Err(Error::input(format!(
            "{id} cannot be repeated, as it is not legal today: {}",
            violations.join("; ")
        )));
    }
    Ok(Well { origin: Origin::Repeat(id), row: campaign.unrounded(row) })
}

/// The recipes of the last batch, if this request adds to it.
fn batch_to_join<'a>(campaign: &'a Campaign, request: &AskRequest) -> Vec<&'a Record> {
    let proposed = campaign.history().records().iter().rev().filter(|record| record.batch > 0);
    let last: Vec<_> = proposed
        .take_while(|record| request.top_up && record.batch == campaign.history().batches())
        .collect();
    if last.len() < campaign.settings().budget.batch { last } else { Vec::new() }
}

/// The wells of each block that has any.
fn with_references(
    campaign: &Campaign,
    blocks: Vec<Block>,
    request: &AskRequest,
    notices: &mut Vec<Diagnostic>,
) -> Vec<Vec<Well>> {
    let mut filled = Vec::new();
    for block in blocks {
        let number = filled.len() + 1;
        if block.references.len() < campaign.settings().references.len() && !request.top_up {
            notices.push(
                Code::Batch.says(format!("Block {number} is too small to hold every reference.")),
            );
        }
        let wells = block.fill(&campaign.settings().shared, |reference| {
            let violations = campaign.settings().space.violations(&reference.row).join("; ");
            if !violations.is_empty() {
                let name = &reference.name;
                notices.push(Code::Batch.says(format!(
                    "The reference `{name}` is left out of block {number}: {violations}."
                )));
            }
            violations.is_empty()
        });
        filled.extend(Some(wells).filter(|wells| !wells.is_empty()));
    }
    filled
}

fn number_wells(
    campaign: &Campaign,
    blocks: Vec<Vec<Well>>,
    batch: usize,
    joined: &[&Record],
) -> Vec<Record> {
    let has_blocks =
        campaign.settings().budget.block.is_some() || !campaign.settings().shared.is_empty();
    let first_block = joined.iter().filter_map(|record| record.block).max().unwrap_or(0) + 1;
    let wells = blocks
        .into_iter()
        .zip(first_block..)
        .flat_map(|(wells, block)| wells.into_iter().map(move |well| (well, block)));
    let record = |((well, block), id): ((Well, usize), Id)| {
        let row = campaign.history().widen(well.row).into();
        campaign.history().pending(
            batch,
            Proposed { id, block: has_blocks.then_some(block), origin: well.origin, row },
        )
    };
    let mut records: Vec<Record> = wells.zip(campaign.history().next_id()..).map(record).collect();
    // Two copies of a campaign that have gone different ways then give different ids too.
    let mut key = crc32fast::Hasher::new_with_initial(campaign.history().key.unwrap_or_default());
    records.iter().flat_map(|it| &it.row).for_each(|value| key.update(&value.to_le_bytes()));
    let key = Some(key.finalize());
    records.iter_mut().for_each(|record| record.key = key);
    records
}
