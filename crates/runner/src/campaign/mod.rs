//! A campaign: its settings, the history in its journal, and appending to that.

mod amend;
mod changes;
mod columns;
mod derived;
mod entry;
mod evidence;
mod folder;
mod history;
mod journal;
mod label;
mod provenance;
mod record;
mod related;
mod replay;
mod values;

use std::sync::{Arc, OnceLock};

use crate::config::Settings;
use crate::{Diagnostic, Error, Result};
pub use columns::{Layout, describe};
pub(crate) use derived::last_digit;
pub use entry::{Answer, Contents, Entry, Id, Job, Origin, Proposed, Verdict};
pub(crate) use folder::{protect, protect_journals};
pub use history::{History, Named, Tell};
use journal::Journal;
pub use journal::Revoker;
pub(crate) use provenance::FUNCTION_PREFIX;
pub use provenance::OracleChange;
pub(crate) use record::RowKey;
pub use record::{Record, Status};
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
    library: OnceLock<Result<related::Library>>,
    /// The models of all results, fitted when first needed.
    models: OnceLock<Result<Arc<control::Models>>>,
    notices: Vec<Diagnostic>,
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
            models: OnceLock::new(),
            library: OnceLock::new(),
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

    /// What the proposed recipes cost, in full measurements. Pending ones count.
    pub fn cost(&self) -> f64 {
        let all: f64 = self
            .history
            .records()
            .iter()
            .filter(|record| record.spends_budget())
            .map(|record| record.cost)
            .sum();
        // An empty sum is −0, which adding zero turns into 0.
        (all * 1e6).round() / 1e6 + 0.0
    }

    /// That cost, rounded up.
    pub fn spent(&self) -> usize {
        self.cost().ceil() as usize
    }

    /// How many more recipes may be proposed at full fidelity; `None` if there is no limit.
    pub fn budget_left(&self) -> Option<usize> {
        self.settings.budget.evaluations.map(|limit| limit.saturating_sub(self.spent()))
    }

    /// Differs for each batch, and is the same after a fresh start as in a new campaign.
    pub(crate) fn round(&self) -> u64 {
        self.history.next_id - self.history.first_id
    }

    /// A way to give up on this campaign without waiting for what it is doing.
    pub fn revoker(&self) -> Revoker {
        self.journal.revoker()
    }

    /// What the user should hear about the journal or a changed file. Each notice is given once.
    pub fn take_notices(&mut self) -> Vec<Diagnostic> {
        std::mem::take(&mut self.notices)
    }

    /// Appends an entry and flushes it to disk. After an error, nothing of it is recorded.
    pub fn record(&mut self, entry: Entry) -> Result<()> {
        self.record_all(vec![entry])
    }

    /// Appends several entries with one flush. A crash may keep the first few, but never part of
    /// one.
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
        self.models.take();
        self.notices.append(&mut self.journal.notices);
        if entries.iter().any(|entry| matches!(entry, Entry::Undone {})) {
            return self.replay();
        }
        for entry in entries {
            match entry {
                Entry::Layout(layout) => self.layout = Some(layout),
                entry => {
                    let touched = entry.ids();
                    self.history.apply(entry);
                    self.derive(touched);
                }
            }
        }
        Ok(())
    }
}
