//! A Rust closure as the oracle: `cargo run --example closure_oracle`.

use std::sync::atomic::AtomicBool;

use runner::campaign::Campaign;
use runner::config::Settings;
use runner::oracle::{Fault, Oracle};
use runner::run::{Event, run};
use serde_json::json;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let file = json!({
        "name": "closure",
        "objectives": { "yield": { "goal": "maximize" } },
        "variables": {
            "temperature": { "min": 300, "max": 700, "step": 5 },
            "pressure": { "min": 1, "max": 50, "scale": "log" },
        },
        "budget": { "batch": 6, "evaluations": 36 },
    });
    let home = tempfile::tempdir()?;
    let settings = Settings::from_json(file, home.path())?;

    let oracle = Oracle::function("toy reactor", &settings, |task| {
        let (temperature, pressure) = (task.row[0], task.row[1]);
        if temperature > 620.0 {
            return Err(Fault::Failed("the catalyst sinters".into()));
        }
        let miss = ((temperature - 540.0) / 120.0).powi(2) + (pressure / 12.0).ln().powi(2) / 4.0;
        Ok(vec![100.0 * (-miss).exp()])
    });

    let mut campaign = Campaign::open(settings)?;
    run(&mut campaign, oracle, &AtomicBool::new(false), |event| {
        if let Event::Batch { number, campaign, .. } = event
            && let Some(best) = campaign.best().first()
        {
            println!("batch {number}: {:.2} at {:?}", best.means[0], best.row);
        }
    })?;
    println!("{}", campaign.summary());
    Ok(())
}
