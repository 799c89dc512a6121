//! Why a sheet seems to lack a column, and what to do about it.

use diagnostic::wording::{listed, quoted};

use super::grid::Row;
use super::header;
use super::read::Sheet;

impl Sheet {
    /// The title, among those that are no expected name, that was most likely meant as `name`.
    pub fn likely(&self, name: &str) -> Option<&str> {
        let spare = self
            .titles
            .iter()
            .enumerate()
            .filter(|(at, _)| !self.columns.values().any(|used| used == at));
        header::likely(name, &spare.map(|(_, title)| title.as_str()).collect::<Vec<_>>())
    }

    /// Says that the header has none of `names`, with the likely cause.
    pub fn lacks(&self, names: &[&str]) -> String {
        let wanted = listed(names.iter().map(|name| quoted(name)));
        let cause = |name: &&str| self.misplaces(name).or_else(|| self.garbles(name));
        if let Some(doubt) = names.iter().take(20).find_map(cause) {
            return format!("there is no column {wanted}; {doubt}");
        }
        match names.iter().take(20).find_map(|name| Some((self.likely(name)?, name))) {
            Some((title, name)) => {
                let title = quoted(title);
                format!(
                    "there is no column {wanted}; if {title} is `{name}`, in the same unit, \
                     rename it"
                )
            }
            None => {
                let titles = listed(
                    self.titles.iter().filter(|title| !title.is_empty()).map(|title| quoted(title)),
                );
                format!("there is no column {wanted}; the header has {titles}")
            }
        }
    }

    /// What to do if `name` is in the sheet, but not as the title of a column.
    fn misplaces(&self, name: &str) -> Option<String> {
        let is_name = |text: &str| header::fold(text) == header::fold(name);
        let is_joined = |title: &&String| {
            let mut parts = title.split([',', ';', '\t']);
            parts.clone().count() > 2 && parts.any(is_name)
        };
        if let Some(title) = self.titles.iter().find(is_joined) {
            return Some(format!(
                "{} is one cell, so split it with Data > Text to Columns",
                quoted(title)
            ));
        }
        let top = self.grid.top();
        let starts_with_name =
            |row: &&Row| row.filled().next().is_some_and(|(_, text)| is_name(text));
        let row = top.iter().filter(|row| row.number != self.header_row).find(starts_with_name)?;
        Some(format!(
            "`{name}` starts row {}. If each recipe is a column, transpose the table \
             so that each is a row",
            row.number
        ))
    }

    /// Why text that is not ASCII may have been misread, if it may.
    pub fn garbles(&self, text: &str) -> Option<String> {
        let code_page = self.grid.code_page.filter(|_| !text.is_ascii())?;
        Some(format!(
            "the file was taken to be in {code_page}; if that garbles it, \
             save it as CSV UTF-8 or .xlsx"
        ))
    }
}
