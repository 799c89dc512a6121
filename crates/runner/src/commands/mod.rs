//! Every command as one request and one answer. A front end parses the first and shows the second.

mod amend;
mod ask;
mod benchmark;
mod check;
mod init;
mod run;
mod session;
mod sheets;
mod tell;

use std::path::PathBuf;

pub use amend::{Cancel, Exclude};
pub use ask::Ask;
pub use benchmark::Benchmark;
pub use init::Init;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
pub use session::{Config, Frontend, Restart, Session};
use sheet::{Overwrite, Table};
pub use sheets::{Export, Predict};
pub use tell::Tell;

use crate::config::Settings;
use crate::{Diagnostic, Result, analysis};

/// What a user can ask for.
#[derive(Clone, clap::Subcommand, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// Write a campaign file to start from: an example, or one drawn from a sheet of results
    Init(Init),
    /// Validate the campaign file, and show the size of its space and sample recipes
    Check,
    /// Propose a batch, write its sheet and record it as pending
    Ask(Ask),
    /// Show the best recipes so far, whether to go on, the counts and the budget left
    Status(Form),
    /// Record the results in a sheet, all or nothing
    Tell(Tell),
    /// Write every recipe with its status and results, or the open batch sheet again
    Export(Export),
    /// Add the predicted mean and standard deviation to each recipe of a sheet
    Predict(Predict),
    /// Write one HTML page on the best recipes, the progress, the model and what matters
    Report(Report),
    /// Show each cluster's size, hyperparameters and ten best kernels
    Model(Form),
    /// Compare the controls over many seeds, on a builtin function or the campaign's oracle
    Benchmark(Benchmark),
    /// Withdraw pending recipes
    Cancel(Cancel),
    /// Keep bad results from the model
    Exclude(Exclude),
    /// Take back the last `tell`
    Undo,
    /// Print the JSON Schema of the campaign file, for editors
    Schema,
    /// Run the campaign against its oracle
    #[command(skip)]
    Run(Restart),
}

/// For whom an answer's text is.
#[derive(Clone, Default, clap::Args, Deserialize)]
#[serde(default)]
pub struct Form {
    /// Print one JSON object, for scripts
    #[arg(long)]
    pub json: bool,
}

/// Where the report goes.
#[derive(Clone, Default, clap::Args, Deserialize)]
#[serde(default)]
pub struct Report {
    /// The page to write [default: report.html in the state folder]
    #[arg(short, long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Replace the file even if it is not an earlier report
    #[arg(long)]
    pub force: bool,
}

/// What came of a request.
#[derive(Default, Serialize)]
pub struct Answer {
    /// For people. Empty where the table is the whole answer.
    pub text: String,
    /// For programs.
    pub data: Value,
    /// The rows that the command gives, if any.
    pub table: Option<Table>,
    /// All that [`Frontend::notify`] has heard meanwhile.
    pub notices: Vec<Diagnostic>,
}

impl Answer {
    fn new(text: impl ToString, data: Value) -> Self {
        Self { text: text.to_string(), data, ..Self::default() }
    }

    fn with(self, table: Table) -> Self {
        Self { table: Some(table), ..self }
    }
}

impl Form {
    fn answer(&self, text: impl ToString, data: Value) -> Answer {
        Answer::new(if self.json { format!("{data:#}") } else { text.to_string() }, data)
    }
}

impl Request {
    /// Does what is asked.
    pub fn answer(self, session: Session) -> Result<Answer> {
        let answer = self.dispatch(&session)?;
        Ok(Answer { notices: session.into_notices(), ..answer })
    }

    fn dispatch(self, session: &Session) -> Result<Answer> {
        match self {
            Self::Init(request) => request.run(session),
            Self::Ask(request) => request.run(session),
            Self::Tell(request) => request.run(session),
            Self::Export(request) => request.run(session),
            Self::Predict(request) => request.run(session),
            Self::Benchmark(request) => request.run(session),
            Self::Cancel(request) => request.run(session),
            Self::Exclude(request) => request.run(session),
            Self::Undo => amend::undo(session),
            Self::Run(restart) => run::run(&restart, session),
            Self::Schema => Ok(Form { json: true }.answer("", Settings::schema())),
            Self::Check => {
                let campaign = session.read()?;
                let checked = check::check(&campaign)?;
                session.notify(checked.notices.clone());
                Ok(Answer::new(&checked, checked.to_json()))
            }
            Self::Status(form) => {
                let campaign = session.read()?;
                let summary = campaign.summary();
                session.notify(summary.notices.clone());
                Ok(form.answer(&summary, summary.to_json()))
            }
            Self::Model(form) => {
                let fitted = analysis::model(&session.read()?)?;
                session.notify(fitted.notices.clone());
                Ok(form.answer(&fitted, fitted.to_json()))
            }
            Self::Report(Report { out, force }) => {
                let path =
                    session.read()?.write_report(out.as_deref(), Overwrite::forced(force))?;
                Ok(Answer::new(
                    format!("Report: {}", path.display()),
                    json!(path.to_string_lossy()),
                ))
            }
        }
    }
}
