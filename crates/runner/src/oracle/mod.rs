//! Oracles: what turns a recipe into results.

mod settings;

pub use settings::{AnswerFormat, Builtin, OnCrash, OracleSettings, SlurmAmount, SlurmSettings};
