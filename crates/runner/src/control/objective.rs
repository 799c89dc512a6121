//! What makes one result better than another.

/// A measured outcome: what is wanted of it, and its limits.
#[derive(Clone, Debug, PartialEq)]
pub struct Objective {
    /// The column's name.
    pub name: String,
    /// `None` if it only has to stay within its limits.
    pub goal: Option<Goal>,
    /// The least value that counts.
    pub at_least: Option<f64>,
    /// The largest value that counts.
    pub at_most: Option<f64>,
}

/// Which values of an outcome are the good ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// High ones.
    Maximize,
    /// Low ones.
    Minimize,
    /// Those near this target.
    Match(f64),
}

impl Goal {
    /// The value on a scale where larger is better.
    pub fn gain(self, value: f64) -> f64 {
        match self {
            Self::Maximize => value,
            Self::Minimize => -value,
            Self::Match(target) => -(value - target).abs(),
        }
    }
}

impl Objective {
    /// The value on a scale where larger is better, if there is a goal.
    pub fn gain(&self, value: f64) -> Option<f64> {
        self.goal.map(|goal| goal.gain(value))
    }

    /// Whether the value keeps the limits. An unmeasured one (NaN) keeps none.
    pub fn allows(&self, value: f64) -> bool {
        self.at_least.is_none_or(|least| value >= least)
            && self.at_most.is_none_or(|most| value <= most)
    }
}

/// The gain in each goal, if all are measured and every limit holds.
pub(super) fn gains(objectives: &[Objective], outcomes: &[f64]) -> Option<Vec<f64>> {
    let pairs = || objectives.iter().zip(outcomes.iter().copied());
    let gains: Vec<f64> = pairs().filter_map(|(objective, value)| objective.gain(value)).collect();
    let allowed = pairs().all(|(objective, value)| objective.allows(value));
    (allowed && !gains.iter().any(|gain| gain.is_nan())).then_some(gains)
}

/// The rows that keep all limits and that no other such row beats, best in the first goal first.
/// Of rows with equal gains, the first stands for all. NaN is an outcome that was not measured.
pub fn front(objectives: &[Objective], outcomes: &[&[f64]]) -> Vec<usize> {
    let mut rows: Vec<(usize, Vec<f64>)> = outcomes
        .iter()
        .enumerate()
        .filter_map(|(index, row)| Some((index, gains(objectives, row)?)))
        .collect();
    // In this order a row can only be beaten by an earlier one.
    rows.sort_by(|a, b| b.1.partial_cmp(&a.1).expect("gains are numbers"));
    let mut kept: Vec<(usize, Vec<f64>)> = Vec::new();
    for (index, gains) in rows {
        let beats = |other: &(usize, Vec<f64>)| other.1.iter().zip(&gains).all(|(a, b)| a >= b);
        // With two goals, the latest row kept is the best so far in the second.
        let rivals = if gains.len() <= 2 { 1 } else { kept.len() };
        if !kept.iter().rev().take(rivals).any(beats) {
            kept.push((index, gains));
        }
    }
    kept.into_iter().map(|(index, _)| index).collect()
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn the_front_is_what_brute_force_finds() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let goals = [Goal::Maximize, Goal::Match(0.5), Goal::Minimize];
        for count in 1..=3 {
            let objective = |&goal| Objective {
                name: String::new(),
                goal: Some(goal),
                at_least: None,
                at_most: Some(0.9),
            };
            let objectives: Vec<Objective> = goals[..count].iter().map(objective).collect();
            let mut rows: Vec<Vec<f64>> =
                (0..80).map(|_| (0..count).map(|_| rng.random()).collect()).collect();
            rows[7][0] = f64::NAN;
            let allowed = |row: &[f64]| row.iter().all(|&value| value <= 0.9);
            let beats = |a: &[f64], b: &[f64]| {
                (0..count).all(|j| goals[j].gain(a[j]) > goals[j].gain(b[j]))
            };
            let unbeaten = |&i: &usize| {
                allowed(&rows[i]) && !rows.iter().any(|row| allowed(row) && beats(row, &rows[i]))
            };
            let mut found = front(&objectives, &rows.iter().map(Vec::as_slice).collect::<Vec<_>>());
            found.sort_unstable();
            assert_eq!(found, (0..80).filter(unbeaten).collect::<Vec<_>>());
        }
    }
}
