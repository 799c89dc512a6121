//! `predict`, and the commands on tables in memory.

use runner::campaign::Campaign;
use runner::config::Settings;
use runner::sheet::{Cell, Table};
use runner::tell::TellRequest;

use crate::lab::{CONFIG, Lab};

const SPACE: &str = "purity = { at_least = 9 }\n[variables]\nx = { min = 0, max = 10 }\nk = { choices = ['a', 'b'] }";

/// The yield is 3x, and 20 more with `b`; purity has no result.
fn trained() -> Lab {
    let lab = Lab::maximizing(SPACE);
    let rows: String =
        (0..=10).map(|x| format!("{x},a,{}\n{x},b,{}\n", 3 * x, 3 * x + 20)).collect();
    lab.tell(&format!("x,k,yield\n{rows}")).succeeds();
    lab
}

#[test]
fn predictions_follow_the_rows_across_chunks() {
    let lab = trained();
    let rows: String =
        (0..9000).map(|n| format!("00{n};{};{},5\n", ["a", "b"][n % 2], n % 7)).collect();
    lab.write("new.csv", format!("name;K;x\n{rows}"));
    lab.run("predict new.csv --out p.csv").succeeds().prints("9000 recipes");
    assert!(
        lab.read("p.csv")
            .starts_with("name,k,x,yield_mean,yield_sd,purity_mean,purity_sd\n000,a,0.5,")
    );
    let rows = lab.rows("p.csv");
    assert_eq!(rows.len(), 9000);
    for (n, row) in rows.iter().enumerate() {
        let truth = 3.0 * ((n % 7) as f64 + 0.5) + 20.0 * (n % 2) as f64;
        assert!(
            (row.number("yield_mean") - truth).abs() < 2.0 && row.number("yield_sd") > 0.0,
            "{row:?}"
        );
        assert_eq!(row.cells(&["name", "purity_mean"]), format!("00{n},"));
    }
    assert_eq!(lab.run("predict new.csv").succeeds().stdout, lab.read("p.csv"));
}

#[test]
fn earlier_predictions_are_replaced_but_results_are_not() {
    let lab = trained();
    lab.write("new.csv", "x,k,yield\n1,a,\n");
    for out in ["p.csv", "p.csv", "p.xlsx", "p.xlsx"] {
        lab.run(&format!("predict new.csv --out {out}")).succeeds();
    }
    assert_eq!(lab.run("predict p.xlsx").succeeds().stdout, lab.read("p.csv"));
    lab.write("p.csv", lab.read("p.csv").replace("1,a,", "1,a,3.2"));
    lab.run("predict new.csv --out p.csv").refuses("--force");
    lab.run("predict new.csv --out results.csv").refuses("--force");
}

#[test]
fn faults_are_named_and_leave_no_file() {
    let lab = trained();
    lab.write("new.csv", format!("x,k\n{}1,c\n", "1,a\n".repeat(5000)));
    lab.run("predict new.csv --out p.csv").refuses("row 5002, column B");
    lab.write("new.csv", "x\n1\n");
    lab.run("predict new.csv --out p.csv").refuses("no column `k`");
    assert!(!lab.path("p.csv").exists());
    lab.write("new.csv", "x,k\n50,a\n");
    lab.run("predict new.csv").succeeds().warns("far outside");
    lab.run("undo").succeeds();
    lab.run("predict new.csv").refuses("no results");
}

#[test]
fn tables_in_memory_do_what_files_do() {
    let lab = trained();
    let mut campaign = Campaign::open(Settings::load(&lab.path(CONFIG)).unwrap()).unwrap();
    let table = |k: &str| Table {
        columns: ["x", "k", "yield"].map(String::from).to_vec(),
        rows: vec![vec![Cell::Number(1.234), k.into(), Cell::Number(3.702)]],
        ..Table::default()
    };
    let refusal =
        runner::tell::tell(&mut campaign, &table("c"), &TellRequest::default()).unwrap_err();
    assert!(refusal.to_string().starts_with("the table, row 1, column B"), "{refusal}");
    assert_eq!(
        runner::tell::tell(&mut campaign, &table("a"), &TellRequest::default()).unwrap().imported,
        1
    );
    assert_eq!(runner::export::export(&campaign).rows[22][3..6], table("a").rows[0]);
    let exported = runner::export::export(&campaign);
    assert_eq!(
        runner::tell::tell(&mut campaign, &exported, &TellRequest::default()).unwrap().known,
        23
    );
    let predicted = runner::predict::predict(&campaign, &table("a")).unwrap().table;
    assert!(matches!(predicted.rows[0][3], Cell::Number(mean) if (mean - 3.702).abs() < 1.0));
}

#[test]
fn a_column_that_was_added_to_earlier_predictions_is_not_lost() {
    let lab = trained();
    lab.write("new.csv", "x,k\n1,a\n");
    lab.run("predict new.csv --out p.csv").succeeds();
    for title in ["Yield (%)", ""] {
        let added = "yield_mean,yield_sd,purity_mean,purity_sd";
        lab.write("p.csv", format!("x,k,{title},{added}\n1,a,3.2,3,1,,\n"));
        lab.run("predict new.csv --out p.csv").refuses("--force");
    }
}
