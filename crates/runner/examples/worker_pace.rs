//! What a run adds to the time of local commands: `cargo run --release --example worker_pace`.

use std::process::{Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use runner::campaign::Campaign;
use runner::config::Settings;
use runner::oracle::Oracle;
use runner::run::run;
use serde_json::{Value, json};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const QUICK_EVALUATIONS: u32 = 500;
const WORKERS: u32 = 4;

fn main() -> Result<()> {
    overhead()?;
    for asynchronous in [false, true] {
        occupancy(asynchronous)?;
    }
    Ok(())
}

/// A command that does nothing, through runner and started directly.
fn overhead() -> Result<()> {
    let (through_runner, _) = timed_run(json!({
        "objectives": { "y": { "goal": "maximize" } },
        "variables": { "x": { "min": 0, "max": 1 } },
        "budget": { "batch": 100, "evaluations": QUICK_EVALUATIONS },
        "control": { "kind": "none" },
        "oracle": { "command": ["echo", "{x}"], "answer": "number" },
    }))?;
    let began = Instant::now();
    for _ in 0..QUICK_EVALUATIONS {
        Command::new("echo").arg("0.5").stdout(Stdio::null()).status()?;
    }
    let each = |seconds: f64| 1e3 * seconds / f64::from(QUICK_EVALUATIONS);
    let (ours, bare) = (each(through_runner), each(began.elapsed().as_secs_f64()));
    println!(
        "an evaluation takes {ours:.2} ms, the bare command {bare:.2} ms: {:.2} ms of overhead",
        ours - bare
    );
    Ok(())
}

/// Commands sleep for 0.3 to 3 seconds, by the last digit of their recipe, and report how long.
fn occupancy(asynchronous: bool) -> Result<()> {
    let script = r#"
        tenths=$((3 * ($1 % 10 + 1))); seconds=$((tenths / 10)).$((tenths % 10))
        sleep $seconds
        echo "{\"y\": $(($1 * (9000 - $1) + $2 * (5000 - $2)))}"; echo $seconds >>"$0/slept""#;
    let (seconds, home) = timed_run(json!({
        "objectives": { "y": { "goal": "maximize" } },
        "variables": {
            "a": { "min": 0, "max": 10_000, "step": 1 },
            "b": { "min": 0, "max": 10_000, "step": 1 },
        },
        "budget": { "batch": WORKERS, "evaluations": 100 },
        "oracle": {
            "command": ["sh", "-c", script, "{home}", "{a}", "{b}"],
            "workers": WORKERS,
            "asynchronous": asynchronous,
        },
    }))?;
    let slept = std::fs::read_to_string(home.path().join("slept"))?;
    let busy: f64 = slept.lines().map(str::parse::<f64>).sum::<std::result::Result<_, _>>()?;
    let percent = 100.0 * busy / (f64::from(WORKERS) * seconds);
    println!(
        "asynchronous = {asynchronous}: {WORKERS} workers are busy {percent:.1} % of {seconds:.0} s"
    );
    Ok(())
}

/// The seconds that a campaign takes, and its folder.
fn timed_run(file: Value) -> Result<(f64, tempfile::TempDir)> {
    let home = tempfile::tempdir()?;
    let settings = Settings::from_json(file, home.path())?;
    let oracle = Oracle::of(&settings)?.ok_or("no oracle")?;
    let began = Instant::now();
    run(&mut Campaign::open(settings)?, oracle, &AtomicBool::new(false), |_| {})?;
    Ok((began.elapsed().as_secs_f64(), home))
}
