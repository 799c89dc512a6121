//! Whole runs on builtin functions and tables, and the example campaigns.

use std::fs;

use crate::lab::{CONFIG, JOURNAL, Lab};

const TRIAL: &str = "[variables]\nT = { min = 300, max = 700, step = 1 }\n\
                     [budget]\nbatch = 4\nevaluations = 10\n[oracle]\nbuiltin = \"catalyst\"\n";

/// A copy of `configs/`, with this one as the campaign file.
fn example(name: &str) -> Lab {
    let lab = Lab::empty();
    for file in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../configs")).unwrap() {
        let file = file.unwrap();
        if file.path().is_file() {
            fs::copy(file.path(), lab.folder().join(file.file_name())).unwrap();
        }
    }
    lab.write(CONFIG, lab.read(name));
    lab
}

fn best(lab: &Lab, objective: &str) -> f64 {
    lab.status()["best"][0][objective].as_f64().unwrap()
}

#[test]
fn a_run_spends_its_budget_and_a_second_only_prints_the_best_again() {
    let lab = Lab::maximizing(TRIAL);
    let first = lab.run("").succeeds().warns("Batch 3: best so far yield = ").prints("10 done");
    let journal = lab.read(JOURNAL);
    assert_eq!(lab.run("").succeeds().stdout, first.stdout);
    assert_eq!(lab.read(JOURNAL), journal);
}

#[test]
fn without_an_oracle_it_explains_ask_and_tell() {
    let lab = Lab::maximizing(TRIAL.split("[oracle]").next().unwrap());
    lab.run("").succeeds().prints("runner ask").prints("runner tell");
}

#[test]
fn a_run_stops_at_its_target() {
    let lab = Lab::maximizing(&TRIAL.replace("[oracle]", "target = 0\n[oracle]"));
    lab.run("").succeeds().prints("4 done").prints("reached the target");
}

#[test]
fn an_oracle_that_does_not_fit_is_refused() {
    for (oracle, advice) in [
        ("builtin = \"valero\"", "exactly 5"),
        ("builtin = \"valero\"\ntable = \"a.csv\"", "two oracles"),
        ("workers = 2", "needs one of"),
        ("command = []", "start with the program"),
        ("command = [\"true\"]\ntimeout = -1", "above 0"),
        ("command = [\"true\"]\n[oracle.slurm]\noptions = [\"--array=1-3\"]", "--array"),
        ("table = \"a.csv\"", "a.csv"),
    ] {
        Lab::maximizing(&TRIAL.replace("builtin = \"catalyst\"", oracle)).run("").refuses(advice);
    }
}

#[test]
fn a_table_is_replayed_row_by_row() {
    let lab = Lab::maximizing(&TRIAL.replace("builtin = \"catalyst\"", "table = \"data.csv\""));
    lab.write("data.csv", "T,yield\n300,1\n410,2\n410,4\n555,failed\n600,\n650,5\n710,99\n");
    assert!(
        lab.ask("--count 2")
            .iter()
            .all(|row| ["300", "410", "555", "650"].contains(&row.text("T")))
    );
    lab.run("").succeeds().warns("1 row that").warns("all 4 tried");
    let mut rows: Vec<_> = lab.export().iter().map(|row| row.cells(&["T", "status"])).collect();
    rows.sort();
    assert_eq!(rows, ["300,done", "410,done", "555,failed", "650,done"]);
    lab.run("").succeeds().prints("yield = 3").prints("yield = 5");
}

#[test]
fn a_pending_recipe_that_is_no_longer_legal_is_not_evaluated() {
    let lab = Lab::maximizing(TRIAL);
    assert!(lab.ask("").iter().any(|row| row.number("T") > 350.0));
    lab.edit("max = 700", "max = 350");
    lab.run("").succeeds().warns("no longer allows").prints("10 done");
    assert!(
        lab.export()
            .iter()
            .all(|row| row.text("status") == "cancelled" || row.number("T") <= 350.0)
    );
}

#[test]
#[cfg(unix)]
fn the_search_learns_to_avoid_failures() {
    let script = r#"[ $x -le 600 ] || x=NaN; echo "{\"yield\": $x}""#;
    let lab = Lab::scripted(6, 60, "workers = 2", script);
    lab.edit("min = 0, max = 1000", "min = 300, max = 700");
    lab.run("").succeeds();
    let rows = lab.export();
    assert_eq!(rows.len(), 60);
    assert!(rows.iter().all(|row| (row.text("status") == "failed") == (row.number("x") > 600.0)));
    assert!((590.0..=600.0).contains(&best(&lab, "yield")));
    let late_failures = rows[30..].iter().filter(|row| row.number("x") > 600.0).count();
    assert!(late_failures < 8, "{late_failures} of the last 30 failed");
}

#[test]
#[cfg(unix)]
fn a_trial_run_does_not_steer_the_real_one() {
    for (way, real) in [("--fresh", 12), ("--keep-results", 2)] {
        let lab = Lab::maximizing(TRIAL);
        lab.run("").succeeds();
        lab.edit("builtin = \"catalyst\"", "command = [\"echo\", \"{T}\"]\nanswer = \"number\"");
        lab.edit("evaluations = 10", "evaluations = 12");
        lab.run("").refuses("--fresh").warns("--keep-results");
        lab.run(way).succeeds().prints("12 done");
        assert_eq!(
            lab.export().iter().filter(|row| row.number("yield") == row.number("T")).count(),
            real
        );
        lab.run("").succeeds();
    }
}

#[test]
fn the_catalyst_example_forms_several_clusters_and_improves() {
    let lab = example("catalyst.toml");
    lab.run("").succeeds().warns("cluster 3").prints("384 done");
    let first_batch = lab.export()[..48].iter().map(|row| row.number("yield")).fold(0.0, f64::max);
    assert!(best(&lab, "yield") > 1.2 * first_batch);
}

#[test]
fn the_valero_example_gets_near_the_maximum() {
    let lab = example("valero.toml");
    lab.run("").succeeds();
    assert!((480.0..547.73).contains(&best(&lab, "activity")));
}

#[test]
#[ignore = "needs Python"]
fn python_example_with_a_script() {
    let lab = example("script.toml");
    lab.run("").succeeds();
    assert!(best(&lab, "yield") > 60.0);
}

#[test]
#[ignore = "needs Python with Cantera"]
fn python_example_with_cantera() {
    let lab = example("cantera.toml");
    lab.run("").succeeds().prints("48 done");
    assert!(best(&lab, "hydrogen_yield") > 60.0 && best(&lab, "co_selectivity") >= 80.0);
}

#[test]
#[ignore = "needs ../shared/data"]
fn most_seeds_reach_the_best_percent_of_a_measured_plate() {
    let plate = fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data/oer_3496.csv"))
        .unwrap();
    let reaches = |seed: &u64| {
        let lab = Lab::new(&format!(
            "seed = {seed}\n[objectives]\noverpotential.goal = 'minimize'\n\
             [mixtures.oxide]\ncomponents = ['Ni', 'Fe', 'Co', 'Mn', 'Ce', 'La']\n\
             total = 1\npresent = [1, 4]\nstep = 0.1\n\
             [budget]\nbatch = 10\nevaluations = 120\n[oracle]\ntable = 'plate.csv'"
        ));
        lab.write("plate.csv", &plate);
        lab.run("").succeeds();
        let (found, rows) = (best(&lab, "overpotential"), lab.rows("plate.csv"));
        let better = rows.iter().filter(|row| row.number("overpotential") < found).count();
        better < rows.len() / 100
    };
    let reached = (1..=10).filter(reaches).count();
    println!("{reached} of 10 seeds");
    assert!(reached >= 8);
}
