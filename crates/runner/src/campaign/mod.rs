//! A campaign: its settings, its journal, and the commands that read and extend it.

mod amend;
mod ask;
mod best;
mod blocks;
mod changes;
mod check;
mod columns;
mod entry;
mod evidence;
mod export;
mod folder;
mod history;
mod journal;
mod label;
mod model;
mod picks;
mod predict;
mod propose;
mod provenance;
mod record;
mod replay;
mod shortage;
mod status;
mod stop;
mod tell;
mod values;

use std::sync::{Arc, OnceLock};

use crate::config::Settings;
use crate::{Error, Result};
pub use ask::{AskRequest, Batch};
pub use best::Best;
pub use check::Checked;
pub use columns::Layout;
pub use entry::{Answer, Contents, Entry, Id, Job, Origin, Proposed, Verdict};
pub(crate) use folder::{protect, protect_journals};
pub use history::{History, Named, Tell};
use journal::Journal;
pub use journal::Revoker;
pub use model::Fitted;
pub use predict::Predicted;
pub use provenance::OracleChange;
pub use record::{Record, RowKey, Status};
pub use shortage::Shortage;
pub use status::{Summary, describe};
pub use stop::Stop;
pub use tell::{TellRequest, Told};
pub use values::Values;

/// Settings together with their journal.
pub struct Campaign {
    settings: Arc<Settings>,
    history: History,
    journal: Journal,
    /// The journal's last layout. Another is written when today's differs.
    layout: Option<Layout>,
    /// The identity of the oracle that new results come from.
    oracle: String,
    /// What its files hold today, read when first needed.
    contents: OnceLock<Contents>,
    notices: Vec<String>,
}

impl Campaign {
    /// Opens the campaign for writing, and keeps other writers out until it is dropped.
    /// Nothing is created on disk before the first entry.
    pub fn open(settings: impl Into<Arc<Settings>>) -> Result<Self> {
        let settings = settings.into();
        Self::load(Journal::writer(&settings.state)?, settings)
    }

    /// Opens the campaign to look at it. This takes no lock, so it works during a run.
    pub fn read(settings: impl Into<Arc<Settings>>) -> Result<Self> {
        let settings = settings.into();
        Self::load(Journal::reader(&settings.state), settings)
    }

    /// An empty campaign that leaves nothing on disk, and so cannot `undo`.
    pub(crate) fn in_memory(settings: Settings) -> Self {
        Self::empty(Journal::discarding(), settings.into())
    }

    fn load(journal: Journal, settings: Arc<Settings>) -> Result<Self> {
        let mut campaign = Self::empty(journal, settings);
        campaign.replay()?;
        if campaign.layout.is_none() {
            folder::refuse_orphan(&campaign.settings, &campaign.history.columns.layout)?;
        }
        Ok(campaign)
    }

    fn empty(journal: Journal, settings: Arc<Settings>) -> Self {
        Self {
            history: History::new(&settings, journal.first_id),
            oracle: provenance::identity(&settings),
            layout: None,
            contents: OnceLock::new(),
            notices: Vec::new(),
            journal,
            settings,
        }
    }

    /// The campaign file. Clone the `Arc` to keep it while recording.
    pub fn settings(&self) -> &Arc<Settings> {
        &self.settings
    }

    /// What has happened so far.
    pub fn history(&self) -> &History {
        &self.history
    }

    /// A way to give up on this campaign without waiting for what it is doing.
    pub fn revoker(&self) -> Revoker {
        self.journal.revoker()
    }

    /// What the user should hear about the journal or a changed file. Each notice is given once.
    pub fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.notices)
    }

    /// Appends an entry and flushes it to disk. After an error, nothing of it is recorded.
    pub fn record(&mut self, entry: Entry) -> Result<()> {
        self.record_all(vec![entry])
    }

    /// Appends several entries with one flush. A crash may keep the first few, but never part of one.
    pub fn record_all(&mut self, mut entries: Vec<Entry>) -> Result<()> {
        if entries.is_empty() {
            return Ok(());
        }
        let mut next_id = self.history.next_id;
        for entry in &mut entries {
            let unfit = |fault| Error::other(format!("an entry does not fit the journal: {fault}"));
            next_id = self.history.admit(entry, next_id).map_err(unfit)?;
            self.history.columns.spell(entry).map_err(unfit)?;
        }
        if entries.iter().any(Entry::involves_oracle) {
            self.guard_oracle()?;
            entries.splice(..0, self.provenance());
        }
        let layout = &self.history.columns.layout;
        if self.layout.as_ref() != Some(layout) {
            entries.insert(0, Entry::Layout(layout.clone()));
        }
        self.journal.append(&entries)?;
        self.notices.append(&mut self.journal.notices);
        if entries.iter().any(|entry| matches!(entry, Entry::Undone {})) {
            return self.replay();
        }
        for entry in entries {
            match entry {
                Entry::Layout(layout) => self.layout = Some(layout),
                entry => {
                    let mut remade = Vec::new();
                    if let Entry::Told { answers, .. } = &entry {
                        remade.extend(answers.iter().filter(|it| it.row.is_some()).map(|it| it.id));
                    }
                    self.history.apply(entry);
                    self.mark_outside(remade);
                }
            }
        }
        Ok(())
    }
}
