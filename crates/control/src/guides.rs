//! What is known beforehand, as columns that the prior mean is linear in.
//!
//! With gₘ for what each of M related sources expects and c for their mean, the prior is
//! w·c + Σ wₘ(gₘ − c), for w ~ N(slope, slope_sd²) and wₘ ~ N(0, spread²/M). A screen and a hunch
//! each have a slope of their own. Results correct them all.

use std::sync::Arc;

use nalgebra::DMatrix;
use rayon::prelude::*;
use surrogate::Layout;

use crate::statistics::mean;
use crate::{Evidence, Objective, Search, Source, Trust};

/// The mean and standard deviation of the slope along a screen, and along a hunch.
const SCREEN: (f64, f64) = (1.0, 0.5);
const HUNCH: (f64, f64) = (0.5, 0.4);
/// Beyond so many standard deviations, a source's opinion gains no more emphasis.
const EXTREME: f64 = 2.5;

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
    trust: Trust,
}

impl Guides {
    pub fn fit(search: &Search) -> Self {
        let Evidence { sources, hunches, .. } = search.evidence;
        sources.par_iter().for_each(|source| source.fit(search));
        let direction = |it: &Objective| {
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
            trust: search.strategy.trust,
            directions: search.objectives.iter().map(direction).collect(),
        }
    }

    /// What each guide expects of an objective at these rows; more means a higher result.
    pub fn opinions(&self, objective: usize, rows: &[&[f64]]) -> Vec<(&str, GuideKind, Vec<f64>)> {
        let Some(space) = &self.space else { return Vec::new() };
        let kind =
            |source: &Source| if source.is_screen { GuideKind::Screen } else { GuideKind::Related };
        let sources = self.sources.par_iter().filter_map(|it| {
            Some((
                &*it.name,
                kind(it),
                it.says(objective, rows, space.columns().len(), self.trust.recall)?,
            ))
        });
        let mut all: Vec<_> = sources.collect();
        let direction = self.directions[objective];
        for (name, rule) in self.hunches.iter().filter(|_| direction != 0.0) {
            all.push((
                name,
                GuideKind::Hunch,
                rows.iter().map(|row| direction * space.value(rule, row).unwrap_or(0.0)).collect(),
            ));
        }
        all
    }

    /// The features of these rows with the guides' columns behind them, which are added to the
    /// layout too.
    pub fn extend(
        &self,
        objective: usize,
        rows: &[&[f64]],
        x: &DMatrix<f64>,
        layout: &mut Layout,
    ) -> DMatrix<f64> {
        let (mut related, others): (Vec<_>, Vec<_>) =
            self.opinions(objective, rows).into_iter().partition(|it| it.1 == GuideKind::Related);
        related
            .iter_mut()
            .flat_map(|it| &mut it.2)
            .for_each(|it| *it = self.emphasised(objective, *it));
        let (count, before) = (related.len(), layout.width());
        let mut entries = x.as_slice().to_vec();
        let mut push = |values: &mut dyn Iterator<Item = f64>, (slope, sd): (f64, f64)| {
            entries.extend(values);
            layout.push_prior(slope, sd);
        };
        if count > 0 {
            let common =
                Vec::from_iter((0..rows.len()).map(|row| mean(related.iter().map(|it| it.2[row]))));
            push(&mut common.iter().copied(), (self.trust.slope, self.trust.slope_sd));
            for (.., values) in related.iter().filter(|_| count > 1) {
                let mut departures =
                    values.iter().zip(&common).map(|(value, common)| value - common);
                push(&mut departures, (0.0, self.trust.spread / (count as f64).sqrt()));
            }
        }
        for (_, kind, values) in others {
            push(&mut values.into_iter(), if kind == GuideKind::Screen { SCREEN } else { HUNCH });
        }
        DMatrix::from_vec(rows.len(), x.ncols() + layout.width() - before, entries)
    }

    /// We look for the best, so it matters more how good a source's good recipes are than how poor
    /// its poor ones.
    fn emphasised(&self, objective: usize, opinion: f64) -> f64 {
        let rate = self.trust.emphasis * self.directions[objective];
        if rate == 0.0 {
            opinion
        } else {
            (rate * opinion.clamp(-EXTREME, EXTREME)).exp_m1() / rate
        }
    }
}
