//! One number for how good a set of results is.
//!
//! With one goal it is the best value that keeps all limits. With several it is the hypervolume:
//! the share of a box that the results dominate, counted on fixed random points. The box spans the
//! gains of all results of the benchmark that keep the limits.

use rand::{Rng, SeedableRng};

use control::{Goal, Objective, front};

/// Enough for a standard error below 0.004, most of which cancels between two campaigns.
const POINTS: usize = 16_384;

/// A recipe that has spent budget.
pub(super) struct Evaluation {
    pub batch: usize,
    /// NaN where nothing was measured.
    pub outcomes: Vec<f64>,
}

/// What a comparison is scored by.
pub struct Measure {
    objectives: Vec<Objective>,
    /// Each goal, and its objective's index.
    goals: Vec<(usize, Goal)>,
    /// With several goals, points in the box of gains.
    points: Vec<Vec<f64>>,
}

impl Measure {
    pub(super) fn new<'a>(
        objectives: &[Objective],
        all: impl Iterator<Item = &'a Evaluation>,
    ) -> Self {
        let goal = |(index, objective): (usize, &Objective)| Some((index, objective.goal?));
        let mut measure = Self {
            objectives: objectives.to_vec(),
            goals: objectives.iter().enumerate().filter_map(goal).collect(),
            points: Vec::new(),
        };
        if measure.goals.len() > 1 {
            let mut ranges = vec![(f64::INFINITY, f64::NEG_INFINITY); measure.goals.len()];
            for gains in all.flat_map(|one| measure.front(std::slice::from_ref(one))) {
                for ((low, high), gain) in ranges.iter_mut().zip(gains) {
                    (*low, *high) = (low.min(gain), high.max(gain));
                }
            }
            let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
            let mut within = |(low, high): &(f64, f64)| low + (high - low) * rng.random::<f64>();
            measure.points =
                (0..POINTS).map(|_| ranges.iter().map(&mut within).collect()).collect();
        }
        measure
    }

    /// What the scores are, such as `yield` or `hypervolume`.
    pub fn name(&self) -> String {
        match self.goals[..] {
            [(index, Goal::Match(target))] => {
                format!("distance of {} from {target}", self.objectives[index].name)
            }
            [(index, _)] => self.objectives[index].name.clone(),
            _ => "hypervolume".into(),
        }
    }

    /// A merit in the units of [`Self::name`]; NaN if no result qualified.
    pub fn score(&self, merit: f64) -> f64 {
        match self.goals[..] {
            _ if !merit.is_finite() => f64::NAN,
            [(_, Goal::Minimize | Goal::Match(_))] => 0.0 - merit,
            _ => merit,
        }
    }

    /// Larger is better, and −∞ means that no result qualifies.
    pub(super) fn merit(&self, evaluations: &[Evaluation]) -> f64 {
        let front = self.front(evaluations);
        match front.first() {
            None => f64::NEG_INFINITY,
            Some(best) if self.points.is_empty() => best[0],
            Some(_) => {
                let is_dominated = |point: &&Vec<f64>| {
                    front.iter().any(|gains| gains.iter().zip(*point).all(|(gain, at)| gain >= at))
                };
                self.points.iter().filter(is_dominated).count() as f64 / POINTS as f64
            }
        }
    }

    /// The gains of the unbeaten results.
    fn front(&self, evaluations: &[Evaluation]) -> Vec<Vec<f64>> {
        let outcomes: Vec<&[f64]> = evaluations.iter().map(|one| &one.outcomes[..]).collect();
        let gains = |row: usize| {
            self.goals.iter().map(|&(index, goal)| goal.gain(outcomes[row][index])).collect()
        };
        front(&self.objectives, &outcomes).into_iter().map(gains).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hypervolume_of_a_staircase_is_its_area() {
        let objective =
            |goal, at_most| Objective { goal: Some(goal), at_most, ..Objective::default() };
        let objectives = [objective(Goal::Maximize, Some(50.0)), objective(Goal::Minimize, None)];
        let results = [[10.0, 4.0], [0.0, 0.0], [5.0, 1.0], [8.0, 2.0], [99.0, 0.0]]
            .map(|outcomes| Evaluation { batch: 1, outcomes: outcomes.into() });
        let measure = Measure::new(&objectives, results.iter());
        assert!((measure.merit(&results) - (5.0 * 3.0 + 3.0 * 2.0) / 40.0).abs() < 0.01);
        assert!(measure.score(measure.merit(&results[4..])).is_nan());
    }
}
