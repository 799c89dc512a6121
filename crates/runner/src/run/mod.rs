//! A run: ask, evaluate and record, until the campaign is over.
//!
//! A batch is asked for only when nothing is open, and a proposal depends only on the journal.
//! So a run that is killed and resumed ends as an unbroken one would, unless it is asynchronous.

mod errors;
mod event;

use std::collections::{HashSet, VecDeque};
use std::sync::atomic::{AtomicBool, Ordering};

use self::errors::ErrorCount;
use crate::analysis::{Analysis, Stop};
use crate::batch::{AskRequest, Shortage, ask};
use crate::campaign::{Campaign, Entry, Id, Record, Status, Verdict};
use crate::config::MAX_BATCH;
use crate::oracle::{Oracle, Report, Task, Watched};
use crate::{Code, Diagnostic, Result};
use control::ModelSummary;
use diagnostic::wording::listed;
pub use event::Event;

/// Why a run ended.
#[derive(Debug)]
pub enum End {
    /// There is nothing more to propose.
    Over(Shortage),
    /// The stop flag was raised. Another run goes on from here.
    Interrupted,
}

/// Runs the campaign to its end, starting with whatever an earlier run left open.
///
/// Raising `stop` ends the commands that are running, and records what was finished by then.
/// Too many errors of the oracle are an error of the run.
pub fn run(
    campaign: &mut Campaign,
    mut oracle: Oracle,
    stop: &AtomicBool,
    mut observer: impl FnMut(Event),
) -> Result<End> {
    campaign.set_oracle(&oracle.identity, &oracle.contents);
    campaign.guard_oracle()?;
    if oracle.menu.is_none() {
        oracle.menu = crate::reading::menu(campaign.settings(), None)?.0;
    }
    let settings = campaign.settings().oracle.as_ref();
    let mut run = Run {
        asynchronous: settings.and_then(|oracle| oracle.asynchronous).unwrap_or(false),
        errors: ErrorCount::new(settings),
        finished: campaign
            .history()
            .records()
            .iter()
            .filter(|it| is_finished(it))
            .map(|it| it.cost)
            .sum(),
        queue: VecDeque::new(),
        running: 0,
        retried: HashSet::new(),
        reported: 0,
        models: Vec::new(),
        shortage: None,
        said: HashSet::new(),
        observer: &mut observer,
        campaign,
        oracle,
    };
    run.notify(run.oracle.hints.clone());
    run.resume()?;
    run.until(stop)
}

struct Run<'a, 'o> {
    campaign: &'a mut Campaign,
    oracle: Oracle<'o>,
    observer: &'a mut dyn FnMut(Event),
    asynchronous: bool,
    errors: ErrorCount,
    /// Recorded as open, and not yet with the oracle.
    queue: VecDeque<Task>,
    running: usize,
    /// Errors of earlier runs that are being tried again.
    retried: HashSet<Id>,
    /// The cost of all that has a result, in full measurements.
    finished: f64,
    /// The number of the last [`Event::Batch`].
    reported: usize,
    models: Vec<ModelSummary>,
    /// Why the last ask gave nothing. It stands until there is news.
    shortage: Option<Shortage>,
    /// Every ask repeats its notices, and once is enough.
    said: HashSet<Diagnostic>,
}

fn is_finished(record: &Record) -> bool {
    record.spends_budget() && record.status() != Status::Pending
}

impl Run<'_, '_> {
    /// Queues the errors of earlier runs, as far as the budget goes, and the pending recipes.
    /// Those that the campaign file no longer allows are withdrawn, unless work on them has begun.
    fn resume(&mut self) -> Result<()> {
        let (history, space) = (self.campaign.history(), &self.campaign.settings().space);
        let room = match Analysis::of(self.campaign).stop() {
            Some(_) => 0,
            None => self.campaign.budget_left().unwrap_or(usize::MAX),
        };
        let mut withdrawn = Vec::new();
        let errors = history.with_status(Status::Error).take(room);
        for record in errors.chain(history.with_status(Status::Pending)) {
            let task = Task::new(record, history, space.columns().len(), true);
            if !self.campaign.violations(&record.row).is_empty()
                && !self.oracle.evaluator.has_begun(&task)
            {
                withdrawn.push(record.id);
                continue;
            }
            if record.status() == Status::Error {
                self.retried.insert(record.id);
            }
            self.queue.push_back(task);
        }
        if !withdrawn.is_empty() {
            let labels = listed(withdrawn.iter().map(|&id| history.label(id)));
            self.campaign.cancel(&withdrawn)?;
            let notice = format!("Cancelled {labels}, which the campaign file no longer allows.");
            self.notify([Code::Outside.says(notice)]);
        }
        Ok(())
    }

    fn until(&mut self, stop: &AtomicBool) -> Result<End> {
        loop {
            let progress = Event::Progress { finished: self.finished(), running: self.running };
            (self.observer)(progress);
            if stop.load(Ordering::Relaxed) {
                let reports = self.oracle.evaluator.halt();
                self.record(reports)?;
                return self.errors.verdict(true).map_or(Ok(End::Interrupted), Err);
            }
            let free = if self.errors.is_too_high() {
                0
            } else {
                self.oracle.evaluator.workers() - self.running
            };
            if free > 0 && !self.queue.is_empty() {
                for task in self.queue.drain(..free.min(self.queue.len())) {
                    self.oracle.evaluator.start(task)?;
                    self.running += 1;
                }
            } else if free > 0
                && self.shortage.is_none()
                && (self.asynchronous || self.running == 0)
            {
                self.ask(free)?;
            } else if self.running > 0 {
                let reports = self.oracle.evaluator.advance()?;
                self.record(reports)?;
                self.report_batch();
            } else {
                return match (self.errors.verdict(self.finished > 0.0), self.shortage.take()) {
                    (Some(error), _) => Err(error),
                    (None, shortage) => Ok(shortage.map_or(End::Interrupted, End::Over)),
                };
            }
        }
    }

    fn ask(&mut self, free: usize) -> Result<()> {
        // An error that is tried again holds no budget in the journal, but may yet spend some.
        let unpromised =
            self.campaign.budget_left().map(|left| left.saturating_sub(self.retried.len()));
        if unpromised == Some(0) && self.running > 0 {
            self.shortage = Some(Shortage::Stopped(Stop::Budget(self.campaign.spent())));
            return Ok(());
        }
        let request = AskRequest {
            count: self
                .asynchronous
                .then(|| unpromised.unwrap_or(free).clamp(1, free.min(MAX_BATCH))),
            menu: self.oracle.menu.as_deref(),
            top_up: self.asynchronous,
            ..AskRequest::default()
        };
        let batch = ask(self.campaign, &request)?;
        let history = self.campaign.history();
        let columns = self.campaign.settings().space.columns().len();
        self.queue
            .extend(batch.records.iter().map(|record| Task::new(record, history, columns, false)));
        if batch.records.is_empty() {
            self.shortage = Some(batch.shortage.unwrap_or(Shortage::GaveUp));
        } else {
            self.models = batch.models;
        }
        self.notify(batch.notices);
        Ok(())
    }

    fn record(&mut self, reports: Vec<Report>) -> Result<()> {
        if !reports.is_empty() {
            self.campaign.set_outputs(Watched::outputs(&mut self.oracle.watched)?);
        }
        let (mut entries, mut notices) = (Vec::new(), Vec::new());
        for report in reports {
            match report {
                Report::Finished { id, verdict, log } => {
                    notices.extend(self.count(id, &verdict, &log));
                    entries.push(Entry::Evaluated { id, verdict });
                }
                Report::Submitted(jobs) => entries.push(Entry::Submitted(jobs)),
                Report::Notice(notice) => notices.push(notice),
            }
        }
        self.campaign.record_all(entries)?;
        notices.extend(self.campaign.take_notices());
        self.notify(notices);
        Ok(())
    }

    /// Takes a finished evaluation into account, and gives the notice that it calls for.
    fn count(&mut self, id: Id, verdict: &Verdict, log: &str) -> Option<Diagnostic> {
        self.running -= 1;
        self.shortage = None;
        let was_an_error = self.retried.remove(&id);
        let Verdict::Error(why) = verdict else {
            self.finished += self.campaign.history().get(id).map_or(0.0, |record| record.cost);
            self.errors.result();
            return None;
        };
        let notice = format!("{}: {why}", self.campaign.history().label(id));
        // Old errors come first, so recipes that always crash would stop every later run at once.
        if !was_an_error || self.finished == 0.0 {
            self.errors.error(format!("{notice}\n{log}").trim_end().into());
        }
        Some(Code::Oracle.says(notice))
    }

    fn finished(&self) -> usize {
        self.finished.round() as usize
    }

    fn report_batch(&mut self) {
        let size = self.campaign.settings().budget.batch;
        let is_idle = self.running == 0 && self.queue.is_empty();
        let number = match self.asynchronous {
            false if is_idle => self.campaign.history().batches(),
            false => return,
            true if is_idle && Analysis::of(self.campaign).stop().is_some() => {
                self.finished().div_ceil(size)
            }
            true => self.finished() / size,
        };
        if number > self.reported {
            self.reported = number;
            (self.observer)(Event::Batch { number, campaign: self.campaign, models: &self.models });
        }
    }

    fn notify(&mut self, notices: impl IntoIterator<Item = Diagnostic>) {
        for notice in notices {
            if self.said.insert(notice.clone()) {
                (self.observer)(Event::Notice(&notice));
            }
        }
    }
}
