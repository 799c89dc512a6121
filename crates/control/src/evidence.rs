//! What is known so far, as numbers.
//!
//! A row has a number for each column: the amount, a label's index, or NaN where there is no value.

use ga::Column;

/// The results and open recipes that a proposal builds on.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// The space's columns in order, with dropped choices after the present ones; then the columns
    /// that were dropped from the campaign file.
    pub columns: Vec<Column>,
    /// What a new recipe has in each dropped column: 0 for a component, NaN for a variable.
    pub dropped_values: Vec<f64>,
    /// Numbers that say which choices or components are alike.
    pub descriptors: Vec<Descriptors>,
    /// Done and failed recipes in id order, each replicate on its own.
    pub results: Vec<Observation>,
    /// Rows that are being made now.
    pub pending: Vec<Vec<f64>>,
    /// Other rows that must not be proposed again.
    pub barred: Vec<Vec<f64>>,
    /// The columns that are no part of a recipe.
    pub conditions: Conditions,
    /// Related work, and cheaper measurements.
    pub sources: Vec<std::sync::Arc<crate::Source>>,
    /// Conditions on a row under which it is expected to do better.
    pub hunches: Vec<(String, ga::Expression)>,
}

/// Columns that say how a recipe is measured, and that the search does not choose.
#[derive(Clone, Debug, Default)]
pub struct Conditions {
    /// Each such column, with the value at which recipes are compared.
    pub standard: Vec<(usize, f64)>,
    /// The one at all of whose values each recipe is measured.
    pub sweep: Option<(usize, Vec<f64>)>,
}

impl Conditions {
    /// A row at the standard conditions.
    pub fn recipe<'r>(&self, row: &'r [f64]) -> std::borrow::Cow<'r, [f64]> {
        let mut row = std::borrow::Cow::Borrowed(row);
        self.standard.iter().for_each(|&(column, value)| row.to_mut()[column] = value);
        row
    }

    /// A row at each value of the sweep, or itself if there is none.
    pub fn swept(&self, row: &[f64]) -> Vec<Vec<f64>> {
        let at =
            |column: usize, value: f64| [&row[..column], &[value], &row[column + 1..]].concat();
        self.sweep.as_ref().map_or_else(
            || vec![row.to_vec()],
            |(column, values)| values.iter().map(|&value| at(*column, value)).collect(),
        )
    }
}

/// One real evaluation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Observation {
    /// The recipe.
    pub row: Vec<f64>,
    /// A value for each objective; NaN if it was not measured.
    pub outcomes: Vec<f64>,
    /// Whether the recipe could not be made or measured.
    pub failed: bool,
    /// The batch that it was proposed in; 0 for imported work.
    pub batch: usize,
    /// Whether the space would not allow the recipe. Such a result only teaches the models.
    pub outside: bool,
    /// Its block's place in time. Readings may drift from block to block.
    pub block: usize,
    /// Results of one source are held out together in cross-validation.
    pub source: Option<usize>,
    /// By objective, the standard deviation that came with the result. May be empty.
    pub errors: Vec<Option<f64>>,
}

/// Properties of choices or components, a list of numbers for each.
#[derive(Clone, Debug, PartialEq)]
pub enum Descriptors {
    /// Of a label's choices.
    Choices {
        /// The label's column.
        column: usize,
        /// A list for each choice; empty for a dropped one.
        values: Vec<Vec<f64>>,
    },
    /// Of a mixture's components.
    Components {
        /// The components' columns.
        columns: Vec<usize>,
        /// A list for each of them.
        values: Vec<Vec<f64>>,
    },
}
