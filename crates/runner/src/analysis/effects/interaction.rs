//! Two columns whose effects do not add up.

use control::Models;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use super::{Effect, aligned, moved};
use crate::analysis::statistics::mean;
use crate::campaign::Campaign;

/// The predictions over two columns, with all else as in one recipe.
pub struct Interaction {
    pub columns: [usize; 2],
    pub levels: [Vec<f64>; 2],
    /// By level of the first column, then of the second; `None` where that would break a rule.
    pub predicted: Vec<Vec<Option<f64>>>,
    /// The root mean square of what the two effects, added, leave unexplained.
    pub strength: f64,
}

/// Among the most important amounts, the pair that acts least like a sum around this recipe.
pub fn interaction(
    campaign: &Campaign,
    models: &Models,
    objective: usize,
    effects: &[Effect],
    centre: &[f64],
) -> Option<Interaction> {
    let (space, rng) = (&campaign.settings().space, &mut ChaCha8Rng::seed_from_u64(0));
    let centre = space.row(&space.nearest(centre, rng)?);
    let amounts = effects
        .iter()
        .filter(|it| it.levels.len() > 1 && space.columns()[it.column].choices().is_empty());
    let amounts = Vec::from_iter(amounts.take(5));
    let pairs = (0..amounts.len()).flat_map(|a| (0..a).map(move |b| [b, a]));
    let of_pair = |pair: [usize; 2]| {
        let pair = pair.map(|at| amounts[at]);
        let columns = pair.map(|it| it.column);
        let levels = pair.map(|it| Vec::from_iter(it.levels.iter().map(|level| level.value)));
        let line = |&first: &f64| {
            let from = moved(space, &centre, columns[0], first, rng);
            let cell = |&second: &f64| {
                let row = moved(space, from.as_ref()?, columns[1], second, rng)?;
                (row[columns[0]] == first).then(|| campaign.history().widen(row))
            };
            let rows = Vec::from_iter(levels[1].iter().map(cell));
            predict_feasible(models, objective, &rows)
        };
        let predicted = levels[0].iter().map(line).collect::<Option<Vec<_>>>()?;
        let misses = squared_misses(&predicted, levels[1].len());
        let is_full = 2 * misses.len() > levels[0].len() * levels[1].len();
        is_full.then(|| Interaction { columns, levels, predicted, strength: mean(misses).sqrt() })
    };
    pairs.filter_map(of_pair).max_by(|a, b| a.strength.total_cmp(&b.strength))
}

/// The prediction for each row that there is; `None` if the objective has no model.
fn predict_feasible(
    models: &Models,
    objective: usize,
    rows: &[Option<Vec<f64>>],
) -> Option<Vec<Option<f64>>> {
    let feasible = Vec::from_iter(rows.iter().flatten().cloned());
    let mut means = models.predict(&feasible).swap_remove(objective)?.mean.into_iter();
    Some(rows.iter().map(|row| row.as_ref().and_then(|_| means.next())).collect())
}

/// For each filled cell of a table, the square of what the additive fit leaves of it.
fn squared_misses(table: &[Vec<Option<f64>>], width: usize) -> Vec<f64> {
    let curve = |line: &Vec<Option<f64>>| {
        Vec::from_iter(line.iter().enumerate().filter_map(|(at, y)| Some((at, (*y)?))))
    };
    let curves = Vec::from_iter(table.iter().map(curve).filter(|curve| !curve.is_empty()));
    let mut misses = Vec::new();
    for heights in aligned(&curves, width) {
        let effect = mean(heights.iter().copied());
        misses.extend(heights.iter().map(|y| (y - effect).powi(2)));
    }
    misses
}
