//! Where the next recipes may come from.

use std::borrow::Cow;

use ga::{Recipe, Space, SpaceError};
use rand::seq::IndexedRandom;
use rustc_hash::FxHashSet;

use crate::Random;

pub(crate) type Taken = FxHashSet<Recipe>;

/// Fruitless draws in a row after which sampling gives up.
const PATIENCE: usize = 5;

pub(crate) struct Region<'a> {
    pub space: Cow<'a, Space>,
    /// All of its recipes, if there are few or only certain ones may be proposed.
    pub listed: Option<Vec<Recipe>>,
}

impl Region<'_> {
    /// The recipes that have `like`'s values in these columns.
    pub fn pin(&self, columns: &[usize], like: &Recipe) -> Self {
        let (space, wanted) = (self.space.pin(columns, like), self.values(columns, like));
        let listed = match &self.listed {
            Some(all) => Some(
                all.iter()
                    .filter(|recipe| self.values(columns, recipe) == wanted)
                    .cloned()
                    .collect(),
            ),
            None => space.list(crate::FEW_RECIPES),
        };
        Self { space: Cow::Owned(space), listed }
    }

    /// The recipe's values in these columns, in a form that can be compared.
    pub fn values(&self, columns: &[usize], recipe: &Recipe) -> Vec<u64> {
        let row = self.space.row(recipe);
        columns.iter().map(|&column| row[column].to_bits()).collect()
    }

    /// All recipes that are not taken, if they are listed.
    pub fn untried(&self, taken: &Taken) -> Option<Vec<Recipe>> {
        Some(
            self.listed
                .as_ref()?
                .iter()
                .filter(|recipe| !taken.contains(recipe))
                .cloned()
                .collect(),
        )
    }

    /// Different random recipes that are not taken; fewer than `count` if no more were found.
    pub fn draw(
        &self,
        count: usize,
        taken: &Taken,
        rng: &mut Random,
    ) -> Result<Vec<Recipe>, SpaceError> {
        if let Some(untried) = self.untried(taken) {
            return Ok(untried.choose_multiple(rng, count).cloned().collect());
        }
        let (mut drawn, mut fruitless) = (indexmap::IndexSet::new(), 0);
        while drawn.len() < count && fruitless < PATIENCE {
            let before = drawn.len();
            let sample = self.space.sample((count - before).max(32 * fruitless), rng)?;
            drawn.extend(sample.into_iter().filter(|recipe| !taken.contains(recipe)));
            fruitless = if drawn.len() > before { 0 } else { fruitless + 1 };
        }
        Ok(drawn.into_iter().take(count).collect())
    }
}
