//! Knuth's estimate of a search tree: one over the chance of a random path to a feasible point,
//! averaged over paths, is the number of points. Paths are steered to where most points lie.

use rand::Rng;
use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;

use super::region::Region;
use crate::space::mixture::Mixture;

/// Paths are drawn until there are this many, or this many terms have been read.
const MOST_DIVES: usize = 2_000;
const WORK: usize = 30_000_000;

const RARE: f64 = 0.01;

impl Region<'_> {
    /// The decimal logarithm of the number of a group's points; `None` if every path is a dead end.
    pub(super) fn estimate(&mut self, group: &[usize], rng: &mut impl Rng) -> Option<f64> {
        let (deadline, mut dives, mut found) = (self.work.get() + WORK, 0, Vec::new());
        while dives < MOST_DIVES && self.work.get() < deadline {
            found.extend(self.dive(group, rng));
            dives += 1;
        }
        let largest = found.iter().copied().reduce(f64::max)?;
        let sum: f64 = found.iter().map(|log10| 10f64.powf(log10 - largest)).sum();
        Some(largest + (sum / dives as f64).log10())
    }

    /// Where every path is a dead end, a rough figure from below: the larger of what one polyhedron
    /// holds and what repeats suggest, since m draws from N points repeat about m²/2N times.
    pub(super) fn estimate_by_sample(&self, group: &[usize], rng: &mut impl Rng) -> f64 {
        let sample: Vec<_> = (0..32)
            .map_while(|_| (0..3).find_map(|_| self.space.draw_and_repair(rng).ok()))
            .collect();
        let distinct: FxHashSet<Vec<i64>> = sample
            .iter()
            .map(|recipe| group.iter().map(|&column| recipe.0[column]).collect())
            .collect();
        let by_repeats = sample.len().pow(2) / (2 * (sample.len() - distinct.len() + 1));
        let by_extent =
            sample.iter().take(8).map(|recipe| self.space.log10_extent(group, &recipe.0, rng));
        by_extent.fold((by_repeats.min(distinct.len().pow(2)).max(1) as f64).log10(), f64::max)
    }

    /// log₁₀ of one over the chance of a random path, or `None` at a dead end or if it takes too long.
    pub(super) fn dive(&mut self, group: &[usize], rng: &mut impl Rng) -> Option<f64> {
        let start = self.mark();
        let mut order = group.to_vec();
        order.shuffle(rng);
        let aims: Vec<i64> = self.space.mixtures.iter().map(richest_count).collect();
        let deadline = self.work.get() + WORK;
        let mut stages = [true, false]
            .into_iter()
            .flat_map(|is_discrete| order.iter().map(move |&column| (is_discrete, column)));
        let log10 = stages.try_fold(0.0, |log10, (is_discrete, column)| {
            let drawn = if is_discrete {
                self.draw_presence(column, &aims, rng)
            } else {
                self.draw_step(column, rng)
            };
            drawn.filter(|_| self.work.get() < deadline).map(|drawn| log10 + drawn)
        });
        self.restore(start);
        log10
    }

    fn draw_presence(&mut self, column: usize, aims: &[i64], rng: &mut impl Rng) -> Option<f64> {
        if !self.is_undecided(column) {
            return Some(0.0);
        }
        let (away, high) = self.spans[column];
        let chance = self.space.ties.mixture[column].map_or(0.5, |index| {
            let spans = &self.spans[self.space.mixtures[index].columns.clone()];
            let present = spans.iter().filter(|span| span.0 > 0).count() as f64;
            let undecided = spans.iter().filter(|span| span.0 == 0 && span.1 > 0).count() as f64;
            ((aims[index] as f64 - present) / undecided)
                .clamp(0.2 / undecided, 1.0 - 0.2 / undecided)
        });
        let mut sides = [((away + 1, high), chance), ((away, away), 1.0 - chance)];
        if !rng.random_bool(chance) {
            sides.reverse();
        }
        // A side that is plainly empty makes the other certain. A rare side is not tried ahead, as
        // filling a mixture's last place has consequences for every rule; if it fails, so does the path.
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
fn richest_count(mixture: &Mixture) -> i64 {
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
