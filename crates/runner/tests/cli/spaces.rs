//! Every proposed row is legal and new, judged on the text of the sheet.

use std::collections::BTreeSet;

use crate::lab::{Lab, MAXIMIZE_YIELD, Row};

/// A mixture of `c1`, `c2`, … with further keys, and its components' names.
fn mixture(count: usize, keys: &str) -> (String, Vec<String>) {
    let names: Vec<_> = (1..=count).map(|number| format!("c{number}")).collect();
    (format!("[mixtures.blend]\ncomponents = {names:?}\n{keys}\n"), names)
}

fn amounts(row: &Row, names: &[String]) -> Vec<f64> {
    names.iter().map(|name| row.number(name)).collect()
}

fn present(row: &Row, names: &[String]) -> Vec<f64> {
    amounts(row, names).into_iter().filter(|&amount| amount != 0.0).collect()
}

fn distinct(rows: &[Row], columns: &[&str]) -> BTreeSet<String> {
    rows.iter().map(|row| row.cells(columns)).collect()
}

/// A printed amount in units of 1e-9, so that sums are exact.
fn nanos(text: &str) -> i64 {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    format!("{whole}{fraction:0<9}").parse().unwrap()
}

#[test]
fn a_cap_between_steps_leaves_three_recipes_and_a_lower_one_none() {
    let lab = Lab::maximizing(&mixture(3, "total = 100\nstep = 5\nmax = 37").0);
    let rows = lab.ask("--count 3");
    assert!(distinct(&rows, &["c1", "c2", "c3"]).iter().eq(["30,35,35", "35,30,35", "35,35,30"]));
    lab.edit("37", "34");
    lab.run("check").refuses("impossible").warns("34").warns("100");
    lab.run("ask --out next.csv").refuses("impossible");
    assert!(!lab.path("next.csv").exists());
}

#[test]
fn a_sum_rule_holds_from_the_very_first_row() {
    let names = ["a", "b", "c", "d", "e"];
    let variables: String =
        names.map(|name| format!("{name} = {{ min = 0, max = 10 }}\n")).concat();
    for (seed, count) in (0..20).flat_map(|seed| [(seed, 1), (seed, 8)]) {
        let rule = "[constraints]\nsum = \"a + b + c + d + e <= 12\"";
        let rows =
            Lab::new(&format!("seed = {seed}\n{MAXIMIZE_YIELD}[variables]\n{variables}{rule}"))
                .ask(&format!("--count {count}"));
        assert_eq!(rows.len(), count);
        for row in rows {
            let values = names.map(|name| nanos(row.text(name)));
            assert!(values.iter().sum::<i64>() <= nanos("12"), "{row:?}");
            assert!(values.iter().all(|value| (0..=nanos("10")).contains(value)), "{row:?}");
        }
    }
}

#[test]
fn count_and_minimum_hold_in_every_round() {
    let (metals, names) = mixture(6, "total = 100\npresent = [2, 3]\nmin = 5");
    let lab = Lab::maximizing(&format!(
        "[variables]\nsupport = {{ choices = [\"A\", \"B\", \"C\"] }}\n{metals}"
    ));
    for _ in 0..5 {
        let rows = lab.ask("--count 8");
        assert_eq!(rows.len(), 8);
        for row in &rows {
            let present = present(row, &names);
            assert!(
                (2..=3).contains(&present.len()) && present.iter().all(|&amount| amount >= 5.0),
                "{row:?}"
            );
            assert_eq!(
                names.iter().filter(|name| row.text(name) == "0").count(),
                6 - present.len()
            );
            assert_eq!(names.iter().map(|name| nanos(row.text(name))).sum::<i64>(), nanos("100"));
        }
        lab.answer(&rows, |row| row.number("c1") - 0.5 * row.number("c2"));
    }
}

#[test]
fn a_loading_that_is_zero_exactly_without_a_promoter_gives_all_thirteen_recipes() {
    let lab = Lab::maximizing(
        r#"[variables]
        promoter = { choices = ["none", "K", "Cs"] }
        loading = { min = 0, max = 3, step = 0.5 }
        [constraints]
        plain = "if promoter == 'none' then loading == 0"
        promoted = "if promoter != 'none' then loading > 0""#,
    );
    lab.run("check").succeeds().prints("Size: 13 recipes");
    let rows = lab.ask("--count 13");
    assert_eq!(distinct(&rows, &["promoter", "loading"]).len(), 13);
    assert!(
        rows.iter().all(|row| (row.text("promoter") == "none") == (row.text("loading") == "0"))
    );
}

#[test]
fn a_switched_off_variable_has_an_empty_cell() {
    let lab = Lab::maximizing(
        r#"[variables]
        support = { choices = ["SiO2", "TiO2"] }
        calcination = { values = [400, 500], when = "support != 'SiO2'" }"#,
    );
    assert!(
        distinct(&lab.ask(""), &["support", "calcination"])
            .iter()
            .eq(["SiO2,", "TiO2,400", "TiO2,500"])
    );
}

#[test]
fn a_vast_space_is_never_listed() {
    let (blend, names) = mixture(12, "total = 100\nstep = 1");
    let lab = Lab::maximizing(&format!(
        "[variables]\nsupport = {{ choices = [1, 2, 3, 4, 5] }}\n{blend}"
    ));
    lab.run_capped("check").succeeds().prints("Size: ");
    lab.run_capped("ask --count 24").succeeds();
    let rows = lab.rows("batch.csv");
    assert_eq!(rows.len(), 24);
    assert!(rows.iter().all(|row| amounts(row, &names).iter().sum::<f64>() == 100.0));
}

#[test]
fn a_few_of_sixty_components_come_in_several_counts_and_most_occur() {
    let (blend, names) = mixture(60, "total = 100\npresent = [3, 6]\nstep = 1\nmin = 2");
    let lab = Lab::maximizing(&blend);
    lab.run_capped("ask --count 48").succeeds();
    let rows = lab.rows("batch.csv");
    let counts: BTreeSet<_> = rows.iter().map(|row| present(row, &names).len()).collect();
    assert!(counts.len() >= 3 && counts.iter().all(|count| (3..=6).contains(count)), "{counts:?}");
    assert!(rows.iter().all(|row| present(row, &names).iter().all(|&amount| amount >= 2.0)));
    assert!(names.iter().filter(|name| rows.iter().any(|row| row.number(name) > 0.0)).count() > 45);
}

#[test]
fn a_small_space_runs_out_with_a_notice() {
    let lab = Lab::maximizing(&mixture(3, "total = 100\nstep = 50").0);
    let mut rows = lab.ask("--count 4");
    lab.answer(&rows, |row| row.number("c1"));
    lab.run("ask --count 4 --out second.csv").succeeds().warns("Only 2 recipes");
    rows.extend(lab.rows("second.csv"));
    lab.answer(&rows[4..], |row| row.number("c1"));
    assert_eq!((rows.len(), distinct(&rows, &["c1", "c2", "c3"]).len()), (6, 6));
    lab.run("ask --count 4 --out third.csv").succeeds().warns("all 6 tried");
    assert!(!lab.path("third.csv").exists());
}

#[test]
fn a_sharp_peak_does_not_draw_repeats() {
    let level = "{ values = [1, 2, 3, 4, 5, 6] }";
    let lab = Lab::maximizing(&format!("[variables]\na = {level}\nb = {level}\nc = {level}"));
    let mut grid: Vec<[i32; 3]> =
        (0..216).map(|at| [at / 36 + 1, at / 6 % 6 + 1, at % 6 + 1]).collect();
    let distance = |point: &[i32; 3]| point.iter().map(|level| (level - 3).pow(2)).sum::<i32>();
    grid.sort_by_key(distance);
    let told: Vec<_> = grid[..40].iter().map(|[a, b, c]| format!("{a},{b},{c}")).collect();
    let lines = told.iter().zip(&grid).map(|(cells, point)| {
        format!("{cells},{}\n", 100.0 * (-2.0 * f64::from(distance(point))).exp())
    });
    lab.tell(&format!("a,b,c,yield\n{}", lines.collect::<String>())).succeeds();
    let new = distinct(&lab.ask("--count 12"), &["a", "b", "c"]);
    assert_eq!(new.len(), 12);
    assert!(told.iter().all(|cells| !new.contains(cells)));
}

#[test]
fn results_that_say_nothing_still_give_a_spread_batch() {
    let flat: String = (0..12).map(|at| format!("{},{},0\n", at * 9, at * 37 % 100)).collect();
    for results in [flat.as_str(), "50,50,3\n"] {
        let lab =
            Lab::maximizing("[variables]\nx = { min = 0, max = 100 }\ny = { min = 0, max = 100 }");
        lab.tell(&format!("x,y,yield\n{results}")).succeeds();
        let points: Vec<_> =
            lab.ask("--count 8").iter().map(|row| (row.number("x"), row.number("y"))).collect();
        assert_eq!(points.len(), 8);
        for (at, a) in points.iter().enumerate() {
            assert!(points[..at].iter().all(|b| (a.0 - b.0).hypot(a.1 - b.1) > 8.0), "{points:?}");
        }
    }
}

#[test]
fn check_names_only_the_rules_that_clash() {
    let lab = Lab::maximizing(
        r#"[variables]
        x = { min = 0, max = 10 }
        y = { min = 0, max = 10 }
        [constraints]
        harmless = "x + y <= 19"
        ahead = "x >= y + 3"
        behind = "y >= x + 1""#,
    );
    let outcome = lab.run("check").refuses("impossible").warns("ahead").warns("behind");
    assert!(!outcome.stderr.contains("harmless"), "{}", outcome.stderr);
}
