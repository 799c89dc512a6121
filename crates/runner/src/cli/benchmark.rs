//! `runner benchmark`

use std::path::PathBuf;

use clap::ValueEnum;

use super::run::{STOP, progress_bar, stop_on_signals};
use super::{Context, notify};
use crate::benchmark::{self, Benchmark, Contender, Control, Folder, Progress};
use crate::config::Settings;
use crate::oracle::{self, Builtin};
use crate::sheet::Overwrite;
use crate::wording::{counted, listed};
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Args {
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

pub fn run(args: Args, context: &Context) -> Result<()> {
    let (mut settings, default_folder) = campaign(args.builtin, context)?;
    settings.budget.evaluations = args.evaluations.or(settings.budget.evaluations);
    notify(oracle::hints(&settings)?);
    let controls = match &args.controls[..] {
        [] => Control::value_variants(),
        controls => controls,
    };
    let path = args.out.unwrap_or(default_folder);
    let benchmark = Benchmark::new(
        settings,
        Contender::each(controls, &args.retrain),
        args.seeds,
        path.clone(),
    )?;
    let campaigns = counted(benchmark.campaigns(), "campaign");
    if benchmark.runs_a_command() && !args.yes {
        return Err(Error::input(format!(
            "this would run your command {}, in {campaigns}. Add --yes to go ahead, \
             or make it smaller with --seeds, --controls and --evaluations.",
            counted(benchmark.evaluations(), "time")
        )));
    }
    let folder = Folder::new(&path, Overwrite::forced(args.force))?;
    notify([format!(
        "Running {campaigns}, with {} in all.",
        counted(benchmark.evaluations(), "evaluation")
    )]);
    if benchmark.runs_a_command() {
        stop_on_signals()?;
    }

    let bar = progress_bar(benchmark.evaluations());
    bar.set_message(campaigns);
    let comparison = benchmark.run(&STOP, |progress| match progress {
        Progress::Evaluated(count) => bar.inc(count as u64),
        Progress::Notice(notice) => bar.suspend(|| notify([notice])),
    });
    bar.finish_and_clear();
    let comparison = comparison?;
    say!("{comparison}");
    folder.write(&comparison)?;
    notify([format!("Wrote {} to {}.", listed(Folder::FILES), path.display())]);
    Ok(())
}

/// The campaign to compare the controls on, and the folder that is named after it.
fn campaign(builtin: Option<Builtin>, context: &Context) -> Result<(Settings, PathBuf)> {
    match (builtin, context.config()) {
        (Some(builtin), Err(_)) => {
            Ok((benchmark::campaign_on(builtin)?, format!("{builtin}.benchmark").into()))
        }
        (None, Ok(config)) => Ok((context.settings()?, config.with_extension("benchmark"))),
        _ => Err(Error::input(
            "name either a builtin function, as in `runner benchmark valero`, or a campaign file with --config FILE",
        )),
    }
}
