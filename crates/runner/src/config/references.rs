//! The `[references]` table.

use ga::{Column, Kind, Space};
use indexmap::IndexMap;

use super::document::Document;
use super::file::{CampaignFile, Scalar};
use super::space::number;
use crate::Result;
use diagnostic::wording::{listed, nearest};

/// A recipe that is made again in every block.
#[derive(Clone, Debug)]
pub struct Reference {
    /// Its key in the file.
    pub name: String,
    /// A row of the space. Each block puts its own values in the shared columns that it leaves
    /// open.
    pub row: Vec<f64>,
}

impl Reference {
    /// The reference as it is made in the block that holds `neighbour`.
    pub fn beside(&self, neighbour: &[f64], shared: &[usize]) -> Self {
        let mut reference = self.clone();
        for &column in shared.iter().filter(|&&column| self.row[column].is_nan()) {
            reference.row[column] = neighbour[column];
        }
        reference
    }
}

pub fn check(
    file: &CampaignFile,
    space: &Space,
    shared: &[usize],
    conditions: &super::Conditions,
    source: &Document,
) -> Result<Vec<Reference>> {
    let reference = |(name, values): (&String, &IndexMap<String, Scalar>)| {
        let row = row(values, space, shared, conditions).map_err(|(key, message)| {
            source.error_at(&["references", name, key], format!("reference `{name}`: {message}"))
        })?;
        Ok(Reference { name: name.clone(), row })
    };
    file.references.iter().map(reference).collect()
}

fn row<'a>(
    values: &'a IndexMap<String, Scalar>,
    space: &Space,
    shared: &[usize],
    conditions: &super::Conditions,
) -> Result<Vec<f64>, (&'a str, String)> {
    let columns = space.columns();
    let left_out = |column: &Column| {
        if matches!(column.kind, Kind::Component { .. }) { 0.0 } else { f64::NAN }
    };
    let mut row: Vec<f64> = columns.iter().map(left_out).collect();
    for (key, text) in values {
        let Some(at) = columns.iter().position(|column| column.name == *key) else {
            let near = nearest(key, columns.iter().map(|column| column.name.as_str()));
            let hint = near.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default();
            return Err((key, format!("`{key}` is not a variable or component{hint}")));
        };
        row[at] = value(&text.0, &columns[at]).map_err(|message| (key.as_str(), message))?;
    }
    conditions.standard(space).into_iter().for_each(|(column, value)| row[column] = value);
    let is_missing =
        |&at: &usize| row[at].is_nan() && !columns[at].conditional && !shared.contains(&at);
    let missing = listed((0..row.len()).filter(is_missing).map(|at| &columns[at].name));
    if !missing.is_empty() {
        return Err(("", format!("it needs a value for {missing}")));
    }
    // Without its shared values, a reference can be judged only once a block has been chosen.
    if shared.iter().all(|&at| !row[at].is_nan()) {
        let violations = space.violations(&row);
        if !violations.is_empty() {
            return Err(("", format!("it is not a legal recipe: {}", violations.join("; "))));
        }
    }
    Ok(row)
}

fn value(text: &str, column: &Column) -> Result<f64, String> {
    let Kind::Label { choices } = &column.kind else {
        return number(text);
    };
    let index = choices.iter().position(|choice| choice == text);
    index.map(|index| index as f64).ok_or_else(|| {
        format!("`{text}` is not a choice of `{}`: {}", column.name, listed(choices))
    })
}
