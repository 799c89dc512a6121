//! `runner ask`

use std::path::PathBuf;

use super::{Context, OracleFlags, notify};
use crate::Result;
use crate::campaign::AskRequest;
use crate::sheet::Overwrite;
use crate::wording::counted;

#[derive(clap::Args)]
pub struct Args {
    /// Wells in all, references and repeats included [default: the file's batch]
    #[arg(short = 'n', long, value_name = "N")]
    count: Option<usize>,
    /// The sheet to write: .csv, .tsv or .xlsx
    #[arg(short, long, value_name = "FILE", default_value = "batch.csv")]
    out: PathBuf,
    /// Make these recipes again, as replicates
    #[arg(long, value_name = "ID", num_args = 1..)]
    repeat: Vec<String>,
    /// Replace the sheet if it is there
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    oracle: OracleFlags,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let mut campaign = context.open(&args.oracle)?;
    let menu = crate::oracle::menu(campaign.settings())?;
    let request = AskRequest {
        menu: menu.as_deref(),
        count: args.count,
        repeat: campaign.history().find(&args.repeat)?,
        ..AskRequest::default()
    };
    let batch = campaign.ask_for_sheet(&request, &args.out, Overwrite::forced(args.force))?;
    notify(campaign.take_notices());
    notify(&batch.notices);
    notify(&batch.models);
    let out = args.out.display();
    let Some((first, last)) = batch.records.first().zip(batch.records.last()) else {
        notify(batch.shortage);
        say!("Nothing to propose, so {out} was not written.");
        return Ok(());
    };
    let recipes = counted(batch.records.len(), "recipe");
    notify(
        batch
            .shortage
            .map(|shortage| format!("Only {recipes}, fewer than were asked for. {shortage}")),
    );
    let label = |id| campaign.history().label(id);
    let ids = if first.id == last.id {
        label(first.id)
    } else {
        format!("{} to {}", label(first.id), label(last.id))
    };
    say!("Batch {}: wrote {recipes} ({ids}) to {out}.", batch.number);
    Ok(())
}
