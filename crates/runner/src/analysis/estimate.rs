//! What each measured recipe is really worth.
//!
//! The estimate is the model's mean μ. Replicates with a mean m and a squared standard error e²
//! overrule a model that cannot follow them, by the James–Stein rule μ + (m − μ)·max(0, 1 − 4e²/(m − μ)²).

use std::sync::Arc;

use control::statistics::mean;
use control::{Evidence, Models, Observation, OutcomeModel};
use rustc_hash::FxHashMap;

use super::Analysis;
use super::statistics::evenly;
use crate::campaign::RowKey;

/// Past this many results, a sample of them is judged, which keeps `status` quick.
const MOST_RESULTS: usize = 1500;
/// That sample: so many leading recipes, and as many of the others.
const CONTENDERS: usize = 300;
/// With fewer recipes, or a held-out correlation under 3/√n, readings rank the recipes.
pub(crate) const FEWEST_RECIPES: usize = 10;
/// The share that a reading keeps of its lead over the estimate, up to the noise. It settles near ties.
const CREDIT: f64 = 0.3;

/// A model may bend to one wild reading. So one that the others miss by z standard deviations, more
/// than this many, keeps only the share (STARTLING/z)⁴ of its effect on its own estimate.
const STARTLING: f64 = 3.5;
/// The wild reading also widens the model's error bars. So none counts as wider than this many times
/// the miss that nine results in ten stay under.
const WIDEST: f64 = 1.2;

/// One outcome of one recipe, in its own units.
#[derive(Clone, Copy)]
pub(crate) struct Estimate {
    /// The mean of its readings, corrected for drift.
    pub reading: f64,
    /// What it is believed to be, and the standard error of that.
    pub value: f64,
    pub error: f64,
    /// The standard deviation of one reading.
    pub noise: f64,
    /// The same at worst: all that cannot be predicted is taken for noise.
    pub most_noise: f64,
    /// What it is ranked by; `None` if it is no contender.
    pub standing: Option<f64>,
    /// Whether it rests on one reading that the other results speak against.
    pub is_startling: bool,
}

impl Estimate {
    pub fn exact(value: f64) -> Self {
        Self {
            reading: value,
            value,
            error: 0.0,
            noise: 0.0,
            most_noise: 0.0,
            standing: Some(value),
            is_startling: false,
        }
    }
}

pub(super) struct Beliefs {
    pub models: Option<Arc<Models>>,
    /// By objective and recipe.
    pub estimates: Vec<Vec<Option<Estimate>>>,
}

impl Analysis<'_> {
    /// The results that are judged. The others are only barred.
    pub(super) fn evidence(&self) -> &Evidence {
        self.evidence.get_or_init(|| {
            let mut evidence = self.campaign.evidence();
            if evidence.results.len() > MOST_RESULTS {
                let leaders = self.ranked(false, |recipe, at| Some(self.recipes[recipe].means[at]));
                let count =
                    if self.is_front() { leaders.len() } else { leaders.len().min(CONTENDERS) };
                let rows =
                    evenly(&leaders[..count], CONTENDERS).map(|&at| RowKey(&self.recipes[at].row));
                let (rows, step) =
                    (rustc_hash::FxHashSet::from_iter(rows), evidence.results.len() / CONTENDERS);
                for (place, result) in std::mem::take(&mut evidence.results).into_iter().enumerate()
                {
                    match place % step == 0
                        || evidence.results.len() < MOST_RESULTS
                            && rows.contains(&RowKey(&self.conditions.recipe(&result.row)))
                    {
                        true => evidence.results.push(result),
                        false => evidence.barred.push(result.row),
                    }
                }
            }
            evidence
        })
    }
}

impl Beliefs {
    pub fn of(analysis: &Analysis) -> Self {
        let (campaign, evidence) = (analysis.campaign, analysis.evidence());
        let answered = campaign.history().records().iter().filter(|it| it.is_result());
        let models = match answered.count() > MOST_RESULTS {
            true => campaign.search(evidence).fit().ok().map(Arc::new),
            false => campaign.models().ok().cloned(),
        };
        let of = |at: usize| {
            let model = models
                .as_deref()
                .filter(|_| analysis.objectives[at].role != control::Role::Exact)
                .and_then(|models| Some((models, models.outcomes[at].as_ref()?)));
            estimates(analysis, at, model)
        };
        Self { estimates: (0..analysis.objectives.len()).map(of).collect(), models }
    }
}

fn variance(values: &[f64]) -> f64 {
    let centre = mean(values.iter().copied());
    values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (values.len() as f64 - 1.0)
}

fn estimates(
    analysis: &Analysis,
    at: usize,
    model: Option<(&Models, &OutcomeModel)>,
) -> Vec<Option<Estimate>> {
    let drift = model.and_then(|(_, model)| model.surrogate.drift());
    let corrected = |it: &Observation| {
        drift.map_or(it.outcomes[at], |drift| drift.corrected(it.outcomes[at], it.block))
    };
    let results = Vec::from_iter(
        analysis.evidence().results.iter().filter(|it| !it.failed && !it.outcomes[at].is_nan()),
    );
    let recipes =
        Vec::from_iter(results.iter().map(|result| analysis.conditions.recipe(&result.row)));
    let (sweep, mut curves) =
        (analysis.conditions.sweep.as_ref(), FxHashMap::<RowKey, Vec<Vec<f64>>>::default());
    for (result, recipe) in results.iter().zip(&recipes) {
        let curve = curves
            .entry(RowKey(recipe))
            .or_insert_with(|| vec![Vec::new(); sweep.map_or(1, |it| it.1.len())]);
        let level = sweep.map_or(Some(0), |(column, levels)| {
            levels.iter().position(|level| *level == result.row[*column])
        });
        level.into_iter().for_each(|level| curve[level].push(corrected(result)));
    }
    // A reading of a recipe is what one whole sweep of it comes to.
    let joined = |curve: Vec<Vec<f64>>| {
        let sweeps = (0..curve.iter().map(Vec::len).max().unwrap_or(0)).map(|making| {
            Vec::from_iter(curve.iter().map(|it| it.get(making).copied().unwrap_or(f64::NAN)))
        });
        Vec::from_iter(
            sweeps
                .map(|values| {
                    mean(
                        analysis.objectives[at]
                            .counting(&values)
                            .into_iter()
                            .map(|place| values[place]),
                    )
                })
                .filter(|it| !it.is_nan()),
        )
    };
    let judged = FxHashMap::from_iter(
        curves.into_iter().map(|(row, curve)| (row, joined(curve))).filter(|it| !it.1.is_empty()),
    );
    let rows = || analysis.recipes.iter().map(|recipe| &recipe.row[..]);
    let readings: Vec<Option<&Vec<f64>>> = rows().map(|row| judged.get(&RowKey(row))).collect();
    let pooled = |scale: &dyn Fn(f64) -> f64| {
        let repeated = readings.iter().flatten().filter(|values| values.len() > 1);
        let terms = repeated.flat_map(|values| {
            vec![variance(&Vec::from_iter(values.iter().map(|&it| scale(it)))); values.len() - 1]
        });
        Some(mean(terms)).filter(|it| !it.is_nan())
    };
    let all = Vec::from_iter(readings.iter().flatten().copied().flatten().copied());
    let most_noise = if all.len() > 2 { variance(&all).sqrt() } else { f64::MAX };
    let noise = pooled(&|it| it).map_or(most_noise, f64::sqrt);
    let plain = |(recipe, values): (&super::Replicates, &Option<&Vec<f64>>)| {
        let reading = values.map_or(recipe.means[at], |values| mean(values.iter().copied()));
        let error = noise / (recipe.makings().count() as f64).sqrt();
        (!reading.is_nan()).then_some(Estimate {
            noise,
            most_noise,
            error,
            ..Estimate::exact(reading)
        })
    };
    if analysis.objectives[at].role == control::Role::Exact {
        return analysis
            .recipes
            .iter()
            .map(|it| Some(Estimate::exact(it.means[at])).filter(|it| !it.value.is_nan()))
            .collect();
    }
    let mut estimates: Vec<_> = analysis.recipes.iter().zip(&readings).map(plain).collect();
    let Some((models, OutcomeModel { surrogate, results, .. })) =
        model.filter(|_| judged.len() >= FEWEST_RECIPES)
    else {
        return estimates;
    };
    let scale = |value| surrogate.warp().apply(value);
    let (low, high) =
        control::statistics::ends(surrogate.held_out().mean.iter().map(|&it| scale(it)));
    let measured = results.iter().map(|&result| {
        scale(corrected(&analysis.evidence().results[result])).clamp(low - 5.0, high + 5.0)
    });
    let pairs = Vec::from_iter(measured.zip(surrogate.held_out().mean.iter().map(|&it| scale(it))));
    let is_believed = super::statistics::correlation(&pairs) * (judged.len() as f64).sqrt() > 3.0;
    let miss = mean(pairs.iter().map(|(a, b)| (a - b).powi(2))).sqrt();
    let widest = control::statistics::quantiles(pairs.iter().map(|(a, b)| (a - b).abs()), [0.9])
        .map_or(f64::MAX, |[miss]| WIDEST * miss.max(1e-9));
    let unseen = results
        .iter()
        .enumerate()
        .filter(|_| sweep.is_none() && analysis.objectives[at].formula.is_none());
    let unseen = FxHashMap::from_iter(unseen.map(|(row, &result)| {
        (
            RowKey(&analysis.evidence().results[result].row),
            (surrogate.held_out().mean[row], surrogate.held_out().sd[row]),
        )
    }));
    let known = Vec::from_iter(
        rows().zip(&readings).filter(|(_, values)| values.is_some()).map(|(row, _)| row),
    );
    let (mut beliefs, pooled) =
        (models.beliefs(&known).swap_remove(at).into_iter().flatten(), pooled(&scale));
    for (estimate, (values, row)) in estimates
        .iter_mut()
        .zip(readings.into_iter().zip(rows()))
        .filter_map(|(it, rest)| Some((it.as_mut()?, rest)))
    {
        let Some((values, belief)) = values.and_then(|values| Some((values, beliefs.next()?)))
        else {
            estimate.standing = estimate.standing.filter(|_| !is_believed);
            continue;
        };
        let (count, values) =
            (values.len() as f64, Vec::from_iter(values.iter().map(|&it| scale(it))));
        let (gap, mut pull, mut own) = (mean(values.iter().copied()) - belief.mean, 0.0, 0.0);
        if let Some(pooled) = pooled.filter(|_| count > 1.0) {
            own = pooled.max(variance(&values)) / count;
            pull = (1.0 - 4.0 * own / (gap * gap)).max(0.0);
        }
        let (centre, noise) = (belief.mean + pull * gap, belief.noise_variance.sqrt());
        let width = |sd: f64| {
            0.5 * (surrogate.warp().undo(centre + sd) - surrogate.warp().undo(centre - sd))
        };
        let predicted = surrogate.forecast(belief.mean, belief.variance + belief.noise_variance).0;
        estimate.value = predicted + pull * (estimate.reading - predicted);
        estimate.error = width((1.0 - pull) * belief.variance.sqrt() + pull * own.sqrt());
        (estimate.noise, estimate.most_noise) = (width(noise), width(miss.max(noise)));
        if is_believed {
            if let Some(&(expected, sd)) = unseen.get(&RowKey(row)).filter(|_| count == 1.0) {
                let surprise = (scale(estimate.reading) - scale(expected))
                    / (scale(expected + sd) - scale(expected))
                        .max(scale(expected) - scale(expected - sd))
                        .min(widest);
                let kept = (STARTLING / surprise).powi(4).min(1.0);
                estimate.is_startling = kept < 0.5;
                estimate.error = estimate
                    .error
                    .max((kept * (1.0 - kept)).sqrt() * (estimate.value - expected).abs());
                estimate.value -= (1.0 - kept) * (estimate.value - expected);
            }
            let reach = 2.0 * estimate.noise / count.sqrt();
            estimate.standing = Some(
                estimate.value + CREDIT * (estimate.reading - estimate.value).clamp(-reach, reach),
            );
        }
    }
    estimates
}
