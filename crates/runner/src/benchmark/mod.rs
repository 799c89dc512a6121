//! Controls side by side: a whole campaign for each control and seed, on the same oracle.
//!
//! Each is an ordinary [`run`](crate::run::run) that starts from no results, so blocks, references
//! and failures count as they would for real.
//! The campaign's own journal is neither read nor written.

mod builtin;
mod comparison;
mod contender;
mod figures;
mod measure;
mod statistics;

use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use rayon::prelude::*;

use crate::campaign::{Campaign, OracleChange, Record};
use crate::config::Settings;
use crate::oracle::Oracle;
use crate::run::{End, Event};
use crate::{Error, Result};
pub use builtin::campaign_on;
pub use comparison::{Comparison, Entrant, Step};
pub use contender::{Contender, Control};
pub use figures::{Folder, View};
pub use measure::Measure;
pub use statistics::{Paired, quartiles};

/// The most evaluations of one benchmark. All their results are held in memory.
const MOST_EVALUATIONS: usize = 10_000_000;

/// A comparison that is ready to run.
pub struct Benchmark {
    settings: Settings,
    contenders: Vec<Contender>,
    seeds: usize,
    folder: PathBuf,
}

/// What a benchmark tells its observer, from any thread.
pub enum Progress<'a> {
    /// This many more evaluations are finished.
    Evaluated(usize),
    /// Something the user should hear about a command.
    Notice(&'a crate::Diagnostic),
}

impl Benchmark {
    /// Every contender on `seeds` seeds, which count up from the campaign's. Each spends the whole
    /// budget, whatever `target` and `patience` say. A command keeps its journals under `folder`.
    pub fn new(
        mut settings: Settings,
        contenders: Vec<Contender>,
        seeds: usize,
        folder: PathBuf,
    ) -> Result<Self> {
        if settings.oracle.is_none() {
            return Err(Error::input(
                "a benchmark needs an [oracle] to answer its recipes, and this campaign has none; \
                 to replay measured results, add one with `table = \"results.csv\"`",
            ));
        }
        (settings.budget.target, settings.budget.patience) = (Vec::new(), None);
        let benchmark = Self { settings, contenders, seeds, folder };
        match benchmark.evaluations() {
            0 => Err(Error::input(
                "a benchmark needs at least one control, one seed and one evaluation",
            )),
            1..=MOST_EVALUATIONS => Ok(benchmark),
            _ => Err(Error::input(
                "this is past the limit of 10,000,000 evaluations a benchmark; \
                 take fewer seeds, controls or evaluations",
            )),
        }
    }

    /// How many campaigns it runs.
    pub fn campaigns(&self) -> usize {
        self.contenders.len().saturating_mul(self.seeds)
    }

    /// How many recipes the oracle has to answer, at most.
    pub fn evaluations(&self) -> usize {
        let each = self.settings.budget.evaluations.unwrap_or_default();
        self.campaigns().saturating_mul(each)
    }

    /// Whether each evaluation starts a program of the user's, which may be slow or cost money.
    pub fn runs_a_command(&self) -> bool {
        let oracle = self.settings.oracle.as_ref();
        oracle.is_some_and(|oracle| oracle.command.is_some())
    }

    /// Runs the campaigns: in memory and in parallel, or with a command one after another, so that
    /// `workers` holds, and with journals, so that a stopped benchmark resumes.
    pub fn run(&self, stop: &AtomicBool, observer: impl Fn(Progress) + Sync) -> Result<Comparison> {
        let count = self.contenders.len();
        let play = |job| self.play(self.contenders[job % count], job / count, stop, &observer);
        let jobs = 0..self.campaigns();
        let campaigns: Result<Vec<_>> = if self.runs_a_command() {
            jobs.map(play).collect()
        } else {
            jobs.into_par_iter().with_max_len(1).map(play).collect()
        };
        Comparison::new(&self.settings, &self.contenders, &campaigns?)
    }

    fn play(
        &self,
        contender: Contender,
        number: usize,
        stop: &AtomicBool,
        observer: &impl Fn(Progress),
    ) -> Result<Vec<measure::Evaluation>> {
        let mut settings = self.settings.clone();
        settings.seed = settings.seed.wrapping_add(number as u64);
        contender.apply(&mut settings.strategy.control);
        let mut campaign = if self.runs_a_command() {
            let name =
                format!("{}-{}-{:08x}", contender.control, settings.seed, fingerprint(&settings));
            let settings = settings.with_state(&self.folder.join("campaigns").join(name))?;
            // The results of a simulator that has been edited since are set aside.
            let is_stale = Campaign::read(settings.clone())?.guard_oracle().is_err();
            Campaign::open_for(
                settings,
                if is_stale { OracleChange::Fresh } else { OracleChange::Refuse },
            )?
        } else {
            Campaign::in_memory(settings)
        };
        let oracle = Oracle::of(campaign.settings())?.expect("`new` has seen an oracle");
        let mut counted = 0;
        let end = crate::run::run(&mut campaign, oracle, stop, |event| match event {
            Event::Progress { finished, .. } => {
                observer(Progress::Evaluated(finished - std::mem::replace(&mut counted, finished)));
            }
            Event::Notice(notice) if self.runs_a_command() => observer(Progress::Notice(notice)),
            Event::Notice(_) | Event::Batch { .. } => {}
        })?;
        if let End::Interrupted = end {
            return Err(Error::other(match self.runs_a_command() {
                true => "interrupted. What was finished is recorded; the same command goes on.",
                false => "interrupted",
            }));
        }
        let spent = campaign.history().records().iter().filter(|record| record.spends_budget());
        let evaluation = |record: &Record| measure::Evaluation {
            batch: record.batch,
            outcomes: record.values.clone(),
        };
        Ok(spent.map(evaluation).collect())
    }
}

/// Differs where the campaign would, so that a changed file never resumes an old journal.
fn fingerprint(settings: &Settings) -> u32 {
    let Settings { space, outcomes, computed, conditions, shared, references, .. } = settings;
    let Settings { descriptors, related, hunches, candidates, budget, strategy, .. } = settings;
    let problem = (space.spec(), outcomes, computed, conditions, shared, references);
    let search = (descriptors, related, hunches, candidates, budget, strategy);
    let oracle = settings.oracle.as_ref().map(|oracle| oracle.identity());
    crc32fast::hash(format!("{problem:?}{search:?}{oracle:?}").as_bytes())
}
