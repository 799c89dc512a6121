//! Proposing a batch, as a pure function of settings, history and seed.

use rand::SeedableRng;
use rand::seq::SliceRandom;
use rand_chacha::ChaCha8Rng;

use super::blocks::{Block, Seating, Well};
use super::picks::{Searches, check_as_printed};
use super::shortage::shortage;
use super::{AskRequest, Batch, Shortage};
use crate::analysis::{Analysis, Stop};
use crate::campaign::{Campaign, Id, Origin, Proposed, Record, Status};
use crate::config::{MAX_BATCH, Reference};
use crate::{Code, Diagnostic, Error, Result};
use control::Conditions;

/// Keeps the stream that orders the wells apart from the search's streams.
const WELL_ORDER: u64 = u64::from_be_bytes(*b"wellperm");

/// The batch that [`ask`](super::ask) would give. Nothing is recorded.
pub fn propose(campaign: &Campaign, request: &AskRequest) -> Result<Batch> {
    campaign.guard_oracle()?;
    campaign.library()?;
    let settings = campaign.settings();
    let analysis = Analysis::of(campaign);
    let mut notices = campaign.changes();
    let (space, conditions) = fixed(campaign, &request.at)?;
    let mut repeats = requested_wells(campaign, request, &conditions)?;
    let stop = analysis.stop();
    let may_confirm = stop.is_none()
        && repeats.is_empty()
        && request.at.is_empty()
        && settings.strategy.control.confirm;
    let doubts = if may_confirm { analysis.doubts() } else { Vec::new() };
    let (fidelity, tests, reason) =
        fidelity_of(campaign, request, doubts.iter().any(|doubt| doubt.is_target));
    notices.extend(reason.filter(|_| stop.is_none()));

    let way = &settings.conditions.fidelities[fidelity];
    let menu = request.menu.map(|menu| &menu[fidelity][..]);
    let narrowed = menu
        .filter(|_| !request.at.is_empty())
        .map(|menu| Vec::from_iter(menu.iter().filter_map(|it| space.recipe(&space.row(it)))));
    let menu = narrowed.as_deref().or(menu);

    let mut asked = wells_asked(request, way.batch.unwrap_or(settings.budget.batch))?;
    let affordable = match settings.budget.evaluations {
        _ if stop.is_some() => 0,
        Some(limit) => ((limit as f64 - campaign.cost()) / way.cost + 1e-6) as usize,
        None => asked,
    };
    let mut wells = asked.min(affordable).max(repeats.len());
    if !tests.is_empty() && wells > 0 {
        repeats = tests
            .iter()
            .take(wells)
            .map(|&id| replicate(campaign, id, &[], &conditions))
            .collect::<Result<_>>()?;
        repeats.retain(|well| {
            menu.is_none_or(|menu| space.recipe(&well.row).is_some_and(|it| menu.contains(&it)))
        });
        if !repeats.is_empty() {
            (asked, wells) = (repeats.len(), repeats.len());
        }
    }
    let room = wells.saturating_sub(settings.references.len());
    if room > 0 && fidelity == 0 {
        // Where a simulator may have reached the target, one repeat can save the rest of the batch.
        if doubts.first().is_some_and(|doubt| doubt.is_target) && analysis.is_presumed_exact() {
            (asked, wells) = (1, 1);
        }
        for doubt in doubts.iter().take(room.min(wells).div_ceil(4)) {
            let id = campaign.history().label(doubt.id);
            let what = if doubt.is_target { "that it has reached the target" } else { "its lead" };
            notices.push(Code::Batch.says(format!("One well repeats {id}, to confirm {what}.")));
            repeats.push(replicate(campaign, doubt.id, &[], &conditions)?);
        }
    }

    let joined = batch_to_join(campaign, request);
    let references = references_due(campaign, &joined, &conditions);
    let seating = Seating {
        wells,
        block_size: settings.budget.block.unwrap_or(wells),
        shared: &settings.shared,
        references: &references,
        piecemeal: request.top_up,
    };
    let mut blocks = seating.blocks(&repeats);

    let mut rng = ChaCha8Rng::seed_from_u64(settings.seed ^ WELL_ORDER);
    rng.set_stream(campaign.round());
    let mut searches = Searches::new(campaign, &space, fidelity, &conditions, menu);
    searches.fill(&mut blocks, &mut rng)?;
    let mut blocks = with_references(campaign, blocks, request, &mut notices);
    blocks.iter_mut().for_each(|block| block.shuffle(&mut rng));
    check_as_printed(campaign, &blocks, fidelity, &conditions)?;
    let made: usize = blocks.iter().map(Vec::len).sum();
    if let Some(column) = settings.conditions.fidelity {
        blocks.iter_mut().flatten().for_each(|well| well.row[column] = fidelity as f64);
    }

    let number = campaign.history().batches() + usize::from(joined.is_empty());
    let is_given = |column: &usize| request.at.iter().any(|it| it.0 == *column);
    let is_assumed = !settings.conditions.observed.iter().all(is_given);
    let mut records = number_wells(campaign, blocks, number, &joined, &conditions);
    for record in &mut records {
        record.is_assumed = is_assumed;
        record.fidelity = fidelity;
    }
    let shortage = if made < wells {
        Some(shortage(campaign, searches.shortfall, made, menu))
    } else {
        let stop = stop.or(settings.budget.evaluations.map(Stop::Budget));
        stop.filter(|_| wells < asked).map(Shortage::Stopped)
    };
    Ok(Batch { number, records, shortage, models: searches.models, notices })
}

/// The repeats that the user asks for, then their own recipes.
fn requested_wells(
    campaign: &Campaign,
    request: &AskRequest,
    conditions: &Conditions,
) -> Result<Vec<Well>> {
    let repeats = request.repeat.iter().map(|&id| replicate(campaign, id, &request.at, conditions));
    let own = request.own.iter().map(|row| conditions.recipe(row).into_owned());
    repeats.chain(own.map(|row| Ok(Well { origin: Origin::Own, row }))).collect()
}

/// The references that the batch does not have yet, at these conditions.
fn references_due(
    campaign: &Campaign,
    joined: &[&Record],
    conditions: &Conditions,
) -> Vec<Reference> {
    let is_due = |reference: &&Reference| {
        !joined.iter().any(|record| record.origin == Origin::Reference(reference.name.clone()))
    };
    let at_conditions = |it: &Reference| Reference {
        name: it.name.clone(),
        row: conditions.recipe(&it.row).into_owned(),
    };
    campaign.settings().references.iter().filter(is_due).map(at_conditions).collect()
}

/// The space and the conditions, with these columns at these values.
fn fixed(campaign: &Campaign, at: &[(usize, f64)]) -> Result<(ga::Space, Conditions)> {
    let (settings, mut conditions) = (campaign.settings(), campaign.conditions());
    let mut space = settings.space.clone();
    for &(column, value) in at.iter().filter(|it| Some(it.0) != settings.conditions.fidelity) {
        match conditions.standard.iter_mut().find(|it| it.0 == column) {
            Some(standard) => standard.1 = value,
            None => space = space.fix(column, value),
        }
        if let Some((_, levels)) = conditions.sweep.as_mut().filter(|sweep| sweep.0 == column) {
            *levels = vec![value];
        }
    }
    if !at.is_empty() && space.sample(1, &mut ChaCha8Rng::seed_from_u64(0)).is_err() {
        return Err(Error::input("no recipe was found that has these values and obeys every rule")
            .remedy("fix fewer of them with {at}"));
    }
    Ok((space, conditions))
}

/// The fidelity that is asked for, or that of the repeats, or else the one that is due.
fn fidelity_of(
    campaign: &Campaign,
    request: &AskRequest,
    must_confirm: bool,
) -> (usize, Vec<Id>, Option<Diagnostic>) {
    let (given, history) = (&campaign.settings().conditions, campaign.history());
    let named = request.at.iter().find(|it| Some(it.0) == given.fidelity).map(|it| it.1 as usize);
    let repeated =
        request.repeat.first().and_then(|&id| history.get(id)).map(|record| record.fidelity);
    let joined = batch_to_join(campaign, request).first().map(|record| record.fidelity);
    let full = (must_confirm || !request.own.is_empty()).then_some(0);
    let is_open = |fidelity: usize| {
        let is_tried = |it: &&Record| {
            it.head.is_none()
                && [0, fidelity].contains(&it.fidelity)
                && it.status() != Status::Cancelled
        };
        let tried = history.records().iter().filter(is_tried).count();
        let all = request.menu.map(|menu| menu[fidelity].len());
        let levels = given.fidelities.len() * given.sweep.as_ref().map_or(1, |sweep| sweep.1.len());
        all.or_else(|| Some(campaign.settings().space.list(levels * (tried + 1))?.len() / levels))
            .is_none_or(|all| all > tried)
    };
    let settled = named
        .or(repeated)
        .or(joined)
        .or(full)
        .filter(|&fidelity| fidelity < given.fidelities.len());
    settled.map_or_else(
        || super::fidelity::choose(campaign, is_open),
        |fidelity| (fidelity, Vec::new(), None),
    )
}

fn wells_asked(request: &AskRequest, batch: usize) -> Result<usize> {
    let repeats = request.repeat.len() + request.own.len();
    match request.count.unwrap_or(batch.max(repeats)) {
        0 => Err(Error::input("the count must be at least 1")),
        count if count > MAX_BATCH => {
            Err(Error::input(format!("{count} is past the limit of 10,000 recipes a batch")))
        }
        count if count < repeats => Err(Error::input(format!(
            "a count of {count} has no room for {repeats} repeats and recipes of your own"
        ))),
        count => Ok(count),
    }
}

fn replicate(
    campaign: &Campaign,
    id: Id,
    at: &[(usize, f64)],
    conditions: &Conditions,
) -> Result<Well> {
    let mut row = campaign.history().expect(id)?.row.clone();
    at.iter().for_each(|&(column, value)| row[column] = value);
    let row = &conditions.recipe(&row);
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
    let wells = last.iter().filter(|record| record.head.is_none()).count();
    if wells < campaign.settings().budget.batch { last } else { Vec::new() }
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
    conditions: &Conditions,
) -> Vec<Record> {
    let has_blocks =
        campaign.settings().budget.block.is_some() || !campaign.settings().shared.is_empty();
    let first_block = joined.iter().filter_map(|record| record.block).max().unwrap_or(0) + 1;
    let wells = blocks
        .into_iter()
        .zip(first_block..)
        .flat_map(|(wells, block)| wells.into_iter().map(move |well| (well, block)));
    let (history, mut records) = (campaign.history(), Vec::<Record>::new());
    for (well, block) in wells {
        let head = history.next_id() + records.len() as Id;
        for (row, id) in conditions.swept(&well.row).into_iter().zip(head..) {
            let proposed = Proposed {
                id,
                block: has_blocks.then_some(block),
                origin: well.origin.clone(),
                row: history.widen(row).into(),
                head: (id > head).then_some(head),
                assumed: false,
            };
            records.push(history.pending(batch, proposed));
        }
    }
    // Two copies of a campaign that have gone different ways then give different ids too.
    let mut key = crc32fast::Hasher::new_with_initial(campaign.history().key.unwrap_or_default());
    records.iter().flat_map(|it| &it.row).for_each(|value| key.update(&value.to_le_bytes()));
    let key = Some(key.finalize());
    records.iter_mut().for_each(|record| record.key = key);
    records
}
