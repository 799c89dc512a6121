//! Campaigns of real experiments: what to make next, and what was found.
//!
//! Every command of the `runner` binary is a function here that returns data and prints nothing.

pub mod benchmark;
pub mod campaign;
pub mod cli;
pub mod config;
pub mod control;
mod error;
pub mod oracle;
pub mod plot;
mod report;
pub mod run;
pub mod sheet;
pub mod starter;
mod statistics;
pub mod wording;

pub use error::{Error, Result};
