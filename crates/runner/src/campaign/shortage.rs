//! Why a batch has fewer recipes than were asked for.

use std::fmt;

use super::{Campaign, Stop};
use crate::control::Shortfall;

/// Why a batch is short. An impossible space is an error instead.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shortage {
    /// The campaign is over, or will be with this batch.
    Stopped(Stop),
    /// No untried recipe is left; the number is how many there are in all, if that is known.
    AllTried(Option<usize>),
    /// Untried recipes may be left, but not at a block's shared values.
    BlockTried,
    /// Untried recipes may be left, but none was found.
    GaveUp,
}

impl fmt::Display for Shortage {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let advice = "Widen the space, or ask for replicates with --repeat.";
        match self {
            Self::Stopped(stop) => stop.fmt(formatter),
            Self::AllTried(Some(all)) => write!(formatter, "No untried recipe is left: all {all} tried or pending. {advice}"),
            Self::AllTried(None) => write!(formatter, "No untried recipe is left: all tried or pending. {advice}"),
            Self::BlockTried => formatter.write_str("No more untried recipes were found at a block's shared values. Ask again for another block."),
            Self::GaveUp => formatter.write_str(
                "The search gave up: it found no more untried recipes, though there may be some. \
                 Loosen the tightest rules, or try another `seed`.",
            ),
        }
    }
}

impl Campaign {
    /// Why the search filled only `found` wells.
    pub(super) fn shortage(
        &self,
        shortfall: Option<Shortfall>,
        found: usize,
        menu: Option<&[ga::Recipe]>,
    ) -> Shortage {
        if shortfall == Some(Shortfall::AllTried) {
            let known = self.history.records().len() + found + self.settings.references.len();
            let listed = || self.settings.space.list(known).map(|all| all.len());
            Shortage::AllTried(menu.map(<[_]>::len).or_else(listed))
        } else if found > 0 && !self.settings.shared.is_empty() {
            Shortage::BlockTried
        } else {
            Shortage::GaveUp
        }
    }
}
