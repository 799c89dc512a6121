//! Mistakes that `runner` cannot rule out, and so points out.

use crate::lab::{CONFIG, Lab, MAXIMIZE_YIELD};

const RANGE: &str = "[variables]\nx = { min = 0, max = 99 }\n";
const USUAL: [f64; 8] = [12.0, 44.5, 31.0, 58.0, 27.0, 40.0, 19.0, 52.0];

/// The notices from telling these yields as new recipes, after the `earlier` ones.
fn notices(earlier: &[f64], new: &[f64]) -> String {
    let lab = Lab::maximizing(RANGE);
    let tell = |yields: &[f64], first: usize| {
        let rows: String = yields.iter().zip(first..).map(|(y, x)| format!("{x},{y}\n")).collect();
        lab.tell(&format!("x,yield\n{rows}")).succeeds().stderr
    };
    tell(earlier, 0);
    let notices = tell(new, 50);
    assert_eq!(lab.status()["done"], earlier.len() + new.len());
    assert_eq!(tell(new, 50), "", "only what is new is doubted");
    notices
}

#[test]
fn a_wild_result_is_recorded_and_named() {
    let said = notices(&USUAL, &[35.0, 445.0, -999.0]);
    assert!(said.contains("`yield`: 445 in row 3, -999 in row 4, where most"), "{said}");
    assert_eq!(notices(&USUAL, &[0.0, 99.0]), "");
    let said = notices(&[98.1, 98.2, 98.0, 98.1, 98.3, 98.2], &[9.81]);
    assert!(said.contains("9.81 in row 2, where most results are 98 to 98.3"), "{said}");
    assert_eq!(notices(&[0.0; 8], &[70.0]), "");
}

#[test]
fn shares_and_percent_do_not_mix_unnoticed() {
    let shares = USUAL.map(|percent| percent / 100.0);
    assert!(notices(&USUAL, &shares).contains("as if they were not in percent"));
    assert!(notices(&shares, &USUAL).contains("look like percent"));
    assert_eq!(notices(&shares, &shares), "");
    let lab = Lab::maximizing(&format!("purity = {{ at_least = 90 }}\n{RANGE}"));
    let told = lab.tell("x,yield,purity\n1,5,0.93\n2,6,0.88\n3,7,0.95\n").succeeds();
    told.warns("`purity`: the new results are at most 1, unlike its limit");
}

#[test]
fn a_failure_in_a_note_is_not_passed_over_silently() {
    let told = Lab::maximizing(RANGE)
        .tell("x,yield,status\n1,5,ok\n2,,failed\n3,failed,failed\n4,0,Failed: leak\n");
    told.refuses("row 3: `status` says that it failed").warns("row 5: `status`");
}

#[test]
fn a_value_that_is_switched_off_is_not_dropped_silently() {
    let lab = Lab::maximizing(&format!("{RANGE}hold = {{ min = 1, max = 9, when = 'x > 50' }}"));
    let told = lab.tell("x,hold,yield\n1,0,5\n2,,5\n3,4,5\n60,4,5\n");
    told.succeeds().warns("switches it off: 4 in row 4 (`hold`).");
}

#[test]
fn a_total_in_another_unit_is_pointed_out() {
    let lab = Lab::maximizing("[mixtures.metals]\ncomponents = [\"Pt\", \"Pd\"]\ntotal = 1\n");
    lab.tell("Pt,Pd,yield\n0.5,0.5,3\n1,0,4\n").succeeds();
    lab.edit("total = 1", "total = 2");
    assert!(!lab.run("status").succeeds().stderr.contains("not converted"));
    lab.edit("total = 2", "total = 100");
    lab.run("status").succeeds().warns("`metals` adds up to 1 in lab-0001").warns("not converted");
}

#[test]
fn any_dropped_variable_may_be_the_renamed_one() {
    let lab = Lab::maximizing(&format!("{RANGE}t = {{ min = 0, max = 9 }}"));
    lab.tell("x,t,yield\n1,2,3\n").succeeds();
    lab.write(CONFIG, format!("{MAXIMIZE_YIELD}{}", RANGE.replace("x = { min", "z = { min")));
    lab.run("check").refuses("`x` or `t` renamed").warns("`ask`, `tell` and a run take --fresh");
}

#[test]
fn a_renamed_variable_is_not_just_asked_for_its_earlier_value() {
    let lab = Lab::maximizing(RANGE);
    lab.tell("x,yield\n1,5\n").succeeds();
    lab.edit("x = {", "dose = {");
    lab.run("ask").refuses("If it is `x` renamed, put the old name back");
}

#[test]
fn init_makes_no_input_of_a_result() {
    let sheet = "T,gloss,selectivity,cost\n80,71,90,5\n90,failed,80,6\n99,60,85,4\n";
    let lab = Lab::empty();
    lab.write("old.csv", sheet);
    lab.run("init old.csv --minimize cost").succeeds();
    let file: toml::Table = lab.read(CONFIG).parse().unwrap();
    assert_eq!(Vec::from_iter(file["variables"].as_table().unwrap().keys()), ["T"]);
}

#[test]
fn a_file_without_its_option_gets_the_option_named() {
    let lab = Lab::maximizing(RANGE);
    lab.run("check lab.toml").refuses("--config lab.toml");
    lab.run("lab.toml").refuses("--config lab.toml");
    lab.run("ask batch.xlsx").refuses("--out batch.xlsx");
    lab.run("tell a.csv b.csv").refuses("one sheet at a time");
}
