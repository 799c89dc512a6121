//! A file or a table in memory, as bare cells.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use super::grid::{Grid, MAX_BYTES, TooLarge};
use super::header::Expected;
use super::read::fault_in;
use super::{Table, separated, workbook};
use diagnostic::wording::listed;
use diagnostic::{Code, Diagnostic, Error, Place, Result};

/// Why a file gives no cells, in words that follow its name.
pub(crate) type Unreadable = Box<dyn std::error::Error>;

/// The name for messages, the cells, the worksheet if there was a choice, and notices.
type Loaded = (String, Grid, Option<String>, Vec<Diagnostic>);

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
    /// Such a file's content.
    Bytes {
        /// What messages call it.
        path: &'a Path,
        /// The content.
        bytes: &'a [u8],
        /// The worksheet to read.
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

impl<'a> Source<'a> {
    /// The same, with this worksheet to read.
    pub fn with_worksheet(self, worksheet: Option<&'a str>) -> Self {
        match self {
            Self::File { path, .. } => Self::File { path, worksheet },
            Self::Bytes { path, bytes, .. } => Self::Bytes { path, bytes, worksheet },
            table => table,
        }
    }

    pub(crate) fn cells(self, expected: &Expected) -> Result<Loaded> {
        match self {
            Source::File { path, worksheet } => {
                let bytes = contents(path).map_err(|error| Error::file("read", path, &error))?;
                let mut loaded = load(path, bytes.as_deref(), worksheet, expected)?;
                loaded.3.extend(unsaved(path));
                Ok(loaded)
            }
            Source::Bytes { path, bytes, worksheet } => {
                load(path, Some(bytes), worksheet, expected)
            }
            Source::Table(table) => match Grid::from_table(table) {
                Ok(grid) => Ok(("the table".to_owned(), grid, None, Vec::new())),
                Err(limit) => Err(fault_in("the table", limit)),
            },
        }
    }
}

fn load(
    path: &Path,
    bytes: Option<&[u8]>,
    worksheet: Option<&str>,
    expected: &Expected,
) -> Result<Loaded> {
    let name = path.display().to_string();
    let place = Place { file: name.clone(), ..Place::default() };
    let unreadable = |why: Unreadable| match why.downcast::<Error>() {
        Ok(mut error) => {
            Error::from(error.diagnostics.remove(0).at(place.clone())).coded(Code::Sheet)
        }
        Err(why) => fault_in(&name, why),
    };
    let bytes = bytes
        .filter(|bytes| bytes.len() as u64 <= MAX_BYTES)
        .ok_or_else(|| fault_in(&name, TooLarge::Bytes))?;
    if bytes.starts_with(b"\xD0\xCF\x11\xE0") {
        return Err(unreadable(
            "it is an old .xls workbook or has a password; save it as .xlsx without one".into(),
        ));
    }
    if !bytes.starts_with(b"PK\x03\x04") {
        let grid = separated::read(bytes, expected).map_err(unreadable)?;
        return Ok((name, grid, None, Vec::new()));
    }
    let chosen = workbook::read(bytes, worksheet, expected).map_err(unreadable)?;
    if chosen.others.is_empty() && worksheet.is_none() {
        return Ok((name, chosen.grid, None, Vec::new()));
    }
    let others = (!chosen.others.is_empty()).then(|| {
        let notice =
            format!("read the worksheet `{}`, not {}", chosen.name, listed(&chosen.others));
        Code::Unread.says(notice).at(place).remedy("{sheet} chooses another")
    });
    Ok((
        format!("{name} [{}]", chosen.name),
        chosen.grid,
        Some(chosen.name),
        others.into_iter().collect(),
    ))
}

/// Excel keeps a file `~$NAME` beside a workbook for as long as it is open.
fn unsaved(path: &Path) -> Option<Diagnostic> {
    let name = path.file_name()?.to_str()?;
    let notice = format!("{name} is open in Excel, so it is read as it was last saved.");
    path.with_file_name(format!("~${name}")).exists().then(|| Code::Unread.says(notice))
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
    Ok(Some(bytes))
}
