//! Finding feasible recipes and moving between them.
//!
//! A recipe's discrete part (labels, present components, variables that are on) leaves a polyhedron
//! of amounts. `walk` moves inside one, `repair` leads into one from outside, and `solver` takes
//! over where that fails.

pub(crate) mod babai;
mod balance;
mod clash;
mod descent;
#[cfg(test)]
mod equalities;
mod lattice;
mod line;
mod program;
mod repair;
mod sample;
mod solver;
mod vector;
mod walk;

pub use line::Columns;
