//! `runner --config FILE`

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use super::{Context, OracleFlags, notify};
use crate::campaign::{Campaign, Shortage};
use crate::oracle::Oracle;
use crate::run::{End, Event};
use crate::wording::{counted, listed, rounded};
use crate::{Error, Result};

pub static STOP: AtomicBool = AtomicBool::new(false);

pub fn run(flags: &OracleFlags, context: &Context) -> Result<()> {
    let settings = context.settings()?;
    let Some(oracle) = Oracle::of(&settings)? else {
        return explain_laboratory(context);
    };
    let mut campaign = context.open(flags)?;

    stop_on_signals()?;

    let bar = progress_bar(settings.budget.evaluations.unwrap_or_default());
    let end = crate::run::run(&mut campaign, oracle, &STOP, |event| match event {
        Event::Progress { finished, running } => {
            bar.set_position(finished as u64);
            bar.set_message(format!("{running} running"));
        }
        Event::Batch { number, campaign, models } => bar.suspend(|| {
            notify([format!("Batch {number}: {}", best_so_far(campaign))]);
            notify(
                models.iter().map(|model| format!("  {}", model.to_string().replace('\n', "\n  "))),
            );
        }),
        Event::Notice(notice) => bar.suspend(|| notify([notice])),
    });
    bar.finish_and_clear();

    match end? {
        End::Interrupted => {
            return Err(Error::other(
                "interrupted. What was finished is recorded; run again to go on.",
            ));
        }
        // The summary says why.
        End::Over(Shortage::Stopped(_)) => {}
        End::Over(shortage) => notify([shortage]),
    }
    say!("{}", campaign.summary());
    match campaign.write_final_report() {
        Ok(path) => say!("Report: {}", path.display()),
        Err(notice) => notify([notice]),
    }
    Ok(())
}

fn explain_laboratory(context: &Context) -> Result<()> {
    let config = super::quoted(&context.config()?.to_string_lossy());
    say!(
        "{config} has no [oracle], so its recipes are made in a laboratory:\n\n  \
         1. runner ask --config {config} --out batch.xlsx\n  \
         2. Make the recipes, and fill in the sheet's result columns.\n  \
         3. runner tell --config {config} batch.xlsx\n\n\
         Then ask again. `runner status --config {config}` shows the best so far."
    );
    Ok(())
}

/// It is drawn only on a terminal.
pub fn progress_bar(evaluations: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:30} {pos}/{len} evaluations, {msg}, {elapsed}");
    let bar =
        ProgressBar::new(evaluations as u64).with_style(style.expect("the template is valid"));
    bar.enable_steady_tick(Duration::from_millis(250));
    bar
}

fn best_so_far(campaign: &Campaign) -> String {
    match &campaign.best()[..] {
        [] => "no recipe qualifies as best yet".into(),
        [best] => {
            let outcomes = campaign.settings().objectives.iter().zip(&best.means);
            let outcomes = outcomes
                .map(|(objective, &mean)| format!("{} = {}", objective.name, rounded(mean)));
            format!("best so far {} ({})", listed(outcomes), campaign.history().label(best.ids[0]))
        }
        front => format!("{} on the front", counted(front.len(), "recipe")),
    }
}

/// A second signal does not wait for a model to be fitted, only for the commands to be ended.
pub fn stop_on_signals() -> Result<()> {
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
