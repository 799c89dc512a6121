//! Names the demands that make a space impossible.
//!
//! A recipe that meets some of the demands breaks others, and every clash has one of those. So ever
//! larger sets are tried that have a demand of each such recipe, and the first that clashes is a
//! smallest one. If that takes too long,
//! QuickXplain (Junker 2004) finds one with no demand to spare.

use dashu_ratio::RBig;
use rand::Rng;

use super::solver::{Verdict, WORK};
use crate::decimal::exact;
use crate::{MixtureSpec, Recipe, Space, SpaceSpec};

/// A mixture without its `step` is this much finer, and without its `total` this much larger.
const LOOSER: i32 = 2;
/// The work of building a space, for each column and each term.
const BUILDING: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Demand {
    Mixture(usize, Key),
    Rule(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Key {
    Total,
    Present,
    Min,
    Max,
    Step,
}

/// Trials of some of a space's demands, on a common budget.
struct Trials<'a, R> {
    space: &'a Space,
    /// In rising order.
    demands: &'a [Demand],
    /// For each recipe that has turned up, the demands that it breaks.
    broken: Vec<Vec<Demand>>,
    work: usize,
    rng: &'a mut R,
}

impl Space {
    /// For an impossible space: demands that are proved to clash, and are not once any is left out.
    pub(super) fn clash(&self, rng: &mut impl Rng) -> Vec<String> {
        let spec = self.spec();
        let mut demands = Vec::new();
        for index in 0..spec.mixtures.len() {
            demands.extend(
                [Key::Total, Key::Present, Key::Min, Key::Max, Key::Step]
                    .map(|key| Demand::Mixture(index, key)),
            );
        }
        demands.extend((0..spec.rules.len()).map(Demand::Rule));
        demands.retain(|&demand| describe(spec, demand).is_some());
        if demands.is_empty() {
            return Vec::new();
        }
        let mut trials =
            Trials { space: self, demands: &demands, broken: Vec::new(), work: WORK, rng };
        let mut needed = Vec::new();
        if !(1..=demands.len()).any(|size| trials.complete(&mut needed, size, &[])) {
            trials.work = WORK;
            // An undecided trial keeps its demands in the clash.
            needed = explain(&mut Vec::new(), &demands, &mut |kept| {
                matches!(trials.solve(kept), Some((_, Verdict::Impossible)))
            });
        }
        needed.sort();
        needed.into_iter().filter_map(|demand| describe(spec, demand)).collect()
    }

    /// The space that has these demands and no others.
    fn with_only(&self, kept: &[Demand]) -> Option<Space> {
        let spec = self.spec();
        let rules = kept.iter().filter_map(|demand| match demand {
            Demand::Rule(index) => Some(spec.rules[*index].clone()),
            Demand::Mixture(..) => None,
        });
        let mixtures = (0..spec.mixtures.len())
            .map(|index| self.loosened(index, |key| kept.contains(&Demand::Mixture(index, key))));
        let loosened = SpaceSpec {
            variables: spec.variables.clone(),
            mixtures: mixtures.collect(),
            rules: rules.collect(),
        };
        Space::new(loosened).ok()
    }

    /// Whether a row has what one key of a mixture demands.
    fn meets(&self, index: usize, key: Key, row: &[f64]) -> bool {
        let (spec, columns) = (&self.spec().mixtures[index], self.mixtures[index].columns.clone());
        let grid = &self.grids[columns.start];
        let mut bounded =
            spec.components.iter().map(|it| spec.bounds(it)).zip(&row[columns.clone()]);
        let mut amounts = row[columns].iter().copied().filter(|&amount| amount > 0.0);
        match key {
            Key::Total => {
                let total = amounts.fold(RBig::ZERO, |total, amount| total + exact(amount));
                exact(spec.total.0) <= total && total <= exact(spec.total.1)
            }
            Key::Present => {
                spec.present.is_none_or(|(fewest, most)| (fewest..=most).contains(&amounts.count()))
            }
            Key::Min => bounded.all(|((min, _), &it)| it == 0.0 || min.is_none_or(|min| it >= min)),
            Key::Max => bounded.all(|((_, max), &it)| max.is_none_or(|max| it <= max)),
            Key::Step => {
                let step = exact(grid.step());
                amounts.all(|amount| (exact(amount) / &step).denominator().is_one())
            }
        }
    }

    fn loosened(&self, index: usize, keeps: impl Fn(Key) -> bool) -> MixtureSpec {
        let spec = &self.spec().mixtures[index];
        let scaled = |value: f64, places: i32| {
            let (units, exponent) = crate::decimal::split(value);
            crate::decimal::join(units, exponent + places)
        };
        let finer_step = |step: f64| {
            let numbers = [step, spec.total.1, spec.min.unwrap_or(0.0), spec.max.unwrap_or(0.0)];
            scaled(1.0, crate::decimal::last_place(&numbers) - LOOSER)
        };
        let largest = spec
            .total
            .1
            .max(spec.min.unwrap_or(0.0) * spec.components.len() as f64)
            .max(spec.step.unwrap_or(0.0));
        MixtureSpec {
            total: if keeps(Key::Total) { spec.total } else { (0.0, scaled(largest, LOOSER)) },
            present: spec.present.filter(|_| keeps(Key::Present)),
            min: spec.min.filter(|_| keeps(Key::Min)),
            max: spec.max.filter(|_| keeps(Key::Max)),
            own_min: if keeps(Key::Min) { spec.own_min.clone() } else { Default::default() },
            own_max: if keeps(Key::Max) { spec.own_max.clone() } else { Default::default() },
            step: Some(
                spec.step
                    .filter(|_| !keeps(Key::Step))
                    .map_or(self.step(self.mixtures[index].columns.start), finer_step),
            ),
            ..spec.clone()
        }
    }
}

impl<R: Rng> Trials<'_, R> {
    /// Whether `kept` could be brought to a clash of at most `size` demands, none of them `barred`.
    fn complete(&mut self, kept: &mut Vec<Demand>, size: usize, barred: &[Demand]) -> bool {
        while self.pay(10 * self.broken.len() * (kept.len() + 1) + barred.len()) {
            let is_missed = |broken: &&Vec<Demand>| {
                kept.iter().all(|demand| broken.binary_search(demand).is_err())
            };
            match self.broken.iter().filter(is_missed).min_by_key(|broken| broken.len()) {
                Some(_) if kept.len() == size => return false,
                Some(missed) => {
                    let mut choices = missed.clone();
                    choices.retain(|demand| barred.binary_search(demand).is_err());
                    let mut barred = barred.to_vec();
                    for demand in choices {
                        kept.push(demand);
                        if self.complete(kept, size, &barred) {
                            return true;
                        }
                        kept.pop();
                        barred.insert(barred.partition_point(|&other| other < demand), demand);
                    }
                    return false;
                }
                None => match self.solve(kept) {
                    Some((_, Verdict::Impossible)) => return true,
                    Some((space, Verdict::Found(recipe))) => self.note(&space.row(&recipe), kept),
                    _ => return false,
                },
            }
        }
        false
    }

    /// Takes note of the demands that a row breaks, which are not among those `kept`.
    fn note(&mut self, row: &[f64], kept: &[Demand]) {
        let space = self.space;
        let is_broken = |demand: &Demand| match *demand {
            _ if kept.contains(demand) => false,
            Demand::Rule(index) => !space.obeys(index, row),
            Demand::Mixture(index, key) => !space.meets(index, key, row),
        };
        self.broken.push(self.demands.iter().copied().filter(is_broken).collect());
        self.pay(10 * space.ties.weight);
    }

    fn solve(&mut self, kept: &[Demand]) -> Option<(Space, Verdict)> {
        let space = self.pay(0).then(|| self.space.with_only(kept))??;
        self.pay(BUILDING * space.ties.weight);
        let mut steps = space.draw(self.rng);
        // Many trials are impossible, so a patient repair would mostly be wasted.
        if space.repair(&mut steps, None, self.rng) {
            return Some((space, Verdict::Found(Recipe(steps))));
        }
        // No one trial may use up what is left.
        let mut share = self.work / 4;
        self.work -= share;
        let verdict = space.solve(&steps, &mut share, self.rng);
        self.work += share;
        Some((space, verdict))
    }

    /// Whether any work is left afterwards.
    fn pay(&mut self, work: usize) -> bool {
        self.work = self.work.saturating_sub(work);
        self.work > 0
    }
}

/// The candidates that are needed for a clash, given that `kept` and all of them do clash,
/// and `kept` alone does not.
fn explain(
    kept: &mut Vec<Demand>,
    candidates: &[Demand],
    clashes: &mut impl FnMut(&[Demand]) -> bool,
) -> Vec<Demand> {
    if candidates.len() == 1 {
        return candidates.to_vec();
    }
    let (first, second) = candidates.split_at(candidates.len() / 2);
    let mut given = |added: &[Demand], rest: &[Demand]| {
        let before = kept.len();
        kept.extend(added);
        let needed = if !added.is_empty() && clashes(kept) {
            Vec::new()
        } else {
            explain(kept, rest, clashes)
        };
        kept.truncate(before);
        needed
    };
    let mut needed = given(first, second);
    needed.extend(given(&needed, first));
    needed
}

/// `None` for a key that is not set.
fn describe(spec: &SpaceSpec, demand: Demand) -> Option<String> {
    let (mixture, key) = match demand {
        Demand::Rule(index) => {
            return Some(format!("rule `{}`: {}", spec.rules[index].name, spec.rules[index].text));
        }
        Demand::Mixture(index, key) => (&spec.mixtures[index], key),
    };
    let setting = match (key, mixture.total) {
        (Key::Total, (low, high)) if low == high => format!("total = {low}"),
        (Key::Total, (low, high)) => format!("total = [{low}, {high}]"),
        (Key::Present, _) => {
            mixture.present.map(|(fewest, most)| format!("present = [{fewest}, {most}]"))?
        }
        (Key::Min, _) if !mixture.own_min.is_empty() => "each component's own `min`".into(),
        (Key::Max, _) if !mixture.own_max.is_empty() => "each component's own `max`".into(),
        (Key::Min, _) => format!("min = {}", mixture.min?),
        (Key::Max, _) => format!("max = {}", mixture.max?),
        (Key::Step, _) => format!("step = {}", mixture.step?),
    };
    Some(format!("mixture `{}`: {setting}", mixture.name))
}
