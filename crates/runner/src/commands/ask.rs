//! `ask`
//!
//! The sheet is complete before the batch is recorded, and gets its name only afterwards. So no
//! sheet has ids that the journal lacks, and `export` can write a missing one.

use std::path::PathBuf;

use diagnostic::wording::counted;
use serde::Deserialize;
use serde_json::json;
use sheet::{Draft, Overwrite};

use super::{Answer, Restart, Session};
use crate::batch::{self, AskRequest};
use crate::campaign::{Status, protect};
use crate::export::batch_sheet;
use crate::{Code, Error, Result};

/// The batch that is wanted.
#[derive(Clone, Default, clap::Args, Deserialize)]
#[serde(default)]
pub struct Ask {
    /// Wells in all, references and repeats included [default: the file's batch]
    #[arg(short = 'n', long, value_name = "N")]
    pub count: Option<usize>,
    /// The sheet to write: .csv, .tsv or .xlsx
    #[arg(short, long, value_name = "FILE", default_value = "batch.csv")]
    pub out: Option<PathBuf>,
    /// Make these recipes again, as replicates
    #[arg(long, value_name = "ID", num_args = 1..)]
    pub repeat: Vec<String>,
    /// Replace the sheet if it is there
    #[arg(long)]
    pub force: bool,
    #[command(flatten)]
    #[serde(flatten)]
    restart: Restart,
}

impl Ask {
    pub(super) fn run(self, session: &Session) -> Result<Answer> {
        let (mut campaign, overwrite) =
            (session.open(&self.restart)?, Overwrite::forced(self.force));
        let menu = crate::reading::menu(campaign.settings())?;
        let repeat = campaign.history().find(&self.repeat)?;
        let request =
            AskRequest { count: self.count, repeat, menu: menu.as_deref(), top_up: false };
        if let Some(out) = &self.out {
            protect(campaign.settings(), out)?;
            sheet::check_target(out, overwrite)?;
        }
        let pending = campaign.history().with_status(Status::Pending).count();
        let batch = batch::propose(&campaign, &request)?;
        let table = batch_sheet(&campaign, &Vec::from_iter(&batch.records));
        let out = self.out.as_ref().filter(|_| !table.rows.is_empty());
        let draft = out.map(|out| sheet::draft(&table, out, overwrite)).transpose()?;
        batch::commit(&mut campaign, &batch)?;
        draft.map(Draft::place).transpose().map_err(|error| {
            Error::other(format!("{error}. The batch is recorded."))
                .remedy("<export> with {pending} writes its sheet.")
        })?;
        session.notify(campaign.take_notices().into_iter().chain(batch.notices));
        if pending > 0 && self.out.is_some() {
            let notice =
                Code::Batch.says(format!("Still pending: {}", counted(pending, "earlier recipe")));
            session.notify([notice.remedy("<export> with {pending} writes the sheet again.")]);
        }
        session.frontend.chose(&batch.models);
        let (recipes, out) = (
            counted(table.rows.len(), "recipe"),
            self.out.as_ref().map_or("the sheet".into(), |it| it.display().to_string()),
        );
        let (opening, text) = match &table.rows[..] {
            [] => (String::new(), format!("Nothing to propose, so {out} was not written.")),
            [first, .., last] | [first @ last] => {
                let ids = if first == last {
                    first[0].to_string()
                } else {
                    format!("{} to {}", first[0], last[0])
                };
                (
                    format!("Only {recipes}, fewer than were asked for. "),
                    format!("Batch {}: wrote {recipes} ({ids}) to {out}.", batch.number),
                )
            }
        };
        session.notify(batch.shortage.map(|shortage| shortage.notice(&opening)));
        Ok(Answer::new(text, json!({ "batch": batch.number })).with(table))
    }
}
