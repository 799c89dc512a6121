//! `evocat._native`: conversions between Python's objects and the library's.
//!
//! What users call is in `evocat/`, and the types of this module are in `evocat/_native.pyi`.

#![cfg(feature = "extension")]

mod campaign;
mod error;
mod model;
mod run;
mod table;
mod worker;

#[pyo3::pymodule]
mod _native {
    use std::ffi::OsString;
    use std::io::Write;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{campaign::Campaign, model::Model, table::Table};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Names the words that run `main` in a new process, which then supervises a command oracle.
    #[pyfunction]
    fn supervise_with(words: Vec<OsString>) {
        runner::oracle::supervise_with(words);
    }

    /// Runs a command line of `runner`, and returns its exit code.
    #[pyfunction]
    fn main(py: Python, arguments: Vec<OsString>) -> u8 {
        let code = py.detach(|| runner::cli::main(arguments));
        std::io::stdout().flush().ok();
        code
    }
}
