//! Why a batch has fewer recipes than were asked for.

use crate::analysis::Stop;
use crate::campaign::Campaign;
use crate::{Code, Diagnostic};
use control::Shortfall;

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

impl Shortage {
    /// The cause after these opening words, and what to do about it.
    pub fn notice(&self, opening: &str) -> Diagnostic {
        let says = |cause: &str| Code::Batch.says(format!("{opening}{cause}"));
        match self {
            Self::Stopped(stop) => says(&stop.to_string()),
            Self::AllTried(all) => {
                let all = all.map_or(String::new(), |all| format!("{all} "));
                says(&format!("No untried recipe is left: all {all}tried or pending."))
                    .remedy("Widen the space, or ask for replicates with {repeat}.")
            }
            Self::BlockTried => {
                says("No more untried recipes were found at a block's shared values.")
                    .remedy("Ask again for another block.")
            }
            Self::GaveUp => says(
                "The search gave up: it found no more untried recipes, though there may be some.",
            )
            .remedy("Loosen the tightest rules, or try another `seed`."),
        }
    }
}

/// Why the search filled only `found` wells.
pub(super) fn shortage(
    campaign: &Campaign,
    shortfall: Option<Shortfall>,
    found: usize,
    menu: Option<&[ga::Recipe]>,
) -> Shortage {
    if shortfall == Some(Shortfall::AllTried) {
        let known =
            campaign.history().records().len() + found + campaign.settings().references.len();
        let listed = || campaign.settings().space.list(known).map(|all| all.len());
        Shortage::AllTried(menu.map(<[_]>::len).or_else(listed))
    } else if found > 0 && !campaign.settings().shared.is_empty() {
        Shortage::BlockTried
    } else {
        Shortage::GaveUp
    }
}
