//! What is known beforehand, as columns that the prior mean is linear in.
//!
//! Each source is fitted once, on its own scale, and shrunk by how well it predicts itself. With μₘ for
//! M related sources and c for their mean, the prior is w·c + Σ wₘ(μₘ − c), for w ~ N(TRUST) and
//! wₘ ~ N(0, SPREAD²/M). A screen and a hunch each have a slope of their own. Results correct them all.

use std::sync::{Arc, OnceLock};

use nalgebra::DMatrix;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use surrogate::{Layout, Surrogate};

use crate::features::Features;
use crate::models::fit_outcome;
use crate::statistics::correlation;
use crate::{Evidence, Observation, Search, Strategy};

/// The mean and standard deviation of the slope along the related sources' mean, a screen, and a hunch.
const TRUST: (f64, f64) = (1.0, 1.0);
const SCREEN: (f64, f64) = (1.0, 0.5);
const HUNCH: (f64, f64) = (0.5, 0.4);
const SPREAD: f64 = 1.2;
/// A source whose held-out correlation r gives z = r·√n is shrunk by 1 − DOUBT/z².
const DOUBT: f64 = 3.0;
/// The share of a source's own miss that counts where it has measured the very recipe.
const RECALL: f64 = 0.6;
/// A screen that cannot predict itself still counts if r·√n with the full results is above this.
const AGREEMENT: f64 = 1.7;
/// A source with fewer results says nothing.
const FEWEST: usize = 5;

/// Results that were not measured as ours are.
pub struct Source {
    /// What the user calls it.
    pub name: String,
    /// Whether it is a cheaper measurement of our own recipes.
    pub is_screen: bool,
    /// In our columns, with a value for each of our objectives.
    pub results: Vec<Observation>,
    fitted: OnceLock<(Features, Vec<Option<Learned>>)>,
}

impl std::fmt::Debug for Source {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str(&self.name)
    }
}

struct Learned {
    surrogate: Surrogate,
    /// What its predictions are multiplied by.
    skill: f64,
    readings: FxHashMap<Vec<u64>, f64>,
}

fn key(row: &[f64], width: usize) -> Vec<u64> {
    row[..width].iter().map(|value| (value + 0.0).to_bits()).collect()
}

impl Source {
    /// It is fitted when it is first needed.
    pub fn new(name: String, is_screen: bool, results: Vec<Observation>) -> Arc<Self> {
        Arc::new(Self { name, is_screen, results, fitted: OnceLock::new() })
    }

    fn fit(&self, search: &Search) {
        let (width, ours) = (search.space.columns().len(), &search.evidence.results);
        let (columns, descriptors) =
            (search.space.columns().to_vec(), search.evidence.descriptors.clone());
        let evidence = &Evidence {
            columns,
            descriptors,
            results: self.results.clone(),
            ..Evidence::default()
        };
        let strategy =
            &Strategy { control: search.strategy.control.clone(), ..Strategy::default() };
        let (features, search) = (
            Features::new(search.space, evidence, strategy),
            Search { evidence, strategy, ..*search },
        );
        let learn = |at: usize| {
            let count = self.results.iter().filter(|result| !result.outcomes[at].is_nan()).count();
            let is_measured = count >= FEWEST && search.objectives[at].formula.is_none();
            let model = is_measured.then(|| {
                fit_outcome(&search, &features, &Guides::default(), at, |_| true).ok()
            })???;
            let (surrogate, known) =
                (model.surrogate, || model.results.iter().map(|&result| &self.results[result]));
            let scaled = Vec::from_iter(
                known().map(|it| surrogate.warp().apply(it.outcomes[at]).clamp(-4.0, 4.0)),
            );
            let held_out = surrogate.held_out().mean.iter().map(|&it| surrogate.warp().apply(it));
            let z = correlation(&Vec::from_iter(scaled.iter().copied().zip(held_out)))
                * (count as f64).sqrt();
            let skill = if z > 0.0 { (1.0 - DOUBT / (z * z)).max(0.0) } else { 0.0 };
            let readings: FxHashMap<_, _> =
                known().map(|it| key(&it.row, width)).zip(scaled).collect();
            let pairs = ours
                .iter()
                .filter_map(|it| Some((*readings.get(&key(&it.row, width))?, it.outcomes[at])));
            let pairs = Vec::from_iter(pairs.filter(|it| self.is_screen && !it.1.is_nan()));
            let agrees =
                pairs.len() >= 4 && correlation(&pairs) * (pairs.len() as f64).sqrt() > AGREEMENT;
            (skill > 0.0 || agrees).then_some(Learned { surrogate, skill, readings })
        };
        let learned = (0..search.objectives.len()).map(learn).collect();
        self.fitted.set((features, learned)).ok();
    }

    fn learned(&self, objective: usize) -> Option<(&Features, &Learned)> {
        self.fitted.get().and_then(|(features, all)| Some((features, all[objective].as_ref()?)))
    }

    fn says(&self, objective: usize, rows: &[&[f64]], width: usize) -> Option<Vec<f64>> {
        let (features, Learned { surrogate, skill, readings }) = self.learned(objective)?;
        let means = surrogate
            .means(&features.of_rows(rows))
            .into_iter()
            .map(|mean| skill * mean.clamp(-4.0, 4.0));
        let recalled = |(mean, row): (f64, &&[f64])| {
            readings.get(&key(row, width)).map_or(mean, |reading| mean + RECALL * (reading - mean))
        };
        Some(means.zip(rows).map(recalled).collect())
    }
}

/// What a guide is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "snake_case")]
pub enum GuideKind {
    /// Another campaign or sheet.
    Related,
    /// A cheaper fidelity.
    Screen,
    /// A rule that should do better.
    Hunch,
}

#[derive(Clone, Default)]
pub(crate) struct Guides {
    space: Option<ga::Space>,
    sources: Vec<Arc<Source>>,
    hunches: Vec<(String, ga::Expression)>,
    /// By objective: 1 to maximise, −1 to minimise, else 0.
    directions: Vec<f64>,
}

impl Guides {
    pub fn fit(search: &Search) -> Self {
        let Evidence { sources, hunches, .. } = search.evidence;
        sources
            .par_iter()
            .filter(|source| source.fitted.get().is_none())
            .for_each(|source| source.fit(search));
        let direction = |it: &crate::Objective| {
            it.gain(1.0)
                .zip(it.gain(-1.0))
                .filter(|(up, down)| *up == -down && it.formula.is_none())
                .map_or(0.0, |it| it.0)
        };
        let space = (sources.len() + hunches.len() > 0).then(|| search.space.clone());
        Self {
            space,
            sources: sources.clone(),
            hunches: hunches.clone(),
            directions: search.objectives.iter().map(direction).collect(),
        }
    }

    /// What each guide expects of an objective at these rows; more means a higher result.
    pub fn opinions(&self, objective: usize, rows: &[&[f64]]) -> Vec<(&str, GuideKind, Vec<f64>)> {
        let Some(space) = &self.space else { return Vec::new() };
        let kind =
            |source: &Source| if source.is_screen { GuideKind::Screen } else { GuideKind::Related };
        let sources = self.sources.par_iter().filter_map(|it| {
            Some((&*it.name, kind(it), it.says(objective, rows, space.columns().len())?))
        });
        let (mut all, direction) = (sources.collect::<Vec<_>>(), self.directions[objective]);
        for (name, rule) in self.hunches.iter().filter(|_| direction != 0.0) {
            all.push((
                name,
                GuideKind::Hunch,
                rows.iter().map(|row| direction * space.value(rule, row).unwrap_or(0.0)).collect(),
            ));
        }
        all
    }

    /// The features of these rows with the guides' columns behind them, which are added to the layout too.
    pub fn extend(
        &self,
        objective: usize,
        rows: &[&[f64]],
        x: &DMatrix<f64>,
        layout: &mut Layout,
    ) -> DMatrix<f64> {
        let (related, others): (Vec<_>, Vec<_>) =
            self.opinions(objective, rows).into_iter().partition(|it| it.1 == GuideKind::Related);
        let (count, mut entries, before) =
            (related.len() as f64, x.as_slice().to_vec(), layout.width());
        let mean = Vec::from_iter(
            (0..rows.len()).map(|row| related.iter().map(|it| it.2[row]).sum::<f64>() / count),
        );
        let mut push = |values: &mut dyn Iterator<Item = f64>, (slope, sd): (f64, f64)| {
            entries.extend(values);
            layout.push_prior(slope, sd);
        };
        if count > 0.0 {
            push(&mut mean.iter().copied(), TRUST);
        }
        for (.., values) in related.iter().filter(|_| count > 1.0) {
            push(
                &mut values.iter().zip(&mean).map(|(value, mean)| value - mean),
                (0.0, SPREAD / count.sqrt()),
            );
        }
        for (_, kind, values) in others {
            push(&mut values.into_iter(), if kind == GuideKind::Screen { SCREEN } else { HUNCH });
        }
        DMatrix::from_vec(rows.len(), x.ncols() + layout.width() - before, entries)
    }
}
