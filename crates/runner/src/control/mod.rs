//! Which recipes to try next: a pure function of settings, evidence and seed.

mod evidence;
mod objective;
mod settings;

pub use evidence::{Descriptors, Evidence, Observation};
pub use objective::{Goal, Objective, front};
pub use settings::{ControlKind, ControlSettings, Select, Strategy};
pub use surrogate::Forecast;
