//! Samples are feasible and well spread, also in thin spaces.

use std::collections::BTreeSet;

use ga::{Domain, MixtureSpec, Size, Space};

use rand::Rng;

use crate::{log_range, mixture, rng, sample, space, spec};

/// The Kolmogorov-Smirnov distance between a column and a distribution function.
fn distance(rows: &[Vec<f64>], column: usize, cumulative: impl Fn(f64) -> f64) -> f64 {
    let mut shares: Vec<f64> = rows.iter().map(|row| cumulative(row[column])).collect();
    shares.sort_by(f64::total_cmp);
    shares
        .iter()
        .enumerate()
        .map(|(i, share)| (share - (i as f64 + 0.5) / rows.len() as f64).abs())
        .fold(0.0, f64::max)
}

/// 2,000 independent draws stay below 0.044 in all but one case of a thousand.
fn assert_follows(rows: &[Vec<f64>], column: usize, cumulative: impl Fn(f64) -> f64) {
    let distance = distance(rows, column, cumulative);
    assert!(distance < 0.05, "column {column} is {distance} off");
}

fn distinct(rows: &[Vec<f64>]) -> usize {
    rows.iter().map(|row| format!("{row:?}")).collect::<BTreeSet<_>>().len()
}

fn all_present(size: usize, step: Option<f64>) -> MixtureSpec {
    MixtureSpec { present: Some((size, size)), ..mixture(size, 1.0, step) }
}

fn unit_variables(names: &[&'static str]) -> Vec<(&'static str, Domain)> {
    names.iter().map(|&name| (name, Domain::continuous(0.0, 1.0))).collect()
}

#[test]
fn amounts_are_uniform_on_a_simplex() {
    assert_follows(&sample(&space(&[], &[all_present(5, None)], &[]), 2000), 4, |x| {
        1.0 - (1.0 - x).powi(4)
    });
    let ranged = MixtureSpec { total: (0.0, 1.0), ..all_present(3, None) };
    assert_follows(&sample(&space(&[], &[ranged], &[]), 2000), 0, |x| 1.0 - (1.0 - x).powi(3));
}

#[test]
fn repair_leaves_no_trace_of_a_boundary() {
    let corner =
        space(&unit_variables(&["a", "b", "c", "d", "e"]), &[], &["a + b + c + d + e <= 0.1"]);
    assert_follows(&sample(&corner, 2000), 2, |x| 1.0 - (1.0 - x / 0.1).powi(5));
    let capped = space(&[], &[MixtureSpec { max: Some(0.4), ..mixture(3, 1.0, None) }], &[]);
    assert_follows(&sample(&capped, 2000), 0, |x| ((x - 0.2) / 0.2).powi(2));
}

#[test]
fn equalities_and_thin_bands_are_covered_evenly() {
    for rule in ["c0 + c1 == 0.3", "0.2999 <= c0 + c1 <= 0.3001"] {
        let rows = sample(&space(&[], &[all_present(4, None)], &[rule]), 2000);
        assert_follows(&rows, 0, |x| x / 0.3);
        assert_follows(&rows, 3, |x| x / 0.7);
    }
    let line = space(&unit_variables(&["a", "b", "c"]), &[], &["3*a == 7*b", "a + c == 1"]);
    assert_follows(&sample(&line, 2000), 0, |x| x);
}

#[test]
fn an_equality_with_awkward_factors_holds_exactly() {
    let rule = "195.08*c0 + 192.22*c1 + 58.69*c2 + 107.87*c3 + 63.55*c4 == 120";
    for step in [None, Some(0.001)] {
        let mut rows = sample(&space(&[], &[mixture(5, 1.0, step)], &[rule]), 100);
        // With fewer components the rule leaves so few points that they repeat.
        rows.retain(|row| !row.contains(&0.0));
        assert!(rows.len() > 25 && distinct(&rows) + 2 >= rows.len());
    }
}

#[test]
fn several_narrow_specifications_hold_with_few_components() {
    let rng = &mut rng(5);
    let rules = [(); 5].map(|()| {
        let terms: Vec<String> =
            (0..40).map(|i| format!("{}*c{i}", rng.random_range(1..100))).collect();
        format!("49 <= {} <= 51", terms.join(" + "))
    });
    let blend =
        MixtureSpec { present: Some((3, 7)), min: Some(0.02), ..mixture(40, 1.0, Some(0.01)) };
    let rows = sample(&space(&[], &[blend], &rules.each_ref().map(String::as_str)), 48);
    assert_eq!(distinct(&rows), 48);
    assert!((0..40).filter(|&column| rows.iter().any(|row| row[column] > 0.0)).count() > 30);
}

#[test]
fn rules_reach_across_mixtures_and_variables() {
    let promoters = MixtureSpec {
        total: (0.0, 0.5),
        step: Some(0.01),
        ..MixtureSpec::new("promoters", &["K", "Cs", "Na"], 0.5)
    };
    let metals =
        MixtureSpec { present: Some((2, 3)), min: Some(0.05), ..mixture(8, 1.0, Some(0.01)) };
    let rules = ["K + Cs == c0 / 2 + 0.1", "T == 300 + 400*promoters", "c1 >= 0.8 or c2 >= 0.8"];
    let rows = sample(
        &space(&[("T", Domain::stepped(300.0, 800.0, 5.0))], &[metals, promoters], &rules),
        300,
    );
    assert!(distinct(&rows) > 250);
    assert!((100..200).contains(&rows.iter().filter(|row| row[2] >= 0.8).count()));
}

#[test]
fn a_label_with_a_thin_polyhedron_gets_its_share() {
    let variables = [
        ("promoter", Domain::choices(&["none", "K", "Cs"])),
        ("loading", Domain::continuous(0.0, 3.0)),
    ];
    let rules =
        ["if promoter == 'none' then loading == 0", "if promoter != 'none' then loading > 0"];
    let rows = sample(&space(&variables, &[], &rules), 600);
    assert!((120..260).contains(&rows.iter().filter(|row| row[0] == 0.0).count()));

    let stepped = [variables[0].clone(), ("loading", Domain::stepped(0.0, 3.0, 0.5))];
    assert_eq!(space(&stepped, &[], &rules).list(100).unwrap().len(), 13);
}

#[test]
fn every_count_and_component_occurs() {
    let sparse =
        MixtureSpec { present: Some((3, 6)), min: Some(2.0), ..mixture(60, 100.0, Some(1.0)) };
    let rows = sample(&space(&[], &[sparse], &[]), 200);
    let counts: BTreeSet<usize> =
        rows.iter().map(|row| row.iter().filter(|&&x| x > 0.0).count()).collect();
    assert_eq!(counts, BTreeSet::from([3, 4, 5, 6]));
    assert!((0..60).all(|column| rows.iter().any(|row| row[column] > 0.0)));
}

#[test]
fn a_log_scale_is_uniform_in_the_logarithm() {
    let variables = [("p", log_range(0.01, 100.0)), ("q", Domain::continuous(0.0, 1.0))];
    assert_follows(&sample(&space(&variables, &[], &[]), 2000), 0, |p| (p.log10() + 2.0) / 4.0);
    let rows = sample(&space(&variables, &[], &["p + q / 1000 <= 1"]), 2000);
    assert_follows(&rows, 0, |p| (p.log10() + 2.0) / 2.0);
}

#[test]
fn a_single_point_among_a_trillion_is_found_and_listed() {
    let needle = space(&unit_variables(&["a", "b"]), &[], &["a + b == 0.9", "2*a - 3*b == 0.05"]);
    assert_eq!(sample(&needle, 3), [[0.55, 0.35]; 3]);
    assert_eq!(needle.list(10).map(|all| all.len()), Some(1));
}

#[test]
fn sizes_are_near_the_closed_form() {
    let choose =
        |n: f64, k: i32| (0..k).map(|i| (n - f64::from(i)) / f64::from(k - i)).product::<f64>();
    let sparse =
        MixtureSpec { present: Some((3, 6)), min: Some(2.0), ..mixture(60, 100.0, Some(1.0)) };
    let cases = [
        (
            space(
                &[("s", Domain::choices(&[1, 2, 3, 4, 5]))],
                &[mixture(12, 100.0, Some(1.0))],
                &[],
            ),
            5.0 * choose(111.0, 11),
        ),
        (
            space(&[], &[sparse], &[]),
            (3..=6).map(|k| choose(60.0, k) * choose(f64::from(99 - k), k - 1)).sum(),
        ),
        (space(&[], &[mixture(6, 100.0, Some(0.1))], &["c0 + c1 == 30"]), 301.0 * choose(703.0, 3)),
    ];
    for (space, size) in cases {
        let Size::About { log10 } = space.size(&mut rng(0)) else {
            panic!("{size} recipes were counted")
        };
        assert!((log10 - size.log10()).abs() < 0.2, "10^{log10} for {size:e}");
        assert_eq!(space.list(20_000), None);
    }
}

fn numbered(count: usize, domain: &Domain, rules: &[String]) -> Space {
    let names: Vec<String> = (0..count).map(|i| format!("c{i}")).collect();
    let variables: Vec<_> = names.iter().map(|name| (&**name, domain.clone())).collect();
    space(&variables, &[], &rules.iter().map(String::as_str).collect::<Vec<_>>())
}

#[test]
fn sizes_hold_under_several_equalities() {
    // The rows of a Hadamard matrix are orthogonal, so at the centre the four sums are about
    // independent and normal. They have the same parity, which leaves an eighth of all quadruples.
    let rule = |row: u32| {
        let sign = |i: u32| if (i & row).count_ones().is_multiple_of(2) { '+' } else { '-' };
        (0..16).fold("0 == 0".to_owned(), |rule, i| format!("{rule} {} {}*c{i}", sign(i), 50 + i))
    };
    let space = numbered(16, &Domain::stepped(-500.0, 500.0, 1.0), &[1, 2, 4, 8].map(rule));
    let variance = (50..66).map(|weight| f64::from(weight * weight)).sum::<f64>() * 1e6 / 12.0;
    let size = 48.0 - 2.0 * (std::f64::consts::TAU * variance).log10() + 8f64.log10();
    let Size::About { log10 } = space.size(&mut rng(0)) else { panic!("no sound estimate") };
    assert!((log10 - size).abs() < 1.5, "10^{log10} for 10^{size}");
}

#[test]
fn a_size_that_paths_cannot_tell_is_a_figure_from_below() {
    let rules: Vec<String> = (1..60).map(|i| format!("c{} < c{i}", i - 1)).collect();
    let size = 360.0 - (1..=60).map(|i| f64::from(i).log10()).sum::<f64>();
    let estimate = numbered(60, &Domain::continuous(0.0, 1.0), &rules).size(&mut rng(0));
    assert!(
        matches!(estimate, Size::AtLeast { log10 } if log10 < size && log10 > size / 2.0),
        "{estimate:?} for 10^{size}"
    );
}

#[test]
fn equalities_off_the_centre_leave_the_size_large() {
    // There are 1e120 points, and each of the five equalities keeps about one in 1e7 or 1e8.
    let rng = &mut rng(3);
    let rules = [(); 5].map(|()| {
        let weights: Vec<u32> = (0..20).map(|_| rng.random_range(1..10)).collect();
        let terms: Vec<_> = (0..20).map(|i| format!("{}*c{i}", weights[i])).collect();
        let at_corner: u32 = weights[..8].iter().sum();
        format!("{} == {}", terms.join(" + "), at_corner)
    });
    let (Size::About { log10 } | Size::AtLeast { log10 }) =
        numbered(20, &Domain::continuous(0.0, 1.0), &rules).size(rng)
    else {
        panic!("they were counted")
    };
    assert!((65.0..90.0).contains(&log10), "10^{log10}");
}

#[test]
fn a_thousand_groups_are_estimated_together() {
    let rules: Vec<String> = (0..1000).map(|i| format!("c{i} + c{} <= 400", i + 1000)).collect();
    let size = 1000.0 * f64::from(301 * 301 - 200 * 201 / 2).log10();
    let (Size::About { log10 } | Size::AtLeast { log10 }) =
        numbered(2000, &Domain::stepped(0.0, 300.0, 1.0), &rules).size(&mut rng(0))
    else {
        panic!("they were counted")
    };
    assert!((log10 / size - 1.0).abs() < 0.01, "10^{log10} for 10^{size}");
}

#[test]
fn hundreds_of_long_rules_leave_a_varied_sample() {
    let rng = &mut rng(2);
    let mut rule = |_| {
        let terms: Vec<_> = (0..100).map(|i| format!("{:.9}*c{i}", rng.random::<f64>())).collect();
        format!("{} <= 0.53", terms.join(" + "))
    };
    let rules: Vec<String> = (0..200).map(&mut rule).collect();
    let rules: Vec<&str> = rules.iter().map(String::as_str).collect();
    assert_eq!(distinct(&sample(&space(&[], &[mixture(100, 1.0, None)], &rules), 48)), 48);
}

#[test]
fn nearest_changes_little() {
    let metals = MixtureSpec { present: Some((1, 2)), ..mixture(3, 1.0, Some(0.1)) };
    let space = space(
        &[("T", Domain::stepped(300.0, 800.0, 5.0))],
        &[metals],
        &["if has(c0) then T <= 650"],
    );
    let near = |row: &[f64]| space.row(&space.nearest(row, &mut rng(0)).unwrap());
    assert_eq!(near(&[902.0, 0.0, 0.31, 0.69]), [800.0, 0.0, 0.3, 0.7]);
    assert_eq!(near(&[700.0, 0.54, 0.36, 0.1]), [650.0, 0.6, 0.4, 0.0]);
}

#[test]
fn a_chain_of_conditions_switches_in_any_order() {
    let mut chain = spec(&unit_variables(&["c", "b", "a"]), &[], &[]);
    chain.variables[0].when = Some("b > 0.5".into());
    chain.variables[1].when = Some("a > 0.5".into());
    let rows = sample(&Space::new(chain.clone()).unwrap(), 1000);
    assert!((200..300).contains(&rows.iter().filter(|row| !row[0].is_nan()).count()));

    chain.variables[2].when = Some("c > 0.5".into());
    assert!(Space::new(chain).unwrap_err().to_string().contains("cannot switch itself on"));
}
