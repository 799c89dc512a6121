//! Results that come in groups, such as publications or catalysts.
//!
//! Within a group one result gives the next away, so a model looks better than it is unless whole
//! groups are held out.

use std::hash::Hash;

use ga::Kind;
use indexmap::{IndexMap, IndexSet};

use super::statistics::mean;
use crate::campaign::{Campaign, Record, RowKey};

/// The fewest groups that a note must make.
const FEWEST_BY_NOTE: usize = 4;
/// The fewest formulations that count as groups: a few labels are the space itself.
const FEWEST_FORMULATIONS: usize = 12;
/// A note makes groups if they explain this share of the results' variance.
const LEAST_SHARE: f64 = 0.1;

pub(super) struct Grouping {
    /// What a group is, in words that follow "each".
    pub name: String,
    /// By result.
    pub groups: Vec<usize>,
}

/// The catalyst, if each was measured under several conditions, and the note that parts the results
/// most.
pub(super) fn of(campaign: &Campaign, objective: usize) -> Vec<Grouping> {
    let history = campaign.history();
    let results: Vec<&Record> =
        history.records().iter().filter(|record| record.is_result()).collect();
    let recipes = numbered(results.iter().map(|it| RowKey(&it.row))).1;
    let grouping = |name: String, (groups, count): (Vec<usize>, usize), fewest| {
        (fewest..=recipes / 2).contains(&count).then_some(Grouping { name, groups })
    };
    let made_of = |record: &&Record| {
        let cells = history
            .columns()
            .iter()
            .zip(&record.row)
            .filter(|(it, _)| !matches!(it.kind, Kind::Number { .. }));
        Vec::from_iter(cells.map(|(_, value)| value.to_bits()))
    };
    let catalyst = grouping(
        "formulation, at all its conditions".into(),
        numbered(results.iter().map(made_of)),
        FEWEST_FORMULATIONS,
    );
    let names: IndexSet<&String> = results.iter().flat_map(|record| record.notes.keys()).collect();
    let notes = names.into_iter().take(100).filter_map(|name| {
        // A result without the note is a group of its own.
        let keys = results.iter().map(|record| record.notes.get(name).ok_or(record.id));
        let grouping = grouping(format!("`{name}`"), numbered(keys), FEWEST_BY_NOTE)?;
        let is_measurement = results
            .iter()
            .filter_map(|it| it.notes.get(name)?.parse::<f64>().ok())
            .any(|it| it.fract() != 0.0);
        Some((explained(&results, &grouping.groups, objective), grouping))
            .filter(|(share, _)| *share > LEAST_SHARE && !is_measurement)
    });
    let strongest = notes.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, grouping)| grouping);
    strongest.into_iter().chain(catalyst).collect()
}

/// Each key's number among the different ones, and how many those are.
fn numbered<T: Hash + Eq>(keys: impl Iterator<Item = T>) -> (Vec<usize>, usize) {
    let mut known = IndexSet::new();
    (keys.map(|key| known.insert_full(key).0).collect(), known.len())
}

/// The adjusted R² of the groups' means.
fn explained(results: &[&Record], groups: &[usize], objective: usize) -> f64 {
    let mut values: IndexMap<usize, Vec<f64>> = IndexMap::new();
    for (record, &group) in results.iter().zip(groups) {
        values.entry(group).or_default().extend(record.outcome(objective));
    }
    let squares = |values: &Vec<f64>| {
        let centre = mean(values.iter().copied());
        values.iter().map(|value| (value - centre).powi(2)).sum::<f64>()
    };
    let all = Vec::from_iter(values.values().flatten().copied());
    let within =
        values.values().map(squares).sum::<f64>() / all.len().saturating_sub(values.len()) as f64;
    1.0 - within * all.len() as f64 / squares(&all)
}
