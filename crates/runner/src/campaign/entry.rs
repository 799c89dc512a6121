//! What the journal records. Each entry is one line, recorded whole or not at all.
//!
//! In memory, rows are in the order of [`History::columns`](super::History::columns) (dropped
//! columns may be left off) and outcomes in the order of the objectives. The journal adds the
//! names.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Layout, Values};

/// A recipe's number. Users see it behind the campaign's name, as in `hcn-0042`.
pub type Id = u64;

/// One event of a campaign.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Entry {
    /// Recipes were proposed, and are pending.
    Asked {
        /// Counts from 1.
        batch: usize,
        /// In the order of their ids.
        recipes: Vec<Proposed>,
        /// What the letters of these ids come from, in place of the campaign's key.
        key: Option<u32>,
        /// A checksum of each piece of related work, as it was read for this batch.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        related: BTreeMap<String, u32>,
    },
    /// One `tell`. `undo` takes back all of it.
    Told {
        /// The sheet's name, for messages.
        source: String,
        /// Only what is new; imported recipes come in the order of their ids.
        answers: Vec<Answer>,
    },
    /// The oracle finished with one recipe.
    Evaluated {
        /// The recipe.
        id: Id,
        /// What came of it.
        verdict: Verdict,
    },
    /// Recipes were handed to a cluster. Each keeps its job until it is evaluated or submitted
    /// again.
    Submitted(Vec<Job>),
    /// Pending recipes were withdrawn.
    Cancelled(Vec<Id>),
    /// Results are kept from the model.
    Excluded(Vec<Id>),
    /// Excluded results count again.
    Restored(Vec<Id>),
    /// The last `tell` that still stood was taken back.
    Undone {},
    /// Results from here on come from this oracle. The campaign writes this entry by itself.
    Oracle(String),
    /// What that oracle's files held. The campaign writes this entry by itself.
    Contents(Contents),
    /// The names behind the values from here on. The campaign writes this entry by itself.
    Layout(Layout),
}

/// By file, the sorted checksums of its parts: a table's rows, or all of a script. A file that the
/// oracle itself writes has none.
pub type Contents = BTreeMap<String, Vec<u32>>;

/// A recipe of a batch.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proposed {
    /// A new id.
    pub id: Id,
    /// Counts from 1 within the batch, if the campaign has blocks.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub block: Option<usize>,
    /// Why it is in the batch.
    #[serde(default, skip_serializing_if = "Origin::is_search")]
    pub origin: Origin,
    /// The recipe.
    pub row: Values,
    /// In a sweep, the record whose id it shares.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<Id>,
    /// The values of its observed variables are assumed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub assumed: bool,
}

/// Where a recipe came from.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Origin {
    /// The search chose it.
    #[default]
    Search,
    /// It is the reference of this name.
    Reference(String),
    /// It is a replicate of this recipe.
    Repeat(Id),
    /// The user put it into the batch.
    Own,
    /// It was told as earlier work.
    Imported,
}

impl Origin {
    fn is_search(&self) -> bool {
        *self == Self::Search
    }
}

/// What one row of a results sheet adds. Whatever it leaves out stays as it was.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    /// A known recipe, or the next unused id to import one.
    pub id: Id,
    /// An imported recipe, or a known one as it was really made.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub row: Option<Values>,
    /// For an import: in a sweep, the record whose id it shares.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head: Option<Id>,
    /// For an import: the record in whose block it was measured too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub beside: Option<Id>,
    /// By objective. A number replaces a recorded number or failure; NaN changes nothing.
    #[serde(default, skip_serializing_if = "Values::is_blank")]
    pub outcomes: Values,
    /// The recipe failed, and why (may be empty). This replaces all recorded numbers by `outcomes`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failed: Option<String>,
    /// Format 1 notes whether `row` lay outside that day's space. Today's space decides instead.
    #[serde(default, skip_serializing)]
    pub outside: serde::de::IgnoredAny,
    /// The sheet's other cells, by column name.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub notes: IndexMap<String, String>,
}

/// How an evaluation ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// By objective, NaN where there is none; at least one is a number.
    Done(Values),
    /// The recipe is at fault. It spends budget, and the search learns from it.
    Failed(String),
    /// The machinery may be at fault. No budget is spent and nothing is learned.
    Error(String),
}

/// A recipe's place on a cluster.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Job {
    /// The recipe.
    pub id: Id,
    /// The scheduler's name for it, such as `1234_7`.
    pub job: String,
    /// Which attempt at the recipe this is.
    pub attempt: usize,
}

impl Entry {
    /// Whether the entry must not be mixed with another oracle's results.
    pub(super) fn involves_oracle(&self) -> bool {
        matches!(
            self,
            Self::Asked { .. } | Self::Told { .. } | Self::Evaluated { .. } | Self::Submitted(_)
        )
    }

    /// The recipes whose inputs or outcomes the entry gives.
    pub(super) fn ids(&self) -> Vec<Id> {
        match self {
            Self::Told { answers, .. } => answers.iter().map(|answer| answer.id).collect(),
            Self::Evaluated { id, .. } => vec![*id],
            _ => self.ids_with_rows(),
        }
    }

    /// The recipes whose inputs the entry gives.
    pub(super) fn ids_with_rows(&self) -> Vec<Id> {
        match self {
            Self::Asked { recipes, .. } => recipes.iter().map(|recipe| recipe.id).collect(),
            Self::Told { answers, .. } => {
                answers.iter().filter(|it| it.row.is_some()).map(|it| it.id).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Every row of inputs in the entry.
    pub(super) fn rows_mut(&mut self) -> Vec<&mut Values> {
        match self {
            Self::Asked { recipes, .. } => {
                recipes.iter_mut().map(|recipe| &mut recipe.row).collect()
            }
            Self::Told { answers, .. } => {
                answers.iter_mut().filter_map(|a| a.row.as_mut()).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Every list of outcomes in the entry.
    pub(super) fn outcomes_mut(&mut self) -> Vec<&mut Values> {
        match self {
            Self::Told { answers, .. } => answers.iter_mut().map(|a| &mut a.outcomes).collect(),
            Self::Evaluated { verdict: Verdict::Done(outcomes), .. } => vec![outcomes],
            _ => Vec::new(),
        }
    }
}
