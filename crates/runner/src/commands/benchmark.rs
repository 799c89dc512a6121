//! `benchmark`

use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};

use clap::ValueEnum;
use diagnostic::wording::{counted, listed};
use serde::Deserialize;
use sheet::Overwrite;

use super::{Answer, Session};
use crate::benchmark::{self, Contender, Control, Folder, Progress};
use crate::config::Builtin;
use crate::run::Event;
use crate::{Code, Error, Result};

/// The controls to compare, and on what.
#[derive(Clone, clap::Args, Deserialize)]
pub struct Benchmark {
    /// The builtin function; leave it out to use the campaign file and its oracle
    #[arg(value_name = "FUNCTION", ignore_case = true)]
    builtin: Option<Builtin>,
    /// The controls, between commas; the others are measured against the first [default: all]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', ignore_case = true)]
    controls: Vec<Control>,
    /// Whether later results reach the model; `true,false` compares both
    #[arg(long, value_name = "VALUES", value_delimiter = ',', default_value = "true")]
    retrain: Vec<bool>,
    /// Campaigns for each control
    #[arg(long, value_name = "N", default_value_t = 20)]
    seeds: usize,
    /// The budget of each campaign [default: the file's, or 150]
    #[arg(long, value_name = "N")]
    evaluations: Option<usize>,
    /// Where the CSV and the plots go [default: hcn.benchmark for hcn.toml]
    #[arg(short, long, value_name = "FOLDER")]
    out: Option<PathBuf>,
    /// Replace an earlier benchmark's CSV and plots
    #[arg(long)]
    force: bool,
    /// Go ahead although every evaluation runs the campaign's command
    #[arg(long)]
    yes: bool,
}

impl Benchmark {
    pub(super) fn run(self, session: &Session) -> Result<Answer> {
        let (mut settings, folder) = match (self.builtin, session.file()) {
            (Some(builtin), None) => {
                (benchmark::campaign_on(builtin)?, format!("{builtin}.benchmark").into())
            }
            (None, Some(file)) => (session.settings()?, file.with_extension("benchmark")),
            _ => {
                let remedy = "name either a builtin function, such as `valero`, \
                              or a campaign file with {config}";
                return Err(Error::input("a benchmark needs one campaign").remedy(remedy));
            }
        };
        settings.budget.evaluations = self.evaluations.or(settings.budget.evaluations);
        session.notify(crate::oracle::hints(&settings)?);
        let controls =
            if self.controls.is_empty() { Control::value_variants() } else { &self.controls };
        let path = self.out.unwrap_or(folder);
        let benchmark = benchmark::Benchmark::new(
            settings,
            Contender::each(controls, &self.retrain),
            self.seeds,
            path.clone(),
        )?;
        let campaigns = counted(benchmark.campaigns(), "campaign");
        let evaluations = benchmark.evaluations();
        if benchmark.runs_a_command() && !self.yes {
            let times = counted(evaluations, "time");
            let cost = format!("this would run your command {times}, in {campaigns}.");
            let remedy = "Add {yes} to go ahead, \
                          or make it smaller with {seeds}, {controls} and {evaluations}.";
            return Err(Error::input(cost).remedy(remedy));
        }
        let folder = Folder::new(&path, Overwrite::forced(self.force))?;
        let evaluated = counted(evaluations, "evaluation");
        session
            .notify([Code::Batch.says(format!("Running {campaigns}, with {evaluated} in all."))]);
        let (frontend, done) = (session.frontend, AtomicUsize::new(0));
        frontend.begin(evaluations, benchmark.runs_a_command())?;
        let comparison = benchmark.run(frontend.stop(), |progress| match progress {
            Progress::Evaluated(count) => frontend.observe(Event::Progress {
                finished: done.fetch_add(count, Ordering::Relaxed) + count,
                running: 0,
            }),
            Progress::Notice(notice) => session.notify([notice.clone()]),
        })?;
        folder.write(&comparison)?;
        let wrote = format!("Wrote {} to {}.", listed(Folder::FILES), path.display());
        session.notify([Code::Batch.says(wrote)]);
        Ok(Answer::new(&comparison, Default::default()).with(comparison.table()))
    }
}
