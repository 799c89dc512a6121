//! What holds in every space, tried on random ones.

use std::collections::BTreeSet;

use ga::{
    Crossover, Domain, Fill, GaSettings, Individual, Kind, MixtureSpec, Mutation, Recipe,
    Selection, Size, Space, SpaceError,
};
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::model::Model;
use crate::{log_range, rng};

/// Set `GA_CASES` for a longer run.
fn seeds(usual: u64) -> std::ops::Range<u64> {
    0..std::env::var("GA_CASES").map_or(usual, |cases| cases.parse().unwrap())
}

fn random_settings(rng: &mut impl Rng) -> GaSettings {
    use Crossover::*;
    GaSettings {
        selection: *[Selection::Tournament, Selection::Rank, Selection::Roulette]
            .choose(rng)
            .unwrap(),
        crossover: *[Mixed, Uniform, OnePoint, Blend, Differential].choose(rng).unwrap(),
        mutation: *[Mutation::Multiscale, Mutation::Gaussian, Mutation::Uniform]
            .choose(rng)
            .unwrap(),
        fill: *[Fill::Carry, Fill::Random].choose(rng).unwrap(),
        elitism: rng.random(),
        ..GaSettings::default()
    }
}

/// Labels, and which cells are absent or off.
fn discrete_part(space: &Space, recipe: &Recipe) -> Vec<usize> {
    let cells = space.row(recipe).into_iter().zip(space.columns());
    let part = cells.map(|(cell, column)| match column.kind {
        _ if cell.is_nan() => usize::MAX,
        Kind::Label { .. } => cell as usize,
        Kind::Component { .. } => usize::from(cell > 0.0),
        Kind::Number { .. } => 0,
    });
    part.collect()
}

/// Runs every operator, and returns all that they made.
fn exercise(space: &Space, rng: &mut impl Rng) -> Result<Vec<Recipe>, SpaceError> {
    let mut made = space.sample(12, rng)?;
    let mut population = Vec::new();
    let mut children = made.clone();
    for _ in 0..4 {
        let settings = random_settings(rng);
        let judged =
            children.into_iter().map(|recipe| Individual { recipe, fitness: rng.random() });
        population = settings.survivors(population, judged.collect(), 12);
        children = settings.offspring(space, &population, 16, rng);
        made.extend(children.iter().cloned());
    }
    for child in &children {
        let neighbour = space.nudge(child, *[1e-4, 0.1, 5.0].choose(rng).unwrap(), rng);
        let (mut expected, found) = (discrete_part(space, child), discrete_part(space, &neighbour));
        for (at, column) in space.columns().iter().enumerate() {
            if let Kind::Component { mixture, .. } = column.kind
                && let MixtureSpec { min: None, step: None, .. } = space.spec().mixtures[mixture]
            {
                // It may have been squeezed to a trace, and left out.
                expected[at] = expected[at].min(found[at]);
            }
        }
        assert_eq!(found, expected);
        assert_eq!(space.nearest(&space.row(child), rng).as_ref(), Some(child));
        made.push(neighbour);
    }
    for _ in 0..3 {
        let wild: Vec<f64> = space
            .columns()
            .iter()
            .map(|_| *[f64::NAN, -7.0, 0.0, 0.13, 0.5, 2.0, f64::INFINITY].choose(rng).unwrap())
            .collect();
        made.extend(space.nearest(&wild, rng));
    }

    let (column, like) = (rng.random_range(0..space.columns().len()), made[0].clone());
    let pinned = space.pin(&[column], &like);
    for individual in random_settings(rng).evolve(&pinned, 6, 3, |row| row[0], rng)? {
        assert_eq!(
            space.row(&individual.recipe)[column].to_bits(),
            space.row(&like)[column].to_bits()
        );
        made.push(individual.recipe);
    }
    Ok(made)
}

#[test]
fn small_spaces_agree_with_brute_force() {
    let mut impossible = 0;
    for seed in seeds(400) {
        let rng = &mut rng(seed);
        let model = Model::random(rng);
        let about = format!("seed {seed}: {:#?}", model.spec);
        let space = Space::new(model.spec.clone()).expect(&about);
        let points = model.points();
        let mut feasible = BTreeSet::new();
        for (index, point) in points
            .iter()
            .enumerate()
            .filter(|(index, point)| index % 7 == 0 || model.is_feasible(point))
        {
            let (row, is_feasible) = (model.row(point), model.is_feasible(point));
            assert_eq!(
                space.violations(&row).is_empty(),
                is_feasible,
                "point {index} {row:?} of {about}"
            );
            assert_eq!(
                space.recipe(&row).is_some(),
                is_feasible,
                "point {index} {row:?} of {about}"
            );
            feasible.extend(space.recipe(&row));
        }

        assert_eq!(space.list(feasible.len()), Some(feasible.iter().cloned().collect()), "{about}");
        assert_eq!(space.size(rng), Size::Exact(feasible.len() as u64), "{about}");
        match exercise(&space, rng) {
            Ok(made) => {
                assert!(made.iter().all(|recipe| feasible.contains(recipe)), "{about}");
                assert_eq!(space.list(feasible.len() - 1), None, "{about}");
                assert!(
                    space.nearest(&model.row(points.choose(rng).unwrap()), rng).is_some(),
                    "{about}"
                );
            }
            Err(SpaceError::Impossible { clash }) => {
                impossible += 1;
                let is_named = |rule: usize| {
                    clash.iter().any(|line| line.starts_with(&format!("rule `r{rule}`")))
                };
                assert!(
                    !clash.is_empty() && !points.iter().any(|point| model.obeys(point, is_named)),
                    "{clash:?} of {about}"
                );
                // The model cannot loosen a mixture's keys.
                let mut sets = 0..1_u32 << model.spec.rules.len();
                let is_smaller_clash = |set: u32| {
                    (set.count_ones() as usize) < clash.len()
                        && !points
                            .iter()
                            .any(|point| model.obeys(point, |rule| set >> rule & 1 == 1))
                };
                assert!(
                    !model.spec.mixtures.is_empty() || !sets.any(is_smaller_clash),
                    "{clash:?} of {about}"
                );
            }
            Err(error) => panic!("{error} in {about}"),
        }
    }
    assert!(impossible > 0 && 2 * impossible < seeds(400).end, "{impossible} are impossible");
}

#[test]
fn no_operator_leaves_a_space_with_fine_grids() {
    let mut gave_up = Vec::new();
    for seed in seeds(200) {
        let rng = &mut rng(seed);
        let model = Model::random(rng);
        let mut spec = model.spec.clone();
        spec.mixtures.iter_mut().for_each(|mixture| mixture.step = None);
        for variable in &mut spec.variables {
            if let Domain::Range { min, max, .. } = variable.domain {
                variable.domain =
                    if min > 0.0 { log_range(min, max) } else { Domain::continuous(min, max) };
            }
        }
        let about = format!("seed {seed}: {spec:#?}");
        let space = Space::new(spec).expect(&about);
        match exercise(&space, rng) {
            Ok(made) => made.iter().for_each(|recipe| {
                assert_eq!(space.violations(&space.row(recipe)), [""; 0], "{about}")
            }),
            Err(SpaceError::Impossible { .. }) => {
                assert!(!model.points().iter().any(|point| model.is_feasible(point)), "{about}")
            }
            Err(_) => gave_up.push(seed),
        }
    }
    assert_eq!(gave_up, [0; 0]);
}
