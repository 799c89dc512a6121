//! Which recipe each row speaks of.
//!
//! Records and id-less rows of one recipe are paired off, each at most once: first equal results
//! (the same sheet again), then results that fill gaps, then open recipes, then corrections. What
//! is left is earlier work.

use std::cell::LazyCell;
use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::TellRequest;
use super::compare::{Effect, effect};
use super::lines::{Line, Reader};
use super::rounding::Nearby;
use crate::campaign::{Campaign, History, Id, Origin, Record, RowKey, Status};
use crate::reading::Outcome;
use crate::{Code, Diagnostic, Error, Result};
use diagnostic::wording::{counted, listed};

/// A row is compared with at most this many records of its recipe, which keeps the work linear.
/// Equal results are found by hashing, and a sheet that is told again keeps its order.
const COMPARED: usize = 200;

/// Gives an id to each line that is no new import. `file` is the sheet's name in the journal.
pub(super) fn assign(
    campaign: &Campaign,
    lines: &mut [Line],
    file: Option<&str>,
    request: &TellRequest,
) -> Vec<Diagnostic> {
    if lines.iter().all(|line| line.has_id) {
        return Vec::new();
    }
    let history = &campaign.history();
    let mut pool = Pool::new(campaign, lines);
    // As replicates, only the rows of a file that is told again can be measurements that we have.
    let may_repeat = |record: &Record| {
        has_result(record)
            && (!request.replicates || file.is_some() && record.source.as_deref() == file)
    };
    pool.pair_equal(lines, may_repeat);
    pool.pair(lines, |line, record| {
        may_repeat(record) && effect(&line.cells, record) == Effect::Nothing
    });
    let is_from_elsewhere = |line: &&Line| {
        let record = line.id.filter(|_| !line.has_id).and_then(|id| history.get(id));
        record.is_some_and(|record| record.source.as_deref() != file)
    };
    let equal = lines.iter().filter(is_from_elsewhere).count();
    pool.pair(lines, |line, record| {
        may_repeat(record) && effect(&line.cells, record) == Effect::Adds
    });
    let retold = retold_sheets(history, lines);
    pool.pair(lines, |line, record| !line.is_foreign && record.status() == Status::Pending);
    pool.pair(lines, |line, record| !line.is_foreign && !has_result(record));
    // Another result of a known recipe is a replicate, unless this is the sheet that gave the first
    // one.
    if !request.replicates {
        pool.pair(lines, |_, record| {
            record.source.as_deref().is_some_and(|it| Some(it) == file || retold.contains(it))
        });
        // With nothing else to correct, `correct` can only mean these rows; otherwise they stay
        // replicates.
        let corrects = |line: &Line| {
            let record = line.id.and_then(|id| history.get(id));
            record.is_some_and(|record| matches!(effect(&line.cells, record), Effect::Changes(_)))
        };
        if request.correct && !lines.iter().any(corrects) {
            pool.pair(lines, |_, _| true);
        }
    }

    let mut notices = Vec::new();
    if equal > 0 {
        let rows = counted(equal, "row");
        let notice = format!(
            "Taken for measurements that are recorded already: \
             {rows} with the same recipe and result."
        );
        notices.push(
            Code::Doubt
                .says(notice)
                .remedy("If they are new measurements, tell the sheet with {replicates}."),
        );
    }
    let replicates = pool.open.len();
    if replicates > 0 {
        notices.push(Code::Doubt.says(format!(
            "Recorded beside earlier results of the same recipe: {}.",
            counted(replicates, "replicate")
        )));
    }
    if file.is_some_and(|file| retold.contains(file)) && lines.iter().any(|line| line.id.is_none())
    {
        let stands = |record: &&&Record| {
            record.origin == Origin::Imported && record.status() != Status::Excluded
        };
        let gone = pool
            .free
            .iter()
            .flatten()
            .filter(stands)
            .filter(|record| record.source.as_deref() == file);
        let gone = listed(gone.map(|record| history.label(record.id)));
        if !gone.is_empty() {
            let notice =
                Code::Doubt.says(format!("No longer in this sheet, but still recorded: {gone}."));
            notices.push(notice.remedy("If you mended a row's amounts, <exclude> the old id."));
        }
    }
    notices
}

/// Makes a further measurement of each row that would contradict what is known for its id.
pub(super) fn split_replicates(campaign: &Campaign, lines: &mut [Line]) {
    let mut seen = FxHashSet::default();
    for line in lines {
        if line.cells.iter().all(|cell| *cell == Outcome::Blank) {
            continue;
        }
        let Some(record) = line.id.and_then(|id| campaign.history().get(id)) else { continue };
        let filled = line.cells.iter().enumerate().filter(|(_, cell)| **cell != Outcome::Blank);
        // Not `any`, which would stop before every cell is noted as seen.
        if matches!(effect(&line.cells, record), Effect::Changes(_))
            || filled.filter(|(at, _)| !seen.insert((record.id, *at))).count() > 0
        {
            line.beside = line.id.take();
            line.has_id = false;
            line.is_foreign = true;
        }
    }
}

/// A second row with the same id must add nothing to the first: an id stands for one measurement.
pub(super) fn without_repeated_ids(reader: &Reader, lines: Vec<Line>) -> Result<Vec<Line>> {
    let (mut kept, mut faults) = (Vec::<Line>::with_capacity(lines.len()), Error::default());
    let mut places = FxHashMap::default();
    for line in lines {
        let place = line.id.map_or(kept.len(), |id| *places.entry(id).or_insert(kept.len()));
        let (Some(first), Some(id)) = (kept.get_mut(place), line.id) else {
            kept.push(line);
            continue;
        };
        let clash =
            |(a, b): (&Outcome, &Outcome)| *a != Outcome::Blank && *b != Outcome::Blank && a != b;
        if first.cells.iter().zip(&line.cells).any(clash) || RowKey(&first.row) != RowKey(&line.row)
        {
            let (id, first) = (reader.campaign.history().label(id), first.number);
            let fault = reader.id_fault(line.number, format!("{id} is also in row {first}"));
            faults
                .push(fault.remedy("mend the id, or add {replicates} if the rows are replicates"));
        }
        let filled =
            first.cells.iter_mut().zip(line.cells).filter(|(_, cell)| *cell != Outcome::Blank);
        filled.for_each(|(first, cell)| *first = cell);
        first.notes.extend(line.notes);
    }
    faults.into_result().map(|()| kept)
}

/// The earlier sheets of which these lines repeat at least half; one equal row may be chance.
fn retold_sheets<'a>(history: &'a History, lines: &[Line]) -> FxHashSet<&'a str> {
    let mut balance: FxHashMap<&str, i64> = FxHashMap::default();
    let repeated = lines.iter().filter_map(|line| history.get(line.id?)).map(|record| (record, 2));
    for (record, weight) in repeated.chain(history.records().iter().map(|record| (record, -1))) {
        if let Some(source) = &record.source {
            *balance.entry(source).or_default() += weight;
        }
    }
    balance.into_iter().filter(|(_, balance)| *balance >= 0).map(|(source, _)| source).collect()
}

fn has_result(record: &Record) -> bool {
    matches!(record.status(), Status::Done | Status::Failed | Status::Excluded)
}

/// The lines and records that have no partner yet.
struct Pool<'a> {
    /// By recipe.
    free: Vec<VecDeque<&'a Record>>,
    /// Each line whose recipe is known, with that recipe's place in `free`.
    open: Vec<(usize, usize)>,
}

impl<'a> Pool<'a> {
    /// Also rids the lines' amounts of rounding, so that equal recipes are equal rows.
    fn new(campaign: &'a Campaign, lines: &mut [Line]) -> Self {
        let (space, records) = (&campaign.settings().space, campaign.history().records());
        let named: FxHashSet<Id> = lines.iter().filter_map(|line| line.id).collect();
        let mut pool = Pool { free: Vec::new(), open: Vec::new() };
        let mut recipes: FxHashMap<RowKey, usize> = FxHashMap::default();
        for record in records {
            let recipe = *recipes.entry(RowKey(&record.row)).or_insert_with(|| {
                pool.free.push(VecDeque::new());
                pool.free.len() - 1
            });
            pool.free[recipe].extend((!named.contains(&record.id)).then_some(record));
        }

        let nearby = LazyCell::new(|| Nearby::new(space, records));
        for (index, line) in lines.iter_mut().enumerate().filter(|(_, line)| !line.has_id) {
            if let Some(recipe) = space.recipe(&line.row) {
                space.write_row(&recipe, &mut line.row);
            }
            if !recipes.contains_key(&RowKey(&line.row))
                && let Some(record) = nearby.find(&line.row)
            {
                line.row.clone_from(&record.row);
            }
            pool.open.extend(recipes.get(&RowKey(&line.row)).map(|&recipe| (index, recipe)));
        }
        pool
    }

    /// Pairs lines with records that have exactly their results.
    fn pair_equal(&mut self, lines: &mut [Line], fits: impl Fn(&Record) -> bool) {
        let values: Vec<Vec<f64>> = self
            .open
            .iter()
            .map(|&(line, _)| lines[line].cells.iter().map(Outcome::value).collect())
            .collect();
        let mut waiting: FxHashMap<(usize, RowKey, bool), VecDeque<usize>> = FxHashMap::default();
        for (&(line, recipe), values) in self.open.iter().zip(&values) {
            let failed = lines[line].cells.iter().any(|cell| cell.failure().is_some());
            waiting.entry((recipe, RowKey(values), failed)).or_default().push_back(line);
        }
        for (recipe, records) in self.free.iter_mut().enumerate() {
            records.retain(|&record| {
                let equal =
                    waiting.get_mut(&(recipe, RowKey(&record.outcomes), record.failed.is_some()));
                let partner = equal.filter(|_| fits(record)).and_then(VecDeque::pop_front);
                if let Some(line) = partner {
                    lines[line].id = Some(record.id);
                }
                partner.is_none()
            });
        }
        self.open.retain(|&(line, _)| lines[line].id.is_none());
    }

    /// Gives each open line the first free record of its recipe that `fits`.
    fn pair(&mut self, lines: &mut [Line], fits: impl Fn(&Line, &Record) -> bool) {
        self.open.retain(|&(line, recipe)| {
            let (line, records) = (&mut lines[line], &mut self.free[recipe]);
            let position = records.iter().take(COMPARED).position(|record| fits(line, record));
            line.id =
                position.and_then(|position| records.remove(position)).map(|record| record.id);
            line.id.is_none()
        });
    }
}
