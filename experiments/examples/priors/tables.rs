//! Measured tables, read as problems whose every row is known.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use csv::StringRecord;
use experiments::Result;
use ga::Recipe;
use runner::config::Settings;
use runner::control::statistics::ends;
use runner::control::{Observation, Source};
use serde_json::{Value, json};

pub struct Table {
    /// Files whose names start alike are one source.
    pub source: String,
    pub settings: Settings,
    pub rows: Vec<(Recipe, f64)>,
    /// The other tasks of its family, whole.
    pub others: Vec<Arc<Source>>,
}

pub fn observed(row: Vec<f64>, y: f64) -> Observation {
    Observation { row, outcomes: vec![y], ..Observation::default() }
}

fn number(record: &StringRecord, at: usize) -> f64 {
    rounded(record[at].parse().unwrap_or(f64::NAN))
}

fn rounded(value: f64) -> f64 {
    (value * 1e6).round() / 1e6
}

/// A file, and the places of its inputs. The outcome is the last column.
struct File<'a> {
    about: &'a Value,
    titles: Vec<String>,
    records: Vec<StringRecord>,
    variables: Vec<usize>,
    parts: Vec<usize>,
}

impl File<'_> {
    fn of_task<'r>(&'r self, task: &'r Value) -> impl Iterator<Item = &'r StringRecord> {
        self.records.iter().filter(move |record| task.is_null() || *task == record[0])
    }

    fn config(&self, task: &Value) -> Value {
        let goal = self.about["goal"].as_str().unwrap_or("maximize");
        let mut config = json!({ "objectives": { "y": { "goal": goal } } });
        for &at in &self.variables {
            let labels = BTreeSet::from_iter(self.records.iter().map(|record| &record[at]));
            let values =
                BTreeSet::from_iter(self.of_task(task).map(|it| number(it, at).to_string()));
            config["variables"][&self.titles[at]] = match values.contains("NaN") {
                true => json!({ "choices": labels }),
                false => json!({ "values": values }),
            };
        }
        if !self.parts.is_empty() {
            let sum = |record| rounded(self.parts.iter().map(|&at| number(record, at)).sum());
            let names = Vec::from_iter(self.parts.iter().map(|&at| &self.titles[at]));
            let total = ends(self.of_task(task).map(sum));
            config["mixtures"]["blend"] =
                json!({ "components": names, "total": total, "step": 1e-6 });
        }
        config
    }

    fn results(&self, task: &Value, settings: &Settings) -> Vec<Observation> {
        let result = |record: &StringRecord| {
            let cell = |(&at, column): (&usize, &ga::Column)| {
                let choice = column.choices().iter().position(|it| *it == record[at]);
                choice.map_or(number(record, at), |it| it as f64)
            };
            let cells = self.variables.iter().chain(&self.parts).zip(settings.space.columns());
            Some(observed(cells.map(cell).collect(), record[self.titles.len() - 1].parse().ok()?))
        };
        self.of_task(task).filter_map(result).collect()
    }
}

/// A table for each task that `about` names.
pub fn read(data: &Path, path: &str, about: &Value) -> Result<Vec<Table>> {
    let mut reader = csv::Reader::from_path(data.join(format!("{path}.csv")))?;
    let titles = Vec::from_iter(reader.headers()?.iter().map(String::from));
    let records = reader.records().collect::<std::result::Result<Vec<_>, _>>()?;
    let is_input = |&at: &usize| titles[at] != "task" && about["cheap"][0] != titles[at];
    let place = |end: usize| titles.iter().position(|title| about["mixture"][end] == *title);
    let is_part = |at: &usize| {
        about["mixture"] == "all"
            || place(0).zip(place(1)).is_some_and(|(a, b)| (a..=b).contains(at))
    };
    let (parts, variables) = (0..titles.len() - 1).filter(is_input).partition(is_part);
    let file = File { about, titles, records, variables, parts };
    let name = path.rsplit('/').next().unwrap_or(path);
    let family = BTreeSet::from_iter(
        file.records.iter().map(|it| &it[0]).filter(|_| about["family"] == true),
    );
    let table = |task: &Value| {
        let settings = Settings::from_json(file.config(task), data)?;
        let row = |it: Observation| Some((settings.space.recipe(&it.row)?, it.outcomes[0]));
        let rows = BTreeMap::from_iter(file.results(task, &settings).into_iter().filter_map(row));
        let other =
            |&name: &&str| Source::new(name.into(), false, file.results(&name.into(), &settings));
        Ok(Table {
            source: name.split('_').next().unwrap_or(name).into(),
            rows: rows.into_iter().collect(),
            others: family.iter().filter(|other| task != **other).map(other).collect(),
            settings,
        })
    };
    about["tasks"].as_array().map_or(&[Value::Null][..], Vec::as_slice).iter().map(table).collect()
}
