//! Did the references drift?

use diagnostic::wording::{listed, rounded_beside};
use maud::{Markup, html};
use plot::{Axis, Chart, Series};

use super::page::{self, WIDTH};
use super::study::Study;
use crate::analysis::drift::{Track, Trend, tracks};

const MOST_CHARTS: usize = 12;
const HEADINGS: [&str; 4] = ["reference", "measured", "change per batch (95\u{a0}%)", "scatter"];

pub fn section(study: &Study) -> Markup {
    let (tracks, corrections) = (tracks(study.campaign), study.summary.corrections());
    let trends: Vec<Option<Trend>> = tracks.iter().map(Track::trend).collect();
    let pairs = || tracks.iter().zip(&trends);
    let drifting = Vec::from_iter(
        pairs()
            .filter(|(_, trend)| trend.as_ref().is_some_and(Trend::is_drift))
            .map(|(track, _)| &track.name),
    );
    let rows = pairs().map(|(track, trend)| row(track, trend.as_ref()));
    let is_shifted = tracks.iter().any(|track| track.groups.len() > 1);
    html! {
        @if !drifting.is_empty() { p.warning { strong { "Drift in " (listed(&drifting)) "." } } }
        @for correction in &corrections { p { (correction) } }
        @if !corrections.is_empty() {
            // The corrections above are the verdict.
        } @else if !drifting.is_empty() {
            p { "It is too slight or too uncertain for the model to correct." }
        } @else if study.campaign.settings().references.is_empty() && tracks.is_empty() {
            p { "The campaign has no " code { "[references]" } ", so drift cannot be seen." }
        } @else if tracks.is_empty() {
            p { "No reference has been measured yet." }
        } @else if trends.iter().any(Option::is_some) {
            p { strong { "No steady drift shows in the references." } }
        } @else if is_shifted {
            p {
                "The references could not be compared: their blocks had different values of the "
                "shared variables."
            }
        } @else {
            p {
                "It is too early to judge drift: a reference must be measured about four times "
                "under the same conditions."
            }
        }
        @if !tracks.is_empty() { (page::table(HEADINGS, rows)) }
        @if is_shifted {
            p.note {
                "A reference takes its block's shared values. It is compared only with its other "
                "makings at the same values, and the charts show its gap to their mean."
            }
        }
        (page::charts(tracks.iter().take(MOST_CHARTS).filter_map(chart)))
    }
}

/// A cell under each of the [`HEADINGS`].
fn row(track: &Track, trend: Option<&Trend>) -> [String; 4] {
    let [change, scatter] = trend.map_or(["–", "–"].map(String::from), |trend| {
        let beside = trend.reach.max(trend.slope.abs() / 100.0);
        let [slope, reach] = [trend.slope, trend.reach].map(|v| rounded_beside(v, beside));
        [format!("{slope} ± {reach}"), rounded_beside(trend.scatter, trend.scatter.max(beside))]
    });
    let all: usize = track.groups.values().map(Vec::len).sum();
    let count = match track.centred().len() {
        compared if all > compared.max(1) => format!("{all}, {compared} comparable"),
        _ => all.to_string(),
    };
    [track.name.clone(), count, change, scatter]
}

fn chart(track: &Track) -> Option<Chart> {
    let (label, points): (_, Vec<_>) = match track.groups.len() {
        1 => (track.outcome, track.groups[0].clone()),
        _ => ("gap to the mean", track.centred().iter().map(|p| (p.0, p.2)).collect()),
    };
    let chart = Chart::new(&track.name, Axis::counting("batch"), Axis::linear(label));
    (points.len() > 1).then(|| chart.sized(WIDTH, 260).with(Series::points("", points)))
}
