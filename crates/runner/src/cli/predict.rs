//! `runner predict`

use std::path::PathBuf;

use super::{Context, notify};
use crate::Result;
use crate::sheet::{self, Overwrite, Source};
use crate::wording::counted;

#[derive(clap::Args)]
pub struct Args {
    /// The recipes, with a column for every input: CSV, TSV or .xlsx
    #[arg(value_name = "FILE")]
    recipes: PathBuf,
    /// The worksheet to read [default: the one with the campaign's columns]
    #[arg(long, value_name = "NAME")]
    sheet: Option<String>,
    /// The sheet to write: .csv, .tsv or .xlsx [default: CSV on standard output]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the sheet even if it may hold results
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let campaign = context.read()?;
    let source = Source::File { path: &args.recipes, worksheet: args.sheet.as_deref() };
    let Some(out) = &args.out else {
        let predicted = campaign.predict(source)?;
        notify(&predicted.notices);
        say!("{}", sheet::to_csv(&predicted.table).trim_end_matches('\n'));
        return Ok(());
    };
    let predicted = campaign.predict_to_file(source, out, Overwrite::forced(args.force))?;
    notify(&predicted.notices);
    say!("Wrote predictions for {} to {}.", counted(predicted.rows, "recipe"), out.display());
    Ok(())
}
