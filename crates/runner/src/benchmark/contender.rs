//! What a benchmark compares: a control, with or without retraining.

use std::fmt;

use clap::ValueEnum;

use control::{ControlKind, ControlSettings, Select};

/// A value of `kind`, or of `select` under individual control.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, ValueEnum, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Control {
    /// The plain genetic algorithm
    None,
    /// Generation control
    Generation,
    /// Individual control by the best predicted
    Best,
    /// Individual control by representatives
    Representatives,
    /// Half the best, half representatives
    #[value(name = "best+representatives")]
    BestAndRepresentatives,
    /// Half the best, half at random
    #[value(name = "best+random")]
    BestAndRandom,
    /// Individual control by expected improvement, the default
    Improvement,
}

impl fmt::Display for Control {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.pad(self.to_possible_value().expect("no value is skipped").get_name())
    }
}

/// One line of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Contender {
    /// How recipes are chosen.
    pub control: Control,
    /// Whether later results reach the model.
    pub retrain: bool,
}

impl Contender {
    /// Each control with each value of `retrain`, but the plain genetic algorithm only once.
    pub fn each(controls: &[Control], retrain: &[bool]) -> Vec<Self> {
        let pairs = retrain.iter().flat_map(|&retrain| {
            controls
                .iter()
                .map(move |&control| Self { control, retrain: retrain || control == Control::None })
        });
        indexmap::IndexSet::<_>::from_iter(pairs).into_iter().collect()
    }

    /// Sets `kind`, `select` and `retrain`, and leaves the other keys.
    pub(super) fn apply(self, settings: &mut ControlSettings) {
        use ControlKind::Individual;
        settings.retrain = self.retrain;
        (settings.kind, settings.select) = match self.control {
            Control::None => (ControlKind::None, Select::Best),
            Control::Generation => (ControlKind::Generation, Select::Best),
            Control::Best => (Individual, Select::Best),
            Control::Representatives => (Individual, Select::Representatives),
            Control::BestAndRepresentatives => (Individual, Select::BestAndRepresentatives),
            Control::BestAndRandom => (Individual, Select::BestAndRandom),
            Control::Improvement => (Individual, Select::Improvement),
        };
    }
}

impl fmt::Display for Contender {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match (self.control, self.retrain) {
            (Control::None, _) => f.pad("none (plain GA)"),
            (control, true) => control.fmt(f),
            (control, false) => f.pad(&format!("{control}, not retrained")),
        }
    }
}
