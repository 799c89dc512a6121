//! The command line: each command parses its arguments, calls the library and prints.
//!
//! Results go to standard output; progress and notices go to standard error.

/// `println!`, except that a closed or full output is an error rather than a panic.
macro_rules! say {
    ($($argument:tt)*) => { $crate::cli::print(format_args!($($argument)*))? };
}

mod amend;
mod ask;
mod benchmark;
mod check;
mod context;
mod export;
mod generate;
mod init;
mod model;
mod predict;
mod report;
mod run;
mod status;
mod tell;

use std::ffi::OsString;
use std::fmt::{self, Display};
use std::io::{self, ErrorKind, Write};

use clap::error::ContextKind;
use clap::{Parser, Subcommand};
use tracing::Level;

use crate::{Error, Result};
use context::{Context, OracleFlags};

/// Finds good catalysts and formulations in few real experiments.
///
/// With no command, runs the campaign against its oracle to the end of the budget.
#[derive(Parser)]
#[command(name = "runner", bin_name = "runner", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    oracle: OracleFlags,
    #[command(flatten)]
    context: Context,
}

#[derive(Subcommand)]
enum Command {
    /// Write a campaign file to start from: an example, or one drawn from a sheet of results
    Init(init::Args),
    /// Validate the campaign file, and show the size of its space and sample recipes
    Check,
    /// Propose a batch, write its sheet and record it as pending
    Ask(ask::Args),
    /// Show the best recipes so far, the counts and the budget left
    Status(status::Args),
    /// Record the results in a sheet, all or nothing
    Tell(tell::Args),
    /// Write every recipe with its status and results, or the open batch sheet again
    Export(export::Args),
    /// Add the predicted mean and standard deviation to each recipe of a sheet
    Predict(predict::Args),
    /// Write one HTML page on the best recipes, the progress, the model and what matters
    Report(report::Args),
    /// Show each cluster's size, hyperparameters and ten best kernels
    Model(model::Args),
    /// Compare the controls over many seeds, on a builtin function or the campaign's oracle
    Benchmark(benchmark::Args),
    /// Withdraw pending recipes
    Cancel(amend::CancelArgs),
    /// Keep bad results from the model
    Exclude(amend::ExcludeArgs),
    /// Take back the last `tell`
    Undo,
    /// Print the JSON Schema of the campaign file, for editors
    Schema,
    /// Print a completion script for a shell
    Completions(generate::CompletionsArgs),
}

/// Runs a command line, the program's name first, and returns the exit code.
pub fn main(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments = Vec::from_iter(arguments);
    let cli = match Cli::try_parse_from(&arguments) {
        Ok(cli) => cli,
        Err(error) => {
            error.print().ok();
            notify(stray_file(&error, &arguments));
            return if error.use_stderr() { 2 } else { 0 };
        }
    };
    trace(cli.context.verbose);
    match dispatch(cli) {
        Ok(()) => 0,
        Err(error) => {
            notify([format!("error: {error}")]);
            error.exit_code()
        }
    }
}

/// What to type, if the argument that was not expected is a file.
fn stray_file(error: &clap::Error, arguments: &[OsString]) -> Option<String> {
    let stray = error.get(ContextKind::InvalidArg).or(error.get(ContextKind::InvalidSubcommand))?;
    let stray = stray.to_string();
    let is_one_of = |commands: &[&str]| commands.iter().any(|it| arguments.contains(&it.into()));
    match stray.rsplit_once('.')?.1.to_lowercase().as_str() {
        "toml" => Some(format!("To name the campaign file, write --config {stray}")),
        "csv" | "tsv" | "xlsx" if is_one_of(&["tell"]) => Some("Tell one sheet at a time.".into()),
        "csv" | "tsv" | "xlsx" | "html" if is_one_of(&["ask", "export", "predict", "report"]) => {
            Some(format!("To name the file to write, put --out {stray}"))
        }
        _ => None,
    }
}

fn dispatch(cli: Cli) -> Result<()> {
    let context = &cli.context;
    let Some(command) = cli.command else {
        return run::run(&cli.oracle, context);
    };
    if cli.oracle != OracleFlags::default() {
        return Err(Error::input("put --fresh or --keep-results after the command's name"));
    }
    match command {
        Command::Init(args) => init::run(args, context),
        Command::Check => check::run(context),
        Command::Ask(args) => ask::run(args, context),
        Command::Status(args) => status::run(args, context),
        Command::Tell(args) => tell::run(args, context),
        Command::Export(args) => export::run(args, context),
        Command::Predict(args) => predict::run(args, context),
        Command::Report(args) => report::run(args, context),
        Command::Model(args) => model::run(args, context),
        Command::Benchmark(args) => benchmark::run(args, context),
        Command::Cancel(args) => amend::cancel(args, context),
        Command::Exclude(args) => amend::exclude(args, context),
        Command::Undo => amend::undo(context),
        Command::Schema => generate::schema(),
        Command::Completions(args) => generate::completions(args),
    }
}

fn trace(verbose: u8) {
    let level = match verbose {
        0 => Level::WARN,
        1 => Level::DEBUG,
        _ => Level::TRACE,
    };
    let subscriber = tracing_subscriber::fmt().with_max_level(level).with_writer(io::stderr);
    // A program that embeds this one may have its own subscriber already.
    subscriber.with_timer(tracing_subscriber::fmt::time::uptime()).try_init().ok();
}

/// A reader that has seen enough, such as `head`, is no fault.
fn print(line: fmt::Arguments) -> Result<()> {
    match writeln!(io::stdout(), "{line}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::other(format!("cannot print: {error}")))
        }
        _ => Ok(()),
    }
}

/// A word as a shell must be given it.
fn quoted(word: &str) -> String {
    match word.chars().all(|it| it.is_alphanumeric() || "_-.,:/%+".contains(it)) && !word.is_empty()
    {
        true => word.to_owned(),
        false => shlex::try_quote(word).map_or_else(|_| word.to_owned(), String::from),
    }
}

/// Prints each notice on standard error.
fn notify(notices: impl IntoIterator<Item = impl Display>) {
    for notice in notices {
        writeln!(io::stderr(), "{notice}").ok();
    }
}
