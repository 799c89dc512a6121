//! Filling a batch block by block. A block's recipes have the same values of the shared variables,
//! chosen by the best block that they allow.

use ga::Recipe;

use crate::region::{Region, Taken};
use crate::{ControlError, Random};

/// Recipes picked freely, to find promising shared values.
const SCOUTS: usize = 12;
/// Shared values for which a whole block is tried.
const TRIALS: usize = 3;
/// Blocks of one batch that get such trials. The later ones take the first scout's values.
const TRIED_BLOCKS: usize = 12;

/// A way to choose recipes. It remembers its picks, so that later ones complement them.
pub(crate) trait Selector: Clone {
    /// Up to `count` different recipes that are not taken.
    fn pick(
        &mut self,
        region: &Region,
        count: usize,
        taken: &Taken,
        rng: &mut Random,
    ) -> Result<Picks, ControlError>;
}

#[derive(Default)]
pub(crate) struct Picks {
    pub recipes: Vec<Recipe>,
    /// Compares two sets of picks of one selector; larger is better.
    pub worth: f64,
}

pub(crate) fn fill(
    mut selector: impl Selector,
    region: &Region,
    sizes: &[usize],
    shared: &[usize],
    mut taken: Taken,
    rng: &mut Random,
) -> Result<Vec<Vec<Recipe>>, ControlError> {
    let mut blocks = Vec::new();
    for &size in sizes {
        let picks = match size {
            0 => Picks::default(),
            _ if shared.is_empty() || size == 1 => selector.pick(region, size, &taken, rng)?,
            _ => best_block(
                &mut selector,
                region,
                (size, blocks.len() < TRIED_BLOCKS),
                shared,
                &taken,
                rng,
            )?,
        };
        taken.extend(picks.recipes.iter().cloned());
        blocks.push(picks.recipes);
    }
    Ok(blocks)
}

fn best_block(
    selector: &mut impl Selector,
    region: &Region,
    (size, has_trials): (usize, bool),
    shared: &[usize],
    taken: &Taken,
    rng: &mut Random,
) -> Result<Picks, ControlError> {
    let scouts = selector
        .clone()
        .pick(region, if has_trials { SCOUTS.min(size) } else { 1 }, taken, rng)?
        .recipes;
    // Random recipes follow the scouts, in case all of those allow only short blocks.
    let reserves = region.draw(4 * SCOUTS, taken, rng)?;
    let (mut tried, mut best, mut best_selector) = (Vec::new(), Picks::default(), None);
    for (index, like) in scouts.iter().chain(&reserves).enumerate() {
        let values = region.values(shared, like);
        if best.recipes.len() == size && (tried.len() >= TRIALS || index >= scouts.len()) {
            break;
        }
        if !tried.contains(&values) {
            tried.push(values);
            let mut trial = selector.clone();
            let picks = trial.pick(&region.pin(shared, like), size, taken, rng)?;
            if (picks.recipes.len(), picks.worth) > (best.recipes.len(), best.worth) {
                (best, best_selector) = (picks, Some(trial));
            }
        }
    }
    if let Some(after) = best_selector {
        *selector = after;
    }
    Ok(best)
}
