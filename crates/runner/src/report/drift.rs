//! Did the references drift?
//!
//! A reference takes its block's shared values, so only makings with equal rows are compared: the
//! slope against the batch's number is fitted with a separate intercept for each row.

use indexmap::IndexMap;
use maud::{Markup, html};

use super::page::{self, WIDTH};
use super::statistics::{mean, t95};
use super::study::Study;
use crate::campaign::{Origin, RowKey};
use crate::plot::{Axis, Chart, Series};
use crate::wording::{listed, rounded_beside};

const MOST_CHARTS: usize = 12;

/// The measurements of one outcome of one reference.
struct Track<'a> {
    name: String,
    outcome: &'a str,
    /// Batch and value, by row.
    groups: IndexMap<RowKey<'a>, Vec<(f64, f64)>>,
}

struct Trend {
    /// The change per batch, and the reach of its 95 % interval.
    slope: f64,
    reach: f64,
    /// The standard deviation about the line.
    scatter: f64,
}

impl Trend {
    fn is_drift(&self) -> bool {
        self.slope.abs() > self.reach
    }
}

pub fn section(study: &Study) -> Markup {
    let tracks = tracks(study);
    if tracks.is_empty() {
        return html! { p {
            @if study.campaign.settings().references.is_empty() {
                "The campaign has no " code { "[references]" } ", so drift cannot be seen."
            } @else { "No reference has been measured yet." }
        } };
    }
    let trends: Vec<Option<Trend>> = tracks.iter().map(Track::trend).collect();
    let pairs = || tracks.iter().zip(&trends);
    let drifting = pairs().filter(|(_, trend)| trend.as_ref().is_some_and(Trend::is_drift));
    let drifting: Vec<_> = drifting.map(|(track, _)| &track.name).collect();
    let rows = pairs().map(|(track, trend)| {
        let [change, scatter] = trend.as_ref().map_or(["–", "–"].map(String::from), |trend| {
            let beside = trend.reach.max(trend.slope.abs() / 100.0);
            let [slope, reach] = [trend.slope, trend.reach].map(|v| rounded_beside(v, beside));
            [format!("{slope} ± {reach}"), rounded_beside(trend.scatter, trend.scatter.max(beside))]
        });
        let count =
            match (track.groups.values().map(Vec::len).sum::<usize>(), track.centred().len()) {
                (all, compared) if all > compared.max(1) => format!("{all}, {compared} comparable"),
                (all, _) => all.to_string(),
            };
        [track.name.clone(), count, change, scatter]
    });
    html! {
        @if !drifting.is_empty() {
            p.warning { strong { "Drift in " (listed(&drifting)) "." } " Early and late results may not be comparable, and the model does not correct for it." }
        } @else if trends.iter().all(Option::is_none) {
            p { "It is too early to judge drift: a reference must be measured about four times under the same conditions." }
        } @else {
            p { strong { "No steady drift shows in the references." } }
        }
        (page::table(["reference", "measured", "change per batch (95\u{a0}%)", "scatter"], rows))
        @if !drifting.is_empty() && tracks.len() > 1 { p.note { "Of twenty such tests, one shows a slight drift by chance." } }
        @if tracks.iter().any(|track| track.groups.len() > 1) {
            p.note { "A reference takes its block's shared values. It is compared only with its other makings at the same values, and the charts show its gap to their mean." }
        }
        (page::charts(tracks.iter().take(MOST_CHARTS).filter_map(Track::chart)))
    }
}

fn tracks<'a>(study: &Study<'a>) -> Vec<Track<'a>> {
    let mut tracks: IndexMap<(&str, usize), Track> = IndexMap::new();
    for (at, objective) in study.objectives.iter().enumerate() {
        for (result, value) in study.measured(at) {
            if let Origin::Reference(name) = &result.origin {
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
    /// For each measurement that has a like one: its batch, and its batch and value less their group's means.
    fn centred(&self) -> Vec<(f64, f64, f64)> {
        let groups = self.groups.values().filter(|group| group.len() > 1);
        let centred = groups.flat_map(|group| {
            let batch = mean(group.iter().map(|one| one.0));
            let value = mean(group.iter().map(|one| one.1));
            (group.iter()).map(move |one| (one.0, one.0 - batch, one.1 - value))
        });
        centred.collect()
    }

    fn trend(&self) -> Option<Trend> {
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

    fn chart(&self) -> Option<Chart> {
        let (label, points): (_, Vec<_>) = match self.groups.len() {
            1 => (self.outcome, self.groups[0].clone()),
            _ => ("gap to the mean", self.centred().iter().map(|p| (p.0, p.2)).collect()),
        };
        let chart = Chart::new(&self.name, Axis::counting("batch"), Axis::linear(label));
        (points.len() > 1).then(|| chart.sized(WIDTH, 260).with(Series::points("", points)))
    }
}
