//! What the model predicts when one variable or component changes and the rest stays.
//!
//! Tried recipes b are each moved to several levels l of a column, and only feasible moves are
//! predicted. Rules leave holes in that table, so plain means over b would compare unlike recipes.
//! The additive fit y(b, l) ≈ a(b) + e(l) does not; e is the effect.

mod interaction;

use std::collections::BTreeMap;

use ga::{Kind, Recipe, Space};
pub use interaction::interaction;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use super::statistics::{ends, evenly, mean, spread};
use crate::campaign::{Campaign, Status};
use control::Models;

/// About how many recipes are predicted in all, which bounds the time.
const PREDICTIONS: usize = 12_000;
const AMOUNTS: usize = 9;
const CHOICES: usize = 16;
const ROUNDS: usize = 30;

/// What one column does to one objective.
pub struct Effect {
    pub column: usize,
    /// The standard deviation of a recipe's prediction as the column varies as it did among the
    /// tried recipes; the root mean square over recipes.
    pub importance: f64,
    pub levels: Vec<Level>,
}

pub struct Level {
    /// An amount, or a choice's index.
    pub value: f64,
    /// The mean prediction.
    pub mean: f64,
    /// Where the middle 80 % of the recipes' own curves pass, once each is shifted to the common
    /// height.
    pub spread: (f64, f64),
}

/// A recipe `base` with one column at `level`.
struct Move {
    base: usize,
    level: usize,
    row: Vec<f64>,
}

/// By objective, the effect of each column that can change on its own, the most important first.
pub fn of(campaign: &Campaign, models: &Models) -> Vec<Vec<Effect>> {
    let (settings, history) = (campaign.settings(), campaign.history());
    let space = &settings.space;
    let rows: Vec<&[f64]> =
        history.with_status(Status::Done).map(|result| &result.row[..]).collect();
    let rng = &mut ChaCha8Rng::seed_from_u64(settings.seed);
    let mut tried: Vec<Recipe> =
        (evenly(&rows, 1000)).filter_map(|row| space.nearest(row, rng)).collect();
    tried.sort_unstable();
    tried.dedup();
    let tried: Vec<Vec<f64>> = tried.iter().map(|recipe| space.row(recipe)).collect();

    let columns = 0..space.columns().len();
    let levels: Vec<Vec<f64>> = columns.map(|at| levels(space, at, &tried)).collect();
    let count = PREDICTIONS / levels.iter().map(Vec::len).sum::<usize>().max(1);
    let bases: Vec<&Vec<f64>> = evenly(&tried, count.clamp(8, 100)).collect();
    let of_column = |(column, levels): (usize, &Vec<f64>)| -> Vec<Option<Effect>> {
        let mut rng = ChaCha8Rng::seed_from_u64(settings.seed ^ column as u64);
        let mut moves = Vec::new();
        for (base, from) in bases.iter().enumerate() {
            let start = moves.len();
            moves.extend(levels.iter().enumerate().filter_map(|(level, &value)| {
                let row = history.widen(moved(space, from, column, value, &mut rng)?);
                Some(Move { base, level, row })
            }));
            if moves.len() == start + 1 {
                moves.pop();
            }
        }
        let rows: Vec<Vec<f64>> = moves.iter().map(|one| one.row.clone()).collect();
        let forecasts = models.predict(&rows).into_iter();
        let is_label = matches!(space.columns()[column].kind, Kind::Label { .. });
        let values = tried.iter().map(|row| row[column]);
        let weights = weights(levels, values.filter(|v| !is_label || levels.contains(v)));
        forecasts
            .map(|forecast| summarise(column, levels, &weights, &moves, &forecast?.mean))
            .collect()
    };
    let by_column: Vec<_> = levels.par_iter().enumerate().map(of_column).collect();
    let mut effects: Vec<Vec<Effect>> = models.outcomes.iter().map(|_| Vec::new()).collect();
    for column in by_column {
        (effects.iter_mut().zip(column)).for_each(|(all, effect)| all.extend(effect));
    }
    for all in &mut effects {
        all.sort_by(|a, b| b.importance.total_cmp(&a.importance));
    }
    effects
}

/// Values of a column that were tried, since the model knows no others: the commonest choices, or
/// amounts spread over their range.
fn levels(space: &Space, column: usize, tried: &[Vec<f64>]) -> Vec<f64> {
    let values = tried.iter().map(|row| row[column]);
    let mut values: Vec<f64> = values.filter(|value| !value.is_nan()).collect();
    values.sort_by(f64::total_cmp);
    let mut runs: Vec<&[f64]> = values.chunk_by(|a, b| a == b).collect();
    let log = match space.columns()[column].kind {
        Kind::Label { .. } => {
            runs.sort_by_key(|run| std::cmp::Reverse(run.len()));
            return runs.iter().take(CHOICES).map(|run| run[0]).collect();
        }
        Kind::Number { log, .. } => log,
        Kind::Component { .. } => false,
    };
    if runs.len() <= AMOUNTS {
        return runs.iter().map(|run| run[0]).collect();
    }
    let place = |value: f64| if log { value.ln() } else { value };
    let (low, high) = (place(values[0]), place(values[values.len() - 1]));
    let spacing = (high - low) / (AMOUNTS - 1) as f64;
    let nearest = |step: usize| {
        let target = low + spacing * step as f64;
        let miss = |value: &f64| (place(*value) - target).abs();
        let near = values.iter().copied().filter(|v| miss(v) < spacing / 2.0);
        near.min_by(|a, b| miss(a).total_cmp(&miss(b)))
    };
    (0..AMOUNTS).filter_map(nearest).collect()
}

/// How many of the tried values lie nearest to each level. Unweighted, a component would seem
/// important merely because a recipe of nothing else is bad.
fn weights(levels: &[f64], tried: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut weights = vec![0.0; levels.len()];
    for value in tried.filter(|value| !value.is_nan()) {
        let miss = |level: usize| (levels[level] - value).abs();
        if let Some(level) = (0..levels.len()).min_by(|&a, &b| miss(a).total_cmp(&miss(b))) {
            weights[level] += 1.0;
        }
    }
    weights
}

/// The feasible row with this value in the column, if nothing else has to change but what follows
/// from it: the mixture's other components in proportion, and variables that a `when` switches.
fn moved(
    space: &Space,
    from: &[f64],
    column: usize,
    value: f64,
    rng: &mut ChaCha8Rng,
) -> Option<Vec<f64>> {
    if from[column].is_nan() {
        return None;
    }
    let mut row = from.to_vec();
    row[column] = value;
    if space.recipe(&row).is_some() {
        return Some(row);
    }
    let columns = space.columns();
    let mixture_of = |at: usize| match columns[at].kind {
        Kind::Component { mixture, .. } => Some(mixture),
        _ => None,
    };
    let is_fellow = |at: usize| mixture_of(at).is_some() && mixture_of(at) == mixture_of(column);
    let fellows: Vec<usize> =
        (0..row.len()).filter(|&at| at != column && is_fellow(at) && row[at] > 0.0).collect();
    let mut rest: f64 = fellows.iter().map(|&at| row[at]).sum();
    let mut room = rest + from[column] - value;
    for &at in &fellows {
        // Each takes its share of what is left, so that the rounded amounts still add up.
        let step = space.step(at);
        row[at] = (room * from[at] / rest / step).round().max(0.0) * step;
        (room, rest) = (room - row[at], rest - from[at]);
    }
    if let Some(recipe) = space.recipe(&row) {
        return Some(space.row(&recipe));
    }
    if fellows.is_empty() && !columns.iter().any(|column| column.conditional) {
        return None;
    }
    let found = space.row(&space.touch_up(&row, rng)?);
    let follows = |at: usize| match fellows.contains(&at) {
        // A trace may have to go, or rise to the least amount.
        true => {
            (found[at] - row[at]).abs() <= 0.05 * fellows.iter().map(|&at| from[at]).sum::<f64>()
        }
        false => found[at] == row[at] || at != column && (found[at].is_nan() || row[at].is_nan()),
    };
    (0..row.len()).all(follows).then_some(found)
}

fn summarise(
    column: usize,
    values: &[f64],
    weights: &[f64],
    moves: &[Move],
    predicted: &[f64],
) -> Option<Effect> {
    let mut by_base: BTreeMap<usize, Vec<(usize, f64)>> = BTreeMap::new();
    for (one, &y) in moves.iter().zip(predicted) {
        by_base.entry(one.base).or_default().push((one.level, y));
    }
    let curves: Vec<_> = by_base.into_values().collect();
    let variance = |curve: &Vec<(usize, f64)>| {
        let total: f64 = curve.iter().map(|&(level, _)| weights[level]).sum();
        let shares = || curve.iter().map(|&(level, y)| (weights[level] / total, y));
        let centre: f64 = shares().map(|(share, y)| share * y).sum();
        shares().map(|(share, y)| share * (y - centre).powi(2)).sum()
    };
    // Shifting a curve can take it where no prediction is, such as to a negative yield.
    let (least, most) = ends(predicted.iter().copied());
    let held = |y: f64| y.max(least).min(most);
    let levels = aligned(&curves, values.len()).into_iter().zip(values);
    let levels = levels.filter_map(|(heights, &value)| {
        let [low, _, high] = spread(heights.iter().copied())?;
        let (mean, spread) = (held(mean(heights)), (held(low), held(high)));
        Some(Level { value, mean, spread })
    });
    (!curves.is_empty()).then(|| Effect {
        column,
        importance: mean(curves.iter().map(variance)).sqrt(),
        levels: levels.collect(),
    })
}

/// By level, each curve's y − a(b), where the a(b) have a mean of 0. Fitted by alternating means.
fn aligned(curves: &[Vec<(usize, f64)>], levels: usize) -> Vec<Vec<f64>> {
    let mut effect = vec![0.0; levels];
    let mut heights = vec![Vec::new(); levels];
    for _ in 0..ROUNDS {
        let offset = |curve: &Vec<(usize, f64)>| mean(curve.iter().map(|&(l, y)| y - effect[l]));
        let offsets: Vec<f64> = curves.iter().map(offset).collect();
        let common = mean(offsets.iter().copied());
        heights.iter_mut().for_each(Vec::clear);
        for (curve, offset) in curves.iter().zip(offsets) {
            (curve.iter()).for_each(|&(level, y)| heights[level].push(y - offset + common));
        }
        effect = heights.iter().map(|at| mean(at.iter().copied())).collect();
    }
    heights
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_band_stays_among_the_predictions() {
        // One recipe falls from 40 to 0, and the other is always 0.
        let moves = [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(base, level)| Move {
            base,
            level,
            row: Vec::new(),
        });
        let effect =
            summarise(0, &[0.0, 1.0], &[1.0, 1.0], &moves, &[40.0, 0.0, 0.0, 0.0]).unwrap();
        assert_eq!(effect.levels[1].spread.0, 0.0);
    }

    #[test]
    fn holes_in_the_table_do_not_bend_the_effect() {
        // y = a + 1·level, and the good recipe may not go to the last level.
        let curves = [vec![(0, 100.0), (1, 101.0)], vec![(0, 0.0), (1, 1.0), (2, 2.0)]];
        let effect: Vec<f64> = aligned(&curves, 3).into_iter().map(mean).collect();
        for (level, expected) in [50.0, 51.0, 52.0].into_iter().enumerate() {
            assert!((effect[level] - expected).abs() < 1e-6, "{effect:?}");
        }
    }
}
