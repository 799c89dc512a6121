//! Every part of the published method, chosen in the campaign file as a user would.

use std::collections::HashSet;

use runner::benchmark::quartiles;

use crate::lab::{Lab, Row};

const BATCH: usize = 8;
/// A smooth hill with its top at x = 30, y = 70.
const HILL: &str =
    "[variables]\nx = { min = 0, max = 100 }\ny = { min = 0, max = 100 }\n[budget]\nbatch = 8\n";

fn distance(row: &Row, (x, y): (f64, f64)) -> f64 {
    (row.number("x") - x).hypot(row.number("y") - y)
}

fn mean_distance(rows: &[Row], top: (f64, f64)) -> f64 {
    rows.iter().map(|row| distance(row, top)).sum::<f64>() / rows.len() as f64
}

/// The hill, told on a grid of 36 whose points lie 48 from its top on average.
fn surveyed(tables: &str) -> Lab {
    let lab = Lab::maximizing(&format!("{HILL}{tables}\n"));
    let point = |at: i32| {
        let (x, y) = (at % 6 * 20, at / 6 * 20);
        format!("{x},{y},{}\n", -(x - 30).pow(2) - (y - 70).pow(2))
    };
    lab.tell(&format!("x,y,yield\n{}", (0..36).map(point).collect::<String>())).succeeds();
    lab
}

fn recipes(rows: &[Row]) -> HashSet<String> {
    rows.iter().map(|row| row.cells(&["x", "y"])).collect()
}

#[test]
fn each_control_takes_its_share_of_the_best_predicted() {
    let batch = |key: &str| {
        surveyed(&format!("[control]\npopulation = 100\ngenerations = 2\n{key}")).ask("")
    };
    let (best, plain) = (batch("select = \"best\""), batch("kind = \"none\""));
    let far = |rows: &[Row]| mean_distance(rows, (30.0, 70.0));
    assert!(far(&best) < 0.5 * far(&plain));
    assert!(far(&batch("kind = \"generation\"")) < far(&plain));

    let mut seen = vec![recipes(&best)];
    for (select, shared) in [
        ("representatives", 0..BATCH / 2),
        ("best+representatives", BATCH / 2..BATCH),
        ("best+random", BATCH / 2..BATCH),
    ] {
        let rows = batch(&format!("select = \"{select}\""));
        let picks = recipes(&rows);
        assert_eq!(picks.len(), BATCH);
        assert!(shared.contains(&picks.intersection(&seen[0]).count()), "{select}");
        assert!(far(&rows) > far(&best) && !seen.contains(&picks), "{select}");
        seen.push(picks);
    }
}

#[test]
fn each_type_of_model_leads_to_the_top() {
    for model in ["gp", "network", "forest"] {
        let lab = surveyed(&format!(
            "[control]\nselect = \"best\"\n[surrogate]\nmodels = [\"{model}\"]\nfolds = 3"
        ));
        let far = mean_distance(&lab.ask(""), (30.0, 70.0));
        assert!(far < 20.0, "{model}: {far}");
    }
}

#[test]
fn without_retraining_later_results_do_not_reach_the_model() {
    for (retrain, size) in [(true, 16), (false, 8)] {
        let lab = Lab::maximizing(&format!(
            "{HILL}evaluations = 24\n[control]\nselect = \"best\"\npopulation = 20\nretrain = {retrain}\n[oracle]\nbuiltin = \"catalyst\""
        ));
        let progress = lab.run("").succeeds().stderr;
        let (_, last) = progress.split_once("Batch 3").unwrap();
        assert!(last.contains(&format!("cluster 1: {size} results")), "{progress}");
    }
}

#[test]
fn an_empty_polyhedron_is_filled_at_random_or_from_the_parents() {
    let spread = |fill: &str| {
        let lab = Lab::maximizing(&format!(
            "[variables]\nsupport = {{ choices = [\"old\", \"new\"] }}\nx = {{ min = 0, max = 100 }}\ny = {{ min = 0, max = 100 }}\n\
             [control]\nkind = \"none\"\n[ga]\nfill = \"{fill}\"\nmutation_rate = 0\ndiscrete_mutation_rate = 1"
        ));
        let parents: String =
            (0..40).map(|at| format!("old,{},{},{at}\n", 7 + at % 7, 7 + at / 7)).collect();
        lab.tell(&format!("support,x,y,yield\n{parents}")).succeeds();
        let mut children = lab.ask("--count 10");
        children.retain(|row| row.text("support") == "new");
        assert!(children.len() >= 5);
        // The median, as random recipes top up a batch that breeding cannot fill.
        quartiles(children.iter().map(|row| distance(row, (10.0, 10.0))))[1]
    };
    assert!(spread("carry") < 10.0);
    assert!(spread("random") > 30.0);
}

#[test]
fn the_preset_runs_and_its_keys_can_be_replaced() {
    let lab = Lab::new(include_str!("../../../../configs/genacat.toml"));
    lab.edit("evaluations = 150", "evaluations = 20");
    lab.run("").succeeds().warns("cluster 1: 10 results");
    assert_eq!(lab.status()["done"], 20);

    let competitors = || {
        let model: serde_json::Value =
            serde_json::from_str(&lab.run("model --json").succeeds().stdout).unwrap();
        model["activity"][0]["ranking"].as_array().unwrap().len()
    };
    lab.edit("# refit_folds", "refit_folds");
    assert_eq!(competitors(), 20);
    lab.edit("# kernels", "kernels");
    assert_eq!(competitors(), 3);
}
