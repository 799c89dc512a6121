//! Runs on a real Slurm, which `.ci/slurm` provides. Its arrays hold at most 4 tasks.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;
use std::sync::{RwLock, RwLockReadGuard};
use std::{env, fs};

use nix::sys::signal::Signal;

use crate::lab::{JOURNAL, Lab, Outcome, wait_until};
use crate::rig::{ANSWER, WAIT};

const SLURM: &str = "[oracle.slurm]\npoll = 0.3\nfile_delay = 5\n";

/// One test stops the controller, and has the cluster to itself for that.
static CLUSTER: RwLock<()> = RwLock::new(());

/// The private cluster's folder. Without it, these tests would submit to whatever is configured.
fn private_cluster() -> String {
    env::var("EVOCAT_TEST_CLUSTER").expect("run these tests through .ci/slurm")
}

fn share_cluster() -> RwLockReadGuard<'static, ()> {
    private_cluster();
    CLUSTER.read().unwrap_or_else(|poisoned| poisoned.into_inner())
}

#[track_caller]
fn shell(line: &str) -> String {
    Outcome::of(Command::new("sh").args(["-c", line])).succeeds().stdout
}

/// The job ids in the journal, oldest first.
fn jobs(lab: &Lab) -> Vec<String> {
    let journal = lab.lines(JOURNAL).join("\n");
    journal
        .split("\"job\":\"")
        .skip(1)
        .filter_map(|rest| Some(rest.split_once('"')?.0.into()))
        .collect()
}

/// `runner`, with a script in front of one of Slurm's commands. In it, `real` is that command.
fn with_wrapper(lab: &Lab, program: &str, script: &str) -> Command {
    let (name, home) = (format!("bin/{program}"), lab.folder().display());
    let real = shell(&format!("command -v {program}"));
    lab.write(
        &name,
        format!("#!/bin/sh\nhome='{home}'\nreal() {{ {} \"$@\"; }}\n{script}\n", real.trim()),
    );
    fs::set_permissions(lab.path(&name), fs::Permissions::from_mode(0o755)).unwrap();
    let mut command = lab.command("");
    command.env("PATH", format!("{home}/bin:{}", env::var("PATH").unwrap()));
    command
}

const SUBMIT_AND_COUNT: &str = r#"real "$@" | tee -a "$home/submitted""#;

#[test]
#[ignore = "needs Slurm"]
fn a_batch_is_split_into_arrays_with_the_given_resources() {
    let _cluster = share_cluster();
    let resources = "partition = \"tests\"\ntime = 5\ncpus = 2\nmemory = \"10M\"\naccount = \"lab\"\n\
                     options = [\"--comment=two words\"]";
    let lab = Lab::scripted(9, 9, &format!("{SLURM}{resources}"), ANSWER);
    let mut runner = with_wrapper(&lab, "sbatch", SUBMIT_AND_COUNT);
    Outcome::of(runner.env("SQUEUE_PARTITION", "another")).succeeds();
    lab.assert_done_once_each(9);
    assert_eq!((lab.lines("submitted").len(), jobs(&lab).len()), (3, 9));
    let job = shell(&format!("scontrol show job {}", jobs(&lab)[0]));
    for part in
        ["TimeLimit=00:05:00", "CPUs/Task=2", "MinMemoryNode=10M", "Account=lab", "two words"]
    {
        assert!(job.contains(part), "{part} in {job}");
    }
}

#[test]
#[ignore = "needs Slurm"]
fn odd_labels_reach_the_command_unchanged() {
    let _cluster = share_cluster();
    Lab::assert_odd_labels_arrive(SLURM);
}

#[test]
#[ignore = "needs Slurm"]
fn a_restart_picks_up_finished_running_and_queued_jobs() {
    let _cluster = share_cluster();
    let script = format!("[ $EVOCAT_ID = lab-0001 ] || {WAIT}; {ANSWER}");
    let lab = Lab::scripted(3, 3, &format!("{SLURM}options = [\"--hold\"]"), &script);
    let runner = lab.start();
    wait_until(|| jobs(&lab).len() == 3);
    runner.signal(Signal::SIGINT);
    runner.finish().exits(1).warns("scancel");
    let submitted = jobs(&lab);
    shell(&format!("scontrol release {},{}", submitted[0], submitted[1]));
    wait_until(|| lab.calls().len() == 2);

    let runner = lab.start();
    wait_until(|| lab.counts(["done"]) == [1]);
    shell(&format!("scontrol release {}", submitted[2]));
    lab.write("go", "");
    runner.finish().succeeds();
    lab.assert_done_once_each(3);
    assert_eq!(jobs(&lab), submitted);
}

#[test]
#[ignore = "needs Slurm"]
fn jobs_that_the_controller_has_forgotten_are_collected() {
    let _cluster = share_cluster();
    let lab = Lab::scripted(2, 2, SLURM, &format!("{WAIT}; {ANSWER}"));
    let runner = lab.start();
    wait_until(|| lab.calls().len() == 2);
    drop(runner);
    lab.write("go", "");
    wait_until(|| {
        (1..=2)
            .all(|id| lab.path(&format!("lab.run/evaluations/lab-000{id}/1/exit-status")).exists())
    });
    Outcome::of(&mut with_wrapper(&lab, "squeue", "true")).succeeds();
    lab.assert_done_once_each(2);
}

#[test]
#[ignore = "needs Slurm"]
fn a_kill_around_sbatch_submits_nothing_twice() {
    let _cluster = share_cluster();
    for moment in [
        "kill -s KILL $PPID".to_owned(),
        format!("{SUBMIT_AND_COUNT}; kill -s KILL $PPID"),
        r#"kill -s KILL $PPID; sleep 2; real "$@" >>"$home/submitted""#.to_owned(),
    ] {
        let lab = Lab::scripted(2, 2, SLURM, ANSWER);
        let script = format!("if mkdir \"$home/once\"; then {moment}; else {SUBMIT_AND_COUNT}; fi");
        let mut runner = with_wrapper(&lab, "sbatch", &script);
        assert_eq!(Outcome::of(&mut runner).code, None);
        assert!(jobs(&lab).is_empty());
        Outcome::of(&mut runner).succeeds();
        lab.assert_done_once_each(2);
        assert_eq!((lab.lines("submitted").len(), jobs(&lab).len()), (1, 2), "{moment}");
    }
}

#[test]
#[ignore = "needs Slurm"]
fn a_job_that_arrived_although_sbatch_timed_out_is_not_submitted_again() {
    let _cluster = share_cluster();
    let lab = Lab::scripted(2, 2, SLURM, ANSWER);
    let script =
        format!("{SUBMIT_AND_COUNT}; echo 'Socket timed out on send/recv operation' >&2; exit 1");
    Outcome::of(&mut with_wrapper(&lab, "sbatch", &script)).succeeds();
    lab.assert_done_once_each(2);
    assert_eq!(lab.lines("submitted").len(), 1);
}

#[test]
#[ignore = "needs Slurm"]
fn a_limit_on_submitted_jobs_makes_the_arrays_smaller() {
    let _cluster = share_cluster();
    let lab = Lab::scripted(4, 4, SLURM, ANSWER);
    let script = r#"case "$*" in *--array=0-[23]*) echo QOSMaxSubmitJobPerUserLimit >&2; exit 1 ;; esac; real "$@""#;
    Outcome::of(&mut with_wrapper(&lab, "sbatch", script)).succeeds();
    lab.assert_done_once_each(4);
}

#[test]
#[ignore = "needs Slurm"]
fn cancelled_and_requeued_jobs_are_not_the_recipes_fault() {
    let _cluster = share_cluster();
    let script =
        format!("echo '{{\"yield\": -0.5}}' >results.json; {WAIT}; {ANSWER} >results.json");
    let lab = Lab::scripted(2, 2, &format!("on_crash = \"failed\"\n{SLURM}"), &script);
    let runner = lab.start();
    wait_until(|| lab.calls().len() == 2 && jobs(&lab).len() == 2);
    let submitted = jobs(&lab);
    shell(&format!("scancel {}; scontrol requeue {}", submitted[0], submitted[1]));
    // Slurm would keep it waiting for two minutes, and refuses to start it within the same second.
    wait_until(|| {
        shell(&format!("squeue --noheader --format=%T --jobs={}", submitted[1])).contains("PENDING")
    });
    shell(&format!("scontrol update JobId={} StartTime=now+3", submitted[1]));
    wait_until(|| lab.calls().len() == 4);
    lab.write("go", "");
    runner.finish().succeeds();
    assert_eq!((lab.counts(["done", "failed"]), jobs(&lab).len()), ([2, 0], 3));
    assert!(lab.export().iter().all(|row| row.number("yield") != -0.5));
}

#[test]
#[ignore = "needs Slurm"]
fn a_job_that_is_held_is_pointed_out() {
    let _cluster = share_cluster();
    let lab = Lab::scripted(1, 1, &format!("{SLURM}options = [\"--hold\"]"), ANSWER);
    let runner = lab.start();
    wait_until(|| lab.read("stderr").contains("for the reason `JobHeld"));
    shell(&format!("scontrol release {}", jobs(&lab)[0]));
    runner.finish().succeeds();
    lab.assert_done_once_each(1);
}

#[test]
#[ignore = "needs Slurm"]
fn a_job_that_runs_out_of_time_is_an_error() {
    let _cluster = share_cluster();
    let lab = Lab::scripted(1, 1, &format!("retries = 0\nmax_errors = 1\n{SLURM}time = 5"), WAIT);
    let runner = lab.start();
    wait_until(|| lab.calls().len() == 1 && jobs(&lab).len() == 1);
    shell(&format!("scontrol update JobId={} EndTime=now+2", jobs(&lab)[0]));
    runner.finish().exits(1).warns("ran out of time");
    assert_eq!(lab.counts(["error"]), [1]);
}

#[test]
#[ignore = "needs Slurm"]
fn a_time_out_holds_under_slurm_too() {
    let _cluster = share_cluster();
    let script = format!("[ $EVOCAT_ID = lab-0001 ] || {WAIT}; {ANSWER}");
    let lab = Lab::scripted(2, 2, &format!("timeout = 3\non_crash = \"failed\"\n{SLURM}"), &script);
    lab.start().finish().succeeds().warns("timed out after 3 s");
    assert_eq!(lab.counts(["done", "failed"]), [1, 1]);
}

#[test]
#[ignore = "needs Slurm"]
fn a_result_file_may_appear_late() {
    let _cluster = share_cluster();
    let lab = Lab::scripted(1, 1, "[oracle.slurm]\npoll = 0.3", "");
    let runner =
        lab.start_command(with_wrapper(&lab, "squeue", r#"real "$@" | tee -a "$home/seen""#));
    wait_until(|| lab.lines("seen").iter().filter(|line| line.contains("COMPLETED")).count() >= 3);
    lab.write("lab.run/evaluations/lab-0001/1/results.json", "{\"yield\": 4}");
    runner.finish().succeeds();
    lab.assert_done_once_each(1);
}

#[test]
#[ignore = "needs Slurm"]
fn a_wrong_partition_stops_the_run_with_slurms_message() {
    let _cluster = share_cluster();
    let lab = Lab::scripted(2, 2, &format!("{SLURM}partition = \"nowhere\""), ANSWER);
    lab.run("").exits(1).warns("Invalid partition");
    lab.edit("nowhere", "tests");
    lab.run("").succeeds();
    lab.assert_done_once_each(2);
}

#[test]
#[ignore = "needs Slurm"]
fn a_controller_that_is_down_is_waited_for() {
    let cluster = private_cluster();
    let _alone = CLUSTER.write();
    let (running, new) = (
        Lab::scripted(2, 2, SLURM, &format!("{WAIT}; {ANSWER}")),
        Lab::scripted(2, 2, SLURM, ANSWER),
    );
    let first = running.start();
    wait_until(|| running.calls().len() == 2);
    shell(&format!(
        "pid=$(cat {cluster}/slurmctld.pid); kill $pid; while [ -e {cluster}/slurmctld.pid ]; do sleep 0.1; done"
    ));
    let second = new.start();
    wait_until(|| {
        [&running, &new].iter().all(|lab| lab.read("stderr").contains("Waiting for Slurm"))
    });
    shell("slurmctld");
    running.write("go", "");
    for (runner, lab) in [(first, &running), (second, &new)] {
        runner.finish().succeeds();
        lab.assert_done_once_each(2);
    }
}

#[test]
#[ignore = "needs Slurm"]
fn started_inside_a_job_it_passes_on_nothing_of_that_job() {
    let _cluster = share_cluster();
    let lab = Lab::scripted(2, 2, SLURM, &format!("srun true || exit 1\n{ANSWER}"));
    let outer = [
        ("SLURM_JOB_ID", "999999"),
        ("SLURM_NTASKS", "64"),
        ("SLURM_CPU_BIND", "quiet,mask_cpu:0xF000000000"),
        ("SLURM_MEM_PER_CPU", "100"),
        ("SLURM_MEM_PER_GPU", "100"),
        ("SBATCH_CLUSTERS", "elsewhere"),
    ];
    Outcome::of(lab.command("").envs(outer)).succeeds();
    lab.assert_done_once_each(2);
}

#[test]
#[ignore = "needs Slurm"]
fn broken_replies_are_waited_out_and_held_states_are_named() {
    let _cluster = share_cluster();
    for (program, first_reply, notice) in [
        ("sbatch", "echo 'Unexpected missing socket error' >&2; exit 1", "Waiting for Slurm"),
        ("sbatch", "echo 'Unexpected message received' >&2; exit 1", "Waiting for Slurm"),
        ("squeue", r#"real "$@" | awk '{ $4 = "SPECIAL_EXIT" } 1'; exit"#, "SPECIAL_EXIT"),
        ("squeue", r#"real "$@" | awk '{ $4 = "REQUEUE_HOLD" } 1'; exit"#, "REQUEUE_HOLD"),
        ("squeue", r#"real "$@" | awk '{ $4 = "RESV_DEL_HOLD" } 1'; exit"#, "RESV_DEL_HOLD"),
    ] {
        let lab = Lab::scripted(1, 1, SLURM, ANSWER);
        let script = format!("if mkdir \"$home/once\" 2>&-; then {first_reply}; fi\nreal \"$@\"");
        Outcome::of(&mut with_wrapper(&lab, program, &script)).succeeds().warns(notice);
        lab.assert_done_once_each(1);
    }
}

#[test]
fn no_spelling_of_an_option_hides_the_jobs() {
    let check = |options: &str| {
        Lab::scripted(1, 1, &format!("{SLURM}options = [{options}]"), ANSWER).run("check")
    };
    for option in
        ["--job=mine", "--cluster=b", "--arr=1-9", "-vJmine", "--test", "--wai", "other.sh", "--"]
    {
        check(&format!("'{option}'")).refuses(option);
    }
    check("'--wait-all-nodes=1', '-p', 'Jolly', '-pJolly', '--comment=--job'").succeeds();
}
