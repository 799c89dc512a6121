//! Recording and opening 100,000 results of 50 columns, beside a generic JSON parse of the same file.

use criterion::{Criterion, criterion_group, criterion_main};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use runner::campaign::{Answer, Campaign, Entry};
use runner::config::Settings;
use serde_json::json;

const RESULTS: u64 = 100_000;
const COMPONENTS: usize = 48;

fn settings(home: &std::path::Path) -> Settings {
    let components: Vec<_> = (0..COMPONENTS).map(|number| format!("c{number}")).collect();
    let file = json!({
        "objectives": { "yield": { "goal": "maximize" } },
        "variables": { "support": { "choices": ["Al2O3", "SiO2"] }, "T": { "min": 300, "max": 800 } },
        "mixtures": { "metals": { "components": components, "step": 0.01 } },
    });
    Settings::from_json(file, home).unwrap()
}

fn tell() -> Entry {
    let mut rng = ChaCha8Rng::seed_from_u64(0);
    let answer = |id| {
        let mut row = vec![rng.random_range(0..2).into(), rng.random_range(300..800).into()];
        row.resize(2 + COMPONENTS, 0.0);
        (0..4).for_each(|_| row[2 + rng.random_range(0..COMPONENTS)] += 0.25);
        Answer {
            id,
            row: Some(row.into()),
            outcomes: vec![rng.random()].into(),
            ..Answer::default()
        }
    };
    Entry::Told { source: "results.csv".into(), answers: (1..=RESULTS).map(answer).collect() }
}

fn journal(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("journal");
    group.sample_size(10);
    let record = |(folder, entry): (tempfile::TempDir, Entry)| {
        let mut campaign = Campaign::open(settings(folder.path())).unwrap();
        campaign.record(entry).unwrap();
        (folder, campaign)
    };
    let fresh = || (tempfile::tempdir().unwrap(), tell());
    group.bench_function("record", |bencher| {
        bencher.iter_batched(fresh, record, criterion::BatchSize::PerIteration)
    });

    let (_folder, campaign) = record(fresh());
    let settings = campaign.settings();
    group.bench_function("open", |bencher| {
        bencher.iter(|| Campaign::read(settings.clone()).unwrap())
    });
    group.bench_function("status", |bencher| bencher.iter(|| campaign.summary().to_string()));
    group.bench_function("generic parse", |bencher| {
        bencher.iter(|| {
            let text = std::fs::read_to_string(settings.state.join("journal.jsonl")).unwrap();
            text.lines()
                .map(|line| serde_json::from_str(line).unwrap())
                .collect::<Vec<serde_json::Value>>()
        })
    });
}

criterion_group!(benches, journal);
criterion_main!(benches);
