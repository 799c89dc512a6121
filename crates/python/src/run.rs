//! A run, with Python's functions as its oracle and its observer.

use std::sync::Arc;

use pyo3::prelude::*;
use runner::campaign::{Campaign, OracleChange};
use runner::config::Settings;
use runner::oracle::{Fault, Oracle, Task};
use runner::run::{End, Event};
use runner::{Error, Result};
use serde_json::Value;

use crate::worker::Caller;

/// A Python function that takes JSON text.
#[derive(Clone)]
pub struct Callback(Arc<Py<PyAny>>);

impl From<Py<PyAny>> for Callback {
    fn from(function: Py<PyAny>) -> Self {
        Self(Arc::new(function))
    }
}

#[derive(FromPyObject)]
enum Answer {
    Failed(String),
    Values(Vec<f64>),
}

/// Runs to the end, with a named function or else with the file's oracle, and gives the status.
pub fn run(
    caller: &Caller,
    settings: Arc<Settings>,
    function: Option<(String, String, Callback)>,
    progress: Option<Callback>,
    change: OracleChange,
) -> Result<String> {
    let oracle = match function {
        Some((name, source, function)) => {
            refuse_endless(&settings)?;
            Oracle::function(&name, &settings, move |task| evaluate(caller, &function, task))
                .with_source(&source)
        }
        None => {
            let missing =
                "the campaign has no [oracle]; give `run` a function, or use `ask` and `tell`";
            Oracle::of(&settings)?.ok_or_else(|| Error::input(missing))?
        }
    };
    let observe = |event: Event| match (event, &progress) {
        (Event::Progress { running, .. }, _) => caller.set_evaluating(running > 0),
        (Event::Notice(notice), _) => caller.notify([notice]),
        (Event::Batch { campaign, .. }, Some(progress)) => {
            let (progress, status) = (progress.clone(), campaign.summary().to_json().to_string());
            caller.call(move |py| progress.0.call1(py, (status,)).map(drop));
        }
        (Event::Batch { .. }, None) => {}
    };
    let campaign = Campaign::open_with(settings, Some(&oracle), change)?;
    caller.with(campaign, |campaign| {
        if let End::Over(shortage) = runner::run::run(campaign, oracle, caller.stop(), observe)? {
            // The status says why a campaign has stopped, but not why a search found nothing.
            caller.notify(campaign.stop().is_none().then_some(shortage));
            caller.notify(campaign.write_final_report().err());
        }
        Ok(campaign.summary().to_json().to_string())
    })
}

fn refuse_endless(settings: &Settings) -> Result<()> {
    let budget = &settings.budget;
    if budget.evaluations.is_none() && budget.patience.is_none() && budget.target.is_empty() {
        let advice = "this run would never end; set `evaluations` in [budget]";
        return Err(settings.error_at(&["budget"], advice));
    }
    Ok(())
}

fn evaluate(caller: &Caller, function: &Callback, task: &Task) -> Result<Vec<f64>, Fault> {
    let (function, recipe) = (function.clone(), Value::from(task.params.clone()).to_string());
    let label = task.label.clone();
    match caller.call(move |py| function.0.bind(py).call1((label, recipe))?.extract()) {
        Some(Answer::Values(values)) => Ok(values),
        Some(Answer::Failed(why)) => Err(Fault::Failed(why)),
        None => Err(Fault::Abort("the caller raised an exception".into())),
    }
}
