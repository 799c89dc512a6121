//! A sheet that has been opened: its header is found, and its rows are ready to be given a meaning.

use std::fmt::Display;
use std::sync::OnceLock;

use rustc_hash::FxHashMap;

use super::amount::Marks;
use super::clutter;
use super::grid::{Grid, MAX_ROWS, Row, TooLarge};
use super::header::{self, Doubt, Expected, Header};
use super::source::Source;
use diagnostic::wording::letters;
use diagnostic::{Code, Diagnostic, Error, Place, Result};

/// A fault of a whole file.
pub(crate) fn fault_in(file: &str, message: impl Display) -> Error {
    Code::Sheet.says(message).at(Place { file: file.to_owned(), ..Place::default() }).into()
}

/// A table with a header, in a file or in memory.
pub struct Sheet {
    /// What messages call it.
    pub name: String,
    /// The header's cells, one for every column; empty where a column has no title.
    pub titles: Vec<String>,
    /// What was passed over.
    pub notices: Vec<Diagnostic>,
    /// The worksheet that was read, if the file has others.
    pub worksheet: Option<String>,
    pub(crate) header_row: u32,
    /// The upper row of a header that has two.
    groups: Vec<String>,
    /// The row of units or types under the header, as an index of `grid`.
    types: Option<usize>,
    pub(crate) columns: FxHashMap<String, usize>,
    pub(crate) grid: Grid,
    /// The rows of `grid` that hold data.
    pub(crate) data: Vec<u32>,
    /// The decimal marks of each column and of all, surveyed when a cell first leaves doubt.
    pub(crate) marks: OnceLock<(Vec<Marks>, Marks)>,
}

impl Sheet {
    pub fn open(source: Source, expected: &Expected) -> Result<Sheet> {
        let (name, grid, worksheet, mut notices) = source.cells(expected)?;
        let top = grid.top();
        let top =
            if matches!(source, Source::Table(_)) { &top[..top.len().min(1)] } else { &top[..] };
        let Some(header) = header::by_names(top, expected).or_else(|| header::by_shape(top)) else {
            let problem = if top.is_empty() {
                "it is empty"
            } else {
                "it has no header; add a row of column names"
            };
            return Err(fault_in(&name, problem));
        };
        let header_row = top[header.index].number;
        let groups =
            header::upper_row(top, header.index).into_iter().flat_map(|upper| &upper.fields);
        let groups = groups.map(|field| field.text.to_owned()).collect();
        let (data, passed_over) = match source {
            Source::Table(_) => ((1..grid.len() as u32).collect(), Vec::new()),
            _ => clutter::data_rows(&grid, &header, expected),
        };
        if data.len() > MAX_ROWS {
            return Err(fault_in(&name, TooLarge::Rows));
        }
        let place = || Place { file: name.clone(), ..Place::default() };
        notices.extend(passed_over.iter().map(|notice| Code::Unread.says(notice).at(place())));

        let types = Some(header.index + 1)
            .filter(|&next| data.first().is_some_and(|&it| it as usize > next));
        let mut titles = header.titles.clone();
        titles.resize(grid.filled.len(), String::new());
        let (columns, marks) = Default::default();
        let mut sheet = Sheet {
            name,
            titles,
            notices,
            worksheet,
            header_row,
            groups,
            types,
            columns,
            grid,
            data,
            marks,
        };
        sheet.columns = expected.columns(&sheet.titles).map_err(|doubt| sheet.explain(doubt))?;
        sheet.refuse_data_above(&header, expected)?;
        sheet.refuse_long_lines(&header)?;
        expected.spellings.iter().try_for_each(|spelling| sheet.respell(spelling))?;
        Ok(sheet)
    }

    /// The number of data rows.
    pub fn len(&self) -> usize {
        self.data.len()
    }

    pub fn is_empty(&self) -> bool {
        self.data.is_empty()
    }

    pub fn is_ascii(&self) -> bool {
        self.grid.is_ascii()
    }

    pub fn row(&self, index: usize) -> Row<'_> {
        self.grid.row_as_shown(self.data[index] as usize, self.header_row)
    }

    pub fn rows(&self) -> impl Iterator<Item = Row<'_>> {
        (0..self.len()).map(|index| self.row(index))
    }

    /// The columns that have a title or some other cell.
    pub fn used_columns(&self) -> impl Iterator<Item = usize> {
        (0..self.titles.len()).filter(|&column| self.grid.filled[column])
    }

    /// The cells of one column, top to bottom.
    pub fn texts(&self, column: usize) -> impl Iterator<Item = &str> {
        self.data.iter().map(move |&index| {
            self.grid.fields(index as usize).nth(column).unwrap_or_default().text
        })
    }

    /// The column of one of the expected names.
    pub fn column(&self, name: &str) -> Option<usize> {
        self.columns.get(name).copied()
    }

    /// A column's title, or its letter if it has none.
    pub fn title(&self, column: usize) -> String {
        match self.titles[column].as_str() {
            "" => format!("column {}", letters(column)),
            title => title.to_owned(),
        }
    }

    /// What stands over a column and its neighbours in a header of two rows.
    pub fn group(&self, column: usize) -> &str {
        self.groups
            .iter()
            .take(column + 1)
            .rfind(|group| !group.is_empty())
            .map_or("", String::as_str)
    }

    /// What stands under a column's title in a row of units or types.
    pub fn kind(&self, column: usize) -> &str {
        self.types.map_or("", |index| self.grid.row(index).text(column))
    }

    /// A fault if whoever opens the workbook does not see this row, or one of these cells of it.
    pub fn hides(&self, row: u32, mut columns: impl Iterator<Item = usize>) -> Option<Error> {
        let hidden = &self.grid.hidden;
        if hidden.rows.binary_search(&row).is_ok() {
            let message =
                "it is hidden or filtered out; show it if it is to count, or else delete it";
            return Some(self.row_fault(row, message));
        }
        let column =
            columns.find(|column| hidden.columns.iter().any(|run| run.contains(column)))?;
        let message = "the column is hidden; show it if it is to count, or else delete it";
        Some(self.fault(self.header_row, column, message))
    }

    /// Refuses a sheet with hidden rows of data.
    pub fn refuse_hidden(&self) -> Result<()> {
        let mut faults = Error::default();
        if !self.grid.hidden.rows.is_empty() {
            self.rows()
                .filter_map(|row| self.hides(row.number, [].into_iter()))
                .for_each(|it| faults.push(it));
        }
        faults.into_result()
    }

    pub fn header_fault(&self, message: impl Display) -> Error {
        match self.header_row {
            0 => fault_in(&self.name, message),
            row => self.row_fault(row, message),
        }
    }

    pub fn row_fault(&self, row: u32, message: impl Display) -> Error {
        Code::Sheet.says(message).at(self.place(row, None)).into()
    }

    pub fn fault(&self, row: u32, column: usize, message: impl Display) -> Error {
        Code::Sheet.says(message).at(self.place(row, Some(column))).into()
    }

    /// A row, or one of its cells.
    pub fn place(&self, row: u32, column: Option<usize>) -> Place {
        let (file, title) = (self.name.clone(), column.map(|column| self.titles[column].clone()));
        Place {
            file,
            row: Some(row as usize),
            column: column.map(|it| it + 1),
            title,
            excerpt: None,
        }
    }

    pub fn titled_twice(&self, name: &str, columns: [usize; 2]) -> Error {
        let [first, second] = columns.map(letters);
        self.header_fault(format!(
            "columns {first} and {second} are both `{name}`; rename or delete one"
        ))
    }

    fn explain(&self, doubt: Doubt) -> Error {
        match doubt {
            Doubt::Twice { name, columns } => self.titled_twice(&name, columns),
            Doubt::Either { column, names } => {
                let message =
                    format!("it may be `{}`; spell it as one of them", names.join("` or `"));
                self.fault(self.header_row, column, message)
            }
        }
    }

    /// A sort may have moved the header down, or a table with fewer columns may stand above it.
    fn refuse_data_above(&self, header: &Header, expected: &Expected) -> Result<()> {
        let above: Vec<Row> = (0..header.index).map(|index| self.grid.row(index)).collect();
        let upper_table = header::by_names(&above, expected)
            .and_then(|upper| expected.columns(&upper.titles).ok())
            .unwrap_or_default();
        let is_data = |row: &&Row| {
            [&self.columns, &upper_table].iter().any(|it| clutter::is_data(row, it, expected))
        };
        above.iter().find(is_data).map_or(Ok(()), |row| {
            let message = format!(
                "it looks like data, but the header is below it, in row {}; \
                 put one header above all the data, or delete this row if it is none",
                self.header_row
            );
            Err(self.row_fault(row.number, message))
        })
    }

    /// A line with more fields than the header has shifted its cells,
    /// unless all lines just end in a separator.
    fn refuse_long_lines(&self, header: &Header) -> Result<()> {
        let allowed = self.grid.line_fields(header.index).max(header.titles.len());
        let fields = |index: &u32| self.grid.line_fields(*index as usize);
        let all_long = self.data.iter().all(|index| fields(index) > allowed);
        let spills = |index: &u32| self.grid.fields(*index as usize).count() > allowed;
        let shifted = |index: &&u32| {
            fields(index) > allowed && (spills(index) || (!all_long && self.is_comma_separated()))
        };
        let Some(index) = self.data.iter().find(shifted) else { return Ok(()) };
        let cause = match self.is_comma_separated() {
            true => "a decimal comma or a comma",
            false => "the separator",
        };
        let message = format!(
            "it has {} cells, but the header ends at column {}; a cell with {cause} in it \
             needs quotation marks, and a further column needs a name",
            fields(index),
            letters(allowed - 1)
        );
        Err(self.row_fault(self.grid.row(*index as usize).number, message))
    }

    fn is_comma_separated(&self) -> bool {
        self.grid.separator == Some(b',')
    }
}
