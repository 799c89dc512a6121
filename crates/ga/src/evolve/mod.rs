//! The genetic algorithm.

mod settings;

use crate::Recipe;
pub use settings::{Crossover, Fill, GaSettings, Mutation, Selection};

/// A recipe and how good it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Individual {
    /// A feasible recipe.
    pub recipe: Recipe,
    /// Larger is better, and NaN is worst.
    pub fitness: f64,
}
