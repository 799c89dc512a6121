//! A table in memory: what `ask`, `export` and `predict` give,
//! and what `tell` takes besides a file.

use std::fmt;

/// One value of a [`Table`].
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[serde(untagged)]
pub enum Cell {
    /// Nothing: not measured, or switched off.
    Empty,
    /// A finite number.
    Number(f64),
    /// Text, even where it looks like a number or a formula.
    Text(String),
}

/// NaN, which stands for "no value" in a row of numbers, becomes [`Cell::Empty`].
impl From<f64> for Cell {
    fn from(value: f64) -> Self {
        if value.is_nan() { Cell::Empty } else { Cell::Number(value) }
    }
}

impl From<&str> for Cell {
    fn from(text: &str) -> Self {
        Cell::Text(text.to_owned())
    }
}

impl From<String> for Cell {
    fn from(text: String) -> Self {
        Cell::Text(text)
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Cell::Empty => f.pad(""),
            Cell::Number(value) => value.fmt(f),
            Cell::Text(text) => f.pad(text),
        }
    }
}

/// How a column looks in a workbook.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// The spreadsheet's own default.
    #[default]
    Plain,
    /// Ids and labels, which stay text when they are retyped.
    Text,
    /// Amounts to dose.
    Amount {
        /// Decimal places to show; `None` shows as many as each amount has.
        decimals: Option<usize>,
    },
    /// Cells for the laboratory to fill in.
    Result,
}

/// Named columns and rows of cells.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize)]
pub struct Table {
    /// The header.
    pub columns: Vec<String>,
    /// Each row has a cell per column.
    pub rows: Vec<Vec<Cell>>,
    /// A style per column; columns past its end are plain.
    #[serde(skip)]
    pub styles: Vec<Style>,
    /// For a workbook: what stands above each printed page.
    pub title: String,
    /// For a workbook: by column, the unit that its numbers show. May be empty.
    pub units: Vec<Option<String>>,
    /// For a workbook: by column, a total to stand below it. May be empty.
    pub totals: Vec<Option<f64>>,
    /// For a workbook: a second worksheet, which is named by its title.
    pub annex: Option<Box<Table>>,
}

impl Table {
    /// The title of an annex that the reader passes over without a word.
    pub const WHY: &str = "Why";

    /// A table with these columns and no rows yet.
    pub fn new(columns: impl IntoIterator<Item = (String, Style)>) -> Self {
        let (columns, styles) = columns.into_iter().unzip();
        Table { columns, styles, ..Self::default() }
    }

    /// Whether every name and every cell is plain ASCII.
    pub fn is_ascii(&self) -> bool {
        let ascii = |cell: &Cell| !matches!(cell, Cell::Text(text) if !text.is_ascii());
        self.columns.iter().all(|name| name.is_ascii()) && self.rows.iter().flatten().all(ascii)
    }
}
