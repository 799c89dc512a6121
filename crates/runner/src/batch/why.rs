//! Why each recipe is in a batch: what is predicted of it, and how it stands to what has been made.

use control::{Forecast, Objective};
use diagnostic::wording::{listed, rounded_beside};
use ga::{Column, Kind};
use rustc_hash::FxHashSet;
use sheet::{Cell, Style, Table};
use statrs::distribution::{ContinuousCDF, Normal};

use crate::analysis::Best;
use crate::campaign::{Campaign, Origin, Record, RowKey, Status};

/// A recipe is near another if its inputs differ by less than this in all, each as a share of its
/// range.
const NEAR: f64 = 1.0;

/// For each record: its id, the predictions, the chance of meeting the limits, and a reason.
pub fn why(campaign: &Campaign, records: &[Record]) -> Table {
    let (settings, history) = (campaign.settings(), campaign.history());
    let outcomes = &settings.outcomes;
    let swept = settings.conditions.sweep.as_ref().map(|sweep| sweep.0);
    let names =
        outcomes.iter().flat_map(|it| [format!("{}_mean", it.name), format!("{}_sd", it.name)]);
    let lead = ["id".into()].into_iter().chain(swept.map(|at| history.columns()[at].name.clone()));
    let mut table = Table::new(
        lead.chain(names)
            .chain(["chance".into(), "reason".into()])
            .map(|name| (name, Style::Plain)),
    );
    let conditions = campaign.conditions();
    let made = Vec::from_iter(history.with_status(Status::Done));
    let mut rows = Vec::from_iter(records.iter().map(|record| record.row.clone()));
    if let Some(column) = settings.conditions.fidelity {
        rows.iter_mut().for_each(|row| row[column] = 0.0);
    }
    let models =
        campaign.models().ok().filter(|_| made.iter().filter(|it| it.is_result()).count() >= 4);
    // A row is shown as it is measured, and judged as a whole recipe.
    let [points, wholes] = [control::Models::predict, control::Models::predict_recipes]
        .map(|predict| models.map_or(vec![None; outcomes.len()], |models| predict(models, &rows)));
    let story = Story::new(campaign, &made, &conditions);
    for (at, record) in records.iter().enumerate() {
        let mut cells: Vec<Cell> = vec![history.label_of(record).into()];
        cells.extend(swept.map(|column| Cell::from(record.row[column])));
        for forecast in &points {
            let digits = |value: f64, sd: f64| {
                rounded_beside(value, 0.1 * sd).parse().map_or(Cell::Empty, Cell::Number)
            };
            cells.extend(forecast.as_ref().map_or([Cell::Empty, Cell::Empty], |it| {
                [digits(it.mean[at], it.sd[at]), digits(it.sd[at], it.sd[at])]
            }));
        }
        let chance: Option<f64> = outcomes
            .iter()
            .zip(&wholes)
            .map(|(objective, forecast)| chance(objective, forecast.as_ref(), at))
            .product();
        let reason = story.reason(record, &conditions.recipe(&record.row), &wholes, at);
        cells.extend([
            chance.map_or(Cell::Empty, |it| Cell::Number((100.0 * it).round() / 100.0)),
            reason.into(),
        ]);
        table.rows.push(cells);
    }
    table
}

fn chance(objective: &Objective, forecast: Option<&Forecast>, at: usize) -> Option<f64> {
    if objective.at_least.or(objective.at_most).is_none() || objective.role == control::Role::Exact
    {
        return Some(1.0);
    }
    let normal = Normal::new(forecast?.mean[at], forecast?.sd[at]).ok()?;
    Some(
        objective.at_most.map_or(1.0, |most| normal.cdf(most))
            - objective.at_least.map_or(0.0, |least| normal.cdf(least)),
    )
}

/// A label, or a component that is present, by its column.
type Ingredient = (usize, usize);

fn ingredients(columns: &[Column], row: &[f64]) -> Vec<Ingredient> {
    let of = |(at, (column, &value)): (usize, (&Column, &f64))| match column.kind {
        Kind::Label { .. } if !value.is_nan() => Some((at, value as usize)),
        Kind::Component { .. } if value > 0.0 => Some((at, 0)),
        _ => None,
    };
    columns.iter().zip(row).enumerate().filter_map(of).collect()
}

/// Each ingredient with itself, then each pair of the first few.
fn combinations(all: &[Ingredient]) -> Vec<[Ingredient; 2]> {
    let pairs = (0..all.len().min(12)).flat_map(|a| (0..a).map(move |b| [all[a], all[b]]));
    all.iter().map(|&it| [it, it]).chain(pairs).collect()
}

/// How far our value in a column is from theirs, as a share of its range, and the same in words.
fn change(column: &Column, ours: f64, theirs: f64) -> Option<(f64, String)> {
    let (name, gap) = (&column.name, (ours - theirs).abs());
    Some(match column.kind {
        _ if RowKey(&[ours]) == RowKey(&[theirs]) => return None,
        _ if ours.is_nan() => (0.0, format!("{name} switched off")),
        _ if theirs.is_nan() => (0.0, format!("{name} switched on")),
        Kind::Label { .. } => {
            (0.6, format!("{} in place of {}", column.label(ours)?, column.label(theirs)?))
        }
        Kind::Number { min, max, .. } => {
            let side = if ours > theirs { "higher" } else { "lower" };
            (gap / (max - min), format!("a {side} {name}"))
        }
        Kind::Component { total, .. } if ours == 0.0 => {
            (0.1 + theirs / total, format!("no {name}"))
        }
        Kind::Component { total, .. } if theirs == 0.0 => {
            (0.1 + ours / total, format!("some {name}"))
        }
        Kind::Component { total, .. } => {
            let side = if ours > theirs { "more" } else { "less" };
            (gap / total, format!("{side} {name}"))
        }
    })
}

struct Story<'a> {
    campaign: &'a Campaign,
    /// The columns that the search chooses.
    inputs: Vec<usize>,
    tried: FxHashSet<[Ingredient; 2]>,
    leaders: Vec<Best>,
    screened: Vec<Vec<f64>>,
}

impl<'a> Story<'a> {
    fn new(campaign: &'a Campaign, made: &[&Record], conditions: &control::Conditions) -> Self {
        let (settings, columns) = (campaign.settings(), campaign.history().columns());
        let is_input = |at: &usize| settings.conditions.columns().all(|it| it != *at);
        let tried = made.iter().flat_map(|record| combinations(&ingredients(columns, &record.row)));
        let screened = made.iter().filter(|it| it.fidelity > 0);
        Self {
            campaign,
            inputs: (0..settings.space.columns().len()).filter(is_input).collect(),
            tried: tried.collect(),
            leaders: crate::analysis::Analysis::of(campaign).leaders(3),
            screened: screened.map(|it| conditions.recipe(&it.row).into_owned()).collect(),
        }
    }

    fn reason(
        &self,
        record: &Record,
        row: &[f64],
        forecasts: &[Option<Forecast>],
        at: usize,
    ) -> String {
        let (settings, history) = (self.campaign.settings(), self.campaign.history());
        match &record.origin {
            Origin::Reference(name) => {
                return format!("the reference `{name}`, to show drift and noise");
            }
            Origin::Repeat(id) => return format!("a repeat of {}", history.label(*id)),
            Origin::Own => return "your own recipe".into(),
            Origin::Search | Origin::Imported => {}
        }
        let promise = self.promise(forecasts, at);
        let is_screened =
            record.fidelity == 0 && self.screened.iter().any(|it| RowKey(it) == RowKey(row));
        let hunches = settings
            .hunches
            .iter()
            .filter(|(_, rule)| settings.space.value(rule, row) == Some(1.0))
            .map(|(name, _)| format!("follows the hunch `{name}`"));
        let standing = is_screened
            .then(|| "promoted from the screen".into())
            .or_else(|| self.near(row))
            .or_else(|| self.first_test(row));
        let standing = standing.unwrap_or_else(|| {
            match (self.leaders.is_empty(), settings.related.is_empty()) {
                (true, true) => "spreads the batch over the space, as nothing qualifies yet".into(),
                (true, false) => {
                    "follows related work or tests it, as nothing qualifies yet".into()
                }
                _ => "tries another region than the best so far".into(),
            }
        });
        Vec::from_iter([standing].into_iter().chain(hunches).chain(promise.map(String::from)))
            .join("; ")
    }

    /// With one goal, how a recipe is predicted to stand to the best.
    fn promise(&self, forecasts: &[Option<Forecast>], at: usize) -> Option<&'static str> {
        let settings = self.campaign.settings();
        let [goal] = settings.goals()[..] else { return None };
        let (forecast, leader) = (forecasts[goal].as_ref()?, self.leaders.first()?);
        let best = leader.estimates[goal].map_or(leader.means[goal], |it| it.0);
        let gain = |value: f64| settings.outcomes[goal].gain(value);
        let lead = gain(forecast.mean[at]).zip(gain(best)).map_or(0.0, |(ours, best)| ours - best);
        Some(match lead / forecast.sd[at] {
            0.25.. => "predicted to beat the best",
            -1.0.. => "predicted to be level with the best",
            _ => "predicted to fall short, but among the likeliest to surprise",
        })
    }

    fn near(&self, row: &[f64]) -> Option<String> {
        let columns = self.campaign.history().columns();
        let changes = |other: &Best| {
            let change = |&at: &usize| change(&columns[at], row[at], other.row[at]);
            let mut changes = Vec::from_iter(self.inputs.iter().filter_map(change));
            changes.sort_by(|a, b| b.0.total_cmp(&a.0));
            (changes.iter().map(|it| it.0).sum::<f64>(), changes)
        };
        let (place, (distance, changes)) = self
            .leaders
            .iter()
            .take(100)
            .map(changes)
            .enumerate()
            .min_by(|a, b| a.1.0.total_cmp(&b.1.0))?;
        let id = self.campaign.history().label(self.leaders[place].ids[0]);
        let whom = if place == 0 && self.campaign.settings().goals().len() == 1 {
            "the best"
        } else {
            "one of the best"
        };
        let main = changes.iter().take(3).filter(|it| it.0 >= 0.3 * changes[0].0).map(|it| &it.1);
        (distance < NEAR * (self.inputs.len() as f64 / 4.0).min(1.0) && !changes.is_empty())
            .then(|| format!("near {whom} ({id}), with {}", listed(main)))
    }

    fn first_test(&self, row: &[f64]) -> Option<String> {
        let columns = self.campaign.history().columns();
        let name = |(at, choice): Ingredient| {
            columns[at].label(choice as f64).unwrap_or(&columns[at].name)
        };
        let is_new = |pair: &[Ingredient; 2]| {
            !self.tried.contains(pair) && pair.iter().all(|it| self.inputs.contains(&it.0))
        };
        let [a, b] = combinations(&ingredients(columns, row))
            .into_iter()
            .find(is_new)
            .filter(|_| !self.tried.is_empty())?;
        Some(if a == b {
            format!("first test of {}", name(a))
        } else {
            format!("first test of {} with {}", name(a), name(b))
        })
    }
}
