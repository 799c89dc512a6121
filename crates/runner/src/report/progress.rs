//! Is the search still improving?

use std::collections::BTreeMap;

use maud::{Markup, html};

use super::page::{self, HEIGHT, WIDTH};
use super::study::Study;
use crate::analysis::statistics::spread;
use crate::campaign::{Id, Origin};
use diagnostic::wording::counted;
use plot::{Axis, Chart, Colour, Series};

/// More batches than this are drawn as a band, not one by one.
const MOST_BARS: usize = 40;
/// With fewer results, no trend is claimed.
const FEWEST_RESULTS: usize = 12;
/// A gain below this share of the results' spread is hardly one.
const SMALL_STEP: f64 = 0.01;

pub fn section(study: &Study) -> Markup {
    let all = study.results.len();
    if study.results.iter().all(|result| result.failed.is_some()) {
        return html! { p { "Nothing has been measured yet." } };
    }
    let before = before_lately(study);
    let goals = study.goals();
    let gains: Vec<_> = goals.iter().map(|&(at, _)| gains(study, at)).collect();
    let charts = goals.iter().zip(&gains).flat_map(|(&(at, _), gains)| {
        let best = study.measured(at).next().map(|_| best_chart(study, at, gains));
        [best, batch_chart(study, at)]
    });
    let one_batch = (study.results.iter()).all(|result| result.batch == study.results[0].batch);
    let (new, is_clear) = study.summary.analysis.gain_since(study.results[before].id);
    html! {
        @if let Some(advice) = study.summary.advice() { p { strong { (advice) } } }
        @if all < FEWEST_RESULTS {
            p { "It is too early to say, with " (counted(all, "result")) "." }
        } @else if one_batch {
            p { "That takes a second batch: all " (all) " results came in one." }
        } @else if study.leaders.is_empty() {
            p { "No recipe qualifies yet." }
        } @else if goals.len() > 1 {
            p {
                strong {
                    @if is_clear { "Yes." }
                    @else if new > 0 { "Not by more than the noise." }
                    @else { "Not lately." }
                }
                " The last " (all - before) " of " (all) " evaluations gave " (new) " of the "
                (counted(study.leaders.len(), "recipe")) " on the front."
            }
        } @else if let Some((&(at, _), gains)) = goals.first().zip(gains.first()) {
            (verdict(study, at, gains, before, (new, is_clear)))
        }
        (page::charts(charts.flatten()))
        p.note {
            "Failed recipes and imported results count as evaluations here. The best so far is "
            "within every limit, and goes by the estimates where readings are noisy."
        }
    }
}

/// How many results came before "lately": the last quarter, widened to the start of its batch.
fn before_lately(study: &Study) -> usize {
    let all = study.results.len();
    let quarter = all - all.div_ceil(4);
    let batch = study.results[quarter].batch;
    let earlier = study.results[..quarter].iter().rev();
    match earlier.take_while(|result| result.batch == batch).count() {
        same if batch == 0 || same == quarter => quarter,
        same => quarter - same,
    }
}

/// Which evaluation a result was, from 1.
fn number(study: &Study, id: Id) -> usize {
    study.results.partition_point(|result| result.id <= id)
}

/// Each recipe that beat all before it: the number of its evaluation, and its value.
fn gains(study: &Study, at: usize) -> Vec<(usize, f64)> {
    let goal = &study.objectives[at];
    let mut gains: Vec<(usize, f64)> = Vec::new();
    let analysis = &study.summary.analysis;
    for place in analysis.qualified(true) {
        let recipe = &analysis.recipes[place];
        let value = analysis.estimate(place, at).and_then(|it| it.standing).unwrap_or(f64::NAN);
        let beats = |last: &(usize, f64)| goal.gain(value) > goal.gain(last.1);
        if !value.is_nan() && gains.last().is_none_or(beats) {
            gains.push((number(study, recipe.records[0].id), value));
        }
    }
    gains
}

fn verdict(
    study: &Study,
    at: usize,
    gains: &[(usize, f64)],
    before: usize,
    (new, is_clear): (usize, bool),
) -> Markup {
    let (goal, all) = (&study.objectives[at], study.results.len());
    let width =
        spread(study.measured(at).map(|one| one.1)).map_or(0.0, |[low, _, high]| high - low);
    let gain = |value| goal.gain(value).unwrap_or(f64::NAN);
    let Some(&(found, best)) = gains.last() else {
        return html! {};
    };
    html! { p {
        @if new == 0 {
            strong { "Not lately." }
            " The best recipe came at evaluation " (found) ", and the " (all - found)
            " since have not beaten it."
        } @else if let Some(&(_, earlier)) = gains.iter().rfind(|gain| gain.0 <= before) {
            strong {
                @if gain(best) - gain(earlier) < SMALL_STEP * width { "Hardly." }
                @else if !is_clear { "Not by more than the noise." }
                @else { "The best is still moving." }
            }
            " The last " (all - before) " of " (all) " evaluations took " (goal.name) " from "
            (study.digits(at, earlier)) " to " (study.digits(at, best)) "."
        } @else {
            strong { "Yes." }
            " The first recipe within the limits came only at evaluation " (gains[0].0)
            " of " (all) "."
        }
    } }
}

fn best_chart(study: &Study, at: usize, gains: &[(usize, f64)]) -> Chart {
    let goal = &study.objectives[at];
    let results = |within: bool| {
        let kept = (study.measured(at)).filter(move |one| study.keeps_limits(one.0) == within);
        kept.map(|(result, value)| (number(study, result.id) as f64, value))
    };
    let ends = gains.iter().skip(1).map(|gain| gain.0);
    let steps = (gains.iter().zip(ends.chain([study.results.len()])))
        .flat_map(|(&(from, value), to)| [(from as f64, value), (to as f64, value)]);
    let title = format!("Best {} so far", goal.name);
    let mut chart = Chart::new(title, Axis::counting("evaluation"), Axis::linear(&goal.name))
        .sized(WIDTH, HEIGHT)
        .with(
            Series::points("outside the limits or the space", results(false))
                .coloured(Colour::GREY),
        )
        .with(Series::points("result", results(true)).coloured(Colour::BLUE))
        .with(Series::line("best so far", steps).coloured(Colour::RED));
    chart.series.extend(page::marks(goal, Series::level));
    chart
}

/// `None` unless there are several batches, and one has a spread.
fn batch_chart(study: &Study, at: usize) -> Option<Chart> {
    let mut batches: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
    for (result, value) in study.measured(at) {
        if matches!(result.origin, Origin::Search | Origin::Imported) && !result.outside {
            batches.entry(result.batch).or_default().push(value);
        }
    }
    if batches.len() < 2 || batches.values().all(|values| values.len() < 2) {
        return None;
    }
    let label = match batches.contains_key(&0) {
        true => "batch (0 is imported)",
        false => "batch",
    };
    let spreads: Vec<_> = (batches.into_iter())
        .filter_map(|(batch, values)| Some((batch as f64, spread(values)?)))
        .map(|(batch, [low, median, high])| (batch, median, low, high))
        .collect();
    let goal = &study.objectives[at];
    let title = format!("Each batch's {}", goal.name);
    let chart = Chart::new(title, Axis::counting(label), Axis::linear(&goal.name));
    let (name, chart) = ("median and middle 80 %", chart.sized(WIDTH, HEIGHT));
    let mut chart = match spreads.len() <= MOST_BARS {
        true => chart.with(Series::intervals(name, spreads)),
        false => chart
            .with(Series::band(name, spreads.iter().map(|s| (s.0, s.2, s.3))))
            .with(Series::line(name, spreads.iter().map(|s| (s.0, s.1)))),
    };
    chart.series.extend(page::marks(goal, Series::level));
    Some(chart)
}
