//! `runner cancel`, `runner exclude` and `runner undo`

use super::{Context, notify};
use crate::Result;
use crate::campaign::{Campaign, Id, Status};
use crate::wording::{counted, listed};

#[derive(clap::Args)]
pub struct CancelArgs {
    /// Ids such as hcn-0042, or just their numbers
    #[arg(value_name = "ID", required_unless_present = "all")]
    ids: Vec<String>,
    /// Every pending recipe
    #[arg(long, conflicts_with = "ids")]
    all: bool,
}

#[derive(clap::Args)]
pub struct ExcludeArgs {
    /// Ids such as hcn-0042, or just their numbers
    #[arg(value_name = "ID", required = true)]
    ids: Vec<String>,
    /// Let these excluded results count again
    #[arg(long)]
    restore: bool,
}

pub fn cancel(args: CancelArgs, context: &Context) -> Result<()> {
    let mut campaign = context.open_to_amend()?;
    let history = campaign.history();
    let mut ids = history.find(&args.ids)?;
    if args.all {
        ids.extend(history.with_status(Status::Pending).map(|record| record.id));
    }
    let cancelled = campaign.cancel(&ids)?;
    report("Cancelled", &cancelled, &mut campaign)
}

pub fn exclude(args: ExcludeArgs, context: &Context) -> Result<()> {
    let mut campaign = context.open_to_amend()?;
    let ids = campaign.history().find(&args.ids)?;
    if args.restore {
        report("Restored", &campaign.restore(&ids)?, &mut campaign)
    } else {
        report("Excluded", &campaign.exclude(&ids)?, &mut campaign)
    }
}

pub fn undo(context: &Context) -> Result<()> {
    let mut campaign = context.open_to_amend()?;
    let tell = campaign.undo()?;
    notify(campaign.take_notices());
    say!("Took back {} told from {}.", counted(tell.rows, "row"), tell.source);
    Ok(())
}

fn report(verb: &str, ids: &[Id], campaign: &mut Campaign) -> Result<()> {
    notify(campaign.take_notices());
    let labels = listed(ids.iter().map(|&id| campaign.history().label(id)));
    match ids.len() {
        0 => say!("Nothing to change."),
        count => say!("{verb} {}: {labels}.", counted(count, "recipe")),
    }
    Ok(())
}
