//! What each measured recipe is really worth.
//!
//! The estimate is the model's mean μ. Replicates with a mean m and a squared standard error e²
//! overrule a model that cannot follow them, by the James–Stein rule
//! μ + (m − μ)·max(0, 1 − 4e²/(m − μ)²).

use std::sync::Arc;

use control::{Evidence, Models, Observation, OutcomeModel, Role};
use rustc_hash::{FxHashMap, FxHashSet};

use super::statistics::{correlation, ends, evenly, mean};
use super::{Analysis, Replicates};
use crate::campaign::RowKey;

/// Past this many results, a sample of them is judged, which keeps `status` quick.
const MOST_RESULTS: usize = 1500;
/// That sample: so many leading recipes, and as many of the others.
const CONTENDERS: usize = 300;
/// With fewer recipes, or a held-out correlation under 3/√n, readings rank the recipes.
pub(crate) const FEWEST_RECIPES: usize = 10;
/// The share that a reading keeps of its lead over the estimate, up to the noise. It settles near
/// ties.
const CREDIT: f64 = 0.3;

/// A model may bend to one wild reading. So one that the others miss by z standard deviations, more
/// than this many, keeps only the share (STARTLING/z)⁴ of its effect on its own estimate.
const STARTLING: f64 = 3.5;
/// The wild reading also widens the model's error bars. So none counts as wider than this many
/// times the miss that nine results in ten stay under.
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

    /// The same, or nothing for a value that is missing.
    pub fn exact_if_known(value: f64) -> Option<Self> {
        (!value.is_nan()).then(|| Self::exact(value))
    }

    /// Draws it back to what the other results expect, if its one reading misses that by `surprise`
    /// standard deviations.
    fn discount(&mut self, expected: f64, surprise: f64) {
        let kept = (STARTLING / surprise).powi(4).min(1.0);
        let lead = self.value - expected;
        self.is_startling = kept < 0.5;
        self.error = self.error.max((kept * (1.0 - kept)).sqrt() * lead.abs());
        self.value -= (1.0 - kept) * lead;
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
                self.thin_out(&mut evidence);
            }
            evidence
        })
    }

    /// Keeps the leading recipes' results and an even sample of the rest.
    fn thin_out(&self, evidence: &mut Evidence) {
        let leaders = self.ranked(false, |recipe, at| Some(self.recipes[recipe].means[at]));
        let count = if self.is_front() { leaders.len() } else { leaders.len().min(CONTENDERS) };
        let contenders = evenly(&leaders[..count], CONTENDERS);
        let contenders = FxHashSet::from_iter(contenders.map(|&at| RowKey(&self.recipes[at].row)));
        let step = evidence.results.len() / CONTENDERS;
        for (place, result) in std::mem::take(&mut evidence.results).into_iter().enumerate() {
            let is_kept = place % step == 0
                || evidence.results.len() < MOST_RESULTS
                    && contenders.contains(&RowKey(&self.conditions.recipe(&result.row)));
            if is_kept {
                evidence.results.push(result);
            } else {
                evidence.barred.push(result.row);
            }
        }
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
            if analysis.objectives[at].role == Role::Exact {
                let exact = |recipe: &Replicates| Estimate::exact_if_known(recipe.means[at]);
                return analysis.recipes.iter().map(exact).collect();
            }
            let model = models.as_deref().and_then(|it| Some((it, it.outcomes[at].as_ref()?)));
            estimates(analysis, at, model)
        };
        Self { estimates: (0..analysis.objectives.len()).map(of).collect(), models }
    }
}

fn variance(values: &[f64]) -> f64 {
    let centre = mean(values.iter().copied());
    values.iter().map(|value| (value - centre).powi(2)).sum::<f64>() / (values.len() as f64 - 1.0)
}

/// The variance within recipes on this scale, each recipe weighted by its degrees of freedom.
fn pooled_variance(readings: &[Option<&Vec<f64>>], scale: impl Fn(f64) -> f64) -> Option<f64> {
    let repeated = readings.iter().flatten().filter(|values| values.len() > 1);
    let terms = repeated.flat_map(|values| {
        let scaled = Vec::from_iter(values.iter().map(|&it| scale(it)));
        std::iter::repeat_n(variance(&scaled), values.len() - 1)
    });
    Some(mean(terms)).filter(|it| !it.is_nan())
}

/// Each recipe's readings of one outcome. Of a swept recipe, one whole sweep gives one reading.
fn readings_by_recipe<'a>(
    analysis: &Analysis,
    at: usize,
    results: impl Iterator<Item = (RowKey<'a>, &'a Observation)>,
    corrected: impl Fn(&Observation) -> f64,
) -> FxHashMap<RowKey<'a>, Vec<f64>> {
    let sweep = analysis.conditions.sweep.as_ref();
    let width = sweep.map_or(1, |(_, levels)| levels.len());
    // By recipe and level of the sweep, a value for each making.
    let mut curves = FxHashMap::<RowKey, Vec<Vec<f64>>>::default();
    for (recipe, result) in results {
        let curve = curves.entry(recipe).or_insert_with(|| vec![Vec::new(); width]);
        let level = sweep.map_or(Some(0), |(column, levels)| {
            levels.iter().position(|level| *level == result.row[*column])
        });
        if let Some(level) = level {
            curve[level].push(corrected(result));
        }
    }
    let readings = |curve: Vec<Vec<f64>>| {
        let reading = |making: usize| {
            let values = curve.iter().map(|level| level.get(making).copied().unwrap_or(f64::NAN));
            super::over_sweep(&analysis.objectives[at], &Vec::from_iter(values))
        };
        let makings = curve.iter().map(Vec::len).max().unwrap_or(0);
        Vec::from_iter((0..makings).map(reading).filter(|it| !it.is_nan()))
    };
    let all = curves.into_iter().map(|(recipe, curve)| (recipe, readings(curve)));
    all.filter(|(_, readings)| !readings.is_empty()).collect()
}

/// What the readings alone say of each recipe.
fn from_readings(
    analysis: &Analysis,
    at: usize,
    readings: &[Option<&Vec<f64>>],
) -> Vec<Option<Estimate>> {
    let all = Vec::from_iter(readings.iter().flatten().copied().flatten().copied());
    let most_noise = if all.len() > 2 { variance(&all).sqrt() } else { f64::MAX };
    let noise = pooled_variance(readings, |it| it).map_or(most_noise, f64::sqrt);
    let estimate = |(recipe, values): (&Replicates, &Option<&Vec<f64>>)| {
        let reading = values.map_or(recipe.means[at], |values| mean(values.iter().copied()));
        let error = noise / (recipe.makings().count() as f64).sqrt();
        Some(Estimate { noise, most_noise, error, ..Estimate::exact_if_known(reading)? })
    };
    analysis.recipes.iter().zip(readings).map(estimate).collect()
}

/// How a model fares on held-out results, on its own scale.
struct Misses {
    correlation: f64,
    /// The root mean square.
    typical: f64,
    /// The widest that an error bar counts as.
    widest: f64,
}

impl Misses {
    /// `measured` has a value for each of the model's results.
    fn of(model: &OutcomeModel, measured: impl Iterator<Item = f64>) -> Self {
        let scale = |value| model.surrogate.warp().apply(value);
        let predicted = || model.surrogate.held_out().mean.iter().map(|&it| scale(it));
        let (low, high) = ends(predicted());
        let measured = measured.map(|value| scale(value).clamp(low - 5.0, high + 5.0));
        let pairs = Vec::from_iter(measured.zip(predicted()));
        let sizes = pairs.iter().map(|(a, b)| (a - b).abs());
        let ninth_decile = control::statistics::quantiles(sizes, [0.9]);
        Self {
            correlation: correlation(&pairs),
            typical: mean(pairs.iter().map(|(a, b)| (a - b).powi(2))).sqrt(),
            widest: ninth_decile.map_or(f64::MAX, |[miss]| WIDEST * miss.max(1e-9)),
        }
    }
}

/// By recipe, what is believed of an outcome that is not exact.
fn estimates(
    analysis: &Analysis,
    at: usize,
    model: Option<(&Models, &OutcomeModel)>,
) -> Vec<Option<Estimate>> {
    let drift = model.and_then(|(_, model)| model.surrogate.drift());
    let corrected = |it: &Observation| {
        drift.map_or(it.outcomes[at], |drift| drift.corrected(it.outcomes[at], it.block))
    };
    let all = &analysis.evidence().results;
    let results = || all.iter().filter(|it| !it.failed && !it.outcomes[at].is_nan());
    let recipes = Vec::from_iter(results().map(|result| analysis.conditions.recipe(&result.row)));
    let keyed = recipes.iter().map(|recipe| RowKey(recipe)).zip(results());
    let judged = readings_by_recipe(analysis, at, keyed, corrected);
    let rows = || analysis.recipes.iter().map(|recipe| &recipe.row[..]);
    let readings = Vec::from_iter(rows().map(|row| judged.get(&RowKey(row))));
    let mut estimates = from_readings(analysis, at, &readings);
    let Some((models, model)) = model.filter(|_| judged.len() >= FEWEST_RECIPES) else {
        return estimates;
    };

    let surrogate = &model.surrogate;
    let scale = |value| surrogate.warp().apply(value);
    let misses = Misses::of(model, model.results.iter().map(|&result| corrected(&all[result])));
    let is_believed = misses.correlation * (judged.len() as f64).sqrt() > 3.0;
    // By recipe, the mean and standard deviation that the other results predict of it.
    let mut held_out = FxHashMap::default();
    if analysis.conditions.sweep.is_none() && analysis.objectives[at].formula.is_none() {
        let forecast = surrogate.held_out();
        for (row, &result) in model.results.iter().enumerate() {
            held_out.insert(RowKey(&all[result].row), (forecast.mean[row], forecast.sd[row]));
        }
    }
    let known = rows().zip(&readings).filter(|(_, values)| values.is_some()).map(|(row, _)| row);
    let mut beliefs = models.beliefs(&Vec::from_iter(known)).swap_remove(at).into_iter().flatten();
    let pooled = pooled_variance(&readings, scale);

    for ((estimate, values), row) in estimates.iter_mut().zip(readings).zip(rows()) {
        let Some(estimate) = estimate else { continue };
        let Some((values, belief)) = values.and_then(|values| Some((values, beliefs.next()?)))
        else {
            estimate.standing = estimate.standing.filter(|_| !is_believed);
            continue;
        };
        let count = values.len() as f64;
        let values = Vec::from_iter(values.iter().map(|&it| scale(it)));
        // In the James–Stein rule, `gap` is m − μ and `pull` is its factor.
        let gap = mean(values.iter().copied()) - belief.mean;
        let (mut squared_error, mut pull) = (0.0, 0.0);
        if let Some(pooled) = pooled.filter(|_| count > 1.0) {
            squared_error = pooled.max(variance(&values)) / count;
            pull = (1.0 - 4.0 * squared_error / (gap * gap)).max(0.0);
        }
        let (centre, noise) = (belief.mean + pull * gap, belief.noise_variance.sqrt());
        let width = |sd: f64| {
            0.5 * (surrogate.warp().undo(centre + sd) - surrogate.warp().undo(centre - sd))
        };
        let predicted = surrogate.forecast(belief.mean, belief.variance + belief.noise_variance).0;
        estimate.value = predicted + pull * (estimate.reading - predicted);
        estimate.error = width((1.0 - pull) * belief.variance.sqrt() + pull * squared_error.sqrt());
        estimate.noise = width(noise);
        estimate.most_noise = width(misses.typical.max(noise));
        if !is_believed {
            continue;
        }
        if let Some(&(expected, sd)) = held_out.get(&RowKey(row)).filter(|_| count == 1.0) {
            let middle = scale(expected);
            let bar = (scale(expected + sd) - middle).max(middle - scale(expected - sd));
            estimate
                .discount(expected, (scale(estimate.reading) - middle) / bar.min(misses.widest));
        }
        let reach = 2.0 * estimate.noise / count.sqrt();
        let lead = (estimate.reading - estimate.value).clamp(-reach, reach);
        estimate.standing = Some(estimate.value + CREDIT * lead);
    }
    estimates
}
