//! Spaces of recipes, and a genetic algorithm that never leaves them.
//!
//! A [`Space`] has variables (continuous, stepped, listed or labelled), mixtures and rules. Amounts
//! are whole numbers of steps, so totals and rules hold exactly for the decimals as printed.
//! [`GaSettings::evolve`] maximises a closure over it:
//!
//! ```
//! use ga::{Domain, GaSettings, MixtureSpec, RuleSpec, Space, SpaceSpec, VariableSpec};
//! use rand::SeedableRng;
//!
//! let space = Space::new(SpaceSpec {
//!     variables: vec![VariableSpec::new("temperature", Domain::stepped(300.0, 800.0, 5.0))],
//!     mixtures: vec![MixtureSpec {
//!         present: Some((1, 2)),
//!         step: Some(0.01),
//!         ..MixtureSpec::new("metals", &["Pt", "Ni", "Fe"], 1.0)
//!     }],
//!     rules: vec![
//!         RuleSpec::new("price", "30*Pt + 2*Ni <= 13.2"),
//!         RuleSpec::new("coking", "if has(Ni) then temperature <= 650"),
//!     ],
//! })?;
//!
//! // A row holds the variables, then the components.
//! let activity = |row: &[f64]| row[0] / 1000.0 + 3.0 * row[1] + 2.0 * row[2];
//! let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
//! let population = GaSettings::default().evolve(&space, 40, 30, activity, &mut rng)?;
//! assert_eq!(space.row(&population[0].recipe), [650.0, 0.4, 0.6, 0.0]);
//! # Ok::<(), ga::SpaceError>(())
//! ```
//!
//! To own the loop, start from [`Space::sample`] and alternate [`GaSettings::offspring`] with
//! [`GaSettings::survivors`]. Everything random takes its generator as an argument, and no limit
//! depends on the clock, so a seed fixes the result.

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
pub use rule::{Expression, substitute};
pub use space::{Column, Kind, Recipe, Space};
pub use spec::{Domain, MixtureSpec, RuleSpec, SpaceSpec, VariableSpec};

// Unit tests share the integration tests' random spaces, which call this crate by its name.
#[cfg(test)]
extern crate self as ga;
#[cfg(test)]
#[path = "../tests/spaces/model.rs"]
mod model;
