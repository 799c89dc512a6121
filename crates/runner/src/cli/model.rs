//! `runner model`

use super::{Context, notify};
use crate::Result;

#[derive(clap::Args)]
pub struct Args {
    /// Print one JSON object, with every kernel's error
    #[arg(long)]
    json: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let fitted = context.read()?.model()?;
    notify(&fitted.notices);
    if args.json {
        say!("{:#}", fitted.to_json());
    } else {
        say!("{fitted}");
    }
    Ok(())
}
