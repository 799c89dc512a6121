//! The command line: each command parses its arguments, calls the library and prints.
//!
//! Results go to standard output; progress and notices go to standard error.

pub mod desktop;
mod init;
mod terminal;

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use clap::error::ContextKind;
use clap::{CommandFactory, Parser, Subcommand};
use terminal::Terminal;
use tracing::Level;

use crate::commands::{Config, Request, Restart, Session};
use crate::{Code, Error, Result, Spelling};

const FLAGS: Spelling = Spelling {
    option: |name| match name {
        "sheet" => "--sheet NAME".into(),
        "config" => "--config FILE".into(),
        name => format!("--{}", name.replace('_', "-")),
    },
    command: |name| format!("`runner {name}`"),
};

/// Finds good catalysts and formulations in few real experiments.
///
/// With no command, runs the campaign against its oracle to the end of the budget.
#[derive(Parser)]
#[command(name = "runner", bin_name = "runner", version)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    restart: Restart,
    /// The campaign file
    #[arg(short, long, global = true, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Keep the campaign's state in this folder, not beside its file
    #[arg(long, global = true, value_name = "FOLDER")]
    dir: Option<PathBuf>,
    /// Show what is being done; twice for more
    #[arg(short, long, global = true, action = clap::ArgAction::Count)]
    verbose: u8,
}

#[derive(Subcommand)]
enum Command {
    #[command(flatten)]
    Request(Request),
    /// Run campaigns in a browser
    Serve {
        /// The folder of the campaigns [default: that of --config, or this one]
        folder: Option<PathBuf>,
        /// The port to listen on [default: one that is free]
        #[arg(long, value_name = "N", default_value_t = 0, hide_default_value = true)]
        port: u16,
        /// Do not open a browser
        #[arg(long)]
        no_open: bool,
    },
    /// Print a completion script for a shell
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
    /// Run one attempt of a command oracle; runner starts this itself
    #[command(hide = true)]
    Supervise(crate::oracle::Supervisor),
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
    trace(cli.verbose);
    match respond(cli).and_then(|text| print(&text)) {
        Ok(()) => 0,
        Err(error) => {
            notify([format!("error: {}", error.worded(&FLAGS))]);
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

fn respond(Cli { command, restart, config, dir, .. }: Cli) -> Result<String> {
    let request = match command {
        None => Request::Run(restart),
        Some(_) if restart != Restart::default() => {
            return Err(Error::input("put --fresh or --keep-results after the command's name"));
        }
        Some(Command::Request(request)) => request,
        Some(Command::Serve { .. }) if dir.is_some() => {
            return Err(Error::input(
                "the page keeps each campaign's state beside its file; leave --dir out",
            ));
        }
        Some(Command::Serve { folder, port, no_open }) => {
            return serve(folder, config.as_deref(), port, no_open).map(|()| String::new());
        }
        Some(Command::Supervise(supervisor)) => {
            return supervisor.run().map(|()| String::new()).map_err(Error::other);
        }
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "runner", &mut script);
            return Ok(String::from_utf8_lossy(&script).into());
        }
    };
    let terminal = Terminal::new(&request, config.as_deref());
    let session = Session::new(config.clone().map(Config::File), dir, &terminal);
    match (request.answer(session), &terminal.init) {
        (Err(error), _) if error.diagnostics[0].code == Code::Laboratory => {
            Ok(laboratory(&quoted(&config.unwrap_or_default().to_string_lossy())))
        }
        (Err(error), _) => Err(error),
        (Ok(answer), Some(init)) => Ok(init.next_steps(&answer)),
        (Ok(answer), None) => Ok(answer
            .table
            .filter(|_| answer.text.is_empty())
            .map_or(answer.text, |table| sheet::to_csv(&table))),
    }
}

fn serve(folder: Option<PathBuf>, config: Option<&Path>, port: u16, no_open: bool) -> Result<()> {
    let server = crate::serve::Server::bind(folder, config, port)?;
    print(&server.address)?;
    notify(["Open this address in a browser. Ctrl-C ends the server."]);
    if !no_open {
        let address = server.address.clone();
        std::thread::spawn(move || webbrowser::open(&address).ok());
    }
    server.run();
    Ok(())
}

fn laboratory(config: &str) -> String {
    format!(
        "{config} has no [oracle], so its recipes are made in a laboratory:\n\n  \
         1. runner ask --config {config} --out batch.xlsx\n  \
         2. Make the recipes, and fill in the sheet's result columns.\n  \
         3. runner tell --config {config} batch.xlsx\n\n\
         Then ask again. `runner status --config {config}` shows the best so far."
    )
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
fn print(text: &str) -> Result<()> {
    match writeln!(io::stdout(), "{}", text.trim_end_matches('\n')) {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(Error::other(format!("cannot print: {error}")))
        }
        _ => Ok(()),
    }
}

/// A word as this system's shells must be given it.
fn quoted(word: &str) -> String {
    let plain = if cfg!(windows) { "_-.:/+\\" } else { "_-.,:/%+" };
    if !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || plain.contains(it)) {
        word.to_owned()
    } else if cfg!(windows) {
        format!("\"{}\"", word.replace('"', "\"\""))
    } else {
        shlex::try_quote(word).map_or_else(|_| word.to_owned(), String::from)
    }
}

/// Prints each notice on standard error.
fn notify(notices: impl IntoIterator<Item = impl Display>) {
    for notice in notices {
        writeln!(io::stderr(), "{notice}").ok();
    }
}
