//! The `[oracle]` table of a campaign file.

use std::fmt;
use std::path::{Path, PathBuf, is_separator};
use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

use super::paths;

/// The endings of files that a command reads and does not write.
const SCRIPTS: [&str; 13] =
    ["py", "sh", "bash", "R", "r", "jl", "m", "pl", "awk", "js", "bat", "cmd", "ps1"];

/// A key of the table (`slurm.cpus` for one in `[oracle.slurm]`) and what is wrong with it.
type Complaint = (&'static str, String);

/// What evaluates the recipes. Give exactly one of `builtin`, `table` and `command`.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OracleSettings {
    /// A test function that comes with runner.
    pub builtin: Option<Builtin>,
    /// A sheet of measured results to replay. Only its rows are proposed.
    #[serde(default, deserialize_with = "paths::optional")]
    pub table: Option<PathBuf>,
    /// A program and its arguments, run once per recipe. `{home}` is the campaign file's folder
    /// and `{name}` the value of a variable or component.
    pub command: Option<Vec<String>>,
    /// Further files that decide the command's answers, such as modules that its script imports.
    #[serde(default, deserialize_with = "paths::list")]
    pub uses: Vec<String>,
    /// What the command's last line of output holds. Default: "json".
    pub answer: Option<AnswerFormat>,
    /// How many commands run at once. Default: 1, or the whole batch under Slurm.
    pub workers: Option<usize>,
    /// Seconds after which a command is ended. Default: never.
    pub timeout: Option<f64>,
    /// Further attempts after a crash, a time-out or an unreadable answer. Default: 1.
    pub retries: Option<usize>,
    /// What a crash, a time-out or an unreadable answer says of the recipe. Default: "error".
    pub on_crash: Option<OnCrash>,
    /// Give a free worker a new recipe at once. This gives up exact repeatability.
    pub asynchronous: Option<bool>,
    /// The run stops when this many recipes in a row end in an error. Default: 5.
    pub max_errors_in_a_row: Option<usize>,
    /// The run stops when this many recipes in all end in an error.
    /// Default: a tenth of the evaluations in the run, and at least 20.
    pub max_errors: Option<usize>,
    /// Run the command as jobs of a Slurm cluster.
    pub slurm: Option<SlurmSettings>,
}

/// A test function that comes with runner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Builtin {
    /// A rippled function of five shares. A reconstruction, not checked against Valero's paper.
    Valero,
    /// The standard Hartmann function of six numbers from 0 to 1.
    Hartmann6,
    /// A synthetic catalyst-like response over any space. Its numbers are made up.
    Catalyst,
}

/// What a command's last line of output holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum AnswerFormat {
    /// A JSON object with a number for each objective.
    #[default]
    Json,
    /// The value of the only objective.
    Number,
}

/// What a crash, a time-out or an unreadable answer says of the recipe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum OnCrash {
    /// Nothing: it is retried, and no budget is spent.
    #[default]
    Error,
    /// That it is a bad recipe: budget is spent, and the search avoids its neighbourhood.
    Failed,
}

/// How jobs are submitted. What is left out is left to the cluster's defaults.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SlurmSettings {
    /// The partition (queue) to submit to.
    pub partition: Option<String>,
    /// The time limit of one evaluation: minutes, or text such as "2:00:00".
    pub time: Option<SlurmAmount>,
    /// CPUs for one evaluation.
    pub cpus: Option<u32>,
    /// Memory for one evaluation: megabytes, or text such as "4G".
    pub memory: Option<SlurmAmount>,
    /// The account to charge.
    pub account: Option<String>,
    /// Further arguments of sbatch, such as "--gres=gpu:1".
    #[serde(default)]
    pub options: Vec<String>,
    /// The longest pause between two looks at the queue, in seconds. Default: 30.
    pub poll: Option<f64>,
    /// Seconds to wait for an ended job's files to show on a shared file system. Default: 60.
    pub file_delay: Option<f64>,
}

/// A time or a size, passed to sbatch as it is.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a whole number, or text in Slurm's notation")]
pub enum SlurmAmount {
    /// In Slurm's default unit.
    Number(u64),
    /// In Slurm's notation.
    Text(String),
}

/// Options of sbatch, long and short, that would hide a job from the run that submits it.
const RESERVED_OPTIONS: [(&str, Option<char>); 10] = [
    ("array", Some('a')),
    ("job-name", Some('J')),
    ("clusters", Some('M')),
    ("wait", Some('W')),
    ("wrap", None),
    ("test-only", None),
    ("uid", None),
    ("help", Some('h')),
    ("usage", Some('u')),
    ("version", Some('V')),
];
/// Short options without a value, which further ones may follow in the same word.
const SWITCHES: &str = "HOQsv";

impl OracleSettings {
    /// Finds the first key whose value cannot be used, and says why.
    pub fn check(&self) -> Result<(), Complaint> {
        let kinds = [
            ("builtin", self.builtin.is_some()),
            ("table", self.table.is_some()),
            ("command", self.command.is_some()),
        ];
        let given: Vec<_> = kinds.iter().filter(|kind| kind.1).collect();
        match given[..] {
            [_] => {}
            [] => {
                let advice = "[oracle] needs one of `builtin`, `table` and `command`; \
                              for a laboratory, leave the whole section out";
                return Err(("command", advice.into()));
            }
            [(first, _), (second, _), ..] => {
                let advice = format!("`{first}` and `{second}` are two oracles; keep one of them");
                return Err((*second, advice));
            }
        }
        let command = self.command.as_ref();
        if command.is_some_and(|words| words.first().is_none_or(String::is_empty)) {
            let advice = "start with the program, as in [\"python3\", \"{home}/sim.py\"]";
            return Err(("command", advice.into()));
        }
        let is_escaped = |word: &String| {
            word.split("{home}")
                .skip(1)
                .any(|rest| rest.starts_with(['\u{8}', '\u{c}', '\r', '\t', '\u{1b}']))
        };
        if command.is_some_and(|words| {
            words[0].contains(char::is_control) || words.iter().any(is_escaped)
        }) {
            return Err(("command", paths::ESCAPED.into()));
        }
        at_least_one("workers", self.workers)?;
        at_least_one("max_errors_in_a_row", self.max_errors_in_a_row)?;
        at_least_one("max_errors", self.max_errors)?;
        seconds("timeout", self.timeout)?;
        self.slurm.as_ref().map_or(Ok(()), SlurmSettings::check)
    }

    /// The files that the oracle names, from the campaign file's folder, each with whether it is
    /// surely not written by the command: the program, its scripts, and what it `uses`.
    pub fn files(&self) -> Vec<(String, bool)> {
        let table = self.table.iter().map(|table| table.display().to_string());
        let mut files: Vec<_> = table.chain(self.uses.clone()).map(|file| (file, true)).collect();
        for (position, word) in self.command.iter().flatten().enumerate() {
            // A word may be `--input=PATH`, or a whole line for a shell.
            let pieces = word.split([' ', '=', ';', '"', '\'', '<', '>', '|', '&', '(', ')']);
            for piece in [word.as_str()].into_iter().chain(pieces) {
                let is_path =
                    Path::new(piece).has_root() || position == 0 && piece.contains(is_separator);
                let beside =
                    piece.strip_prefix("{home}").and_then(|it| it.strip_prefix(is_separator));
                let file = beside.or(is_path.then_some(piece)).map(paths::with_slashes);
                let is_script =
                    piece.rsplit_once('.').is_some_and(|(_, end)| SCRIPTS.contains(&end));
                files.extend(file.map(|file| (file, position == 0 || is_script)));
            }
        }
        files.sort();
        files.dedup();
        files
    }

    /// Says whose results these are. Settings that cannot change a result are no part of it.
    pub fn identity(&self) -> String {
        match (self.builtin, &self.table, &self.command) {
            (Some(builtin), ..) => format!("builtin {builtin}"),
            (_, Some(table), _) => format!("table {}", table.display()),
            (.., command) => format!("command {}", serde_json::json!(command)),
        }
    }
}

impl SlurmSettings {
    fn check(&self) -> Result<(), Complaint> {
        at_least_one("slurm.cpus", self.cpus.map(|cpus| cpus as usize))?;
        seconds("slurm.poll", self.poll)?;
        seconds("slurm.file_delay", self.file_delay)?;
        let mut takes_value = false;
        for option in &self.options {
            let refuse = |advice| Err(("slurm.options", advice));
            if option == "--" || option == ":" || !(option.starts_with('-') || takes_value) {
                return refuse(format!(
                    "`{option}` is no option of sbatch; write each as --name=value"
                ));
            }
            takes_value = option.starts_with('-') && !option.contains('=');
            // sbatch takes any start of a long option's name for the whole.
            let is_it = |(long, short): &&(&str, Option<char>)| match option.strip_prefix("--") {
                Some(rest) => long.starts_with(rest.split('=').next().unwrap_or(rest)),
                None => option.strip_prefix('-').zip(*short).is_some_and(|(letters, short)| {
                    letters.trim_start_matches(|it| SWITCHES.contains(it)).starts_with(short)
                }),
            };
            if let Some((long, _)) = RESERVED_OPTIONS.iter().find(is_it) {
                return refuse(format!(
                    "`{option}` sets `--{long}`, with which runner would lose its jobs; remove it"
                ));
            }
        }
        Ok(())
    }
}

fn at_least_one(key: &'static str, count: Option<usize>) -> Result<(), Complaint> {
    match count {
        Some(0) => Err((key, "must be at least 1".into())),
        _ => Ok(()),
    }
}

fn seconds(key: &'static str, value: Option<f64>) -> Result<(), Complaint> {
    match value.map(Duration::try_from_secs_f64) {
        Some(Err(_) | Ok(Duration::ZERO)) => {
            Err((key, "must be a number of seconds above 0".into()))
        }
        _ => Ok(()),
    }
}

impl fmt::Display for Builtin {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(match self {
            Self::Valero => "valero",
            Self::Hartmann6 => "hartmann6",
            Self::Catalyst => "catalyst",
        })
    }
}

impl fmt::Display for SlurmAmount {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Text(text) => text.fmt(formatter),
        }
    }
}
