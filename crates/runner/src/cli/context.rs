//! The options that every command takes, and opening the campaign that they name.

use std::path::{Path, PathBuf};

use super::notify;
use crate::campaign::{Campaign, OracleChange};
use crate::config::Settings;
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Context {
    /// The campaign file
    #[arg(short, long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Keep the campaign's state in this folder, not beside its file
    #[arg(long, global = true, value_name = "FOLDER")]
    dir: Option<PathBuf>,
    /// Show what is being done; twice for more
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    pub verbose: u8,
}

/// What to do about results from another oracle.
#[derive(clap::Args, Default, PartialEq)]
pub struct OracleFlags {
    /// Set the results so far aside and start again
    #[arg(long, conflicts_with = "keep_results")]
    fresh: bool,
    /// Go on with the results so far, although the oracle has changed
    #[arg(long)]
    keep_results: bool,
}

impl Context {
    /// The campaign file's path.
    pub fn config(&self) -> Result<&Path> {
        let missing = "name the campaign file with --config FILE; `runner init` writes one, and `runner --help` lists the commands";
        self.config.as_deref().ok_or_else(|| Error::input(missing))
    }

    pub fn settings(&self) -> Result<Settings> {
        let settings = Settings::load(self.config()?)?;
        match &self.dir {
            Some(folder) => settings.with_state(folder),
            None => Ok(settings),
        }
    }

    /// The campaign, to look at.
    pub fn read(&self) -> Result<Campaign> {
        Campaign::read(self.settings()?).map(announced)
    }

    /// The campaign, for new recipes and results.
    pub fn open(&self, flags: &OracleFlags) -> Result<Campaign> {
        let change = match flags {
            OracleFlags { fresh: true, .. } => OracleChange::Fresh,
            OracleFlags { keep_results: true, .. } => OracleChange::Keep,
            _ => OracleChange::Refuse,
        };
        Campaign::open_for(self.settings()?, change).map(announced)
    }

    /// The campaign, for taking things back, which holds for any oracle.
    pub fn open_to_amend(&self) -> Result<Campaign> {
        Campaign::open(self.settings()?).map(announced)
    }
}

fn announced(mut campaign: Campaign) -> Campaign {
    notify(campaign.take_notices());
    campaign
}
