//! The genetic algorithm as an optimiser.

use std::collections::BTreeSet;

use ga::{
    Crossover, Domain, Fill, GaSettings, Individual, MixtureSpec, Mutation, Selection, Space,
};

use crate::{log_range, mixture, rng, space};

fn best(
    settings: &GaSettings,
    space: &Space,
    generations: usize,
    fitness: impl FnMut(&[f64]) -> f64,
) -> Vec<f64> {
    space.row(&settings.evolve(space, 60, generations, fitness, &mut rng(3)).unwrap()[0].recipe)
}

fn closeness(aim: &[f64]) -> impl Fn(&[f64]) -> f64 {
    move |row| -row.iter().zip(aim).map(|(x, aim)| (x - aim).powi(2)).sum::<f64>()
}

fn sparse_space() -> Space {
    let metals =
        MixtureSpec { present: Some((1, 4)), min: Some(0.05), ..mixture(24, 1.0, Some(0.01)) };
    space(
        &[("support", Domain::choices(&[0, 1, 2, 3, 4, 5, 6, 7]))],
        &[metals],
        &["not (has(c0) and has(c1))"],
    )
}

fn sparse_aim() -> Vec<f64> {
    let mut aim = vec![0.0; 25];
    (aim[0], aim[1], aim[9], aim[20]) = (5.0, 0.62, 0.05, 0.33);
    aim
}

#[test]
fn it_finds_the_right_components_and_amounts() {
    assert_eq!(
        best(&GaSettings::default(), &sparse_space(), 50, closeness(&sparse_aim())),
        sparse_aim()
    );
}

#[test]
fn every_kind_of_operator_optimises() {
    let usual = GaSettings::default;
    let mut variants = vec![GaSettings::genacat(), GaSettings { elitism: 0.0, ..usual() }];
    variants.extend(
        [Selection::Rank, Selection::Roulette].map(|selection| GaSettings { selection, ..usual() }),
    );
    variants.extend(
        [Mutation::Gaussian, Mutation::Uniform].map(|mutation| GaSettings { mutation, ..usual() }),
    );
    let crossovers =
        [Crossover::Uniform, Crossover::OnePoint, Crossover::Blend, Crossover::Differential];
    variants.extend(crossovers.map(|crossover| GaSettings { crossover, ..usual() }));
    let aim = sparse_aim();
    for settings in variants {
        let found = best(&settings, &sparse_space(), 50, closeness(&aim));
        assert!(closeness(&aim)(&found) > -0.005, "{settings:?}: {found:?}");
    }
}

#[test]
fn it_ends_exactly_on_bounds_and_faces() {
    let variables = [
        ("a", Domain::continuous(0.0, 1.0)),
        ("b", Domain::continuous(0.0, 1.0)),
        ("p", log_range(0.1, 100.0)),
    ];
    let space = space(&variables, &[mixture(4, 1.0, None)], &["a + 2*b <= 2", "c0 + c1 <= 0.3"]);
    let linear = |row: &[f64]| row[0] + row[1] - row[2].ln() + 3.0 * row[3] + 2.0 * row[4] + row[5];
    assert_eq!(
        best(&GaSettings::default(), &space, 100, linear),
        [1.0, 0.5, 0.1, 0.3, 0.0, 0.7, 0.0]
    );
}

#[test]
fn it_searches_along_an_equality() {
    let space = space(&[], &[mixture(5, 1.0, None)], &["30*c0 + 45*c1 + 60*c2 == 21"]);
    let aim = [0.2, 0.2, 0.1, 0.35, 0.15];
    assert!(closeness(&aim)(&best(&GaSettings::default(), &space, 60, closeness(&aim))) > -1e-6);
}

#[test]
fn children_are_new_and_follow_from_the_seed() {
    let (space, settings) = (sparse_space(), GaSettings::default());
    let population = settings.evolve(&space, 50, 5, closeness(&sparse_aim()), &mut rng(0)).unwrap();
    let children = settings.offspring(&space, &population, 200, &mut rng(1));
    assert_eq!(children, settings.offspring(&space, &population, 200, &mut rng(1)));
    let new: BTreeSet<_> = children
        .iter()
        .filter(|&child| population.iter().all(|parent| parent.recipe != *child))
        .collect();
    assert!(new.len() > 180, "{}", new.len());

    let idle = GaSettings {
        crossover_rate: 0.0,
        mutation_rate: 0.0,
        discrete_mutation_rate: 0.0,
        ..settings
    };
    let copies = idle.offspring(&space, &population, 50, &mut rng(1));
    assert!(copies.iter().all(|child| population.iter().any(|parent| parent.recipe == *child)));
}

#[test]
fn an_empty_polyhedron_is_filled_as_told() {
    let space = space(
        &[("s", Domain::choices(&["a", "b"])), ("x", Domain::continuous(0.0, 1.0))],
        &[],
        &[],
    );
    let parent = [Individual { recipe: space.recipe(&[0.0, 0.25]).unwrap(), fitness: 0.0 }];
    for (fill, carried) in [(Fill::Carry, 20), (Fill::Random, 0)] {
        let settings = GaSettings {
            fill,
            mutation_rate: 0.0,
            discrete_mutation_rate: 1.0,
            ..GaSettings::default()
        };
        let children = settings.offspring(&space, &parent, 20, &mut rng(0));
        assert_eq!(
            children.iter().filter(|child| space.row(child) == [1.0, 0.25]).count(),
            carried
        );
    }
}

#[test]
fn survivors_are_distinct_and_keep_their_elite() {
    let space = space(&[("x", Domain::stepped(0.0, 9.0, 1.0))], &[], &[]);
    let people = |xs: &[f64]| {
        xs.iter()
            .map(|&x| Individual {
                recipe: space.recipe(&[x]).unwrap(),
                fitness: if x == 0.0 { f64::NAN } else { x },
            })
            .collect()
    };
    let next = |elitism: f64, children: &[f64]| {
        let survivors = GaSettings { elitism, ..GaSettings::default() }.survivors(
            people(&[7.0, 9.0, 8.0, 6.0]),
            people(children),
            4,
        );
        survivors.iter().map(|individual| space.row(&individual.recipe)[0]).collect::<Vec<_>>()
    };
    assert_eq!(next(1.0, &[0.0, 9.0, 1.0]), [9.0, 8.0, 7.0, 6.0]);
    assert_eq!(next(0.25, &[1.0, 0.0, 3.0, 3.0, 2.0]), [9.0, 3.0, 2.0, 1.0]);
    assert_eq!(next(0.0, &[0.0, 3.0, 3.0, 2.0]), [9.0, 3.0, 2.0, 0.0]);
}
