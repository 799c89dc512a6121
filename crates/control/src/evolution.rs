//! GENACAT's controls and the plain genetic algorithm. The population starts from the best real
//! results, evolves on the model's mean, and gives up a batch.

use ga::{Individual, Recipe, Space, SpaceError};
use rand::Rng;
use rand::seq::SliceRandom;

use crate::blocks::{Picks, Selector};
use crate::features::Features;
use crate::merit::{HOPELESS, Merit};
use crate::models::Models;
use crate::region::{Region, Taken};
use crate::viability::{Risk, Viability};
use crate::{ControlError, ControlKind, Observation, Random, Select, Strategy};

/// Rounds of breeding in which children that are new must turn up.
const ATTEMPTS: usize = 10;

#[derive(Clone)]
pub(crate) struct Evolution<'a> {
    pub strategy: &'a Strategy,
    pub features: &'a Features,
    /// `None` for the plain genetic algorithm.
    pub models: Option<&'a Models>,
    pub viability: Option<&'a Viability>,
    pub merit: &'a Merit,
    /// The results, best first.
    pub ranked: &'a [&'a Observation],
    /// The least size of the population: a batch.
    pub batch: usize,
}

impl Evolution<'_> {
    fn real_population(&self, space: &Space, size: usize, rng: &mut Random) -> Vec<Individual> {
        let individual = |result: &&Observation| {
            let recipe = space.nearest(&result.row[..space.columns().len()], rng)?;
            Some(Individual { recipe, fitness: self.merit.of_result(result) })
        };
        self.ranked.iter().take(size).filter_map(individual).collect()
    }

    /// Different children that are not taken; random recipes where breeding finds too few.
    fn children(
        &self,
        region: &Region,
        parents: &[Individual],
        count: usize,
        taken: &Taken,
        rng: &mut Random,
    ) -> Result<Vec<Recipe>, SpaceError> {
        let mut children = indexmap::IndexSet::new();
        for _ in 0..if parents.is_empty() { 0 } else { ATTEMPTS } {
            let bred =
                self.strategy.ga.offspring(&region.space, parents, count - children.len(), rng);
            children.extend(
                self.within_list(region, bred).into_iter().filter(|child| !taken.contains(child)),
            );
            if children.len() == count {
                return Ok(children.into_iter().collect());
            }
        }
        children.extend(region.draw(count, taken, rng)?);
        Ok(children.into_iter().take(count).collect())
    }

    /// Moves each recipe to the nearest of a table's rows.
    fn within_list(&self, region: &Region, recipes: Vec<Recipe>) -> Vec<Recipe> {
        let Some(listed) = region
            .listed
            .as_ref()
            .filter(|listed| !recipes.iter().all(|recipe| listed.contains(recipe)))
        else {
            return recipes;
        };
        let [x, targets] =
            [&recipes, listed].map(|recipes| self.features.of_recipes(&region.space, recipes));
        surrogate::nearest(&x, &targets).into_iter().map(|index| listed[index].clone()).collect()
    }

    fn judged(&self, models: &Models, space: &Space, recipes: Vec<Recipe>) -> Vec<Individual> {
        let rows: Vec<Vec<f64>> =
            recipes.iter().map(|recipe| self.features.row(space, recipe)).collect();
        let forecasts = models.predict_recipes(&rows);
        let prospects =
            self.viability.map(|viability| viability.prospects(&self.features.of_rows(&rows)));
        let fitness = |row: usize| match &prospects {
            Some(prospects) if prospects[row].0 == Risk::High => HOPELESS,
            _ => self.merit.of(&forecasts
                .iter()
                .map(|f| f.as_ref().map_or(f64::NAN, |f| f.mean[row]))
                .collect::<Vec<_>>()),
        };
        recipes
            .into_iter()
            .enumerate()
            .map(|(row, recipe)| Individual { recipe, fitness: fitness(row) })
            .collect()
    }

    /// Moves `count` individuals, the nearest to each k-means centre, to the front.
    fn representatives_first(
        &self,
        space: &Space,
        population: &mut [Individual],
        count: usize,
        rng: &mut Random,
    ) -> Result<(), ControlError> {
        let x =
            self.features.of_recipes(space, population.iter().map(|individual| &individual.recipe));
        let (centres, mut rows) = (surrogate::centres(&x, count, rng.random())?, x.transpose());
        for (place, centre) in centres.transpose().column_iter().enumerate() {
            let distances = (place..rows.ncols())
                .map(|other| (other, rows.column(other).metric_distance(&centre)));
            let nearest =
                distances.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(place, |(other, _)| other);
            population.swap(place, nearest);
            rows.swap_columns(place, nearest);
        }
        Ok(())
    }
}

impl Selector for Evolution<'_> {
    fn pick(
        &mut self,
        region: &Region,
        count: usize,
        taken: &Taken,
        rng: &mut Random,
    ) -> Result<Picks, ControlError> {
        let (space, control) = (&*region.space, &self.strategy.control);
        let size = match control.kind {
            ControlKind::Individual => control.population.max(2 * count),
            ControlKind::Generation | ControlKind::None => self.batch.max(count).max(2),
        };
        let real = self.real_population(space, size, rng);
        let Some(models) = self.models else {
            return Ok(Picks {
                recipes: self.children(region, &real, count, taken, rng)?,
                worth: 0.0,
            });
        };
        let mut population = Vec::new();
        for generation in 0..control.generations {
            let parents = if generation == 0 { &real } else { &population };
            let children =
                self.judged(models, space, self.children(region, parents, size, taken, rng)?);
            population = self.strategy.ga.survivors(population, children, size);
        }

        let count = count.min(population.len());
        let best = match control.select {
            _ if control.kind == ControlKind::Generation => count,
            Select::Best | Select::Improvement => count,
            Select::Representatives => 0,
            Select::BestAndRepresentatives | Select::BestAndRandom => count.div_ceil(2),
        };
        match control.select {
            _ if best == count => {}
            Select::BestAndRandom => population[best..].shuffle(rng),
            _ => self.representatives_first(space, &mut population[best..], count - best, rng)?,
        }
        population.truncate(count);
        let worth = population.iter().map(|individual| individual.fitness).sum();
        Ok(Picks {
            recipes: population.into_iter().map(|individual| individual.recipe).collect(),
            worth,
        })
    }
}
