//! The surrogate on arrays.

use std::sync::Arc;

use nalgebra::{DMatrix, DVector};
use pyo3::buffer::PyBuffer;
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyDict};
use runner::{Error, Result};
use serde_json::{Map, Value, json};
use surrogate::{Forecast, Layout, Surrogate, SurrogateSettings};

use crate::table::doubles;
use crate::worker::work;

type MeanAndSd<'py> = (Bound<'py, PyByteArray>, Bound<'py, PyByteArray>);

/// A fitted surrogate. Its arrays have been checked and scaled by `evocat.Regressor`.
#[pyclass(frozen, module = "evocat._native")]
pub struct Model(Arc<Surrogate>);

#[pymethods]
impl Model {
    /// `settings` is the `[surrogate]` table as JSON.
    #[new]
    fn fit(
        py: Python,
        settings: String,
        x: PyBuffer<f64>,
        y: PyBuffer<f64>,
        seed: u64,
    ) -> PyResult<Self> {
        let (x, y) = (matrix(py, &x)?, DVector::from_vec(y.to_vec(py)?));
        work(py, move |_| {
            let fitted = parse(&settings)?.fit(&Layout::plain(x.ncols()), &x, &y, seed);
            Ok(Self(Arc::new(fitted.map_err(Error::input)?)))
        })
    }

    fn predict<'py>(&self, py: Python<'py>, x: PyBuffer<f64>) -> PyResult<MeanAndSd<'py>> {
        let (model, x) = (Arc::clone(&self.0), matrix(py, &x)?);
        let forecast = work(py, move |_| Ok(model.predict(&x)))?;
        Ok(mean_and_sd(py, &forecast))
    }

    fn held_out<'py>(&self, py: Python<'py>) -> MeanAndSd<'py> {
        mean_and_sd(py, self.0.held_out())
    }

    fn clusters<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyDict>>> {
        let describe = |cluster: &surrogate::Cluster| {
            let described = PyDict::new(py);
            described.set_item("rows", &cluster.rows)?;
            described.set_item("model", &cluster.ranking[0].name)?;
            described.set_item("rmse", cluster.ranking[0].mse.sqrt())?;
            Ok(described)
        };
        self.0.clusters().iter().map(describe).collect()
    }
}

fn matrix(py: Python, x: &PyBuffer<f64>) -> PyResult<DMatrix<f64>> {
    let (rows, columns) = (x.shape()[0], x.shape()[1]);
    Ok(DMatrix::from_vec(rows, columns, x.to_fortran_vec(py)?))
}

fn mean_and_sd<'py>(py: Python<'py>, forecast: &Forecast) -> MeanAndSd<'py> {
    (doubles(py, &forecast.mean), doubles(py, &forecast.sd))
}

fn parse(settings: &str) -> Result<SurrogateSettings> {
    let table: Map<String, Value> = serde_json::from_str(settings).map_err(Error::input)?;
    // One key at a time first, since serde does not say whose value is of the wrong type.
    for (key, value) in &table {
        serde_json::from_value::<SurrogateSettings>(json!({ key: value }))
            .map_err(|why| Error::input(format!("`{key}`: {why}")))?;
    }
    serde_json::from_value(table.into()).map_err(Error::input)
}
