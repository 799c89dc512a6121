//! Every way to a recipe, with the rules that are not linear.
//!
//! The searches know only the flat rules. What they give is sifted here, and where too little is
//! left, random steps go down the rules' breach.

use rand::Rng;

use crate::rule::{Condition, Relation};
use crate::{Recipe, Size, Space, SpaceError};

/// The steps of one descent.
const DESCENT_STEPS: usize = 400;
/// The descents that may fail before any succeeds.
const MOST_FAILURES: usize = 60;
/// The recipes from which the share that obeys the rules is estimated.
const SURVEYED: usize = 2_000;
/// A space is listed and sifted if the flat rules leave at most so many recipes.
const SIFTED: usize = 50_000;

impl Space {
    /// Random feasible recipes, spread over the whole space. A small space gives some twice.
    pub fn sample(&self, count: usize, rng: &mut impl Rng) -> Result<Vec<Recipe>, SpaceError> {
        if self.source.curved.is_empty() {
            return self.sample_flat(count, rng);
        }
        let (mut kept, starts): (Vec<_>, Vec<_>) = self
            .sample_flat(4 * count + MOST_FAILURES, rng)?
            .into_iter()
            .partition(|it| self.keeps_curves(it));
        for (tried, start) in starts.into_iter().enumerate() {
            if kept.len() >= count || kept.is_empty() && tried > MOST_FAILURES {
                break;
            }
            kept.extend(self.descend_to_curves(start, rng));
        }
        if kept.is_empty() && count > 0 {
            kept = self.list(SIFTED).ok_or(SpaceError::GaveUp)?;
            if kept.is_empty() {
                let rules = self.spec().rules.iter().zip(&self.source.rules);
                let curved = rules.filter(|(_, rule)| rule.is_curved());
                let clash = curved.map(|(spec, _)| format!("rule `{}`: {}", spec.name, spec.text));
                return Err(SpaceError::Impossible { clash: clash.collect() });
            }
        }
        Ok(kept.into_iter().cycle().take(count).collect())
    }

    /// A feasible recipe near a row, which may be off the grid or break rules;
    /// `None` if none was found.
    pub fn nearest(&self, row: &[f64], rng: &mut impl Rng) -> Option<Recipe> {
        self.descend_to_curves(self.nearest_flat(row, rng)?, rng)
    }

    /// As [`Self::nearest`], by a quick repair alone.
    pub fn touch_up(&self, row: &[f64], rng: &mut impl Rng) -> Option<Recipe> {
        self.touch_up_flat(row, rng).filter(|recipe| self.keeps_curves(recipe))
    }

    /// A feasible neighbour with the same labels and components, by normal steps of `reach` times
    /// the ranges. It may be the recipe itself.
    pub fn nudge(&self, recipe: &Recipe, reach: f64, rng: &mut impl Rng) -> Recipe {
        Some(self.nudge_flat(recipe, reach, rng))
            .filter(|it| self.keeps_curves(it))
            .unwrap_or_else(|| recipe.clone())
    }

    /// Every recipe, if there are at most `limit`.
    pub fn list(&self, limit: usize) -> Option<Vec<Recipe>> {
        let mut all =
            self.list_flat(if self.source.curved.is_empty() { limit } else { limit.max(SIFTED) })?;
        all.retain(|recipe| self.keeps_curves(recipe));
        Some(all).filter(|all| all.len() <= limit)
    }

    /// How many recipes there are: counted where that is quick, and otherwise estimated.
    pub fn size(&self, rng: &mut impl Rng) -> Size {
        let flat = self.size_flat(rng);
        let log10 = match flat {
            _ if self.source.curved.is_empty() => return flat,
            Size::Exact(count) => (count as f64).log10(),
            Size::About { log10 } | Size::AtLeast { log10 } => log10,
        };
        let sample = self.sample_flat(SURVEYED, rng).unwrap_or_default();
        let kept = sample.iter().filter(|it| self.keeps_curves(it)).count();
        let log10 = log10 + ((kept as f64 + 0.5) / SURVEYED as f64).log10();
        match self.list(SIFTED) {
            Some(all) => Size::Exact(all.len() as u64),
            None if matches!(flat, Size::AtLeast { .. }) => Size::AtLeast { log10 },
            None => Size::About { log10 },
        }
    }

    pub(crate) fn keeps_curves(&self, recipe: &Recipe) -> bool {
        self.source.curved.is_empty() || self.breach(recipe) == 0.0
    }

    fn breach(&self, recipe: &Recipe) -> f64 {
        let row = self.row(recipe);
        self.source.curved.iter().map(|rule| self.breach_of(rule, &row)).sum()
    }

    /// 0 where a condition holds, and otherwise the more the further it is from that.
    fn breach_of(&self, condition: &Condition, row: &[f64]) -> f64 {
        match condition {
            _ if self.is_true(condition, row) => 0.0,
            Condition::All(parts) => parts.iter().map(|part| self.breach_of(part, row)).sum(),
            Condition::Any(parts) => {
                parts.iter().map(|part| self.breach_of(part, row)).fold(1e3, f64::min)
            }
            Condition::Curve(left, relation, right) if *relation != Relation::Unequal => {
                let gap = left.value(row, &|_| false) - right.value(row, &|_| false);
                1e-9 + gap.abs().ln_1p().min(1e3)
            }
            _ => 1.0,
        }
    }

    fn descend_to_curves(&self, mut recipe: Recipe, rng: &mut impl Rng) -> Option<Recipe> {
        let mut breach = if self.keeps_curves(&recipe) { 0.0 } else { self.breach(&recipe) };
        for _ in 0..DESCENT_STEPS {
            if breach == 0.0 {
                break;
            }
            let next = self.nudge_flat(&recipe, 10_f64.powf(rng.random_range(-2.5..-0.3)), rng);
            let less = self.breach(&next);
            if less <= breach {
                (recipe, breach) = (next, less);
            }
        }
        (breach == 0.0).then_some(recipe)
    }
}
