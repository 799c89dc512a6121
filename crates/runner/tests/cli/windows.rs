//! What happens to a campaign on a laboratory's laptop. Most of it can happen on any system.

use std::fs;

use crate::lab::{CONFIG, JOURNAL, Lab};

const SPACE: &str = "[variables]\nx = { min = 0, max = 100 }\n[budget]\nbatch = 3\n";

#[test]
fn line_breaks_that_git_changed_lose_nothing() {
    let lab = Lab::maximizing(SPACE);
    let rows = lab.ask("");
    for name in [CONFIG, JOURNAL] {
        lab.write(name, lab.read_exactly(name).replace('\n', "\r\n"));
    }
    lab.answer(&rows, |row| row.number("x"));
    lab.write(JOURNAL, lab.read_exactly(JOURNAL).replace('\r', ""));
    assert_eq!(lab.status()["done"], 3);
}

#[test]
fn a_path_may_have_backslashes_and_one_that_toml_garbles_is_explained() {
    let lab =
        Lab::new(&format!("candidates = 'Läger\\new.csv'\n{}{SPACE}", crate::lab::MAXIMIZE_YIELD));
    lab.write("Läger/new.csv", "x\n17\n");
    assert_eq!(lab.ask("--count 1")[0].text("x"), "17");
    lab.edit("'", "\"");
    lab.run("check").refuses("forward slashes");
    lab.edit("\\new", "\\stock");
    lab.run("check").refuses("forward slashes");
    let lab =
        Lab::maximizing(&format!("{SPACE}[oracle]\ncommand = [\"python\", \"{{home}}\\run.py\"]"));
    lab.run("check").refuses("forward slashes");
}

#[test]
fn a_conflict_copy_stops_writing_until_its_results_are_told() {
    const COPY: &str = "lab.run/journal-LAPTOP.jsonl";
    let lab = Lab::maximizing(SPACE);
    lab.tell("x,yield\n1,10\n").succeeds();
    let common = lab.read_exactly(JOURNAL);
    lab.write(COPY, common.replace('\n', "\r\n"));
    lab.tell("x,yield\n2,20\n").succeeds();

    lab.write(COPY, lab.read_exactly(JOURNAL));
    lab.write(JOURNAL, &common);
    lab.run("ask").refuses("rename it to journal.jsonl");

    let theirs = lab.read_exactly(COPY);
    fs::remove_file(lab.path(COPY)).unwrap();
    lab.tell("x,yield\n3,30\n").succeeds();
    lab.write(COPY, &theirs);
    lab.run("status").succeeds().warns("journal-LAPTOP.jsonl");
    lab.run("ask").refuses("two computers");

    lab.write("theirs/journal.jsonl", &theirs);
    fs::remove_file(lab.path(COPY)).unwrap();
    lab.run("export --dir theirs").succeeds().prints("2,20");
    lab.tell("x,yield\n2,20\n").succeeds();
    assert_eq!(lab.status()["done"], 3);
}

#[test]
fn a_workbook_that_is_open_in_excel_is_read_as_saved() {
    let lab = Lab::maximizing(SPACE);
    lab.run("ask --out batch.xlsx").succeeds();
    lab.write("~$batch.xlsx", "");
    lab.run("tell batch.xlsx").warns("as it was last saved");
}

#[test]
#[cfg(windows)]
fn a_sheet_that_excel_holds_is_read_but_costs_no_batch() {
    use std::os::windows::fs::OpenOptionsExt;

    const SHARE_READ: u32 = 1;
    let lab = Lab::maximizing(SPACE);
    lab.write("held.csv", "x,yield\n1,10\n");
    let held = fs::File::options().write(true).share_mode(SHARE_READ).open(lab.path("held.csv"));
    lab.run("tell held.csv").succeeds();
    lab.run("ask --out held.csv --force").exits(1).warns("such as Excel");
    assert_eq!(lab.status()["pending"], 0);
    drop(held.unwrap());
    lab.run("ask --out held.csv --force").succeeds();
}

#[test]
#[cfg(windows)]
fn a_reserved_name_is_refused_before_a_batch_is_recorded() {
    let lab = Lab::maximizing(SPACE);
    for name in ["aux.csv", "Com1.xlsx", "nul.batch.csv", "run:1.csv"] {
        lab.run(&format!("ask --out {name}")).refuses("allows no file named");
    }
    assert!(!lab.path(JOURNAL).exists());
    lab.run("ask --out com10.csv").succeeds();
}

#[test]
#[cfg(windows)]
fn a_batch_file_is_found_without_its_ending() {
    let oracle = "evaluations = 3\n[oracle]\ncommand = ['{home}\\sim', '{x}']\nanswer = \"number\"";
    let lab = Lab::maximizing(&format!("{SPACE}{oracle}"));
    lab.write("sim.bat", "@echo %1\r\n");
    lab.run("").succeeds().prints("3 done");
    assert!(lab.export().iter().all(|row| row.number("yield") == row.number("x")));
}

/// `.ci/windows` names the Windows build, which then takes every other turn under Wine.
#[test]
#[cfg(unix)]
#[ignore = "needs Wine"]
fn a_campaign_goes_to_windows_and_back() {
    let program = std::env::var_os("WINDOWS_RUNNER").expect("WINDOWS_RUNNER names runner.exe");
    let lab = Lab::maximizing(
        &SPACE.replace("[budget]", "\"Träger\" = { choices = [\"α\", \"β\"] }\n[budget]"),
    );
    let windows = |words: &str| {
        let mut wine = std::process::Command::new("setarch");
        wine.args(["-R", "wine"])
            .arg(&program)
            .args(lab.command(words).get_args())
            .current_dir(lab.folder());
        crate::lab::Outcome::of(&mut wine).succeeds()
    };
    for round in 1..=3 {
        let rows = lab.ask("");
        let lines = rows.iter().map(|row| format!("{},{}\r\n", row.text("id"), row.text("x")));
        lab.write("told.csv", format!("id,yield\r\n{}", String::from_iter(lines)));
        windows("tell told.csv");
        windows(&format!("ask --out {round}.csv"));
        lab.answer(&lab.rows(&format!("{round}.csv")), |row| row.number("x"));
    }
    assert_eq!(windows("export").stdout, lab.run("export").stdout);
    let all = lab.export();
    assert!(all.len() == 18 && all.iter().all(|row| row.number("yield") == row.number("x")));
}
