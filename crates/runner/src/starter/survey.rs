//! What each column of an unknown sheet holds.

use indexmap::IndexSet;
use rustc_hash::FxHashMap;

use crate::Result;
use sheet::{Sheet, appearance, failure, fold, is_number, is_pending, is_vacant};

/// A column is one of numbers if this share of its filled cells are: the rest are slips for `tell`
/// to name.
const MOSTLY: f64 = 0.7;
/// With fewer rows that repeat a label, a column may follow it by chance.
const FEWEST_REPEATS: usize = 6;

#[derive(Clone)]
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
    /// One of its cells says `failed` or `pending`, in place of a number.
    pub has_verdict: bool,
    /// By row, which of its different values it has.
    pub levels: Vec<usize>,
    /// How many different values it has, an empty cell included.
    pub distinct: usize,
}

#[derive(Clone)]
pub(super) enum Cells {
    /// By row; NaN where there is none.
    Numbers(Vec<f64>),
    /// The different labels, in the order of the levels; an empty cell is one of them.
    Labels(IndexSet<String>),
}

impl Column {
    /// Its numbers by row; empty for labels.
    pub fn numbers(&self) -> &[f64] {
        if let Cells::Numbers(numbers) = &self.cells { numbers } else { &[] }
    }

    /// Its different labels; `None` for numbers.
    pub fn labels(&self) -> Option<&IndexSet<String>> {
        if let Cells::Labels(labels) = &self.cells { Some(labels) } else { None }
    }

    /// A row's amount, where an empty cell is none.
    pub fn amount(&self, row: usize) -> f64 {
        self.numbers()[row].max(0.0)
    }

    /// Whether rows with the same label have the same value here, and enough of them to tell.
    pub fn follows(&self, label: &Column) -> bool {
        let mut seen = vec![None; label.distinct];
        let mut pairs = label.levels.iter().zip(&self.levels);
        label.index != self.index
            && label.labels().is_some()
            && self.levels.len() >= label.distinct + FEWEST_REPEATS
            && pairs.all(|(&label, level)| seen[label].get_or_insert(level) == &level)
    }

    /// Two of its labels that differ only in case, spaces or a full stop.
    pub fn look_alikes(&self) -> Option<(&str, &str)> {
        let labels = self.labels()?;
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
        for (index, text) in row.filled().filter(|(_, text)| !is_vacant(text) && !is_verdict(text))
        {
            let is_code = matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..]);
            let (filled, numbers) = &mut counts[index];
            *filled += 1;
            *numbers += usize::from(is_number(text) && !is_code);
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
                    column.blanks += usize::from(is_vacant(text));
                    column.has_verdict |= is_verdict(text);
                    numbers.push(f64::NAN);
                }
                Cells::Labels(labels) => {
                    column.blanks += usize::from(text.is_empty());
                    let known = labels.get_index_of(text);
                    column
                        .levels
                        .push(known.unwrap_or_else(|| labels.insert_full(appearance(text)).0));
                }
            }
        }
    }
    for column in &mut columns {
        if let Cells::Numbers(numbers) = &column.cells {
            column.levels = levels(numbers.iter().map(|number| number.to_bits()));
        }
        column.distinct = count(&column.levels);
    }
    Ok(columns)
}

fn is_verdict(text: &str) -> bool {
    failure(text).is_some() || is_pending(text)
}

/// Each value's number among the different ones, by first appearance.
pub(super) fn levels<T: std::hash::Hash + Eq>(values: impl Iterator<Item = T>) -> Vec<usize> {
    let mut seen = FxHashMap::default();
    let level = |value| {
        let next = seen.len();
        *seen.entry(value).or_insert(next)
    };
    values.map(level).collect()
}

/// How many different levels there are.
pub(super) fn count(levels: &[usize]) -> usize {
    levels.iter().max().map_or(0, |last| last + 1)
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
            Cells::Labels(IndexSet::new())
        };
        columns.push(Column {
            index,
            name,
            cells,
            blanks: 0,
            percent: false,
            has_verdict: false,
            levels: Vec::new(),
            distinct: 0,
        });
    }
    Ok(columns)
}
