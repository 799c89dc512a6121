//! An impossible space is proved so, and its clash named.

use ga::{Domain, MixtureSpec, Space, SpaceError};

use crate::{log_range, mixture, rng, space};

fn clash(space: &Space) -> Vec<String> {
    match space.sample(1, &mut rng(0)) {
        Err(SpaceError::Impossible { clash }) => clash,
        other => panic!("{other:?}"),
    }
}

#[test]
fn a_mixture_can_clash_with_itself() {
    let capped =
        |max| space(&[], &[MixtureSpec { max: Some(max), ..mixture(3, 100.0, Some(5.0)) }], &[]);
    assert_eq!(capped(37.0).list(10).unwrap().len(), 3);
    assert_eq!(
        clash(&capped(34.0)),
        ["mixture `m`: total = 100", "mixture `m`: max = 34", "mixture `m`: step = 5"]
    );
    assert_eq!(clash(&capped(33.0)), ["mixture `m`: total = 100", "mixture `m`: max = 33"]);

    let crowded = MixtureSpec {
        present: Some((4, 5)),
        min: Some(0.3),
        max: Some(0.9),
        ..mixture(6, 1.0, None)
    };
    assert_eq!(
        clash(&space(&[], &[crowded], &[])),
        ["mixture `m`: total = 1", "mixture `m`: present = [4, 5]", "mixture `m`: min = 0.3"]
    );
    assert_eq!(
        clash(&space(&[], &[mixture(3, 1.0, Some(0.3))], &[])),
        ["mixture `m`: total = 1", "mixture `m`: step = 0.3"]
    );
}

#[test]
fn only_the_rules_at_fault_are_named() {
    let variables = ["a", "b", "c"].map(|name| (name, Domain::continuous(0.0, 1.0)));
    let cycle = space(&variables, &[], &["a < b", "a + b + c <= 2", "b < c", "c >= 0.1", "c < a"]);
    assert_eq!(clash(&cycle), ["rule `r0`: a < b", "rule `r2`: b < c", "rule `r4`: c < a"]);
    assert_eq!(clash(&space(&variables, &[], &["a <= b", "c > 1"])), ["rule `r1`: c > 1"]);

    let pressures = [("p", log_range(0.1, 100.0)), ("q", log_range(0.1, 100.0))];
    assert_eq!(clash(&space(&pressures, &[], &["p < q", "q < p"])).len(), 2);
}

#[test]
fn a_clash_is_found_among_many_rules_and_components() {
    let mut rules: Vec<String> = (0..197)
        .map(|i| match i % 2 {
            0 => format!("not (has(c{i}) and has(c{}))", i + 200),
            _ => format!("c{i} + 2*c{} + c{} <= 0.6", i + 100, i + 300),
        })
        .collect();
    rules.extend(
        ["has(c1) or has(c2)", "c3 + c4 + c5 >= 0.5 and c6 + c7 + c8 >= 0.3", "c9 + c10 >= 0.19"]
            .map(String::from),
    );
    let rules: Vec<&str> = rules.iter().map(String::as_str).collect();
    let large =
        MixtureSpec { present: Some((2, 8)), min: Some(0.02), ..mixture(500, 1.0, Some(0.01)) };
    let clash = clash(&space(&[], &[large], &rules));
    let names: Vec<&str> = clash
        .iter()
        .map(|line| line.trim_start_matches("mixture `m`: ").split(':').next().unwrap())
        .collect();
    assert_eq!(names, ["total = 1", "min = 0.02", "rule `r197`", "rule `r198`", "rule `r199`"]);
}
