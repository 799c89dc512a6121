//! The columns of a results sheet that the campaign does not know.

use indexmap::{IndexMap, IndexSet};

use super::compare::same_number;
use crate::export::NOTE_SUFFIX;
use crate::{Code, Diagnostic};
use diagnostic::wording::{counted, listed, quoted};
use sheet::{Row, Sheet, failure, is_number};

/// Every command reads the whole journal, so it is no place for a spectrum in each of many rows.
const MOST_CELLS: usize = 2_000_000;

pub(super) struct Notes {
    columns: Vec<usize>,
    /// By column; a title that occurs twice is numbered.
    names: IndexSet<String>,
    /// By column, whether it has numbers, as a measurement of something else does.
    has_numbers: Vec<bool>,
    /// Which columns are kept, and which are not.
    pub notices: Vec<Diagnostic>,
}

impl Notes {
    pub fn new(sheet: &Sheet, spare: impl Iterator<Item = usize>) -> Self {
        let is_note = |&column: &usize| {
            !sheet.titles[column].is_empty() || sheet.texts(column).any(|text| !text.is_empty())
        };
        let mut columns: Vec<usize> = spare.filter(is_note).collect();
        let dropped = columns.split_off(columns.len().min(MOST_CELLS / sheet.len()));
        let mut names = IndexSet::new();
        for &column in &columns {
            let title = sheet.title(column);
            let title = title.strip_suffix(NOTE_SUFFIX).unwrap_or(&title);
            let mut spellings = std::iter::once(title.to_owned())
                .chain((2..).map(|count| format!("{title} ({count})")));
            spellings.any(|name| names.insert(name));
        }
        let kept = listed(names.iter().map(|name| quoted(name)));
        let mut notices = Vec::from_iter(
            (!kept.is_empty())
                .then(|| format!("Kept as notes, which the model does not see: {kept}.")),
        );
        if let Some(&first) = dropped.first() {
            let columns = counted(dropped.len(), "further column");
            let first = quoted(&sheet.title(first));
            notices.push(format!(
                "Past the limit of 2,000,000 cells of notes, and not kept: \
                 {columns} from {first} on."
            ));
        }
        // A wrong code page is refused where it garbles a name or a label, but a note may say
        // anything.
        let doubt = |row: Row| {
            let doubt =
                |text| Some(format!("A note reads {1}: {0}.", sheet.garbles(text)?, quoted(text)));
            columns.iter().map(|&column| row.text(column)).find_map(doubt)
        };
        if !columns.is_empty() && !sheet.is_ascii() {
            notices.extend(sheet.rows().find_map(doubt));
        }
        let has_numbers = columns.iter().map(|&it| sheet.texts(it).any(is_number)).collect();
        let notices = notices.into_iter().map(|notice| Code::Unread.says(notice)).collect();
        Self { columns, names, has_numbers, notices }
    }

    /// The name of a remark in which a row says that it failed.
    pub fn failure(&self, row: &Row) -> Option<&String> {
        let says_so =
            |&at: &usize| !self.has_numbers[at] && failure(row.text(self.columns[at])).is_some();
        self.names.get_index((0..self.columns.len()).find(says_so)?)
    }

    /// A row's notes, by name.
    pub fn read(&self, row: &Row) -> IndexMap<String, String> {
        let notes =
            self.names.iter().zip(&self.columns).map(|(name, &column)| (name, row.text(column)));
        notes
            .filter(|(_, text)| !text.is_empty())
            .map(|(name, text)| (name.clone(), text.to_owned()))
            .collect()
    }
}

/// A spreadsheet respells a note that is a number.
pub(super) fn same_note(known: &str, told: &str) -> bool {
    let number = |text: &str| text.replacen(',', ".", 1).parse().ok();
    known == told || number(known).zip(number(told)).is_some_and(|(a, b)| same_number(a, b))
}
