//! Inputs that a sheet spells in other columns than their own: a choice as flags of 0 and 1, and a
//! mixture as slots that name its components. They become further columns of the sheet.

use rustc_hash::FxHashMap;

use super::Cell;
use super::grid::{Grid, Row};
use super::label::{self, appearance};
use super::read::Sheet;
use diagnostic::{Error, Result};

/// Another way to spell some inputs, by the titles of the sheet's columns.
#[derive(Clone, Debug, PartialEq)]
pub enum Spelling {
    /// A column for each choice, of which one is 1.
    Flags { name: String, choices: Vec<String>, flags: Vec<String> },
    /// Columns that each name a component, and perhaps a column with each one's amount.
    Slots { components: Vec<String>, slots: Vec<String>, amounts: Vec<String> },
}

impl Spelling {
    /// The titles of the columns that are read.
    pub(crate) fn titles(&self) -> impl Iterator<Item = &String> {
        match self {
            Self::Flags { flags, .. } => flags.iter().chain(&[]),
            Self::Slots { slots, amounts, .. } => slots.iter().chain(amounts),
        }
    }

    fn inputs(&self) -> &[String] {
        match self {
            Self::Flags { name, .. } => std::slice::from_ref(name),
            Self::Slots { components, .. } => components,
        }
    }

    /// A row's cell for each input, given the column of each title.
    fn read(&self, sheet: &Sheet, row: &Row, columns: &[usize]) -> Result<Vec<Cell>> {
        let number = |column| match label::is_vacant(row.text(column)) {
            true => Ok(0.0),
            false => (sheet.amount(row, column, |_| true).map(|amount| amount.value))
                .map_err(|why| sheet.fault(row.number, column, why)),
        };
        if columns.iter().all(|&column| row.text(column).is_empty()) {
            return Ok(Vec::new());
        }
        match self {
            Self::Flags { name, choices, .. } => {
                let flags = columns.iter().map(|&it| number(it)).collect::<Result<Vec<_>>>()?;
                let mut set = choices.iter().zip(flags).filter(|(_, flag)| *flag != 0.0);
                match (set.next(), set.next()) {
                    (Some((choice, 1.0)), None) => Ok(vec![choice.as_str().into()]),
                    _ => Err(sheet
                        .row_fault(row.number, format!("exactly one flag of `{name}` must be 1"))),
                }
            }
            Self::Slots { components, slots, .. } => {
                let places: FxHashMap<_, _> =
                    components.iter().map(|it| appearance(it)).zip(0..).collect();
                let mut sums = vec![0.0; components.len()];
                for (slot, &column) in columns[..slots.len()].iter().enumerate() {
                    let text = row.text(column);
                    let place = match places.get(&appearance(text)) {
                        Some(&place) => place,
                        None if label::is_vacant(text) => continue,
                        None => label::choice(text, components, None)
                            .map_err(|why| sheet.fault(row.number, column, why))?,
                    };
                    sums[place] +=
                        columns.get(slots.len() + slot).map_or(Ok(1.0), |&it| number(it))?;
                }
                Ok(sums.into_iter().map(Cell::Number).collect())
            }
        }
    }
}

impl Sheet {
    /// Adds the inputs that this sheet spells so, unless it has a column of their own.
    pub(crate) fn respell(&mut self, spelling: &Spelling) -> Result<()> {
        let columns: Option<Vec<usize>> =
            spelling.titles().map(|title| self.column(title)).collect();
        let is_needed = spelling.inputs().iter().any(|input| self.column(input).is_none());
        let Some(columns) = columns.filter(|_| is_needed) else {
            return Ok(());
        };
        let (width, mut faults) = (self.titles.len(), Error::default());
        let mut grid = self.grid.emptied();
        let mut data = self.data.iter().peekable();
        for index in 0..self.grid.len() {
            let row = self.grid.row_as_shown(index, self.header_row);
            let cells = data
                .next_if_eq(&&(index as u32))
                .and_then(|_| faults.check(spelling.read(self, &row, &columns)));
            Grid::put_row(&mut grid, &row, width, &cells.unwrap_or_default())
                .map_err(|limit| super::read::fault_in(&self.name, limit))?;
        }
        faults.into_result()?;
        self.titles.extend_from_slice(spelling.inputs());
        self.columns.extend(spelling.inputs().iter().cloned().zip(width..));
        grid.filled.resize(self.titles.len(), true);
        (self.grid, self.marks) = (grid, Default::default());
        Ok(())
    }
}
