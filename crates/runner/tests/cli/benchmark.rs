//! `runner benchmark`

use std::collections::HashSet;
use std::process::Command;

use crate::lab::{JOURNAL, Lab, MAXIMIZE_YIELD, Outcome, RUNNER, Row};

const CSV: &str = "lab.benchmark/benchmark.csv";
const SMALL: &str = "[variables]\nx = { min = 0, max = 1 }\ny = { min = 0, max = 1 }\nz = { min = 0, max = 1 }\n\
                     [budget]\nbatch = 5\nevaluations = 15\n[control]\npopulation = 20\ngenerations = 2\n\
                     [oracle]\nbuiltin = \"catalyst\"\n";

fn without_file(lab: &Lab, words: &str) -> Outcome {
    Outcome::of(Command::new(RUNNER).current_dir(lab.folder()).args(words.split_whitespace()))
}

fn column(rows: &[Row], name: &str) -> Vec<f64> {
    rows.iter().map(|row| row.number(name)).collect()
}

#[test]
fn a_builtin_needs_no_file() {
    for (name, header) in [("valero", "activity"), ("hartmann6", "value"), ("catalyst", "yield")] {
        let lab = Lab::empty();
        without_file(&lab, &format!("benchmark {name} --controls none --seeds 3 --evaluations 30"))
            .succeeds()
            .prints(&format!("{name}: best {header} after 30 evaluations, over 3 seeds"));
        assert_eq!(lab.rows(&format!("{name}.benchmark/benchmark.csv")).len(), 9);
        for plot in ["evaluations", "generations", "final"] {
            assert!(lab.read(&format!("{name}.benchmark/{plot}.svg")).contains("none (plain GA)"));
        }
        assert_eq!(lab.folder().read_dir().unwrap().count(), 1);
    }
}

#[test]
fn every_control_takes_its_own_path_from_the_same_start() {
    let lab = Lab::maximizing(SMALL);
    lab.run("benchmark --seeds 5 --retrain true,false")
        .succeeds()
        .prints("best+random, not retrained");
    let rows = lab.rows(CSV);
    let paths: Vec<_> = rows.chunks(15).map(|rows| column(rows, "best_of_generation")).collect();
    assert_eq!(paths.len(), 13);
    assert!(
        paths
            .iter()
            .all(|path| path[0] == paths[0][0] && path[3] == paths[0][3] && path[0] != path[3])
    );
    // Two ways to select can share their best pick, but neither with the other kinds of control.
    let different: HashSet<_> = paths.iter().map(|path| format!("{path:?}")).collect();
    assert!(different.len() >= 10, "{paths:?}");
}

#[test]
fn a_line_is_what_the_campaign_gives_and_its_journal_is_left_alone() {
    let lab = Lab::new(&format!("seed = 8\n{MAXIMIZE_YIELD}{SMALL}"));
    lab.run("").succeeds();
    let journal = lab.read(JOURNAL);
    lab.edit("seed = 8", "seed = 7");
    lab.edit("batch = 5", "batch = 5\ntarget = -1000");
    let shown = lab.run("benchmark --controls improvement --seeds 3").succeeds();
    assert_eq!(lab.read(JOURNAL), journal);

    let rows = lab.rows(CSV);
    assert_eq!(rows[5].cells(&["seed", "generation", "evaluations"]), "8,3,15");
    assert_eq!(rows[5].number("best_so_far"), lab.status()["best"][0]["yield"]);
    let mut ends = [2, 5, 8].map(|row| rows[row].number("best_so_far"));
    ends.sort_by(f64::total_cmp);
    shown.prints(&diagnostic::wording::rounded(ends[1]));
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let lab = Lab::maximizing(SMALL);
    let tables = ["1", "3"].map(|threads| {
        let mut command = lab.command("benchmark --controls none,best --seeds 3 --force");
        Outcome::of(command.env("RAYON_NUM_THREADS", threads)).succeeds();
        lab.read(CSV)
    });
    assert_eq!(tables[0], tables[1]);
}

#[test]
fn a_table_is_replayed_to_its_end_within_the_limits() {
    let lab = Lab::new(
        "[objectives]\ncost = { goal = \"minimize\" }\npurity = { at_least = 90 }\n\
         [variables]\nx = { min = 0, max = 50, step = 1 }\n[budget]\nbatch = 3\n[oracle]\ntable = \"t.csv\"",
    );
    lab.write(
        "t.csv",
        "x,cost,purity\n1,2,50\n2,7,95\n3,9,99\n4,failed,\n5,8,91\n6,1,10\n7,30,92\n",
    );
    lab.run("benchmark --controls none,best --seeds 2")
        .succeeds()
        .prints("best cost after 7 evaluations");
    let rows = lab.rows(CSV);
    assert_eq!(rows.len(), 12);
    assert!(rows.chunks(3).all(|rows| rows[2].cells(&["evaluations", "best_so_far"]) == "7,7"));

    lab.edit("at_least = 90", "at_least = 100");
    lab.run("benchmark --controls none,best --seeds 2 --force").succeeds().prints("0:0");
    assert!(lab.rows(CSV).iter().all(|row| row.text("best_so_far").is_empty()));
}

#[test]
fn several_goals_are_scored_by_hypervolume() {
    let lab = Lab::maximizing(&format!("cost = {{ goal = \"minimize\" }}\n{SMALL}"));
    lab.run("benchmark --controls best --seeds 1").succeeds().prints("best hypervolume");
    let volumes = column(&lab.rows(CSV), "best_so_far");
    assert!(volumes.is_sorted() && volumes[0] > 0.0 && volumes[2] <= 1.0, "{volumes:?}");
}

#[cfg(unix)]
#[test]
fn a_command_runs_only_with_consent_and_never_twice_for_one_well() {
    let lab = Lab::maximizing(
        "[variables]\nx = { min = 0, max = 100, step = 1 }\n[budget]\nbatch = 2\nevaluations = 4\n\
         [oracle]\ncommand = [\"sh\", \"{home}/sim.sh\", \"{home}\", \"{x}\"]\nanswer = \"number\"",
    );
    lab.write("sim.sh", "echo >> \"$1/calls\"; echo \"$2\"");
    let words = "benchmark --controls none,best --seeds 1";
    lab.run(words).refuses("run your command 8 times, in 2 campaigns");
    assert!(!lab.path("calls").exists() && !lab.path("lab.benchmark").exists());

    let calls_after = |more: &str| {
        lab.run(&format!("{words} --yes --force").replace("--seeds 1", more)).succeeds();
        lab.read("calls").len()
    };
    assert_eq!([calls_after("--seeds 1"), calls_after("--seeds 2")], [8, 16]);
    lab.edit("max = 100", "max = 90");
    assert_eq!(calls_after("--seeds 1"), 24);
    assert!(!lab.path("lab.run").exists());
}

#[test]
fn what_cannot_work_is_refused_before_any_work() {
    let lab = Lab::maximizing(SMALL);
    lab.run("benchmark valero").refuses("either a builtin function");
    without_file(&lab, "benchmark").refuses("either a builtin function");
    lab.run("benchmark --controls bset").refuses("best+random");
    lab.run("benchmark --seeds 0").refuses("at least one");
    lab.run_capped("benchmark --seeds 18446744073709551615").refuses("past the limit");
    lab.run("benchmark --out lab.toml").refuses("is a file");
    lab.write(CSV, "mine");
    lab.run("benchmark").refuses("--force");
    assert_eq!(lab.read(CSV), "mine");
    lab.edit("[oracle]\nbuiltin = \"catalyst\"", "");
    lab.run("benchmark").refuses("needs an [oracle]");
}
