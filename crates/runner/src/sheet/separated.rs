//! CSV and TSV files into a [`Grid`].

use super::encoding::decode;
use super::grid::{Grid, TooLarge};
use super::header::{self, Expected};
use super::label;
use super::source::Unreadable;

const SEPARATORS: [u8; 4] = *b",;\t|";
/// Enough of a file to hold its title and header.
const TOP_BYTES: usize = 1 << 16;
/// No spreadsheet has more columns, filled or not.
const WIDEST_LINE: usize = 16_384;

pub(super) fn read(bytes: &[u8], expected: &Expected) -> Result<Grid, Unreadable> {
    let (text, encoding) = decode(bytes)?;
    if text.contains('\0') {
        return Err("it is neither text nor a workbook; save it as CSV UTF-8 or as .xlsx".into());
    }
    let top = &text[..text.floor_char_boundary(TOP_BYTES)];
    let separator = spelling_header(top, expected).unwrap_or_else(|| sniffed(top));

    // A quote only counts at the very start of a field, where typists put a space first.
    let mark = char::from(separator);
    let spaced = format!("{mark} \"");
    let is_spaced = top.contains(&spaced) && !top.contains(&format!("{mark}\""));
    let text = if is_spaced { text.replace(&spaced, &format!("{mark}\"")).into() } else { text };
    let mut grid = parse(&text, separator, Extent::Whole)?;
    grid.code_page = (encoding.output_encoding() != encoding_rs::UTF_8).then(|| encoding.name());
    Ok(grid)
}

/// The separator that sets the campaign's own column names apart. Nothing else is as sure a sign.
fn spelling_header(top: &str, expected: &Expected) -> Option<u8> {
    let names_found = |separator| {
        // Only the right separator makes too many columns, and the whole file will be refused for them.
        let Ok(grid) = parse(top, separator, Extent::Top) else {
            return Some((usize::MAX, separator));
        };
        Some((header::by_names(&grid.top(), expected)?.found, separator))
    };
    // The first of equals wins, and `max_by_key` gives the last.
    let present =
        SEPARATORS.into_iter().rev().filter(|&mark| mark == b',' || top.as_bytes().contains(&mark));
    present.filter_map(names_found).max_by_key(|(found, _)| *found).map(|(_, separator)| separator)
}

/// For a sheet that has none of the names, or whose names are not known yet.
fn sniffed(top: &str) -> u8 {
    let found = csv_nose::Sniffer::new().sniff_bytes(top.as_bytes());
    found
        .ok()
        .map(|found| found.dialect.delimiter)
        .filter(|mark| SEPARATORS.contains(mark))
        .unwrap_or(b',')
}

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    /// The start of a file, which may be cut off anywhere.
    Top,
    Whole,
}

fn parse(text: &str, separator: u8, extent: Extent) -> Result<Grid, Unreadable> {
    refuse_wide_lines(text, separator)?;
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(separator)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut grid = Grid::default();
    grid.separator = Some(separator);
    let mut record = csv::StringRecord::new();
    let (mut row, mut start) = (0, 0);
    while reader.read_record(&mut record)? {
        let end = reader.position().byte() as usize;
        row += 1 + empty_lines(text, start);
        let line = &text[std::mem::replace(&mut start, end)..end];
        if extent == Extent::Whole
            && line.contains('"')
            && record.iter().any(|field| runs_on(field, line))
        {
            return Err(format!(
                "row {row} opens a quotation mark (\") and does not close it; remove or close it"
            )
            .into());
        }
        for (column, field) in record.iter().enumerate() {
            grid.put_text(row, column, label::unguarded(field))?;
        }
        grid.end_line(row, record.len());
        if extent == Extent::Top && grid.len() >= super::grid::TOP_ROWS {
            break;
        }
    }
    Ok(grid)
}

/// Checked first, because the parser would spend eight bytes on every separator of the line.
fn refuse_wide_lines(text: &str, separator: u8) -> Result<(), TooLarge> {
    let is_wide =
        |line: &str| line.bytes().filter(|&byte| byte == separator).nth(WIDEST_LINE).is_some();
    let wide =
        text.lines().position(|line| line.len() > WIDEST_LINE && line.split('\r').any(is_wide));
    wide.map_or(Ok(()), |line| Err(TooLarge::Columns { row: line as u32 + 1, column: WIDEST_LINE }))
}

/// The empty lines at `start`, which the parser passes over and a spreadsheet counts.
fn empty_lines(text: &str, start: usize) -> u32 {
    let bytes = text.as_bytes();
    let line_ends = (start..bytes.len()).take_while(|&at| matches!(bytes[at], b'\r' | b'\n'));
    line_ends.filter(|&at| !(bytes[at] == b'\n' && at > 0 && bytes[at - 1] == b'\r')).count() as u32
}

/// Whether a field has swallowed the lines after it through a stray quotation mark.
fn runs_on(field: &str, line: &str) -> bool {
    field.trim_end().contains(['\n', '\r'])
        && !line.contains(&format!("\"{}\"", field.replace('"', "\"\"")))
}
