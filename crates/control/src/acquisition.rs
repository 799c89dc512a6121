//! What a recipe is worth trying: ln(expected improvement × P(limits hold) × P(it does not fail)).
//!
//! All gains are on the models' own scales. A recipe that is pending or already picked counts as
//! measured: gains fall as a batch grows, and limits become surer.

use nalgebra::DMatrix;
use surrogate::Belief;

use crate::frontier::Frontier;
use crate::models::Models;
use crate::normal::{log_between, log_difference, log_excess};
use crate::objective::gains;
use crate::pool::Priority;
use crate::spacing::Zones;
use crate::viability::{Risk, Viability};
use crate::{Goal, Objective, Observation};

/// Every recipe is credited with this share of its uncertainty, so that once nothing promises a
/// gain, wells go where least is known.
const CURIOSITY: f64 = 1e-5;
/// Recipes nearer than this to one that is going to be measured, in the models' inputs, come last.
const SPACING: f64 = 0.015;
/// So do those nearer than this to one of the leading results: they would only repeat it.
const REPEAT: f64 = 0.001;

#[derive(Clone)]
pub(crate) struct Acquisition {
    /// The objectives that have a model, with their targets and limits on its scale.
    objectives: Vec<Objective>,
    /// Their places among the models.
    indices: Vec<usize>,
    models: Models,
    viability: Option<Viability>,
    frontier: Frontier,
    /// Around the recipes that are going to be measured.
    expected: Zones,
    /// Around the leading results.
    measured: Zones,
    /// Score by the predicted gains alone, to find the models' own optimum.
    pub is_greedy: bool,
    prior: surrogate::Prior,
    /// The leading results, as columns.
    leaders: DMatrix<f64>,
    /// Their mean squared distance from each other.
    typical_square: f64,
}

fn sd(belief: &Belief) -> f64 {
    belief.variance.sqrt().max(1e-6)
}

/// ln E[max(gain − level, 0)].
fn log_gain_above(goal: Goal, belief: &Belief, level: f64) -> f64 {
    let above = |gain: f64| sd(belief).ln() + log_excess(gain / sd(belief));
    match goal {
        Goal::Maximize | Goal::Minimize => above(goal.gain(belief.mean) - level),
        // The excess is a tent over the target: a second difference of one-sided ones. An exact
        // match leaves a tent of no width, so a narrow one stands in.
        Goal::Match(_) => {
            let (gain, reach) = (goal.gain(belief.mean), (-level).max(1e-3));
            let [near, middle, far] = [gain + reach, gain, gain - reach].map(above);
            log_difference(log_difference(near, middle), log_difference(middle, far))
        }
    }
}

/// ln P(a measurement keeps the limits): now, and the most that further picks can make it.
fn log_chances_within_limits(objective: &Objective, belief: &Belief) -> (f64, f64) {
    let &Belief { mean, variance, noise_variance } = belief;
    let log_chance = |variance: f64| {
        let z = |limit: f64| (limit - mean) / variance.sqrt();
        log_between(
            objective.at_least.map_or(f64::NEG_INFINITY, z),
            objective.at_most.map_or(f64::INFINITY, z),
        )
    };
    let now = log_chance(variance + noise_variance);
    // The chance is largest where the variance has fallen to the noise's, or to the squared breach.
    let breach = objective.breach(mean);
    let surest =
        log_chance(breach.powi(2).clamp(noise_variance, variance.max(0.0) + noise_variance));
    (now, now.max(surest))
}

impl Acquisition {
    /// `leaders` are the results among which the present best ones lie.
    pub fn new(
        objectives: &[Objective],
        models: Models,
        viability: Option<Viability>,
        leaders: &[&Observation],
    ) -> Self {
        let (mut scaled, mut indices) = (Vec::new(), Vec::new());
        for (index, (objective, model)) in objectives.iter().zip(&models.outcomes).enumerate() {
            // The space keeps the limits of what is exact.
            let objective = if objective.role == crate::Role::Exact {
                &Objective { goal: objective.goal, ..Objective::default() }
            } else {
                objective
            };
            let Some(model) = model.as_ref().filter(|_| objective.steers()) else { continue };
            scaled.push(objective.scaled(|value| model.surrogate.warp().apply(value)));
            indices.push(index);
        }
        let rows = Vec::from_iter(
            leaders.iter().map(|result| models.conditions.recipe(&result.row).into_owned()),
        );
        let x = models.features.of_rows(&rows);
        let is_swept = models.conditions.sweep.is_some();
        let mut acquisition = Self {
            objectives: scaled,
            indices: indices.clone(),
            viability,
            frontier: Frontier::new(&[]),
            expected: Zones::new(x.ncols(), SPACING),
            measured: Zones::new(x.ncols(), REPEAT),
            is_greedy: false,
            prior: models.features.layout.prior,
            leaders: x.transpose(),
            typical_square: (2.0 * x.row_variance().sum()).max(1e-9),
            models,
        };
        acquisition.measured.add(
            &x.select_rows(&Vec::from_iter((0..rows.len()).filter(|&row| !leaders[row].outside))),
        );

        // Predicted rather than measured gains, or one lucky measurement would set the bar.
        let beliefs = acquisition.beliefs(&rows, &x);
        let gains_of = |row: usize| -> Vec<f64> {
            acquisition
                .objectives
                .iter()
                .zip(&beliefs)
                .filter_map(|(objective, beliefs)| objective.gain(beliefs[row].mean))
                .collect()
        };
        let qualifies = |&row: &usize| {
            !leaders[row].failed
                && !leaders[row].outside
                && indices.iter().enumerate().all(|(place, &index)| match is_swept {
                    true => acquisition.objectives[place].allows(beliefs[place][row].mean),
                    false => objectives[index].allows(leaders[row].outcomes[index]),
                })
        };
        let all: Vec<Vec<f64>> = (0..rows.len()).map(gains_of).collect();
        let mut reached: Vec<&Vec<f64>> =
            (0..rows.len()).filter(qualifies).map(|row| &all[row]).collect();
        // In falling order of the first goal, points cut the fewest boxes.
        reached.sort_by(|a, b| b.partial_cmp(a).unwrap_or(std::cmp::Ordering::Equal));
        let worst =
            |goal: usize| all.iter().map(|gains| gains[goal]).fold(f64::INFINITY, f64::min) - 0.5;
        acquisition.frontier =
            Frontier::new(&(0..all.first().map_or(0, Vec::len)).map(worst).collect::<Vec<_>>());
        reached
            .into_iter()
            .filter(|gains| !gains.is_empty())
            .for_each(|gains| acquisition.frontier.reach(gains));
        acquisition
    }

    fn beliefs(&self, rows: &[Vec<f64>], x: &DMatrix<f64>) -> Vec<Vec<Belief>> {
        let mut all = self.models.beliefs_at(&Vec::from_iter(rows.iter().map(Vec::as_slice)), x);
        self.indices.iter().filter_map(|&index| all[index].take()).collect()
    }

    /// The beliefs that the search acts on. Most recipes far from all results are poor, and where
    /// the model is unsure in more directions than a budget can explore, its doubt is no reason to
    /// go there.
    fn wary_beliefs(&self, rows: &[Vec<f64>], x: &DMatrix<f64>) -> Vec<Vec<Belief>> {
        let mut beliefs = self.beliefs(rows, x);
        // A front must spread out, so this is for one goal alone.
        let goals = self.objectives.iter().filter(|it| it.goal.is_some()).count();
        if self.is_greedy || goals > 1 {
            return beliefs;
        }
        let remoteness = self.remoteness(x);
        for ((objective, beliefs), &index) in
            self.objectives.iter().zip(&mut beliefs).zip(&self.indices)
        {
            let Some(goal @ (Goal::Maximize | Goal::Minimize)) = objective.goal else { continue };
            let model = self.models.outcomes[index].as_ref();
            let inflation = model.map_or(1.0, |model| model.surrogate.inflation());
            let factor = self.prior.reach.powi(2) / inflation.powf(self.prior.thrift);
            for (row, belief) in beliefs.iter_mut().enumerate() {
                belief.mean -= goal.gain(self.prior.wariness * remoteness[row]);
                belief.variance *= factor;
            }
        }
        beliefs
    }

    /// Each row's squared distance from the nearest leading result, in typical ones and up to 4.
    fn remoteness(&self, x: &DMatrix<f64>) -> Vec<f64> {
        let dots = gp_core::product(x, &self.leaders);
        let mut nearest = vec![f64::MAX; x.nrows()];
        for (dots, leader) in dots.column_iter().zip(self.leaders.column_iter()) {
            let square = leader.norm_squared();
            for (least, dot) in nearest.iter_mut().zip(dots.iter()) {
                *least = least.min(square - 2.0 * dot);
            }
        }
        let squares = x.map(|it| it * it).column_sum();
        let relative = |row: usize| (nearest[row] + squares[row]) / self.typical_square;
        (0..x.nrows()).map(|row| relative(row).clamp(0.0, 4.0)).collect()
    }

    /// The priority of each row, and the most that its score can be after further picks.
    pub fn scores(&self, rows: &[Vec<f64>]) -> Vec<(Priority, f64)> {
        let x = &self.models.features.of_rows(rows);
        let beliefs = self.wary_beliefs(rows, x);
        let outcomes = || self.objectives.iter().zip(&beliefs);
        let goals: Vec<(Goal, &Vec<Belief>)> = outcomes()
            .filter_map(|(objective, beliefs)| Some((objective.goal?, beliefs)))
            .collect();
        let prospects = self.viability.as_ref().map(|viability| viability.prospects(x));
        let (crowded, repeated) = (self.expected.hold(x), self.measured.hold(x));
        let score = |row: usize| {
            let mut score =
                CURIOSITY.ln() + beliefs.iter().map(|beliefs| sd(&beliefs[row]).ln()).sum::<f64>();
            if self.is_greedy {
                let gains = goals.iter().map(|(goal, beliefs)| goal.gain(beliefs[row].mean));
                score = gains.clone().fold(f64::MAX, f64::min) + 0.05 * gains.sum::<f64>();
            } else if !goals.is_empty() {
                let gain = self.frontier.log_improvement(|j, level| {
                    log_gain_above(goals[j].0, &goals[j].1[row], level)
                });
                score = score.max(gain);
            }
            let mut ceiling = score;
            let mut tier = -i8::from(!self.is_greedy && (crowded[row] || repeated[row]));
            for (objective, beliefs) in
                outcomes().filter(|(it, _)| it.at_least.or(it.at_most).is_some())
            {
                let (now, at_best) = log_chances_within_limits(objective, &beliefs[row]);
                score += now;
                ceiling += at_best;
                tier -= i8::from(self.is_greedy && objective.breach(beliefs[row].mean) > 0.0);
            }
            let (drop, score, ceiling) =
                match prospects.as_ref().map_or((Risk::Low, 0.0), |all| all[row]) {
                    (Risk::High, log_chance) => (3, log_chance, log_chance),
                    (risk, log_chance) => {
                        (i8::from(risk == Risk::Doubtful), score + log_chance, ceiling + log_chance)
                    }
                };
            (Priority { tier: tier - drop, score }, ceiling)
        };
        (0..x.nrows()).map(score).collect()
    }

    /// Counts on this recipe being measured. Its mean moves by `optimism`
    /// standard deviations toward each goal before it sets the bar for later picks: the best of a
    /// batch is better than its best prediction.
    pub fn condition_on_pending(&mut self, row: &[f64], optimism: f64) {
        let x = self.models.features.of_rows(&[row]);
        self.expected.add(&x);
        if let Some(viability) = &mut self.viability {
            viability.condition_on_pending(&x);
        }
        let beliefs = self.beliefs(&[row.to_vec()], &x);
        let hoped_for = |(objective, beliefs): (&Objective, &Vec<Belief>)| {
            let (mean, reach) = (beliefs[0].mean, optimism * sd(&beliefs[0]));
            match objective.goal {
                Some(Goal::Maximize) => mean + reach,
                Some(Goal::Minimize) => mean - reach,
                Some(Goal::Match(_)) | None => mean,
            }
        };
        let means: Vec<f64> = self.objectives.iter().zip(&beliefs).map(hoped_for).collect();
        if let Some(gains) = gains(&self.objectives, &means).filter(|gains| !gains.is_empty()) {
            self.frontier.reach(&gains);
        }
        self.models.condition_on_pending(row);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expected_gains_agree_with_quadrature() {
        let belief = Belief { mean: 0.4, variance: 0.25, noise_variance: 0.0 };
        for (goal, level) in [
            (Goal::Maximize, 0.7),
            (Goal::Minimize, 0.1),
            (Goal::Match(1.0), -0.3),
            (Goal::Match(0.3), -0.9),
        ] {
            let term = |z: f64| (goal.gain(0.4 + 0.5 * z) - level).max(0.0) * (-0.5 * z * z).exp();
            let sum: f64 = (-8000..8000).map(|step| term(f64::from(step) / 1000.0)).sum();
            let expected = sum / 1000.0 / std::f64::consts::TAU.sqrt();
            assert!(
                (log_gain_above(goal, &belief, level).exp() - expected).abs() < 1e-6,
                "{goal:?}"
            );
        }
    }
}
