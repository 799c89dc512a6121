//! `cancel`, `exclude` and `undo`, which hold for any oracle.

use diagnostic::wording::{counted, listed};
use serde::Deserialize;
use serde_json::json;

use super::{Answer, Session};
use crate::Result;
use crate::campaign::{Campaign, Id, Status};

/// The pending recipes to withdraw.
#[derive(Clone, Default, clap::Args, Deserialize)]
#[serde(default)]
pub struct Cancel {
    /// Ids such as hcn-0042-kqm, or just their numbers
    #[arg(value_name = "ID", required_unless_present = "all")]
    pub ids: Vec<String>,
    /// Every pending recipe
    #[arg(long, conflicts_with = "ids")]
    pub all: bool,
}

/// The results to keep from the model.
#[derive(Clone, Default, clap::Args, Deserialize)]
#[serde(default)]
pub struct Exclude {
    /// Ids such as hcn-0042-kqm, or just their numbers
    #[arg(value_name = "ID", required = true)]
    pub ids: Vec<String>,
    /// Let these excluded results count again
    #[arg(long)]
    pub restore: bool,
}

impl Cancel {
    pub(super) fn run(self, session: &Session) -> Result<Answer> {
        amend(session, "Cancelled", &self.ids, |campaign, mut ids| {
            let pending = campaign.history().with_status(Status::Pending).filter(|_| self.all);
            ids.extend(pending.map(|record| record.id));
            campaign.cancel(&ids)
        })
    }
}

impl Exclude {
    pub(super) fn run(self, session: &Session) -> Result<Answer> {
        match self.restore {
            true => amend(session, "Restored", &self.ids, |campaign, ids| campaign.restore(&ids)),
            false => amend(session, "Excluded", &self.ids, |campaign, ids| campaign.exclude(&ids)),
        }
    }
}

pub(super) fn undo(session: &Session) -> Result<Answer> {
    let mut campaign = session.announced(Campaign::open(session.settings()?)?);
    let tell = campaign.undo()?;
    session.notify(campaign.take_notices());
    Ok(Answer::new(
        format!("Took back {} told from {}.", counted(tell.rows, "row"), tell.source),
        json!(tell.rows),
    ))
}

fn amend(
    session: &Session,
    verb: &str,
    names: &[String],
    change: impl FnOnce(&mut Campaign, Vec<Id>) -> Result<Vec<Id>>,
) -> Result<Answer> {
    let mut campaign = session.announced(Campaign::open(session.settings()?)?);
    let ids = campaign.history().find(names)?;
    let changed = change(&mut campaign, ids)?;
    session.notify(campaign.take_notices());
    let labels =
        indexmap::IndexSet::<_>::from_iter(changed.iter().map(|&id| campaign.history().label(id)));
    let text = match labels.len() {
        0 => "Nothing to change.".into(),
        count => format!("{verb} {}: {}.", counted(count, "recipe"), listed(&labels)),
    };
    Ok(Answer::new(text, json!(labels)))
}
