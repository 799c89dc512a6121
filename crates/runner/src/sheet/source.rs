//! A file or a table in memory, as bare cells.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::grid::{Grid, MAX_BYTES, TooLarge};
use super::header::Expected;
use super::{Table, separated, workbook};
use crate::wording::listed;
use crate::{Error, Result};

/// Why a file gives no cells, in words that follow its name.
pub(super) type Unreadable = Box<dyn std::error::Error>;

type Loaded = (String, Grid, Option<String>, Vec<String>);

/// Where rows come from.
#[derive(Clone, Copy, Debug)]
pub enum Source<'a> {
    /// A CSV, TSV or xlsx file.
    File {
        /// Its content decides how it is read, not its extension.
        path: &'a Path,
        /// The worksheet to read; by default the one that has the right columns.
        worksheet: Option<&'a str>,
    },
    /// A table in memory. Messages count its rows from 1.
    Table(&'a Table),
}

impl<'a> From<&'a Path> for Source<'a> {
    fn from(path: &'a Path) -> Self {
        Source::File { path, worksheet: None }
    }
}

impl<'a> From<&'a Table> for Source<'a> {
    fn from(table: &'a Table) -> Self {
        Source::Table(table)
    }
}

impl Source<'_> {
    /// The name for messages, the cells, the worksheet if there was a choice, and notices.
    pub(super) fn cells(self, expected: &Expected) -> Result<Loaded> {
        match self {
            Source::File { path, worksheet } => load(path, worksheet, expected),
            Source::Table(table) => match Grid::from_table(table) {
                Ok(grid) => Ok(("the table".to_owned(), grid, None, Vec::new())),
                Err(limit) => Err(Error::input(format!("the table: {limit}"))),
            },
        }
    }
}

fn load(path: &Path, worksheet: Option<&str>, expected: &Expected) -> Result<Loaded> {
    let name = path.display().to_string();
    let unreadable = |why: Unreadable| Error::input(format!("{name}: {why}"));
    let bytes = contents(path).map_err(|error| Error::file("read", path, &error))?;
    let bytes = bytes.ok_or_else(|| unreadable(TooLarge::Bytes.into()))?;
    if bytes.starts_with(b"\xD0\xCF\x11\xE0") {
        return Err(unreadable(
            "it is an old .xls workbook or has a password; save it as .xlsx without one".into(),
        ));
    }
    if !bytes.starts_with(b"PK\x03\x04") {
        let grid = separated::read(&bytes, expected).map_err(unreadable)?;
        return Ok((name, grid, None, Vec::new()));
    }
    let chosen = workbook::read(&bytes, worksheet, expected).map_err(unreadable)?;
    if chosen.others.is_empty() && worksheet.is_none() {
        return Ok((name, chosen.grid, None, Vec::new()));
    }
    let others = (!chosen.others.is_empty()).then(|| {
        format!(
            "{name}: read the worksheet `{}`, not {}; --sheet NAME chooses another",
            chosen.name,
            listed(&chosen.others)
        )
    });
    Ok((
        format!("{name} [{}]", chosen.name),
        chosen.grid,
        Some(chosen.name),
        others.into_iter().collect(),
    ))
}

/// `None` past the limit. A pipe has no length, so reading stops there too.
fn contents(path: &Path) -> std::io::Result<Option<Vec<u8>>> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > MAX_BYTES {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(MAX_BYTES + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() as u64 <= MAX_BYTES).then_some(bytes))
}
