//! The `[budget]` table.

use super::document::Document;
use super::file::{ByName, CampaignFile};
use crate::Result;
use control::Objective;
use diagnostic::wording::listed;

/// The most recipes that one batch may have.
pub const MAX_BATCH: usize = 10_000;
const DEFAULT_BATCH: usize = 8;
/// A run with an oracle must end, even if the file does not say when.
const DEFAULT_BATCHES: usize = 10;

/// How much to ask for, and when to stop.
#[derive(Clone, Debug)]
pub struct Budget {
    /// Wells in a batch, references included.
    pub batch: usize,
    /// Recipes to propose in all. `None` is no limit, which only a laboratory can have.
    pub evaluations: Option<usize>,
    /// Wells in a block; `None` if a batch is one block.
    pub block: Option<usize>,
    /// Stop once one recipe is at least as good as each `(objective, value)`; empty for never.
    pub target: Vec<(usize, f64)>,
    /// Stop after this many batches in a row without a gain.
    pub patience: Option<usize>,
    /// The rows and columns of a plate.
    pub plate: Option<(usize, usize)>,
}

pub fn check(file: &CampaignFile, objectives: &[Objective], source: &Document) -> Result<Budget> {
    let given = &file.budget;
    let refuse = |key, message: String| source.error_at(&["budget", key], message);
    let counts = [("batch", given.batch), ("block", given.block), ("patience", given.patience)];
    if let Some((key, _)) = counts.into_iter().find(|(_, count)| *count == Some(0)) {
        return Err(refuse(key, format!("`{key}` must be at least 1")));
    }
    let batch = given.batch.or(given.block).unwrap_or(DEFAULT_BATCH);
    if batch > MAX_BATCH {
        return Err(refuse(
            "batch",
            format!("{batch} is past the limit of 10,000 recipes a batch"),
        ));
    }
    if given
        .plate
        .is_some_and(|(rows, columns)| !(1..=100).contains(&rows) || !(1..=100).contains(&columns))
    {
        return Err(refuse("plate", "a plate has 1 to 100 rows and columns, as in [6, 8]".into()));
    }
    let wells = given.block.unwrap_or(batch);
    if file.references.len() >= wells {
        let key = if given.block.is_some() { "block" } else { "batch" };
        return Err(refuse(
            key,
            format!(
                "the references fill all of a {key} of {wells}; raise `{key}`, or drop a reference"
            ),
        ));
    }
    Ok(Budget {
        batch,
        evaluations: given.evaluations.or(file.oracle.as_ref().map(|_| DEFAULT_BATCHES * batch)),
        block: given.block,
        target: target(given.target.as_ref(), objectives)
            .map_err(|message| refuse("target", message))?,
        patience: given.patience,
        plate: given.plate,
    })
}

fn target(given: Option<&ByName>, objectives: &[Objective]) -> Result<Vec<(usize, f64)>, String> {
    let goals: Vec<usize> =
        (0..objectives.len()).filter(|&at| objectives[at].goal.is_some()).collect();
    let names = || goals.iter().map(|&at| &objectives[at].name);
    match (given, &goals[..]) {
        (None, _) => Ok(Vec::new()),
        (Some(ByName::Single(value)), [goal]) => Ok(vec![(*goal, *value)]),
        (Some(ByName::Single(_)), _) => {
            let example = listed(names().map(|name| format!("{name} = …")));
            Err(format!(
                "with several goals, say which the target is for: target = {{ {example} }}"
            ))
        }
        (Some(ByName::Named(values)), _) => values
            .iter()
            .map(|(name, value)| match goals.iter().find(|&&at| objectives[at].name == *name) {
                Some(&goal) => Ok((goal, *value)),
                None => Err(format!(
                    "`{name}` is not an objective with a goal; those are {}",
                    listed(names())
                )),
            })
            .collect(),
    }
}
