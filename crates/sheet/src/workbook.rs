//! A worksheet of an xlsx file into a [`Grid`], a cell at a time so that gaps cost nothing.

use std::io::{self, Cursor, Read};

use calamine::{DataRef, ExcelDateTime, Reader, SheetType, SheetVisible, Xlsx};

use super::grid::{Grid, MAX_BYTES, TOP_ROWS, TooLarge};
use super::header::{self, Expected};
use super::number::shifted;
use super::source::Unreadable;
use diagnostic::Error;
use diagnostic::wording::{letters, listed};

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

/// The worksheet that holds the table.
pub(crate) struct Worksheet {
    pub grid: Grid,
    pub name: String,
    /// The other worksheets that hold something.
    pub others: Vec<String>,
}

pub(crate) fn read(
    bytes: &[u8],
    wanted: Option<&str>,
    expected: &Expected,
) -> Result<Worksheet, Unreadable> {
    let damaged = |why: &dyn std::fmt::Display| {
        format!("it is damaged, or another kind of workbook such as .ods; save it as .xlsx ({why})")
    };
    if unpacked_size(bytes).map_err(|error| damaged(&error))? > MAX_BYTES {
        return Err(TooLarge::Bytes.into());
    }
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(|error| damaged(&error))?;
    let (name, others) = match wanted {
        Some(wanted) => (named(&workbook, wanted)?, Vec::new()),
        None => choose(&mut workbook, expected)?,
    };
    let (mut grid, has_blanks) = cells(&mut workbook, &name, usize::MAX)?;
    for area in workbook.merge_cells_by_sheet_name(&name)? {
        let [first, last] = [area.start.0, area.end.0].map(|row| row.saturating_add(1));
        if first < last {
            grid.merged.entry(area.start.1 as usize).or_default().insert(last, first);
        }
    }
    let is_uncalculated;
    (grid.hidden, is_uncalculated) =
        super::view::read(bytes, &name).map_err(|error| damaged(&error))?;
    if has_blanks || is_uncalculated {
        refuse_uncalculated(&mut workbook, &name, is_uncalculated)?;
    }
    Ok(Worksheet { grid, name, others })
}

/// Counted by unpacking, up to just past the limit: the sizes that an archive states may be absent.
fn unpacked_size(bytes: &[u8]) -> io::Result<u64> {
    let mut archive = zip::ZipArchive::new(Cursor::new(bytes))?;
    let mut size = 0;
    for index in 0..archive.len() {
        size +=
            io::copy(&mut archive.by_index(index)?.take(MAX_BYTES + 1 - size), &mut io::sink())?;
    }
    Ok(size)
}

fn named(workbook: &Workbook, wanted: &str) -> Result<String, String> {
    let names = workbook.sheet_names();
    let found =
        names.iter().find(|name| name.trim().to_lowercase() == wanted.trim().to_lowercase());
    found.cloned().ok_or_else(|| format!("it has no worksheet `{wanted}`, only {}", listed(&names)))
}

/// The one visible worksheet with the expected columns; failing that, the one most like a table.
fn choose(
    workbook: &mut Workbook,
    expected: &Expected,
) -> Result<(String, Vec<String>), Unreadable> {
    let visible = workbook.sheets_metadata().iter();
    let visible = visible.filter(|sheet| {
        sheet.typ == SheetType::WorkSheet
            && sheet.visible == SheetVisible::Visible
            && sheet.name != super::Table::WHY
    });
    let mut ranked = Vec::new();
    for name in visible.map(|sheet| sheet.name.clone()).collect::<Vec<_>>() {
        let (grid, _) = cells(workbook, &name, TOP_ROWS)?;
        let top = grid.top();
        let header = header::by_names(&top, expected).filter(|header| header.index + 1 < top.len());
        let (fits, found) =
            header.map_or((false, 0), |header| (header.fits(expected), header.found));
        let filled: usize = top.iter().map(|row| row.filled().count()).sum();
        if filled > 0 {
            ranked.push((name, (fits, found, filled)));
        }
    }
    let fitting: Vec<_> = ranked
        .iter()
        .filter(|(_, (fits, ..))| *fits)
        .map(|(name, _)| format!("`{name}`"))
        .collect();
    if fitting.len() > 1 {
        let fault = Error::input(format!(
            "the worksheets {} each have this campaign's columns",
            listed(fitting)
        ));
        return Err(fault.remedy("choose one with {sheet}").into());
    }
    ranked.sort_by_key(|(_, rank)| std::cmp::Reverse(*rank));
    let mut names = ranked.into_iter().map(|(name, _)| name);
    Ok((names.next().ok_or("it is empty")?, names.collect()))
}

/// The first `rows` rows that hold something, and whether some cell is present without a value.
fn cells(workbook: &mut Workbook, name: &str, rows: usize) -> Result<(Grid, bool), Unreadable> {
    let mut reader = workbook.worksheet_cells_reader(name)?;
    let formats = reader.styles().iter().map(|style| style.number_format.as_ref());
    let percent: Vec<bool> =
        formats.map(|format| format.is_some_and(|it| is_percent(&it.format_code))).collect();
    let (mut grid, mut has_blanks) = (Grid::default(), false);
    while let Some((cell, style)) = reader.next_cell_with_style_id()?.filter(|_| grid.len() <= rows)
    {
        let (row, column) =
            (cell.get_position().0.saturating_add(1), cell.get_position().1 as usize);
        match cell.get_value() {
            DataRef::Float(value) if percent.get(style) == Some(&true) => {
                grid.put_number(row, column, shifted(*value, 2), "%")?;
            }
            DataRef::Float(value) => grid.put_number(row, column, *value, "")?,
            DataRef::Int(value) => grid.put_number(row, column, *value as f64, "")?,
            DataRef::SharedString(text) => grid.put_text(row, column, text)?,
            DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
                grid.put_text(row, column, text)?;
            }
            DataRef::Bool(value) => {
                grid.put_text(row, column, if *value { "TRUE" } else { "FALSE" })?
            }
            DataRef::DateTime(moment) => grid.put_text(row, column, &date_text(moment))?,
            DataRef::Error(error) => grid.put_text(row, column, &error.to_string())?,
            DataRef::Empty => has_blanks = true,
        }
    }
    Ok((grid, has_blanks))
}

/// Whether a number format shows its value times 100. A quoted or escaped `%` is a mere unit.
fn is_percent(code: &str) -> bool {
    code.split('"').step_by(2).any(|bare| bare.replace("\\%", "").replace("_%", "").contains('%'))
}

fn date_text(moment: &ExcelDateTime) -> String {
    if moment.is_duration() || moment.as_f64() < 1.0 {
        let seconds = (moment.as_f64() * 86_400.0).round() as i64;
        return format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
    }
    match moment.to_ymd_hms_milli() {
        (year, month, day, 0, 0, ..) => format!("{year}-{month:02}-{day:02}"),
        (year, month, day, hour, minute, ..) => {
            format!("{year}-{month:02}-{day:02} {hour:02}:{minute:02}")
        }
    }
}

/// A formula that a script wrote has no value yet, or the 0 that stands in for one.
fn refuse_uncalculated(workbook: &mut Workbook, name: &str, zeros: bool) -> Result<(), Unreadable> {
    let mut reader = workbook.worksheet_cells_reader(name)?;
    while let Some(cell) = reader.next_cell_with_formula_metadata()? {
        let is_zero = matches!(cell.value, DataRef::Float(0.0) | DataRef::Int(0));
        if cell.formula.is_some() && (cell.value == DataRef::Empty || zeros && is_zero) {
            let (row, column) = (u64::from(cell.pos.0) + 1, letters(cell.pos.1 as usize));
            return Err(format!(
                "row {row}, column {column} has a formula that was never calculated; \
                 open the workbook in a spreadsheet program, recalculate it and save it"
            )
            .into());
        }
    }
    Ok(())
}
