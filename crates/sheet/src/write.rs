//! Writing a sheet: CSV, TSV or a workbook by the file's extension, whole or not at all.

use std::fmt::Write as _;
use std::path::Path;

use super::{Cell, Draft, Overwrite, Table, bench_sheet, label};
use diagnostic::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Separated(u8),
    Workbook,
}

impl Format {
    pub fn of(path: &Path) -> Result<Format> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match extension.to_str() {
            Some("csv") => Ok(Format::Separated(b',')),
            Some("tsv" | "txt") => Ok(Format::Separated(b'\t')),
            Some("xlsx") => Ok(Format::Workbook),
            _ => Err(Error::input(format!(
                "{}: end the name in .csv, .tsv or .xlsx, to say which kind of sheet to write",
                path.display()
            ))),
        }
    }
}

/// Refuses a path that [`write()`] would refuse, before any work is spent on the table.
pub fn check_target(path: &Path, overwrite: Overwrite) -> Result<()> {
    Format::of(path)?;
    Draft::new(path, overwrite).map(drop)
}

/// Writes `table` in the format that the extension of `path` names.
pub fn write(table: &Table, path: &Path, overwrite: Overwrite) -> Result<()> {
    draft(table, path, overwrite)?.place()
}

/// Does all of [`write()`] but give the file its name.
pub fn draft(table: &Table, path: &Path, overwrite: Overwrite) -> Result<Draft> {
    let format = Format::of(path)?;
    let mut draft = Draft::new(path, overwrite)?;
    match format {
        Format::Workbook => draft.append(&bench_sheet::workbook(table, path)?)?,
        Format::Separated(separator) => {
            draft.append(byte_order_mark(table.is_ascii()))?;
            draft.append(&separated(table, separator))?;
        }
    }
    Ok(draft)
}

/// `table` as comma-separated text.
pub fn to_csv(table: &Table) -> String {
    String::from_utf8_lossy(&separated(table, b',')).into_owned()
}

fn separated(table: &Table, separator: u8) -> Vec<u8> {
    let mut lines = Lines::new(separator);
    lines.header(&table.columns);
    for row in &table.rows {
        row.iter().for_each(|cell| lines.cell(cell));
        lines.end_row();
    }
    lines.into_bytes()
}

/// Excel takes a text file for UTF-8 only if it starts with this mark; scripts prefer it absent.
pub fn byte_order_mark(ascii: bool) -> &'static [u8] {
    if ascii { b"" } else { "\u{feff}".as_bytes() }
}

/// Separated text in memory, written a cell at a time.
pub struct Lines {
    writer: csv::Writer<Vec<u8>>,
    digits: String,
}

const IN_MEMORY: &str = "writing to memory cannot fail";

impl Lines {
    pub fn new(separator: u8) -> Self {
        let writer =
            csv::WriterBuilder::new().delimiter(separator).flexible(true).from_writer(Vec::new());
        Lines { writer, digits: String::new() }
    }

    pub fn header(&mut self, names: &[String]) {
        names.iter().for_each(|name| self.text(name));
        self.end_row();
    }

    pub fn text(&mut self, text: &str) {
        self.writer.write_field(label::guarded(text).as_bytes()).expect(IN_MEMORY);
    }

    pub fn cell(&mut self, cell: &Cell) {
        if let Cell::Text(text) = cell {
            return self.text(text);
        }
        self.digits.clear();
        write!(self.digits, "{cell}").expect(IN_MEMORY);
        self.writer.write_field(&self.digits).expect(IN_MEMORY);
    }

    pub fn end_row(&mut self) {
        self.writer.write_record(None::<&[u8]>).expect(IN_MEMORY);
    }

    pub fn into_bytes(self) -> Vec<u8> {
        self.writer.into_inner().expect(IN_MEMORY)
    }
}
