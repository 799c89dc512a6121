//! What `tell` records, and what it wants to be told twice.

use crate::lab::{JOURNAL, Lab, Row};

const SPACE: &str = r#"
[variables]
support = { choices = ["Al2O3", "SiO2"] }
T = { min = 300, max = 800, step = 5 }
[mixtures.metals]
components = ["Pt", "Co"]
step = 0.05
"#;
const HEADER: &str = "support,T,Pt,Co,yield\n";
const INPUTS: [&str; 4] = ["support", "T", "Pt", "Co"];

fn lab() -> Lab {
    Lab::maximizing(SPACE)
}

fn with_selectivity() -> Lab {
    Lab::maximizing(&format!("selectivity = {{ at_least = 90 }}\n{SPACE}"))
}

fn exported(lab: &Lab, columns: &[&str]) -> Vec<String> {
    lab.export().iter().map(|row| row.cells(columns)).collect()
}

/// Any other temperature within the range.
fn other_temperature(row: &Row) -> f64 {
    if row.number("T") > 500.0 { 412.0 } else { 712.0 }
}

#[test]
fn a_file_told_twice_keeps_its_replicates_once() {
    let lab = lab();
    let others: String = (0..15).map(|n| format!("SiO2,{},1,,{}\n", 300 + 5 * n, 20 + n)).collect();
    let replicates = [41, 44, 47].map(|value| format!("Al2O3,650,0.5,0.5,{value}\n")).concat();
    let sheet = format!("{HEADER}{replicates}{others}");
    lab.tell(&sheet).succeeds().prints("18 imported");
    let journal = lab.read(JOURNAL);
    lab.tell(&sheet).succeeds().prints("Nothing new");
    assert_eq!(lab.read(JOURNAL), journal);
    let status = lab.status();
    assert_eq!(
        (status["done"].as_u64(), status["best"][0]["yield"].as_f64()),
        (Some(18), Some(44.0))
    );
    lab.run("status").succeeds().prints("n = 3");
}

#[test]
fn a_longer_file_adds_its_new_rows_even_equal_ones() {
    let lab = lab();
    let row = "SiO2,400,1,0,12\n";
    lab.tell(&format!("{HEADER}{row}{row}")).succeeds();
    lab.tell(&format!("{HEADER}SiO2,400,1,0,13\n{row}{row}{row}"))
        .succeeds()
        .prints("2 imported, 2 already");
    assert_eq!(exported(&lab, &["yield"]), ["12", "12", "13", "12"]);
}

#[test]
fn a_changed_result_needs_correct() {
    let lab = lab();
    lab.answer(&lab.ask("--count 2"), |_| 10.0);
    lab.tell("id,yield\nlab-0002,11\n")
        .refuses("row 2, column B")
        .warns("10 is recorded")
        .warns("--correct");
    lab.run("tell results.csv --correct").succeeds().prints("1 corrected");
    assert_eq!(exported(&lab, &["yield"]), ["10", "11"]);
}

#[test]
fn another_result_is_a_correction_in_the_same_sheet_and_a_replicate_in_another() {
    let lab = lab();
    lab.tell(&format!("{HEADER}SiO2,400,1,0,12\nSiO2,500,1,0,20\n")).succeeds();
    lab.write("copy.csv", format!("{HEADER}SiO2,400,1,0,12\nSiO2,500,1,0,21\n"));
    lab.run("tell copy.csv").refuses("--replicates");
    lab.run("tell copy.csv --correct").succeeds();
    lab.write("tuesday.csv", format!("{HEADER}SiO2,500,1,0,22\n"));
    lab.run("tell tuesday.csv").succeeds().warns("1 replicate");
    lab.write("tuesday.csv", format!("{HEADER}SiO2,500,1,0,23\n"));
    lab.run("tell tuesday.csv").refuses("--correct");
    lab.run("tell tuesday.csv --replicates").succeeds();
    assert_eq!(exported(&lab, &["yield"]), ["12", "21", "22", "23"]);
}

#[test]
fn correcting_one_row_spares_another_sheets_result() {
    let lab = lab();
    lab.write("monday.csv", format!("{HEADER}SiO2,400,1,0,12\n"));
    lab.run("tell monday.csv").succeeds();
    lab.tell(&format!("{HEADER}SiO2,500,1,0,20\n")).succeeds();
    lab.write("results.csv", format!("{HEADER}SiO2,500,1,0,21\nSiO2,400,1,0,13\n"));
    lab.run("tell results.csv --correct").succeeds();
    assert_eq!(exported(&lab, &["yield"]), ["12", "21", "13"]);
    lab.write("mended.csv", format!("{HEADER}SiO2,500,1,0,22\n"));
    lab.run("tell mended.csv --correct").succeeds().prints("1 corrected");
}

#[test]
fn one_equal_row_does_not_make_a_sheet_a_copy() {
    let lab = lab();
    lab.tell(&format!("{HEADER}SiO2,400,1,0,0\nSiO2,500,1,0,20\nSiO2,600,1,0,30\n")).succeeds();
    lab.write("other.csv", format!("{HEADER}SiO2,400,1,0,0\nSiO2,500,1,0,21\n"));
    lab.run("tell other.csv").succeeds().warns("1 replicate");
}

#[test]
fn ids_are_found_under_another_title() {
    let lab = lab();
    lab.ask("--count 1");
    lab.tell("yield,Sample ID\n3,lab-0001\n").succeeds().prints("1 answered");
}

#[test]
fn mending_an_imported_row_points_at_the_old_one() {
    let lab = lab();
    lab.tell(&format!("{HEADER}SiO2,400,1,0,12\nSiO2,560,1,0,20\n")).succeeds();
    lab.tell(&format!("{HEADER}SiO2,400,1,0,12\nSiO2,650,1,0,20\n"))
        .succeeds()
        .warns("still recorded: lab-0002");
}

#[test]
fn other_amounts_need_as_made() {
    let lab = lab();
    let batch = lab.ask("--count 1");
    let made = other_temperature(&batch[0]);
    let sheet = format!("id,T,yield\nlab-0001,{made},5\n");
    lab.tell(&sheet)
        .refuses(&format!("the sheet has {made}, but lab-0001 has {}", batch[0].text("T")))
        .warns("--as-made");
    lab.run("tell results.csv --as-made").succeeds();
    let row = &lab.export()[0];
    assert_eq!((row.number("T"), row.text("Pt")), (made, batch[0].text("Pt")));
    lab.tell(&sheet).succeeds().prints("Nothing new");
}

#[test]
fn rounded_amounts_answer_their_recipes_with_or_without_ids() {
    for with_ids in [true, false] {
        let lab = Lab::maximizing(
            "[variables]\nx = { min = 0, max = 1 }\np = { min = 0.1, max = 100, scale = 'log' }",
        );
        let batch = lab.ask("--count 6");
        let line = |row: &Row| {
            let id = if with_ids { row.text("id") } else { "" };
            format!("{id},{:.3},{:.2e},1\n", row.number("x"), row.number("p"))
        };
        let sheet = format!("id,x,p,yield\n{}", batch.iter().rev().map(line).collect::<String>());
        lab.tell(&sheet).succeeds().prints("6 answered");
        lab.tell(&sheet).succeeds().prints("Nothing new");
        assert_eq!(
            exported(&lab, &["x", "p"]),
            batch.iter().map(|row| row.cells(&["x", "p"])).collect::<Vec<_>>()
        );
    }
}

#[test]
fn a_dosing_step_is_never_rounding() {
    let lab = Lab::maximizing(
        "[variables]\nx = { values = [0.25, 0.35] }\n[references]\nfirst = { x = 0.25 }",
    );
    let batch = lab.ask("--count 2");
    let id = batch.iter().find(|row| row.text("x") == "0.25").unwrap().text("id");
    lab.tell(&format!("id,x,yield\n{id},0.3,1\n")).refuses("--as-made");
}

#[test]
fn a_row_without_an_id_answers_the_pending_recipe_it_equals() {
    let lab = lab();
    let batch = lab.ask("--count 2");
    lab.tell(&format!("{HEADER}{},7\nSiO2,301,1,0,8\n", batch[1].cells(&INPUTS)))
        .succeeds()
        .prints("1 answered, 1 imported");
    assert_eq!(
        exported(&lab, &["batch", "status", "yield"]),
        ["1,pending,", "1,done,7", "0,done,8"]
    );
}

#[test]
fn outcomes_come_one_at_a_time() {
    let lab = with_selectivity();
    lab.ask("--count 3");
    lab.tell("id,yield,selectivity\nlab-0001,70,\nlab-0002,,\nlab-0003,Failed: clogged,\n")
        .succeeds()
        .prints("1 failed");
    assert_eq!(lab.status()["best"].as_array().unwrap().len(), 0);
    lab.tell("id,selectivity\nlab-0001,95\n").succeeds().prints("1 amended");
    assert_eq!(
        exported(&lab, &["status", "yield", "selectivity"]),
        ["done,70,95", "pending,,", "failed,,"]
    );
    lab.tell("id,yield\nlab-0003,5\n").refuses("`failed` is recorded");
    lab.tell("id,yield\nlab-0001,failed\n").refuses("--correct");
}

#[test]
fn an_import_gets_its_second_outcome_later() {
    let lab = with_selectivity();
    lab.tell("support,T,Pt,Co,yield,selectivity\nSiO2,400,1,0,12,\n").succeeds();
    lab.tell("support,T,Pt,Co,yield,selectivity\nSiO2,400,1,0,12,91\n")
        .succeeds()
        .prints("1 amended");
    assert_eq!(exported(&lab, &["yield", "selectivity"]), ["12,91"]);
}

#[test]
fn one_bad_cell_stops_the_whole_sheet() {
    let lab = lab();
    lab.ask("--count 48");
    for bad in ["n.d.", "#DIV/0!", "<0.1", "NaN", "inf", "1e308", "2027-01-02"] {
        let rows: String =
            (1..=48).map(|n| format!("lab-{n:04},{}\n", if n == 30 { bad } else { "5" })).collect();
        lab.tell(&format!("id,yield\n{rows}"))
            .refuses("results.csv, row 31, column B (`yield`)")
            .warns(bad);
    }
    assert_eq!(lab.status()["pending"], 48);
}

#[test]
fn likely_causes_are_named() {
    let lab = lab();
    lab.tell("support,T,Pt,Co,Yield (%)\nSiO2,400,1,0,12\n").refuses("if `Yield (%)` is `yield`");
    lab.tell("support,T (°C),Pt,Co,yield\nSiO2,400,1,0,12\n").refuses("if `T (°C)` is `T`");
    lab.tell(&format!("{HEADER}SiO2,6500,1,0,12\n"))
        .refuses("row 2, column B")
        .warns("slip for 650")
        .warns("--outside");
    lab.tell(&format!("{HEADER}SiO2,400,70,30,12\n")).refuses("are they in percent?");
    lab.tell(&format!("{HEADER}SiO2,400,,,12\n")).refuses("add up to 0");
    lab.tell(&format!("{HEADER}SIO2,400,1,0,12\n")).refuses("did you mean `SiO2`");
    lab.tell(&format!("{HEADER}SiO2,,1,0,12\n")).refuses("column B (`T`): the recipe has no value");
    lab.tell(&format!("{HEADER},,,,12\n")).refuses("summary");
    lab.tell("id,yield\nhcn-0001,12\n").refuses("another campaign");
    lab.tell("id,yield\nlab-0099,12\n").refuses("has no recipe `lab-0099`");
    lab.tell("support,T,Pt,CO,yield\nSiO2,400,1,0,12\n").refuses("no column `Co`");
    lab.tell(HEADER).refuses("no rows");
    assert!(!lab.path(JOURNAL).exists());
    with_selectivity()
        .tell("support,T,Pt,Co,Yield [%],selectivity\nSiO2,400,1,0,12,95\n")
        .refuses("`Yield [%]`");
}

#[test]
fn amounts_outside_the_space_are_kept() {
    let lab = lab();
    lab.tell(&format!("{HEADER}SiO2,850,0.5,0.45,12\n")).succeeds().warns("Outside today's space");
    let sheet = format!("{HEADER}SiO2,1500,1,0,13\n");
    lab.tell(&sheet).refuses("--outside");
    lab.run("tell results.csv --outside").succeeds();
    lab.tell(&sheet).succeeds().prints("Nothing new");
    assert_eq!(exported(&lab, &["T"]), ["850", "1500"]);
}

#[test]
fn another_campaigns_id_answers_nothing_by_its_number() {
    let lab = lab();
    lab.ask("--count 1");
    lab.tell(&format!("id,{HEADER}hcn-0001,SiO2,301,1,0,12\n"))
        .succeeds()
        .warns("another campaign");
    assert_eq!(exported(&lab, &["status", "earlier_id"]), ["pending,", "done,hcn-0001"]);
}

#[test]
fn an_id_stands_for_one_measurement() {
    let lab = lab();
    lab.ask("--count 1");
    lab.tell("id,yield\nlab-0001,1\nlab-0001,2\n").refuses("row 3").warns("also in row 2");
    lab.tell("id,yield\nlab-0001,\nLAB-0001,2\n").succeeds().prints("1 answered");
}

#[test]
fn other_columns_are_notes() {
    let lab = lab();
    lab.tell("support,T,Pt,Co,CO,yield,status,who,who\nSiO2,400,1,0,3,12,ok,Ann,Bo\n")
        .succeeds()
        .warns("`CO`, `status`");
    assert_eq!(
        exported(&lab, &["Co", "CO", "status", "status (note)", "who (2)"]),
        ["0,3,done,ok,Bo"]
    );
    lab.run("tell all.csv").succeeds().prints("Nothing new");
}

#[test]
fn a_switched_off_variable_is_empty() {
    let lab = Lab::maximizing(
        "[variables]\nk = { choices = ['a', 'b'] }\nx = { min = 1, max = 9, when = \"k == 'a'\" }",
    );
    lab.tell("k,x,yield\na,,1\n").refuses("column B");
    lab.tell("k,x,yield\na,2,1\nb,,2\nb,-,3\nb,0,4\nb,n/a,5\n").succeeds();
    assert_eq!(exported(&lab, &["x"]), ["2", "", "", "", ""]);
}

#[test]
fn an_old_sheet_is_still_known_after_the_file_has_changed() {
    let lab = lab();
    let sheet = format!("{HEADER}Al2O3,400,0.5,0.5,12\n");
    lab.tell(&sheet).succeeds();
    lab.edit(r#""Al2O3", "#, r#""MgO", "#);
    lab.edit(r#""Co""#, r#""Ni""#);
    lab.edit("[mixtures", "p = { min = 1, max = 5, earlier = 2 }\n[mixtures");
    lab.tell("support,T,Pt,Co,Ni,yield\nAl2O3,400,0.5,0.5,,12\n").succeeds().prints("Nothing new");
}

#[test]
fn a_dry_run_shows_the_rows_and_records_nothing() {
    let lab = lab();
    lab.write("old.csv", format!("{HEADER}\nSiO2,400,1,0,12\n"));
    lab.run("tell old.csv --dry-run")
        .succeeds()
        .prints("3,lab-0001,imported,12")
        .prints("Would record");
    assert!(!lab.path(JOURNAL).exists());
}

#[test]
fn an_export_can_be_told_again_here_and_elsewhere() {
    let lab = with_selectivity();
    lab.ask("--count 5");
    lab.tell("id,yield,selectivity,note\nlab-0001,1.25,95,fine\nlab-0002,failed,,\nlab-0003,3,failed,\nlab-0004,4,9,\n").succeeds();
    lab.run("exclude lab-0004").succeeds();
    for name in ["all.csv", "all.tsv", "all.xlsx"] {
        lab.run(&format!("export --out {name}")).succeeds();
        lab.run(&format!("tell {name}")).succeeds().prints("Nothing new");
        let other = with_selectivity();
        crate::lab::Outcome::of(other.command("tell").arg(lab.path(name))).succeeds();
        assert_eq!(
            exported(&other, &["status", "yield", "note"]),
            ["done,1.25,fine", "failed,,", "failed,3,"]
        );
    }
}

#[test]
fn an_export_replaces_only_a_file_with_nothing_to_lose() {
    let lab = lab();
    lab.ask("--count 2");
    lab.run("export --pending --out again.csv").succeeds();
    assert_eq!(lab.read("again.csv"), lab.read("batch.csv"));
    lab.run("export --pending --out batch.csv").refuses("--force");
    lab.run("export --out all.csv").succeeds();
    lab.run("export --out all.csv").succeeds();
    let filled = lab.read("all.csv").replacen(",\n", ",33\n", 1);
    lab.write("all.csv", &filled);
    lab.run("export --out all.csv").refuses("--force");
    assert_eq!(lab.read("all.csv"), filled);
    lab.run("export --out all.csv --force").succeeds();
    lab.run("export --out all.pdf").refuses(".xlsx");
}
