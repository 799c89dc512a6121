//! Counts the real evaluations that a strategy needs, on many problems and seeds, in one process.
//!
//! `cargo run --release --example race -- --seeds 100 [PROBLEM…] [--settings FILE]`
//!
//! A target is reached when the regret has fallen to some share of that of the best in 20 random
//! recipes. Cost is the mean number of evaluations to get there, in whole batches, with a miss as
//! twice the budget; a problem's cost is the geometric mean over the targets.

mod catalysts;
mod functions;
mod problem;

use std::path::PathBuf;
use std::time::Instant;

use clap::Parser;
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use rayon::prelude::*;
use runner::control::{
    ControlSettings, Evidence, Goal, Objective, Observation, Request, Search, Strategy,
};

use self::problem::{Instance, Problem, Random};

const TARGETS: [f64; 4] = [0.5, 0.25, 0.12, 0.05];
/// Seeds take turns on this many random instances of each problem.
const INSTANCES: u64 = 8;

#[derive(Parser)]
struct Arguments {
    /// The problems whose names hold one of these words; all by default.
    problems: Vec<String>,
    #[arg(long, default_value_t = 40)]
    seeds: u64,
    #[arg(long, default_value_t = 0)]
    first_seed: u64,
    /// Race the problems that are kept out of tuning.
    #[arg(long)]
    held_out: bool,
    /// A TOML file with `[control]`, `[surrogate]` or `[ga]`.
    #[arg(long)]
    settings: Option<PathBuf>,
}

#[derive(Default, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Tables {
    control: ControlSettings,
    surrogate: surrogate::SurrogateSettings,
    ga: ga::GaSettings,
}

type Spent = [usize; TARGETS.len()];

fn campaign(problem: &Problem, instance: &Instance, strategy: &Strategy, seed: u64) -> Spent {
    let (space, mut rng) = (&instance.space, Random::seed_from_u64(seed));
    let objectives = &[Objective {
        name: "y".into(),
        goal: Some(Goal::Maximize),
        at_least: None,
        at_most: None,
    }];
    let mut evidence = Evidence { columns: space.columns().to_vec(), ..Evidence::default() };
    let mut spent = [2 * problem.budget; TARGETS.len()];
    for batch in 1..=problem.budget / problem.batch {
        let used = batch * problem.batch;
        let request =
            Request { blocks: vec![problem.batch], round: batch as u64, ..Request::default() };
        let search = Search { space, objectives, strategy, evidence: &evidence, seed };
        for recipe in &search.propose(&request).expect("the problem has recipes").blocks[0] {
            let row = space.row(recipe);
            let truth = (instance.response)(&row);
            for (spent, _) in
                spent.iter_mut().zip(TARGETS).filter(|(_, share)| instance.regret(truth) <= *share)
            {
                *spent = used.min(*spent);
            }
            let measured = truth + problem.noise * rng.sample::<f64, _>(StandardNormal);
            evidence.results.push(Observation {
                outside: false,
                row,
                outcomes: vec![measured],
                failed: false,
                batch,
            });
        }
        if spent.iter().all(|&spent| spent <= used) {
            break;
        }
    }
    spent
}

fn log_cost(campaigns: &[&Spent]) -> f64 {
    let mean = |target: usize| {
        campaigns.iter().map(|spent| spent[target] as f64).sum::<f64>() / campaigns.len() as f64
    };
    (0..TARGETS.len()).map(|target| mean(target).ln()).sum::<f64>() / TARGETS.len() as f64
}

/// The log cost and its variance, by the jackknife.
fn estimate(campaigns: &[Spent]) -> (f64, f64) {
    let all: Vec<&Spent> = campaigns.iter().collect();
    let without = |index: usize| log_cost(&[&all[..index], &all[index + 1..]].concat());
    let estimates = nalgebra::DVector::from_iterator(all.len(), (0..all.len()).map(without));
    (log_cost(&all), estimates.variance() * (all.len() - 1) as f64)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let arguments = Arguments::parse();
    let text = arguments.settings.map(std::fs::read_to_string).transpose()?;
    let Tables { control, surrogate, ga } = toml::from_str(&text.unwrap_or_default())?;
    let strategy = Strategy { control, surrogate, ga };
    let named = |name: &str| {
        arguments.problems.is_empty() || arguments.problems.iter().any(|word| name.contains(word))
    };
    let mut problems = [functions::all(), catalysts::all()].concat();
    problems.retain(|problem| problem.held_out == arguments.held_out && named(problem.name));

    let (mut sum, mut sum_variance) = (0.0, 0.0);
    for problem in &problems {
        let started = Instant::now();
        let instances: Vec<_> =
            (0..INSTANCES).into_par_iter().map(|number| problem.instance(number)).collect();
        let seeds = (arguments.first_seed..arguments.first_seed + arguments.seeds).into_par_iter();
        let run =
            |seed| campaign(problem, &instances[(seed % INSTANCES) as usize], &strategy, seed);
        let (cost, variance) = estimate(&seeds.map(run).collect::<Vec<_>>());
        let (error, seconds) = (100.0 * variance.sqrt(), started.elapsed().as_secs_f64());
        println!("{:<16} {:6.1} ± {error:2.0} %  {seconds:5.1} s", problem.name, cost.exp());
        (sum, sum_variance) = (sum + cost, sum_variance + variance);
    }
    let count = problems.len() as f64;
    println!(
        "{:<16} {:6.1} ± {:2.0} %",
        "geometric mean",
        (sum / count).exp(),
        100.0 * sum_variance.sqrt() / count
    );
    Ok(())
}
