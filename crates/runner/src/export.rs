//! Recipes as tables: the batch sheet, and everything that the campaign knows.

use ga::Kind;
use indexmap::IndexSet;

use crate::campaign::{Campaign, Record, Status};
use sheet::{Cell, Style, Table};

/// The columns that come before the inputs in an export.
pub(super) const EXPORT_LEAD: [&str; 3] = ["id", "batch", "status"];
/// The column of an export that says why today's file would not allow a recipe.
pub(super) const OUTSIDE: &str = "outside the space";
/// Added to the name of a note that one of the export's own columns has too.
pub(super) const NOTE_SUFFIX: &str = " (note)";

/// Every recipe: `id`, `batch`, `status`, inputs, objectives, then `block` and notes if there are any.
pub fn export(campaign: &Campaign) -> Table {
    let records = campaign.history().records();
    let has_blocks = records.iter().any(|record| record.block.is_some());
    let notes: IndexSet<&String> = records.iter().flat_map(|record| record.notes.keys()).collect();
    let lead = EXPORT_LEAD.map(|name| (name.to_owned(), Style::Plain));
    let width = campaign.history().columns().len();
    let mut columns: Vec<_> = lead.into_iter().chain(recipe_headings(campaign, width)).collect();
    columns.extend(has_blocks.then(|| ("block".to_owned(), Style::Plain)));
    let has_outside = records.iter().any(|record| record.outside);
    columns.extend(has_outside.then(|| (OUTSIDE.to_owned(), Style::Plain)));
    for note in &notes {
        let is_taken = columns.iter().any(|(name, _)| name == *note);
        columns.push((format!("{note}{}", if is_taken { NOTE_SUFFIX } else { "" }), Style::Plain));
    }

    let mut table = Table::new(columns);
    for record in records {
        let mut cells = Vec::with_capacity(table.columns.len());
        cells.push(campaign.history().label(record.id).into());
        cells.extend([Cell::Number(record.batch as f64), record.status().to_string().into()]);
        cells.extend(recipe_cells(campaign, record, width));
        cells.extend(has_blocks.then(|| block_cell(record)));
        cells.extend(has_outside.then(|| match record.outside {
            true => campaign.violations(&record.row).join("; ").into(),
            false => Cell::Empty,
        }));
        cells.extend(
            notes.iter().map(|name| {
                record.notes.get(*name).map_or(Cell::Empty, |note| note.as_str().into())
            }),
        );
        table.rows.push(cells);
    }
    table
}

/// The batch sheet of all recipes that are still pending.
pub fn export_pending(campaign: &Campaign) -> Table {
    batch_sheet(campaign, &campaign.history().with_status(Status::Pending).collect::<Vec<_>>())
}

/// What the laboratory works from: `id`, `block` if any, inputs, and a column per objective.
pub fn batch_sheet(campaign: &Campaign, records: &[&Record]) -> Table {
    let has_blocks = records.iter().any(|record| record.block.is_some());
    // A recipe that was proposed before a column was dropped is still to be made with it.
    let current = campaign.settings().space.columns().len();
    let uses_dropped = |record: &&Record| {
        let mut cells = record.row[current..].iter().zip(campaign.history().dropped_values());
        cells.any(|(value, absent)| !value.is_nan() && value != absent)
    };
    let width =
        if records.iter().any(uses_dropped) { campaign.history().columns().len() } else { current };

    let block = has_blocks.then(|| ("block".to_owned(), Style::Plain));
    let lead = [("id".to_owned(), Style::Text)].into_iter().chain(block);
    let mut table = Table::new(lead.chain(recipe_headings(campaign, width)));
    for record in records {
        let id = Cell::Text(campaign.history().label_of(record));
        let lead = [id].into_iter().chain(has_blocks.then(|| block_cell(record)));
        table.rows.push(lead.chain(recipe_cells(campaign, record, width)).collect());
    }
    table
}

/// The first `width` inputs, then the objectives.
fn recipe_headings(campaign: &Campaign, width: usize) -> impl Iterator<Item = (String, Style)> {
    let space = &campaign.settings().space;
    let inputs = campaign.history().columns()[..width].iter().enumerate().map(|(at, column)| {
        let style = match column.kind {
            Kind::Label { .. } => Style::Text,
            _ if at < space.columns().len() => Style::Amount { decimals: space.decimals(at) },
            _ => Style::Plain,
        };
        (column.name.clone(), style)
    });
    inputs.chain(
        campaign
            .settings()
            .objectives
            .iter()
            .map(|objective| (objective.name.clone(), Style::Result)),
    )
}

fn recipe_cells<'a>(
    campaign: &'a Campaign,
    record: &'a Record,
    width: usize,
) -> impl Iterator<Item = Cell> + 'a {
    let value = |at| record.row.get(at).copied().unwrap_or(f64::NAN);
    let inputs = campaign.history().columns()[..width].iter().enumerate();
    let inputs = inputs.map(move |(at, column)| crate::reading::cell(column, value(at)));
    inputs.chain(record.outcomes.iter().map(|&outcome| outcome.into()))
}

fn block_cell(record: &Record) -> Cell {
    record.block.map_or(Cell::Empty, |block| Cell::Number(block as f64))
}
