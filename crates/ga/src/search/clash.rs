//! Names the demands that make a space impossible, by QuickXplain (Junker 2004).

use rand::Rng;

use super::solver::{Verdict, WORK};
use crate::{MixtureSpec, Space, SpaceSpec};

/// A mixture without its `step` is this much finer, and without its `total` this much larger.
const LOOSER: i32 = 2;

#[derive(Clone, Copy, PartialEq)]
enum Demand {
    Mixture(usize, Key),
    Rule(usize),
}

#[derive(Clone, Copy, PartialEq)]
enum Key {
    Total,
    Present,
    Min,
    Max,
    Step,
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
        // No one trial may use up what is left. An undecided one keeps its demands in the clash.
        let mut work = WORK;
        let needed = explain(&mut Vec::new(), &demands, &mut |kept| {
            let mut share = work / 4;
            work -= share;
            let clashes = self.clashes(kept, &mut share, rng);
            work += share;
            clashes
        });
        demands
            .into_iter()
            .filter(|demand| needed.contains(demand))
            .filter_map(|demand| describe(spec, demand))
            .collect()
    }

    fn clashes(&self, kept: &[Demand], work: &mut usize, rng: &mut impl Rng) -> bool {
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
        // Half of these trials are impossible, so a patient repair would mostly be wasted.
        Space::new(loosened).is_ok_and(|space| {
            let mut steps = space.draw(rng);
            !space.repair(&mut steps, None, rng)
                && matches!(space.solve(&steps, work, rng), Verdict::Impossible)
        })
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
            step: Some(
                spec.step
                    .filter(|_| !keeps(Key::Step))
                    .map_or(self.step(self.mixtures[index].columns.start), finer_step),
            ),
            ..spec.clone()
        }
    }
}

/// The candidates that are needed for a clash, given that `kept` and all of them do clash, and `kept` alone does not.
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
        (Key::Min, _) => format!("min = {}", mixture.min?),
        (Key::Max, _) => format!("max = {}", mixture.max?),
        (Key::Step, _) => format!("step = {}", mixture.step?),
    };
    Some(format!("mixture `{}`: {setting}", mixture.name))
}
