//! The library's errors as Python's exceptions.

use pyo3::PyErr;
use runner::Spelling;

pyo3::import_exception!(evocat._errors, Error);
pyo3::import_exception!(evocat._errors, InputError);

pub const ARGUMENTS: Spelling = Spelling {
    option: |name| match name {
        "sheet" => "sheet=NAME".into(),
        "dir" | "repeat" | "at" | "add" | "why" | "out" => format!("{name}="),
        switch => format!("{switch}=True"),
    },
    command: |name| format!("`{name}`"),
};

pub fn exception(error: runner::Error) -> PyErr {
    match error.exit_code() {
        2 => InputError::new_err(error.worded(&ARGUMENTS)),
        _ => Error::new_err(error.worded(&ARGUMENTS)),
    }
}
