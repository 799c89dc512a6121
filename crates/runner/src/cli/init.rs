//! `runner init`

use std::path::{Path, PathBuf};

use super::{Context, notify};
use crate::Result;
use crate::sheet::{Overwrite, Source};
use crate::starter::{Goals, Starter};

/// The file that is written without `--config`.
const DEFAULT_FILE: &str = "campaign.toml";

#[derive(clap::Args)]
pub struct Args {
    /// Earlier results, to take the columns and their ranges from: CSV, TSV or .xlsx
    #[arg(value_name = "FILE")]
    results: Option<PathBuf>,
    /// The worksheet to read [default: the fullest]
    #[arg(long, value_name = "NAME", requires = "results")]
    sheet: Option<String>,
    /// A column to make as large as possible; may be repeated [default: guessed]
    #[arg(long, value_name = "COLUMN", requires = "results")]
    maximize: Vec<String>,
    /// A column to make as small as possible; may be repeated
    #[arg(long, value_name = "COLUMN", requires = "results")]
    minimize: Vec<String>,
    /// Replace the campaign file if it is there
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let path = context.config().unwrap_or(Path::new(DEFAULT_FILE));
    let goals = Goals { maximize: args.maximize, minimize: args.minimize };
    let starter = match &args.results {
        Some(results) => Starter::from_sheet(
            Source::File { path: results, worksheet: args.sheet.as_deref() },
            &goals,
        )?,
        None => Starter::blank(),
    };
    starter.write(path, Overwrite::forced(args.force))?;
    notify(&starter.notices);
    let path = path.display();
    say!("Wrote {path}. Read and edit it, then:\n  runner check --config {path}");
    if let Some(results) = &args.results {
        say!("  runner tell --config {path} {}", results.display());
    }
    say!("  runner ask --config {path} --out batch.xlsx");
    Ok(())
}
