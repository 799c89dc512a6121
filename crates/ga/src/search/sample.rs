//! Random feasible recipes, and feasible recipes near given rows.

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom, index};

use super::Columns;
use super::solver::{Verdict, WORK};
use crate::space::OFF;
use crate::space::mixture::Mixture;
use crate::{Recipe, Space, SpaceError};

/// Fresh draws that repair gets before it counts as failed.
const DRAWS: usize = 3;
/// After this many more failures than successes, a sample goes on from the recipes that it has.
const MOST_FAILURES: usize = 8;
/// It does so too once its repairs have read this many terms, and so many more for each recipe.
const REPAIR_WORK: usize = 200_000_000;
const REPAIR_WORK_EACH: usize = 100_000;
/// The columns in which a recipe strays from a known one;
/// fewer if checks read more terms than this.
const STRAYS: usize = 8;
const STRAY_WORK: usize = 100_000;

impl Space {
    /// Feasible recipes, spread over labels, counts of components and components, with uniform
    /// amounts within each polyhedron. In a tiny space they may repeat.
    pub(crate) fn sample_flat(
        &self,
        count: usize,
        rng: &mut impl Rng,
    ) -> Result<Vec<Recipe>, SpaceError> {
        let mut recipes: Vec<Recipe> = Vec::with_capacity(count);
        let (mut patience, mut work, mut spent) = (MOST_FAILURES, WORK, 0);
        while recipes.len() < count {
            let is_tired = !recipes.is_empty() && spent > REPAIR_WORK + count * REPAIR_WORK_EACH;
            let (target, verdict) = if patience == 0 || is_tired {
                (self.draw(rng), Verdict::Unknown)
            } else {
                match self.draw_and_repair(&mut spent, rng) {
                    Ok(recipe) => {
                        patience += 1;
                        recipes.push(recipe);
                        continue;
                    }
                    Err(failed) => {
                        patience -= 1;
                        // Only the first recipe is worth a long wait.
                        work = if recipes.is_empty() { work } else { work.min(WORK / 50) };
                        let verdict = self.solve(&failed, &mut work, rng);
                        (failed, verdict)
                    }
                }
            };
            let mut recipe = match (verdict, recipes.choose(rng)) {
                (Verdict::Found(recipe), _) => recipe,
                (_, Some(known)) => self.stray_from(known, &target, rng),
                (Verdict::Impossible, None) => {
                    return Err(SpaceError::Impossible { clash: self.clash(rng) });
                }
                (Verdict::Unknown, None) => (0..20)
                    .map_while(|_| {
                        (spent < 4 * REPAIR_WORK).then(|| self.draw_and_repair(&mut spent, rng))
                    })
                    .find_map(Result::ok)
                    .ok_or(SpaceError::GaveUp)?,
            };
            self.mix(0..self.grids.len(), &mut recipe.0, rng);
            recipes.push(recipe);
        }
        Ok(recipes)
    }

    /// A feasible recipe near any row, even one that is off the grid, outside the ranges or has an
    /// unknown label. `None` if none is found.
    pub(crate) fn nearest_flat(&self, row: &[f64], rng: &mut impl Rng) -> Option<Recipe> {
        let start = self.snap(row, rng);
        if self.admits(&start) {
            return Some(Recipe(start));
        }
        let distance = |steps: &[i64]| {
            let shares = steps.iter().zip(&start).zip(&self.grids).map(|((&a, &b), grid)| {
                if grid.is_labels() || a == OFF || b == OFF {
                    f64::from(a != b)
                } else {
                    (a - b).abs() as f64 / grid.top.max(1) as f64
                }
            });
            shares.sum::<f64>()
        };
        let repaired = (0..DRAWS).filter_map(|_| {
            let mut steps = start.clone();
            self.repair_patiently(&mut steps, &mut 0, rng).then_some(steps)
        });
        let nearest = repaired.min_by(|a, b| distance(a).total_cmp(&distance(b))).map(Recipe);
        nearest.or_else(|| match self.solve(&start, &mut (WORK / 10), rng) {
            Verdict::Found(recipe) => Some(recipe),
            Verdict::Impossible | Verdict::Unknown => None,
        })
    }

    /// As [`Self::nearest`], but gives up after one short repair.
    pub(crate) fn touch_up_flat(&self, row: &[f64], rng: &mut impl Rng) -> Option<Recipe> {
        let mut steps = self.snap(row, rng);
        self.repair(&mut steps, None, rng).then_some(Recipe(steps))
    }

    /// Each column's nearest grid point, or a random one where the row does not tell.
    fn snap(&self, row: &[f64], rng: &mut impl Rng) -> Box<[i64]> {
        let snapped =
            self.grids.iter().zip(&self.limits).enumerate().map(|(column, (grid, limits))| {
                let cell = row.get(column).copied().unwrap_or(f64::NAN);
                let is_unknown = cell.is_nan() || (grid.is_labels() && grid.find(cell).is_none());
                match limits.away {
                    away if cell.is_nan() && (away == 0 || !limits.required) => away,
                    _ if is_unknown => grid.draw(0, grid.top, rng),
                    0 if 2 * grid.nearest(cell) < limits.low => 0,
                    _ => grid.nearest(cell),
                }
            });
        snapped.collect()
    }

    /// A random recipe, or the last failed attempt at one.
    fn draw_and_repair(&self, spent: &mut usize, rng: &mut impl Rng) -> Result<Recipe, Box<[i64]>> {
        let mut steps = Box::default();
        for _ in 0..DRAWS {
            steps = self.draw(rng);
            let drawn = steps.clone();
            if self.repair_patiently(&mut steps, spent, rng) {
                // A repair ends on a boundary, so what it touched is walked away from there.
                let is_touched =
                    |group: &&Vec<usize>| group.iter().any(|&at| steps[at] != drawn[at]);
                let touched: Columns =
                    self.ties.groups.iter().filter(is_touched).flatten().copied().collect();
                self.mix(touched, &mut steps, rng);
                return Ok(Recipe(steps));
            }
        }
        Err(steps)
    }

    /// Takes over columns of `goal` one at a time, keeping each change that can be repaired.
    fn stray_from(&self, known: &Recipe, goal: &[i64], rng: &mut impl Rng) -> Recipe {
        let mut recipe = known.clone();
        let mut differing: Columns =
            (0..goal.len()).filter(|&column| goal[column] != known.0[column]).collect();
        let strays = (STRAY_WORK / self.ties.weight).clamp(1, STRAYS);
        for &column in &*differing.partial_shuffle(rng, strays).0 {
            let mut steps = recipe.0.clone();
            steps[column] = goal[column];
            if self.repair(&mut steps, Some(column), rng) {
                recipe.0 = steps;
            }
        }
        recipe
    }

    /// Draws without regard to the rules and the components' upper limits.
    pub(super) fn draw(&self, rng: &mut impl Rng) -> Box<[i64]> {
        let mut steps: Box<[i64]> = vec![0; self.grids.len()].into();
        for (column, limits) in self.limits[..self.variable_count()].iter().enumerate() {
            steps[column] = if limits.have_room() {
                self.grids[column].draw(limits.low, limits.high, rng)
            } else {
                OFF
            };
        }
        for mixture in &self.mixtures {
            let present = self.draw_components(mixture, rng);
            self.draw_amounts(mixture, &present, &mut steps, rng);
        }
        self.switch(&mut steps, &[], rng);
        steps
    }

    /// The chance of a count rises linearly with it, since more components leave more to explore.
    fn draw_components(&self, mixture: &Mixture, rng: &mut impl Rng) -> Columns {
        let possible = mixture.columns.clone().filter(|&column| self.limits[column].have_room());
        let (mut present, mut optional): (Columns, Columns) =
            possible.partition(|&column| self.limits[column].required);
        let required = present.len() as i64;
        let (fewest, most) =
            (mixture.count.0.max(required), mixture.count.1.min(required + optional.len() as i64));
        if fewest <= most {
            let (a, b) = (rng.random_range(fewest..=most), rng.random_range(fewest..=most + 1));
            let count = if b > a { b - 1 } else { a };
            present.extend_from_slice(optional.partial_shuffle(rng, (count - required) as usize).0);
        }
        present
    }

    /// Stars and bars: uniform cuts of what the lower limits leave. Under a ranged total, one more
    /// part stays unused.
    fn draw_amounts(
        &self,
        mixture: &Mixture,
        present: &[usize],
        steps: &mut [i64],
        rng: &mut impl Rng,
    ) {
        let least: i64 = present.iter().map(|&column| self.limits[column].low).sum();
        let slack = (mixture.total.1 - least).max(0) as usize;
        let bars = present.len().saturating_sub(usize::from(mixture.has_fixed_total()));
        let mut cuts: Columns = index::sample(rng, slack + bars, bars).into_iter().collect();
        cuts.sort_unstable();
        cuts.push(slack + bars);
        let mut from = 0;
        for (&column, &cut) in present.iter().zip(&cuts) {
            steps[column] = self.limits[column].low + (cut - from) as i64;
            from = cut + 1;
        }
    }
}
