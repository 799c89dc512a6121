//! Which oracle gave the results. A trial run's made-up numbers must not steer a real campaign.

use std::sync::Arc;

use super::journal::Journal;
use super::{Campaign, Contents, Entry, History, Record, Status};
use crate::config::{OracleSettings, Settings};
use crate::{Code, Result};

/// How the identity of a function starts.
pub(crate) const FUNCTION_PREFIX: &str = "function ";
const LABORATORY: &str = "laboratory";

/// What to do about results from another oracle than today's.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum OracleChange {
    /// Do not go on.
    #[default]
    Refuse,
    /// Start again, whether or not the oracle changed. The old journal is set aside with the first
    /// new entry.
    Fresh,
    /// Take them as today's oracle's.
    Keep,
}

pub(super) fn identity(settings: &Settings) -> String {
    settings.oracle.as_ref().map_or_else(|| LABORATORY.to_owned(), OracleSettings::identity)
}

impl Campaign {
    /// Opens the campaign for new recipes and results.
    pub fn open_for(settings: impl Into<Arc<Settings>>, change: OracleChange) -> Result<Self> {
        Self::open_with(settings.into(), None, change)
    }

    /// As [`Self::open_for`], for results from this oracle, whatever the file says.
    pub(crate) fn open_with(
        settings: Arc<Settings>,
        oracle: Option<(&str, &Contents)>,
        change: OracleChange,
    ) -> Result<Self> {
        let mut campaign = match change {
            OracleChange::Fresh => Self::fresh(settings)?,
            OracleChange::Refuse | OracleChange::Keep => Self::open(settings)?,
        };
        if let Some((identity, contents)) = oracle {
            campaign.set_oracle(identity, contents);
        }
        if change == OracleChange::Keep {
            campaign.keep_results()?;
        }
        campaign.guard_oracle()?;
        Ok(campaign)
    }

    /// Only the ids of the old journal are read, so its recipes need not fit today's file.
    fn fresh(settings: Arc<Settings>) -> Result<Self> {
        let mut journal = Journal::writer(&settings.state)?;
        let entries = journal.read()?;
        let old = History::new(&settings, journal.first_id);
        let next_id = entries.iter().try_fold(old.next_id, |next_id, numbered| {
            old.admit(&numbered.entry, next_id)
                .map_err(|fault| journal.damaged(numbered.line, &fault))
        })?;
        journal.start_afresh(next_id);
        Ok(Self::empty(journal, settings))
    }

    /// Names the source of new results, where it is not the campaign file's oracle.
    pub(crate) fn set_oracle(&mut self, identity: &str, contents: &Contents) {
        (self.oracle, self.contents) = (identity.to_owned(), contents.clone().into());
    }

    /// Whether the results come from the oracle of the file.
    pub(crate) fn has_own_oracle(&self) -> bool {
        *self.history.oracle.as_ref().unwrap_or(&self.oracle) == identity(&self.settings)
    }

    /// Whether the results come from a program, and not from a bench.
    pub(crate) fn is_simulated(&self) -> bool {
        self.history.oracle.as_ref().unwrap_or(&self.oracle) != LABORATORY
    }

    /// Records that the results so far hold for today's oracle too.
    pub fn keep_results(&mut self) -> Result<()> {
        match self.former_oracle() {
            Some(_) => self.record_all(self.provenance()),
            None => Ok(()),
        }
    }

    /// Notes that the oracle writes these files, so that they say nothing of what it is.
    pub(crate) fn set_outputs(&mut self, files: Vec<String>) {
        if let Some(contents) = self.contents.get_mut() {
            contents.extend(files.into_iter().map(|file| (file, Vec::new())));
        }
    }

    fn contents(&self) -> &Contents {
        self.contents.get_or_init(|| crate::reading::contents(&self.settings))
    }

    /// The entries that the journal lacks to say where new results come from.
    pub(super) fn provenance(&self) -> Vec<Entry> {
        let is_new = self.history.oracle.as_ref() != Some(&self.oracle);
        let known = if is_new { &Contents::new() } else { &self.history.contents };
        let mut contents = known.clone();
        for (file, parts) in self.contents() {
            if known.get(file).is_none_or(|parts| !parts.is_empty()) {
                contents.insert(file.clone(), parts.clone());
            }
        }
        let contents = (contents != *known).then_some(Entry::Contents(contents));
        is_new.then(|| Entry::Oracle(self.oracle.clone())).into_iter().chain(contents).collect()
    }

    /// A file that no longer has all that it had. A table that has only gained rows is no change.
    fn edited_file(&self) -> Option<&String> {
        let mut known = self.history.contents.iter();
        let edited = known.find(|(file, then)| {
            self.contents().get(*file).is_some_and(|now| {
                let mut rest = now.iter();
                !now.is_empty() && !then.iter().all(|part| rest.any(|other| other == part))
            })
        });
        edited.map(|(file, _)| file)
    }

    /// Refuses if the results so far came from another oracle.
    pub fn guard_oracle(&self) -> Result<()> {
        self.refuse_former_oracle(
            "Add {fresh} to set them aside and start again, \
             or {keep_results} if they hold for the new oracle too.",
        )
    }

    fn refuse_former_oracle(&self, advice: &'static str) -> Result<()> {
        let Some(former) = self.former_oracle() else { return Ok(()) };
        let fault = format!(
            "the results so far came from another oracle.\n  then: {former}\n  now:  {}\n",
            self.oracle
        );
        Err(Code::OtherOracle.says(fault).remedy(advice).into())
    }

    /// As [`Self::guard_oracle`], for a command that only reads.
    pub(crate) fn guard_reading(&self) -> Result<()> {
        match self.stale_oracle() {
            None => Ok(()),
            Some(_) => self.refuse_former_oracle(
                "Put the former oracle back in the file, \
                 or first go on with `ask`, `tell` or a run, \
                 which can keep these results or set them aside.",
            ),
        }
    }

    /// The former oracle, as far as a reader cares. No file can name a function, so the results of
    /// one are not stale merely because the file has another oracle or none.
    pub(super) fn stale_oracle(&self) -> Option<String> {
        self.former_oracle().filter(|former| !former.starts_with(FUNCTION_PREFIX))
    }

    /// The journal's oracle, if it is not today's and has given results or has jobs on a cluster.
    fn former_oracle(&self) -> Option<String> {
        let mut former = self.history.oracle.clone()?;
        if former == self.oracle {
            former = format!("{former}, before {} was edited", self.edited_file()?);
        }
        let has_result = |record: &Record| match record.status() {
            Status::Done | Status::Failed | Status::Excluded => true,
            Status::Pending => record.job.is_some(),
            Status::Error | Status::Cancelled => false,
        };
        self.history.records().iter().any(has_result).then_some(former)
    }
}
