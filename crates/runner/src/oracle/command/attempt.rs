//! One attempt at one recipe: a folder, `evaluations/<id>/<number>`.
//!
//! The command's supervisor, or on a cluster's node a small script, writes down its exit status. So
//! the folder alone tells how the attempt ended, whether or not runner was alive to see it.

use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use control::Objective;
use serde_json::Value;

use super::{answer, arguments, log};

use crate::campaign::Verdict;
use crate::oracle::{AnswerFormat, Task};
use crate::{Error, Result};

pub const SCRIPT: &str = "attempt.sh";
pub const RESULTS: &str = "results.json";
pub const EXIT_STATUS: &str = "exit-status";
pub const STDOUT: &str = "stdout.log";
/// Says why an attempt was given up. One that has it is never looked at again.
pub const ERROR: &str = "error.txt";
/// Tells the supervisor to end the command.
pub const STOP: &str = "stop";
pub const STDERR: &str = "stderr.log";
pub const PARAMS: &str = "params.json";

/// The statuses of a command that never ran: a shell's two; then on Windows "no such program" from
/// `cmd` or the Store's stand-in for Python, a missing DLL, and one that could not be set up.
const NOT_STARTED: [u32; 5] = [126, 127, 9009, 0xC000_0135, 0xC000_0142];
/// Those of one that was ended from outside: by hang-up, interrupt or terminate; then on Windows by
/// Ctrl-C, and the two of a shutdown or log-off.
const STOPPED: [u32; 6] = [129, 130, 143, 0xC000_013A, 0x4001_0004, 0xC000_026B];

const MAX_RESULTS_BYTES: u64 = 4 << 20;
const LINES_SHOWN: usize = 15;

/// What all attempts of a run have in common.
pub struct Protocol {
    pub command: Vec<String>,
    /// The oracle's identity, on one line.
    pub identity: String,
    pub home: PathBuf,
    /// Holds a folder for each recipe.
    pub evaluations: PathBuf,
    pub timeout: Option<Duration>,
    pub format: AnswerFormat,
    pub objectives: Vec<Objective>,
}

/// How an attempt ended.
pub enum Ending {
    Answered(Verdict),
    /// The command went wrong, perhaps because of the recipe.
    Crashed(String),
    /// Something went wrong that cannot be the recipe's fault.
    Lost(String),
    /// It was stopped with an earlier run, or never began.
    Unfinished,
}

impl Ending {
    pub fn timed_out(timeout: Duration) -> Self {
        Self::Crashed(format!("the command timed out after {} s", timeout.as_secs_f64()))
    }
}

pub struct Attempt {
    pub task: Task,
    pub number: usize,
    pub folder: PathBuf,
    /// How many attempts at this recipe have gone wrong in this run.
    pub faults: usize,
    protocol: Arc<Protocol>,
}

impl Attempt {
    /// Prepares a new folder.
    pub fn create(task: Task, faults: usize, protocol: &Arc<Protocol>) -> Result<Self> {
        let number = protocol.attempts_at(&task) + 1;
        let attempt = Self { faults, ..Self::at(task, number, protocol) };
        attempt.write(PARAMS, &attempt.params())?;
        attempt.write(SCRIPT, &attempt.script()?)?;
        Ok(attempt)
    }

    /// The attempt that an earlier run left open, if it had this recipe and this command.
    pub fn left_open(task: &Task, protocol: &Arc<Protocol>) -> Option<Self> {
        let attempt = Self::at(task.clone(), protocol.attempts_at(task), protocol);
        let is_open = task.resumed
            && attempt.read(ERROR).is_none()
            && attempt.read(PARAMS)?.parse::<Value>().ok()?.as_object() == Some(&task.params)
            && attempt.read(SCRIPT)?.starts_with(&attempt.heading());
        is_open.then_some(attempt)
    }

    fn at(task: Task, number: usize, protocol: &Arc<Protocol>) -> Self {
        let folder = protocol.folder(&task, number);
        Self { task, number, folder, faults: 0, protocol: Arc::clone(protocol) }
    }

    /// In ASCII, which a program reads right whatever it takes the encoding to be.
    fn params(&self) -> String {
        let escaped = |unit: u16| match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() => char::from(byte).to_string(),
            _ => format!("\\u{unit:04x}"),
        };
        format!("{}\n", serde_json::json!(self.task.params)).encode_utf16().map(escaped).collect()
    }

    /// The program and its arguments.
    pub fn words(&self) -> Vec<String> {
        arguments::fill(&self.protocol.command, &self.protocol.home, &self.task.params)
    }

    fn heading(&self) -> String {
        format!("# {}\n", self.protocol.identity)
    }

    /// Every word is quoted, so the shell passes it on without reading it.
    fn script(&self) -> Result<String> {
        let words: Vec<_> = self.words().iter().map(|word| quote(word)).collect::<Result<_>>()?;
        Ok(format!(
            "{heading}export EVOCAT_ID={label}\n\
             (exec {words}) <{PARAMS} >>{STDOUT} 2>>{STDERR}\n\
             echo $? >{EXIT_STATUS}\n",
            heading = self.heading(),
            label = quote(&self.task.label)?,
            words = words.join(" "),
        ))
    }

    /// Makes the folder first: it is new, or the command may have removed it.
    pub fn write(&self, name: &str, text: &str) -> Result<()> {
        let folder = &self.folder;
        fs::create_dir_all(folder).map_err(|error| Error::file("create", folder, &error))?;
        let path = self.folder.join(name);
        fs::write(&path, text).map_err(|error| Error::file("write", &path, &error))
    }

    /// The text of one of our own files, if it is there.
    pub fn read(&self, name: &str) -> Option<String> {
        String::from_utf8(self.bytes(name)?).ok()
    }

    /// The start of a file. Opening a pipe of that name would hang.
    fn bytes(&self, name: &str) -> Option<Vec<u8>> {
        let path = Some(self.folder.join(name)).filter(|path| path.is_file())?;
        let mut bytes = Vec::new();
        File::open(path).ok()?.take(MAX_RESULTS_BYTES).read_to_end(&mut bytes).ok()?;
        Some(bytes)
    }

    pub fn timeout(&self) -> Option<Duration> {
        self.protocol.timeout
    }

    /// The time since the folder was prepared.
    pub fn age(&self) -> Duration {
        let written = fs::metadata(self.folder.join(SCRIPT)).and_then(|file| file.modified());
        written.ok().and_then(|time| time.elapsed().ok()).unwrap_or_default()
    }

    /// The command's exit status as a shell gives it: 128 + n after signal n.
    pub fn exit_status(&self) -> Option<i32> {
        self.read(EXIT_STATUS)?.strip_suffix('\n')?.parse().ok()
    }

    /// How the command ended, if it has.
    pub fn ending(&self) -> Option<Ending> {
        Some(match self.exit_status()? {
            0 => self.answer().map_or_else(Ending::Crashed, Ending::Answered),
            status if NOT_STARTED.contains(&status.cast_unsigned()) => {
                Ending::Lost("the command could not be started".into())
            }
            status if STOPPED.contains(&status.cast_unsigned()) => {
                Ending::Lost("the command was stopped from outside".into())
            }
            status => {
                Ending::Crashed(format!("the command ended with status {}", explained(status)))
            }
        })
    }

    fn answer(&self) -> Result<Verdict, String> {
        let (bytes, output) = (self.bytes(RESULTS), log::tail(&self.folder.join(STDOUT)));
        let results = bytes.as_deref().map(sheet::decode).transpose();
        let results = results.map_err(|why| format!("in {RESULTS}, {why}"))?;
        let (source, text, limit) = match &results {
            Some((text, _)) => (RESULTS, &**text, MAX_RESULTS_BYTES),
            None if output.trim().is_empty() => {
                return Err(format!("the command printed nothing and wrote no {RESULTS}"));
            }
            None => ("the command's last line of output", answer::ending_of(&output), log::KEPT),
        };
        answer::parse(text, self.protocol.format, &self.protocol.objectives).map_err(|fault| {
            match text.len() as u64 + 2 >= limit {
                true => format!(
                    "{source} is longer than {} MiB; put bulky data in another file",
                    limit >> 20
                ),
                false => format!("{source} {fault}"),
            }
        })
    }

    /// The ends of both logs, for the screen.
    pub fn log(&self) -> String {
        let mut shown = format!("Its files are in {}", self.folder.display());
        for name in [STDOUT, STDERR] {
            let lines = log::last_lines(&self.folder.join(name), LINES_SHOWN);
            if !lines.is_empty() {
                shown += &format!("\nThe end of {name}:");
                shown.extend(lines.iter().map(|line| format!("\n  | {}", answer::excerpt(line))));
            }
        }
        shown
    }
}

impl Protocol {
    fn folder(&self, task: &Task, attempt: usize) -> PathBuf {
        self.evaluations.join(plain(&task.label)).join(attempt.to_string())
    }

    fn attempts_at(&self, task: &Task) -> usize {
        (1..).take_while(|&attempt| self.folder(task, attempt).exists()).count()
    }
}

/// An exit status with its signal's name, or in the hexadecimal by which Windows' faults are known.
fn explained(status: i32) -> String {
    #[cfg(unix)]
    if let Ok(signal) = nix::sys::signal::Signal::try_from(status.saturating_sub(128)) {
        return format!("{status} ({signal})");
    }
    if status < 0 { format!("{status:#X}") } else { status.to_string() }
}

/// A name that is safe as a file's and as a job's.
pub fn plain(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric() && c != '-', "_")
}

/// A word as a shell script must spell it.
pub fn quote(word: &str) -> Result<String> {
    shlex::try_quote(word).map(String::from).map_err(|_| {
        Error::other(format!("a command cannot be given the NUL character in {word:?}"))
    })
}
