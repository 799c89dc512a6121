//! Campaigns of real experiments: what to make next, and what was found.
//!
//! Every command of the `runner` binary is a [`commands::Request`] with a [`commands::Answer`].
//! Each module below uses only those that stand before it.

pub use diagnostic::{Code, Diagnostic, Error, Result, Spelling};
pub use {control, plot, sheet};

pub mod config;

mod reading;

pub mod campaign;

pub mod analysis;
pub mod export;

pub mod batch;
pub mod oracle;
pub mod predict;
mod report;
pub mod tell;

pub mod run;
pub mod starter;

pub mod benchmark;

pub mod commands;

mod serve;

pub mod cli;
