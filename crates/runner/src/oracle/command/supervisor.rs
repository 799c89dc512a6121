//! The supervisor of one attempt: it starts the command, writes down its exit status, and ends
//! whatever the command leaves behind.
//!
//! It is a process of its own, so that a killed runner loses no evaluation. Runner talks to it
//! through the attempt's folder alone, and so a later run can take over.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::OnceLock;
use std::thread::{self, JoinHandle};
use std::time::Instant;

use super::attempt::{EXIT_STATUS, PARAMS, SCRIPT, STDERR, STDOUT, STOP};
use super::tree::{self, Tree};
use super::{LINGER, lease, log, pause};

/// What a shell reports of a program that it cannot start.
const NOT_STARTED: i32 = 127;

static LAUNCHER: OnceLock<Vec<OsString>> = OnceLock::new();

/// Names the words that start `runner`'s command line, so that commands outlive this process if it
/// is killed. Until then a thread supervises each command, and the next run repeats one that was
/// cut off.
pub fn supervise_with(runner: impl IntoIterator<Item = impl Into<OsString>>) {
    LAUNCHER.get_or_init(|| runner.into_iter().map(Into::into).collect());
}

/// What a supervisor is to run.
#[derive(clap::Args)]
pub struct Supervisor {
    pub folder: PathBuf,
    pub id: String,
    #[arg(required = true)]
    pub words: Vec<String>,
}

impl Supervisor {
    /// The thread ends when the supervisor does.
    pub(super) fn start(self) -> io::Result<JoinHandle<io::Result<()>>> {
        let Some((program, words)) = LAUNCHER.get().and_then(|words| words.split_first()) else {
            return thread::Builder::new().spawn(move || self.run());
        };
        let mut command = Command::new(program);
        command
            .args(words)
            .args(["supervise", "--"])
            .arg(self.folder)
            .arg(self.id)
            .args(self.words);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = tree::beyond_ctrl_c(&mut command).spawn()?;
        thread::Builder::new().spawn(move || child.wait().map(drop))
    }

    /// Returns once the command has ended, or was told to stop.
    pub fn run(&self) -> io::Result<()> {
        let _lease = lease::take(&self.folder.join(SCRIPT))?;
        let must_stop = || self.folder.join(STOP).exists();
        if must_stop() {
            return Ok(());
        }
        let mut tree = match self.spawn() {
            Ok(tree) => tree,
            Err(error) => {
                writeln!(self.log(STDERR)?, "cannot start {}: {error}", self.words[0])?;
                return self.record(NOT_STARTED);
            }
        };
        let began = Instant::now();
        let status = loop {
            if let Some(status) = tree.exit_status()? {
                break status;
            } else if must_stop() {
                tree.end(&self.folder);
                return Ok(());
            }
            log::tend(&self.folder, log::hollow);
            pause(began);
        };
        let recorded = self.record(code_of(status));
        let exited = Instant::now();
        while tree.lives() && exited.elapsed() < LINGER {
            pause(exited);
        }
        tree.kill();
        recorded
    }

    fn spawn(&self) -> io::Result<Tree> {
        let program = &self.words[0];
        // Windows by itself would find no `sim.bat` under the name `sim`.
        let mut command = Command::new(which::which(program).unwrap_or(program.into()));
        command.args(&self.words[1..]).current_dir(&self.folder);
        command.env("EVOCAT_ID", &self.id).env(tree::MARK, &self.folder);
        command.stdin(File::open(self.folder.join(PARAMS))?);
        command.stdout(self.log(STDOUT)?).stderr(self.log(STDERR)?);
        Tree::spawn(command)
    }

    /// On Windows a file that is open only for appending cannot be written by every runtime.
    fn log(&self, name: &str) -> io::Result<File> {
        File::options().create(true).write(true).append(cfg!(unix)).open(self.folder.join(name))
    }

    fn record(&self, status: i32) -> io::Result<()> {
        // The command may have removed its folder.
        fs::create_dir_all(&self.folder)?;
        fs::write(self.folder.join(EXIT_STATUS), format!("{status}\n"))
    }
}

/// As a shell gives it: 128 + n after signal n.
fn code_of(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return 128 + signal;
    }
    status.code().unwrap_or(1)
}
