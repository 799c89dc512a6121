//! `tell`: a sheet of results becomes one journal entry, or none.
//!
//! Rows are read (`lines`), given a recipe (`matching`), compared with what is recorded
//! (`compare`), checked for slips (`doubts`), and turned into answers (`plan`).

mod compare;
mod doubts;
mod lines;
mod matching;
mod notes;
mod plan;
mod rounding;

use std::fmt;
use std::path::Path;

use crate::campaign::{Campaign, Entry};
use crate::config::{RESERVED_NAMES, Value};
use crate::reading::{self, RecipeColumns};
use crate::{Diagnostic, Result};
use diagnostic::wording::counted;
use lines::Reader;
use plan::Plan;
use sheet::{Sheet, Source, Table};

/// What `tell` may do besides adding results.
#[derive(Clone, Copy, Debug, Default, clap::Args, serde::Deserialize, serde::Serialize)]
#[serde(default)]
pub struct TellRequest {
    /// Record recipes as the sheet has them, where they differ from what was asked for
    #[arg(long)]
    pub as_made: bool,
    /// Replace results that are already recorded
    #[arg(long)]
    pub correct: bool,
    /// Keep a new result of a known recipe beside the old one
    #[arg(long)]
    pub replicates: bool,
    /// Accept amounts far outside the space
    #[arg(long)]
    pub outside: bool,
}

/// What a sheet adds to the campaign. Each row is in one of the first six counts.
#[derive(Clone, Debug, Default, serde::Serialize)]
pub struct Told {
    /// Proposed recipes that got their first result.
    pub answered: usize,
    /// Rows of earlier work, which got new ids.
    pub imported: usize,
    /// Recipes that got a further outcome, a note or other amounts.
    pub amended: usize,
    /// Recipes whose recorded result was replaced.
    pub corrected: usize,
    /// Rows that were recorded already.
    pub known: usize,
    /// Rows with no result.
    pub blank: usize,
    /// How many of the new results are failures.
    pub failed: usize,
    /// A row per recipe that changes: its `row` in the sheet, `id`, `change` and outcomes.
    #[serde(skip)]
    pub changes: Table,
    /// What was passed over, kept as notes, lies outside the space, or may be a slip.
    #[serde(skip)]
    pub notices: Vec<Diagnostic>,
}

impl fmt::Display for Told {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let kinds = [
            (self.answered, "answered"),
            (self.imported, "imported"),
            (self.amended, "amended"),
            (self.corrected, "corrected"),
            (self.known, "already recorded"),
            (self.blank, "without a result"),
        ];
        let rows = kinds.iter().map(|(count, _)| count).sum();
        let parts = kinds
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, kind)| format!("{count} {kind}"));
        let failed =
            if self.failed > 0 { format!(" ({} failed)", self.failed) } else { String::new() };
        write!(
            formatter,
            "{}{failed}: {}",
            counted(rows, "row"),
            parts.collect::<Vec<_>>().join(", ")
        )
    }
}

/// Records the results in a sheet, all or nothing. It fits no model.
pub fn tell<'a>(
    campaign: &mut Campaign,
    source: impl Into<Source<'a>>,
    request: &TellRequest,
) -> Result<Told> {
    let source = source.into();
    let Plan { answers, told } = plan_tell(campaign, source, request)?;
    if !answers.is_empty() {
        campaign.record(Entry::Told { source: source_name(source), answers })?;
    }
    Ok(told)
}

/// What [`tell()`] would do. Nothing is recorded.
pub fn preview_tell<'a>(
    campaign: &Campaign,
    source: impl Into<Source<'a>>,
    request: &TellRequest,
) -> Result<Told> {
    plan_tell(campaign, source.into(), request).map(|plan| plan.told)
}

fn plan_tell(campaign: &Campaign, source: Source, request: &TellRequest) -> Result<Plan> {
    campaign.guard_oracle()?;
    let sheet = open_results(campaign, source)?;
    let reader = Reader::new(campaign, &sheet)?;
    let (mut lines, blank) = reader.lines()?;
    let file = (!matches!(source, Source::Table(_))).then(|| source_name(source));
    if request.replicates {
        matching::split_replicates(campaign, &mut lines);
    }
    let matching_notices = matching::assign(campaign, &mut lines, file.as_deref(), request);
    if lines.iter().any(|line| line.id.is_none()) {
        reader.require_varied_inputs()?;
    }
    let doubts = doubts::doubts(&reader, &lines);
    let mut plan = Plan::new(&reader, lines, request)?;
    plan.told.notices.extend(doubts);
    plan.told.blank += blank;
    plan.told.notices.splice(0..0, reader.notices().chain(matching_notices));
    Ok(plan)
}

/// The columns of our sheets that are worked out, and so never read.
fn derived_names(campaign: &Campaign) -> Vec<&str> {
    let settings = campaign.settings();
    let own = [
        settings.budget.plate.map(|_| crate::export::WELL),
        settings.references.first().map(|_| crate::export::REFERENCE),
    ];
    settings.computed.iter().map(|it| &*it.name).chain(own.into_iter().flatten()).collect()
}

fn open_results(campaign: &Campaign, source: Source) -> Result<Sheet> {
    let expected = reading::results(
        &campaign.settings().objectives,
        &[&RESERVED_NAMES[..], &derived_names(campaign)].concat(),
        campaign.history().columns(),
    );
    Sheet::open(source, &expected.spelled(&campaign.settings().spellings))
}

/// Whether a file is an export of this campaign to which nobody has added anything.
pub(super) fn is_spent_export(campaign: &Campaign, path: &Path) -> bool {
    let is_spent = |sheet: Sheet| {
        let reader = Reader::new(campaign, &sheet).ok()?;
        let (lines, blank) = reader.lines().ok()?;
        let is_plain = reader.is_export && sheet.notices.is_empty() && blank == 0;
        let plan = (is_plain && lines.iter().all(|line| line.id.is_some()))
            .then(|| Plan::new(&reader, lines, &TellRequest::default()).ok())??;
        Some(plan.answers.is_empty())
    };
    open_results(campaign, path.into()).ok().and_then(is_spent).unwrap_or(false)
}

/// The input columns of a sheet. One from before a variable was added, or after one was dropped,
/// lacks it.
pub(super) fn recipe_columns<'a>(
    campaign: &'a Campaign,
    sheet: &'a Sheet,
    for_results: bool,
) -> RecipeColumns<'a> {
    let columns = campaign.history().columns();
    let earlier = campaign.settings().earlier.iter().zip(columns).map(|(earlier, column)| {
        match (earlier.as_ref().filter(|_| for_results)?, &column.kind) {
            (Value::Number(value), _) => Some(*value),
            (Value::Label(label), ga::Kind::Label { choices }) => {
                choices.iter().position(|choice| choice == label).map(|index| index as f64)
            }
            (Value::Label(_), _) => None,
        }
    });
    let mut defaults: Vec<_> = earlier.collect();
    defaults.resize(campaign.settings().space.columns().len(), None);
    if !for_results {
        let swept = campaign.settings().conditions.sweep.as_ref().map(|sweep| sweep.0);
        for (column, value) in campaign.conditions().standard {
            if Some(column) != swept {
                defaults[column] = Some(value);
            }
        }
    }
    defaults.extend(campaign.history().dropped_values().iter().copied().map(Some));
    RecipeColumns::find(sheet, &campaign.settings().space, columns, defaults)
}

/// What the journal calls a sheet. No folder is in it, since a campaign moves between machines.
fn source_name(source: Source) -> String {
    match source {
        Source::File { path, worksheet } | Source::Bytes { path, worksheet, .. } => {
            let file = path.file_name().unwrap_or_default().to_string_lossy();
            worksheet.map_or_else(|| file.to_string(), |worksheet| format!("{file} [{worksheet}]"))
        }
        Source::Table(_) => "a table".to_owned(),
    }
}
