//! Telling rows of data from the titles, units and summaries around them.

use rustc_hash::FxHashMap;

use super::grid::{Grid, Row};
use super::header::{Expected, Header, fold};
use super::label::{failure, is_pending, is_vacant};
use super::number::is_number;
use diagnostic::wording::listed;

/// How spreadsheets and their users head a row of statistics.
const SUMMARIES: &str = "total totals subtotal grandtotal sum mean average avg median stdev \
    std.dev standarddeviation summe gesamt gesamtergebnis mittelwert durchschnitt \
    standardabweichung somme moyenne suma promedio totale totaal gemiddelde итого среднее \
    合计 平均 合計";
/// These may also name a person or a sample, so they count only beside another statistic.
const MAYBE_SUMMARIES: &str = "min max minimum maximum sd std count media";

/// The indices of the data rows, and a notice for each kind of row that was passed over.
pub(crate) fn data_rows(
    grid: &Grid,
    header: &Header,
    expected: &Expected,
) -> (Vec<u32>, Vec<String>) {
    let mut notices = Vec::new();
    let mut first = header.index + 1;
    if first + 1 < grid.len() && is_units(grid, first, expected) {
        notices.push(format!(
            "row {} was taken for units or types and passed over",
            grid.row(first).number
        ));
        first += 1;
    }
    let summaries = summary_rows(grid, first, header, expected);
    if !summaries.is_empty() {
        let rows = summaries
            .iter()
            .map(|&index| format!("row {} ({})", grid.row(index).number, lead(grid, index)));
        notices.push(format!("passed over as a summary: {}", listed(rows)));
    }
    // Files that were joined end to end repeat the header.
    let titles = grid.row(header.index);
    let is_header = |index| {
        let mut cells = grid.fields(index).enumerate();
        cells.all(|(column, cell)| cell.text.eq_ignore_ascii_case(titles.text(column)))
    };
    let is_kept = |index: &usize| summaries.binary_search(index).is_err() && !is_header(*index);
    ((first..grid.len()).filter(is_kept).map(|index| index as u32).collect(), notices)
}

/// Whether a row has data in most of these `columns`, an essential one among them.
pub(crate) fn is_data(row: &Row, columns: &FxHashMap<String, usize>, expected: &Expected) -> bool {
    let cells = columns.iter().map(|(name, &column)| (name, row.text(column)));
    let cells: Vec<_> = cells.filter(|(_, text)| !text.is_empty()).collect();
    let numbers_columns =
        (1..).zip(row.filled()).all(|(count, (_, text))| text.parse() == Ok(count));
    cells.len() > (columns.len() / 2).max(1)
        && cells.iter().any(|(name, _)| expected.is_essential(name))
        && cells.iter().all(|(_, text)| is_datum(text, expected))
        && !numbers_columns
}

/// A number, a failure, a label or something like an id.
fn is_datum(text: &str, expected: &Expected) -> bool {
    is_number(text)
        || failure(text).is_some()
        || is_pending(text)
        || expected.labels.iter().any(|label| label == text)
        || text.split('-').skip(1).any(|number| number.len() > 2 && is_number(number))
}

fn lead(grid: &Grid, index: usize) -> &str {
    grid.fields(index).map(|field| field.text).find(|text| !text.is_empty()).unwrap_or_default()
}

fn summary_rows(grid: &Grid, first: usize, header: &Header, expected: &Expected) -> Vec<usize> {
    let words = |list: &'static str, is_sure| list.split(' ').map(move |word| (word, is_sure));
    let is_sure: FxHashMap<&str, bool> =
        words(SUMMARIES, true).chain(words(MAYBE_SUMMARIES, false)).collect();
    let candidate = |index| {
        let text = Some(lead(grid, index)).filter(|text| text.starts_with(char::is_alphabetic))?;
        let is_sure = *is_sure.get(fold(text.trim_end_matches([':', '.'])).as_str())?;
        expected.labels.iter().all(|label| label != text).then_some((index, text, is_sure))
    };
    let candidates: Vec<_> = (first..grid.len()).filter_map(candidate).collect();
    let is_summary = |run: &&[(usize, &str, bool)]| {
        // Where the labels are not known, only the rows at the very end can be told from data.
        let is_placed = header.found > 0 || run[run.len() - 1].0 + 1 == grid.len();
        is_placed && run.iter().any(|(_, text, is_sure)| *is_sure || *text != run[0].1)
    };
    candidates
        .chunk_by(|a, b| a.0 + 1 == b.0)
        .filter(is_summary)
        .flatten()
        .map(|(index, ..)| *index)
        .collect()
}

/// A row of short words such as `°C`, `(mol %)` or `DATA`, above a row with numbers.
fn is_units(grid: &Grid, index: usize, expected: &Expected) -> bool {
    let is_unit = |text: &str| {
        let has_amount =
            text.starts_with(|first: char| first.is_ascii_digit()) && !text.starts_with("1/");
        !is_datum(text, expected) && !has_amount && text.chars().count() <= 24
    };
    let (row, next) = (grid.row(index), grid.row(index + 1));
    // A row that has words wherever the next has words is more likely data with a fault in it,
    // unless it has words in place of several numbers, or one word for a label and a number alike.
    let (numbers, words): (Vec<_>, Vec<_>) = next.filled().partition(|(_, text)| is_number(text));
    let above = |cells: &[(usize, &str)]| -> Vec<&str> {
        let texts = cells.iter().map(|&(column, _)| row.text(column));
        texts.filter(|text| text.starts_with(char::is_alphabetic)).collect()
    };
    let (over_numbers, over_words) = (above(&numbers), above(&words));
    let has_labels = !words.is_empty()
        && over_words.len() == words.len()
        && (over_numbers.len() < 2 || over_numbers.iter().all(|it| is_vacant(it) || *it == "n.d."))
        && !over_words.iter().any(|word| over_numbers.contains(word));
    !has_labels && !numbers.is_empty() && row.filled().all(|(_, text)| is_unit(text))
}
