//! Fits the constants of the default model, or those of related work, by an evolution strategy.
//!
//! Each campaign replays a table with its own random change of every constant, and its mirror
//! image. The constants move toward the changes that needed fewer evaluations. The sources are
//! split in two halves, which are fitted apart and each judged on the other; their mean is printed
//! too.
//!
//! `cargo run --release --example priors -- tables.toml DATA`

mod replay;
mod synthetic;
mod tables;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::path::PathBuf;

use clap::Parser;
use experiments::Result;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use replay::{Deal, League};
use runner::control::statistics::mean;
use runner::control::{Strategy, Trust};
use serde_json::{Value, json};
use surrogate::Prior;
use tables::Table;

/// These constants change by steps of this size. All others change by factors of e^0.5.
const STEPS: &[(&str, f64)] = &[
    ("synergy", 0.5),
    ("edge_loss", 0.7),
    ("root_odds", 2.5),
    ("stretch", 1.5),
    ("wariness", 0.4),
    ("emphasis", 0.3),
    ("recall", 0.2),
];
/// Campaigns are judged on seeds from here on, which no fit reaches.
const JUDGING: u64 = 1 << 40;

type Constants = BTreeMap<String, f64>;

#[derive(Parser)]
struct Arguments {
    /// By file: its `goal`, the ends of its `mixture`, its `tasks`, whether they are a `family`,
    /// and its `cheap` column.
    tables: PathBuf,
    /// The folder of those files.
    data: PathBuf,
    /// What the campaigns know. With related work, its constants are fitted, and only families
    /// play.
    #[arg(long, value_delimiter = ',', default_value = "cold")]
    leagues: Vec<League>,
    /// Add made-up families, with shifted optima and spaces that only overlap.
    #[arg(long)]
    synthetic: bool,
    #[arg(long, default_value_t = 8)]
    rounds: u64,
    /// Campaigns on each table and league, in each round and in the judging.
    #[arg(long, default_value_t = 120)]
    seeds: u64,
    /// Changes to today's constants to start from, as JSON. With several and no rounds, each is
    /// only judged.
    #[arg(long, default_value = "{}")]
    from: Vec<String>,
}

fn constants_of(value: Value) -> Constants {
    serde_json::from_value(value).expect("constants are numbers")
}

/// A `descriptor_weight` of 0 switches the periodic table off.
fn strategy(constants: &Constants) -> Strategy {
    let with = |defaults: Value| {
        let mut all = constants_of(defaults);
        all.extend(constants.clone());
        json!(all)
    };
    let mut strategy = Strategy {
        prior: serde_json::from_value(with(json!(Prior::default())))
            .expect("it has every constant"),
        trust: serde_json::from_value(with(json!(Trust::default())))
            .expect("it has every constant"),
        ..Strategy::default()
    };
    strategy.control.chemistry = strategy.prior.descriptor_weight > 0.0;
    strategy.prior.descriptor_weight = strategy.prior.descriptor_weight.max(0.01);
    strategy
}

fn step_of(name: &str) -> Option<f64> {
    STEPS.iter().find(|it| it.0 == name).map(|it| it.1)
}

fn moved(constants: &Constants, steps: &[f64], factor: f64) -> Constants {
    let one = |((name, value), step): ((&String, &f64), &f64)| match step_of(name) {
        Some(size) => (name.clone(), value + size * step * factor),
        None => (name.clone(), value * (0.5 * step * factor).exp()),
    };
    constants.iter().zip(steps).map(one).collect()
}

/// One round. A step is shrunk by its standard error, so that a constant that does not matter
/// stays.
fn improve(games: &[(&Table, League)], constants: &Constants, seeds: Range<u64>) -> Constants {
    let trial = |(place, seed): (usize, u64)| {
        let mut rng = ChaCha8Rng::seed_from_u64(seed << 8 | place as u64);
        let signs = Vec::from_iter(constants.iter().map(|_| if rng.random() { 1.0 } else { -1.0 }));
        let deal = Deal::new(games[place].0, games[place].1, seed);
        let [up, down] =
            [1.0, -1.0].map(|side| deal.cost(&strategy(&moved(constants, &signs, side))));
        (signs, down - up)
    };
    let jobs = seeds.step_by(2).flat_map(|seed| (0..games.len()).map(move |place| (place, seed)));
    let trials: Vec<_> = Vec::from_iter(jobs).into_par_iter().map(trial).collect();
    let error = trials.iter().map(|it| it.1 * it.1).sum::<f64>().sqrt();
    let step = |at: usize| {
        let z = trials.iter().map(|(signs, saving)| signs[at] * saving).sum::<f64>() / error;
        (0.3 * z.powi(3) / (z * z + 1.5)).clamp(-1.0, 1.0)
    };
    moved(constants, &Vec::from_iter((0..constants.len()).map(step)), 1.0)
}

/// Prints each rival's mean cost in each league, in all and by source. All play the same deals.
fn judge(tables: &[&Table], rivals: &[(&str, &Constants)], arguments: &Arguments) {
    let strategies = Vec::from_iter(rivals.iter().map(|it| strategy(it.1)));
    for &league in &arguments.leagues {
        let play = |(table, seed): (&&Table, u64)| {
            let deal = Deal::new(table, league, JUDGING + seed);
            (table.source.clone(), Vec::from_iter(strategies.iter().map(|it| deal.cost(it))))
        };
        let jobs =
            (0..arguments.seeds).flat_map(|seed| tables.iter().map(move |table| (table, seed)));
        let costs: Vec<_> = Vec::from_iter(jobs).into_par_iter().map(play).collect();
        for (at, (name, _)) in rivals.iter().enumerate() {
            let all = mean(costs.iter().map(|it| it.1[at]));
            let spread = mean(costs.iter().map(|it| (it.1[at] - it.1[0]).powi(2)));
            print!(
                "{league:?} {all:.3} (± {:.3} against the first):",
                (spread / costs.len() as f64).sqrt()
            );
            for source in BTreeSet::from_iter(tables.iter().map(|it| &it.source)) {
                let own = costs.iter().filter(|it| it.0 == *source);
                print!(" {source:.9} {:.2}", mean(own.map(|it| it.1[at])));
            }
            println!(" | {name}");
        }
    }
}

fn fit(tables: &[&Table], start: &Constants, arguments: &Arguments) {
    let sources = Vec::from_iter(BTreeSet::from_iter(tables.iter().map(|it| &it.source)));
    let half_of = |table: &Table| sources.partition_point(|it| **it < table.source) % 2;
    let halves =
        [0, 1].map(|half| Vec::from_iter(tables.iter().copied().filter(|it| half_of(it) == half)));
    let fitted = halves.each_ref().map(|half| {
        let games =
            half.iter().flat_map(|&table| arguments.leagues.iter().map(move |&it| (table, it)));
        let (games, seeds) = (Vec::from_iter(games), arguments.seeds);
        let round = |at, number: u64| improve(&games, &at, number * seeds..(number + 1) * seeds);
        (0..arguments.rounds).fold(start.clone(), round)
    });
    for (name, from) in start {
        let (a, b) = (fitted[0][name], fitted[1][name]);
        let both = if step_of(name).is_some() { 0.5 * (a + b) } else { (a * b).sqrt() };
        println!("{name}: {both:.3}, // from {from:.3}; the halves give {a:.3} and {b:.3}");
    }
    for (half, constants) in halves.iter().rev().zip(&fitted) {
        judge(half, &[("before", start), ("fitted to the other half", constants)], arguments);
    }
}

fn main() -> Result {
    let arguments = Arguments::parse();
    let files: BTreeMap<String, Value> =
        toml::from_str(&std::fs::read_to_string(&arguments.tables)?)?;
    let mut tables = if arguments.synthetic { synthetic::families()? } else { Vec::new() };
    for (file, about) in &files {
        tables.extend(tables::read(&arguments.data, file, about)?);
    }
    let has_sources = arguments.leagues.iter().any(|league| league.has_sources());
    let tables = Vec::from_iter(tables.iter().filter(|it| !has_sources || !it.others.is_empty()));
    let today =
        constants_of(if has_sources { json!(Trust::default()) } else { json!(Prior::default()) });
    let mut starts = Vec::new();
    for from in &arguments.from {
        let changes: Constants = serde_json::from_str(from)?;
        starts.push(Constants::from_iter(today.clone().into_iter().chain(changes)));
    }
    match arguments.rounds {
        0 => judge(
            &tables,
            &Vec::from_iter(arguments.from.iter().map(String::as_str).zip(&starts)),
            &arguments,
        ),
        _ => starts.iter().for_each(|start| fit(&tables, start, &arguments)),
    }
    Ok(())
}
