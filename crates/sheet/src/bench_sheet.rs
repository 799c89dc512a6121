//! A table as a workbook that can be printed and filled in at the bench.

use std::path::Path;

use rust_xlsxwriter::{Color, Format, FormatAlign, FormatBorder, Workbook, XlsxError};

use super::{Cell, Style, Table};
use diagnostic::{Error, Result};

const HEADER_FILL: Color = Color::RGB(0xDDE5EE);
const RESULT_FILL: Color = Color::RGB(0xFFF6D0);
/// The built-in number format "Text".
const TEXT_FORMAT: u8 = 49;
/// In points: room to write by hand.
const ROW_HEIGHT: u8 = 20;
/// The most characters across a printed page that can still be read.
const PAGE_WIDTH: f64 = 220.0;
/// Up to so many rows are printed on one page,
/// upright if they are no wider than so many characters.
const ONE_PAGE: (usize, f64) = (50, 150.0);
/// Rows that are looked at to choose a column's width.
const ROWS_MEASURED: usize = 1000;

/// The bytes of the workbook that will be saved as `path`.
pub fn workbook(table: &Table, path: &Path) -> Result<Vec<u8>> {
    build(table).map_err(|error| {
        Error::input(format!(
            "{}: the table does not fit a workbook ({error}); write a .csv file",
            path.display()
        ))
    })
}

fn build(table: &Table) -> std::result::Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    fill(workbook.add_worksheet().set_name("Recipes")?, table)?;
    table
        .annex
        .iter()
        .try_for_each(|annex| fill(workbook.add_worksheet().set_name(&annex.title)?, annex))?;
    workbook.save_to_buffer()
}

fn fill(
    sheet: &mut rust_xlsxwriter::Worksheet,
    table: &Table,
) -> std::result::Result<(), XlsxError> {
    sheet.set_header(format!(
        "&L&B{}",
        diagnostic::wording::shortened(&table.title, 110).replace('&', "&&")
    ));
    sheet.set_margins(0.4, 0.4, 0.7, 0.6, 0.3, 0.3);
    sheet.set_freeze_panes(1, 1)?.set_repeat_rows(0, 0)?.set_repeat_columns(0, 0)?;
    sheet.set_landscape().set_print_gridlines(true).set_default_row_height(ROW_HEIGHT);
    sheet.set_footer("&L&F&R&P / &N");
    let heading = Format::new()
        .set_bold()
        .set_background_color(HEADER_FILL)
        .set_border_bottom(FormatBorder::Medium);

    let mut total_width = 0.0;
    for (index, name) in table.columns.iter().enumerate() {
        let column = u16::try_from(index).map_err(|_| XlsxError::RowColumnLimitError)?;
        let style = table.styles.get(index).copied().unwrap_or_default();
        let cells = || table.rows.iter().map(|row| &row[index]);
        let has_text = cells().take(ROWS_MEASURED).any(|cell| matches!(cell, Cell::Text(_)));
        // The indent parts a label from the number on its left.
        let align = if has_text { FormatAlign::Left } else { FormatAlign::Right };
        let aligned = |format: Format| format.set_align(align).set_indent(has_text.into());
        sheet.write_string_with_format(0, column, name, &aligned(heading.clone()))?;
        let unit = table.units.get(index).cloned().flatten().map(|unit| unit.replace('"', ""));
        let width = width(name, style, cells())
            + unit.as_ref().map_or(0.0, |unit| unit.chars().count() as f64);
        sheet.set_column_width(column, width)?;
        total_width += width;

        let (format, plain) = (aligned(cell_format(style, unit)), aligned(Format::new()));
        if let Some(Some(total)) = table.totals.get(index) {
            let row = table.rows.len() as u32 + 1;
            let ruled = |format: Format| format.set_bold().set_border_top(FormatBorder::Medium);
            sheet
                .write_string_with_format(row, 0, "Total", &ruled(Format::new()))?
                .write_number_with_format(row, column, *total, &ruled(format.clone()))?;
        }
        for (row, cell) in (1..).zip(cells()) {
            match cell {
                Cell::Empty => sheet.write_blank(row, column, &format)?,
                Cell::Text(text) => sheet.write_string_with_format(row, column, text, &format)?,
                // An amount as it was really made may be finer than the dosing step:
                // show all of it.
                Cell::Number(value) if hides_digits(style, *value) => {
                    sheet.write_number_with_format(row, column, *value, &plain)?
                }
                Cell::Number(value) => {
                    sheet.write_number_with_format(row, column, *value, &format)?
                }
            };
        }
    }
    let is_short = table.rows.len() <= ONE_PAGE.0;
    if is_short && table.rows.len() > 24 && total_width <= ONE_PAGE.1 {
        sheet.set_portrait();
    }
    sheet.set_print_fit_to_pages((total_width / PAGE_WIDTH).ceil() as u16, is_short.into());
    Ok(())
}

fn cell_format(style: Style, unit: Option<String>) -> Format {
    let (format, unit) = (Format::new(), unit.map_or(String::new(), |unit| format!("\" {unit}\"")));
    match style {
        Style::Amount { decimals: None } if !unit.is_empty() => {
            format.set_num_format(format!("General{unit}"))
        }
        Style::Plain | Style::Amount { decimals: None } => format,
        Style::Text => format.set_num_format_index(TEXT_FORMAT),
        // A bare 0 lets the components that are present stand out.
        Style::Amount { decimals: Some(places) } => {
            format.set_num_format(format!("{0:.places$}{unit};-{0:.places$}{unit};0", 0.0))
        }
        Style::Result => format.set_background_color(RESULT_FILL).set_border(FormatBorder::Thin),
    }
}

fn hides_digits(style: Style, value: f64) -> bool {
    let Style::Amount { decimals: Some(places) } = style else { return false };
    format!("{value:.places$}").parse() != Ok(value)
}

/// In characters: the longest entry and a margin, with room to write a result by hand.
fn width<'a>(name: &str, style: Style, cells: impl Iterator<Item = &'a Cell>) -> f64 {
    let length = |cell: &Cell| match (cell, style) {
        (Cell::Number(value), Style::Amount { decimals: Some(places) }) => {
            format!("{value:.places$}").len()
        }
        (Cell::Number(value), _) => value.to_string().len().min(12),
        _ => cell.to_string().chars().count(),
    };
    let longest = cells.take(ROWS_MEASURED).map(length).fold(name.chars().count(), usize::max);
    let least = if style == Style::Result { 12 } else { 7 };
    (longest + 4).clamp(least, 50) as f64
}
