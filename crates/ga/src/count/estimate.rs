//! Knuth's estimate of a search tree: one over the chance of a random path to a feasible point,
//! averaged over paths, is the number of points. Paths are steered to where most points lie.

use rand::Rng;
use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;

use super::region::Region;
use crate::space::mixture::Mixture;

impl Region<'_> {
    /// The decimal logarithm of the number of a group's points.
    pub(super) fn estimate(&mut self, group: &[usize], rng: &mut impl Rng) -> f64 {
        let dives = (1_000_000 / group.len().pow(2)).clamp(8, 2_000);
        let found: Vec<f64> = (0..dives).filter_map(|_| self.dive(group, rng)).collect();
        let Some(largest) = found.iter().copied().reduce(f64::max) else {
            return self.estimate_by_repeats(group, rng);
        };
        let sum: f64 = found.iter().map(|log10| 10f64.powf(log10 - largest)).sum();
        largest + (sum / dives as f64).log10()
    }

    /// Where every path is a dead end: m draws from N points repeat about m²/2N times.
    fn estimate_by_repeats(&self, group: &[usize], rng: &mut impl Rng) -> f64 {
        let sample = self.space.sample(300, rng).unwrap_or_default();
        let distinct: FxHashSet<Vec<i64>> = sample
            .iter()
            .map(|recipe| group.iter().map(|&column| recipe.0[column]).collect())
            .collect();
        let by_repeats = sample.len().pow(2) / (2 * (sample.len() - distinct.len() + 1));
        (by_repeats
            .min(distinct.len().pow(2))
            .max(distinct.len())
            .max(1) as f64)
            .log10()
    }

    /// log₁₀ of one over the chance of a random path, or `None` at a dead end.
    pub(super) fn dive(&mut self, group: &[usize], rng: &mut impl Rng) -> Option<f64> {
        let start = self.mark();
        let mut order = group.to_vec();
        order.shuffle(rng);
        let aims: Vec<i64> = self.space.mixtures.iter().map(richest_count).collect();
        let discrete: Option<f64> = order
            .iter()
            .map(|&column| self.draw_presence(column, &aims, rng))
            .sum();
        let all = discrete.and_then(|discrete| {
            Some(
                discrete
                    + order
                        .iter()
                        .map(|&column| self.draw_step(column, rng))
                        .sum::<Option<f64>>()?,
            )
        });
        self.restore(start);
        all
    }

    fn draw_presence(&mut self, column: usize, aims: &[i64], rng: &mut impl Rng) -> Option<f64> {
        if !self.is_undecided(column) {
            return Some(0.0);
        }
        let (away, high) = self.spans[column];
        let chance = self.space.ties.mixture[column].map_or(0.5, |index| {
            let spans = &self.spans[self.space.mixtures[index].columns.clone()];
            let present = spans.iter().filter(|span| span.0 > 0).count() as f64;
            let undecided = spans
                .iter()
                .filter(|span| span.0 == 0 && span.1 > 0)
                .count() as f64;
            ((aims[index] as f64 - present) / undecided)
                .clamp(0.2 / undecided, 1.0 - 0.2 / undecided)
        });
        let mut sides = [((away + 1, high), chance), ((away, away), 1.0 - chance)];
        if !rng.random_bool(chance) {
            sides.reverse();
        }
        // A side that is plainly empty makes the other certain.
        let [(chosen, chance), (other, _)] = sides;
        let mark = self.mark();
        let has_other = self.decide(column, other.0, other.1);
        self.restore(mark);
        if self.decide(column, chosen.0, chosen.1) {
            return Some(if has_other { -chance.log10() } else { 0.0 });
        }
        self.restore(mark);
        self.decide(column, other.0, other.1).then_some(0.0)
    }

    /// Draws as if the column shared its room with `rivals` others: P(at least x) ∝ (end − x)^(rivals + 1).
    fn draw_step(&mut self, column: usize, rng: &mut impl Rng) -> Option<f64> {
        let (low, high) = self.spans[column];
        if low == high {
            return Some(0.0);
        }
        let (power, end) =
            self.space
                .mixture_of(column)
                .map_or((1.0, (high - low + 1) as f64), |mixture| {
                    let spans = &self.spans[mixture.columns.clone()];
                    let open = spans.iter().filter(|span| span.0 < span.1).count()
                        - usize::from(mixture.has_fixed_total());
                    let room = (mixture.total.1 - spans.iter().map(|span| span.0).sum::<i64>())
                        .max(high - low);
                    (
                        open.max(1) as f64,
                        room as f64 + (open.max(1) + 1) as f64 / 2.0,
                    )
                });
        let tail = |offset: i64| (1.0 - offset as f64 / end).max(0.0).powf(power);
        let whole = 1.0 - tail(high - low + 1);
        let offset = ((end * (1.0 - (1.0 - whole * rng.random::<f64>()).powf(1.0 / power))) as i64)
            .min(high - low);
        let chance = (tail(offset) - tail(offset + 1)).max(f64::EPSILON) / whole;
        self.decide(column, low + offset, low + offset)
            .then_some(-chance.log10())
    }
}

/// The count k with the most recipes: C(n, k)·C(slack + k − 1, k − 1), upper limits left aside.
fn richest_count(mixture: &Mixture) -> i64 {
    let ln_choose = |n: i64, k: i64| {
        (0..k)
            .map(|i| ((n - i) as f64 / (k - i) as f64).ln())
            .sum::<f64>()
    };
    let ln_recipes = |k: i64| {
        ln_choose(mixture.columns.len() as i64, k)
            + ln_choose(mixture.total.1 - k * mixture.amount.0 + k - 1, k - 1)
    };
    let (mut low, mut high) = mixture.count;
    while low < high {
        let middle = (low + high) / 2;
        if ln_recipes(middle) < ln_recipes(middle + 1) {
            low = middle + 1
        } else {
            high = middle
        }
    }
    low
}
