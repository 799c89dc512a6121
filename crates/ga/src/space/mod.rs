//! A checked space: its columns, their grids, and what a recipe has to satisfy.

mod build;
mod compile;
mod curves;
mod domain;
pub(crate) mod formula;
pub(crate) mod grid;
pub(crate) mod ledger;
pub(crate) mod mixture;
pub(crate) mod ties;
mod violations;

use std::sync::{Arc, OnceLock};

use crate::SpaceSpec;
use crate::rule::Condition;
use formula::Formula;
use grid::{Grid, Shape};
use ledger::Ledger;
use mixture::Mixture;
use ties::Ties;

/// The step number of a variable that `when` has switched off.
pub(crate) const OFF: i64 = -1;

/// One point of a [`Space`], held as a whole number of steps per column, so that it compares and
/// hashes exactly. [`Space::row`] gives its values.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Recipe(pub(crate) Box<[i64]>);

/// A variable or a component.
#[derive(Clone, Debug, PartialEq)]
pub struct Column {
    /// Its name, unique in the space.
    pub name: String,
    /// What its cells hold.
    pub kind: Kind,
    /// Whether a `when` can switch it off, which a row shows as NaN.
    pub conditional: bool,
}

impl Column {
    /// The label that a row's value stands for, if this is a column of labels and is switched on.
    pub fn label(&self, value: f64) -> Option<&str> {
        self.choices().get(value as usize).filter(|_| !value.is_nan()).map(String::as_str)
    }

    /// The labels; none for a column of numbers.
    pub fn choices(&self) -> &[String] {
        if let Kind::Label { choices } = &self.kind { choices } else { &[] }
    }
}

/// What a column's cells hold.
#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    /// A number from a range or a list.
    Number {
        /// The lower bound.
        min: f64,
        /// The upper bound.
        max: f64,
        /// Whether the search works on the logarithm.
        log: bool,
    },
    /// The index of a label.
    Label {
        /// The labels.
        choices: Vec<String>,
    },
    /// An amount in a mixture.
    Component {
        /// The mixture's index in the spec.
        mixture: usize,
        /// The mixture's largest total.
        total: f64,
    },
}

/// What one column may hold, whatever the others do:
/// `low..=high`, or `away` unless it is `required`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub low: i64,
    pub high: i64,
    /// [`OFF`] for a variable, 0 for a component.
    pub away: i64,
    pub required: bool,
}

impl Limits {
    pub fn allow(&self, step: i64) -> bool {
        if step == self.away { !self.required } else { self.low <= step && step <= self.high }
    }

    /// Whether the column can be anything but away.
    pub fn have_room(&self) -> bool {
        self.low <= self.high
    }

    /// The nearest value that is not away.
    pub fn clamp(&self, step: i64) -> i64 {
        step.max(self.low).min(self.high)
    }

    pub fn narrow(&mut self, low: i64, high: i64) {
        self.required |= low > self.away;
        (self.low, self.high) = (self.low.max(low), self.high.min(high));
    }
}

/// A variable's `when`.
#[derive(Clone, Debug)]
pub(crate) struct Switch {
    pub column: usize,
    pub on: Formula,
}

/// The space as it was written, for messages and for the check on printed numbers.
#[derive(Debug)]
struct Source {
    spec: SpaceSpec,
    columns: Vec<Column>,
    rules: Vec<Condition>,
    /// Those that are not linear.
    curved: Vec<Condition>,
    /// One for each variable.
    whens: Vec<Option<Condition>>,
}

/// The feasible recipes of a problem.
///
/// A *row* is a recipe as numbers: the variables, then the components. A cell holds an amount (the
/// `f64` that prints as its exact decimal), a label's index, or NaN for a variable that is off.
#[derive(Clone, Debug)]
pub struct Space {
    source: Arc<Source>,
    pub(crate) grids: Vec<Grid>,
    pub(crate) limits: Vec<Limits>,
    pub(crate) mixtures: Vec<Mixture>,
    /// Each comes after those that it depends on.
    pub(crate) switches: Vec<Switch>,
    /// The rules and `when`s, less what `limits` already says.
    pub(crate) formulas: Vec<Formula>,
    pub(crate) ties: Ties,
    pub(crate) lattice: Arc<OnceLock<Option<crate::search::babai::Lattice>>>,
}

impl Space {
    /// The description that it was made from.
    pub fn spec(&self) -> &SpaceSpec {
        &self.source.spec
    }

    /// The variables, then the components.
    pub fn columns(&self) -> &[Column] {
        &self.source.columns
    }

    /// The smallest distance between two values of a column.
    pub fn step(&self, column: usize) -> f64 {
        self.grids[column].step()
    }

    /// The decimal places that show every value of a column; `None` for labels, and on a log scale
    /// without a step, where they vary.
    pub fn decimals(&self, column: usize) -> Option<usize> {
        let grid = &self.grids[column];
        matches!(grid.shape, Shape::Even { .. } | Shape::Listed(_))
            .then(|| (-grid.last_place()).max(0) as usize)
    }

    /// A recipe's values.
    pub fn row(&self, recipe: &Recipe) -> Vec<f64> {
        let mut row = vec![0.0; self.grids.len()];
        self.write_row(recipe, &mut row);
        row
    }

    /// Writes a recipe's values to the start of `row`.
    pub fn write_row(&self, recipe: &Recipe, row: &mut [f64]) {
        let variables = self.variable_count();
        for (column, (cell, &step)) in row.iter_mut().zip(&recipe.0).enumerate() {
            *cell = match step {
                OFF => f64::NAN,
                0 if column >= variables => 0.0,
                _ => self.grids[column].value(step),
            };
        }
    }

    /// The recipe that a row starts with, if it is feasible and on the grid but for rounding noise.
    pub fn recipe(&self, row: &[f64]) -> Option<Recipe> {
        let cells = row.get(..self.grids.len())?.iter().zip(&self.grids);
        let steps =
            cells.map(|(&cell, grid)| if cell.is_nan() { Some(OFF) } else { grid.find(cell) });
        steps
            .collect::<Option<Box<[i64]>>>()
            .filter(|steps| self.admits(steps))
            .map(Recipe)
            .filter(|recipe| self.keeps_curves(recipe))
    }

    /// A formula's value for a row, if it has one.
    pub fn value(&self, formula: &crate::Expression, row: &[f64]) -> Option<f64> {
        Some(formula.0.value(row, &|condition| self.is_true(condition, row)))
            .filter(|value| value.is_finite())
    }

    /// The part of this space in which a column has the value of its grid that is nearest to this
    /// one.
    pub fn fix(&self, column: usize, value: f64) -> Space {
        let (mut fixed, step) = (self.clone(), self.grids[column].nearest(value));
        fixed.limits[column].narrow(step, step);
        fixed
    }

    /// The value of a column's grid that is nearest to this one.
    pub fn nearest_value(&self, column: usize, value: f64) -> f64 {
        self.grids[column].value(self.grids[column].nearest(value))
    }

    /// The part of this space in which `columns` are as they are in `like`. Its recipes are recipes
    /// of this space too.
    pub fn pin(&self, columns: &[usize], like: &Recipe) -> Space {
        let mut pinned = self.clone();
        for &column in columns {
            pinned.limits[column].narrow(like.0[column], like.0[column]);
        }
        pinned
    }

    pub(crate) fn admits(&self, steps: &[i64]) -> bool {
        self.limits.iter().zip(steps).all(|(limits, &step)| limits.allow(step))
            && self.mixtures.iter().all(|mixture| mixture.holds(steps))
            && {
                let ledger = Ledger::new(self, steps);
                (0..self.formulas.len()).all(|formula| ledger.holds(formula, steps))
            }
    }

    pub(crate) fn variable_count(&self) -> usize {
        self.mixtures.first().map_or(self.grids.len(), |mixture| mixture.columns.start)
    }

    #[inline]
    pub(crate) fn mixture_of(&self, column: usize) -> Option<&Mixture> {
        self.ties.mixture[column].map(|mixture| &self.mixtures[mixture])
    }
}
