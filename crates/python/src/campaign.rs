//! A campaign's commands. Each reads the settings and the journal anew, as the command line does.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use runner::campaign::{self as library, AskRequest, Id, OracleChange, Status, TellRequest};
use runner::config::Settings;
use runner::sheet::{Overwrite, Source};
use runner::wording::counted;
use runner::{Error, Result, oracle};

use crate::run;
use crate::table::Table;
use crate::worker::{Caller, work};

/// Where a campaign's settings and state are.
#[pyclass(frozen, module = "evocat._native")]
pub struct Campaign {
    config: Config,
    state: Option<PathBuf>,
}

#[derive(Clone, FromPyObject)]
enum Config {
    /// JSON in the shape of the file, and the folder that its paths are relative to.
    Json(String, PathBuf),
    File(PathBuf),
}

#[derive(FromPyObject)]
enum Rows {
    Table(Py<Table>),
    /// A sheet, and the worksheet to read.
    File(PathBuf, Option<String>),
}

impl Rows {
    fn source(&self) -> Source<'_> {
        match self {
            Self::Table(table) => Source::Table(&table.get().0),
            Self::File(path, worksheet) => Source::File { path, worksheet: worksheet.as_deref() },
        }
    }
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct TellOptions {
    as_made: bool,
    correct: bool,
    replicates: bool,
    outside: bool,
    dry_run: bool,
}

/// `fresh` and `keep_results`.
type OracleFlags = (bool, bool);

fn oracle_change(flags: OracleFlags) -> Result<OracleChange> {
    match flags {
        (true, true) => Err(Error::input("give --fresh or --keep-results, not both")),
        (true, false) => Ok(OracleChange::Fresh),
        (false, true) => Ok(OracleChange::Keep),
        (false, false) => Ok(OracleChange::Refuse),
    }
}

impl Campaign {
    fn with_settings<T: Send + 'static>(
        &self,
        py: Python,
        job: impl FnOnce(&Caller, Arc<Settings>) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let (config, state) = (self.config.clone(), self.state.clone());
        work(py, move |caller| {
            let mut settings = match config {
                Config::File(path) => Settings::load(&path)?,
                Config::Json(text, home) => {
                    Settings::from_json(text.parse().map_err(Error::input)?, &home)?
                }
            };
            if let Some(folder) = state {
                settings = settings.with_state(&folder)?;
            }
            job(caller, Arc::new(settings))
        })
    }

    fn with_campaign<T: Send + 'static>(
        &self,
        py: Python,
        open: impl FnOnce(Arc<Settings>) -> Result<library::Campaign> + Send + 'static,
        job: impl FnOnce(&Caller, &mut library::Campaign) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        self.with_settings(py, |caller, settings| {
            caller.with(open(settings)?, |campaign| job(caller, campaign))
        })
    }

    /// Changes the named recipes, and gives the ids of those that changed.
    fn amend(
        &self,
        py: Python,
        names: Vec<String>,
        change: impl FnOnce(&mut library::Campaign, Vec<Id>) -> Result<Vec<Id>> + Send + 'static,
    ) -> PyResult<Vec<String>> {
        self.with_campaign(py, library::Campaign::open, move |_, campaign| {
            let changed = change(campaign, campaign.history().find(&names)?)?;
            Ok(changed.iter().map(|&id| campaign.history().label(id)).collect())
        })
    }
}

fn open_for(flags: OracleFlags) -> impl FnOnce(Arc<Settings>) -> Result<library::Campaign> {
    move |settings| library::Campaign::open_for(settings, oracle_change(flags)?)
}

#[pymethods]
impl Campaign {
    #[new]
    fn new(config: Config, state: Option<PathBuf>) -> Self {
        Self { config, state }
    }

    /// Checks the settings, and gives the folder of the state.
    fn state(&self, py: Python) -> PyResult<PathBuf> {
        self.with_settings(py, |_, settings| Ok(settings.state.clone()))
    }

    fn ask(
        &self,
        py: Python,
        count: Option<usize>,
        repeat: Vec<String>,
        out: Option<PathBuf>,
        force: bool,
        flags: OracleFlags,
    ) -> PyResult<Table> {
        self.with_campaign(py, open_for(flags), move |caller, campaign| {
            let menu = oracle::menu(campaign.settings())?;
            let request = AskRequest {
                count,
                repeat: campaign.history().find(&repeat)?,
                menu: menu.as_deref(),
                ..AskRequest::default()
            };
            let batch = match out {
                Some(out) => campaign.ask_for_sheet(&request, &out, Overwrite::forced(force))?,
                None => campaign.ask(&request)?,
            };
            let recipes = counted(batch.records.len(), "recipe");
            caller.notify(&batch.notices);
            caller.notify(batch.shortage.map(|why| format!("Proposed {recipes}. {why}")));
            let records: Vec<_> = batch.records.iter().collect();
            Ok(campaign.batch_sheet(&records).into())
        })
    }

    fn tell(
        &self,
        py: Python,
        results: Rows,
        options: TellOptions,
        flags: OracleFlags,
    ) -> PyResult<(BTreeMap<&'static str, usize>, Table)> {
        let request = TellRequest {
            as_made: options.as_made,
            correct: options.correct,
            replicates: options.replicates,
            outside: options.outside,
        };
        self.with_campaign(py, open_for(flags), move |caller, campaign| {
            let told = if options.dry_run {
                campaign.preview_tell(results.source(), &request)?
            } else {
                campaign.tell(results.source(), &request)?
            };
            caller.notify(&told.notices);
            let counts = [
                ("answered", told.answered),
                ("imported", told.imported),
                ("amended", told.amended),
                ("corrected", told.corrected),
                ("known", told.known),
                ("blank", told.blank),
                ("failed", told.failed),
            ];
            Ok((counts.into(), told.changes.into()))
        })
    }

    /// For a table, only the added columns: the caller has the others.
    fn predict(&self, py: Python, recipes: Rows) -> PyResult<Table> {
        self.with_campaign(py, library::Campaign::read, move |caller, campaign| {
            let predicted = match &recipes {
                Rows::Table(_) => campaign.forecasts(recipes.source())?,
                Rows::File(..) => campaign.predict(recipes.source())?,
            };
            caller.notify(&predicted.notices);
            Ok(predicted.table.into())
        })
    }

    /// As JSON.
    fn status(&self, py: Python) -> PyResult<String> {
        self.with_campaign(py, library::Campaign::read, |caller, campaign| {
            let summary = campaign.summary();
            caller.notify(&summary.notices);
            Ok(summary.to_json().to_string())
        })
    }

    fn export(
        &self,
        py: Python,
        out: Option<PathBuf>,
        pending: bool,
        force: bool,
    ) -> PyResult<Table> {
        self.with_campaign(py, library::Campaign::read, move |_, campaign| {
            let table = if pending { campaign.export_pending() } else { campaign.export() };
            if let Some(out) = out {
                campaign.write_export(&table, &out, Overwrite::forced(force))?;
            }
            Ok(table.into())
        })
    }

    fn report(&self, py: Python, out: Option<PathBuf>, force: bool) -> PyResult<PathBuf> {
        self.with_campaign(py, library::Campaign::read, move |_, campaign| {
            campaign.write_report(out.as_deref(), Overwrite::forced(force))
        })
    }

    fn run(
        &self,
        py: Python,
        function: Option<(String, String, Py<PyAny>)>,
        progress: Option<Py<PyAny>>,
        flags: OracleFlags,
    ) -> PyResult<String> {
        let function = function.map(|(name, source, function)| (name, source, function.into()));
        let progress = progress.map(Into::into);
        self.with_settings(py, move |caller, settings| {
            run::run(caller, settings, function, progress, oracle_change(flags)?)
        })
    }

    fn objectives(&self, py: Python) -> PyResult<Vec<String>> {
        self.with_settings(py, |_, settings| {
            Ok(settings.objectives.iter().map(|it| it.name.clone()).collect())
        })
    }

    fn cancel(&self, py: Python, names: Vec<String>, all: bool) -> PyResult<Vec<String>> {
        self.amend(py, names, move |campaign, mut ids| {
            if all {
                let pending = campaign.history().with_status(Status::Pending);
                ids.extend(pending.map(|record| record.id));
            }
            campaign.cancel(&ids)
        })
    }

    fn exclude(&self, py: Python, names: Vec<String>, restore: bool) -> PyResult<Vec<String>> {
        self.amend(py, names, move |campaign, ids| match restore {
            true => campaign.restore(&ids),
            false => campaign.exclude(&ids),
        })
    }

    /// Gives the number of rows that were taken back.
    fn undo(&self, py: Python) -> PyResult<usize> {
        self.with_campaign(py, library::Campaign::open, |_, campaign| Ok(campaign.undo()?.rows))
    }
}
