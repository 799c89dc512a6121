//! A cell as a number, with the rest of the sheet as evidence for what its text leaves open.

use super::grid::Row;
use super::number::{Mark, Spelled, shifted, spelled, strip_percent};
use super::read::Sheet;

/// The model squares and sums what it is given.
const LARGEST: f64 = 1e100;

/// A number as its cell shows it.
#[derive(Clone, Copy, Debug)]
pub struct Amount {
    /// 45 for `45%`.
    pub value: f64,
    pub percent: bool,
}

impl Amount {
    /// 0.45 for `45%`.
    pub fn share(self) -> f64 {
        shifted(self.value, -2)
    }
}

/// The decimal marks that some cells are sure to use.
#[derive(Clone, Copy, Default)]
pub(crate) struct Marks {
    point: bool,
    comma: bool,
}

impl Marks {
    fn or(self, other: Marks) -> Marks {
        Marks { point: self.point || other.point, comma: self.comma || other.comma }
    }

    fn only(self) -> Option<Mark> {
        (self.point != self.comma).then_some(if self.point { Mark::Point } else { Mark::Comma })
    }
}

impl Sheet {
    /// The number in a cell that is not empty, or what is wrong with it.
    /// `plausible` says which values the column may have, for a cell with two readings.
    pub fn amount(
        &self,
        row: &Row,
        column: usize,
        plausible: impl Fn(f64) -> bool,
    ) -> Result<Amount, String> {
        let field = row.field(column);
        let bare = strip_percent(field.text);
        let value =
            match spelled(bare.unwrap_or(field.text)).ok_or_else(|| not_a_number(field.text))? {
                Spelled::Sure(value, _) => value,
                Spelled::Either { value, .. } if field.stored => value,
                Spelled::Either { value, mark } => {
                    let thousands = (value * 1000.0).round();
                    let by_range =
                        || (plausible(value) != plausible(thousands)).then(|| plausible(value));
                    match self.is_decimal(mark, column).or_else(by_range) {
                        Some(true) => value,
                        Some(false) => thousands,
                        None => {
                            let (text, digits) = (field.text, bare.unwrap_or(field.text));
                            return Err(format!(
                                "`{text}` may mean {value} or {thousands}, and the sheet does not \
                             show which; write {digits}0 for the first or {thousands} for the \
                             second"
                            ));
                        }
                    }
                }
            };
        if value.abs() > LARGEST {
            return Err(format!(
                "{value:e} is past the limit of {LARGEST:e}; is it an instrument's overflow code?"
            ));
        }
        Ok(Amount { value, percent: bare.is_some() })
    }

    /// Whether `mark` is this column's decimal mark:
    /// by the column, then the sheet, then the separator.
    fn is_decimal(&self, mark: Mark, column: usize) -> Option<bool> {
        let (columns, sheet) = self.marks.get_or_init(|| {
            let columns = self.survey_marks();
            let sheet = columns.iter().copied().fold(Marks::default(), Marks::or);
            (columns, sheet)
        });
        if columns[column].point || columns[column].comma {
            return columns[column].only().map(|used| used == mark);
        }
        // Spreadsheets separate by semicolons where the comma is taken for decimals.
        let by_separator = match self.grid.separator {
            Some(b',') => mark == Mark::Point,
            Some(b';') => mark == Mark::Comma,
            _ => false,
        };
        match sheet.only() {
            Some(used) if used == mark => Some(true),
            // Our decimal points may have stayed as text beside results typed with commas.
            Some(_) => (!by_separator).then_some(false),
            None => by_separator.then_some(true),
        }
    }

    fn survey_marks(&self) -> Vec<Marks> {
        let mut columns = vec![Marks::default(); self.titles.len()];
        for &index in &self.data {
            for (marks, field) in columns.iter_mut().zip(self.grid.fields(index as usize)) {
                let is_news = |byte| (byte == b'.' && !marks.point) || byte == b',';
                if field.stored || !field.text.bytes().any(is_news) {
                    continue;
                }
                if let Some(Spelled::Sure(_, Some(mark))) =
                    spelled(strip_percent(field.text).unwrap_or(field.text))
                {
                    *marks =
                        marks.or(Marks { point: mark == Mark::Point, comma: mark == Mark::Comma });
                }
            }
        }
        columns
    }
}

fn not_a_number(text: &str) -> String {
    let parts = text.split(['-', '.', '/', ':']);
    let cause = if text.starts_with('#') {
        "is a spreadsheet's error, not a number"
    } else if parts.clone().count() == 3 && parts.clone().all(|part| part.parse::<u16>().is_ok()) {
        "is a date or time, perhaps a number that the spreadsheet took for one"
    } else {
        "is not a number"
    };
    format!("{} {cause}", diagnostic::wording::quoted(text))
}
