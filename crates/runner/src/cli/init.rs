//! `runner init`: settling the columns' roles, and what to type next.

use std::io::{self, IsTerminal, Write};
use std::path::Path;

use diagnostic::wording::shortened;

use super::{notify, quoted};
use crate::commands::{Answer, Init};
use crate::starter::{Proposal, Role, Survey};
use crate::{Error, Result};

/// Each role as it is typed.
const ROLES: [(Role, &str); 4] = [
    (Role::Maximize, "maximize"),
    (Role::Minimize, "minimize"),
    (Role::Input, "input"),
    (Role::Ignore, "ignore"),
];

/// What was typed, with its paths as a shell must be given them.
pub struct Dialogue {
    request: Init,
    config: String,
    file: String,
}

impl Dialogue {
    pub fn new(request: &Init, config: Option<&Path>) -> Self {
        let config =
            flag("config", &config.unwrap_or(Path::new(Init::DEFAULT_FILE)).to_string_lossy());
        let file = request
            .results
            .as_ref()
            .map(|file| quoted(&file.to_string_lossy()))
            .unwrap_or_default();
        Self { request: request.clone(), config, file }
    }

    pub fn settle(&self, survey: &Survey, proposals: Vec<Proposal>) -> Result<Vec<Proposal>> {
        let Self { request, config, file } = self;
        let is_doubtful = proposals.iter().any(|it| it.is_doubtful);
        if io::stdin().is_terminal()
            && io::stderr().is_terminal()
            && (is_doubtful || request.inputs.is_empty())
        {
            return confirm(survey, proposals);
        }
        let sheet = survey.worksheet().map(|name| flag("sheet", name)).unwrap_or_default();
        let start = format!(
            "runner init {file}{sheet}{config}{}",
            if request.force { " --force" } else { "" }
        );
        if is_doubtful { Err(unsettled(&proposals, &start)) } else { Ok(proposals) }
    }

    pub fn next_steps(&self, Answer { text, data, .. }: &Answer) -> String {
        let Self { config, file, .. } = self;
        let sheet = data["sheet"].as_str().map(|name| flag("sheet", name)).unwrap_or_default();
        let outside = data["tell"]["outside"]
            .as_bool()
            .map(|is_needed| if is_needed { " --outside" } else { "" });
        let tell = outside
            .map(|outside| format!("\n  runner tell{config} {file}{sheet}{outside}"))
            .unwrap_or_default();
        format!(
            "{text} Read and edit it, then:\n  runner check{config}{tell}\n  \
             runner ask{config} --out batch.xlsx"
        )
    }
}

fn flag(name: &str, value: &str) -> String {
    format!(" --{name}{}{}", if value.starts_with('-') { '=' } else { ' ' }, quoted(value))
}

fn word(role: Role) -> &'static str {
    ROLES.iter().find(|(known, _)| *known == role).map_or("", |(_, word)| word)
}

/// The doubts, and the command that settles them as proposed.
fn unsettled(proposals: &[Proposal], start: &str) -> Error {
    let mut text = "only you know what these columns are:\n".to_owned();
    for Proposal { name, role, reason, .. } in proposals.iter().filter(|it| it.is_doubtful) {
        text += &format!("  `{name}` {reason}; proposed: {}\n", word(*role));
    }
    text += "Check this command, change what is wrong, and run it. \
             Use --minimize where less is better.\n  ";
    text += start;
    let goals = proposals.iter().filter(|proposal| proposal.role.is_goal());
    text.extend(goals.map(|goal| flag(word(goal.role), &goal.name)));
    let mut inputs = Vec::new();
    for run in proposals.chunk_by(|a, b| a.role == b.role).filter(|run| run[0].role == Role::Input)
    {
        match run {
            [first, _, _, _, _, .., last] => inputs.push(format!("{}:{}", first.name, last.name)),
            few => inputs.extend(few.iter().map(|input| input.name.clone())),
        }
    }
    Error::input(text + &flag("inputs", &inputs.join(",")))
}

/// Shows each column with its role until the user has named a goal and accepts the rest.
fn confirm(survey: &Survey, mut proposals: Vec<Proposal>) -> Result<Vec<Proposal>> {
    let mut is_changed = true;
    loop {
        let width = proposals.iter().map(|it| it.name.chars().count()).fold(0, usize::max).min(30);
        let line = |it: &Proposal| {
            let role = if it.is_doubtful && it.role.is_goal() { "" } else { word(it.role) };
            let (mark, holds) = (if it.is_doubtful { '?' } else { ' ' }, shortened(&it.holds, 24));
            format!("{mark} {role:8}  {:width$}  {holds:25}  {}", it.name, it.reason)
        };
        notify(proposals.iter().filter(|_| is_changed).map(line));
        let is_goal = |it: &Proposal| it.role.is_goal() && !it.is_doubtful;
        let has_goal = proposals.iter().any(is_goal);
        let next = if has_goal { "Enter accepts these roles" } else { "Name a goal" };
        write!(
            io::stderr(),
            "Type maximize, minimize, input or ignore, then columns, as in `ignore a,c:f`. {next}: "
        )
        .ok();
        let Some(Ok(typed)) = io::stdin().lines().next() else {
            return Err(Error::input("no roles were confirmed, so nothing was written"));
        };
        if typed.trim().is_empty() && has_goal {
            let unconfirmed = proposals.iter_mut().filter(|it| it.is_doubtful && it.role.is_goal());
            unconfirmed.for_each(|it| (it.role, it.reason) = (Role::Ignore, "was given no goal"));
            return Ok(proposals);
        }
        let (verb, columns) = typed.trim().split_once(' ').unwrap_or_default();
        let verb = verb.to_lowercase().replace("ise", "ize");
        let role = ROLES.iter().find(|(_, word)| *word == verb.trim_end_matches('s'));
        let named = role.map(|&(role, _)| Ok::<_, Error>((role, survey.named(columns)?)));
        is_changed = matches!(named, Some(Ok(_)));
        match named {
            Some(Ok((role, named))) => named.into_iter().for_each(|at| proposals[at].assign(role)),
            Some(Err(error)) => notify([error]),
            None => {}
        }
    }
}
