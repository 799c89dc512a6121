//! Filling a batch block by block. A block's recipes have the same values of the shared variables,
//! chosen by the best block that they allow.

use ga::{Recipe, SpaceError};

use super::Random;
use super::region::{Region, Taken};

/// Recipes picked freely, to find promising shared values.
const SCOUTS: usize = 12;
/// Shared values for which a whole block is tried.
const TRIALS: usize = 3;

/// A way to choose recipes. It remembers its picks, so that later ones complement them.
pub(super) trait Picker: Clone {
    /// Up to `count` different recipes that are not taken.
    fn pick(
        &mut self,
        region: &Region,
        count: usize,
        taken: &Taken,
        rng: &mut Random,
    ) -> Result<Picks, SpaceError>;
}

#[derive(Default)]
pub(super) struct Picks {
    pub recipes: Vec<Recipe>,
    /// Compares two sets of picks of one picker; larger is better.
    pub worth: f64,
}

pub(super) fn fill(
    mut picker: impl Picker,
    region: &Region,
    sizes: &[usize],
    shared: &[usize],
    mut taken: Taken,
    rng: &mut Random,
) -> Result<Vec<Vec<Recipe>>, SpaceError> {
    let mut blocks = Vec::new();
    for &size in sizes {
        let picks = match size {
            0 => Picks::default(),
            _ if shared.is_empty() || size == 1 => picker.pick(region, size, &taken, rng)?,
            _ => best_block(&mut picker, region, size, shared, &taken, rng)?,
        };
        taken.extend(picks.recipes.iter().cloned());
        blocks.push(picks.recipes);
    }
    Ok(blocks)
}

fn best_block(
    picker: &mut impl Picker,
    region: &Region,
    size: usize,
    shared: &[usize],
    taken: &Taken,
    rng: &mut Random,
) -> Result<Picks, SpaceError> {
    let scouts = picker.clone().pick(region, SCOUTS.min(size), taken, rng)?.recipes;
    // Random recipes follow the scouts, in case all of those allow only short blocks.
    let reserves = region.draw(4 * SCOUTS, taken, rng)?;
    let (mut tried, mut best, mut best_picker) = (Vec::new(), Picks::default(), None);
    for (index, like) in scouts.iter().chain(&reserves).enumerate() {
        let values = region.values(shared, like);
        if best.recipes.len() == size && (tried.len() >= TRIALS || index >= scouts.len()) {
            break;
        }
        if !tried.contains(&values) {
            tried.push(values);
            let mut trial = picker.clone();
            let picks = trial.pick(&region.pin(shared, like), size, taken, rng)?;
            if (picks.recipes.len(), picks.worth) > (best.recipes.len(), best.worth) {
                (best, best_picker) = (picks, Some(trial));
            }
        }
    }
    if let Some(after) = best_picker {
        *picker = after;
    }
    Ok(best)
}
