//! `tell`

use std::path::PathBuf;

use diagnostic::wording::counted;
use serde::Deserialize;
use serde_json::json;

use super::session::clash;
use super::{Answer, Restart, Session};
use crate::Result;
use crate::campaign::Status;
use crate::tell::{self, TellRequest};

/// The results to record.
#[derive(Clone, Default, clap::Args, Deserialize)]
#[serde(default)]
pub struct Tell {
    /// The results: CSV, TSV or .xlsx
    #[arg(value_name = "FILE")]
    pub results: PathBuf,
    /// The worksheet to read [default: the one with the campaign's columns]
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    request: TellRequest,
    /// Show what would be recorded, and record nothing
    #[arg(long)]
    pub dry_run: bool,
    #[command(flatten)]
    #[serde(flatten)]
    restart: Restart,
}

impl Tell {
    pub(super) fn run(self, session: &Session) -> Result<Answer> {
        if self.request.correct && self.request.replicates {
            return Err(clash("give {correct} or {replicates}, not both"));
        } else if self.dry_run && self.restart.keep_results {
            return Err(clash("{keep_results} is recorded, so it cannot go with {dry_run}"));
        }
        let mut campaign = session.open(&self.restart)?;
        let source = session.source(&self.results, &self.sheet);
        let told = match self.dry_run {
            true => tell::preview_tell(&campaign, source, &self.request),
            false => tell::tell(&mut campaign, source, &self.request),
        };
        let told = told.map_err(|error| {
            if error.exit_code() == 2 { error.remedy("Nothing was recorded.") } else { error }
        })?;
        session.notify(campaign.take_notices().into_iter().chain(told.notices.clone()));
        let mut text = match (told.changes.rows.is_empty(), self.dry_run) {
            (true, _) => format!("Nothing new in {told}."),
            (_, true) => format!("{}Would record {told}.", sheet::to_csv(&told.changes)),
            _ => format!("Recorded {told}."),
        };
        let pending = campaign
            .history()
            .with_status(Status::Pending)
            .map(|record| record.head.unwrap_or(record.id));
        let pending = std::collections::BTreeSet::from_iter(pending).len();
        if pending > 0 && !self.dry_run {
            text += &format!("\nStill pending: {}.", counted(pending, "recipe"));
        }
        Ok(Answer::new(text, json!(told)).with(told.changes))
    }
}
