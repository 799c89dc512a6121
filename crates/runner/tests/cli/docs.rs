//! Runs the manual: each page in a folder of its own, its blocks from top to bottom.
//!
//! | block | what is done with it |
//! |---|---|
//! | any language, with `file=NAME` | It is saved under that name. |
//! | `toml` | It must pass `check`, laid over the page's last campaign file unless it is a whole one. |
//! | `console` | Each `$ command` is run by `sh` and must exit 0, or as a closing `# exit 2` says. The lines under it must be in its output, where `...` stands for anything. |
//! | `<!-- run: command -->` | A command that readers need not see. |
//!
//! Other blocks, and those marked `skip`, are left alone.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use toml::{Table, Value};

use crate::lab::{Lab, MAXIMIZE_YIELD, Outcome, RUNNER};

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn files_in(folder: &str) -> Vec<PathBuf> {
    let paths =
        fs::read_dir(root().join(folder)).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.is_file()).collect()
}

fn pages() -> Vec<PathBuf> {
    let paths = files_in("docs").into_iter().chain(files_in("."));
    paths.filter(|path| path.extension().is_some_and(|extension| extension == "md")).collect()
}

#[test]
fn every_page_runs_as_printed() {
    let pages = pages();
    assert!(pages.len() >= 3, "the manual was not found");
    std::thread::scope(|scope| {
        for page in &pages {
            let name = page.file_name().unwrap().to_string_lossy().into_owned();
            let run = || Reader::new().follow(&fs::read_to_string(&*page).unwrap());
            std::thread::Builder::new().name(name).spawn_scoped(scope, run).unwrap();
        }
    });
}

#[test]
#[should_panic(expected = "is not in the output")]
fn a_page_that_shows_other_output_fails() {
    Reader::new().follow("```console\n$ runner --version\nwalker ...\n```\n");
}

#[test]
fn the_reference_names_every_command_and_option() {
    let page = fs::read_to_string(root().join("docs/commands.md")).unwrap();
    let help = |command: &[&str]| {
        Outcome::of(Command::new(RUNNER).args(command).arg("--help")).succeeds().stdout
    };
    let overview = help(&[]);
    let commands = overview
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .map_while(|line| line.split_whitespace().next());
    let mut words = Vec::new();
    for command in commands.filter(|command| *command != "help") {
        words.push(format!("runner {command}"));
        words.extend(
            help(&[command])
                .split_whitespace()
                .filter(|word| word.starts_with("--"))
                .map(str::to_owned),
        );
    }
    words.retain(|word| !page.contains(word.trim_end_matches(|c: char| !c.is_alphanumeric())));
    assert!(words.is_empty(), "docs/commands.md lacks {words:?}");
}

#[track_caller]
fn assert_fits_schema(toml: &str) {
    let schema = Outcome::of(Command::new(RUNNER).arg("schema")).succeeds().stdout;
    let (mut compiler, mut schemas) = (boon::Compiler::new(), boon::Schemas::new());
    compiler.add_resource("urn:campaign", serde_json::from_str(&schema).unwrap()).unwrap();
    let index = compiler.compile("urn:campaign", &mut schemas).unwrap();
    let file = serde_json::to_value(toml.parse::<Table>().unwrap()).unwrap();
    if let Err(error) = schemas.validate(&file, index) {
        panic!("the schema rejects\n{toml}\n{error:#}");
    }
}

#[test]
fn the_schema_takes_every_shipped_file() {
    let files = files_in("configs").into_iter().filter(|it| it.extension().unwrap() == "toml");
    assert!(
        files.inspect(|path| assert_fits_schema(&fs::read_to_string(path).unwrap())).count() >= 5
    );
}

#[test]
#[should_panic(expected = "the schema rejects")]
fn the_schema_rejects_a_wrong_key() {
    assert_fits_schema("[budget]\nbatches = 4");
}

/// Someone who types in a page.
struct Reader {
    lab: Lab,
    campaign: Table,
}

impl Reader {
    fn new() -> Self {
        let lab = Lab::empty();
        for path in files_in("configs") {
            lab.write(
                &format!("configs/{}", path.file_name().unwrap().display()),
                fs::read(&path).unwrap(),
            );
        }
        let campaign =
            format!("{MAXIMIZE_YIELD}[variables]\nx = {{ min = 0, max = 1 }}").parse().unwrap();
        Self { lab, campaign }
    }

    fn follow(&mut self, page: &str) {
        let mut lines = page.lines();
        while let Some(line) = lines.next() {
            let indent = &line[..line.len() - line.trim_start().len()];
            if let Some(command) =
                line.trim().strip_prefix("<!-- run:").and_then(|rest| rest.strip_suffix("-->"))
            {
                self.run(command, &[]);
            } else if let Some(info) = line.trim().strip_prefix("```") {
                let body = lines.by_ref().take_while(|line| line.trim() != "```");
                let body: Vec<_> =
                    body.map(|line| line.strip_prefix(indent).unwrap_or(line)).collect();
                self.block(info, &body);
            }
        }
    }

    fn block(&mut self, info: &str, body: &[&str]) {
        let text = body.join("\n") + "\n";
        if info.split(' ').next() == Some("toml") {
            assert_fits_schema(&text);
        }
        if let Some((language, name)) = info.split_once(" file=") {
            self.lab.write(name, &text);
            if language == "toml" {
                self.campaign = text.parse().unwrap();
            }
        } else if info == "toml" {
            self.check_snippet(text.parse().unwrap());
        } else if info == "console" {
            for step in body.chunk_by(|_, next| !next.starts_with("$ ")) {
                self.run(
                    step[0].strip_prefix("$ ").expect("a console block starts with `$ `"),
                    &step[1..],
                );
            }
        }
    }

    fn check_snippet(&self, snippet: Table) {
        let is_whole = snippet.contains_key("objectives")
            && ["variables", "mixtures"].iter().any(|key| snippet.contains_key(*key));
        let mut campaign = if is_whole { Table::new() } else { self.campaign.clone() };
        for (key, value) in snippet {
            match (campaign.get_mut(&key), value) {
                (Some(Value::Table(under)), Value::Table(over)) if key != "oracle" => {
                    under.extend(over)
                }
                (_, value) => drop(campaign.insert(key, value)),
            }
        }
        self.lab.write("snippet.toml", campaign.to_string());
        self.run("runner check --config snippet.toml", &[]);
    }

    fn run(&self, command: &str, shown: &[&str]) {
        let code =
            command.rsplit_once("# exit ").map_or(0, |(_, code)| code.trim().parse().unwrap());
        let script = format!("PATH=\"$(dirname \"$0\"):$PATH\"\n{command}");
        let outcome = Outcome::of(
            Command::new("sh").current_dir(self.lab.folder()).args(["-c", &script, RUNNER]),
        );
        let output = format!("{}{}", outcome.stderr, outcome.stdout);
        assert_eq!(outcome.code, Some(code), "`{command}` gave\n{output}");
        for pattern in shown {
            let found = output
                .lines()
                .chain([""])
                .any(|line| matches(&pattern.trim().replace("-...", "..."), line));
            assert!(found, "`{pattern}` is not in the output of `{command}`:\n{output}");
        }
    }
}

fn matches(pattern: &str, line: &str) -> bool {
    pattern.split("...").try_fold(line, |rest, part| Some(rest.split_once(part)?.1)).is_some()
}

#[test]
fn the_manual_names_every_key() {
    let manual: String = pages().iter().map(|page| fs::read_to_string(page).unwrap()).collect();
    let schema = runner::config::Settings::schema();
    let tables = schema["$defs"].as_object().unwrap().values().chain([&schema]);
    let keys =
        tables.filter_map(|table| table["properties"].as_object()).flat_map(|keys| keys.keys());
    let is_named = |key: &&String| {
        [format!("`{key}`"), format!("`{key} ="), format!("{key}]`")]
            .iter()
            .any(|form| manual.contains(form))
    };
    let missing: Vec<_> = keys.filter(|key| !is_named(key)).collect();
    assert!(missing.is_empty(), "no page explains {missing:?}");
}

#[test]
fn the_folders_stand_in_the_layers_that_the_manual_shows() {
    let page = fs::read_to_string(root().join("docs/architecture.md")).unwrap();
    let lines = page
        .lines()
        .skip_while(|line| *line != "```text")
        .skip(1)
        .take_while(|line| !line.starts_with('─'));
    let layers = Vec::from_iter(lines.map(|line| Vec::from_iter(line[..41].split_whitespace())));
    let (source, import) =
        (root().join("crates/runner/src"), regex::Regex::new(r"crate::(\w+)").unwrap());
    let depth = |name: &str| layers.iter().position(|layer| layer.contains(&name));
    let mut paths = vec![source.clone()];
    while let Some(path) = paths.pop() {
        paths.extend(fs::read_dir(&path).into_iter().flatten().map(|entry| entry.unwrap().path()));
        let Some(name) = path
            .strip_prefix(&source)
            .unwrap()
            .iter()
            .next()
            .and_then(|it| it.to_str()?.split('.').next())
        else {
            continue;
        };
        let text = fs::read_to_string(&path).unwrap_or_default();
        let code =
            String::from_iter(text.lines().filter(|line| !line.trim_start().starts_with("//")));
        for used in
            import.captures_iter(&code).filter(|used| used[1] != *name && depth(&used[1]).is_some())
        {
            assert!(
                depth(name).is_some() && depth(name) < depth(&used[1]),
                "{} uses {}",
                path.display(),
                &used[1]
            );
        }
    }
}
