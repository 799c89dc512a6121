//! `init`

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::json;
use sheet::Overwrite;

use super::{Answer, Session};
use crate::starter::{Roles, Starter, Survey};
use crate::{Code, Result};

/// The sheet to draw a campaign file from, and what is known of its columns.
#[derive(Clone, Default, clap::Args, Deserialize)]
#[serde(default)]
pub struct Init {
    /// Earlier results, to take the columns and their ranges from: CSV, TSV or .xlsx
    #[arg(value_name = "FILE")]
    pub results: Option<PathBuf>,
    /// The worksheet to read [default: the fullest]
    #[arg(long, value_name = "NAME", requires = "results")]
    pub sheet: Option<String>,
    /// A column to make as large as possible; may be repeated
    #[arg(long, value_name = "COLUMN", requires = "results")]
    pub maximize: Vec<String>,
    /// A column to make as small as possible; may be repeated
    #[arg(long, value_name = "COLUMN", requires = "results")]
    pub minimize: Vec<String>,
    /// All the columns that you choose, as in A,B,C:F, where C:F is a run of columns
    #[arg(long, value_name = "COLUMNS", requires = "results")]
    pub inputs: Vec<String>,
    /// Columns that are neither inputs nor goals
    #[arg(long, value_name = "COLUMNS", requires = "results")]
    pub ignore: Vec<String>,
    /// Replace the campaign file if it is there
    #[arg(long)]
    pub force: bool,
}

impl Init {
    /// The file that is written if none is named.
    pub const DEFAULT_FILE: &str = "campaign.toml";

    pub(super) fn run(self, session: &Session) -> Result<Answer> {
        let path = session.file().unwrap_or(Path::new(Self::DEFAULT_FILE));
        let Self { results, sheet, maximize, minimize, inputs, ignore, force } = self;
        let roles = Roles { maximize, minimize, inputs, ignore };
        let mut starter = Starter::blank();
        if let Some(results) = &results {
            let survey = Survey::of(session.source(results, &sheet), &roles)?;
            session.notify(survey.notices().to_vec());
            let confirmed = session.frontend.confirm(&survey, survey.propose(&roles)?)?;
            starter = survey.draft(&confirmed, path)?;
        }
        starter.write(path, Overwrite::forced(force))?;
        session.notify(starter.notices.iter().map(|notice| Code::Doubt.says(notice)));
        Ok(Answer::new(
            format!("Wrote {}.", path.display()),
            json!({ "tell": starter.tell, "sheet": starter.worksheet }),
        ))
    }
}
