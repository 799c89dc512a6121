//! `cancel`, `exclude` and `undo`.

use crate::lab::{JOURNAL, Lab};

const LINE: &str = "[variables]\nx = { min = 1, max = 6, step = 1 }\n";

fn statuses(lab: &Lab) -> Vec<String> {
    lab.export().iter().map(|row| row.cells(&["id", "status", "yield"])).collect()
}

#[test]
fn cancel_takes_only_pending_recipes_and_all_or_none() {
    let lab = Lab::maximizing(LINE);
    lab.answer(&lab.ask("--count 3")[..1], |_| 1.0);
    lab.run("cancel lab-0002 lab-0001").refuses("`exclude`");
    lab.run("cancel lab-0002 other-0003").refuses("not a recipe of this campaign");
    assert_eq!(lab.status()["pending"], 2);
    lab.run("cancel LAB-0002").succeeds().prints("Cancelled 1 recipe: lab-0002");
    lab.run("cancel --all").succeeds().prints("Cancelled 1 recipe: lab-0003");
    assert_eq!(statuses(&lab), ["lab-0001,done,1", "lab-0002,cancelled,", "lab-0003,cancelled,"]);
}

#[test]
fn an_excluded_result_is_neither_best_nor_proposed_again_until_restored() {
    let lab = Lab::maximizing(LINE);
    lab.tell("x,yield\n1,999\n2,5\n").succeeds();
    lab.run("exclude lab-0001").succeeds();
    assert_eq!(lab.status()["best"][0]["yield"], 5.0);
    assert_eq!(lab.ask("").len(), 4);
    lab.run("exclude lab-0003").refuses("`cancel`");
    lab.run("exclude --restore lab-0001").succeeds();
    assert_eq!(lab.status()["best"][0]["yield"], 999.0);
}

#[test]
fn undo_takes_back_tell_after_tell_and_only_appends() {
    let lab = Lab::maximizing(LINE);
    lab.run("undo").refuses("no `tell`");
    lab.answer(&lab.ask("--count 1"), |_| 1.0);
    lab.write("fix.csv", "id,yield\nlab-0001,2\n");
    lab.run("tell fix.csv --correct").succeeds();
    let before = lab.read(JOURNAL);
    lab.run("undo").succeeds().prints("fix.csv");
    assert_eq!(statuses(&lab), ["lab-0001,done,1"]);
    lab.run("undo").succeeds();
    assert_eq!(statuses(&lab), ["lab-0001,pending,"]);
    lab.run("undo").refuses("no `tell`");
    assert!(lab.read(JOURNAL).starts_with(&before));
}

#[test]
fn an_undone_import_can_be_told_again_and_its_id_is_not_reused() {
    let lab = Lab::maximizing(LINE);
    lab.tell("x,yield\n1,5\n").succeeds();
    lab.run("exclude 1").succeeds();
    lab.run("undo").succeeds();
    lab.run("tell results.csv").succeeds();
    assert_eq!(statuses(&lab), ["lab-0002,done,5"]);
}
