//! The cells of a file or worksheet before any meaning is given to them,
//! and the limits on their number.

use std::collections::BTreeMap;
use std::fmt::Write as _;

use diagnostic::wording::letters;

use super::{Cell, Table};

/// The most columns that a sheet may have.
pub const MAX_COLUMNS: usize = 2_000;
/// The most rows that a sheet may have below its header.
pub const MAX_ROWS: usize = 1_000_000;
/// The largest file, or unpacked workbook, that is read.
pub const MAX_BYTES: u64 = 200 << 20;
/// The header is looked for among this many rows that are not empty.
pub(crate) const TOP_ROWS: usize = 100;

/// Ends each cell in [`Grid::text`].
const END: char = '\0';
/// Starts a cell that was stored as a number, and so has no locale.
const STORED: char = '\u{1}';

/// A limit that a sheet is past.
#[derive(Debug, thiserror::Error)]
pub(crate) enum TooLarge {
    #[error(
        "row {row}, column {} lies past the limit of 2,000 columns; clear what is out there",
        letters(*.column)
    )]
    Columns { row: u32, column: usize },
    #[error("it is past the limit of 1,000,000 rows; split it")]
    Rows,
    #[error("it is past the limit of 200 MB (unpacked, for a workbook); split it")]
    Bytes,
}

/// One cell as it was saved.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Field<'a> {
    /// Without spaces around it.
    pub text: &'a str,
    /// It was stored as a number: a point in `text` is a decimal point.
    pub stored: bool,
}

/// Text becomes a number only if it is spelled as we would spell it, so `007` stays text.
impl From<Field<'_>> for Cell {
    fn from(field: Field) -> Cell {
        match field.text.parse::<f64>() {
            Ok(value) if value.is_finite() && value.to_string() == field.text => {
                Cell::Number(value)
            }
            _ if field.text.is_empty() => Cell::Empty,
            _ => field.text.into(),
        }
    }
}

/// A row that is not empty.
#[derive(Debug)]
pub struct Row<'a> {
    /// As a spreadsheet counts, from 1.
    pub number: u32,
    pub(crate) fields: Vec<Field<'a>>,
}

impl<'a> Row<'a> {
    pub fn field(&self, column: usize) -> Field<'a> {
        self.fields.get(column).copied().unwrap_or_default()
    }

    pub fn text(&self, column: usize) -> &'a str {
        self.field(column).text
    }

    /// The cells that hold something, with their columns.
    pub fn filled(&self) -> impl Iterator<Item = (usize, &'a str)> {
        self.fields.iter().map(|field| field.text).enumerate().filter(|(_, text)| !text.is_empty())
    }
}

/// All cells in one string, which takes about as much memory as the file.
#[derive(Default)]
pub(crate) struct Grid {
    text: String,
    rows: Vec<RowStart>,
    /// Cells in the last row so far.
    last_width: usize,
    /// By column, up to the last that holds something: whether it does.
    pub filled: Vec<bool>,
    /// What stood between the cells of a text file.
    pub separator: Option<u8>,
    /// The encoding that was guessed for a text file that is not Unicode.
    pub code_page: Option<&'static str>,
    /// Cells of a workbook that are merged downwards: by column, the first row for each last row.
    pub merged: BTreeMap<usize, BTreeMap<u32, u32>>,
    pub hidden: super::view::Hidden,
}

struct RowStart {
    number: u32,
    offset: u32,
    /// Fields on its line of a text file, empty ones included.
    fields: u32,
}

impl Grid {
    /// An in-memory table, with its header as row 0.
    pub fn from_table(table: &Table) -> Result<Grid, TooLarge> {
        // Text in it comes from a program,
        // which writes decimal points as a comma-separated file has them.
        let mut grid = Grid { separator: Some(b','), ..Grid::default() };
        for (column, name) in table.columns.iter().enumerate() {
            grid.put_text(0, column, name)?;
        }
        for (row, cells) in (1..).zip(&table.rows) {
            // A row with no values is still a row of the caller's: answers go by position.
            grid.start_row(row)?;
            grid.put_cells(row, 0, cells)?;
        }
        Ok(grid)
    }

    /// Cells must be put in reading order.
    pub fn put_text(&mut self, row: u32, column: usize, text: &str) -> Result<(), TooLarge> {
        let text = text.trim().trim_start_matches(STORED);
        if !text.is_empty() {
            self.move_to(row, column)?;
            text.split(END).for_each(|piece| self.text.push_str(piece));
            self.text.push(END);
        }
        Ok(())
    }

    /// A stored number, shown with `unit` behind it.
    pub fn put_number(
        &mut self,
        row: u32,
        column: usize,
        value: f64,
        unit: &str,
    ) -> Result<(), TooLarge> {
        self.move_to(row, column)?;
        write!(self.text, "{STORED}{value}{unit}{END}").expect("a string takes any text");
        Ok(())
    }

    /// A grid from the same file, without its cells.
    pub fn emptied(&self) -> Grid {
        let (separator, code_page) = (self.separator, self.code_page);
        Grid { separator, code_page, hidden: self.hidden.clone(), ..Grid::default() }
    }

    /// A row of another grid, followed from the column `from` on by further cells.
    pub fn put_row(&mut self, row: &Row, from: usize, more: &[Cell]) -> Result<(), TooLarge> {
        self.start_row(row.number)?;
        for (column, text) in row.filled() {
            self.move_to(row.number, column)?;
            self.text.extend(row.field(column).stored.then_some(STORED));
            self.text.extend(text.chars().chain([END]));
        }
        self.put_cells(row.number, from, more)
    }

    fn put_cells(&mut self, row: u32, from: usize, cells: &[Cell]) -> Result<(), TooLarge> {
        (from..).zip(cells).try_for_each(|(column, cell)| match cell {
            Cell::Number(value) if !value.is_nan() => self.put_number(row, column, *value, ""),
            Cell::Text(text) => self.put_text(row, column, text),
            _ => Ok(()),
        })
    }

    /// Notes how many fields the line of this row had.
    pub fn end_line(&mut self, row: u32, fields: usize) {
        if let Some(last) = self.rows.last_mut().filter(|last| last.number == row) {
            last.fields = fields as u32;
        }
    }

    fn start_row(&mut self, number: u32) -> Result<(), TooLarge> {
        if self.rows.len() >= MAX_ROWS + TOP_ROWS {
            return Err(TooLarge::Rows);
        }
        self.rows.push(RowStart { number, offset: self.text.len() as u32, fields: 0 });
        self.last_width = 0;
        Ok(())
    }

    fn move_to(&mut self, row: u32, column: usize) -> Result<(), TooLarge> {
        if column >= MAX_COLUMNS {
            return Err(TooLarge::Columns { row, column });
        }
        // Decoding may lengthen a file;
        // far beyond that, a workbook repeats a long text in many cells.
        if self.text.len() as u64 > 2 * MAX_BYTES {
            return Err(TooLarge::Bytes);
        }
        if self.rows.last().is_none_or(|last| last.number != row) {
            self.start_row(row)?;
        }
        (self.last_width..column).for_each(|_| self.text.push(END));
        self.last_width = column + 1;
        if self.filled.len() <= column {
            self.filled.resize(column + 1, false);
        }
        self.filled[column] = true;
        Ok(())
    }

    /// The number of rows that hold something.
    pub fn len(&self) -> usize {
        self.rows.len()
    }

    pub fn is_ascii(&self) -> bool {
        self.text.is_ascii()
    }

    pub fn row(&self, index: usize) -> Row<'_> {
        let mut fields = Vec::with_capacity(self.filled.len().min(64));
        fields.extend(self.fields(index));
        Row { number: self.rows[index].number, fields }
    }

    /// As [`Self::row`], with each merged cell that starts below `header_row` in all of its rows.
    pub fn row_as_shown(&self, index: usize, header_row: u32) -> Row<'_> {
        let mut row = self.row(index);
        for (&column, spans) in &self.merged {
            if let Some((_, &first)) = spans.range(row.number..).next()
                && (header_row + 1..row.number).contains(&first)
                && let Ok(top) = self.rows.binary_search_by_key(&first, |start| start.number)
                && let Some(field) = self.fields(top).nth(column)
            {
                row.fields.resize(row.fields.len().max(column + 1), Field::default());
                row.fields[column] = field;
            }
        }
        row
    }

    pub fn fields(&self, index: usize) -> impl Iterator<Item = Field<'_>> {
        let end = self.rows.get(index + 1).map_or(self.text.len(), |next| next.offset as usize);
        let mut rest = &self.text[self.rows[index].offset as usize..end];
        // Cells are a few bytes long, too short for `split` to pay for its set-up.
        std::iter::from_fn(move || {
            let length = rest.bytes().position(|byte| byte == END as u8)?;
            let cell = &rest[..length];
            rest = &rest[length + 1..];
            let number = cell.strip_prefix(STORED);
            Some(Field { text: number.unwrap_or(cell), stored: number.is_some() })
        })
    }

    /// How many fields a row had on its line of a text file; 0 in a workbook.
    pub fn line_fields(&self, index: usize) -> usize {
        self.rows[index].fields as usize
    }

    /// The rows among which the header is looked for.
    pub fn top(&self) -> Vec<Row<'_>> {
        (0..self.len().min(TOP_ROWS)).map(|index| self.row(index)).collect()
    }
}
