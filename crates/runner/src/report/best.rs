//! What are the best recipes, and how sure are we?

use maud::{Markup, html};

use super::page::{self, WIDTH};
use super::statistics::{Z95, evenly, t95};
use super::study::{LEADERS, Study};
use super::validation::Trial;
use crate::campaign::{Best, Status};
use crate::control::{Forecast, Objective};
use crate::plot::{Axis, Chart, Colour, Series};
use crate::wording::{counted, rounded, rounded_beside};

pub fn section(study: &Study) -> Markup {
    let shown = shown(study);
    if shown.is_empty() {
        return no_best(study);
    }
    let forecasts = forecasts(study, &shown);
    let charts = (forecasts.iter().enumerate())
        .filter_map(|(at, forecast)| Some(chart(study, &shown, at, forecast.as_ref()?)));
    let cells = |best: &Best| {
        let values = best.means.iter().zip(&best.counts);
        let values = values.map(|(&mean, count)| match count {
            0 => "–".to_owned(),
            1 => rounded(mean),
            _ => format!("{} (mean of {count})", rounded(mean)),
        });
        [study.label(best.ids[0])].into_iter().chain(values).collect()
    };
    let first = study.label(shown[0].ids[0]);
    let names = study.objectives.iter().map(|objective| &*objective.name);
    let rows = shown.iter().map(|best| (cells(best), &best.row[..]));
    html! {
        @if let [(at, goal)] = study.goals()[..] {
            p {
                strong { (first) " is the best so far, with " (goal.name) " = " (rounded(shown[0].means[at])) "." }
                " " (certainty(study, at, goal, forecasts[at].as_ref()))
            }
        } @else {
            p {
                strong { "The front has " (counted(study.leaders.len(), "recipe")) "." }
                " No other recipe matches one of these in every goal and beats it in one."
                @if shown.len() < study.leaders.len() {
                    " Here are the best in each goal, and some from in between; "
                    code { "runner status --json" } " lists all."
                }
            }
        }
        (study.recipe_table(["id"].into_iter().chain(names), rows))
        (page::charts(charts))
        p.note {
            @if forecasts.iter().any(Option::is_some) {
                "The bars show where the model expects 95 % of new measurements of each recipe. "
            }
            "The best of many measurements tends to be a lucky one. To confirm a recipe, make it again: add "
            code { "--repeat " (shlex::try_quote(&first).unwrap_or_default()) } " to the next " code { "runner ask" } "."
        }
    }
}

/// All leaders or, of a long front, its ends and some from between.
fn shown<'s>(study: &'s Study) -> Vec<&'s Best> {
    let ends = study.goals().into_iter().filter_map(|(at, _)| study.best_in(at));
    let chosen = ends.chain(evenly(&study.leaders, LEADERS));
    let ids: Vec<_> = chosen.map(|best| best.ids[0]).collect();
    let leaders = study.leaders.iter();
    leaders.filter(|best| ids.contains(&best.ids[0])).collect()
}

/// For each objective with a usable model, what a repeat of each recipe should give.
///
/// Without replicates a model can take noise for fine structure, and so be too sure of its own
/// results. No recipe's deviation is therefore put below what it was before the model saw it.
fn forecasts(study: &Study, shown: &[&Best]) -> Vec<Option<Forecast>> {
    let rows: Vec<Vec<f64>> = shown.iter().map(|best| best.row.clone()).collect();
    let mut all = study.models.as_ref().map(|models| models.predict(&rows));
    let widened = |at: usize| {
        let validation = study.usable(at)?;
        let mut forecast = all.as_mut().ok()?[at].take()?;
        for (sd, best) in forecast.sd.iter_mut().zip(shown) {
            let is_only = |trial: &&Trial| best.ids == [study.results[trial.result].id];
            let unseen = validation.trials.iter().find(is_only);
            *sd = unseen.map_or(*sd, |trial| trial.sd.max(*sd));
        }
        Some(forecast)
    };
    (0..study.objectives.len()).map(widened).collect()
}

fn no_best(study: &Study) -> Markup {
    let mut done = study.campaign.history().with_status(Status::Done);
    let kept = study.objectives.iter().enumerate().map(|(at, objective)| {
        let values = || study.measured(at).map(|(_, value)| value);
        let within = values().filter(|&value| objective.allows(value)).count();
        let end = |pick| values().reduce(pick).map_or("–".to_owned(), rounded);
        let ends = [f64::min as fn(f64, f64) -> f64, f64::max].map(end);
        let counts = [values().count(), within].map(|count| count.to_string());
        [objective.name.clone()].into_iter().chain(counts).chain(ends)
    });
    html! {
        @if done.next().is_none() {
            p { "Nothing has been measured yet." }
        } @else {
            p.warning { "No recipe qualifies: none lies in today's space and has every outcome measured and within its limits." }
            (page::table(["outcome", "measured", "within its limits", "lowest", "highest"], kept))
        }
    }
}

/// Whether the lead of the best recipe is more than scatter could give.
fn certainty(study: &Study, at: usize, goal: &Objective, forecast: Option<&Forecast>) -> String {
    let [best, others @ ..] = &study.leaders[..] else {
        return String::new();
    };
    if others.is_empty() {
        return "No other recipe qualifies yet.".to_owned();
    }
    let (sd, factor, source) = match (replicate_scatter(study, at), forecast) {
        (Some((sd, freedom)), _) => (sd, t95(freedom), "Replicates scatter"),
        (None, Some(forecast)) => (forecast.sd[0], Z95, "By the model, a repeat could scatter"),
        (None, None) => {
            return "How much of its lead is chance cannot be said yet: that takes a few replicates, or a model that predicts well.".to_owned();
        }
    };
    let gain = |recipe: &Best| goal.gain(recipe.means[at]).unwrap_or(f64::NAN);
    let is_close = |other: &&Best| {
        let counts = [best.counts[at], other.counts[at]];
        let share = counts.map(|count| 1.0 / count as f64).iter().sum::<f64>();
        gain(best) - gain(other) <= factor * sd * share.sqrt()
    };
    let verdict = match others.iter().filter(is_close).count() {
        0 => "its lead over the others is more than chance would give".to_owned(),
        1 if others.len() == 1 => "the other may be just as good".to_owned(),
        close if close == others.len() => format!("any of the next {close} may be just as good"),
        close => format!("{close} of the next {} may be just as good", others.len()),
    };
    let sd = rounded_beside(sd, sd);
    format!("{source} with a standard deviation of {sd}, so {verdict}.")
}

/// The pooled standard deviation of replicates and its degrees of freedom, if there are enough.
fn replicate_scatter(study: &Study, at: usize) -> Option<(f64, usize)> {
    let (mut squares, mut freedom) = (0.0, 0);
    for recipe in study.campaign.replicates() {
        let misses = recipe.measurements(at).map(|value| value - recipe.means[at]);
        squares += misses.map(|miss| miss * miss).sum::<f64>();
        freedom += recipe.measurements(at).count().saturating_sub(1);
    }
    (freedom >= 3).then(|| ((squares / freedom as f64).sqrt(), freedom))
}

fn chart(study: &Study, shown: &[&Best], at: usize, forecast: &Forecast) -> Chart {
    let name = &study.objectives[at].name;
    let ids = Axis::names(shown.iter().map(|best| study.label(best.ids[0])));
    let places = || (0..).map(f64::from);
    let expected = (places().zip(&forecast.mean).zip(&forecast.sd))
        .map(|((place, &mean), sd)| (place, mean, mean - Z95 * sd, mean + Z95 * sd));
    let measured = places().zip(shown.iter().map(|best| best.means[at]));
    let mut chart = Chart::new(format!("How sure: {name}"), ids, Axis::linear(name))
        .sideways()
        .sized(WIDTH, 80 + 18 * shown.len() as u32)
        .with(Series::intervals("expected of a repeat", expected))
        .with(Series::points("measured", measured).coloured(Colour::RED));
    chart.series.extend(page::marks(&study.objectives[at], Series::level));
    chart
}
