//! The genetic algorithm, on two levels: which polyhedra the next generation lives in, and where
//! in each.

mod census;
mod crossover;
mod mutation;
mod selection;
mod settings;

use rand::Rng;
use rustc_hash::FxHashSet;

use crate::{Recipe, Space, SpaceError};
use census::Census;
use mutation::Sites;
use selection::{Selector, best_first};
pub use settings::{Crossover, Fill, GaSettings, Mutation, Selection};

/// A recipe and how good it is.
#[derive(Clone, Debug, PartialEq)]
pub struct Individual {
    /// A feasible recipe.
    pub recipe: Recipe,
    /// Larger is better, and NaN is worst.
    pub fitness: f64,
}

impl GaSettings {
    /// Evolves a random population of `size` for some generations, and returns the last,
    /// best first.
    pub fn evolve(
        &self,
        space: &Space,
        size: usize,
        generations: usize,
        mut fitness: impl FnMut(&[f64]) -> f64,
        rng: &mut impl Rng,
    ) -> Result<Vec<Individual>, SpaceError> {
        let mut row = vec![0.0; space.columns().len()];
        let mut judge = |recipes: Vec<Recipe>| {
            let judged = recipes.into_iter().map(|recipe| {
                space.write_row(&recipe, &mut row);
                Individual { recipe, fitness: fitness(&row) }
            });
            judged.collect()
        };
        let mut population = self.survivors(Vec::new(), judge(space.sample(size, rng)?), size);
        for _ in 0..generations {
            let children = judge(self.offspring(space, &population, size, rng));
            population = self.survivors(population, children, size);
        }
        Ok(population)
    }

    /// `count` feasible children of a population that is feasible in `space`; none if it is empty.
    pub fn offspring(
        &self,
        space: &Space,
        population: &[Individual],
        count: usize,
        rng: &mut impl Rng,
    ) -> Vec<Recipe> {
        if population.is_empty() {
            return Vec::new();
        }
        let selector = Selector::new(self, population);
        let census = Census::new(space, &selector);
        let breeder = Breeder { settings: self, space, selector, census, sites: Sites::new(space) };
        let child = |_| (0..20).map(|_| breeder.child(rng)).find(|child| space.keeps_curves(child));
        (0..count)
            .map(child)
            .map(|child| child.unwrap_or_else(|| population[0].recipe.clone()))
            .collect()
    }

    /// The next generation: at most `size` different recipes, best first. Parents take no more than
    /// the share `elitism` of its places, unless the children cannot fill the rest.
    pub fn survivors(
        &self,
        mut parents: Vec<Individual>,
        children: Vec<Individual>,
        size: usize,
    ) -> Vec<Individual> {
        parents.sort_by(best_first);
        let elite = ((self.elitism * size as f64).ceil() as usize).min(parents.len());
        let reserve = if self.elitism < 1.0 { parents.split_off(elite) } else { Vec::new() };
        let mut ranked = parents;
        ranked.extend(children);
        ranked.sort_by(best_first);
        ranked.extend(reserve);

        let mut seen =
            FxHashSet::with_capacity_and_hasher(size.min(ranked.len()), Default::default());
        let stays: Vec<bool> = ranked
            .iter()
            .map(|individual| seen.len() < size && seen.insert(&individual.recipe))
            .collect();
        let mut stays = stays.into_iter();
        ranked.retain(|_| stays.next() == Some(true));
        ranked.sort_by(best_first);
        ranked
    }
}

struct Breeder<'a> {
    settings: &'a GaSettings,
    space: &'a Space,
    selector: Selector<'a>,
    census: Census,
    sites: Sites,
}

impl Breeder<'_> {
    fn child(&self, rng: &mut impl Rng) -> Recipe {
        let settings = self.settings;
        let rank = self.selector.pick(rng);
        let parent = self.selector.recipe(rank);
        let [crosses, leaps, mutates] =
            [settings.crossover_rate, settings.discrete_mutation_rate, settings.mutation_rate]
                .map(|rate| rng.random::<f64>() < rate);

        // The first level: the child's polyhedron.
        let mut child = parent.clone();
        let mate = crosses.then(|| self.selector.pick(rng));
        let is_foreign = mate.is_some_and(|mate| self.census.home(mate) != self.census.home(rank));
        if let Some(mate) = mate.filter(|_| is_foreign) {
            self.attempt(&mut child, parent, rng, |steps, rng| {
                settings.crossover.across(self.space, steps, &self.selector.recipe(mate).0, rng);
                None
            });
        }
        if leaps {
            self.leap(&mut child, rng);
        }

        // The second level: its amounts.
        let home = if is_foreign || leaps {
            self.census.find(self.space, &child.0)
        } else {
            Some(self.census.home(rank))
        };
        match home {
            None if settings.fill == Fill::Random => {
                self.space.mix(0..child.0.len(), &mut child.0, rng)
            }
            Some(home) if crosses && self.census.residents(home).len() > 1 => {
                let residents = self.census.residents(home);
                let first = if home == self.census.home(rank) {
                    rank
                } else {
                    self.selector.pick_among(residents, rng)
                };
                let [second, third] = [(); 2]
                    .map(|()| self.selector.recipe(self.selector.pick_among(residents, rng)));
                let first = self.selector.recipe(first);
                child.0.copy_from_slice(&first.0);
                self.attempt(&mut child, first, rng, |steps, rng| {
                    settings.crossover.within(self.space, steps, &second.0, &third.0, rng);
                    None
                });
            }
            _ => {}
        }
        // A child that is known already would waste an evaluation.
        let is_wasted =
            |child: &Recipe| settings.mutation_rate > 0.0 && self.census.contains(child);
        if (mutates || is_wasted(&child))
            && !settings.mutation.apply(self.space, &mut child.0, settings.mutation_size, rng)
            && settings.discrete_mutation_rate > 0.0
        {
            self.leap(&mut child, rng);
        }
        self.space.drop_traces(&mut child.0, rng);
        child
    }

    fn leap(&self, child: &mut Recipe, rng: &mut impl Rng) {
        if !self.sites.is_empty() {
            let before = child.clone();
            self.attempt(child, &before, rng, |steps, rng| {
                self.sites.mutate(self.space, steps, rng)
            });
        }
    }

    /// Applies a change, which may name a column to keep, and repairs it or else falls back.
    fn attempt<R: Rng>(
        &self,
        child: &mut Recipe,
        fallback: &Recipe,
        rng: &mut R,
        change: impl FnOnce(&mut [i64], &mut R) -> Option<usize>,
    ) {
        let keep = change(&mut child.0, rng);
        if !self.space.repair(&mut child.0, keep, rng) {
            child.0.copy_from_slice(&fallback.0);
        }
    }
}
