//! The cells of a sheet as recipes and results.

mod checksums;
mod measured;
mod menu;
mod outcomes;
mod recipes;
pub(crate) mod related;
mod replayed;
mod slips;

pub(crate) use checksums::{checksum, contents};
use control::Objective;
use ga::Column;
pub use menu::Menu;
pub(crate) use menu::{menu, read_menu, recipes_in};
pub(crate) use outcomes::{Outcome, OutcomeColumns};
pub(crate) use recipes::RecipeColumns;
pub(crate) use replayed::Replayed;
use sheet::{Cell, Expected};
pub(crate) use slips::slip;

/// A table with some of the objectives, and perhaps inputs and `others`.
pub(crate) fn results(objectives: &[Objective], others: &[&str], inputs: &[Column]) -> Expected {
    let others = Vec::from_iter(others.iter().copied().chain(inputs.iter().map(|it| &*it.name)));
    Expected::new(&Vec::from_iter(objectives.iter().map(|it| &*it.name)), &others, labels(inputs))
}

/// A table with inputs, and perhaps objectives.
pub(crate) fn recipes(inputs: &[Column], objectives: &[Objective]) -> Expected {
    let others = Vec::from_iter(objectives.iter().map(|it| &*it.name));
    Expected::new(&Vec::from_iter(inputs.iter().map(|it| &*it.name)), &others, labels(inputs))
}

fn labels(inputs: &[Column]) -> Vec<String> {
    inputs.iter().flat_map(Column::choices).cloned().collect()
}

/// A value of a row: a label's text, an amount, or nothing where it is switched off.
pub(crate) fn cell(column: &Column, value: f64) -> Cell {
    column.label(value).map_or(value.into(), Cell::from)
}
