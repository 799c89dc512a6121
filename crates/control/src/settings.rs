//! The `[control]` table of a campaign file, and the strategy that it is part of.

use ga::GaSettings;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use surrogate::{KernelList, Scale, Specification, SurrogateSettings};

use crate::{Goal, Objective, Role};

/// Everything that decides how recipes are proposed.
#[derive(Clone, Debug, Default)]
pub struct Strategy {
    /// Which recipes are really evaluated.
    pub control: ControlSettings,
    /// How the models are learned.
    pub surrogate: SurrogateSettings,
    /// How recipes are bred.
    pub ga: GaSettings,
    /// What is expected before there are results.
    pub prior: surrogate::Prior,
    /// How far related work is believed.
    pub trust: crate::Trust,
}

/// Whether most results lie in the lowest tenth of their sizes, as they do over decades. Those
/// below a thousandth count a third, since a goal that is simply 0 at an edge has many.
fn is_crowded(results: &[f64]) -> bool {
    let largest = results.iter().fold(0.0, |most: f64, it| most.max(it.abs()));
    let vote = |result: &f64| match result.abs() / largest {
        ..0.001 => 1,
        0.001..0.1 => 3,
        _ => -3,
    };
    results.iter().map(vote).sum::<i32>() > 0
}

impl Strategy {
    /// What is fitted to one of the objectives, and in which direction its good results lie.
    pub(crate) fn specify(
        &self,
        objective: &Objective,
        all: &[Objective],
        results: &[f64],
    ) -> (Specification, f64) {
        if objective.role == Role::Exact {
            // Nothing is learned of it but its spread, which weighs it against the other goals.
            let settings = SurrogateSettings {
                kernels: KernelList::One("const".into()),
                warp: false,
                roots: false,
                ..Default::default()
            };
            return (
                Specification {
                    settings,
                    scale: objective.scale.or(Some(Scale::Linear)),
                    range: Some((f64::MIN, f64::MAX)),
                },
                0.0,
            );
        }
        let mut settings = self.surrogate.clone();
        let has_rivals = all.iter().filter(|other| other.goal.is_some()).count() > 1;
        // Goals are traded on the models' scales, where a logarithm gives most of the front to values near 0.
        let is_traded =
            has_rivals && matches!(objective.goal, Some(Goal::Maximize | Goal::Minimize));
        let is_linear = !settings.warp || is_traded && !is_crowded(results);
        let scale = objective.scale.or(is_linear.then_some(Scale::Linear));
        // A warp would bend the distance to a target, and the volume between goals.
        let is_straight = match objective.goal {
            Some(Goal::Match(_)) => true,
            Some(_) => has_rivals,
            None => objective.role == Role::Pass,
        };
        // Without one, the additive terms may follow a skewed tail, and so have to win their place.
        if is_straight && settings.has_automatic_kernels() {
            settings.kernels = KernelList::Several(
                ["matern3-ard + additive", "matern3-ard"].map(String::from).into(),
            );
        }
        settings.warp &= !is_straight;
        let direction = objective.gain(1.0).filter(|_| !is_straight);
        (Specification { settings, scale, range: objective.range }, direction.unwrap_or(0.0))
    }

    /// The published method, light enough for thousands of fits: three kernels, one start,
    /// closed-form folds.
    pub fn light_genacat() -> Self {
        let mut light = Self::genacat();
        let kernels =
            KernelList::Several(["poly2", "se-iso", "matern3-iso"].map(String::from).into());
        light.surrogate =
            SurrogateSettings { kernels, refit_folds: false, starts: 1, ..light.surrogate };
        (light.control.optimism, light.prior.wariness, light.prior.reach) = (1.0, 0.0, 1.0);
        light
    }

    /// The published method.
    pub fn genacat() -> Self {
        let control = ControlSettings {
            select: Select::Best,
            first_batch: FirstBatch::Random,
            confirm: false,
            chemistry: false,
            ..ControlSettings::default()
        };
        Self {
            control,
            surrogate: SurrogateSettings::genacat(),
            ga: GaSettings::genacat(),
            ..Self::default()
        }
    }
}

/// Evolution control: what is left to the model, and what is really evaluated.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ControlSettings {
    /// How the model takes part.
    pub kind: ControlKind,
    /// How individual control takes a batch from the population.
    pub select: Select,
    /// The size of the population that individual control evolves on the model.
    pub population: usize,
    /// Generations on the model between two real batches.
    pub generations: usize,
    /// Whether later results reach the model; false keeps the first one.
    pub retrain: bool,
    /// How recipes are chosen while there are no results to learn from.
    pub first_batch: FirstBatch,
    /// When picking by improvement, a pending or picked recipe counts as having come out this many
    /// standard deviations better than predicted. More makes a batch more varied.
    pub optimism: f64,
    /// Whether a blend is expected to do better than its components, until results say otherwise.
    pub synergy: bool,
    /// Whether a well is spent on a repeat when the lead, or a reached target, may be luck.
    pub confirm: bool,
    /// Whether components and labels that are elements or formulas count as alike where their elements are.
    pub chemistry: bool,
}

/// How recipes are chosen without a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum FirstBatch {
    /// Those that tell most about the whole space.
    Informative,
    /// At random.
    Random,
}

/// How the model takes part in the evolution.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ControlKind {
    /// A large population evolves on the model, and a batch of it is really evaluated.
    Individual,
    /// A population the size of the batch evolves on the model, and all of it is really evaluated.
    Generation,
    /// The plain genetic algorithm, with no model.
    None,
}

/// Which individuals are really evaluated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Select {
    /// One at a time, by the expected improvement that the earlier picks leave.
    Improvement,
    /// The best predicted.
    Best,
    /// The one nearest each k-means centre of the population.
    Representatives,
    /// Half the best, half representatives.
    #[serde(rename = "best+representatives")]
    BestAndRepresentatives,
    /// Half the best, half at random from the population.
    #[serde(rename = "best+random")]
    BestAndRandom,
}

impl Default for ControlSettings {
    fn default() -> Self {
        Self {
            kind: ControlKind::Individual,
            select: Select::Improvement,
            population: 200,
            generations: 10,
            retrain: true,
            first_batch: FirstBatch::Informative,
            optimism: 0.8,
            synergy: true,
            confirm: true,
            chemistry: true,
        }
    }
}

impl ControlSettings {
    /// The first key whose value makes no sense, and why.
    pub fn check(&self) -> Result<(), (&'static str, String)> {
        if !(2..=100_000).contains(&self.population) {
            return Err((
                "population",
                format!("must be from 2 to 100000, not {}", self.population),
            ));
        }
        if !(1..=10_000).contains(&self.generations) {
            return Err((
                "generations",
                format!("must be from 1 to 10000, not {}", self.generations),
            ));
        }
        if !(0.0..=10.0).contains(&self.optimism) {
            return Err(("optimism", format!("must be from 0 to 10, not {}", self.optimism)));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rival_goals_are_traded_as_they_stand_unless_they_span_decades() {
        let goal = Objective { goal: Some(Goal::Minimize), ..Objective::default() };
        let goals = [goal.clone(), goal];
        let scale =
            |results: &[f64]| Strategy::default().specify(&goals[0], &goals, results).0.scale;
        assert_eq!(scale(&[0.0, 1e-17, 1e-9, 0.0, 3.0, 40.0, 70.0, 95.0]), Some(Scale::Linear));
        assert_eq!(scale(&[2.0, 30.0, 500.0, 4e3, 7e4, 1e6]), None);
    }
}
