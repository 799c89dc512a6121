//! CSV and TSV files into a [`Grid`].

use super::encoding::decode;
use super::grid::{Grid, TooLarge};
use super::header::{self, Expected};
use super::label;
use super::number::is_number;
use super::source::Unreadable;

/// Of those that fit a file equally well, the last is taken:
/// it is the least likely to be in a text.
const SEPARATORS: [u8; 4] = *b"|,;\t";
/// Enough of a file to hold its title and header.
const TOP_BYTES: usize = 1 << 16;
/// No spreadsheet has more columns, filled or not.
const WIDEST_LINE: usize = 16_384;

pub(crate) fn read(bytes: &[u8], expected: &Expected) -> Result<Grid, Unreadable> {
    let (text, encoding) = decode(bytes)?;
    if text.contains('\0') {
        return Err("it is neither text nor a workbook; save it as CSV UTF-8 or as .xlsx".into());
    }
    let top = &text[..text.floor_char_boundary(TOP_BYTES)];
    let present = SEPARATORS.into_iter().filter(|mark| top.as_bytes().contains(mark));
    let separator = present.max_by_key(|&mark| fit(top, mark, expected)).unwrap_or(b',');
    let mut grid = parse(&text, separator, Extent::Whole)?;
    grid.code_page = (encoding.output_encoding() != encoding_rs::UTF_8).then(|| encoding.name());
    Ok(grid)
}

/// How well a separator splits a file: by the expected names that it sets apart, then by how much
/// text it leaves as numbers, then by the width of the header.
fn fit(top: &str, separator: u8, expected: &Expected) -> [usize; 3] {
    // Only the right separator makes too many columns, and the whole file will be refused for them.
    let Ok(grid) = parse(top, separator, Extent::Top) else {
        return [usize::MAX; 3];
    };
    let rows = grid.top();
    let numbers = rows.iter().flat_map(|row| row.filled()).filter(|(_, text)| is_number(text));
    let header = header::by_names(&rows, expected).or_else(|| header::by_shape(&rows));
    let (found, width) = header.map_or((0, 0), |header| (header.found, header.titles.len()));
    [found, numbers.map(|(_, text)| text.len()).sum(), width]
}

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    /// The start of a file, which may be cut off anywhere.
    Top,
    Whole,
}

fn parse(text: &str, separator: u8, extent: Extent) -> Result<Grid, Unreadable> {
    refuse_wide_lines(text, separator)?;
    let mut dialect = csv::ReaderBuilder::new();
    let mut reader =
        dialect.delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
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
        if line.contains(" \"")
            && record.iter().any(|it| it.trim_start().starts_with('"') && !was_quoted(it, line))
        {
            dialect.from_reader(unspaced(line, separator).as_bytes()).read_record(&mut record)?;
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

/// Whether the line has this field between quotation marks.
fn was_quoted(field: &str, line: &str) -> bool {
    line.contains(&format!("\"{}\"", field.replace('"', "\"\"")))
}

/// Whether a field has swallowed the lines after it through a stray quotation mark.
fn runs_on(field: &str, line: &str) -> bool {
    field.trim_end().contains(['\n', '\r']) && !was_quoted(field, line)
}

/// To the parser a quotation mark counts only at the very start of a field,
/// where typists put a space.
fn unspaced(line: &str, separator: u8) -> String {
    let pieces = line.split('"').enumerate().map(|(at, piece)| match piece.trim_end_matches(' ') {
        outside if at % 2 == 0 && outside.ends_with(char::from(separator)) => outside,
        _ => piece,
    });
    pieces.collect::<Vec<_>>().join("\"")
}
