//! A mixture's own demands, in whole steps.

use std::ops::Range;

use rand::Rng;
use rand::seq::IndexedRandom;

use super::domain::check_number;
use super::grid::{Grid, fine_place};
use crate::MixtureSpec;
use crate::decimal::{self, exact};
use crate::error::Fault;
use crate::search::Columns;

#[derive(Clone, Debug)]
pub struct Mixture {
    pub columns: Range<usize>,
    /// The lowest and the highest sum. The first is the larger if no multiple of the step fits.
    pub total: (i64, i64),
    /// The fewest and the most present components with which the total can be met.
    pub count: (i64, i64),
    /// The smallest and the largest amount of a present component.
    pub amount: (i64, i64),
    /// Whether neither `min` nor `step` says how little can be dosed.
    pub allows_traces: bool,
}

impl Mixture {
    /// The mixture whose first column is `start`, and the grid of its components.
    pub fn new(spec: &MixtureSpec, start: usize) -> Result<(Self, Grid), Fault> {
        check(spec)?;
        let (low, high) = spec.total;
        let step = spec.step.unwrap_or_else(|| {
            let needed = if low == high { decimal::last_place(&[high]) } else { i32::MAX };
            decimal::join(1, fine_place(high).min(needed))
        });
        let grid = Grid::stepped(0.0, high, step)?;
        let in_steps = |amount: f64| exact(amount) / exact(step);
        let total = (decimal::ceil(&in_steps(low)), grid.top);
        let amounts = || spec.components.iter().map(|name| amounts(spec, name, &grid));
        let least = amounts().map(|(least, _)| least).min().unwrap_or(1);
        let most = amounts().map(|(_, most)| most).max().unwrap_or(grid.top);

        let size = spec.components.len();
        let (fewest, many) = spec.present.unwrap_or((0, size));
        let needed = (total.0 + most.max(1) - 1) / most.max(1);
        let fitting = if least <= most { total.1 / least } else { 0 };
        let count = (needed.max(fewest as i64), fitting.min(many.min(size) as i64));
        let allows_traces = spec.min.is_none() && spec.step.is_none();
        let (columns, amount) = (start..start + size, (least, most));
        Ok((Self { columns, total, count, amount, allows_traces }, grid))
    }

    pub fn has_fixed_total(&self) -> bool {
        self.total.0 == self.total.1
    }

    /// Whether the sum and the number of its components are right in a whole recipe.
    pub fn holds(&self, steps: &[i64]) -> bool {
        let (sum, count) = self.tally(steps);
        (self.total.0..=self.total.1).contains(&sum)
            && (self.count.0..=self.count.1).contains(&count)
    }

    /// One of the components that pass a test, each with the same chance.
    pub fn pick(&self, passes: impl Fn(usize) -> bool, rng: &mut impl Rng) -> Option<usize> {
        for _ in 0..=self.columns.len() / 16 {
            let guess = rng.random_range(self.columns.clone());
            if passes(guess) {
                return Some(guess);
            }
        }
        let passing: Columns = self.columns.clone().filter(|&column| passes(column)).collect();
        passing.choose(rng).copied()
    }

    /// The sum of its amounts and the number present.
    #[inline]
    pub fn tally(&self, steps: &[i64]) -> (i64, i64) {
        let amounts = steps[self.columns.clone()].iter();
        amounts.fold((0, 0), |(sum, count), &amount| (sum + amount, count + i64::from(amount != 0)))
    }
}

/// The smallest and the largest amount of a component that is present, in steps.
pub(super) fn amounts(spec: &MixtureSpec, component: &str, grid: &Grid) -> (i64, i64) {
    let (min, max) = spec.bounds(component);
    let in_steps = |amount| exact(amount) / exact(grid.step());
    (
        min.map_or(1, |min| decimal::ceil(&in_steps(min)).max(1)),
        max.map_or(grid.top, |max| decimal::floor(&in_steps(max)).min(grid.top)),
    )
}

fn check(spec: &MixtureSpec) -> Result<(), Fault> {
    let (low, high) = spec.total;
    let numbers = [
        ("total", Some(low)),
        ("total", Some(high)),
        ("min", spec.min),
        ("max", spec.max),
        ("step", spec.step),
    ];
    let own = [("min", &spec.own_min), ("max", &spec.own_max)];
    let own = own.into_iter().flat_map(|(key, each)| each.iter().map(move |it| (key, it)));
    if let Some((key, (name, _))) =
        own.clone().find(|(_, (name, _))| !spec.components.contains(name))
    {
        return Err(Fault::key(key, format!("`{name}` is not one of its components")));
    }
    for (key, value) in numbers.into_iter().chain(own.map(|(key, (_, value))| (key, Some(*value))))
    {
        let Some(value) = value else { continue };
        check_number(key, value)?;
        if value < 0.0 {
            return Err(Fault::key(
                key,
                format!("`{key}` is {value}, but amounts cannot be negative"),
            ));
        }
    }
    let size = spec.components.len();
    if size == 0 {
        return Err(Fault::key("components", "it has no components; list at least one"));
    }
    if low > high {
        return Err(Fault::key(
            "total",
            format!("the lower total {low} is above the upper total {high}"),
        ));
    }
    for (key, value) in [("total", Some(high)), ("max", spec.max), ("step", spec.step)] {
        if value == Some(0.0) {
            return Err(Fault::key(key, format!("`{key}` must be above 0")));
        }
    }
    for name in &spec.components {
        if let (Some(min), Some(max)) = spec.bounds(name)
            && min > max
        {
            return Err(Fault::key(
                "min",
                format!("`min` {min} is above `max` {max} for `{name}`"),
            ));
        }
    }
    match spec.present {
        Some((fewest, most)) if fewest > most => Err(Fault::key(
            "present",
            format!("`present` runs from {fewest} down to {most}; put the smaller first"),
        )),
        Some((fewest, _)) if fewest > size => Err(Fault::key(
            "present",
            format!("`present` asks for at least {fewest} components, but only {size} are listed"),
        )),
        _ => Ok(()),
    }
}
