//! The roles that the user gives, by the columns' titles.

use super::Role;
use super::survey::Column;
use crate::Result;
use diagnostic::wording::letters;
use sheet::{Sheet, fold};

/// Columns by role. Each text is a title, a run such as `C:F`, or several of those between commas.
#[derive(Clone, Debug, Default)]
pub struct Roles {
    /// Results of which more is better.
    pub maximize: Vec<String>,
    /// Results of which less is better.
    pub minimize: Vec<String>,
    /// What is chosen for each experiment. If any is given, no other column is an input.
    pub inputs: Vec<String>,
    /// What is neither.
    pub ignore: Vec<String>,
}

impl Roles {
    /// By column, the role that it is given. A run of inputs may pass over columns with another
    /// role.
    pub(super) fn resolve(&self, sheet: &Sheet, columns: &[Column]) -> Result<Vec<Option<Role>>> {
        let mut roles = vec![None; columns.len()];
        for (texts, role) in [
            (&self.maximize, Role::Maximize),
            (&self.minimize, Role::Minimize),
            (&self.ignore, Role::Ignore),
            (&self.inputs, Role::Input),
        ] {
            for text in texts {
                for (first, last) in runs(text, sheet, columns)? {
                    if first == last && roles[first].is_some_and(|given| given != role) {
                        let name = &columns[first].name;
                        return Err(
                            sheet.header_fault(format!("`{name}` is given two roles; keep one"))
                        );
                    }
                    roles[first..=last].iter_mut().for_each(|it| *it = it.or(Some(role)));
                }
            }
        }
        Ok(roles)
    }
}

/// The first and last column of each run in a text. Titles may have commas and colons themselves.
pub(super) fn runs(text: &str, sheet: &Sheet, columns: &[Column]) -> Result<Vec<(usize, usize)>> {
    let titled = |title: &str| {
        let exact = columns.iter().position(|it| it.name == title.trim());
        let mut alike = (0..columns.len()).filter(|&at| fold(&columns[at].name) == fold(title));
        exact.or_else(|| alike.next().filter(|_| alike.next().is_none()))
    };
    let lettered = |text: &str| columns.iter().position(|it| letters(it.index) == text.trim());
    let run = |text: &str, find: &dyn Fn(&str) -> Option<usize>| {
        let mut ends =
            text.match_indices(':').map(|(at, _)| find(&text[..at]).zip(find(&text[at + 1..])));
        find(text).map(|one| (one, one)).or_else(|| ends.find_map(|ends| ends))
    };
    let (mut found, mut rest) = (Vec::new(), text);
    while !rest.trim().is_empty() {
        let ends = || rest.match_indices(',').map(|(at, _)| at).take(8).chain([rest.len()]);
        let by = |find: &dyn Fn(&str) -> Option<usize>| {
            ends().filter_map(|end| Some((run(&rest[..end], find)?, end))).last()
        };
        let Some(((first, last), end)) = by(&titled).or_else(|| by(&lettered)) else {
            return Err(sheet.header_fault(sheet.lacks(&[rest.split(',').next().unwrap_or(rest)])));
        };
        found.push((first.min(last), first.max(last)));
        rest = rest.get(end + 1..).unwrap_or_default();
    }
    Ok(found)
}
