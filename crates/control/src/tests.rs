//! The parts that only show through a proposal, each against what brute force or arithmetic gives.

use ga::{Domain, MixtureSpec, Recipe, Space, SpaceSpec, VariableSpec};

use crate::features::Features;
use crate::pool::{Pool, Priority};
use crate::region::Taken;
use crate::viability::{Risk, Viability};
use crate::{Descriptors, Evidence, Observation, Search, Strategy};

fn space(domains: Vec<Domain>, components: &[&str]) -> (Space, Evidence) {
    let variable = |(at, domain)| VariableSpec { name: format!("v{at}"), domain, when: None };
    let components = Vec::from_iter(components.iter().map(|&it| it.to_owned()));
    let mixture = MixtureSpec {
        name: "m".into(),
        components,
        total: (2.0, 2.0),
        present: None,
        min: None,
        max: None,
        own_min: Default::default(),
        own_max: Default::default(),
        step: None,
    };
    let mixtures = Vec::from_iter(Some(mixture).filter(|it| !it.components.is_empty()));
    let space = Space::new(SpaceSpec {
        variables: domains.into_iter().enumerate().map(variable).collect(),
        mixtures,
        rules: Vec::new(),
    })
    .unwrap();
    let evidence = Evidence { columns: space.columns().to_vec(), ..Evidence::default() };
    (space, evidence)
}

fn range(min: f64, max: f64, log: bool) -> Domain {
    Domain::Range { min, max, step: (!log).then_some(1.0), log }
}

fn labels(count: usize) -> Domain {
    Domain::Choices((0..count).map(|it| format!("L{it}")).collect())
}

fn distance(features: &Features, a: &[f64], b: &[f64]) -> f64 {
    let x = features.of_rows(&[a, b]);
    (x.row(0) - x.row(1)).norm()
}

#[test]
fn the_pool_picks_as_rescoring_everything_would() {
    let (space, _) = space(vec![range(0.0, 499.0, false)], &[]);
    let mut left = space.list(1000).unwrap();
    let mut pool = Pool::default();
    for round in 0..60 {
        // Scores rise and fall from pick to pick, below a ceiling that stays.
        let rate = |recipe: &Recipe| {
            let x = space.row(recipe)[0];
            (
                Priority {
                    tier: -i8::from(x > 20.0 && x < 400.0),
                    score: x.sin() - (x * f64::from(round)).cos().abs(),
                },
                x.sin(),
            )
        };
        let score = |recipes: &[Recipe]| recipes.iter().map(rate).collect();
        pool.add(left.clone(), &Taken::default(), &score);
        left.sort_by(|a, b| rate(a).0.partial_cmp(&rate(b).0).unwrap());
        assert_eq!(pool.take(1, &score)[0].recipe, left.pop().unwrap());
    }
}

#[test]
fn each_input_spans_a_distance_of_one() {
    let (space, evidence) =
        space(vec![range(10.0, 30.0, false), range(1.0, 100.0, true), labels(3)], &["a", "b"]);
    let (features, half) = (Features::new(&space, &evidence, &Strategy::default()), 0.5_f64.sqrt());
    let row = features.of_rows(&[[15.0, 10.0, 1.0, 0.5, 1.5]]);
    let expected = [0.25, 0.5, 0.0, half, 0.0, 0.25, 0.75];
    assert!(
        row.len() == 7 && row.iter().zip(expected).all(|(a, b)| (a - b).abs() < 1e-12),
        "{row:?}"
    );
}

#[test]
fn thousands_of_labels_stay_apart_in_few_columns() {
    let (space, mut evidence) = space(vec![labels(5000)], &[]);
    evidence.results =
        [7.0, 9.0].map(|it| Observation { row: vec![it], ..Observation::default() }).into();
    let features = Features::new(&space, &evidence, &Strategy::default());
    assert!(features.layout.width() < 40);
    assert!((distance(&features, &[7.0], &[9.0]) - 1.0).abs() < 1e-12);
    assert!((10..200).all(|it| (0.5..1.3).contains(&distance(
        &features,
        &[f64::from(it)],
        &[4999.0]
    ))));
}

#[test]
fn descriptors_bring_like_labels_and_like_blends_together() {
    let (space, mut evidence) = space(vec![labels(3)], &["a", "b", "c"]);
    let values = vec![vec![0.0, 5.0], vec![1.0, 5.0], vec![2.0, 5.0]];
    evidence.descriptors = vec![
        Descriptors::Choices { column: 0, values: values.clone() },
        Descriptors::Components { columns: vec![1, 2, 3], values },
    ];
    let features = Features::new(&space, &evidence, &Strategy::default());
    let to = |label: f64| {
        distance(&features, &[0.0, 2.0, 0.0, 0.0], &[label, 2.0, 0.0, 0.0]).powi(2) - 1.0
    };
    assert!(to(1.0) > 0.1 && (to(2.0) / to(1.0) - 4.0).abs() < 1e-9);
    let last = |row: &[f64]| features.of_rows(&[row])[features.layout.width() - 1];
    assert!((last(&[0.0, 1.0, 0.0, 1.0]) - last(&[0.0, 0.0, 2.0, 0.0])).abs() < 1e-12);
    assert!(last(&[0.0, 0.0, 0.0, 2.0]) > last(&[0.0, 0.0, 2.0, 0.0]));
}

#[test]
fn a_region_of_failures_is_risky_and_scattered_ones_are_not() {
    let (space, mut evidence) = space(vec![range(0.0, 100.0, false)], &[]);
    let mut risks = |fails: fn(u32) -> bool| {
        evidence.results = (0..50)
            .map(|it| Observation {
                row: vec![f64::from(2 * it)],
                failed: fails(it),
                ..Observation::default()
            })
            .collect();
        let search = Search {
            space: &space,
            objectives: &[],
            strategy: &Strategy::default(),
            evidence: &evidence,
            seed: 0,
        };
        let features = Features::new(&space, &evidence, &Strategy::default());
        let prospects = Viability::fit(&search, &features)
            .unwrap()
            .unwrap()
            .prospects(&features.of_rows(&[[21.0], [91.0]]));
        Vec::from_iter(prospects.into_iter().map(|(risk, _)| risk == Risk::High))
    };
    assert_eq!(risks(|it| it > 35), [false, true]);
    assert_eq!(risks(|it| it % 7 == 0), [false, false]);
}
