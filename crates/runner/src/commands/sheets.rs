//! `export` and `predict`

use std::path::PathBuf;

use diagnostic::wording::counted;
use serde::Deserialize;
use serde_json::json;
use sheet::{Overwrite, Source};

use super::{Answer, Session};
use crate::{Result, export, predict};

/// The recipes to write out.
#[derive(Clone, Default, clap::Args, Deserialize)]
#[serde(default)]
pub struct Export {
    /// The sheet to write: .csv, .tsv or .xlsx [default: CSV on standard output]
    #[arg(short, long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Only the recipes that await a result, as a batch sheet
    #[arg(long)]
    pub pending: bool,
    /// Replace the sheet even if it may hold results
    #[arg(long)]
    pub force: bool,
}

/// The recipes to predict.
#[derive(Clone, Default, clap::Args, Deserialize)]
#[serde(default)]
pub struct Predict {
    /// The recipes, with a column for every input: CSV, TSV or .xlsx
    #[arg(value_name = "FILE")]
    pub recipes: PathBuf,
    /// The worksheet to read [default: the one with the campaign's columns]
    #[arg(long, value_name = "NAME")]
    pub sheet: Option<String>,
    /// The sheet to write: .csv, .tsv or .xlsx [default: CSV on standard output]
    #[arg(short, long, value_name = "FILE")]
    pub out: Option<PathBuf>,
    /// Replace the sheet even if it may hold results
    #[arg(long)]
    pub force: bool,
}

impl Export {
    /// An earlier export with nothing in it that the journal lacks is replaced in any case.
    pub(super) fn run(self, session: &Session) -> Result<Answer> {
        let campaign = session.read()?;
        let table = if self.pending {
            export::export_pending(&campaign)
        } else {
            export::export(&campaign)
        };
        let mut text = String::new();
        if let Some(out) = &self.out {
            crate::campaign::protect(campaign.settings(), out)?;
            let may_replace =
                self.force || out.is_file() && crate::tell::is_spent_export(&campaign, out);
            sheet::write(&table, out, Overwrite::forced(may_replace))?;
            text = format!("Wrote {} to {}.", counted(table.rows.len(), "recipe"), out.display());
        }
        Ok(Answer::new(text, json!(table.rows.len())).with(table))
    }
}

impl Predict {
    pub(super) fn run(self, session: &Session) -> Result<Answer> {
        let (campaign, source) = (session.read()?, session.source(&self.recipes, &self.sheet));
        let predicted = match (&self.out, source) {
            (Some(out), _) => {
                predict::predict_to_file(&campaign, source, out, Overwrite::forced(self.force))?
            }
            // Whoever has the table has its columns.
            (None, Source::Table(_)) => predict::forecasts(&campaign, source)?,
            (None, _) => predict::predict(&campaign, source)?,
        };
        session.notify(predicted.notices);
        let wrote = |out: PathBuf| {
            format!(
                "Wrote predictions for {} to {}.",
                counted(predicted.rows, "recipe"),
                out.display()
            )
        };
        Ok(Answer::new(self.out.map(wrote).unwrap_or_default(), json!(predicted.rows))
            .with(predicted.table))
    }
}
