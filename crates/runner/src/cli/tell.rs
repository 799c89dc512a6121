//! `runner tell`

use std::path::PathBuf;

use super::{Context, OracleFlags, notify};
use crate::campaign::{Status, TellRequest};
use crate::sheet::{self, Source};
use crate::wording::counted;
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Args {
    /// The results: CSV, TSV or .xlsx
    #[arg(value_name = "FILE")]
    results: PathBuf,
    /// The worksheet to read [default: the one with the campaign's columns]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// Record recipes as the sheet has them, where they differ from what was asked for
    #[arg(long)]
    as_made: bool,
    /// Replace results that are already recorded
    #[arg(long)]
    correct: bool,
    /// Keep a new result of a known recipe beside the old one (rows without an id)
    #[arg(long, conflicts_with = "correct")]
    replicates: bool,
    /// Accept amounts far outside the space
    #[arg(long)]
    outside: bool,
    /// Show what would be recorded, and record nothing
    #[arg(long, conflicts_with = "keep_results")]
    dry_run: bool,
    #[command(flatten)]
    oracle: OracleFlags,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let Args { as_made, correct, replicates, outside, .. } = args;
    let request = TellRequest { as_made, correct, replicates, outside };
    let source = Source::File { path: &args.results, worksheet: args.sheet.as_deref() };
    let mut campaign = context.open(&args.oracle)?;
    let told = if args.dry_run {
        campaign.preview_tell(source, &request)
    } else {
        campaign.tell(source, &request)
    };
    let told = told.map_err(|error| match error {
        Error::Input(text) => {
            let stop = if text.ends_with(['.', '?']) { "" } else { "." };
            Error::input(format!("{text}{stop} Nothing was recorded."))
        }
        other => other,
    })?;
    notify(campaign.take_notices());
    notify(&told.notices);
    if told.changes.rows.is_empty() {
        say!("Nothing new in {told}.");
    } else if args.dry_run {
        say!("{}Would record {told}.", sheet::to_csv(&told.changes));
    } else {
        say!("Recorded {told}.");
    }
    let pending = campaign.history().with_status(Status::Pending).count();
    if pending > 0 && !args.dry_run {
        say!("Still pending: {}.", counted(pending, "recipe"));
    }
    Ok(())
}
