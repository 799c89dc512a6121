//! Chooses parents.

use std::cmp::Ordering;

use rand::Rng;

use super::{GaSettings, Individual, Selection};
use crate::Recipe;

pub fn best_first(a: &Individual, b: &Individual) -> Ordering {
    b.fitness.partial_cmp(&a.fitness).unwrap_or_else(|| a.fitness.is_nan().cmp(&b.fitness.is_nan()))
}

/// Picks individuals by their rank, 0 being the best.
pub struct Selector<'a> {
    settings: &'a GaSettings,
    ranked: Vec<&'a Individual>,
    /// For the roulette: the running sum of the weights, starting with 0.
    wheel: Vec<f64>,
}

impl<'a> Selector<'a> {
    pub fn new(settings: &'a GaSettings, population: &'a [Individual]) -> Self {
        let mut ranked: Vec<&Individual> = population.iter().collect();
        ranked.sort_by(|a, b| best_first(a, b));
        let wheel =
            if settings.selection == Selection::Roulette { wheel(&ranked) } else { Vec::new() };
        Self { settings, ranked, wheel }
    }

    pub fn len(&self) -> usize {
        self.ranked.len()
    }

    pub fn recipe(&self, rank: usize) -> &'a Recipe {
        &self.ranked[rank].recipe
    }

    pub fn pick(&self, rng: &mut impl Rng) -> usize {
        let size = self.len();
        match self.settings.selection {
            Selection::Tournament => (1..self.settings.tournament_size)
                .fold(rng.random_range(0..size), |best, _| best.min(rng.random_range(0..size))),
            Selection::Rank => linear_rank(size, rng),
            Selection::Roulette => {
                let ball = self.wheel[size] * rng.random::<f64>();
                self.wheel[1..size].partition_point(|&sum| sum <= ball)
            }
        }
    }

    /// One of the rising `ranks`.
    /// The first level has selected already, so this only leans to the better.
    pub fn pick_among(&self, ranks: &[usize], rng: &mut impl Rng) -> usize {
        ranks[linear_rank(ranks.len(), rng)]
    }
}

/// Place i has a chance in proportion to size − i.
fn linear_rank(size: usize, rng: &mut impl Rng) -> usize {
    let (a, b) = (rng.random_range(0..size), rng.random_range(0..=size));
    if b > a { a } else { b }
}

/// Weights are the fitness above the worst finite one, as a share of the span. A little is added so
/// that equal individuals have equal chances.
fn wheel(ranked: &[&Individual]) -> Vec<f64> {
    let finite =
        || ranked.iter().map(|individual| individual.fitness).filter(|fitness| fitness.is_finite());
    let (best, worst) = (finite().next().unwrap_or(0.0), finite().next_back().unwrap_or(0.0));
    let mut wheel = vec![0.0];
    for (rank, individual) in ranked.iter().enumerate() {
        let share = (individual.fitness - worst) / (best - worst);
        wheel.push(wheel[rank] + 1e-9 + if share > 0.0 { share.min(1.0) } else { 0.0 });
    }
    wheel
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand_chacha::ChaCha8Rng;

    use super::*;

    #[test]
    fn each_selection_has_its_stated_chances() {
        let population = [1.0, 7.0, f64::NAN, 3.0]
            .map(|fitness| Individual { recipe: Recipe([].into()), fitness });
        let cases = [
            (Selection::Tournament, [37.0 / 64.0, 19.0 / 64.0, 7.0 / 64.0, 1.0 / 64.0]),
            (Selection::Rank, [0.4, 0.3, 0.2, 0.1]),
            (Selection::Roulette, [0.75, 0.25, 0.0, 0.0]),
        ];
        for (selection, expected) in cases {
            let settings = GaSettings { selection, tournament_size: 3, ..GaSettings::default() };
            let (selector, mut rng) =
                (Selector::new(&settings, &population), ChaCha8Rng::seed_from_u64(1));
            let mut shares = [0.0; 4];
            (0..20_000).for_each(|_| shares[selector.pick(&mut rng)] += 1.0 / 20_000.0);
            assert!(
                shares
                    .iter()
                    .zip(expected)
                    .all(|(share, expected)| f64::abs(share - expected) < 0.015),
                "{selection:?}: {shares:?}"
            );
        }
    }
}
