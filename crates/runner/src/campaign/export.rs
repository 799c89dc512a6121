//! Recipes as tables: the batch sheet, and everything that the campaign knows.

use std::path::Path;

use ga::Kind;
use indexmap::IndexSet;

use super::{Campaign, Record, Status};
use crate::Result;
use crate::sheet::{self, Cell, Overwrite, Style, Table};

/// The columns that come before the inputs in an export.
pub(super) const EXPORT_LEAD: [&str; 3] = ["id", "batch", "status"];
/// The column of an export that says why today's file would not allow a recipe.
pub(super) const OUTSIDE: &str = "outside the space";
/// Added to the name of a note that one of the export's own columns has too.
pub(super) const NOTE_SUFFIX: &str = " (note)";

impl Campaign {
    /// Every recipe: `id`, `batch`, `status`, inputs, objectives, then `block` and notes if there are any.
    pub fn export(&self) -> Table {
        let records = self.history.records();
        let has_blocks = records.iter().any(|record| record.block.is_some());
        let notes: IndexSet<&String> =
            records.iter().flat_map(|record| record.notes.keys()).collect();
        let lead = EXPORT_LEAD.map(|name| (name.to_owned(), Style::Plain));
        let width = self.history.columns().len();
        let mut columns: Vec<_> = lead.into_iter().chain(self.recipe_headings(width)).collect();
        columns.extend(has_blocks.then(|| ("block".to_owned(), Style::Plain)));
        let has_outside = records.iter().any(|record| record.outside);
        columns.extend(has_outside.then(|| (OUTSIDE.to_owned(), Style::Plain)));
        for note in &notes {
            let is_taken = columns.iter().any(|(name, _)| name == *note);
            columns
                .push((format!("{note}{}", if is_taken { NOTE_SUFFIX } else { "" }), Style::Plain));
        }

        let mut table = Table::new(columns);
        for record in records {
            let mut cells = Vec::with_capacity(table.columns.len());
            cells.push(self.history.label(record.id).into());
            cells.extend([Cell::Number(record.batch as f64), record.status().to_string().into()]);
            cells.extend(self.recipe_cells(record, width));
            cells.extend(has_blocks.then(|| block_cell(record)));
            cells.extend(has_outside.then(|| match record.outside {
                true => self.violations(&record.row).join("; ").into(),
                false => Cell::Empty,
            }));
            cells.extend(notes.iter().map(|name| {
                record.notes.get(*name).map_or(Cell::Empty, |note| note.as_str().into())
            }));
            table.rows.push(cells);
        }
        table
    }

    /// The batch sheet of all recipes that are still pending.
    pub fn export_pending(&self) -> Table {
        self.batch_sheet(&self.history.with_status(Status::Pending).collect::<Vec<_>>())
    }

    /// Writes a table of [`Self::export`] or [`Self::export_pending`].
    /// An earlier export with nothing in it that the journal lacks is replaced in any case.
    pub fn write_export(&self, table: &Table, path: &Path, overwrite: Overwrite) -> Result<()> {
        super::protect(&self.settings, path)?;
        let may_replace =
            overwrite == Overwrite::Force || (path.is_file() && self.is_spent_export(path));
        sheet::write(table, path, Overwrite::forced(may_replace))
    }

    /// What the laboratory works from: `id`, `block` if any, inputs, and a column per objective.
    pub fn batch_sheet(&self, records: &[&Record]) -> Table {
        let has_blocks = records.iter().any(|record| record.block.is_some());
        // A recipe that was proposed before a column was dropped is still to be made with it.
        let current = self.settings.space.columns().len();
        let uses_dropped = |record: &&Record| {
            let mut cells = record.row[current..].iter().zip(self.history.dropped_values());
            cells.any(|(value, absent)| !value.is_nan() && value != absent)
        };
        let width =
            if records.iter().any(uses_dropped) { self.history.columns().len() } else { current };

        let block = has_blocks.then(|| ("block".to_owned(), Style::Plain));
        let lead = [("id".to_owned(), Style::Text)].into_iter().chain(block);
        let mut table = Table::new(lead.chain(self.recipe_headings(width)));
        for record in records {
            let id = Cell::Text(self.history.label_of(record));
            let lead = [id].into_iter().chain(has_blocks.then(|| block_cell(record)));
            table.rows.push(lead.chain(self.recipe_cells(record, width)).collect());
        }
        table
    }

    /// The first `width` inputs, then the objectives.
    fn recipe_headings(&self, width: usize) -> impl Iterator<Item = (String, Style)> {
        let space = &self.settings.space;
        let inputs = self.history.columns()[..width].iter().enumerate().map(|(at, column)| {
            let style = match column.kind {
                Kind::Label { .. } => Style::Text,
                _ if at < space.columns().len() => Style::Amount { decimals: space.decimals(at) },
                _ => Style::Plain,
            };
            (column.name.clone(), style)
        });
        inputs.chain(
            self.settings
                .objectives
                .iter()
                .map(|objective| (objective.name.clone(), Style::Result)),
        )
    }

    fn recipe_cells<'a>(
        &'a self,
        record: &'a Record,
        width: usize,
    ) -> impl Iterator<Item = Cell> + 'a {
        let value = |at| record.row.get(at).copied().unwrap_or(f64::NAN);
        let inputs = self.history.columns()[..width].iter().enumerate();
        let inputs = inputs.map(move |(at, column)| Cell::of_input(column, value(at)));
        inputs.chain(record.outcomes.iter().map(|&outcome| outcome.into()))
    }
}

fn block_cell(record: &Record) -> Cell {
    record.block.map_or(Cell::Empty, |block| Cell::Number(block as f64))
}
