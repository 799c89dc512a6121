//! Fits the constants of the default model to measured tables, by an evolution strategy.
//!
//! Each campaign replays a table with its own random change of every constant, and its mirror image.
//! The constants move toward the changes that needed fewer evaluations. The sources are split in two
//! halves, which are fitted apart and each judged on the other; their mean is printed last.
//!
//! `cargo run --release --example priors -- tables.toml DATA`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use clap::Parser;
use experiments::Result;
use ga::Recipe;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;
use runner::config::Settings;
use runner::control::{Evidence, Observation, Request, Search, Strategy};
use serde_json::{Value, json};

/// The rows that a campaign may pick from, its batches, and their size.
const RACE: (usize, usize, usize) = (400, 12, 4);
/// It looks for a row among each of these shares of the best.
const TOP: [f64; 4] = [0.08, 0.04, 0.02, 0.01];
/// These constants change by steps of this size. All others change by factors of e^0.5.
const STEPS: [(&str, f64); 5] =
    [("synergy", 0.5), ("edge_loss", 0.7), ("root_odds", 2.5), ("stretch", 1.5), ("wariness", 0.4)];

type Constants = BTreeMap<String, f64>;

#[derive(Parser)]
struct Arguments {
    /// By file: its `goal`, the ends of its `mixture`, its `tasks` and its `cheap` column.
    tables: PathBuf,
    /// The folder of those files.
    data: PathBuf,
    #[arg(long, default_value_t = 8)]
    rounds: u64,
    /// Campaigns on each table, in each round and in the judging.
    #[arg(long, default_value_t = 120)]
    seeds: u64,
    /// Changes to today's constants to start from, as JSON. With several and no rounds, each is only judged.
    #[arg(long, default_value = "{}")]
    from: Vec<String>,
    /// Deal each table's names anew among its components, so that they only look like elements.
    #[arg(long)]
    scramble: bool,
}

struct Table {
    name: String,
    /// Files whose names start alike are one source.
    source: String,
    settings: Settings,
    rows: Vec<(Recipe, f64)>,
}

fn read(data: &Path, file: &str, about: &Value) -> Result<Vec<Table>> {
    let mut reader = csv::Reader::from_path(data.join(format!("{file}.csv")))?;
    let titles = Vec::from_iter(reader.headers()?.iter().map(String::from));
    let all = reader.records().collect::<std::result::Result<Vec<_>, _>>()?;
    let inputs = Vec::from_iter(
        (0..titles.len() - 1).filter(|&at| titles[at] != "task" && about["cheap"][0] != titles[at]),
    );
    let place = |end: usize| titles.iter().position(|title| about["mixture"][end] == *title);
    let is_part = |at: &usize| {
        about["mixture"] == "all"
            || place(0).zip(place(1)).is_some_and(|(a, b)| (a..=b).contains(at))
    };
    let (parts, variables): (Vec<usize>, Vec<usize>) = inputs.into_iter().partition(is_part);
    let of_task = |task: &Value| -> Result<Table> {
        let records =
            Vec::from_iter(all.iter().filter(|record| task.is_null() || *task == record[0]));
        let number = |record: &csv::StringRecord, at: usize| {
            (record[at].parse::<f64>().unwrap_or(f64::NAN) * 1e6).round() / 1e6
        };
        let mut config = json!({ "objectives": { "y": { "goal": about["goal"].as_str().unwrap_or("maximize") } } });
        for &at in &variables {
            let is_label = records.iter().any(|record| number(record, at).is_nan());
            let text = |record: &&csv::StringRecord| {
                if is_label { record[at].to_owned() } else { number(record, at).to_string() }
            };
            config["variables"][&titles[at]][if is_label { "choices" } else { "values" }] =
                json!(std::collections::BTreeSet::from_iter(records.iter().map(text)));
        }
        if !parts.is_empty() {
            let sums = records.iter().map(|record| {
                (parts.iter().map(|&at| number(record, at)).sum::<f64>() * 1e6).round() / 1e6
            });
            let (names, total) = (
                Vec::from_iter(parts.iter().map(|&at| &titles[at])),
                runner::control::statistics::ends(sums),
            );
            config["mixtures"]["blend"] =
                json!({ "components": names, "total": total, "step": 1e-6 });
        }
        let settings = Settings::from_json(config, data)?;
        let row = |record: &&csv::StringRecord| {
            let cells = variables.iter().chain(&parts).zip(settings.space.columns());
            let row = cells.map(|(&at, column)| {
                column
                    .choices()
                    .iter()
                    .position(|it| *it == record[at])
                    .map_or(number(record, at), |it| it as f64)
            });
            Some((
                settings.space.recipe(&Vec::from_iter(row))?,
                record[titles.len() - 1].parse().ok()?,
            ))
        };
        let (rows, name) = (
            Vec::from_iter(BTreeMap::from_iter(records.iter().filter_map(row))),
            file.rsplit('/').next().unwrap_or(file),
        );
        Ok(Table {
            name: name.into(),
            source: name.split('_').next().unwrap_or(name).into(),
            settings,
            rows,
        })
    };
    about["tasks"]
        .as_array()
        .map_or(&[Value::Null][..], Vec::as_slice)
        .iter()
        .map(of_task)
        .collect()
}

/// The evaluations to each target, as a share of what random picking needs.
fn cost(table: &Table, constants: &Constants, seed: u64, scramble: bool) -> f64 {
    let (rng, settings) = (&mut ChaCha8Rng::seed_from_u64(seed), &table.settings);
    let rows = BTreeMap::from_iter(
        table.rows.choose_multiple(rng, RACE.0.min(table.rows.len() * 4 / 5)).cloned(),
    );
    let gain = |y: f64| settings.objectives[0].gain(y).unwrap_or(y);
    let mut gains = Vec::from_iter(rows.values().map(|&y| gain(y)));
    gains.sort_by(|a, b| b.total_cmp(a));
    let mut strategy = Strategy {
        prior: serde_json::from_value(json!(constants)).expect("it has every constant"),
        ..Strategy::default()
    };
    strategy.control.chemistry = constants["descriptor_weight"] > 0.0;
    strategy.prior.descriptor_weight = strategy.prior.descriptor_weight.max(0.01);
    let (menu, mut evidence) = (
        Vec::from_iter(rows.keys().cloned()),
        Evidence { columns: settings.space.columns().to_vec(), ..Evidence::default() },
    );
    for at in (settings.space.spec().variables.len()..evidence.columns.len()).filter(|_| scramble) {
        let other = rng.random_range(at..evidence.columns.len());
        (evidence.columns[at].name, evidence.columns[other].name) =
            (evidence.columns[other].name.clone(), evidence.columns[at].name.clone());
    }
    let (goods, mut found) =
        (TOP.map(|share| (share * gains.len() as f64).ceil() as usize), Vec::new());
    for batch in 1..=RACE.1.min(rows.len() / (2 * RACE.2)) {
        let search = Search {
            space: &settings.space,
            objectives: &settings.objectives,
            strategy: &strategy,
            evidence: &evidence,
            seed,
        };
        let request = Request {
            blocks: vec![RACE.2],
            menu: Some(&menu),
            round: batch as u64,
            ..Request::default()
        };
        let picks = search.propose(&request).expect("the table has rows left").blocks.concat();
        found.push(picks.iter().map(|it| gain(rows[it])).fold(f64::MIN, f64::max));
        let result = |it: &Recipe| Observation {
            row: settings.space.row(it),
            outcomes: vec![rows[it]],
            batch,
            ..Observation::default()
        };
        evidence.results.extend(picks.iter().map(result));
        if found[batch - 1] >= gains[goods[3] - 1] {
            break;
        }
    }
    let by_chance = |rows: usize, good: usize| (rows + 1) as f64 / (good + 1) as f64 + 1.5;
    let share = |good: usize| {
        let (spent, hit) =
            (evidence.results.len(), found.iter().position(|&it| it >= gains[good - 1]));
        hit.map_or(spent as f64 + by_chance(rows.len() - spent, good), |batch| {
            (RACE.2 * (batch + 1)) as f64
        }) / by_chance(rows.len(), good)
    };
    goods.map(share).iter().sum::<f64>() / TOP.len() as f64
}

fn moved(constants: &Constants, steps: &[f64], factor: f64) -> Constants {
    let one =
        |((name, value), step): ((&String, &f64), &f64)| match STEPS.iter().find(|it| it.0 == name)
        {
            Some((_, size)) => (name.clone(), value + size * step * factor),
            None => (name.clone(), value * (0.5 * step * factor).exp()),
        };
    constants.iter().zip(steps).map(one).collect()
}

/// One round. A step is shrunk by its standard error, so that a constant that does not matter stays.
fn improve(tables: &[&Table], constants: &Constants, seeds: std::ops::Range<u64>) -> Constants {
    let trial = |(place, seed): (usize, u64)| {
        let mut rng = ChaCha8Rng::seed_from_u64(seed << 8 | place as u64);
        let signs = Vec::from_iter(constants.iter().map(|_| if rng.random() { 1.0 } else { -1.0 }));
        let [up, down] = [1.0, -1.0]
            .map(|side| cost(tables[place], &moved(constants, &signs, side), seed, false));
        (signs, down - up)
    };
    let jobs = Vec::from_iter(
        seeds.step_by(2).flat_map(|seed| (0..tables.len()).map(move |place| (place, seed))),
    );
    let trials: Vec<_> = jobs.into_par_iter().map(trial).collect();
    let error = trials.iter().map(|it| it.1 * it.1).sum::<f64>().sqrt();
    let step = |at: usize| {
        let z = trials.iter().map(|(signs, saving)| signs[at] * saving).sum::<f64>() / error;
        (0.3 * z.powi(3) / (z * z + 1.5)).clamp(-1.0, 1.0)
    };
    moved(constants, &Vec::from_iter((0..constants.len()).map(step)), 1.0)
}

fn judge(tables: &[&Table], constants: &Constants, arguments: &Arguments) -> f64 {
    let of = |table: &&Table| {
        let costs = (0..arguments.seeds)
            .into_par_iter()
            .map(|seed| cost(table, constants, (1 << 40) + seed, arguments.scramble));
        let mean = costs.collect::<Vec<_>>().iter().sum::<f64>() / arguments.seeds as f64;
        print!("{:.9} {mean:.2}, ", table.name);
        mean
    };
    tables.iter().map(of).sum::<f64>() / tables.len() as f64
}

fn main() -> Result {
    let arguments = Arguments::parse();
    let files: BTreeMap<String, Value> =
        toml::from_str(&std::fs::read_to_string(&arguments.tables)?)?;
    let tables = files
        .iter()
        .map(|(file, about)| read(&arguments.data, file, about))
        .collect::<Result<Vec<_>>>()?;
    let tables = Vec::from_iter(tables.iter().flatten());
    let sources =
        Vec::from_iter(std::collections::BTreeSet::from_iter(tables.iter().map(|it| &it.source)));
    let halves = [0, 1].map(|half| {
        Vec::from_iter(
            tables
                .iter()
                .copied()
                .filter(|it| sources.binary_search(&&it.source).is_ok_and(|at| at % 2 == half)),
        )
    });
    for from in &arguments.from {
        let mut start: Constants = serde_json::from_value(json!(surrogate::Prior::default()))?;
        start.extend(serde_json::from_str::<Constants>(from)?);
        if arguments.rounds == 0 {
            println!("\n{from}: {:.3}", judge(&tables, &start, &arguments));
            continue;
        }
        let round = |half: &[&Table], at: Constants, round: u64| {
            improve(half, &at, round * arguments.seeds..(round + 1) * arguments.seeds)
        };
        let fitted = halves.each_ref().map(|half| {
            (0..arguments.rounds).fold(start.clone(), |at, number| round(half, at, number))
        });
        for name in start.keys() {
            let (a, b) = (fitted[0][name], fitted[1][name]);
            let mean =
                if STEPS.iter().any(|it| it.0 == name) { 0.5 * (a + b) } else { (a * b).sqrt() };
            println!(
                "{name}: {mean:.3}, // from {:.3}; the halves give {a:.3} and {b:.3}",
                start[name]
            );
        }
        for (half, constants) in halves.iter().rev().zip(&fitted) {
            println!(
                "\nOn the other half: {:.3} before, {:.3} after",
                judge(half, &start, &arguments),
                judge(half, constants, &arguments)
            );
        }
    }
    Ok(())
}
