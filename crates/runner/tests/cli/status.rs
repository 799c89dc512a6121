//! The best recipes, and when a campaign is over.

use serde_json::{Value, json};

use crate::lab::Lab;

const LINE: &str = "[variables]\nx = { min = 0, max = 100, step = 1 }\n";

fn best(lab: &Lab, column: &str) -> Vec<f64> {
    let mut values: Vec<_> = lab.status()["best"]
        .as_array()
        .unwrap()
        .iter()
        .map(|row| row[column].as_f64().unwrap())
        .collect();
    values.sort_by(f64::total_cmp);
    values
}

#[test]
fn a_new_campaign_has_a_status_and_leaves_no_trace() {
    let lab = Lab::maximizing(LINE);
    let status = lab.status();
    assert_eq!(
        ["done", "pending", "failed", "best"].map(|key| status[key].clone()),
        [json!(0), json!(0), json!(0), json!([])]
    );
    lab.run("status").succeeds().prints("No results yet");
    assert!(!lab.path("lab.run").exists());
}

#[test]
fn replicates_count_by_their_mean() {
    let lab = Lab::maximizing(LINE);
    let others: String = (1..=15).map(|x| format!("{x},{}\n", 20 + x)).collect();
    let sheet = format!("x,yield\n50,41\n{others}50,44\n50,47\n");
    lab.tell(&sheet).succeeds();
    lab.tell(&sheet).succeeds();
    let status = lab.status();
    assert_eq!(
        (&status["done"], &status["best"][0]["yield"], &status["best"][0]["n"]),
        (&json!(18), &json!(44.0), &json!(3))
    );
    lab.run("status").succeeds().prints("yield = 44 (mean, n = 3)");
    lab.tell("x,yield\n60,52\n60,53\n").succeeds();
    assert_eq!(best(&lab, "x"), [60.0]);
}

#[test]
fn the_best_is_known_to_be_within_its_limits() {
    let lab = Lab::maximizing(&format!("selectivity = {{ at_least = 90 }}\n{LINE}"));
    lab.tell("x,yield,selectivity\n1,80,85\n2,60,92\n3,70,\n4,,99\n").succeeds();
    assert_eq!(best(&lab, "yield"), [60.0]);
    lab.edit("90", "95");
    assert_eq!(lab.status()["best"], json!([]));
    let status = lab.run("status").succeeds().prints("No recipe qualifies");
    status
        .prints("would need `selectivity` at least 95:\n  lab-0002  yield = 60, selectivity = 92");
    assert_eq!(lab.ask("").len(), 8);
}

#[test]
fn the_nearest_miss_does_not_depend_on_units() {
    let lab =
        Lab::maximizing(&format!("pH = {{ at_least = 7 }}\nppm = {{ at_most = 1000 }}\n{LINE}"));
    lab.tell("x,yield,pH,ppm\n1,,8,900\n").succeeds();
    lab.run("status").succeeds().prints("would need `yield` measured:");
    lab.tell("x,yield,pH,ppm\n2,5,3,900\n3,5,8,1100\n4,5,8,9000\n").succeeds();
    lab.run("status").succeeds().prints("would need `ppm` at most 1000:\n  lab-0003");
}

#[test]
fn the_front_takes_a_match_by_its_distance() {
    let objectives = "[objectives]\nviscosity = { goal = \"match\", target = 250 }\ncost = { goal = \"minimize\" }";
    let lab = Lab::new(&format!("{objectives}\n{LINE}"));
    lab.tell("x,viscosity,cost\n1,250,9\n2,240,5\n3,400,6\n4,100,7\n").succeeds();
    assert_eq!(best(&lab, "x"), [1.0, 2.0]);
    lab.run("status").succeeds().prints("the front has 2 recipes");
}

#[test]
fn json_has_labels_as_text_and_one_best_among_equals() {
    let lab = Lab::maximizing(
        "[variables]\nlot = { choices = [1.10, 2] }\nT = { values = [5], when = \"lot == '2'\" }",
    );
    lab.tell("lot,T,yield\n1.10,,3\n2,5,3\n").succeeds();
    let expected = json!([{ "id": "lab-0001", "lot": "1.10", "T": Value::Null, "yield": 3.0, "n": 1, "ids": ["lab-0001"], "estimate": { "yield": 3.0 } }]);
    assert_eq!(lab.status()["best"], expected);
}

#[test]
fn a_reached_target_stops_all_but_repeats() {
    let lab = Lab::maximizing(&format!("purity = {{ at_least = 9 }}\n{LINE}[budget]\ntarget = 90"));
    lab.tell("x,yield,purity\n1,95,8\n2,89,9\n").succeeds();
    assert_eq!(lab.status()["stopped"], Value::Null);
    lab.tell("x,yield,purity\n3,90.125,9\n").succeeds();
    lab.run("ask -n 1 --out repeat.csv").succeeds().warns("repeats lab-0003, to confirm");
    lab.tell("id,yield,purity\nlab-0004,90.125,9\n").succeeds();
    lab.run("ask").succeeds().warns("lab-0003 has reached the target").prints("not written");
    assert_eq!(lab.ask("--repeat lab-0003").len(), 1);
}

#[test]
fn a_target_for_several_goals_needs_one_recipe_to_meet_all() {
    let lab = Lab::maximizing(&format!(
        "cost = {{ goal = \"minimize\" }}\n{LINE}[budget]\ntarget = {{ yield = 90, cost = 5 }}"
    ));
    lab.tell("x,yield,cost\n1,95,8\n2,80,4\n3,99,\n").succeeds();
    assert_eq!(lab.status()["stopped"], Value::Null);
    lab.tell("x,yield,cost\n4,91,5\n4,91,5\n").succeeds();
    assert_eq!(lab.status()["stopped"], "target");
}

#[test]
fn patience_counts_finished_batches_since_the_last_gain() {
    let lab = Lab::maximizing(&format!("{LINE}[budget]\nbatch = 2\npatience = 2"));
    for result in [5.0, 4.0, 6.0, 6.0] {
        lab.answer(&lab.ask(""), |_| result);
        assert_eq!(lab.status()["stopped"], Value::Null);
    }
    let last = lab.ask("");
    assert_eq!(lab.status()["stopped"], Value::Null);
    lab.answer(&last, |_| 1.0);
    lab.run("ask --force").succeeds().warns("No gain in the last 2 batches").prints("not written");
}
