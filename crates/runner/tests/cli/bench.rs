//! Experiments as a laboratory runs them: formulas, sweeps, observed conditions and own recipes.

use calamine::Reader;
use proptest::prelude::*;

use crate::advice::{PLANE, grid, height, hill};
use crate::lab::{Lab, Row};

const SWEEP: &str = "T = { values = [200, 250, 300], swept = true }\n";

fn light_off(row: &Row) -> f64 {
    height(row) * (row.number("T") - 150.0) / 150.0
}

fn tell_sweep(lab: &Lab, rows: &[Row]) {
    let lines =
        rows.iter().rev().map(|row| format!("{},{}\n", row.cells(&["id", "T"]), light_off(row)));
    lab.tell(&format!("id,T,yield\n{}", String::from_iter(lines))).succeeds();
}

/// A formula's text, and its values at x and z.
#[derive(Clone, Debug)]
struct Formula(String, Vec<f64>);

fn formulas() -> impl Strategy<Value = Formula> {
    let leaf = |text: &str, value: fn(f64, f64) -> f64| {
        Just(Formula(
            text.into(),
            (0..121)
                .map(|at| value(f64::from(at / 11) / 10.0, f64::from(at % 11) / 10.0))
                .collect(),
        ))
    };
    let leaves = prop_oneof![
        leaf("x", |x, _| x),
        leaf("z", |_, z| z),
        leaf("0.3", |_, _| 0.3),
        leaf("-x^2", |x, _| -x * x)
    ];
    leaves.prop_recursive(3, 8, 2, |inner| {
        (inner.clone(), inner, 0..6).prop_map(|(Formula(a, left), Formula(b, right), operation)| {
            let (text, apply): (_, fn(f64, f64) -> f64) = match operation {
                0 => (format!("({a} - {b})"), |a, b| a - b),
                1 => (format!("{a} * {b}"), |a, b| a * b),
                2 => (format!("({a} / (1 + abs({b})))"), |a, b| a / (1.0 + b.abs())),
                3 => (format!("max({a}, {b})"), f64::max),
                4 => (format!("(exp({a}) + {b})"), |a, b| a.exp() + b),
                _ => (format!("min(sqrt(abs({a})), ln(2 + abs({b})))"), |a, b| {
                    a.abs().sqrt().min((2.0 + b.abs()).ln())
                }),
            };
            Formula(text, left.iter().zip(right).map(|(&a, b)| apply(a, b)).collect())
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: proptest::test_runner::RngSeed::Fixed(0), failure_persistence: None, ..ProptestConfig::default() })]
    #[test]
    fn no_proposal_breaks_a_computed_limit_or_a_product_rule(Formula(text, values) in formulas(), place in 0..44usize) {
        let (limit, plane) = (((values[place] + 0.002) * 1000.0).ceil() / 1000.0, PLANE.replace("0.001", "0.1"));
        let lab = Lab::maximizing(&format!("f = {{ at_most = {limit} }}\n{plane}w = {{ min = 0, max = 1 }}\n[computed]\nf = \"{text}\"\n[constraints]\nproduct = \"x * z <= 0.3\""));
        for _ in 0..2 {
            let rows = lab.ask("");
            for row in &rows {
                let [x, z] = ["x", "z"].map(|name| (10.0 * row.number(name)).round() as usize);
                prop_assert!(x * z <= 30 && row.number("f") <= limit && (row.number("f") - values[11 * x + z]).abs() < 1e-6, "{text}: {row:?}");
            }
            lab.answer(&rows, height);
        }
    }
}

#[test]
fn a_bad_formula_is_shown_at_its_line() {
    for (lines, message) in [
        ("a = \"x / 0\"", "divides by zero"),
        ("a = \"x / floor\"\nfloor = \"max(z - 0.5, 0)\"", "divides by zero"),
        ("a = \"b + 1\"\nb = { formula = \"2 * a\" }", "circular (a → b → a)"),
        ("a = \"yeild / 2\"", "did you mean `yield`?"),
    ] {
        Lab::maximizing(&format!("{PLANE}[computed]\n{lines}"))
            .run("check")
            .refuses(message)
            .warns(lines.lines().next().unwrap());
    }
}

#[test]
fn a_formula_of_outcomes_is_worked_out_and_steered() {
    let lab = Lab::new(&format!(
        "[objectives]\nper_gram = {{ goal = \"maximize\" }}\nyield = {{}}\n{PLANE}[computed]\nper_gram = \"yield / (0.1 + x)\""
    ));
    (0..3).for_each(|_| lab.answer(&lab.ask(""), height));
    let best = &lab.status()["best"][0];
    let [x, measured, per_gram] =
        ["x", "yield", "per_gram"].map(|name| best[name].as_f64().unwrap());
    assert!((per_gram - measured / (0.1 + x)).abs() < 1e-9 && per_gram > 138.0, "{best}");
    lab.run("export --out all.csv").succeeds();
    lab.run("tell all.csv").succeeds().prints("Nothing new");
}

#[test]
fn a_workbook_has_wells_totals_references_and_reasons() {
    let extras = "[computed]\nstock = { formula = \"200 * x\", unit = \"µL\", decimals = 1 }\n[references]\nstandard = { x = 0.5, z = 0.5 }\n[budget]\nplate = [2, 4]";
    let lab = Lab::maximizing(&format!("{PLANE}{extras}"));
    lab.tell(&format!("x,z,yield\n{}", grid(|x, z| hill(x, z).to_string()))).succeeds();
    lab.run("ask --out batch.xlsx --why why.csv").succeeds().prints("In all: stock");
    let mut book: calamine::Xlsx<_> = calamine::open_workbook(lab.path("batch.xlsx")).unwrap();
    let cells = Vec::from_iter(
        book.worksheet_range("Recipes")
            .unwrap()
            .rows()
            .map(|row| Vec::from_iter(row.iter().map(ToString::to_string))),
    );
    assert_eq!(cells[0], ["id", "well", "x", "z", "stock", "yield", "reference"]);
    assert_eq!([&cells[1][1], &cells[8][1], &cells[9][0]], ["A1", "B4", "Total"]);
    let stock = |row: &Vec<String>| row[4].parse::<f64>().unwrap();
    assert!((cells[1..9].iter().map(stock).sum::<f64>() - stock(&cells[9])).abs() < 1e-6);
    assert_eq!(
        (
            cells.iter().filter(|row| row[6] == "standard").count(),
            book.worksheet_range("Why").unwrap().height()
        ),
        (1, 9)
    );
    let why = lab.rows("why.csv");
    assert!(
        why.iter().any(|row| row.text("reason").starts_with("near the best (lab-0"))
            && why.iter().all(|row| row.number("yield_sd") > 0.0)
    );
    lab.run("tell batch.xlsx").succeeds().prints("8 without a result");
}

#[test]
fn a_swept_recipe_has_one_id_and_costs_one_evaluation() {
    let lab = Lab::new(&format!(
        "[objectives]\nyield = {{ goal = \"maximize\", over = \"mean\" }}\n{PLANE}{SWEEP}[budget]\nbatch = 5\nevaluations = 15"
    ));
    for _ in 0..3 {
        let rows = lab.ask("");
        assert!(
            rows.len() == 15
                && rows
                    .chunks(3)
                    .all(|rows| rows[0].cells(&["id", "x"]) == rows[2].cells(&["id", "x"])
                        && rows[1].text("T") == "250")
        );
        lab.tell(&format!("id,yield\n{},5\n", rows[0].text("id"))).refuses("write which of them");
        tell_sweep(&lab, &rows);
    }
    let status = lab.status();
    let [x, z, mean] = ["x", "z", "yield"].map(|name| status["best"][0][name].as_f64().unwrap());
    assert!((mean - hill(x, z) * 2.0 / 3.0).abs() < 1e-9 && mean > 62.0, "{status}");
    assert_eq!([&status["spent"], &status["done"], &status["best"][0]["n"]], [15, 15, 1]);
    lab.run("exclude 1").succeeds().prints("1 recipe");
    assert_eq!(lab.export().iter().filter(|row| row.text("status") == "excluded").count(), 3);
    lab.run("report").succeeds();
    assert!(lab.read("lab.run/report.html").contains("Curves of the best"));
}

#[test]
fn a_running_campaign_can_take_up_a_sweep_a_screen_and_a_price() {
    let lab = Lab::maximizing(&format!("{PLANE}T = {{ values = [200, 250, 300] }}\n"));
    lab.answer(&lab.ask(""), light_off);
    lab.edit("300] }", "300], swept = true }\n[computed]\nprice = \"x * z\"\n[constraints]\ncap = \"price <= 0.4\"\n[fidelities]\nscreen = { cost = 0.2 }");
    let rows = lab.ask("--at fidelity=full");
    assert!(rows.len() == 24 && rows.iter().all(|row| row.number("price") <= 0.4));
    tell_sweep(&lab, &rows);
    assert_eq!(lab.status()["spent"], 16);
}

#[cfg(unix)]
#[test]
fn a_command_is_run_at_each_value_of_a_sweep() {
    let lab = Lab::maximizing(&format!(
        "{PLANE}{SWEEP}[budget]\nbatch = 2\nevaluations = 4\n[oracle]\nworkers = 3\ncommand = [\"echo\", '{{\"yield\": {{T}}}}']"
    ));
    lab.run("").succeeds();
    let rows = lab.export();
    assert!(rows.len() == 12 && rows.iter().all(|row| row.text("T") == row.text("yield")));
}

#[test]
fn an_observed_condition_is_told_and_never_chosen() {
    let lab =
        Lab::maximizing(&format!("{PLANE}humidity = {{ min = 20, max = 90, observed = true }}\n"));
    let rows = lab.ask("");
    assert!(rows.iter().all(|row| row.text("humidity").is_empty()));
    lab.tell("id,yield\nlab-0001,5\n").refuses("it is observed");
    let lines = rows
        .iter()
        .zip(0..)
        .map(|(row, at)| format!("{},{},{}\n", row.text("id"), 85 + at, height(row)));
    lab.tell(&format!("id,humidity,yield\n{}", String::from_iter(lines))).succeeds();
    assert!(
        lab.export()[7].text("humidity") == "92"
            && !lab.export()[7].0.contains_key("outside the space")
    );
    assert!(
        lab.ask("--at humidity=40 --at z=0.25")
            .iter()
            .all(|row| row.cells(&["humidity", "z"]) == "40,0.25")
    );
    lab.run("ask --force --at z=0.2505").refuses("the nearest that it can is 0.25");
}

#[test]
fn own_recipes_join_a_batch_and_candidates_bound_it() {
    let lab = Lab::maximizing(&format!("{PLANE}[constraints]\ncap = \"x + z <= 1.5\""));
    lab.write("own.csv", "z;X\n0,123;0,456\n");
    assert_eq!(
        lab.ask("--add own.csv")
            .iter()
            .filter(|row| row.cells(&["x", "z"]) == "0.456,0.123")
            .count(),
        1
    );
    lab.write("own.csv", "x,z\n1,1\n");
    lab.run("ask --force --add own.csv").refuses("rule `cap` is broken");
    lab.run("ask --force --at x=1 --at z=1").refuses("no recipe was found");
    lab.write("stock.csv", "x,z\n0.1,0.2\n0.3,0.4\n1,1\n");
    lab.edit("[objectives]", "candidates = \"stock.csv\"\n[objectives]");
    lab.run("check").succeeds().warns("1 candidate");
    assert_eq!(lab.ask("").iter().map(|row| row.number("x")).sum::<f64>(), 0.4);
}

#[test]
fn rows_with_one_id_are_replicates_if_the_user_says_so() {
    let lab = Lab::maximizing(PLANE);
    lab.ask("");
    lab.tell("id,yield\nlab-0001,10\nlab-0001,12\nlab-0001,17\n").refuses("--replicates");
    (0..2).for_each(|_| drop(lab.run("tell results.csv --replicates").succeeds()));
    lab.run("status").succeeds().prints("yield = 13 (mean, n = 3)").prints("8 spent");
}

#[test]
fn a_reference_keeps_a_shared_value_of_its_own() {
    let lab = Lab::maximizing(&format!(
        "{PLANE}T = {{ min = 0, max = 100, shared = true }}\n[references]\nold = {{ x = 0.5, z = 0.5, T = 33 }}"
    ));
    let (reference, others): (Vec<_>, Vec<_>) =
        lab.ask("").into_iter().partition(|row| row.text("reference") == "old");
    assert!(
        reference[0].text("T") == "33"
            && others
                .iter()
                .all(|row| row.text("T") == others[0].text("T") && row.text("T") != "33")
    );
}
