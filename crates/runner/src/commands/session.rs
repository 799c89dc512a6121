//! The campaign that a request is about, and the front end that made it.

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, PoisonError};

use control::ModelSummary;
use serde::Deserialize;
use sheet::Source;

use crate::campaign::{Campaign, OracleChange, Revoker};
use crate::config::Settings;
use crate::oracle::Oracle;
use crate::run::Event;
use crate::starter::{Proposal, Survey};
use crate::{Diagnostic, Error, Result};

/// What a command may need from whoever asked, while it works.
pub trait Frontend: Sync {
    /// Raised to stop the command.
    fn stop(&self) -> &AtomicBool;
    /// Something that the user should hear.
    fn notify(&self, _: &Diagnostic) {}
    /// A campaign has been opened, and this takes away its right to write.
    fn opened(&self, _: Revoker) {}
    /// Up to so many evaluations begin, and whether they should be stopped in good order.
    fn begin(&self, _evaluations: usize, _is_costly: bool) -> Result<()> {
        Ok(())
    }
    /// A step of those evaluations.
    fn observe(&self, _: Event) {}
    /// These models have chosen a batch.
    fn chose(&self, _: &[ModelSummary]) {}
    /// An oracle to run in place of the file's.
    fn oracle(&self, _: &Settings) -> Option<Oracle<'_>> {
        None
    }
    /// The roles of a sheet's columns, once the user has seen those that are proposed.
    fn confirm(&self, _: &Survey, proposals: Vec<Proposal>) -> Result<Vec<Proposal>> {
        Ok(proposals)
    }
}

/// Where a campaign's settings are.
#[derive(Clone)]
pub enum Config {
    /// In a file.
    File(PathBuf),
    /// In a text that may be saved as this file.
    Text(String, PathBuf),
    /// In a value of the file's shape, with paths that start from this folder.
    Json(serde_json::Value, PathBuf),
}

/// What to do about results from another oracle.
#[derive(Clone, Default, PartialEq, clap::Args, Deserialize)]
#[serde(default)]
pub struct Restart {
    /// Set the results so far aside and start again
    #[arg(long)]
    pub fresh: bool,
    /// Go on with the results so far, although the oracle has changed
    #[arg(long)]
    pub keep_results: bool,
}

impl Restart {
    pub(super) fn change(&self) -> Result<OracleChange> {
        match (self.fresh, self.keep_results) {
            (true, true) => Err(clash("give {fresh} or {keep_results}, not both")),
            (true, false) => Ok(OracleChange::Fresh),
            (false, true) => Ok(OracleChange::Keep),
            (false, false) => Ok(OracleChange::Refuse),
        }
    }
}

pub(super) fn clash(remedy: &'static str) -> Error {
    Error::input("two options cannot be used with each other").remedy(remedy)
}

/// All that a request is made with.
pub struct Session<'a> {
    /// The campaign's settings.
    pub config: Option<Config>,
    /// The folder of its state, if that is not beside them.
    pub dir: Option<PathBuf>,
    /// Rows to read in place of the file that the request names.
    pub rows: Option<Source<'a>>,
    pub(super) frontend: &'a dyn Frontend,
    notices: Mutex<Vec<Diagnostic>>,
}

impl<'a> Session<'a> {
    /// A session with no rows of its own.
    pub fn new(config: Option<Config>, dir: Option<PathBuf>, frontend: &'a dyn Frontend) -> Self {
        Self { config, dir, rows: None, frontend, notices: Mutex::default() }
    }

    /// The settings, read anew.
    pub fn settings(&self) -> Result<Settings> {
        let settings = match &self.config {
            Some(Config::File(path)) => Settings::load(path)?,
            Some(Config::Text(text, path)) => Settings::from_text(text, path)?,
            Some(Config::Json(value, home)) => Settings::from_json(value.clone(), home)?,
            None => {
                return Err(Error::input("no campaign is named")
                    .remedy("name the campaign file with {config}; <init> writes one"));
            }
        };
        self.dir.iter().try_fold(settings, |settings, folder| settings.with_state(folder))
    }

    pub(super) fn file(&self) -> Option<&Path> {
        if let Some(Config::File(path)) = &self.config { Some(path) } else { None }
    }

    pub(super) fn source<'s>(
        &'s self,
        path: &'s Path,
        worksheet: &'s Option<String>,
    ) -> Source<'s> {
        self.rows.unwrap_or(Source::File { path, worksheet: worksheet.as_deref() })
    }

    pub(super) fn read(&self) -> Result<Campaign> {
        Campaign::read(self.settings()?).map(|campaign| self.announced(campaign))
    }

    /// The campaign, for new recipes and results.
    pub(super) fn open(&self, restart: &Restart) -> Result<Campaign> {
        Campaign::open_for(self.settings()?, restart.change()?)
            .map(|campaign| self.announced(campaign))
    }

    pub(super) fn announced(&self, mut campaign: Campaign) -> Campaign {
        self.frontend.opened(campaign.revoker());
        self.notify(campaign.take_notices());
        campaign
    }

    pub(super) fn notify(&self, notices: impl IntoIterator<Item = Diagnostic>) {
        for notice in notices {
            self.frontend.notify(&notice);
            self.notices.lock().unwrap_or_else(PoisonError::into_inner).push(notice);
        }
    }

    pub(super) fn into_notices(self) -> Vec<Diagnostic> {
        self.notices.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}
