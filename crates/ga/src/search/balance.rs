//! Restores a mixture's total and count, keeping the proportions as far as it can.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::Columns;
use crate::Space;
use crate::space::mixture::Mixture;

/// A trace is less than one in so many parts of a component's largest amount.
const TRACE: i64 = 10_000;

impl Space {
    /// Leaves traces out of a feasible recipe, where the rules allow it. A move that squeezes a
    /// component stops at the last step of its grid, and nobody would weigh that in.
    pub(crate) fn drop_traces(&self, steps: &mut [i64], rng: &mut impl Rng) {
        for mixture in self.mixtures.iter().filter(|mixture| mixture.allows_traces) {
            let is_trace = |&column: &usize| {
                let limits = &self.limits[column];
                !limits.required && (1..limits.high / TRACE).contains(&steps[column])
            };
            let mut traces: Columns = mixture.columns.clone().filter(is_trace).collect();
            if !traces.is_empty() {
                traces.truncate((mixture.tally(steps).1 - mixture.count.0) as usize);
                let mut cleaned = steps.to_vec();
                traces.iter().for_each(|&column| cleaned[column] = 0);
                if self.balance(mixture, &mut cleaned, &traces, rng) && self.admits(&cleaned) {
                    steps.copy_from_slice(&cleaned);
                }
            }
        }
    }

    /// Turns any amounts into ones that meet the mixture's demands and the columns' limits. The
    /// columns in `keep` are changed last. False if no fitting set of components turned up.
    pub(crate) fn balance(
        &self,
        mixture: &Mixture,
        steps: &mut [i64],
        keep: &[usize],
        rng: &mut impl Rng,
    ) -> bool {
        let mut present = Columns::new();
        for column in mixture.columns.clone() {
            let limits = &self.limits[column];
            if steps[column] != 0 || limits.required {
                steps[column] = if limits.have_room() { limits.clamp(steps[column]) } else { 0 };
                present.extend(limits.have_room().then_some(column));
            }
        }
        if !self.fit_components(mixture, &mut present, steps, keep, rng) {
            return false;
        }
        let sum: i64 = present.iter().map(|&column| steps[column]).sum();
        let mut missing = sum.max(mixture.total.0).min(mixture.total.1) - sum;
        for spared in [keep, &keep[keep.len().saturating_sub(1)..], &[]] {
            if missing != 0 {
                let movable: Columns =
                    present.iter().copied().filter(|column| !spared.contains(column)).collect();
                missing = self.spread(missing, &movable, steps, rng);
            }
        }
        missing == 0
    }

    /// Drops and adds components until their number is allowed and their limits can reach the
    /// total.
    fn fit_components(
        &self,
        mixture: &Mixture,
        present: &mut Columns,
        steps: &mut [i64],
        keep: &[usize],
        rng: &mut impl Rng,
    ) -> bool {
        let surplus = present.len().saturating_sub(mixture.count.1 as usize);
        if surplus > 0 {
            let optional = |column: usize| !self.limits[column].required;
            present
                .sort_by_key(|&column| (!optional(column), keep.contains(&column), steps[column]));
            if !optional(present[surplus - 1]) {
                return false;
            }
            present.drain(..surplus).for_each(|column| steps[column] = 0);
        }
        for _ in 0..2 * mixture.columns.len() + 8 {
            let limits = present.iter().map(|&column| &self.limits[column]);
            let (least, most) = limits
                .fold((0, 0), |(least, most), limits| (least + limits.low, most + limits.high));
            let count = present.len() as i64;
            let is_short = count < mixture.count.0 || most < mixture.total.0;
            if least > mixture.total.1 || (is_short && count == mixture.count.1) {
                let optional: Columns = present
                    .iter()
                    .copied()
                    .filter(|&column| !self.limits[column].required)
                    .collect();
                let Some(column) = prefer_others(&optional, keep, rng) else {
                    return false;
                };
                present.retain(|other| *other != column);
                steps[column] = 0;
            } else if is_short {
                let Some(column) = self.absent_component(mixture, steps, keep, rng) else {
                    return false;
                };
                present.push(column);
                steps[column] = self.limits[column].low;
            } else {
                return true;
            }
        }
        false
    }

    /// Adds `missing` steps to `columns` in proportion to their amounts,
    /// and returns what did not fit.
    fn spread(
        &self,
        mut missing: i64,
        columns: &[usize],
        steps: &mut [i64],
        rng: &mut impl Rng,
    ) -> i64 {
        if columns.is_empty() {
            return missing;
        }
        let (start, sign) = (rng.random_range(0..columns.len()), missing.signum());
        let has_room =
            |column: usize, amount: i64| self.limits[column].clamp(amount + sign) != amount;
        while missing != 0 {
            let mut weight: i64 =
                columns.iter().filter(|&&c| has_room(c, steps[c])).map(|&c| steps[c]).sum();
            if weight == 0 {
                break;
            }
            // Each takes its share of what is still missing, so that the last takes the rounding.
            for &column in columns[start..].iter().chain(&columns[..start]) {
                let amount = steps[column];
                if has_room(column, amount) {
                    let share =
                        (missing.abs() as f64 * (amount as f64 / weight as f64) + 0.5) as i64;
                    steps[column] =
                        self.limits[column].clamp(amount + sign * share.min(missing.abs()));
                    missing -= steps[column] - amount;
                    weight -= amount;
                }
            }
        }
        missing
    }

    /// A random component that could be added, if possible not one of `avoid`.
    pub(crate) fn absent_component(
        &self,
        mixture: &Mixture,
        steps: &[i64],
        avoid: &[usize],
        rng: &mut impl Rng,
    ) -> Option<usize> {
        let fits = |column: usize| steps[column] == 0 && self.limits[column].have_room();
        mixture
            .pick(|column| fits(column) && !avoid.contains(&column), rng)
            .or_else(|| mixture.pick(fits, rng))
    }
}

fn prefer_others(columns: &[usize], avoid: &[usize], rng: &mut impl Rng) -> Option<usize> {
    let others: Columns =
        columns.iter().copied().filter(|column| !avoid.contains(column)).collect();
    others.choose(rng).or_else(|| columns.choose(rng)).copied()
}
