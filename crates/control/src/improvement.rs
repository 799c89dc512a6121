//! Individual control by expected improvement: the genetic algorithm maximises the acquisition,
//! one recipe is picked, and the search goes on from where it was for the next.

use ga::{Individual, Recipe, Space, SpaceError};
use rand::{Rng, SeedableRng};
use rayon::prelude::*;

use crate::acquisition::Acquisition;
use crate::blocks::{Picks, Selector};
use crate::features::Features;
use crate::pool::{Pool, Priority, Score};
use crate::region::{Region, Taken};
use crate::{ControlError, Random, Strategy};

/// The most recipes that the models are conditioned on for one batch, which bounds the cost of a
/// huge one. Beyond it, recipes are picked several at a time.
const MOST_PENDING: usize = 256;
/// Children are bred in so many parts at once, since under dense rules they take most of the time.
const LITTERS: usize = 4;

#[derive(Clone)]
pub(crate) struct Improvement<'a> {
    pub strategy: &'a Strategy,
    pub features: &'a Features,
    pub acquisition: Acquisition,
    /// The rows of the best results.
    pub leaders: Vec<&'a [f64]>,
    /// Recipes picked at a time.
    pub stride: usize,
}

/// A neighbour at a distance between a thousandth and a third of the ranges.
fn neighbour(space: &Space, recipe: &Recipe, rng: &mut Random) -> Recipe {
    space.nudge(recipe, 10_f64.powf(rng.random_range(-3.0..-0.5)), rng)
}

impl Improvement<'_> {
    /// The same, ready for this request and counting on the pending recipes.
    pub fn expecting(mut self, evidence: &crate::Evidence, request: &crate::Request) -> Self {
        self.stride = request.blocks.iter().sum::<usize>().div_ceil(MOST_PENDING);
        let mut pending = Vec::from_iter(
            evidence.pending.iter().rev().map(|row| evidence.conditions.recipe(row)),
        );
        pending.dedup_by(|a, b| evidence.conditions.sweep.is_some() && a == b);
        pending.iter().take(MOST_PENDING).for_each(|row| {
            self.acquisition.condition_on_pending(row, self.strategy.control.optimism)
        });
        self
    }

    fn score(&self, space: &Space, recipes: &[Recipe]) -> Vec<(Priority, f64)> {
        self.acquisition
            .scores(&Vec::from_iter(recipes.iter().map(|recipe| self.features.row(space, recipe))))
    }

    /// Three quarters offspring, and a quarter neighbours of the best few. Parents come best first.
    fn breed(
        &self,
        space: &Space,
        parents: Vec<Recipe>,
        count: usize,
        rng: &mut Random,
    ) -> Vec<Recipe> {
        let ranked = parents
            .into_iter()
            .zip(0..)
            .map(|(recipe, rank)| Individual { recipe, fitness: -f64::from(rank) });
        let parents = &Vec::from_iter(ranked);
        if parents.is_empty() {
            return Vec::new();
        }
        let litter = |(index, seed): (usize, u64)| {
            let (size, rng) = ((count + index) / LITTERS, &mut Random::seed_from_u64(seed));
            if index > 0 {
                return self.strategy.ga.offspring(space, parents, size, rng);
            }
            let best = parents.iter().take(4).cycle().take(size);
            best.map(|parent| neighbour(space, &parent.recipe, rng)).collect()
        };
        let seeds: [u64; LITTERS] = rng.random();
        seeds.into_par_iter().enumerate().flat_map_iter(litter).collect()
    }

    fn evolve(
        &self,
        space: &Space,
        pool: &mut Pool,
        (size, generations): (usize, usize),
        taken: &Taken,
        rng: &mut Random,
    ) {
        let score: Score = &|recipes| self.score(space, recipes);
        for _ in 0..generations {
            let parents = pool.best(size.div_ceil(4), score);
            pool.add(self.breed(space, parents, size, rng), taken, score);
        }
    }

    /// Random recipes, and children of the best results.
    fn founders(
        &self,
        region: &Region,
        count: usize,
        taken: &Taken,
        rng: &mut Random,
    ) -> Result<Vec<Recipe>, SpaceError> {
        let (space, size) = (&*region.space, self.strategy.control.population);
        let nearest =
            self.leaders.iter().filter_map(|row| space.nearest(&row[..space.columns().len()], rng));
        let parents = nearest.collect();
        let mut founders = region.draw(2 * size + count, taken, rng)?;
        founders.extend(self.breed(space, parents, 2 * size, rng));
        Ok(founders)
    }
}

impl Selector for Improvement<'_> {
    fn pick(
        &mut self,
        region: &Region,
        count: usize,
        taken: &Taken,
        rng: &mut Random,
    ) -> Result<Picks, ControlError> {
        let (space, control) = (&*region.space, &self.strategy.control);
        let mut pool = Pool::default();
        let founders =
            region.listed.clone().map_or_else(|| self.founders(region, count, taken, rng), Ok)?;
        pool.add(founders, taken, &|recipes| self.score(space, recipes));
        let mut picks = Picks::default();
        let mut effort = (control.population, control.generations);
        while picks.recipes.len() < count {
            if region.listed.is_none() {
                self.evolve(space, &mut pool, effort, taken, rng);
                effort = (control.population.div_ceil(2), 1);
            }
            let best = pool.take(self.stride.min(count - picks.recipes.len()), &|recipes| {
                self.score(space, recipes)
            });
            let Some(first) = best.first() else { break };
            self.acquisition
                .condition_on_pending(&self.features.row(space, &first.recipe), control.optimism);
            picks.worth += if first.priority.tier == 0 { first.priority.score.exp() } else { 0.0 };
            picks.recipes.extend(best.into_iter().map(|entry| entry.recipe));
        }
        Ok(picks)
    }
}
