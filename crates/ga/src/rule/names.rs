//! The names and labels that a rule can use, and what to say about one that it cannot.

use std::ops::Range;

use diagnostic::wording::nearest;
use rustc_hash::FxHashMap;

use crate::{Column, Kind};

pub struct Names<'a> {
    columns: &'a [Column],
    /// A column's own place, or the places of a mixture's components.
    places: FxHashMap<&'a str, Range<usize>>,
    labels: FxHashMap<(usize, &'a str), usize>,
}

impl<'a> Names<'a> {
    /// A column hides a mixture of the same name.
    pub fn new(
        columns: &'a [Column],
        mixtures: impl Iterator<Item = (&'a str, Range<usize>)>,
    ) -> Self {
        let own =
            columns.iter().enumerate().map(|(index, column)| (&*column.name, index..index + 1));
        let mut names =
            Self { columns, places: mixtures.chain(own).collect(), labels: FxHashMap::default() };
        for column in 0..columns.len() {
            let choices = names.choices(column).iter().enumerate();
            names.labels.extend(choices.map(|(index, choice)| ((column, &**choice), index)));
        }
        names
    }

    pub(super) fn name(&self, column: usize) -> &str {
        &self.columns[column].name
    }

    /// Empty for a column of numbers.
    pub(super) fn choices(&self, column: usize) -> &'a [String] {
        match &self.columns[column].kind {
            Kind::Label { choices } => choices,
            _ => &[],
        }
    }

    pub(super) fn find(&self, name: &str) -> Option<Range<usize>> {
        self.places.get(name).cloned()
    }

    pub(super) fn find_label(&self, column: usize, label: &str) -> Option<usize> {
        self.labels.get(&(column, label)).copied()
    }

    /// `onwards` is the rule's text from the name on.
    pub(super) fn unknown_name(&self, name: &str, onwards: &str) -> String {
        let known = || self.places.keys().copied();
        let advice = if let Some(odd) = known()
            .filter(|known| {
                known.len() > name.len()
                    && onwards.starts_with(known)
                    && !known.chars().all(char::is_alphanumeric)
            })
            .max()
        {
            format!("; put `{odd}` in backticks")
        } else if let Some(titled) =
            known().filter(|known| known.split([' ', '(', '[']).next() == Some(name)).min()
        {
            format!("; did you mean `{titled}`? Such a name goes in backticks")
        } else if self.labels.keys().any(|(_, label)| *label == name) {
            format!("; a label goes in quotes: '{name}'")
        } else {
            nearest(name, known()).map_or(String::new(), |near| format!("; did you mean `{near}`?"))
        };
        format!("there is no variable or component `{name}`{advice}")
    }

    pub(super) fn unknown_label(&self, column: usize, label: &str) -> String {
        let near = nearest(label, self.choices(column).iter().map(String::as_str));
        let advice = near.map_or(String::new(), |near| format!("; did you mean '{near}'?"));
        format!("'{label}' is not among the choices of `{}`{advice}", self.name(column))
    }
}
