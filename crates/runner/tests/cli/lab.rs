//! A fresh folder with a campaign file in it, and `runner` run there.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use regex::{Captures, Regex};
use serde_json::Value;
use tempfile::TempDir;

pub const RUNNER: &str = env!("CARGO_BIN_EXE_runner");
pub const CONFIG: &str = "lab.toml";
pub const JOURNAL: &str = "lab.run/journal.jsonl";

/// The start of most campaign files.
pub const MAXIMIZE_YIELD: &str = "[objectives]\nyield = { goal = \"maximize\" }\n";

static ANY_ID: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?i-u)\b(lab|hcn)-\d{4}(-[a-z]{3})?").unwrap());
static LETTERS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)(-\d{4,})-[b-z]{3}\b").unwrap());

/// A text with its ids' random letters left off, as in `lab-0001`.
pub fn unlettered(text: &str) -> String {
    LETTERS.replace_all(text, "$1").into()
}

/// The deadline only keeps a broken test from hanging.
#[track_caller]
#[cfg_attr(windows, allow(dead_code))]
pub fn wait_until(mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < Duration::from_secs(240), "waited in vain");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// The campaign is called `lab`, so its ids are `lab-0001` and so on, each with its letters.
pub struct Lab(TempDir);

impl Lab {
    pub fn empty() -> Self {
        // As a folder is named on Windows. Elsewhere, tests that care name theirs so.
        Self(TempDir::with_prefix(if cfg!(windows) { "Jürgen Ødegård " } else { ".tmp" }).unwrap())
    }

    pub fn new(config: &str) -> Self {
        let lab = Self::empty();
        lab.write(CONFIG, config);
        lab
    }

    /// A campaign that maximizes `yield`; `rest` starts with a table's header.
    pub fn maximizing(rest: &str) -> Self {
        Self::new(&format!("{MAXIMIZE_YIELD}{rest}"))
    }

    pub fn folder(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder().join(self.lettered(name))
    }

    /// In a CSV file, ids get their letters.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let text = str::from_utf8(contents.as_ref()).ok().filter(|_| name.ends_with(".csv"));
        let contents = text.map_or(contents.as_ref().to_vec(), |text| self.lettered(text).into());
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
    }

    /// A file's text, with ids as the tests spell them.
    #[track_caller]
    pub fn read(&self, name: &str) -> String {
        unlettered(&self.read_exactly(name))
    }

    #[track_caller]
    pub fn read_exactly(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Replaces text in the campaign file.
    #[track_caller]
    pub fn edit(&self, old: &str, new: &str) {
        let config = self.read(CONFIG);
        assert!(config.contains(old), "no `{old}` in\n{config}");
        self.write(CONFIG, config.replace(old, new));
    }

    /// `runner` with these words and `--config lab.toml`, not yet started.
    pub fn command(&self, words: &str) -> Command {
        let mut command = Command::new(RUNNER);
        command
            .current_dir(self.folder())
            .args(words.split_whitespace())
            .args(["--config", CONFIG]);
        command
    }

    pub fn run(&self, words: &str) -> Outcome {
        Outcome::of(&mut self.command(words))
    }

    /// As [`Self::run`], in a shell that first runs `setup`, such as `ulimit -f 1`.
    #[cfg(unix)]
    pub fn run_after(&self, setup: &str, words: &str) -> Outcome {
        let script = format!("{setup}; exec \"$0\" {words} --config {CONFIG}");
        Outcome::of(Command::new("sh").current_dir(self.folder()).args(["-c", &script, RUNNER]))
    }

    /// As [`Self::run`]; on Unix it is killed past 1 GB of memory or 20 seconds of CPU time.
    pub fn run_capped(&self, words: &str) -> Outcome {
        #[cfg(unix)]
        return self
            .run_after("ulimit -d 1000000; ulimit -t 20; export RAYON_NUM_THREADS=2", words);
        #[cfg(windows)]
        self.run(words)
    }

    /// The rows of the sheet that `ask` writes, with further words such as `--count 3`.
    #[track_caller]
    pub fn ask(&self, words: &str) -> Vec<Row> {
        fs::remove_file(self.path("batch.csv")).ok();
        self.run(&format!("ask --out batch.csv {words}")).succeeds();
        self.rows("batch.csv")
    }

    /// A text with each id such as `lab-0001` given its letters, if the campaign has that id.
    pub fn lettered(&self, text: &str) -> String {
        let export = std::cell::LazyCell::new(|| {
            String::from_utf8(self.command("export").output().unwrap().stdout).unwrap()
        });
        let whole = |id: &Captures| {
            let ids = export.lines().filter_map(|line| line.split(',').next());
            let letters = ids.filter_map(|it| it.strip_prefix(&id[0].to_lowercase())).next();
            format!("{}{}", &id[0], letters.unwrap_or_default())
        };
        ANY_ID.replace_all(text, whole).into()
    }

    /// Tells this CSV text as `results.csv`.
    pub fn tell(&self, csv: &str) -> Outcome {
        self.write("results.csv", csv);
        self.run("tell results.csv")
    }

    /// Tells a `yield` for each row of a batch.
    #[track_caller]
    pub fn answer(&self, rows: &[Row], response: impl Fn(&Row) -> f64) {
        let lines: String =
            rows.iter().map(|row| format!("{},{}\n", row.text("id"), response(row))).collect();
        self.tell(&format!("id,yield\n{lines}")).succeeds();
    }

    #[track_caller]
    pub fn status(&self) -> Value {
        serde_json::from_str(&self.run("status --json").succeeds().stdout).unwrap()
    }

    /// The rows of `export`.
    #[track_caller]
    pub fn export(&self) -> Vec<Row> {
        fs::remove_file(self.path("all.csv")).ok();
        self.run("export --out all.csv").succeeds();
        self.rows("all.csv")
    }

    /// The rows of a CSV file, as text.
    #[track_caller]
    pub fn rows(&self, name: &str) -> Vec<Row> {
        let text = self.read(name);
        let mut reader = csv::Reader::from_reader(text.as_bytes());
        reader.deserialize().map(|row| Row(row.unwrap())).collect()
    }
}

/// A row of a sheet, by column name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Row(pub IndexMap<String, String>);

impl Row {
    #[track_caller]
    pub fn text(&self, column: &str) -> &str {
        self.0.get(column).unwrap_or_else(|| panic!("no `{column}` in {self:?}"))
    }

    #[track_caller]
    pub fn number(&self, column: &str) -> f64 {
        self.text(column).parse().unwrap_or_else(|_| panic!("`{column}` is no number in {self:?}"))
    }

    /// These cells with commas between them, to compare recipes by.
    #[track_caller]
    pub fn cells(&self, columns: &[&str]) -> String {
        columns.iter().map(|column| self.text(column)).collect::<Vec<_>>().join(",")
    }
}

/// How a command ended. The checks chain, and show all output when they fail.
#[derive(Debug)]
pub struct Outcome {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| unlettered(&String::from_utf8_lossy(bytes));
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        self.check(self.code == Some(code), &format!("exit code {code}"));
        self
    }

    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0)
    }

    /// Exit code 2, with this in the message.
    #[track_caller]
    pub fn refuses(self, text: &str) -> Self {
        self.exits(2).warns(text)
    }

    /// Standard output has this text.
    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        self.check(self.stdout.contains(text), &format!("`{text}` on standard output"));
        self
    }

    /// Standard error has this text.
    #[track_caller]
    pub fn warns(self, text: &str) -> Self {
        self.check(self.stderr.contains(text), &format!("`{text}` on standard error"));
        self
    }

    #[track_caller]
    fn check(&self, holds: bool, expected: &str) {
        let Self { code, stdout, stderr } = self;
        assert!(
            holds,
            "expected {expected}, got exit code {code:?}\n--- stdout\n{stdout}--- stderr\n{stderr}"
        );
    }
}
