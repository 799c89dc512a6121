//! Grids, exact decimals, and descriptions that are refused.

use ga::{Domain, MixtureSpec, Space, SpaceError, SpaceSpec};

use crate::{log_range, mixture, sample, space, spec};

fn values(domain: Domain, rules: &[&str]) -> Vec<f64> {
    let space = space(&[("x", domain)], &[], rules);
    space.list(100).unwrap().iter().map(|recipe| space.row(recipe)[0]).collect()
}

#[test]
fn steps_count_from_the_lower_bound() {
    assert_eq!(values(Domain::stepped(0.05, 0.4, 0.1), &[]), [0.05, 0.15, 0.25, 0.35]);
    assert_eq!(values(Domain::stepped(-0.3, 0.3, 0.3), &[]), [-0.3, 0.0, 0.3]);
    assert_eq!(values(Domain::stepped(1e-30, 3e-30, 1e-30), &[]), [1e-30, 2e-30, 3e-30]);
}

#[test]
fn a_strict_comparison_keeps_one_step_away() {
    assert_eq!(values(Domain::continuous(0.0, 1.0), &["0.5 < x < 0.500003"]), [0.500001, 0.500002]);
    assert_eq!(values(Domain::continuous(300.0, 1300.0), &["x > 1299.998"]), [1299.999, 1300.0]);
    assert_eq!(
        values(log_range(0.1, 100.0), &["9.99998 < x <= 10.0001"]),
        [9.99999, 10.0, 10.0001]
    );
}

#[test]
fn sums_are_exact_in_decimals() {
    let variables = [("a", Domain::Values(vec![0.1])), ("b", Domain::stepped(0.0, 1.0, 0.1))];
    let only = space(&variables, &[], &["a + b == 0.3"]);
    assert_eq!(sample(&only, 1), [[0.1, 0.2]]);
    assert!(only.recipe(&[0.1, 0.3 - 0.1]).is_some());
    assert_eq!(space(&variables, &[], &["a + b < 0.3", "b > 0.1"]).list(9), Some(Vec::new()));

    for row in sample(&space(&[], &[mixture(7, 1.0, None)], &[]), 100) {
        let millionths = row.iter().map(|amount| {
            let printed = amount.to_string();
            let (whole, places) = printed.split_once('.').unwrap_or((&printed, ""));
            format!("{whole}{places:0<6}").parse::<u64>().unwrap()
        });
        assert_eq!(millionths.sum::<u64>(), 1_000_000, "{row:?}");
    }
}

#[test]
fn many_different_divisors_stay_exact() {
    let masses =
        [195.084, 192.217, 196.967, 58.6934, 107.868, 63.546, 55.845, 101.07, 102.906, 106.42];
    let moles: Vec<String> =
        masses.iter().enumerate().map(|(i, mass)| format!("c{i}/{mass}")).collect();
    let rule = |relation: &str| format!("{} {relation} 1/195.084", moles.join(" + "));
    let mut pure = [0.0; 10];
    pure[0] = 1.0;
    for (relation, holds) in [("<=", true), ("<", false)] {
        let space = space(&[], &[mixture(10, 1.0, None)], &[&rule(relation)]);
        assert_eq!(
            (space.recipe(&pure).is_some(), space.violations(&pure).is_empty()),
            (holds, holds)
        );
        sample(&space, 20);
    }
}

#[test]
fn violations_name_each_fault() {
    let variables = [
        ("s", Domain::choices(&["a", "b"])),
        ("T", Domain::stepped(300.0, 800.0, 5.0)),
        ("p", Domain::continuous(0.0, 1.0)),
    ];
    let metals =
        MixtureSpec { present: Some((1, 2)), min: Some(0.1), ..mixture(3, 1.0, Some(0.05)) };
    let space = space(&variables, &[metals], &["c0 <= 0.5"]);
    assert_eq!(space.violations(&[1.0, 305.0, 0.123456789, 0.1 + 0.2, 0.7, 0.0]), [""; 0]);
    assert_eq!(
        space.violations(&[2.0, 302.0, 1.5, 0.62, 0.05, 0.3]),
        [
            "`s` is not one of its `choices`",
            "`T` is 302, between its steps of 5 from 300",
            "`p` is 1.5, outside its range from 0 to 1",
            "`c0` is 0.62, not a multiple of the `step` of 0.05",
            "`c1` is 0.05, below the `min` of 0.1",
            "the components of `m` add up to 0.97, not 1",
            "`m` has 3 components present, not 1 to 2",
            "rule `r0` is broken: c0 <= 0.5",
        ]
    );
}

#[test]
fn faulty_descriptions_are_refused_by_key() {
    let variable = |domain| spec(&[("x", domain)], &[], &[]);
    let mixed = |mixture| spec(&[], &[mixture], &[]);
    let plain = mixture(3, 1.0, None);
    let cases: [(SpaceSpec, Option<&str>, &str); 14] = [
        (
            variable(Domain::continuous(90.0, 20.0)),
            Some("min"),
            "lower bound 90 is above upper bound 20",
        ),
        (variable(Domain::continuous(0.0, f64::NAN)), Some("max"), "NaN"),
        (variable(Domain::stepped(0.0, 1.0, 0.0)), Some("step"), "above 0"),
        (variable(Domain::stepped(0.0, 1.0, 5.0)), Some("step"), "wider than the range"),
        (variable(Domain::stepped(0.0, 1e20, 1.0)), Some("step"), "15 digits"),
        (variable(log_range(0.0, 1.0)), Some("min"), "log scale"),
        (variable(Domain::Values(vec![1.0, 2.0, 1.0])), Some("values"), "twice"),
        (variable(Domain::Choices(Vec::new())), Some("choices"), "empty"),
        (mixed(mixture(3, 0.0, None)), Some("total"), "above 0"),
        (mixed(MixtureSpec { present: Some((4, 5)), ..plain.clone() }), Some("present"), "only 3"),
        (mixed(MixtureSpec { min: Some(-0.1), ..plain.clone() }), Some("min"), "negative"),
        (
            spec(&[("c1", Domain::continuous(0.0, 1.0))], &[plain], &[]),
            Some("components"),
            "`c1` is there twice",
        ),
        (mixed(mixture(2_001, 1.0, None)), Some("components"), "2,000 columns"),
        (spec(&[("x", Domain::continuous(0.0, 1.0))], &[], &["x <= 1"; 10_001]), None, "10,000"),
    ];
    for (spec, expected_key, words) in cases {
        let Err(SpaceError::Invalid { key, message, .. }) = Space::new(spec) else {
            panic!("accepted: {words}")
        };
        assert!(key == expected_key && message.contains(words), "{key:?}: {message}");
    }
}
