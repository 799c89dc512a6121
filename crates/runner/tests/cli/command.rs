//! A command as the oracle: its answers, its errors, and scripts that misbehave.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use nix::sys::signal::Signal;

use crate::lab::{Lab, wait_until};
use crate::rig::{ANSWER, WAIT};

/// Starts children that ignore SIGTERM, one of them outside the group, and lists them in `pids`.
const FORK: &str = r#"
trap '' TERM
sleep 600 & echo $! >>"$home/pids"
perl -e 'setpgrp; sleep 600' & echo $! >>"$home/pids"
echo $$ >>"$home/pids"
sleep 600"#;

#[track_caller]
fn assert_all_ended(lab: &Lab) {
    let pids = lab.lines("pids");
    assert!(!pids.is_empty());
    // A process that nobody has reaped yet is still there, but has no command line.
    let has_ended = |pid| fs::read(format!("/proc/{pid}/cmdline")).unwrap_or_default().is_empty();
    wait_until(|| pids.iter().all(has_ended));
}

#[test]
fn the_answer_is_in_the_file_or_else_in_the_last_line() {
    for (oracle, script) in [
        ("", r#"echo '{"yield": 1}'; echo "{\"yield\": $x}"; echo"#),
        ("", r#"echo "{\"yield\": $x}" >results.json; echo '{"yield": 1}'"#),
        ("", r#"printf '{"yield": 1}\n{\n "of": [\n  {}\n ],\n "yield": %s\n}\n' $x"#),
        ("answer = \"number\"", r"printf '99%%\r%s' $x"),
    ] {
        let lab = Lab::scripted(2, 2, oracle, script);
        lab.run("").succeeds();
        lab.assert_done_once_each(2);
        assert!(lab.export().iter().all(|row| row.number("yield") == row.number("x")), "{script}");
    }
}

#[test]
fn an_answer_may_still_be_on_its_way_through_a_child() {
    // As behind `exec > >(tee log)`: the child writes only once the script is gone.
    let script =
        format!("echo '{{\"yield\": -1}}'; (until [ -e exit-status ]; do :; done; {ANSWER}) &");
    let lab = Lab::scripted(4, 4, "", &script);
    lab.run("").succeeds();
    lab.assert_done_once_each(4);
    assert!(lab.export().iter().all(|row| row.number("yield") != -1.0));
}

#[test]
fn an_answer_that_is_too_long_is_called_so() {
    for (target, limit) in [("", "1 MiB"), (">results.json", "4 MiB")] {
        let script = format!("printf '{{\"yield\": 1, \"trace\": \"%05000000d\"}}\\n' 0 {target}");
        Lab::scripted(1, 1, "max_errors = 1", &script).run("").exits(1).warns(limit);
    }
}

#[test]
fn a_command_may_remove_its_folder() {
    let script = format!(
        "[ -e \"$home/go\" ] || {{ touch \"$home/go\"; rm -r \"$EVOCAT_FOLDER\"; exit 1; }}; {ANSWER}"
    );
    Lab::scripted(1, 1, "", &script).run("").succeeds().prints("1 done");
}

#[test]
fn odd_labels_reach_the_command_unchanged() {
    Lab::assert_odd_labels_arrive("workers = 2");
}

#[test]
fn a_failed_recipe_spends_budget_and_is_not_retried() {
    let lab = Lab::scripted(3, 3, "", r#"echo '{"failed": "it melts"}'"#);
    lab.run("").succeeds();
    assert_eq!(lab.counts(["failed", "done", "budget_left"]), [3, 0, 0]);
    assert_eq!(lab.calls().len(), 3);
}

#[test]
fn a_crash_is_retried_in_a_new_folder() {
    let script = format!("case $PWD in */1) touch dirt; exit 1 ;; esac; [ ! -e dirt ] && {ANSWER}");
    let lab = Lab::scripted(2, 2, "", &script);
    lab.run("").succeeds();
    assert_eq!(lab.counts(["done", "error"]), [2, 0]);
    assert_eq!(lab.calls().len(), 4);
}

#[test]
fn errors_in_a_row_stop_the_run_with_the_log_and_the_next_run_tries_again() {
    let lab = Lab::scripted(8, 8, "", "echo 'no licence' >&2; exit 3");
    lab.run("")
        .exits(1)
        .warns("5 errors in a row")
        .warns("status 3")
        .warns("| no licence")
        .warns("on_crash");
    assert_eq!(lab.counts(["error", "pending", "budget_left"]), [5, 3, 5]);
    assert_eq!(lab.calls().len(), 10);

    lab.script(ANSWER);
    lab.write("calls", "");
    lab.run("").succeeds();
    lab.assert_done_once_each(8);
}

#[test]
fn old_errors_neither_stop_a_later_run_nor_overdraw_its_budget() {
    let script =
        format!("case $EVOCAT_ID in lab-000[135]) [ -e \"$home/go\" ] || exit 1 ;; esac; {ANSWER}");
    let lab = Lab::scripted(6, 4, "max_errors_in_a_row = 3\nretries = 0", &script);
    lab.run("").succeeds();
    assert_eq!(lab.counts(["done", "error"]), [4, 3]);
    lab.edit("evaluations = 4", "evaluations = 7");
    lab.run("").succeeds();
    assert_eq!(lab.counts(["done", "error"]), [7, 3]);

    lab.write("go", "");
    lab.edit("evaluations = 7", "evaluations = 9");
    lab.edit("retries = 0", "asynchronous = true\nworkers = 4");
    lab.run("").succeeds();
    assert_eq!(lab.counts(["done", "error"]), [9, 1]);
}

#[test]
fn a_crash_can_count_against_the_recipe_but_a_missing_program_cannot() {
    let lab = Lab::scripted(2, 2, "on_crash = \"failed\"", "echo diverged; kill -s ABRT $$");
    lab.run("").succeeds().warns("SIGABRT").warns("| diverged");
    assert_eq!((lab.counts(["failed", "error"]), lab.calls().len()), ([2, 0], 2));

    let lab = Lab::scripted(2, 2, "on_crash = \"failed\"", "./solver");
    lab.run("").exits(1).warns("could not be started");
    assert_eq!(lab.counts(["failed"]), [0]);
}

#[test]
fn a_command_that_cannot_work_is_refused_before_anything_is_recorded() {
    let lab = Lab::scripted(1, 1, "", "");
    lab.edit("\"sh\", \"{home}/sim.sh\"", "\"sh sim.sh\"");
    lab.run("").refuses("an item of its own");
    lab.edit("\"sh sim.sh\"", "\"sh\", \"sim.sh\"");
    lab.run("check").succeeds().warns("{home}/sim.sh");
    lab.edit("\"sh\", \"sim.sh\"", "\"./sim.sh\"");
    lab.run("").refuses("chmod +x");
    assert!(!lab.path("lab.run").exists());

    lab.write("sim.sh", format!("#!/bin/sh\nx=$2; {ANSWER}"));
    fs::set_permissions(lab.path("sim.sh"), fs::Permissions::from_mode(0o755)).unwrap();
    lab.run("").succeeds().prints("1 done");
}

#[test]
#[cfg(target_os = "linux")]
fn a_time_out_ends_everything_that_the_command_started() {
    let lab = Lab::scripted(1, 1, "timeout = 2\nretries = 0\nmax_errors = 1", FORK);
    lab.run("").exits(1).warns("timed out after 2 s");
    assert_all_ended(&lab);
}

#[test]
#[cfg(target_os = "linux")]
fn a_time_out_also_ends_a_command_that_a_killed_run_left_behind() {
    let lab = Lab::scripted(1, 1, "retries = 0\nmax_errors = 1", FORK);
    let runner = lab.start();
    wait_until(|| lab.lines("pids").len() == 3);
    drop(runner);
    lab.edit("retries", "timeout = 0.1\nretries");
    lab.run("").exits(1).warns("timed out");
    assert_all_ended(&lab);
    assert_eq!(lab.calls().len(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_child_left_behind_neither_holds_up_the_run_nor_outlives_it() {
    let lab = Lab::scripted(1, 1, "", &format!("sleep 600 & echo $! >>\"$home/pids\"; {ANSWER}"));
    lab.start().finish().succeeds();
    assert_all_ended(&lab);
}

#[test]
#[cfg(target_os = "linux")]
fn a_signal_leaves_no_child_and_loses_no_result() {
    for signal in [Signal::SIGINT, Signal::SIGTERM] {
        let script = format!("[ $EVOCAT_ID != lab-0001 ] || {{ {ANSWER}; exit; }}{FORK}");
        let lab = Lab::scripted(3, 3, "workers = 2", &script);
        let runner = lab.start();
        wait_until(|| lab.lines("pids").len() == 6);
        runner.signal(signal);
        runner.finish().exits(1).warns("run again");
        assert_all_ended(&lab);
        assert_eq!(lab.counts(["done", "pending", "error"]), [1, 2, 0]);

        lab.script(ANSWER);
        lab.run("--keep-results").succeeds().prints("3 done");
    }
}

#[test]
fn a_run_under_nohup_survives_a_hang_up() {
    let lab = Lab::scripted(2, 2, "", &format!("{WAIT}; {ANSWER}"));
    let runner = lab.command("");
    let mut nohup = Command::new("nohup");
    nohup.arg(runner.get_program()).args(runner.get_args()).current_dir(lab.folder());
    let runner = lab.start_command(nohup);
    wait_until(|| lab.calls().len() == 1);
    runner.signal(Signal::SIGHUP);
    lab.write("go", "");
    runner.finish().succeeds();
}

#[test]
fn a_flood_of_output_fills_neither_memory_nor_the_disk() {
    let script = format!(
        "echo first; printf '\\377\\376\\n'; dd if=/dev/zero bs=1048576 count=1200; printf '\\377\\n'; {ANSWER}"
    );
    let lab = Lab::scripted(1, 1, "", &script);
    lab.run_capped("").succeeds().prints("1 done");
    let log = fs::read(lab.path("lab.run/evaluations/lab-0001/1/stdout.log")).unwrap();
    assert!(log.len() < 3 << 20 && log.starts_with(b"first\n") && log.ends_with(b"}\n"));
}

#[test]
fn bytes_that_are_not_text_are_an_unreadable_answer() {
    let lab =
        Lab::scripted(1, 1, "max_errors = 1", r"mkfifo results.json; printf '\377\033[2J\000'");
    let outcome = lab.run("").exits(1).warns("is not a JSON object");
    assert!(!outcome.stderr.contains(['\x1b', '\0']));
}

#[test]
fn an_asynchronous_worker_does_not_wait_for_a_slow_one() {
    let script = format!("if [ $EVOCAT_ID = lab-0001 ]; then {WAIT}; fi; {ANSWER}");
    let lab = Lab::scripted(2, 7, "workers = 2\nasynchronous = true", &script);
    let runner = lab.start();
    wait_until(|| lab.calls().len() == 7);
    lab.write("go", "");
    runner.finish().succeeds().warns("Batch 4:");
    lab.assert_done_once_each(7);
}
