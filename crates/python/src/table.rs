//! Tables to and from records and columns.

use std::sync::Arc;

use pyo3::IntoPyObjectExt;
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyDict, PyFloat, PyInt, PyList, PyString};
use runner::sheet::{self, Cell, MAX_COLUMNS};

/// Up to here every whole number is a float.
const EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;
/// How the missing values of NumPy and pandas print.
const MISSING: [&str; 3] = ["nan", "<NA>", "NaT"];

/// Named columns and rows of cells.
#[pyclass(frozen, module = "evocat._native")]
pub struct Table(pub Arc<sheet::Table>);

impl From<sheet::Table> for Table {
    fn from(table: sheet::Table) -> Self {
        Self(Arc::new(table))
    }
}

#[pymethods]
impl Table {
    /// A column for each key that any record has.
    #[staticmethod]
    fn from_records(records: &Bound<PyList>) -> PyResult<Self> {
        let (mut table, places) = (sheet::Table::default(), PyDict::new(records.py()));
        for record in records {
            records.py().check_signals()?;
            let mut row = vec![Cell::Empty; table.columns.len()];
            for (key, value) in record.cast_into::<PyDict>()? {
                if let Some(place) = places.get_item(&key)? {
                    row[place.extract::<usize>()?] = cell(&value)?;
                } else {
                    places.set_item(&key, row.len())?;
                    table.columns.push(key.str()?.extract()?);
                    row.push(cell(&value)?);
                }
            }
            table.rows.push(row);
            // The library refuses such a table, and reading on could take memory without end.
            if table.columns.len() > MAX_COLUMNS {
                break;
            }
        }
        Ok(table.into())
    }

    /// Each column is a list, or a buffer of doubles.
    #[staticmethod]
    fn from_columns(columns: Vec<(String, Bound<PyAny>)>, length: usize) -> PyResult<Self> {
        let mut table = sheet::Table::default();
        table.rows.resize_with(length, || Vec::with_capacity(columns.len()));
        for (name, values) in columns {
            values.py().check_signals()?;
            table.columns.push(name);
            if let Ok(list) = values.cast::<PyList>() {
                for (row, value) in table.rows.iter_mut().zip(list) {
                    row.push(cell(&value)?);
                }
            } else {
                let numbers = PyBuffer::<f64>::get(&values)?.to_vec(values.py())?;
                for (row, number) in table.rows.iter_mut().zip(numbers) {
                    row.push(number.into());
                }
            }
        }
        Ok(table.into())
    }

    /// A dict for each row.
    fn records<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let names = self.0.columns.iter();
        let names: Vec<_> = names.map(|name| PyString::intern(py, name)).collect();
        let record = |row: &Vec<Cell>| {
            let record = PyDict::new(py);
            for (name, cell) in names.iter().zip(row) {
                record.set_item(name, object(py, cell)?)?;
            }
            Ok(record)
        };
        self.0.rows.iter().map(record).collect()
    }

    /// By name: a list if the column has text, or else the bytes of its doubles.
    fn columns<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let columns = PyDict::new(py);
        for (index, name) in self.0.columns.iter().enumerate() {
            let cells = self.0.rows.iter().map(|row| &row[index]);
            let numbers = cells.clone().map(|cell| match cell {
                Cell::Empty => Some(f64::NAN),
                Cell::Number(number) => Some(*number),
                Cell::Text(_) => None,
            });
            if let Some(numbers) = numbers.collect::<Option<Vec<_>>>() {
                columns.set_item(name, doubles(py, &numbers))?;
            } else {
                let objects: PyResult<Vec<_>> = cells.map(|cell| object(py, cell)).collect();
                columns.set_item(name, objects?)?;
            }
        }
        Ok(columns)
    }
}

/// Bytes that `numpy.frombuffer` takes without a copy.
pub fn doubles<'py>(py: Python<'py>, numbers: &[f64]) -> Bound<'py, PyByteArray> {
    let bytes: Vec<_> = numbers.iter().map(|number| number.to_ne_bytes()).collect();
    PyByteArray::new(py, bytes.as_flattened())
}

/// Other types go by how they print, so a `Decimal` or a `float32` 0.1 is read as 0.1.
fn cell(value: &Bound<PyAny>) -> PyResult<Cell> {
    if let Ok(number) = value.cast::<PyFloat>() {
        return Ok(number.value().into());
    }
    if value.is_exact_instance_of::<PyInt>()
        && let Ok(whole) = value.extract::<i32>()
    {
        return Ok(Cell::Number(whole.into()));
    }
    if let Ok(text) = value.cast::<PyString>() {
        return Ok(text.to_str()?.into());
    }
    if value.is_none() {
        return Ok(Cell::Empty);
    }
    let text: String = value.str()?.extract()?;
    let is_missing = MISSING.contains(&text.as_str());
    Ok(if is_missing { Cell::Empty } else { text.into() })
}

/// A whole number is an `int`, as it is for an oracle.
fn object<'py>(py: Python<'py>, cell: &Cell) -> PyResult<Bound<'py, PyAny>> {
    match cell {
        Cell::Empty => Ok(py.None().into_bound(py)),
        Cell::Number(number) if number.fract() == 0.0 && number.abs() <= EXACT => {
            (*number as i64).into_bound_py_any(py)
        }
        Cell::Number(number) => number.into_bound_py_any(py),
        Cell::Text(text) => text.into_bound_py_any(py),
    }
}
