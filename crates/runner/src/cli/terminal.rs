//! Notices, progress and Ctrl-C at a terminal.

use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use control::ModelSummary;
use diagnostic::wording::{counted, listed, rounded};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use super::init::Dialogue;
use super::{FLAGS, notify};
use crate::campaign::Campaign;
use crate::commands::{Frontend, Request};
use crate::run::Event;
use crate::starter::{Proposal, Survey};
use crate::{Diagnostic, Error, Result};

static STOP: AtomicBool = AtomicBool::new(false);

pub struct Terminal {
    /// It is drawn only on a terminal.
    bar: OnceLock<ProgressBar>,
    pub init: Option<Dialogue>,
}

impl Terminal {
    pub fn new(request: &Request, config: Option<&Path>) -> Self {
        let init = if let Request::Init(init) = request {
            Some(Dialogue::new(init, config))
        } else {
            None
        };
        Self { bar: OnceLock::new(), init }
    }

    fn say(&self, line: String) {
        match self.bar.get() {
            Some(bar) => bar.suspend(|| notify([line])),
            None => notify([line]),
        }
    }
}

impl Frontend for Terminal {
    fn stop(&self) -> &AtomicBool {
        &STOP
    }

    fn notify(&self, notice: &Diagnostic) {
        self.say(notice.worded(&FLAGS));
    }

    fn begin(&self, evaluations: usize, is_costly: bool) -> Result<()> {
        let style =
            ProgressStyle::with_template("{bar:30} {pos}/{len} evaluations, {msg}{elapsed}");
        let bar =
            ProgressBar::new(evaluations as u64).with_style(style.expect("the template is valid"));
        self.bar
            .get_or_init(|| bar.with_finish(ProgressFinish::AndClear))
            .enable_steady_tick(Duration::from_millis(250));
        if is_costly { stop_on_signals() } else { Ok(()) }
    }

    fn observe(&self, event: Event) {
        match (event, self.bar.get()) {
            (Event::Progress { finished, running }, Some(bar)) => {
                bar.set_position(finished as u64);
                bar.set_message(if running > 0 {
                    format!("{running} running, ")
                } else {
                    String::new()
                });
            }
            (Event::Batch { number, campaign, models }, _) => {
                self.say(format!("Batch {number}: {}", best_so_far(campaign)));
                models.iter().for_each(|model| self.say(format!("  {model}")));
            }
            _ => {}
        }
    }

    fn chose(&self, models: &[ModelSummary]) {
        notify(models);
    }

    fn confirm(&self, survey: &Survey, proposals: Vec<Proposal>) -> Result<Vec<Proposal>> {
        self.init.iter().try_fold(proposals, |proposals, init| init.settle(survey, proposals))
    }
}

fn best_so_far(campaign: &Campaign) -> String {
    match &campaign.best()[..] {
        [] => "no recipe qualifies as best yet".into(),
        [best] => {
            let outcomes = campaign.settings().outcomes.iter().zip(&best.means);
            let outcomes = outcomes
                .map(|(objective, &mean)| format!("{} = {}", objective.name, rounded(mean)));
            format!("best so far {} ({})", listed(outcomes), campaign.history().label(best.ids[0]))
        }
        front => format!("{} on the front", counted(front.len(), "recipe")),
    }
}

/// A second signal does not wait for a model to be fitted, only for the commands to be ended.
fn stop_on_signals() -> Result<()> {
    let handler = || {
        if STOP.swap(true, Ordering::Relaxed) {
            std::thread::sleep(Duration::from_secs(3));
            std::process::exit(1);
        }
    };
    keeping_nohup(|| ctrlc::set_handler(handler))
        .map_err(|error| Error::other(format!("cannot listen for Ctrl-C: {error}")))
}

/// `ctrlc` takes over SIGHUP even where `nohup` has it ignored, which would end a run at logout.
#[cfg(unix)]
fn keeping_nohup<T>(install: impl FnOnce() -> T) -> T {
    use nix::sys::signal::{SigHandler, Signal, signal};

    // SAFETY: ignoring a signal installs no code, and the old handler is never called.
    let ignore = || unsafe { signal(Signal::SIGHUP, SigHandler::SigIgn) };
    let was_ignored = matches!(ignore(), Ok(SigHandler::SigIgn));
    let installed = install();
    if was_ignored {
        ignore().ok();
    }
    installed
}

#[cfg(not(unix))]
fn keeping_nohup<T>(install: impl FnOnce() -> T) -> T {
    install()
}
