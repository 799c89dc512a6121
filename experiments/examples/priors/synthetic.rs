//! Made-up families, whose tasks agree in known ways. Each task is a hill over four numbers, times
//! the effect of one of six labels, on a scale of its own.

use std::collections::BTreeMap;
use std::path::Path;

use experiments::Result;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use runner::config::Settings;
use runner::control::Source;
use serde_json::json;

use crate::tables::{Table, observed};

/// A name, how far a task's optimum may lie from its family's, and whether the sources' spaces only
/// overlap ours: they then lack one number and two labels, and another number's range is half ours.
const KINDS: [(&str, f64, bool); 3] =
    [("shifted", 0.15, false), ("distant", 0.4, false), ("overlap", 0.15, true)];
const FAMILIES: u64 = 3;
const SOURCES: usize = 12;

#[derive(Clone)]
struct Task {
    optimum: [f64; 4],
    effects: [f64; 6],
    scale: f64,
}

impl Task {
    fn sibling(&self, shift: f64, rng: &mut impl Rng) -> Self {
        Self {
            optimum: self.optimum.map(|it| it + rng.random_range(-shift..shift)),
            effects: self.effects.map(|it| it * rng.random_range(-shift..shift).exp()),
            scale: rng.random_range(1.0..100.0),
        }
    }

    /// A row is the label, then the numbers.
    fn measure(&self, row: &[f64], rng: &mut impl Rng) -> f64 {
        let square: f64 = self.optimum.iter().zip(&row[1..]).map(|(a, b)| (a - b).powi(2)).sum();
        self.scale
            * (self.effects[row[0] as usize] * (-2.0 * square).exp()
                + rng.random_range(-0.05..0.05))
    }
}

fn family((name, shift, overlaps): (&str, f64, bool), seed: u64) -> Result<Table> {
    let number = json!({ "min": 0, "max": 1, "step": 0.01 });
    let labels = json!({ "choices": ["l1", "l2", "l3", "l4", "l5", "l6"] });
    let variables = json!({ "label": labels, "a": number, "b": number, "c": number, "d": number });
    let config = json!({ "objectives": { "y": { "goal": "maximize" } }, "variables": variables });
    let settings = Settings::from_json(config, Path::new("."))?;
    let (space, rng) = (&settings.space, &mut ChaCha8Rng::seed_from_u64(seed));
    let common = Task {
        optimum: rng.random(),
        effects: rng.random::<[f64; 6]>().map(|it| 0.3 + it),
        scale: 1.0,
    };
    let draw = |labels: u8, rng: &mut ChaCha8Rng| {
        let mut row = Vec::from_iter((0..5).map(|_| f64::from(rng.random_range(0..=100)) / 100.0));
        row[0] = f64::from(rng.random_range(0..labels));
        row
    };
    let ours = common.sibling(shift, rng);
    let rows = BTreeMap::from_iter((0..500).filter_map(|_| {
        let row = draw(6, rng);
        Some((space.recipe(&row)?, ours.measure(&row, rng)))
    }));
    let others = (0..SOURCES).map(|number| {
        let task = common.sibling(shift, rng);
        let results = (0..150).map(|_| {
            let mut row = draw(if overlaps { 4 } else { 6 }, rng);
            row[1] += if overlaps { 0.5 } else { 0.0 };
            let y = task.measure(&row, rng);
            row[4] = if overlaps { f64::NAN } else { row[4] };
            observed(row, y)
        });
        Source::new(number.to_string(), false, results.collect())
    });
    let (others, rows) = (others.collect(), rows.into_iter().collect());
    Ok(Table { source: name.into(), settings, rows, others })
}

pub fn families() -> Result<Vec<Table>> {
    let all = KINDS.into_iter().flat_map(|kind| (0..FAMILIES).map(move |_| kind));
    all.zip(0..).map(|(kind, seed)| family(kind, seed)).collect()
}
