//! Python as a front end: its logger, and its functions as a run's oracle and observer.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use pyo3::prelude::*;
use runner::Diagnostic;
use runner::campaign::Revoker;
use runner::commands::Frontend;
use runner::config::Settings;
use runner::oracle::{Fault, Oracle, Task};
use runner::run::Event;
use serde_json::Value;

use crate::error::ARGUMENTS;
use crate::worker::Caller;

/// A function's name, its source, and itself. It takes an id and JSON text.
pub type Function<T = Py<PyAny>> = (String, String, T);

pub struct Interpreter<'a> {
    pub caller: &'a Caller,
    pub function: Option<Function<Arc<Py<PyAny>>>>,
    /// Takes the status as JSON text.
    pub progress: Option<Arc<Py<PyAny>>>,
}

#[derive(FromPyObject)]
enum Answer {
    Failed(String),
    Values(Vec<f64>),
}

impl Frontend for Interpreter<'_> {
    fn stop(&self) -> &AtomicBool {
        self.caller.stop()
    }

    fn notify(&self, notice: &Diagnostic) {
        let notice = notice.worded(&ARGUMENTS);
        self.caller.call(move |py| {
            let logger = py.import("logging")?.call_method1("getLogger", ("evocat",))?;
            logger.call_method1("warning", (notice,)).map(drop)
        });
    }

    fn opened(&self, revoker: Revoker) {
        self.caller.hold(revoker);
    }

    fn observe(&self, event: Event) {
        match (event, self.progress.clone()) {
            (Event::Progress { running, .. }, _) => self.caller.set_evaluating(running > 0),
            (Event::Batch { campaign, .. }, Some(progress)) => {
                let status = campaign.summary().to_json().to_string();
                self.caller.call(move |py| progress.call1(py, (status,)).map(drop));
            }
            _ => {}
        }
    }

    fn oracle(&self, settings: &Settings) -> Option<Oracle<'_>> {
        let (name, source, function) = self.function.as_ref()?;
        let evaluate = |task: &Task| {
            let (function, arguments) = (
                function.clone(),
                (task.label.clone(), Value::from(task.params.clone()).to_string()),
            );
            match self.caller.call(move |py| function.bind(py).call1(arguments)?.extract()) {
                Some(Answer::Values(values)) => Ok(values),
                Some(Answer::Failed(why)) => Err(Fault::Failed(why)),
                None => Err(Fault::Abort("the caller raised an exception".into())),
            }
        };
        Some(Oracle::function(name, settings, evaluate).with_source(source))
    }
}
