//! `runner export`

use std::path::PathBuf;

use super::Context;
use crate::Result;
use crate::sheet::{self, Overwrite};
use crate::wording::counted;

#[derive(clap::Args)]
pub struct Args {
    /// The sheet to write: .csv, .tsv or .xlsx [default: CSV on standard output]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Only the recipes that await a result, as a batch sheet
    #[arg(long)]
    pending: bool,
    /// Replace the sheet even if it may hold results
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let campaign = context.read()?;
    let table = if args.pending { campaign.export_pending() } else { campaign.export() };
    match &args.out {
        Some(out) => {
            campaign.write_export(&table, out, Overwrite::forced(args.force))?;
            say!("Wrote {} to {}.", counted(table.rows.len(), "recipe"), out.display());
        }
        None => say!("{}", sheet::to_csv(&table).trim_end_matches('\n')),
    }
    Ok(())
}
