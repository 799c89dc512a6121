//! One number for a recipe's outcomes, which the genetic algorithm needs to rank recipes.
//!
//! Gains are scaled to their range in the results. Several goals are joined by the augmented
//! Chebyshev rule, min wⱼgⱼ + 0.05 Σ wⱼgⱼ, with new random weights for each batch. A recipe that
//! breaks a limit ranks below all that keep them.

use rand::Rng;
use rand_distr::Exp1;

use crate::{Objective, Observation};

/// The merit of a failed recipe, or of one that lacks an outcome.
pub(crate) const HOPELESS: f64 = -1e12;

#[derive(Clone)]
pub(crate) struct Merit(Vec<Term>);

#[derive(Clone)]
struct Term {
    objective: Objective,
    /// `None` until the objective has a result.
    range: Option<(f64, f64)>,
    weight: f64,
}

impl Merit {
    pub fn new(objectives: &[Objective], results: &[Observation], rng: &mut impl Rng) -> Self {
        let term = |(index, objective): (usize, &Objective)| {
            let values =
                results.iter().map(|result| result.outcomes[index]).filter(|value| !value.is_nan());
            let gains = values.map(|value| objective.gain(value).unwrap_or(value));
            let range = gains.map(|gain| (gain, gain)).reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)));
            Term { objective: objective.clone(), range, weight: rng.sample(Exp1) }
        };
        Self(objectives.iter().enumerate().map(term).collect())
    }

    pub fn of(&self, outcomes: &[f64]) -> f64 {
        let (mut least, mut sum, mut breach) = (None, 0.0, 0.0);
        for (Term { objective, range, weight }, &value) in self.0.iter().zip(outcomes) {
            let Some((low, high)) = range.filter(|_| objective.steers()) else { continue };
            if value.is_nan() {
                return HOPELESS;
            }
            let width = if high > low { high - low } else { 1.0 };
            breach += objective.breach(value) / width;
            if let Some(gain) = objective.gain(value).map(|gain| weight * (gain - low) / width) {
                least = Some(gain.min(least.unwrap_or(gain)));
                sum += gain;
            }
        }
        if breach > 0.0 { -10.0 - breach } else { least.unwrap_or(0.0) + 0.05 * sum }
    }

    pub fn of_result(&self, result: &Observation) -> f64 {
        if result.failed || result.outside { HOPELESS } else { self.of(&result.outcomes) }
    }
}
