//! Which recipes to try next: a pure function of settings, evidence and seed.
//!
//! results → features → clusters → a model per cluster → genetic algorithm on the model → a batch

mod acquisition;
mod blocks;
mod design;
mod elements;
mod evidence;
mod evolution;
mod features;
mod front;
mod frontier;
mod guides;
mod improvement;
mod merit;
mod models;
mod normal;
mod objective;
mod opening;
mod pool;
mod propose;
mod region;
mod settings;
mod source;
mod spacing;
pub mod statistics;
#[cfg(test)]
mod tests;
mod trust;
mod viability;

pub use evidence::{Conditions, Descriptors, Evidence, Observation};
pub use front::front;
use ga::{Recipe, Space};
pub use guides::GuideKind;
pub use models::{ModelSummary, Models, OutcomeModel};
pub use objective::{Goal, Objective, Over, Role};
pub use settings::{ControlKind, ControlSettings, FirstBatch, Select, Strategy};
pub use source::Source;
pub use spacing::Shadows;
pub use surrogate::Forecast;
pub use trust::Trust;

type Random = rand_chacha::ChaCha8Rng;

/// A space of at most this many recipes is scored whole: a search would score as many.
const FEW_RECIPES: usize = 5000;

/// A problem and all that is known of it.
#[derive(Clone, Copy)]
pub struct Search<'a> {
    /// The recipes that may be proposed.
    pub space: &'a Space,
    /// What is measured.
    pub objectives: &'a [Objective],
    /// How to search.
    pub strategy: &'a Strategy,
    /// What has been tried.
    pub evidence: &'a Evidence,
    /// Decides every random choice.
    pub seed: u64,
}

/// The batch that is wanted.
#[derive(Clone, Default)]
pub struct Request<'a> {
    /// How many new recipes each block needs.
    pub blocks: Vec<usize>,
    /// The columns that have one value throughout a block.
    pub shared: &'a [usize],
    /// The only recipes that may be proposed, if not all may.
    pub menu: Option<&'a [Recipe]>,
    /// A number that differs from one request of a campaign to the next.
    pub round: u64,
    /// The models of [`Search::fit`], if they are at hand.
    pub models: Option<&'a Models>,
}

/// The batch that was found.
#[derive(Clone, Debug)]
pub struct Proposal {
    /// The recipes of each block.
    pub blocks: Vec<Vec<Recipe>>,
    /// Why there are fewer than were wanted.
    pub shortfall: Option<Shortfall>,
    /// The models that chose them.
    pub models: Vec<ModelSummary>,
}

/// Why a batch is short.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shortfall {
    /// No recipe is left.
    AllTried,
    /// Some may be left, but the search found none that fits.
    GaveUp,
}

/// Why nothing could be proposed.
#[derive(Debug, thiserror::Error)]
pub enum ControlError {
    /// The space has no recipe, or none was found.
    #[error(transparent)]
    Space(#[from] ga::SpaceError),
    /// No model could be fitted.
    #[error(transparent)]
    Model(#[from] surrogate::Error),
}
