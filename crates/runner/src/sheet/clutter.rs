//! Rows below the header that are no part of the data.

use super::grid::Grid;
use super::header::{Expected, Header, fold};
use super::label::failure;
use super::number::is_number;
use crate::wording::listed;

/// How spreadsheets and their users head a row of statistics.
const SUMMARIES: &str = "total totals subtotal grandtotal sum mean average avg median min max minimum maximum \
    sd std stdev std.dev standarddeviation count summe gesamt gesamtergebnis mittelwert durchschnitt \
    standardabweichung somme moyenne suma promedio media média totale totaal gemiddelde итого среднее 合计 平均 合計";

/// The indices of the data rows, and a notice for each kind of row that was passed over.
pub(super) fn data_rows(
    grid: &Grid,
    header: &Header,
    expected: &Expected,
) -> (Vec<u32>, Vec<String>) {
    let mut notices = Vec::new();
    let mut first = header.index + 1;
    if first + 1 < grid.len() && is_units(grid, first, expected) {
        notices.push(format!(
            "row {} was taken for units and passed over",
            grid.row(first).number
        ));
        first += 1;
    }
    let summaries: Vec<&str> = SUMMARIES.split(' ').collect();
    let (mut data, mut skipped) = (Vec::with_capacity(grid.len() - first), Vec::new());
    // Backwards, since without known labels only the rows at the very end can be told from data.
    for index in (first..grid.len()).rev() {
        let lead = grid
            .fields(index)
            .map(|field| field.text)
            .find(|text| !text.is_empty())
            .unwrap_or_default();
        if lead.starts_with(|letter: char| letter.is_alphabetic())
            && !lead.ends_with(|end: char| end.is_ascii_digit())
        {
            if grid.fields(index).eq(grid.fields(header.index)) {
                continue;
            }
            let may_be_summary = (header.found > 0 || data.is_empty())
                && !expected.labels.iter().any(|it| it == lead);
            if may_be_summary
                && summaries.contains(&fold(lead.trim_end_matches([':', '.'])).as_str())
            {
                skipped.push(format!("row {} ({lead})", grid.row(index).number));
                continue;
            }
        }
        data.push(index as u32);
    }
    data.reverse();
    if !skipped.is_empty() {
        notices.push(format!(
            "passed over as a summary: {}",
            listed(skipped.iter().rev())
        ));
    }
    (data, notices)
}

/// A row of short words such as `°C` or `(mol %)`, above a row with numbers.
fn is_units(grid: &Grid, index: usize, expected: &Expected) -> bool {
    let is_unit = |text: &str| {
        let is_data = is_number(text)
            || failure(text).is_some()
            || expected.labels.iter().any(|label| label == text);
        let is_id = text
            .rsplit_once('-')
            .is_some_and(|(_, number)| number.len() > 2 && is_number(number));
        let has_amount =
            text.starts_with(|first: char| first.is_ascii_digit()) && !text.starts_with("1/");
        !is_data && !is_id && !has_amount && text.chars().count() <= 24
    };
    let (row, next) = (grid.row(index), grid.row(index + 1));
    // A row that has words wherever the next has words is more likely data with a fault in it.
    let mut words = next
        .filled()
        .filter(|(_, text)| !is_number(text))
        .peekable();
    let has_labels = words.peek().is_some()
        && words.all(|(column, _)| row.text(column).starts_with(char::is_alphabetic));
    !has_labels
        && row.filled().all(|(_, text)| is_unit(text))
        && next.filled().any(|(_, text)| is_number(text))
}
