//! What each column of an unknown sheet holds.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::Result;
use crate::sheet::{Sheet, appearance, failure, fold, is_blank, is_number};

/// A column is one of numbers if this share of its filled cells are: the rest are slips for `tell` to name.
const MOSTLY: f64 = 0.7;

pub(super) struct Column {
    /// Its place in the sheet.
    pub index: usize,
    /// Its title, on one line.
    pub name: String,
    pub cells: Cells,
    /// How many of its cells are empty.
    pub blanks: usize,
    /// Its numbers have percent signs.
    pub percent: bool,
    /// One of its cells says `failed`, in place of a number.
    pub has_failure: bool,
}

pub(super) enum Cells {
    /// By row; NaN where there is none.
    Numbers(Vec<f64>),
    /// The different labels, and each row's index among them.
    Labels(IndexSet<String>, Vec<Option<usize>>),
}

impl Column {
    /// Its numbers by row; empty for labels.
    pub fn numbers(&self) -> &[f64] {
        if let Cells::Numbers(numbers) = &self.cells { numbers } else { &[] }
    }

    /// Two of its labels that differ only in case, spaces or a full stop.
    pub fn look_alikes(&self) -> Option<(&str, &str)> {
        let Cells::Labels(labels, _) = &self.cells else {
            return None;
        };
        let mut seen = FxHashMap::default();
        labels.iter().find_map(|label| {
            Some((seen.insert(fold(label.trim_end_matches('.')), label.as_str())?, label.as_str()))
        })
    }

    /// The smallest and the largest number, if it has any.
    pub fn range(&self) -> Option<(f64, f64)> {
        let numbers = self.numbers().iter().copied().filter(|number| !number.is_nan());
        numbers.clone().reduce(f64::min).zip(numbers.reduce(f64::max))
    }
}

/// The columns that have a title, over the rows that are more than a footnote.
pub(super) fn survey(sheet: &Sheet) -> Result<Vec<Column>> {
    let rows = || sheet.rows().filter(|row| row.filled().nth(1).is_some());
    if rows().next().is_none() {
        return Err(
            sheet.header_fault("there are no rows with inputs and a result below the header")
        );
    }
    // Filled cells and numbers among them. No amount is written as 007.
    let mut counts = vec![(0, 0); sheet.titles.len()];
    for row in rows() {
        for (index, text) in
            row.filled().filter(|(_, text)| !is_blank(text) && failure(text).is_none())
        {
            let is_code = matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
            counts[index] =
                (counts[index].0 + 1, counts[index].1 + usize::from(is_number(text) && !is_code));
        }
    }
    let mut columns =
        titled(sheet, |index| counts[index].1 as f64 >= MOSTLY * counts[index].0 as f64)?;
    for row in rows() {
        for column in &mut columns {
            let text = row.text(column.index);
            match &mut column.cells {
                Cells::Numbers(numbers) if is_number(text) => {
                    let amount = sheet.amount(&row, column.index, |_| true);
                    let amount =
                        amount.map_err(|why| sheet.fault(row.number, column.index, why))?;
                    column.percent |= amount.percent;
                    numbers.push(amount.value);
                }
                Cells::Numbers(numbers) => {
                    column.blanks += usize::from(is_blank(text));
                    column.has_failure |= failure(text).is_some();
                    numbers.push(f64::NAN);
                }
                Cells::Labels(labels, indices) => {
                    column.blanks += usize::from(text.is_empty());
                    let index = || {
                        labels
                            .get_index_of(text)
                            .unwrap_or_else(|| labels.insert_full(appearance(text)).0)
                    };
                    indices.push((!text.is_empty()).then(index));
                }
            }
        }
    }
    Ok(columns)
}

/// An empty column for each title.
fn titled(sheet: &Sheet, has_numbers: impl Fn(usize) -> bool) -> Result<Vec<Column>> {
    let (mut columns, mut seen) = (Vec::new(), FxHashMap::default());
    for (index, title) in sheet.titles.iter().enumerate().filter(|(_, title)| !title.is_empty()) {
        let words = title.split(|letter: char| letter.is_whitespace() || letter.is_control());
        let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ");
        if let Some(first) = seen.insert(name.clone(), index) {
            return Err(sheet.titled_twice(&name, [first, index]));
        }
        let cells = if has_numbers(index) {
            Cells::Numbers(Vec::new())
        } else {
            Cells::Labels(IndexSet::new(), Vec::new())
        };
        columns.push(Column { index, name, cells, blanks: 0, percent: false, has_failure: false });
    }
    Ok(columns)
}
