//! What is advised when results are noisy, drift, or span decades.

use rand::{Rng, SeedableRng};
use serde_json::json;

use crate::lab::{Lab, Row};

pub const PLANE: &str =
    "[variables]\nx = { min = 0, max = 1, step = 0.001 }\nz = { min = 0, max = 1, step = 0.001 }\n";

/// A hill of height 100 at (0.7, 0.4).
pub fn hill(x: f64, z: f64) -> f64 {
    100.0 * (-4.0 * ((x - 0.7).powi(2) + (z - 0.4).powi(2))).exp()
}

pub fn height(row: &Row) -> f64 {
    hill(row.number("x"), row.number("z"))
}

/// Rows of `x`, `z` and these further cells, on a grid of 7 by 7.
pub fn grid(mut cells: impl FnMut(f64, f64) -> String) -> String {
    let places = (0..49).map(|at| (f64::from(at / 7 * 16) / 100.0, f64::from(at % 7 * 16) / 100.0));
    places.map(|(x, z)| format!("{x},{z},{}\n", cells(x, z))).collect()
}

fn noisy_grid() -> String {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    grid(|x, z| (hill(x, z) + rng.random_range(-3.0..3.0)).to_string())
}

#[test]
fn a_lucky_reading_is_repeated_and_counts_only_once_it_is_confirmed() {
    for (again, best) in [(12.5, 0.64), (111.5, 0.08)] {
        let lab = Lab::maximizing(&format!("{PLANE}[budget]\ntarget = 105"));
        lab.tell(&format!("x,z,yield\n{}0.08,0.88,112\n", noisy_grid())).succeeds();
        let status = lab.status();
        assert_eq!((&status["highest"]["x"], &status["stopped"]), (&json!(0.08), &json!(null)));
        assert!(status["best"][0]["estimate"]["yield"].as_f64().unwrap() > 80.0);
        assert!(status["promising"].is_null() && status["outlook"].is_null());
        lab.run("status").succeeds().prints("Repeat the best reading first");
        let repeats = Vec::from_iter(
            lab.ask("").into_iter().filter(|row| row.cells(&["x", "z"]) == "0.08,0.88"),
        );
        lab.answer(&repeats, |_| again);
        let status = lab.status();
        assert!((status["best"][0]["x"].as_f64().unwrap() - best).abs() < 0.17, "{status}");
        assert_eq!(status["stopped"] == "target", again > 105.0);
    }
}

#[test]
fn drift_is_corrected_where_a_reference_shows_it() {
    for fall in [0.0, 0.2] {
        let lab =
            Lab::maximizing(&format!("{PLANE}[references]\nstandard = {{ x = 0.5, z = 0.5 }}\n"));
        let mut made = Vec::new();
        for batch in 0..5 {
            let rows = lab.ask("");
            lab.answer(&rows, |row| {
                height(row) * if batch > 1 { 1.0 - fall } else { 1.0 }
                    + 0.2 * (f64::from(batch) + 99.0 * row.number("x")).sin()
            });
            made.extend(rows.iter().map(height));
        }
        let status = lab.status();
        let [x, z] = ["x", "z"].map(|name| status["best"][0][name].as_f64().unwrap());
        assert!(made.iter().all(|&other| hill(x, z) > 0.99 * other));
        assert_eq!(status["drift_corrected"] == json!(["yield"]), fall > 0.0);
    }
}

#[test]
fn the_outlook_falls_once_the_top_is_found() {
    let lab = Lab::maximizing(PLANE);
    lab.tell(&format!(
        "x,z,yield\n{}",
        grid(|x, z| if x < 0.4 { hill(x, z).to_string() } else { String::new() })
    ))
    .succeeds();
    let chance = || lab.status()["outlook"]["chance"].as_f64().unwrap();
    assert!(chance() > 0.5);
    lab.run("status").succeeds().prints("Another batch is worth making");
    (0..5).for_each(|_| {
        lab.answer(&lab.ask(""), |row| height(row) + 2.0 * (1e4 * row.number("z")).sin())
    });
    assert!(chance() < 0.2);
}

#[test]
fn a_match_over_decades_is_met() {
    let lab =
        Lab::new(&format!("[objectives]\nyield = {{ goal = \"match\", target = 50 }}\n{PLANE}"));
    (0..4).for_each(|_| {
        lab.answer(&lab.ask(""), |row| {
            10_f64.powf(1.0 + 4.0 * row.number("x") + 3.0 * row.number("z"))
        })
    });
    assert!((lab.status()["best"][0]["yield"].as_f64().unwrap() - 50.0).abs() < 1.0);
}

#[test]
fn outcomes_have_ranges_units_errors_and_verdicts() {
    let objectives = "[objectives]\nyield = { goal = \"maximize\", range = [0, 100], unit = \"%\", error = \"sd\" }\nstable = { goal = \"pass\" }\ncoke = {}\n";
    let lab = Lab::new(&format!("{objectives}{PLANE}"));
    let rows = grid(|x, z| format!("{},0.5,{},", hill(x, z), if x < 0.6 { "Yes" } else { "fail" }));
    lab.tell(&format!("x,z,yield,sd,stable,coke\n{rows}0.24,0.4,99,80,TRUE,3\n")).succeeds();
    lab.run("status").succeeds().prints("% (estimate").prints("stable = yes, coke not measured");
    assert_eq!(lab.status()["best"][0]["x"], 0.48);
    lab.write("ideas.csv", "x,z\n0.24,0.4\n-0.5,1.5\n0.7,0.4\n");
    lab.run("predict ideas.csv --out predicted.csv").succeeds();
    let means =
        Vec::from_iter(lab.rows("predicted.csv").iter().map(|row| row.number("yield_mean")));
    assert!(
        (means[0] - hill(0.24, 0.4)).abs() < 3.0
            && means.iter().all(|it| (0.0..=100.0).contains(it)),
        "{means:?}"
    );
    assert!(
        lab.ask("")
            .iter()
            .filter(|row| row.number("x") < 0.64 && row.text("sd").is_empty())
            .count()
            >= 6
    );
    lab.tell("x,z,stable\n0,0,maybe\n").refuses("write yes or no");
}

#[test]
fn the_report_holds_out_whole_publications() {
    let lab = Lab::maximizing(PLANE);
    let rows = (0..80).map(|at| {
        format!(
            "{},{},{},paper {}\n",
            f64::from(at / 8) / 10.0,
            f64::from(at % 8) / 100.0,
            (at / 8 * 37 % 11) * 10 + at % 2,
            at / 8
        )
    });
    lab.tell(&format!("x,z,yield,source\n{}", String::from_iter(rows))).succeeds();
    lab.run("report").succeeds();
    let page = lab.read("lab.run/report.html");
    assert!(
        page.contains("With each `source` held out whole") && !page.contains("Yes, among recipes")
    );
}
