//! The population, counted by polyhedron.

use std::hash::{BuildHasher, Hasher};

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet, FxHasher};
use smallvec::SmallVec;

use super::selection::Selector;
use crate::space::formula::Formula;
use crate::{Recipe, Space};

/// Individuals go by their rank, and inhabited polyhedra by a number, their *home*. Hashes stand in
/// for polyhedra and recipes: a collision costs one poor child, which is repaired like any other.
pub struct Census {
    by_hash: FxHashMap<u64, usize>,
    homes: Vec<usize>,
    /// Best first.
    residents: Vec<SmallVec<[usize; 4]>>,
    recipes: FxHashSet<u64>,
}

impl Census {
    pub fn new(space: &Space, selector: &Selector) -> Self {
        let size = selector.len();
        let mut census = Self {
            by_hash: FxHashMap::with_capacity_and_hasher(size, FxBuildHasher),
            homes: Vec::with_capacity(size),
            residents: Vec::new(),
            recipes: (0..size).map(|rank| FxBuildHasher.hash_one(selector.recipe(rank))).collect(),
        };
        for rank in 0..size {
            let home = *census
                .by_hash
                .entry(polyhedron(space, &selector.recipe(rank).0))
                .or_insert_with(|| {
                    census.residents.push(SmallVec::new());
                    census.residents.len() - 1
                });
            census.homes.push(home);
            census.residents[home].push(rank);
        }
        census
    }

    pub fn home(&self, rank: usize) -> usize {
        self.homes[rank]
    }

    /// `None` if nobody lives in this recipe's polyhedron.
    pub fn find(&self, space: &Space, steps: &[i64]) -> Option<usize> {
        self.by_hash.get(&polyhedron(space, steps)).copied()
    }

    pub fn residents(&self, home: usize) -> &[usize] {
        &self.residents[home]
    }

    pub fn contains(&self, recipe: &Recipe) -> bool {
        self.recipes.contains(&FxBuildHasher.hash_one(recipe))
    }
}

/// Hashes the discrete part:
/// labels, what is present or on, and the first branch of each `or` that holds.
fn polyhedron(space: &Space, steps: &[i64]) -> u64 {
    let mut hasher = FxHasher::default();
    let (variables, components) = steps.split_at(space.variable_count());
    for (&step, grid) in variables.iter().zip(&space.grids) {
        hasher.write_i64(if grid.is_labels() { step } else { step.min(0) });
    }
    for amounts in components.chunks(64) {
        hasher
            .write_u64(amounts.iter().fold(0, |bits, &amount| bits << 1 | u64::from(amount != 0)));
    }
    for formula in &space.formulas {
        if let Formula::Any(branches) = formula {
            hasher.write_usize(
                branches.iter().take_while(|branch| !branch.holds(&space.grids, steps)).count(),
            );
        }
    }
    hasher.finish()
}
