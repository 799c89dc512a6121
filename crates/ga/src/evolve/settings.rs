//! The operators of the genetic algorithm and their rates.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How the genetic algorithm breeds: the `[ga]` table of a campaign file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GaSettings {
    /// How parents are chosen.
    pub selection: Selection,
    /// How many individuals meet in a tournament.
    pub tournament_size: usize,
    /// How two parents are combined.
    pub crossover: Crossover,
    /// The share of children that have two parents.
    pub crossover_rate: f64,
    /// How amounts are changed.
    pub mutation: Mutation,
    /// The share of children whose amounts are mutated.
    pub mutation_rate: f64,
    /// The standard deviation of a `gaussian` mutation, as a share of the range.
    pub mutation_size: f64,
    /// The share of children in which a label changes, or a component is swapped, added or dropped.
    pub discrete_mutation_rate: f64,
    /// The largest share of the next generation that the best parents can keep: 0 replaces them
    /// all, and 1 keeps the best of parents and children together.
    pub elitism: f64,
    /// Where a child's amounts come from if nobody lives in its polyhedron.
    pub fill: Fill,
}

/// How parents are chosen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Selection {
    /// The best of a few drawn at random.
    Tournament,
    /// With a chance that falls linearly from the best to the worst.
    Rank,
    /// With a chance in proportion to the fitness above the population's worst.
    Roulette,
}

/// How two parents are combined.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Crossover {
    /// `uniform`, `blend` or `differential`, drawn for each child.
    Mixed,
    /// Each column from either parent.
    Uniform,
    /// The columns before a random cut from one parent, the rest from the other.
    OnePoint,
    /// Amounts on the line through both parents, between them or a little beyond.
    Blend,
    /// One parent's amounts, moved by a share of the difference between two others.
    Differential,
}

/// How amounts are changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Mutation {
    /// A normal step whose size is drawn for each child,
    /// from half the range down to the finest detail.
    Multiscale,
    /// A normal step of `mutation_size`.
    Gaussian,
    /// A new value anywhere in the feasible range.
    Uniform,
}

/// Where a child's amounts come from if nobody lives in its polyhedron.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Fill {
    /// From its parents, moved to a feasible point nearby.
    Carry,
    /// They are drawn at random, as in GENACAT.
    Random,
}

impl Default for GaSettings {
    fn default() -> Self {
        Self {
            selection: Selection::Tournament,
            tournament_size: 5,
            crossover: Crossover::Mixed,
            crossover_rate: 0.8,
            mutation: Mutation::Multiscale,
            mutation_rate: 0.5,
            mutation_size: 0.1,
            discrete_mutation_rate: 0.4,
            elitism: 1.0,
            fill: Fill::Carry,
        }
    }
}

impl GaSettings {
    /// The defaults, but with empty polyhedra filled at random, as GENACAT does.
    pub fn genacat() -> Self {
        Self { fill: Fill::Random, ..Self::default() }
    }

    /// The key of the first setting that is out of range, and what is wrong with it.
    pub fn check(&self) -> Result<(), (&'static str, String)> {
        let shares = [
            ("crossover_rate", self.crossover_rate),
            ("mutation_rate", self.mutation_rate),
            ("mutation_size", self.mutation_size),
            ("discrete_mutation_rate", self.discrete_mutation_rate),
            ("elitism", self.elitism),
        ];
        if let Some((key, share)) =
            shares.into_iter().find(|(_, share)| !(0.0..=1.0).contains(share))
        {
            return Err((key, format!("must be a share from 0 to 1, not {share}")));
        }
        if !(1..=1000).contains(&self.tournament_size) {
            return Err(("tournament_size", "must be from 1 to 1000".into()));
        }
        Ok(())
    }
}
