//! `runner status`

use super::{Context, notify};
use crate::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object, for scripts
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let campaign = context.read()?;
    let summary = campaign.summary();
    notify(&summary.notices);
    if args.json {
        say!("{:#}", summary.to_json());
    } else {
        say!("{summary}");
    }
    Ok(())
}
