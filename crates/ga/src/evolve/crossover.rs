//! Combines parents. The child starts as the first parent, and is repaired afterwards.

use rand::Rng;
use rand::seq::SliceRandom;

use super::Crossover;
use crate::Space;
use crate::search::Columns;
use crate::space::OFF;
use crate::space::mixture::Mixture;

impl Crossover {
    /// For parents from different polyhedra:
    /// labels and components come from either, with their amounts.
    pub(super) fn across(self, space: &Space, child: &mut [i64], mate: &[i64], rng: &mut impl Rng) {
        if self == Self::OnePoint {
            return one_point(child, mate, rng);
        }
        let variables = space.variable_count();
        let weight = (self.drawn(rng) != Self::Uniform).then(|| blend_weight(rng));
        for column in 0..variables {
            let (grid, own, other) = (&space.grids[column], child[column], mate[column]);
            child[column] = match weight {
                Some(weight) if !grid.is_labels() && own != OFF && other != OFF => {
                    moved(space, column, own, (own, other), weight)
                }
                _ if rng.random() => other,
                _ => own,
            };
        }
        for mixture in &space.mixtures {
            // A good mixture is worth passing on whole.
            match rng.random_range(0..4_u32) {
                0 => {}
                1 => child[mixture.columns.clone()].copy_from_slice(&mate[mixture.columns.clone()]),
                _ => mix_components(space, mixture, child, mate, rng),
            }
        }
    }

    /// For parents from one polyhedron: only amounts change.
    pub(super) fn within(
        self,
        space: &Space,
        child: &mut [i64],
        second: &[i64],
        third: &[i64],
        rng: &mut impl Rng,
    ) {
        let (kind, free) = (self.drawn(rng), space.free_columns(child));
        match kind {
            Self::OnePoint => one_point(child, second, rng),
            Self::Uniform | Self::Mixed => free
                .into_iter()
                .filter(|_| rng.random())
                .for_each(|column| child[column] = second[column]),
            Self::Blend | Self::Differential => {
                let weight = if kind == Self::Blend {
                    blend_weight(rng)
                } else {
                    rng.random_range(0.4..1.0)
                };
                for column in free {
                    let from = if kind == Self::Blend { child[column] } else { third[column] };
                    child[column] =
                        moved(space, column, child[column], (from, second[column]), weight);
                }
            }
        }
    }

    fn drawn(self, rng: &mut impl Rng) -> Self {
        match self {
            Self::Mixed => [Self::Uniform, Self::Blend, Self::Differential][rng.random_range(0..3)],
            kind => kind,
        }
    }
}

/// Reaching beyond the parents keeps a population from shrinking onto its own mean.
fn blend_weight(rng: &mut impl Rng) -> f64 {
    rng.random_range(-0.5..1.0)
}

/// `step`, moved by `weight` times the way between two others.
fn moved(space: &Space, column: usize, step: i64, (from, to): (i64, i64), weight: f64) -> i64 {
    let grid = &space.grids[column];
    space.limits[column].clamp(
        grid.at_place(
            grid.place(step) + weight * (grid.place(to.max(0)) - grid.place(from.max(0))),
        ),
    )
}

fn one_point(child: &mut [i64], mate: &[i64], rng: &mut impl Rng) {
    if child.len() > 1 {
        let cut = rng.random_range(1..child.len());
        child[cut..].copy_from_slice(&mate[cut..]);
    }
}

/// Keeps the components that both parents have, and some of those that only one has.
fn mix_components(
    space: &Space,
    mixture: &Mixture,
    child: &mut [i64],
    mate: &[i64],
    rng: &mut impl Rng,
) {
    let (mut shared, mut single) = (0, Columns::new());
    for column in mixture.columns.clone() {
        match (child[column], mate[column]) {
            (0, 0) => {}
            (0, amount) | (amount, 0) => {
                child[column] = amount;
                single.push(column);
            }
            (_, amount) => {
                shared += 1;
                child[column] = if rng.random() { amount } else { child[column] };
            }
        }
    }
    let wanted = shared + single.iter().filter(|_| rng.random_bool(0.6)).count() as i64;
    let taken = wanted.max(mixture.count.0).min(mixture.count.1) - shared;
    single.shuffle(rng);
    single.iter().skip(taken.max(0) as usize).for_each(|&column| child[column] = 0);
    space.balance(mixture, child, &[], rng);
}
