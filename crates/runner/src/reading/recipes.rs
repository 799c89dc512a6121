//! The input cells of a sheet, as rows of a space.

use std::sync::OnceLock;

use ga::{Column, Kind, Space};
use rustc_hash::FxHashMap;

use crate::{Error, Result};
use sheet::{Row, Sheet};

/// Where a sheet has the variables and components.
pub(crate) struct RecipeColumns<'a> {
    pub sheet: &'a Sheet,
    space: &'a Space,
    /// The space's columns, perhaps with more choices, then any that it no longer has.
    inputs: &'a [Column],
    /// By input.
    pub columns: Vec<Option<usize>>,
    /// By input: its value if the sheet has no column for it.
    defaults: Vec<Option<f64>>,
    /// By input: the index of each choice.
    choices: Vec<FxHashMap<&'a str, usize>>,
    /// By input: whether some percent cell fits its range only as a share.
    has_shares: Vec<OnceLock<bool>>,
}

impl<'a> RecipeColumns<'a> {
    pub fn find(
        sheet: &'a Sheet,
        space: &'a Space,
        inputs: &'a [Column],
        mut defaults: Vec<Option<f64>>,
    ) -> Self {
        defaults.resize(inputs.len(), None);
        let indices =
            |input: &'a Column| input.choices().iter().map(String::as_str).zip(0..).collect();
        let columns = inputs.iter().map(|input| sheet.column(&input.name)).collect();
        Self {
            sheet,
            space,
            inputs,
            columns,
            defaults,
            has_shares: vec![OnceLock::new(); inputs.len()],
            choices: inputs.iter().map(indices).collect(),
        }
    }

    /// Why the sheet cannot spell out a whole recipe, if it cannot.
    pub fn lack(&self) -> Option<String> {
        let absent = (0..self.inputs.len())
            .filter(|&at| self.columns[at].is_none() && self.defaults[at].is_none());
        let names: Vec<&str> = absent.map(|at| self.inputs[at].name.as_str()).collect();
        (!names.is_empty()).then(|| self.sheet.lacks(&names))
    }

    /// The variables of today that the sheet has no column for, with the value that stands in.
    pub fn assumed(&self) -> impl Iterator<Item = (usize, f64)> {
        let absent = (0..self.space.columns().len()).filter(|&at| self.columns[at].is_none());
        absent.filter_map(|at| Some((at, self.defaults[at]?)))
    }

    /// The columns in which a row gives a value to a variable that is switched off in its `recipe`.
    pub fn switched_off(&self, row: &Row, recipe: &[f64]) -> impl Iterator<Item = usize> {
        let off = (0..recipe.len()).filter(|&input| recipe[input].is_nan());
        off.filter_map(|input| {
            let column = self.columns[input]?;
            let value = self.cell(row, column, input, None).ok().filter(|it| !it.is_nan())?;
            (value != 0.0 || matches!(self.inputs[input].kind, Kind::Label { .. }))
                .then_some(column)
        })
    }

    /// Refuses a sheet that cannot spell out a whole recipe.
    pub fn complete(self) -> Result<Self> {
        self.lack().map(|lack| self.sheet.header_fault(lack)).map_or(Ok(self), Err)
    }

    /// Whether a row has nothing in any input column.
    pub fn is_blank(&self, row: &Row) -> bool {
        self.columns.iter().flatten().all(|&column| row.text(column).is_empty())
    }

    /// The recipe in a row. Where the row is silent, it is the `planned` one.
    pub fn read(&self, row: &Row, planned: Option<&[f64]>) -> Result<Vec<f64>> {
        if let Some(planned) = planned.filter(|_| self.is_blank(row)) {
            return Ok(planned.to_vec());
        }
        let mut values = Vec::with_capacity(self.inputs.len());
        for (input, column) in self.columns.iter().enumerate() {
            let planned = planned.map(|planned| planned[input]);
            values.push(match *column {
                Some(column) => self
                    .cell(row, column, input, planned)
                    .map_err(|why| self.fault(row.number, input, why))?,
                None => planned.or(self.defaults[input]).unwrap_or(f64::NAN),
            });
        }
        // A recorded recipe stays as it is, though the file's conditions may have changed since.
        if planned
            .is_some_and(|planned| planned.iter().zip(&values).all(|(a, b)| a.total_cmp(b).is_eq()))
        {
            return Ok(values);
        }
        let current = self.space.columns();
        for (input, column) in current.iter().enumerate() {
            if column.conditional && !self.space.is_on(input, &values[..current.len()]) {
                values[input] = f64::NAN;
            } else if values[input].is_nan() {
                let why = "the recipe has no value here; fill it in, \
                           or delete the row if it is no recipe";
                return Err(self.fault(row.number, input, why.to_owned()));
            }
        }
        Ok(values)
    }

    /// A fault at an input's cell, or in its row if the sheet has no such column.
    pub fn fault(&self, row: u32, input: usize, why: String) -> Error {
        match self.columns[input] {
            Some(column) => self.sheet.fault(row, column, why),
            None => self.sheet.row_fault(row, format!("`{}`: {why}", self.inputs[input].name)),
        }
    }

    fn cell(
        &self,
        row: &Row,
        column: usize,
        input: usize,
        planned: Option<f64>,
    ) -> Result<f64, String> {
        let text = row.text(column);
        if let Some(&index) = self.choices[input].get(text) {
            return Ok(index as f64);
        }
        let Column { kind, conditional, .. } = &self.inputs[input];
        let is_blank = sheet::is_blank(text) || *conditional && sheet::is_vacant(text);
        match kind {
            Kind::Component { .. } if is_blank => Ok(0.0),
            _ if is_blank => Ok(planned.unwrap_or(f64::NAN)),
            Kind::Label { choices } => {
                sheet::choice(text, choices, planned.map(|index| index as usize))
                    .map(|index| index as f64)
                    .map_err(|why| match self.sheet.garbles(text) {
                        Some(doubt) => format!("{why}; but {doubt}"),
                        None => why,
                    })
            }
            Kind::Component { total, .. } => {
                let amount =
                    self.sheet.amount(row, column, |value| (0.0..=*total).contains(&value))?;
                let is_share = amount.percent && *total == 1.0;
                Ok(if is_share {
                    amount.share()
                } else {
                    with_point(amount.value, planned, *total)
                })
            }
            Kind::Number { min, max, .. } => {
                let inside = |value| (*min..=*max).contains(&value);
                let amount = self.sheet.amount(row, column, inside)?;
                // A range that goes past 1 is in percent; one that does not may be either.
                if !amount.percent || *max > 1.0 {
                    return Ok(with_point(amount.value, planned, min.abs().max(max.abs())));
                }
                let (shown, share) = (amount.value, amount.share());
                let exceeds = |row: Row| {
                    self.sheet
                        .amount(&row, column, inside)
                        .is_ok_and(|it| it.percent && it.value > *max)
                };
                if !inside(shown)
                    || shown == 0.0
                    || *self.has_shares[input].get_or_init(|| self.sheet.rows().any(exceeds))
                {
                    Ok(share)
                } else if inside(share) {
                    Err(format!(
                        "`{text}` may mean {shown} or {share}; write it without the percent sign"
                    ))
                } else {
                    Ok(shown)
                }
            }
        }
    }
}

/// A spreadsheet that expects decimal commas opens our 111.784 as 111784. That is the planned
/// amount, if it is too far past the `largest` for anyone to have made it.
fn with_point(told: f64, planned: Option<f64>, largest: f64) -> f64 {
    let lost_point = |planned: &f64| {
        let text = planned.to_string();
        text.split_once('.').is_some_and(|(whole, decimals)| {
            decimals.len() >= 3 && format!("{whole}{decimals}").parse() == Ok(told)
        })
    };
    planned
        .filter(|planned| told.abs() > 2.0 * largest && planned.abs() >= 1.0)
        .filter(lost_point)
        .unwrap_or(told)
}
