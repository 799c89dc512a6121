//! A result outside today's space teaches the model, and does nothing else.

use crate::lab::Lab;

const SPACE: &str = "[mixtures.m]\ncomponents = [\"a\", \"b\", \"c\"]\ntotal = 20\nstep = 1\n\
                     [constraints]\ncap = \"c <= 10\"\n[budget]\ntarget = 9\npatience = 2\nbatch = 2\n";

#[test]
fn it_is_not_the_best_and_ends_no_campaign() {
    let lab = Lab::maximizing(SPACE);
    lab.tell("a,b,c,yield\n12,5,3,4\n3,14,3,3\n7,4,9,2\n4,9,7,5\n15,8,12,9.5\n").succeeds();
    assert_eq!(lab.status()["best"][0]["yield"], 5.0);
    lab.run("status").succeeds().prints("Outside today's space, and so not counted");
    assert!(lab.export()[4].text("outside the space").contains("rule `cap`"));
    lab.run("tell all.csv").succeeds().prints("Nothing new");
    for gain in [6.0, 7.0, 8.0] {
        let batch = lab.ask("");
        assert_eq!(batch.len(), 2);
        lab.answer(&batch, |_| gain);
    }
    assert!(lab.status()["stopped"].is_null());
}

#[test]
fn it_sets_no_bar_for_the_search() {
    let lab = Lab::maximizing("[variables]\nx = { min = 0, max = 20 }\nz = { min = 0, max = 1 }");
    let row = |n: i32| {
        let (x, z) = (f64::from(n % 6) * 2.0, f64::from(n / 6) / 4.0);
        format!("{x},{z},{}\n", 60.0 - (x - 3.0).powi(2) - 40.0 * (z - 0.6).powi(2))
    };
    lab.tell(&format!("x,z,yield\n{}20,0.5,150\n", (0..30).map(row).collect::<String>()))
        .succeeds();
    lab.edit("max = 20", "max = 10");
    let first = &lab.ask("--count 1")[0];
    assert!((first.number("x") - 3.0).abs() < 1.5, "{first:?}");
}

#[test]
fn shares_that_miss_their_total_by_rounding_are_inside() {
    let lab = Lab::maximizing("[mixtures.m]\ncomponents = [\"a\", \"b\", \"c\"]");
    lab.tell("a,b,c,yield\n0.333,0.333,0.333,5\n0.5,0.5,0,1\n0.33,0.33,0.3,9\n").succeeds();
    assert_eq!(lab.status()["best"][0]["yield"], 5.0);
    assert!((lab.ask("--repeat 1 --count 1")[0].number("a") - 1.0 / 3.0).abs() < 1e-6);
}
