//! Faults in a sheet, gathered so that one visit to the spreadsheet mends them all.

use crate::wording::shortened;
use crate::{Error, Result};

const SHOWN: usize = 12;

/// The first faults of a sheet, and how many there are.
#[derive(Default)]
pub(crate) struct Faults {
    shown: Vec<String>,
    count: usize,
}

impl Faults {
    pub fn push(&mut self, fault: impl ToString) {
        let fault = (self.shown.len() < SHOWN).then(|| fault.to_string());
        // Every row runs into a fault of the header.
        if fault.as_ref().is_none_or(|fault| !self.shown.contains(fault)) {
            self.count += 1;
            self.shown.extend(fault);
        }
    }

    /// The value, or nothing once its error is noted.
    pub fn check<T>(&mut self, result: Result<T>) -> Option<T> {
        result.map_err(|fault| self.push(fault)).ok()
    }

    /// A line per fault, then `advice` on all of them; `None` if there is no fault.
    pub fn text(&self, advice: &str) -> Option<String> {
        let more = (self.count > SHOWN).then(|| format!("and {} more", self.count - SHOWN));
        let lines = self.shown.iter().map(String::as_str).chain(more.as_deref());
        let lines: Vec<_> = lines.chain(Some(advice).filter(|advice| !advice.is_empty())).collect();
        (self.count > 0).then(|| lines.join("\n"))
    }

    pub fn into_result(self) -> Result<()> {
        self.text("").map_or(Ok(()), |text| Err(Error::input(text)))
    }
}

/// A cell's text for a message: on one line, and cut short.
pub(crate) fn quoted(text: &str) -> String {
    format!("`{}`", shortened(text, 60))
}
