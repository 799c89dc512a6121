//! Taking a sheet's rows through the model, a chunk at a time.

use std::ops::Range;

use ga::Kind;
use rayon::prelude::*;

use super::{Predicted, forecast_names};
use crate::campaign::{Campaign, Status};
use crate::reading::{RecipeColumns, slip};
use crate::{Error, Result};
use control::Models;
use sheet::{Cell, Lines, Row, Sheet, Style, Table};

/// Rows are read, predicted and written this many at a time,
/// so that memory does not grow with the sheet.
const CHUNK: usize = 4096;

/// A sheet that has the inputs, and a campaign that has results.
pub(super) struct Prediction<'a> {
    campaign: &'a Campaign,
    recipes: RecipeColumns<'a>,
    /// The columns that are copied, each with the input that it holds. Earlier predictions are not.
    copied: Vec<(usize, Option<usize>)>,
}

/// Some consecutive rows.
pub(super) struct Chunk<'a> {
    rows: Vec<Row<'a>>,
    recipes: Vec<Vec<f64>>,
    /// A column per added name; empty for an objective that has no result.
    forecasts: Vec<Vec<f64>>,
}

impl Chunk<'_> {
    fn forecast_cells(&self, index: usize) -> impl Iterator<Item = Cell> {
        self.forecasts
            .iter()
            .map(move |column| column.get(index).map_or(Cell::Empty, |&value| value.into()))
    }
}

impl<'a> Prediction<'a> {
    pub fn new(campaign: &'a Campaign, sheet: &'a Sheet) -> Result<Self> {
        campaign.guard_reading()?;
        let recipes = crate::tell::recipe_columns(campaign, sheet, false).complete()?;
        if campaign.history().with_status(Status::Done).next().is_none() {
            return Err(Error::input("there are no results to predict from")
                .remedy("record some with <tell>"));
        }
        let added = forecast_names(campaign);
        let copied = sheet.used_columns().filter(|&column| !added.contains(&sheet.titles[column]));
        let copied = copied
            .map(|column| (column, recipes.columns.iter().position(|&it| it == Some(column))))
            .collect();
        Ok(Self { campaign, recipes, copied })
    }

    pub fn without_copies(mut self) -> Self {
        self.copied.clear();
        self
    }

    pub fn header(&self) -> Table {
        let inputs = self.campaign.history().columns();
        let copied =
            self.copied.iter().map(|&(column, input)| match input.map(|input| &inputs[input]) {
                Some(ga::Column { name, kind: Kind::Label { .. }, .. }) => {
                    (name.clone(), Style::Text)
                }
                Some(input) => (input.name.clone(), Style::Plain),
                None => (self.recipes.sheet.titles[column].clone(), Style::Plain),
            });
        let added = forecast_names(self.campaign).into_iter().map(|name| (name, Style::Plain));
        Table::new(copied.chain(added))
    }

    /// The whole result, in memory.
    pub fn table(&self) -> Result<Predicted> {
        let mut rows = Vec::with_capacity(self.recipes.sheet.len());
        let keep = |cells| {
            rows.extend(cells);
            Ok(())
        };
        let mut predicted = self.run(|chunk| self.cells(chunk), keep)?;
        predicted.table.rows = rows;
        Ok(predicted)
    }

    /// Renders chunks on all threads, and hands them to `keep` in order.
    pub fn run<T: Send>(
        &self,
        render: impl Fn(&Chunk) -> T + Sync,
        mut keep: impl FnMut(T) -> Result<()>,
    ) -> Result<Predicted> {
        let (campaign, sheet) = (self.campaign, self.recipes.sheet);
        let chunks: Vec<_> =
            (0..sheet.len()).step_by(CHUNK).map(|at| at..sheet.len().min(at + CHUNK)).collect();
        // Most faults show in the first rows, and should not wait for the fit.
        self.read(0..sheet.len().min(256))?;
        campaign.library()?;
        let models = campaign.models()?;

        let mut first_slip = None;
        for group in chunks.chunks(2 * rayon::current_num_threads()) {
            let work = |range: &Range<usize>| {
                self.chunk(range.clone(), models).map(|it| (render(&it), self.slip(&it)))
            };
            for done in group.par_iter().map(work).collect::<Vec<_>>() {
                let (rendered, slip) = done?;
                first_slip = first_slip.or(slip);
                keep(rendered)?;
            }
        }
        let mut notices = sheet.notices.clone();
        let far_out = |slip: Error| {
            slip.coded(crate::Code::Outside)
                .remedy("The model knows nothing that far out.")
                .diagnostics
        };
        notices.extend(first_slip.into_iter().flat_map(far_out));
        Ok(Predicted { table: self.header(), rows: sheet.len(), notices })
    }

    fn read(&self, range: Range<usize>) -> Result<Chunk<'a>> {
        let rows: Vec<Row> = range.map(|index| self.recipes.sheet.row(index)).collect();
        let mut faults = Error::default();
        let recipes =
            rows.iter().filter_map(|row| faults.check(self.recipes.read(row, None))).collect();
        faults.into_result().map(|()| Chunk { rows, recipes, forecasts: Vec::new() })
    }

    fn chunk(&self, range: Range<usize>, models: &Models) -> Result<Chunk<'a>> {
        let chunk = self.read(range)?;
        let mut rows = std::borrow::Cow::Borrowed(&chunk.recipes);
        // Every row is predicted as a full measurement, whichever fidelity it names.
        if let Some(column) = self.campaign.settings().conditions.fidelity {
            rows.to_mut().iter_mut().for_each(|row| row[column] = 0.0);
        }
        let forecasts = models.predict(&rows).into_iter();
        let forecasts = forecasts
            .flat_map(|it| it.map_or_else(Default::default, |it| [it.mean, it.sd]))
            .collect();
        Ok(Chunk { forecasts, ..chunk })
    }

    fn slip(&self, chunk: &Chunk) -> Option<Error> {
        let (space, columns) = (&self.campaign.settings().space, self.campaign.history().columns());
        chunk.rows.iter().zip(&chunk.recipes).find_map(|(row, recipe)| {
            slip(space, columns, recipe)
                .map(|(input, cause)| self.recipes.fault(row.number, input, cause))
        })
    }

    fn cells(&self, chunk: &Chunk) -> Vec<Vec<Cell>> {
        let inputs = self.campaign.history().columns();
        let cells = |(index, (row, recipe)): (usize, (&Row, &Vec<f64>))| {
            let copied = self.copied.iter().map(|&(column, input)| match input {
                Some(input) => crate::reading::cell(&inputs[input], recipe[input]),
                None => row.field(column).into(),
            });
            copied.chain(chunk.forecast_cells(index)).collect()
        };
        chunk.rows.iter().zip(&chunk.recipes).enumerate().map(cells).collect()
    }

    pub fn text(&self, chunk: &Chunk, separator: u8) -> Vec<u8> {
        let (inputs, mut lines) = (self.campaign.history().columns(), Lines::new(separator));
        for (index, (row, recipe)) in chunk.rows.iter().zip(&chunk.recipes).enumerate() {
            for &(column, input) in &self.copied {
                let text = row.text(column);
                // Copying a number is several times quicker than printing it.
                let is_respelled = |&input: &usize| {
                    !matches!(inputs[input].kind, Kind::Label { .. })
                        && text.parse() != Ok(recipe[input])
                };
                match input.filter(is_respelled) {
                    Some(input) => lines.cell(&recipe[input].into()),
                    None => lines.text(text),
                }
            }
            chunk.forecast_cells(index).for_each(|cell| lines.cell(&cell));
            lines.end_row();
        }
        lines.into_bytes()
    }
}
