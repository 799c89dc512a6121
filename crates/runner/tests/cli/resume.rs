//! `kill -9` at any moment loses nothing and repeats nothing.

use std::thread::sleep;
use std::time::{Duration, Instant};

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::lab::{Lab, wait_until};
use crate::rig::{ANSWER, WAIT};

#[test]
fn a_killed_run_resumes_to_the_same_recipes() {
    let straight = Lab::scripted(8, 40, "", ANSWER);
    straight.run("").succeeds();

    let script = format!("if [ $EVOCAT_ID = lab-0020 ]; then {WAIT}; fi; {ANSWER}");
    let lab = Lab::scripted(8, 40, "", &script);
    let runner = lab.start();
    wait_until(|| lab.calls().len() == 20);
    drop(runner);
    assert_eq!(lab.counts(["done"]), [19]);
    // The twentieth finishes while no runner is there to see it.
    lab.write("go", "");
    wait_until(|| lab.path("lab.run/evaluations/lab-0020/1/exit-status").exists());
    lab.run("").succeeds();
    lab.assert_done_once_each(40);
    assert_eq!(lab.export(), straight.export());
}

#[test]
fn commands_in_flight_are_taken_over() {
    let script = format!("case $EVOCAT_ID in lab-000[1-4]) {WAIT} ;; esac; {ANSWER}");
    let lab = Lab::scripted(10, 20, "workers = 4", &script);
    let runner = lab.start();
    wait_until(|| lab.calls().len() == 4);
    drop(runner);

    // A fifth worker shows that the new run is under way while the four are still waiting.
    lab.edit("workers = 4", "workers = 5");
    let runner = lab.start();
    wait_until(|| lab.calls().len() == 10);
    lab.write("go", "");
    runner.finish().succeeds();
    lab.assert_done_once_each(20);
}

#[test]
fn an_answer_of_the_former_command_is_not_taken_for_the_new_one() {
    let lab = Lab::scripted(1, 1, "", &format!("{WAIT}; {ANSWER}"));
    let runner = lab.start();
    wait_until(|| lab.calls().len() == 1);
    drop(runner);
    lab.write("go", "");
    lab.write("real.sh", "echo '{\"yield\": 0.5}'");
    lab.edit("sim.sh", "real.sh");
    lab.run("").succeeds().prints("yield = 0.5");
}

#[test]
fn an_answer_that_a_full_disk_kept_out_of_the_journal_is_not_lost() {
    let lab = Lab::scripted(30, 30, "[control]\nkind = \"none\"", ANSWER);
    lab.run_after("trap '' XFSZ; ulimit -f 3", "").exits(1).warns("is full");
    let [done] = lab.counts(["done"]);
    assert_eq!(lab.calls().len(), done + 1);
    lab.run("").succeeds();
    lab.assert_done_once_each(30);
}

/// Starts a command and kills it at a random moment. False if it was finished before that.
fn kill_within(lab: &Lab, words: &str, longest: Duration, rng: &mut impl Rng) -> bool {
    let mut runner = lab.start_command(lab.command(words));
    sleep(longest.mul_f64(rng.random()));
    if runner.child.try_wait().unwrap().is_none() {
        return true;
    }
    runner.finish().succeeds();
    false
}

/// How long a command takes here, so that kills fall all over it.
fn length_of(lab: &Lab, words: &str) -> Duration {
    let began = Instant::now();
    lab.run(words).succeeds();
    began.elapsed()
}

#[test]
fn runs_survive_150_kills() {
    let campaign = || Lab::scripted(5, 30, "workers = 3\n[control]\nkind = \"none\"", ANSWER);
    let unbroken = campaign();
    let length = length_of(&unbroken, "");
    let expected = unbroken.export();
    let (mut rng, mut kills) = (ChaCha8Rng::seed_from_u64(1), 0);
    while kills < 150 {
        let (lab, mut longest) = (campaign(), length / 10);
        while kill_within(&lab, "", longest, &mut rng) {
            kills += 1;
            // However busy the machine, some run gets to its end.
            longest = longest.mul_f64(1.1);
        }
        lab.assert_done_once_each(30);
        assert_eq!(lab.export(), expected);
    }
}

#[test]
fn tells_survive_50_kills() {
    let rows: String = (0..400).map(|x| format!("{x},{}\n", x % 7)).collect();
    let campaign = || {
        let lab = Lab::maximizing("[variables]\nx = { min = 0, max = 1000 }\n[budget]\nbatch = 4");
        lab.write("results.csv", format!("x,yield\n{rows}"));
        lab
    };
    let unbroken = campaign();
    let length = length_of(&unbroken, "tell results.csv");
    let expected = unbroken.export();
    let (mut rng, mut kills) = (ChaCha8Rng::seed_from_u64(2), 0);
    while kills < 50 {
        let lab = campaign();
        if kill_within(&lab, "tell results.csv", length, &mut rng) {
            kills += 1;
            assert!(matches!(lab.counts(["done"]), [0 | 400]));
            lab.run("tell results.csv").succeeds();
            assert_eq!(lab.export(), expected);
        }
    }
}
