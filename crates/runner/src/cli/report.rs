//! `runner report`

use std::path::PathBuf;

use super::Context;
use crate::Result;
use crate::sheet::Overwrite;

#[derive(clap::Args)]
pub struct Args {
    /// The page to write [default: report.html in the state folder]
    #[arg(short, long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the file even if it is not an earlier report
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let campaign = context.read()?;
    let path = campaign.write_report(args.out.as_deref(), Overwrite::forced(args.force))?;
    say!("Report: {}", path.display());
    Ok(())
}
