//! Sheets, journals and folders that belong to another campaign, or have lost a part.

use std::fs;

use crate::lab::{CONFIG, JOURNAL, Lab};

const SPACE: &str = "[variables]\nx = { min = 0, max = 100, step = 1 }\n";

fn copy_of(lab: &Lab) -> Lab {
    let copy = Lab::new(&lab.read(CONFIG));
    copy.write(JOURNAL, lab.read(JOURNAL));
    copy
}

/// The batch sheet as it was written, with a yield in each row.
fn filled(lab: &Lab) -> String {
    lab.read_exactly("batch.csv").replace(",\n", ",1\n")
}

#[test]
fn a_twin_campaigns_sheet_answers_nothing() {
    let (ours, twin) = (Lab::maximizing(SPACE), Lab::maximizing(SPACE));
    let other = twin.ask("");
    assert_eq!(ours.ask(""), other);
    ours.tell(&filled(&twin)).refuses("another campaign");
    ours.tell(&twin.lettered("id,yield\nlab-0001,1\nlab-0002,2\n")).refuses("another campaign");
    ours.write("bare.txt", "id,yield\nlab-0001,1\n");
    ours.run("tell bare.txt").refuses("lacks the letters");
    twin.answer(&other, |_| 1.0);
    twin.export();
    ours.write("theirs.csv", twin.read_exactly("all.csv"));
    ours.run("tell theirs.csv").succeeds().prints("8 imported").prints("Still pending: 8");
}

#[test]
fn copies_that_went_different_ways_give_different_ids() {
    let lab = Lab::maximizing(SPACE);
    lab.ask("");
    let (same, other) = (copy_of(&lab), copy_of(&lab));
    other.edit("max = 100", "max = 90");
    _ = [&lab, &same, &other].map(|lab| lab.ask(""));
    same.tell(&filled(&lab)).succeeds();
    other.tell(&filled(&lab)).refuses("another campaign");
}

#[test]
fn a_lost_doubled_or_merged_line_is_noticed() {
    let lab = Lab::maximizing(SPACE);
    lab.answer(&lab.ask(""), |row| row.number("x"));
    let copy = copy_of(&lab);
    copy.run("exclude 3").succeeds();
    ["exclude 1", "exclude 2"].into_iter().for_each(|words| drop(lab.run(words).succeeds()));
    let (text, other) = (lab.read(JOURNAL), copy.read(JOURNAL));
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    let (last, theirs) = (lines.len() - 1, other.split_inclusive('\n').next_back().unwrap());
    for journal in [
        [&lines[..last - 1], &lines[last..]].concat(),
        [&lines[..], &lines[last..]].concat(),
        [&lines[..], &[theirs]].concat(),
        [&lines[..last - 1], &[theirs, lines[last]]].concat(),
    ] {
        lab.write(JOURNAL, journal.concat());
        lab.run("status").refuses("out of place");
    }
}

#[test]
fn a_journal_of_format_1_goes_on_with_its_ids() {
    let lab = Lab::new(include_str!("../fixtures/format-1.toml"));
    let old = include_str!("../fixtures/format-1.jsonl");
    lab.write(JOURNAL, old);
    let before = lab.export();
    lab.ask("--count 1");
    assert_eq!(lab.export()[..before.len()], before);
    assert_ne!(lab.read("batch.csv"), lab.read_exactly("batch.csv"));
    lab.tell("id,yield\nhcn-0005,1\n").succeeds().prints("1 answered");
    assert!(lab.read(JOURNAL).starts_with(&format!("{old}{{\"format\":2")));
}

#[test]
fn a_renamed_file_does_not_start_anew() {
    let lab = Lab::maximizing(SPACE);
    lab.ask("");
    let renamed = Lab::maximizing(SPACE);
    renamed.write("old.run/journal.jsonl", lab.read(JOURNAL));
    renamed.run("ask").refuses("rename old.run to lab.run");
    renamed.run("status").refuses("old.run");
    renamed.run("ask --fresh").succeeds();
    fs::remove_dir_all(renamed.path("lab.run")).unwrap();
    renamed.write(
        CONFIG,
        "[objectives]\ny = { goal = \"minimize\" }\n[variables]\nz = { min = 0, max = 1 }",
    );
    renamed.run("status").succeeds();
}

#[test]
fn no_output_replaces_a_part_of_the_campaign() {
    let lab = Lab::maximizing(&format!("{SPACE}[oracle]\ntable = \"t.csv\""));
    lab.write("t.csv", "x,yield\n1,2\n3,4\n");
    lab.run("").succeeds();
    let files = [JOURNAL, "lab.run/../lab.run/lock", CONFIG, "t.csv"];
    let before = files.map(|file| lab.read(file));
    for file in files {
        for command in ["report", "export", "ask", "predict t.csv"] {
            lab.run(&format!("{command} --out {file} --force")).refuses("never replaced");
        }
    }
    assert_eq!(files.map(|file| lab.read(file)), before);
}
