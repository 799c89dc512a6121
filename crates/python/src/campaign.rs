//! A campaign's commands. Each reads the settings and the journal anew, as the command line does.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use runner::commands::{Config, Request, Session};
use runner::sheet::Source;
use runner::{Error, Result};

use crate::run::{Function, Interpreter};
use crate::table::Table;
use crate::worker::work;

/// Where a campaign's settings and state are.
#[pyclass(frozen, module = "evocat._native")]
pub struct Campaign {
    config: Given,
    state: Option<PathBuf>,
}

#[derive(Clone, FromPyObject)]
enum Given {
    /// JSON in the shape of the file, and the folder that its paths are relative to.
    Json(String, PathBuf),
    File(PathBuf),
}

impl Campaign {
    fn with_session<T: Send + 'static>(
        &self,
        py: Python,
        (function, progress): (Option<Function>, Option<Py<PyAny>>),
        job: impl FnOnce(Session) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let (config, state) = (self.config.clone(), self.state.clone());
        work(py, move |caller| {
            let config = match config {
                Given::File(path) => Config::File(path),
                Given::Json(text, home) => Config::Json(text.parse().map_err(Error::input)?, home),
            };
            let function =
                function.map(|(name, source, function)| (name, source, Arc::new(function)));
            job(Session::new(
                Some(config),
                state,
                &Interpreter { caller, function, progress: progress.map(Arc::new) },
            ))
        })
    }
}

#[pymethods]
impl Campaign {
    #[new]
    fn new(config: Given, state: Option<PathBuf>) -> Self {
        Self { config, state }
    }

    /// Checks the settings, and gives the folder of the state,
    /// the outcomes and their errors' columns.
    fn describe(&self, py: Python) -> PyResult<(PathBuf, Vec<String>)> {
        self.with_session(py, (None, None), |session| {
            let settings = session.settings()?;
            Ok((settings.state, settings.objectives.into_iter().map(|it| it.name).collect()))
        })
    }

    /// Answers a request. Both are JSON, but for their tables.
    fn answer(
        &self,
        py: Python,
        request: String,
        rows: Option<Py<Table>>,
        function: Option<Function>,
        progress: Option<Py<PyAny>>,
    ) -> PyResult<(String, Table)> {
        self.with_session(py, (function, progress), move |session| {
            let request: Request = serde_json::from_str(&request).map_err(Error::input)?;
            let mut session: Session = session;
            session.rows = rows.as_ref().map(|table| Source::Table(&table.get().0));
            let answer = request.answer(session)?;
            Ok((answer.data.to_string(), answer.table.unwrap_or_default().into()))
        })
    }
}
