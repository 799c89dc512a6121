//! Oracles: what turns a recipe into results.

mod builtin;
mod command;
mod evaluator;
mod files;
mod function;

use self::function::Function;
use crate::campaign::{Contents, FUNCTION_PREFIX, Verdict};
pub use crate::config::Builtin;
use crate::config::Settings;
use crate::config::{AnswerFormat, OnCrash, OracleSettings, SlurmSettings};
use crate::reading::{Replayed, contents};
use crate::{Diagnostic, Error, Result};
pub use builtin::Response;
pub(crate) use command::Supervisor;
pub use command::supervise_with;
pub use evaluator::Task;
pub(crate) use evaluator::{Evaluator, Report};
pub(crate) use files::Watched;
pub use function::Fault;

/// An oracle that is ready for a [`run`](crate::run::run).
pub struct Oracle<'a> {
    pub(crate) evaluator: Box<dyn Evaluator + 'a>,
    /// The only recipes that it can answer, if it cannot answer all.
    pub(crate) menu: Option<crate::reading::Menu>,
    /// What the journal calls it.
    pub(crate) identity: String,
    pub(crate) contents: Contents,
    pub(crate) watched: Vec<Watched>,
    /// What looks like a slip in its settings.
    pub(crate) hints: Vec<Diagnostic>,
}

impl<'a> Oracle<'a> {
    /// The oracle of the campaign file, if it has one.
    pub fn of(settings: &Settings) -> Result<Option<Self>> {
        let Some(oracle) = &settings.oracle else {
            return Ok(None);
        };
        let batch = settings.budget.batch;
        let table = Replayed::read(settings)?;
        let mut hints = Vec::new();
        let (menu, left_out) = crate::reading::menu(settings, table.as_ref())?;
        let evaluator: Box<dyn Evaluator> = if let Some(builtin) = oracle.builtin {
            let response = response(builtin, settings)?;
            let fidelity = settings.conditions.fidelity;
            Box::new(Function::cheap(batch, move |task| {
                Ok(verdict_of(response.at_fidelity(&task.row, fidelity)))
            }))
        } else if let Some(table) = table {
            hints = table.hints();
            Box::new(Function::cheap(batch, move |task| {
                Ok(match table.look_up(&task.row) {
                    None => Verdict::Error("the table has no such recipe".into()),
                    Some(means) if means.is_empty() => {
                        Verdict::Failed("the table says that it failed".into())
                    }
                    Some(means) => Verdict::Done(means.into()),
                })
            }))
        } else {
            hints = command::hints(oracle, settings)?;
            command::evaluator(oracle, settings)?
        };
        hints.extend(left_out);
        let contents = contents(settings);
        let watched = Watched::all(settings, &contents);
        Ok(Some(Self { evaluator, menu, identity: oracle.identity(), contents, watched, hints }))
    }

    /// A function as the oracle. It is called on the thread of the run, one recipe at a time, and
    /// gives a number for each objective; NaN means that the recipe failed. The journal keeps the
    /// `name`, so that results of two different functions are not mixed by accident.
    pub fn function(
        name: &str,
        settings: &Settings,
        mut function: impl FnMut(&Task) -> Result<Vec<f64>, Fault> + 'a,
    ) -> Self {
        let (objectives, with_errors) = (settings.measured().len(), settings.objectives.len());
        let evaluator = Function::costly(move |task| match function(task) {
            Ok(values) if [objectives, with_errors].contains(&values.len()) => {
                Ok(verdict_of(values))
            }
            Ok(values) => Err(Error::other(format!(
                "the oracle must give one number for each objective: {objectives}, not {}",
                values.len()
            ))),
            Err(fault) => fault.verdict(),
        });
        Self {
            evaluator: Box::new(evaluator),
            menu: None,
            identity: format!("{FUNCTION_PREFIX}{name}"),
            contents: Contents::new(),
            watched: Vec::new(),
            hints: Vec::new(),
        }
    }

    /// The function together with its source, so that an edited one counts as another oracle.
    pub fn with_source(mut self, source: &str) -> Self {
        self.contents.insert("its code".into(), vec![crc32fast::hash(source.as_bytes())]);
        self
    }

    /// What the journal calls this oracle.
    pub fn identity(&self) -> &str {
        &self.identity
    }
}

/// Checks that the oracle fits the campaign, and points out what looks like a slip.
pub(crate) fn hints(settings: &Settings) -> Result<Vec<Diagnostic>> {
    let Some(oracle) = &settings.oracle else {
        return Ok(Vec::new());
    };
    if let Some(builtin) = oracle.builtin {
        response(builtin, settings).map(|_| Vec::new())
    } else if let Some(table) = Replayed::read(settings)? {
        Ok(table.hints())
    } else {
        command::hints(oracle, settings)
    }
}

fn response(builtin: Builtin, settings: &Settings) -> Result<Response> {
    let mut columns = settings.space.columns().to_vec();
    if let Some(at) = settings.conditions.fidelity {
        columns.remove(at);
    }
    builtin
        .response(&columns, settings.measured().len())
        .map_err(|error| settings.error_at(&["oracle", "builtin"], error))
}

fn verdict_of(values: Vec<f64>) -> Verdict {
    match values.iter().find(|value| !value.is_finite()) {
        Some(value) => Verdict::Failed(format!("the result was {value}")),
        None => Verdict::Done(values.into()),
    }
}
