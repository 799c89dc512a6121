//! `runner init`

use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use super::{Context, notify, quoted};
use crate::sheet::{Overwrite, Source};
use crate::starter::{Proposal, Role, Roles, Starter, Survey};
use crate::wording::shortened;
use crate::{Error, Result};

/// The file that is written without `--config`.
const DEFAULT_FILE: &str = "campaign.toml";
/// Each role as it is typed.
const ROLES: [(Role, &str); 4] = [
    (Role::Maximize, "maximize"),
    (Role::Minimize, "minimize"),
    (Role::Input, "input"),
    (Role::Ignore, "ignore"),
];

#[derive(clap::Args)]
pub struct Args {
    /// Earlier results, to take the columns and their ranges from: CSV, TSV or .xlsx
    #[arg(value_name = "FILE")]
    results: Option<PathBuf>,
    /// The worksheet to read [default: the fullest]
    #[arg(long, value_name = "NAME", requires = "results")]
    sheet: Option<String>,
    /// A column to make as large as possible; may be repeated
    #[arg(long, value_name = "COLUMN", requires = "results")]
    maximize: Vec<String>,
    /// A column to make as small as possible; may be repeated
    #[arg(long, value_name = "COLUMN", requires = "results")]
    minimize: Vec<String>,
    /// All the columns that you choose, as in A,B,C:F, where C:F is a run of columns
    #[arg(long, value_name = "COLUMNS", requires = "results")]
    inputs: Vec<String>,
    /// Columns that are neither inputs nor goals
    #[arg(long, value_name = "COLUMNS", requires = "results")]
    ignore: Vec<String>,
    /// Replace the campaign file if it is there
    #[arg(long)]
    force: bool,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let path = context.config().unwrap_or(Path::new(DEFAULT_FILE));
    let Args { results, sheet, maximize, minimize, inputs, ignore, force } = args;
    let roles = Roles { maximize, minimize, inputs, ignore };
    let option = |name: &str, value: Option<&str>| value.map_or(String::new(), |it| flag(name, it));
    let config = flag("config", &path.to_string_lossy());
    let file = results.as_ref().map(|file| quoted(&file.to_string_lossy())).unwrap_or_default();
    let starter = match &results {
        None => Starter::blank(),
        Some(results) => {
            let survey =
                Survey::of(Source::File { path: results, worksheet: sheet.as_deref() }, &roles)?;
            let mut proposals = survey.propose(&roles)?;
            let is_doubtful = proposals.iter().any(|proposal| proposal.is_doubtful);
            if io::stdin().is_terminal()
                && io::stderr().is_terminal()
                && (is_doubtful || roles.inputs.is_empty())
            {
                proposals = confirm(&survey, proposals)?;
            } else if is_doubtful {
                let (sheet, force) =
                    (option("sheet", survey.worksheet()), if force { " --force" } else { "" });
                return Err(unsettled(
                    &proposals,
                    &format!("runner init {file}{sheet}{config}{force}"),
                ));
            }
            survey.draft(&proposals, path)?
        }
    };
    starter.write(path, Overwrite::forced(force))?;
    notify(&starter.notices);
    say!("Wrote {}. Read and edit it, then:\n  runner check{config}", path.display());
    if let Some(tell) = starter.tell {
        let outside = if tell.outside { " --outside" } else { "" };
        say!(
            "  runner tell{config} {file}{}{outside}",
            option("sheet", starter.worksheet.as_deref())
        );
    }
    say!("  runner ask{config} --out batch.xlsx");
    Ok(())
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
    text += "Check this command, change what is wrong, and run it. Use --minimize where less is better.\n  ";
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
