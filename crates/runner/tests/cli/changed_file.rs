//! Changing the campaign file when there are results already.

use crate::lab::{CONFIG, JOURNAL, Lab};

const CATALYST: &str = r#"[variables]
    support = { choices = ["Al2O3", "SiO2", "TiO2"] }
    # next variable
    [mixtures.metals]
    components = ["Pt", "Ir", "Au"]
    step = 0.1
    "#;
const RESULTS: &str = "support,Pt,Ir,Au,yield\nAl2O3,1,0,0,10\nSiO2,0.5,0,0.5,30\nTiO2,0,1,0,20\n";

fn with_results() -> Lab {
    let lab = Lab::maximizing(CATALYST);
    lab.tell(RESULTS).succeeds();
    lab
}

fn column(lab: &Lab, name: &str) -> Vec<String> {
    lab.export().iter().take(3).map(|row| row.text(name).to_owned()).collect()
}

#[test]
fn a_narrowed_range_keeps_every_result() {
    let lab = Lab::maximizing("[variables]\nT = { min = 300, max = 600 }");
    let lines: String = (0..20).map(|at| format!("{},{at}\n", 300 + 15 * at)).collect();
    lab.tell(&format!("T,yield\n{lines}")).succeeds();
    lab.edit("min = 300, max = 600", "min = 400, max = 500");
    lab.tell("T,yield\n520,14.7\n").succeeds();
    lab.run("ask --count 8").succeeds().warns("14 results outside today's space");
    assert_eq!(lab.status()["done"], 21);
    let rows = lab.rows("batch.csv");
    assert_eq!(rows.iter().filter(|row| (400.0..=500.0).contains(&row.number("T"))).count(), 8);
}

#[test]
fn dropped_choices_and_components_stay_in_the_results_and_out_of_new_recipes() {
    let lab = with_results();
    lab.edit(r#""Al2O3", "SiO2", "TiO2""#, r#""ZrO2", "TiO2", "Al2O3""#);
    lab.edit(r#""Pt", "Ir", "Au""#, r#""Ni", "Ir", "Pt""#);
    lab.run("ask").succeeds().warns("still inputs of the model: Au");
    let rows = lab.rows("batch.csv");
    assert!(rows.iter().all(|row| row.text("support") != "SiO2" && !row.0.contains_key("Au")));
    lab.answer(&rows, |_| 1.0);
    assert_ne!(lab.status()["best"][0]["support"], "SiO2");
    let kept =
        |row: &crate::lab::Row| row.cells(&["support", "Pt", "Au", "Ni"]) == "SiO2,0.5,0.5,0";
    assert!(lab.export().iter().any(kept));
    lab.edit(r#""Ni", "#, r#""Au", "Ni", "#);
    assert_eq!(column(&lab, "Au"), ["0", "0.5", "0"]);
}

#[test]
fn a_new_variable_needs_its_earlier_value() {
    let lab = with_results();
    lab.edit("# next variable", "T = { min = 400, max = 600 }");
    lab.run("ask").refuses("`earlier = ").warns("lab.toml:5");
    lab.edit("max = 600", "max = 600, earlier = 500");
    assert_eq!(lab.ask("").len(), 8);
    assert_eq!(column(&lab, "T"), ["500"; 3]);
}

#[test]
fn the_earlier_value_is_not_assumed_of_new_rows_once_the_variable_has_varied() {
    let lab = with_results();
    lab.edit("# next variable", "T = { min = 400, max = 600, earlier = 500 }");
    let grown = format!("{RESULTS}TiO2,1,0,0,7\n");
    lab.tell(&grown).succeeds().prints("1 imported");
    lab.ask("");
    lab.tell(&grown).succeeds().prints("Nothing new");
    lab.tell(&format!("{grown}SiO2,1,0,0,8\n")).refuses("no column `T`");
}

#[test]
fn a_new_conditional_variable_has_its_earlier_value_only_where_it_is_on() {
    let lab = with_results();
    lab.edit("\"TiO2\"]", "\"TiO2\", \"C\"]");
    lab.edit("# next variable", "gas = { choices = [\"N2\", \"H2\"], when = \"support == 'C'\" }");
    assert_eq!(column(&lab, "gas"), [""; 3]);
    lab.edit("== 'C'\"", "!= 'SiO2'\", earlier = \"air\"");
    assert_eq!(column(&lab, "gas"), ["air", "", "air"]);
}

#[test]
fn a_dropped_variable_that_returns_needs_a_value_for_the_time_between() {
    let lab = Lab::maximizing("[variables]\nx = { min = 0, max = 9 }\nT = { min = 1, max = 9 }");
    lab.tell("x,T,yield\n1,2,3\n").succeeds();
    lab.edit("T = ", "# T = ");
    lab.answer(&lab.ask("--count 2"), |_| 1.0);
    lab.edit("# T = {", "T = {");
    lab.run("status").refuses("earlier");
    lab.edit("T = {", "T = { earlier = 7,");
    assert_eq!(column(&lab, "T"), ["2", "7", "7"]);
}

#[test]
fn numbers_can_become_labels_but_words_cannot_become_numbers() {
    let lab = Lab::maximizing("[variables]\nlot = { values = [20, 10] }");
    lab.tell("lot,yield\n10,1\n").succeeds();
    lab.edit("values = [20, 10]", "choices = [\"new\", \"10\"]");
    lab.tell("lot,yield\nnew,2\n").succeeds();
    assert_eq!(column(&lab, "lot"), ["10", "new"]);
    lab.edit("choices = [\"new\", \"10\"]", "values = [10]");
    lab.run("status").refuses("the label `new`");
}

#[test]
fn an_objective_keeps_its_results_while_it_is_out_of_the_file() {
    let lab = with_results();
    lab.edit("yield", "conversion");
    lab.run("status").succeeds().warns("No result has `conversion`").prints("3 done");
    lab.ask("");
    lab.edit("[objectives]", "[objectives]\nyield = { at_least = 0 }");
    assert_eq!(column(&lab, "yield"), ["10", "30", "20"]);
}

#[test]
fn ids_outlive_a_new_name() {
    let lab = Lab::maximizing(CATALYST);
    let mut rows = lab.ask("--count 1");
    lab.write(CONFIG, format!("name = \"hcn\"\n{}", lab.read(CONFIG)));
    rows.extend(lab.ask("--count 1"));
    lab.answer(&rows, |_| 1.0);
    assert_eq!(column(&lab, "id"), ["lab-0001", "hcn-0002"]);
}

#[test]
fn pending_recipes_that_a_new_rule_forbids_are_pointed_out() {
    let lab = Lab::maximizing("[variables]\nx = { values = [1, 2] }\n");
    let rows = lab.ask("");
    lab.edit("2] }\n", "2] }\n[constraints]\nsafe = \"x < 2\"");
    let unsafe_row = rows.iter().find(|row| row.text("x") == "2").unwrap();
    lab.run("status")
        .succeeds()
        .warns(&format!("not legal by today's file: {}.", unsafe_row.text("id")));
}

const STAND_IN: &str = "[oracle]\nbuiltin = \"catalyst\"\n";

/// Results under a stand-in oracle, whose section is then removed.
fn after_a_trial() -> Lab {
    let lab = Lab::maximizing(&format!("{CATALYST}{STAND_IN}"));
    lab.tell(RESULTS).succeeds();
    lab.edit(STAND_IN, "");
    lab
}

#[test]
fn a_trial_does_not_steer_the_laboratory_unless_it_is_kept() {
    let lab = after_a_trial();
    lab.run("ask").refuses("builtin catalyst").warns("--fresh").warns("--keep-results");
    lab.tell("support,Pt,Ir,Au,yield\nTiO2,1,0,0,1\n").refuses("--fresh");
    lab.run("status").succeeds().warns("another oracle");
    for reader in ["model", "predict results.csv"] {
        assert!(!lab.run(reader).refuses("go on with `ask`").stderr.contains("--"));
    }
    lab.ask("--keep-results");
    lab.ask("");
    assert_eq!(lab.status()["done"], 3);
}

#[test]
fn fresh_sets_the_trial_aside_and_starts_as_a_new_campaign_with_new_ids() {
    let lab = after_a_trial();
    let trial = lab.read(JOURNAL);
    lab.edit("# next variable", "T = { min = 400, max = 600 }");
    lab.run("ask --fresh --count 0").exits(2);
    assert_eq!(lab.read(JOURNAL), trial);
    let rows = lab.ask("--fresh");
    assert_eq!(lab.read("lab.run/set-aside-1/journal.jsonl"), trial);
    assert_eq!((rows[0].text("id"), &lab.status()["done"]), ("lab-0004", &0.into()));
    let new = Lab::new(&lab.read(CONFIG)).ask("");
    assert!(
        rows.iter().zip(new).all(|(row, new)| row.cells(&["T", "Pt"]) == new.cells(&["T", "Pt"]))
    );
}

#[test]
fn an_oracle_that_has_given_no_result_can_be_changed_freely() {
    let lab = Lab::maximizing(&format!("{CATALYST}{STAND_IN}"));
    lab.ask("");
    lab.edit(STAND_IN, "");
    assert_eq!(lab.ask("").len(), 8);
}

#[test]
fn a_pending_recipe_is_written_again_with_a_variable_that_was_dropped() {
    for (variable, cell) in [("{ choices = ['N2'] }", "N2"), ("{ values = [0] }", "0")] {
        let lab =
            Lab::maximizing(&format!("[variables]\nx = {{ min = 0, max = 9 }}\ngas = {variable}"));
        lab.ask("--count 1");
        lab.edit("gas =", "# gas =");
        lab.run("export --pending --out again.csv").succeeds();
        assert_eq!(lab.rows("again.csv")[0].text("gas"), cell);
        assert!(!lab.ask("--count 1")[0].0.contains_key("gas"));
    }
}
