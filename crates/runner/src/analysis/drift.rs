//! The references' readings, batch by batch.
//!
//! A reference takes its block's shared values, so only makings with equal rows are compared: the
//! slope against the batch's number is fitted with a separate intercept for each row.

use super::statistics::{mean, t95};
use crate::campaign::{Campaign, Origin, RowKey, Status};
use indexmap::IndexMap;

/// The measurements of one outcome of one reference.
pub struct Track<'a> {
    pub name: String,
    pub outcome: &'a str,
    /// Batch and value, by row.
    pub groups: IndexMap<RowKey<'a>, Vec<(f64, f64)>>,
}

pub struct Trend {
    /// The change per batch, and the reach of its 95 % interval.
    pub slope: f64,
    pub reach: f64,
    /// The standard deviation about the line.
    pub scatter: f64,
}

impl Trend {
    pub fn is_drift(&self) -> bool {
        self.slope.abs() > self.reach
    }
}

pub fn tracks(campaign: &Campaign) -> Vec<Track<'_>> {
    let mut tracks: IndexMap<(&str, usize), Track> = IndexMap::new();
    for (at, objective) in campaign.settings().outcomes.iter().enumerate() {
        for result in campaign.history().with_status(Status::Done) {
            if let (Origin::Reference(name), Some(value)) = (&result.origin, result.outcome(at)) {
                let track = tracks.entry((name, at)).or_insert_with(|| Track {
                    name: format!("{} of {name}", objective.name),
                    outcome: &objective.name,
                    groups: IndexMap::new(),
                });
                let group = track.groups.entry(RowKey(&result.row)).or_default();
                group.push((result.batch as f64, value));
            }
        }
    }
    tracks.into_values().collect()
}

impl Track<'_> {
    /// For each measurement that has a like one: its batch, and its batch and value less their
    /// group's means.
    pub fn centred(&self) -> Vec<(f64, f64, f64)> {
        let groups = self.groups.values().filter(|group| group.len() > 1);
        let centred = groups.flat_map(|group| {
            let batch = mean(group.iter().map(|one| one.0));
            let value = mean(group.iter().map(|one| one.1));
            (group.iter()).map(move |one| (one.0, one.0 - batch, one.1 - value))
        });
        centred.collect()
    }

    pub fn trend(&self) -> Option<Trend> {
        let points = self.centred();
        let sum = |of: &dyn Fn(f64, f64) -> f64| points.iter().map(|p| of(p.1, p.2)).sum::<f64>();
        let repeats: usize = self.groups.values().map(|group| group.len() - 1).sum();
        let width = sum(&|x, _| x * x);
        let freedom = repeats.checked_sub(1).filter(|&n| n >= 2 && width > 0.0)?;
        let slope = sum(&|x, y| x * y) / width;
        let scatter = (sum(&|x, y| (y - slope * x).powi(2)) / freedom as f64).sqrt();
        let reach = t95(freedom) * scatter / width.sqrt();
        Some(Trend { slope, reach, scatter })
    }
}
