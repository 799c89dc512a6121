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
fn of_several_clashes_the_smallest_is_named() {
    let variables = ["a", "b", "c", "d", "e"].map(|name| (name, Domain::stepped(0.0, 10.0, 1.0)));
    let mut rules = vec!["a < b", "b < c", "c < d", "d < a", "e >= 5", "e <= 3"];
    let idle: Vec<String> = (0..200).map(|i| format!("a + {}*e <= {}", i % 7, 40 + i)).collect();
    rules.extend(idle.iter().map(String::as_str));
    for _ in 0..3 {
        let clash = clash(&space(&variables, &[], &rules));
        assert!(clash.len() == 2 && clash.iter().all(|rule| rule.contains(": e ")), "{clash:?}");
        rules.rotate_left(5);
    }
}

#[test]
fn a_hopeless_search_ends() {
    let names: Vec<String> = (0..10).map(|i| format!("v{i}")).collect();
    let holes = Domain::choices(&[1, 2, 3, 4, 5, 6, 7, 8, 9]);
    let variables: Vec<_> = names.iter().map(|name| (&**name, holes.clone())).collect();
    let pairs = (0..10).flat_map(|i| (0..i).map(move |j| format!("v{i} != v{j}")));
    let rules: Vec<String> = pairs.collect();
    let space = space(&variables, &[], &rules.iter().map(String::as_str).collect::<Vec<_>>());
    assert_eq!(space.sample(1, &mut rng(0)), Err(SpaceError::GaveUp));
}

#[test]
fn an_equality_that_no_decimal_meets_gets_advice() {
    let thirds = space(&[], &[mixture(3, 1.0, None)], &["c0 == c1", "c1 == c2"]);
    let message = thirds.sample(1, &mut rng(0)).unwrap_err().to_string();
    assert!(message.contains("a narrow range in its place"), "{message}");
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
