//! A closure as the oracle.

use std::sync::atomic::{AtomicBool, Ordering};

use runner::campaign::{Campaign, Status};
use runner::config::Settings;
use runner::oracle::{Fault, Oracle};
use runner::run::{End, run};
use serde_json::json;

#[test]
fn a_closure_can_fail_a_recipe_abort_the_run_and_stop_it() {
    let home = tempfile::tempdir().unwrap();
    let file = json!({
        "objectives": { "y": { "goal": "minimize" } },
        "variables": { "x": { "min": 0, "max": 1 } },
        "budget": { "batch": 6, "evaluations": 6 },
    });
    let settings = Settings::from_json(file, home.path()).unwrap();
    let mut campaign = Campaign::open(settings.clone()).unwrap();
    let counts = |campaign: &Campaign| {
        [Status::Done, Status::Failed, Status::Error, Status::Pending]
            .map(|status| campaign.history().with_status(status).count())
    };
    let stop = AtomicBool::new(false);

    let mut answers = [
        Ok(vec![1.0]),
        Ok(vec![f64::NAN]),
        Err(Fault::Failed("melts".into())),
        Err(Fault::Error("no licence".into())),
        Err(Fault::Abort("a bug".into())),
    ]
    .into_iter();
    let oracle = Oracle::function("model", &settings, |_| answers.next().unwrap());
    assert_eq!(run(&mut campaign, oracle, &stop, |_| {}).unwrap_err().to_string(), "a bug");
    assert_eq!(counts(&campaign), [1, 2, 1, 2]);

    let stranger = Oracle::function("another model", &settings, |_| unreachable!());
    assert_eq!(run(&mut campaign, stranger, &stop, |_| {}).unwrap_err().exit_code(), 2);

    let oracle = Oracle::function("model", &settings, |task| {
        stop.store(true, Ordering::Relaxed);
        Ok(vec![task.params["x"].as_f64().unwrap()])
    });
    assert!(matches!(run(&mut campaign, oracle, &stop, |_| {}), Ok(End::Interrupted)));
    assert_eq!(counts(&campaign), [2, 2, 0, 2]);
}

#[test]
fn the_model_of_a_closures_results_can_be_read_without_the_closure() {
    let home = tempfile::tempdir().unwrap();
    let file = json!({
        "objectives": { "y": { "goal": "minimize" } },
        "variables": { "x": { "min": 0, "max": 1 } },
        "budget": { "evaluations": 5 },
    });
    let settings = Settings::from_json(file, home.path()).unwrap();
    let oracle = Oracle::function("model", &settings, |task| Ok(task.row.clone()));
    let mut campaign = Campaign::open(settings.clone()).unwrap();
    run(&mut campaign, oracle, &AtomicBool::new(false), |_| {}).unwrap();

    let fitted = runner::analysis::model(&Campaign::read(settings).unwrap()).unwrap();
    assert_eq!(fitted.models[0].results.len(), 5);
}
