//! Everything the journal knows, seen through today's campaign file.

use std::sync::Arc;

use super::columns::Columns;
use super::{Contents, Entry, Id, Origin, Proposed, Record, Status, label};
use crate::config::Settings;
use crate::{Error, Result};

/// The recipes of a campaign, in the order of their ids.
#[derive(Clone)]
pub struct History {
    pub(super) columns: Columns,
    pub(super) records: Vec<Record>,
    objectives: usize,
    pub(super) first_id: Id,
    pub(super) next_id: Id,
    /// The campaign's name from each id on, so that renaming it changes no id that was given.
    names: Vec<(Id, String)>,
    batches: usize,
    pub(super) tells: Vec<Tell>,
    pub(super) oracle: Option<String>,
    pub(super) contents: Contents,
    /// The related work's checksums at the last batch.
    pub(super) related: std::collections::BTreeMap<String, u32>,
    /// For the first record of a sweep, the others.
    followers: rustc_hash::FxHashMap<Id, Vec<Id>>,
    /// The key of the ids that are given now.
    pub(crate) key: Option<u32>,
}

/// What a text says as an id.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Named {
    /// This recipe of the campaign.
    Recipe(Id),
    /// This recipe, but without the letters that tell campaigns apart.
    Bare(Id),
    /// It has the campaign's name, but was not given here.
    Namesake,
    /// Another campaign's id.
    Foreign,
}

/// A `tell` that has not been undone.
#[derive(Clone, Debug)]
pub struct Tell {
    /// The sheet's name.
    pub source: Arc<str>,
    /// How many recipes it added to or changed.
    pub rows: usize,
}

impl History {
    pub(super) fn new(settings: &Settings, first_id: Id) -> Self {
        let columns = Columns::new(settings);
        Self {
            key: columns.layout.key,
            contents: Contents::new(),
            columns,
            related: Default::default(),
            followers: Default::default(),
            records: Vec::new(),
            objectives: settings.objectives.len(),
            first_id,
            next_id: first_id,
            names: vec![(0, settings.name.clone())],
            batches: 0,
            tells: Vec::new(),
            oracle: None,
        }
    }

    /// The space's columns, with dropped choices after today's, then the columns dropped from the
    /// file.
    pub fn columns(&self) -> &[ga::Column] {
        &self.columns.all
    }

    /// What a new recipe has in each dropped column: 0 of a component, NaN for a variable.
    pub fn dropped_values(&self) -> &[f64] {
        self.columns.dropped_values()
    }

    /// A row of today's space as a row of [`Self::columns`].
    pub fn widen(&self, mut row: Vec<f64>) -> Vec<f64> {
        self.columns.widen(&mut row);
        row
    }

    /// Every recipe, by rising id. An undone import leaves a gap.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// The recipes that have this status.
    pub fn with_status(&self, status: Status) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(move |record| record.status() == status)
    }

    /// The recipe with this id.
    pub fn get(&self, id: Id) -> Option<&Record> {
        self.position(id).map(|position| &self.records[position])
    }

    /// The recipe with this id, which the user has named.
    pub(crate) fn expect(&self, id: Id) -> Result<&Record> {
        self.get(id).ok_or_else(|| {
            Error::input(format!("{} is not a recipe of this campaign", self.label(id)))
        })
    }

    /// The first id that has never been given.
    pub fn next_id(&self) -> Id {
        self.next_id
    }

    /// The number of the last batch; 0 before the first.
    pub fn batches(&self) -> usize {
        self.batches
    }

    /// The tells that stand, oldest first.
    pub fn tells(&self) -> &[Tell] {
        &self.tells
    }

    /// An id as users see it, such as `hcn-0042-kqm`.
    pub fn label(&self, id: Id) -> String {
        self.get(id).map_or_else(
            || label::spelled(self.name_at(id), id, self.key),
            |record| self.label_of(record),
        )
    }

    /// A record's id, and those of the others that share it in a sweep.
    pub fn sweep_of(&self, id: Id) -> impl Iterator<Item = Id> {
        [id].into_iter().chain(self.followers.get(&id).into_iter().flatten().copied())
    }

    /// The id of a recipe that need not be recorded yet.
    pub fn label_of(&self, record: &Record) -> String {
        let id = record.head.unwrap_or(record.id);
        label::spelled(self.name_at(id), id, record.key)
    }

    /// What a text names, in any letter case, if it has the form of an id.
    pub fn parse_id(&self, text: &str) -> Option<Named> {
        let (name, id, letters) = label::parts(text)?;
        let ours = self.name_at(id);
        if name != ours && name.to_lowercase() != ours.to_lowercase() {
            return letters.map(|_| Named::Foreign);
        }
        let given = self.get(id).map(|record| self.label_of(record));
        Some(match (given.as_deref().and_then(label::parts), letters) {
            (Some((.., None)), None) => Named::Recipe(id),
            (Some((.., Some(ours))), Some(typed)) if ours.eq_ignore_ascii_case(typed) => {
                Named::Recipe(id)
            }
            (Some(_), None) => Named::Bare(id),
            _ => Named::Namesake,
        })
    }

    fn name_at(&self, id: Id) -> &str {
        &self.names[self.names.partition_point(|(from, _)| *from <= id) - 1].1
    }

    pub(super) fn rename(&mut self, name: &str) {
        self.names.push((self.next_id, name.to_owned()));
    }

    fn position(&self, id: Id) -> Option<usize> {
        // Unless an import was undone, ids are positions.
        let guess = usize::try_from(id.checked_sub(self.first_id)?).ok()?;
        if self.records.get(guess).is_some_and(|record| record.id == id) {
            return Some(guess);
        }
        self.records.binary_search_by_key(&id, |record| record.id).ok()
    }

    /// The next unused id after an entry, given the one before it, or why the entry cannot follow.
    pub(super) fn admit(&self, entry: &Entry, mut next: Id) -> Result<Id, String> {
        let mut see = |id: Id, may_be_known: bool, may_be_new: bool| {
            if may_be_new && id == next {
                next = next.saturating_add(1);
            } else if !(may_be_known && (self.first_id..next).contains(&id)) {
                return Err(format!("it speaks of recipe {id}, but the next id is {next}"));
            }
            Ok(())
        };
        match entry {
            Entry::Asked { recipes, .. } => {
                recipes.iter().try_for_each(|r| see(r.id, false, true))?
            }
            Entry::Told { answers, .. } => {
                answers.iter().try_for_each(|a| see(a.id, true, a.row.is_some()))?
            }
            Entry::Evaluated { id, .. } => see(*id, true, false)?,
            Entry::Submitted(jobs) => jobs.iter().try_for_each(|job| see(job.id, true, false))?,
            Entry::Cancelled(ids) | Entry::Excluded(ids) | Entry::Restored(ids) => {
                ids.iter().try_for_each(|&id| see(id, true, false))?;
            }
            Entry::Undone {} | Entry::Oracle(_) | Entry::Contents(_) | Entry::Layout(_) => {}
        }
        Ok(next)
    }

    /// Takes in an entry that has been admitted, and whose rows are in the order of the columns.
    pub(super) fn apply(&mut self, entry: Entry) {
        match entry {
            Entry::Asked { batch, recipes, key, related } => {
                (self.batches, self.related) = (batch, related);
                for recipe in recipes {
                    self.add(Record { key, ..self.pending(batch, recipe) });
                }
            }
            Entry::Told { source, answers } => {
                let source: Arc<str> = source.into();
                self.tells.push(Tell { source: Arc::clone(&source), rows: answers.len() });
                for answer in answers {
                    if answer.id == self.next_id {
                        let (batch, block) = answer
                            .beside
                            .and_then(|id| self.get(id))
                            .map_or((0, None), |it| (it.batch, it.block));
                        self.add(Record {
                            head: answer.head,
                            batch,
                            block,
                            ..self.blank(Origin::Imported)
                        });
                    }
                    self.update(answer.id, |record| record.answer(answer, &source));
                }
            }
            Entry::Evaluated { id, verdict } => self.update(id, |record| record.conclude(verdict)),
            Entry::Submitted(jobs) => {
                for job in jobs {
                    self.update(job.id, |record| (record.job, record.error) = (Some(job), None));
                }
            }
            Entry::Cancelled(ids) => self.update_all(&ids, |record| record.cancelled = true),
            Entry::Excluded(ids) => self.update_all(&ids, |record| record.excluded = true),
            Entry::Restored(ids) => self.update_all(&ids, |record| record.excluded = false),
            Entry::Oracle(identity) => {
                (self.oracle, self.contents) = (Some(identity), Contents::new())
            }
            Entry::Contents(contents) => self.contents = contents,
            // These two say how other entries are read, which is the replay's business.
            Entry::Undone {} | Entry::Layout(_) => {}
        }
    }

    /// The record that a proposed recipe starts as.
    pub(crate) fn pending(&self, batch: usize, recipe: Proposed) -> Record {
        let Proposed { id, block, origin, row, head, assumed } = recipe;
        Record {
            id,
            batch,
            block,
            head,
            is_assumed: assumed,
            row: row.numbers,
            ..self.blank(origin)
        }
    }

    /// A record with the next id and nothing else.
    fn blank(&self, origin: Origin) -> Record {
        let outcomes = vec![f64::NAN; self.objectives];
        Record { id: self.next_id, origin, outcomes, key: self.key, ..Record::default() }
    }

    fn add(&mut self, record: Record) {
        if let Some(head) = record.head {
            self.followers.entry(head).or_default().push(record.id);
        }
        self.records.push(record);
        self.next_id += 1;
    }

    /// A recipe whose import was undone is passed over.
    pub(super) fn update(&mut self, id: Id, change: impl FnOnce(&mut Record)) {
        if let Some(position) = self.position(id) {
            change(&mut self.records[position]);
        }
    }

    fn update_all(&mut self, ids: &[Id], change: impl Fn(&mut Record)) {
        ids.iter().for_each(|&id| self.update(id, &change));
    }
}
