//! The library's errors as Python's exceptions.

use pyo3::PyErr;

pyo3::import_exception!(evocat._errors, Error);
pyo3::import_exception!(evocat._errors, InputError);

/// The options that messages name, each with the argument that stands for it in Python.
const OPTIONS: [(&str, &str); 10] = [
    ("--as-made", "as_made=True"),
    ("--correct", "correct=True"),
    ("--dir", "dir="),
    ("--force", "force=True"),
    ("--fresh", "fresh=True"),
    ("--keep-results", "keep_results=True"),
    ("--outside", "outside=True"),
    ("--repeat", "repeat="),
    ("--replicates", "replicates=True"),
    ("--sheet NAME", "sheet=NAME"),
];

pub fn reworded(message: &str) -> String {
    OPTIONS.iter().fold(message.to_owned(), |text, (option, argument)| {
        text.replace(&format!(" {option}"), &format!(" {argument}"))
    })
}

pub fn exception(error: runner::Error) -> PyErr {
    match error {
        runner::Error::Input(message) => InputError::new_err(reworded(&message)),
        runner::Error::Other(message) => Error::new_err(reworded(&message)),
    }
}
