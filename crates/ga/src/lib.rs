//! Spaces of recipes, and a genetic algorithm that never leaves them.

mod count;
mod decimal;
mod error;
mod evolve;
mod rule;
mod search;
mod space;
mod spec;

pub use count::Size;
pub use error::{Part, SpaceError};
pub use evolve::{Crossover, Fill, GaSettings, Individual, Mutation, Selection};
pub use space::{Column, Kind, Recipe, Space};
pub use spec::{Domain, MixtureSpec, RuleSpec, SpaceSpec, VariableSpec};
