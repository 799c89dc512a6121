//! Knuth's estimate of a search tree: one over the chance of a random path to a feasible point,
//! averaged over paths, is the number of points. Paths are steered to where most points lie.
//!
//! A random path seldom meets several equalities. They are then widened to bands, and the count is
//! divided by the number of sums in each band.

use std::sync::Arc;

use rand::Rng;
use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;

use super::region::Region;
use crate::Space;
use crate::space::formula::{Formula, Linear};
use crate::space::mixture::Mixture;

/// Paths are drawn until there are this many, or this many terms have been read.
const MOST_DIVES: usize = 2_000;
const WORK: usize = 30_000_000;
const FEWEST_DIVES: usize = 20;
/// An estimate is sound if it rests on this many paths.
const ENOUGH: usize = 10;
/// Half the width of a band, as a share of what its largest term can change.
const BANDS: [f64; 3] = [0.003, 0.03, 0.3];
/// The recipes from which [`Space::estimate_by_sample`] judges.
const SAMPLE: usize = 32;
/// A side with less than this chance is not tried unless it is drawn.
const RARE: f64 = 0.01;

#[derive(Clone, Copy)]
pub(super) struct Estimate {
    /// The decimal logarithm of the number of points.
    pub log10: f64,
    /// The paths that reached a point.
    arrivals: usize,
    /// Whether many paths carry its weight. If few do, it is mostly too low.
    pub is_sound: bool,
}

impl Space {
    /// The space with each equality widened to a band, and by column log₁₀ of the number of sums in
    /// the bands that begin with it. Only a [`Region`] may read it.
    fn widened(&self, share: f64) -> (Space, Vec<f64>) {
        let (mut wide, mut sums) = (self.clone(), vec![0.0; self.grids.len()]);
        for formula in &mut wide.formulas {
            if let Formula::Linear(linear) = formula
                && linear.is_equality
                && linear.exact.is_none()
            {
                let swings = linear.terms.iter().map(|term| {
                    let limits = &self.limits[term.column];
                    (term.at(&self.grids, limits.high) - term.at(&self.grids, limits.away)).abs()
                });
                let reach = (share * swings.fold(0.0, f64::max)).floor();
                sums[linear.terms[0].column] += (2.0 * reach + 1.0).log10();
                *linear = Arc::new(Linear { noise: reach + 0.5, ..Linear::clone(linear) });
            }
        }
        (wide, sums)
    }

    /// An estimate for each group, from the narrowest bands in which enough paths reach a point.
    pub(super) fn estimates(
        &self,
        groups: &[&Vec<usize>],
        rng: &mut impl Rng,
    ) -> Vec<Option<Estimate>> {
        let mut estimates: Vec<Option<Estimate>> = vec![None; groups.len()];
        let is_open = |estimate: &Option<Estimate>| {
            estimate.is_none_or(|estimate| estimate.arrivals < ENOUGH)
        };
        for share in [0.0].into_iter().chain(BANDS) {
            if !estimates.iter().any(is_open) {
                break;
            }
            let (wide, sums) = self.widened(share);
            let Some(mut region) = Region::whole(&wide) else { break };
            for (group, estimate) in groups.iter().zip(&mut estimates) {
                let sums: f64 = group.iter().map(|&column| sums[column]).sum();
                if is_open(estimate)
                    && (share == 0.0 || sums > 0.0)
                    && let Some(new) = region.estimate(group, rng)
                    && estimate.is_none_or(|old| new.arrivals > old.arrivals)
                {
                    *estimate = Some(Estimate { log10: new.log10 - sums, ..new });
                }
            }
        }
        estimates
    }

    /// A rough figure from below for some groups' columns: the larger of what one polyhedron holds
    /// and what repeats suggest, since m draws from N points repeat about m²/2N times.
    pub(super) fn estimate_by_sample(&self, columns: &[usize], rng: &mut impl Rng) -> f64 {
        let mut sample = self.sample_flat(SAMPLE, rng).unwrap_or_default();
        sample.sort_by_cached_key(|recipe| self.free_columns(&recipe.0).len());
        let distinct: FxHashSet<Vec<i64>> = sample
            .iter()
            .map(|recipe| columns.iter().map(|&column| recipe.0[column]).collect())
            .collect();
        let by_repeats = sample.len().pow(2) / (2 * (sample.len() - distinct.len() + 1));
        let measured = (WORK / 1000 / self.ties.weight).clamp(1, SAMPLE / 4);
        let by_extent = sample
            .iter()
            .rev()
            .take(measured)
            .map(|recipe| self.log10_extent(columns, &recipe.0, rng));
        by_extent.fold((by_repeats.min(distinct.len().pow(2)).max(1) as f64).log10(), f64::max)
    }
}

impl Region<'_> {
    /// `None` if every path is a dead end.
    fn estimate(&mut self, group: &[usize], rng: &mut impl Rng) -> Option<Estimate> {
        let (deadline, mut dives, mut found) = (self.work.get() + WORK / self.crowd, 0, Vec::new());
        while dives < FEWEST_DIVES.max(MOST_DIVES / self.crowd) && self.work.get() < deadline {
            found.extend(self.dive(group, rng));
            dives += 1;
        }
        let largest = found.iter().copied().reduce(f64::max)?;
        let sum: f64 = found.iter().map(|log10| 10f64.powf(log10 - largest)).sum();
        let log10 = largest + (sum / dives as f64).log10();
        // The sum counts paths in units of the heaviest.
        Some(Estimate {
            log10,
            arrivals: found.len(),
            is_sound: sum >= 2.0 && found.len() >= ENOUGH,
        })
    }

    /// log₁₀ of one over the chance of a random path,
    /// or `None` at a dead end or if it takes too long.
    pub(super) fn dive(&mut self, group: &[usize], rng: &mut impl Rng) -> Option<f64> {
        let start = self.mark();
        let mut order = group.to_vec();
        order.shuffle(rng);
        let deadline = self.work.get() + WORK / self.crowd;
        let mut stages = [true, false]
            .into_iter()
            .flat_map(|is_discrete| order.iter().map(move |&column| (is_discrete, column)));
        let log10 = stages.try_fold(0.0, |log10, (is_discrete, column)| {
            let drawn = if is_discrete {
                self.draw_presence(column, rng)
            } else {
                self.draw_step(column, rng)
            };
            drawn.filter(|_| self.work.get() < deadline).map(|drawn| log10 + drawn)
        });
        self.restore(start);
        log10
    }

    fn draw_presence(&mut self, column: usize, rng: &mut impl Rng) -> Option<f64> {
        if !self.is_undecided(column) {
            return Some(0.0);
        }
        let (away, high) = self.spans[column];
        let chance = self.space.ties.mixture[column].map_or(0.5, |index| {
            let spans = &self.spans[self.space.mixtures[index].columns.clone()];
            let present = spans.iter().filter(|span| span.0 > 0).count() as f64;
            let undecided = spans.iter().filter(|span| span.0 == 0 && span.1 > 0).count() as f64;
            ((self.aims[index] as f64 - present) / undecided)
                .clamp(0.2 / undecided, 1.0 - 0.2 / undecided)
        });
        let mut sides = [((away + 1, high), chance), ((away, away), 1.0 - chance)];
        if !rng.random_bool(chance) {
            sides.reverse();
        }
        // A side that is plainly empty makes the other certain. A rare side is not tried ahead, as
        // filling a mixture's last place has consequences for every rule;
        // if it fails, so does the path.
        let [(chosen, chance), (other, other_chance)] = sides;
        let mark = self.mark();
        let has_other = other_chance < RARE || self.decide(column, other.0, other.1);
        self.restore(mark);
        if self.decide(column, chosen.0, chosen.1) {
            return Some(if has_other { -chance.log10() } else { 0.0 });
        }
        self.restore(mark);
        (chance >= RARE && self.decide(column, other.0, other.1)).then_some(0.0)
    }

    /// Draws as if `power` columns shared some room evenly: P(at least x) ∝ (room − x)^power.
    fn draw_step(&mut self, column: usize, rng: &mut impl Rng) -> Option<f64> {
        let (low, high) = self.spans[column];
        if low == high {
            return Some(0.0);
        }
        let (power, room) = self.crowding(column);
        let end = room.max((high - low) as f64) + (power + 1.0) / 2.0;
        let tail = |offset: i64| (1.0 - offset as f64 / end).max(0.0).powf(power);
        let whole = 1.0 - tail(high - low + 1);
        let offset = ((end * (1.0 - (1.0 - whole * rng.random::<f64>()).powf(1.0 / power))) as i64)
            .min(high - low);
        let chance = (tail(offset) - tail(offset + 1)).max(f64::EPSILON) / whole;
        self.decide(column, low + offset, low + offset).then_some(-chance.log10())
    }

    /// How many columns compete with this one for its mixture's total or a rule's slack, itself
    /// included, and the steps that they share.
    fn crowding(&self, column: usize) -> (f64, f64) {
        if let Some(mixture) = self.space.mixture_of(column) {
            let spans = &self.spans[mixture.columns.clone()];
            let open = spans.iter().filter(|span| span.0 < span.1).count()
                - usize::from(mixture.has_fixed_total());
            return (
                open.max(1) as f64,
                (mixture.total.1 - spans.iter().map(|span| span.0).sum::<i64>()) as f64,
            );
        }
        let capping =
            self.space.ties.planes[column].iter().filter(|plane| plane.slope(column) > 0.0);
        let crowds = capping.map(|plane| {
            let slack = self.slack(plane, 1.0).max(1.0);
            let shares = plane.terms.iter().map(|term| (self.swing(term) / slack).min(1.0));
            (shares.sum::<f64>() - f64::from(plane.is_equality), slack / plane.slope(column))
        });
        crowds.fold((1.0, 0.0), |most, crowd| if crowd.0 > most.0 { crowd } else { most })
    }
}

/// The count k with the most recipes: C(n, k)·C(slack + k − 1, k − 1), upper limits left aside.
pub(super) fn richest_count(mixture: &Mixture) -> i64 {
    let ln_choose =
        |n: i64, k: i64| (0..k).map(|i| ((n - i) as f64 / (k - i) as f64).ln()).sum::<f64>();
    let ln_recipes = |k: i64| {
        ln_choose(mixture.columns.len() as i64, k)
            + ln_choose(mixture.total.1 - k * mixture.amount.0 + k - 1, k - 1)
    };
    let (mut low, mut high) = mixture.count;
    while low < high {
        let middle = (low + high) / 2;
        if ln_recipes(middle) < ln_recipes(middle + 1) { low = middle + 1 } else { high = middle }
    }
    low
}
