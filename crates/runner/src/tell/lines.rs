//! The rows of a results sheet, each read by itself.

use indexmap::IndexMap;
use rayon::prelude::*;

use super::notes::Notes;
use crate::campaign::{Campaign, Id, Named, Record, Status};
use crate::export::{EXPORT_LEAD, OUTSIDE};
use crate::reading::{Outcome, OutcomeColumns, RecipeColumns};
use crate::{Code, Diagnostic, Error, Result};
use diagnostic::wording::{listed, quoted};
use sheet::{Row, Sheet};

/// The note that keeps an id which is not one of ours.
const EARLIER_ID: &str = "earlier_id";

/// A row that has one of our ids or a result.
pub(super) struct Line {
    /// The row's number in the sheet.
    pub number: u32,
    /// The recipe it speaks of; `None` for earlier work.
    pub id: Option<Id>,
    /// The row itself gave the id.
    pub has_id: bool,
    /// The recipe of which it is a further measurement.
    pub beside: Option<Id>,
    /// The row has another campaign's id, and so answers none of our open recipes.
    pub is_foreign: bool,
    pub row: Vec<f64>,
    /// By objective.
    pub cells: Vec<Outcome>,
    pub notes: IndexMap<String, String>,
}

/// What each column of a results sheet is.
pub(super) struct Reader<'a> {
    pub campaign: &'a Campaign,
    pub sheet: &'a Sheet,
    pub recipes: RecipeColumns<'a>,
    pub outcomes: OutcomeColumns<'a>,
    /// It has the columns that `export` starts with.
    pub is_export: bool,
    /// Why a row without one of our ids cannot be read.
    lack: Option<String>,
    id: Option<usize>,
    status: Option<usize>,
    notes: Notes,
}

impl<'a> Reader<'a> {
    pub fn new(campaign: &'a Campaign, sheet: &'a Sheet) -> Result<Self> {
        let records = campaign.history().records();
        let earlier = records.iter().map(|record| &record.outcomes[..]);
        let outcomes = OutcomeColumns::find(sheet, &campaign.settings().objectives, earlier)?;
        if sheet.is_empty() {
            return Err(sheet.header_fault("there are no rows below the header"));
        }
        let recipes = super::recipe_columns(campaign, sheet, true);
        let mut is_used = vec![false; sheet.titles.len()];
        for &column in recipes.columns.iter().chain(&outcomes.columns).flatten() {
            is_used[column] = true;
        }

        let spare = |name| sheet.column(name).filter(|&column| !is_used[column]);
        let lead @ [id, _, status] = EXPORT_LEAD.map(spare);
        let statuses = Status::ALL.map(|status| status.to_string());
        let is_status = |text: &str| statuses.iter().any(|it| it.eq_ignore_ascii_case(text));
        let is_ours = |column| sheet.texts(column).all(|text| text.is_empty() || is_status(text));
        let is_export = lead.iter().all(Option::is_some) && status.is_some_and(is_ours);
        // A column such as `Sample ID` is the id column if it has our ids. Any column is, if
        // nothing else says which recipe a row is; otherwise it may be a note such as `repeats`.
        let lack = recipes.lack();
        let has_ids = |column: &usize| {
            let is_titled = *column == 0 || sheet.titles[*column].to_lowercase().ends_with("id");
            (is_titled || lack.is_some())
                && !is_used[*column]
                && sheet.texts(*column).any(|text| campaign.history().parse_id(text).is_some())
        };
        let id = id.or_else(|| sheet.used_columns().find(has_ids));
        let block = spare("block").filter(|_| records.iter().any(|record| record.block.is_some()));
        let outside = sheet.titles.iter().position(|title| title == OUTSIDE);
        let own = lead.into_iter().chain([outside]).filter(|_| is_export).chain([id, block]);
        let own =
            own.chain(super::derived_names(campaign).into_iter().map(|name| sheet.column(name)));
        own.flatten().for_each(|column| is_used[column] = true);

        let notes = Notes::new(sheet, sheet.used_columns().filter(|&column| !is_used[column]));
        let status = status.filter(|_| is_export);
        Ok(Self { campaign, sheet, recipes, outcomes, is_export, lack, id, status, notes })
    }

    /// The rows that have one of our ids or a result, and how many have neither.
    pub fn lines(&self) -> Result<(Vec<Line>, usize)> {
        // A usual sheet is read sooner than threads are started.
        let read = |index| self.line(&self.sheet.row(index));
        let rows: Vec<_> = match self.sheet.len() {
            count @ ..2048 => (0..count).map(read).collect(),
            count => (0..count).into_par_iter().map(read).collect(),
        };
        let mut faults = Error::default();
        let lines: Vec<Line> =
            rows.into_iter().filter_map(|line| faults.check(line).flatten()).collect();
        faults.into_result()?;
        let blank = self.sheet.len() - lines.len();
        Ok((lines, blank))
    }

    fn line(&self, row: &Row) -> Result<Option<Line>> {
        let mut cells = self.outcomes.read(row)?;
        let status = self.status.map_or("", |column| row.text(column));
        if status.eq_ignore_ascii_case("failed") {
            let blanks = cells.iter_mut().filter(|cell| **cell == Outcome::Blank);
            blanks.for_each(|cell| *cell = Outcome::Failed(String::new()));
        }
        let has_result = cells.iter().any(|cell| *cell != Outcome::Blank);
        let id_text = self.id.map_or("", |column| row.text(column));
        let named = self.campaign.history().parse_id(id_text);
        let record = self.record(row, id_text, named)?;
        let mut notes = self.notes.read(row);
        let is_new =
            |name: &String| !self.is_export && record.is_none_or(|it| !it.notes.contains_key(name));
        if let Some(name) = self.notes.failure(row).filter(|name| is_new(name))
            && cells.iter().all(|cell| cell.failure().is_none())
        {
            let fault = format!(
                "{} says that it failed, but no result does; \
                 write `failed` in a result cell, or reword the note",
                quoted(name)
            );
            return Err(self.sheet.row_fault(row.number, fault));
        }
        if record.is_none() && (!has_result || status.eq_ignore_ascii_case("excluded")) {
            return Ok(None);
        }
        if record.is_none() {
            self.require_recipe(row, id_text)?;
        }
        if record.is_some_and(|it| it.is_assumed && it.status() == Status::Pending)
            && cells.iter().any(|cell| matches!(cell, Outcome::Number(_)))
        {
            self.require_observed(row)?;
        }
        let values = self.recipes.read(row, record.map(|record| &record.row[..]))?;
        if record.is_none() && !id_text.is_empty() {
            notes.insert(EARLIER_ID.to_owned(), id_text.to_owned());
        }
        let id = record.map(|record| record.id);
        let is_foreign = matches!(named, Some(Named::Namesake | Named::Foreign));
        Ok(Some(Line {
            number: row.number,
            id,
            has_id: id.is_some(),
            beside: None,
            is_foreign,
            row: values,
            cells,
            notes,
        }))
    }

    /// The recipe that a row names. An export may come from an earlier campaign of the same name.
    fn record(&self, row: &Row, id_text: &str, named: Option<Named>) -> Result<Option<&'a Record>> {
        let (history, id) = (&self.campaign.history(), quoted(id_text));
        let fault = match named {
            Some(Named::Recipe(id)) => return self.in_sweep(row, id),
            _ if self.is_export => return Ok(None),
            Some(Named::Namesake) => {
                let fault = format!(
                    "this campaign has no recipe {id}. It is mistyped, \
                     or belongs to another campaign of the same name"
                );
                let remedy = "check the id, the sheet and {dir}, \
                              or clear the id to import the row as earlier work";
                return Err(self.id_fault(row.number, fault).remedy(remedy));
            }
            Some(Named::Bare(number)) => format!(
                "{id} lacks the letters that tell campaigns apart; if it is ours, write {}",
                history.label(number)
            ),
            Some(Named::Foreign) | None => return Ok(None),
        };
        Err(self.id_fault(row.number, fault))
    }

    /// Of the records that share an id, the one at the row's value of the swept variable.
    fn in_sweep(&self, row: &Row, id: Id) -> Result<Option<&'a Record>> {
        let history = self.campaign.history();
        let all = Vec::from_iter(history.sweep_of(id).filter_map(|id| history.get(id)));
        // The file may no longer name the variable that these records were swept over.
        let varying = all.get(1).and_then(|other| {
            (0..other.row.len())
                .find(|&at| other.row[at] != all[0].row[at] && !other.row[at].is_nan())
        });
        let named = self.campaign.settings().conditions.sweep.as_ref().map(|sweep| sweep.0);
        let Some(swept) = named.or(varying).filter(|_| all.len() > 1) else {
            return Ok(all.first().copied());
        };
        let value = self.recipes.columns[swept].and_then(|column| {
            self.sheet.amount(row, column, |value| all.iter().any(|it| it.row[swept] == value)).ok()
        });
        let found = all.iter().find(|record| value.is_some_and(|it| it.value == record.row[swept]));
        let why = || {
            format!(
                "{} has a row for each of {}; write which of them this is",
                history.label(id),
                listed(all.iter().map(|it| it.row[swept]))
            )
        };
        found
            .map(|&record| Some(record))
            .ok_or_else(|| self.recipes.fault(row.number, swept, why()))
    }

    /// Refuses a row that leaves an observed variable at the value that was assumed for it.
    fn require_observed(&self, row: &Row) -> Result<()> {
        let is_missing = |&&input: &&usize| {
            self.recipes.columns[input].is_none_or(|column| sheet::is_blank(row.text(column)))
        };
        let Some(&input) = self.campaign.settings().conditions.observed.iter().find(is_missing)
        else {
            return Ok(());
        };
        let why = "it is observed, and has no value; write what it was during the measurement";
        Err(self.recipes.fault(row.number, input, why.into()))
    }

    fn require_recipe(&self, row: &Row, id_text: &str) -> Result<()> {
        let Some(lack) =
            self.lack.as_deref().or_else(|| self.recipes.is_blank(row).then_some("they are empty"))
        else {
            return Ok(());
        };
        let needs = format!("so it needs a cell for every input, but {lack}");
        Err(match self.id {
            Some(column) if !id_text.is_empty() => {
                let cause = format!("{} {}", quoted(id_text), self.foreign_id());
                self.sheet.fault(
                    row.number,
                    column,
                    format!("{cause}. The row would be earlier work, {needs}"),
                )
            }
            _ if self.recipes.is_blank(row) && (self.id.is_some() || self.lack.is_none()) => {
                self.sheet.row_fault(
                    row.number,
                    "it has a result but no id and no recipe; if it is a summary, delete it",
                )
            }
            _ => self.sheet.header_fault(format!("a row has no id, {needs}")),
        })
    }

    /// A variable's `earlier` value stands in for its column in new rows only until it has had
    /// another.
    pub fn require_varied_inputs(&self) -> Result<()> {
        let history = &self.campaign.history();
        let has_varied = |&(at, earlier): &(usize, f64)| {
            history.records().iter().any(|it| it.row[at] != earlier && !it.row[at].is_nan())
        };
        self.recipes.assumed().find(has_varied).map_or(Ok(()), |(at, _)| {
            let lack = self.sheet.lacks(&[&history.columns()[at].name]);
            Err(self.sheet.header_fault(format!(
                "a new row has no id, so it needs a cell for every input, but {lack}"
            )))
        })
    }

    /// A fault at a row's id.
    pub fn id_fault(&self, row: u32, message: String) -> Error {
        self.sheet.fault(row, self.id.unwrap_or_default(), message)
    }

    fn foreign_id(&self) -> String {
        let example = self.campaign.history().label(1);
        format!(
            "is not an id of this campaign, which look like {example}; it may be another campaign's"
        )
    }

    /// What the user should hear about the columns.
    pub fn notices(&self) -> impl Iterator<Item = Diagnostic> {
        let (sheet, history) = (self.sheet, &self.campaign.history());
        let mut notices =
            [&sheet.notices[..], &self.outcomes.notices[..], &self.notes.notices[..]].concat();
        let objectives =
            self.campaign.settings().objectives.iter().map(|objective| objective.name.as_str());
        let names = objectives.chain(history.columns().iter().map(|column| column.name.as_str()));
        let absent = names.filter(|name| sheet.column(name).is_none()).take(20);
        let near_misses = absent.filter_map(|name| {
            Some(format!("{} is not read as `{name}`", quoted(sheet.likely(name)?)))
        });
        let near_misses = listed(near_misses);
        if !near_misses.is_empty() {
            notices.push(
                Code::Unread.says(format!("{near_misses}; rename the column if it should be.")),
            );
        }
        let is_foreign = |text: &&str| {
            !text.is_empty() && !matches!(history.parse_id(text), Some(Named::Recipe(_)))
        };
        if let Some(foreign) = self.id.and_then(|column| sheet.texts(column).find(is_foreign)) {
            let (foreign, cause) = (quoted(foreign), self.foreign_id());
            notices.push(Code::Doubt.says(format!(
                "{foreign} {cause}. \
                 Such rows go by their amounts, and keep the id as `{EARLIER_ID}`."
            )));
        }
        notices.into_iter()
    }
}
