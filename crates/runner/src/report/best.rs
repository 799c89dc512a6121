//! What are the best recipes, and how sure are we?

use control::{Forecast, Objective};
use diagnostic::wording::{counted, rounded, rounded_beside};
use maud::{Markup, html};
use plot::{Axis, Chart, Colour, Series};

use super::page::{self, WIDTH};
use super::study::{LEADERS, Study};
use crate::analysis::statistics::{Z95, evenly, t95};
use crate::analysis::{Best, shown};
use crate::campaign::Status;

/// The most recipes whose curves share a chart.
const MOST_CURVES: usize = 4;

pub fn section(study: &Study) -> Markup {
    if study.leaders.is_empty() {
        return no_best(study);
    }
    let drawn = Vec::from_iter(evenly(study.leaders, LEADERS));
    let forecasts = forecasts(study, &drawn);
    let how_sure = forecasts.iter().map(|(at, forecast)| chart(study, &drawn, *at, forecast));
    html! {
        @if let [(at, _)] = study.goals()[..] {
            (ranking(study, at, &forecasts))
        } @else {
            (front(study))
        }
        @if let Some(highest) = &study.summary.highest {
            p { "The best reading is another recipe's, and may be luck or drift:" }
            (table(study, std::slice::from_ref(highest)))
        }
        @if let Some((promise, recipe)) = study.summary.promise() {
            p { (promise) " " (recipe) "." }
        }
        (page::charts(how_sure))
        (page::charts(curves(study)))
        p.note {
            @if !forecasts.is_empty() {
                "The bars show where the model expects 95 % of new measurements of each recipe. "
            }
            "The best of many measurements tends to be a lucky one. "
            "To confirm a recipe, ask for a repeat of it."
        }
    }
}

/// What each usable model expects of these recipes, with the place of its objective.
fn forecasts(study: &Study, recipes: &[&Best]) -> Vec<(usize, Forecast)> {
    let rows = Vec::from_iter(recipes.iter().map(|best| best.row.clone()));
    let all = study.models.iter().flat_map(|models| models.predict_recipes(&rows)).enumerate();
    all.filter_map(|(at, forecast)| study.usable(at).and(Some((at, forecast?)))).collect()
}

/// With one goal: the best recipe, how sure its lead is, and those that follow it.
fn ranking(study: &Study, at: usize, forecasts: &[(usize, Forecast)]) -> Markup {
    let best = &study.leaders[0];
    let predicted_sd = forecasts.iter().find(|it| it.0 == at).map(|it| it.1.sd[0]);
    html! {
        p {
            strong {
                (study.label(best.ids[0])) " is the best so far, with "
                (study.objectives[at].name) " = " (study.digits(at, best.means[at])) "."
            }
            " " (certainty(study, at, predicted_sd))
        }
        (table(study, study.leaders))
    }
}

/// With several goals: the unbeaten recipes, by number.
fn front(study: &Study) -> Markup {
    let names = study.objectives.iter().map(|objective| &*objective.name);
    let rows = study.leaders.iter().enumerate().map(|(place, best)| {
        ([vec![(place + 1).to_string()], cells(study, best)].concat(), &best.row[..])
    });
    html! {
        p {
            strong { "The front has " (counted(study.leaders.len(), "recipe")) "." }
            " These keep every limit, and no other recipe that does matches one of them in every "
            "goal and beats it in one. The charts of the trade-offs show each by its number."
        }
        (study.recipe_table(["no.", "id"].into_iter().chain(names), rows))
    }
}

fn table(study: &Study, recipes: &[Best]) -> Markup {
    let names = study.objectives.iter().map(|objective| &*objective.name);
    let rows = recipes.iter().map(|best| (cells(study, best), &best.row[..]));
    study.recipe_table(["id"].into_iter().chain(names), rows)
}

/// For each measured outcome, the best recipes over the sweep:
/// readings as dots, the model as lines.
fn curves(study: &Study) -> Vec<Chart> {
    let (settings, conditions) = (study.campaign.settings(), study.campaign.conditions());
    let Some((column, levels)) = &conditions.sweep else { return Vec::new() };
    let swept = &settings.space.columns()[*column].name;
    let key = |row: &[f64]| Vec::from_iter(conditions.recipe(row).iter().map(|it| it.to_bits()));
    // A front is drawn from end to end, a ranking from its top.
    let leaders = match study.goals().len() > 1 {
        true => study.leaders,
        false => &study.leaders[..study.leaders.len().min(MOST_CURVES)],
    };
    let line = |at: usize, best: &Best| {
        let predict = |models: &&control::Models| {
            models.predict(&conditions.swept(&best.row)).swap_remove(at)
        };
        let predicted = study.models.iter().flat_map(predict).flat_map(|it| it.mean);
        let mut line = Vec::from_iter(levels.iter().copied().zip(predicted));
        line.sort_by(|a, b| a.0.total_cmp(&b.0));
        line
    };
    let chart = |(at, objective): (usize, &Objective)| {
        let title = format!("Curves of the best: {}", objective.name);
        let mut chart = Chart::new(title, Axis::linear(swept), Axis::linear(&objective.name))
            .sized(WIDTH, page::HEIGHT);
        for (best, colour) in evenly(leaders, MOST_CURVES).zip(Colour::PALETTE) {
            let own = study.measured(at).filter(|(record, _)| key(&record.row) == key(&best.row));
            let readings = own.map(|(record, value)| (record.row[*column], value));
            let id = study.label(best.ids[0]);
            chart = chart
                .with(Series::line(&id, line(at, best)).coloured(colour))
                .with(Series::points(id, readings).coloured(colour));
        }
        chart
    };
    settings.measured().iter().enumerate().map(chart).collect()
}

fn cells(study: &Study, best: &Best) -> Vec<String> {
    let values = study.objectives.iter().enumerate().map(|(at, objective)| {
        let estimate = best.estimates[at].filter(|it| it.0 != best.means[at]);
        let estimate = estimate.map_or(String::new(), |(value, error)| {
            format!(", estimate {}", shown(objective, value, error))
        });
        match best.counts[at] {
            0 => "–".to_owned(),
            1 => format!("{}{estimate}", study.digits(at, best.means[at])),
            count => format!("{} (mean of {count}){estimate}", study.digits(at, best.means[at])),
        }
    });
    [study.label(best.ids[0])].into_iter().chain(values).collect()
}

fn no_best(study: &Study) -> Markup {
    let kept = study.objectives.iter().enumerate().map(|(at, objective)| {
        let values = || study.measured(at).map(|(_, value)| value);
        let within = values().filter(|&value| objective.allows(value)).count();
        let end = |pick| values().reduce(pick).map_or("–".to_owned(), rounded);
        let ends = [f64::min as fn(f64, f64) -> f64, f64::max].map(end);
        let counts = [values().count(), within].map(|count| count.to_string());
        [objective.name.clone()].into_iter().chain(counts).chain(ends)
    });
    html! {
        @if study.summary.count(Status::Done) == 0 {
            p { "Nothing has been measured yet." }
        } @else {
            p.warning {
                "No recipe qualifies: none lies in today's space and has every outcome measured "
                "and within its limits."
            }
            (page::table(["outcome", "measured", "within its limits", "lowest", "highest"], kept))
        }
    }
}

/// Whether the lead of the best recipe is more than scatter could give.
fn certainty(study: &Study, at: usize, predicted_sd: Option<f64>) -> String {
    let (best, others) = (&study.leaders[0], &study.leaders[1..]);
    if others.is_empty() {
        return "No other recipe qualifies yet.".to_owned();
    }
    let gain = |recipe: &Best| {
        recipe.estimates[at].and_then(|it| study.objectives[at].gain(it.0)).unwrap_or(f64::MIN)
    };
    if study.summary.analysis.trusts_readings() {
        return match others.iter().filter(|other| gain(other) == gain(best)).count() {
            0 => "Results are taken as exact.".into(),
            ties => format!("It ties with {}.", counted(ties, "other recipe")),
        };
    }
    let (sd, factor, source) = match (predicted_sd, study.summary.analysis.scatter(at)) {
        (Some(sd), _) => (sd, Z95, "By the model, a repeat could scatter"),
        (None, Some((sd, freedom))) => (sd, t95(freedom), "Replicates scatter"),
        (None, None) => {
            let unknown = "How much of its lead is chance cannot be said yet: that takes a few \
                           replicates, or a model that predicts well.";
            return unknown.to_owned();
        }
    };
    let error = |recipe: &Best| recipe.estimates[at].and_then(|it| it.1).unwrap_or(0.0);
    let is_close =
        |other: &&Best| gain(best) - gain(other) <= factor * error(best).hypot(error(other));
    let verdict = match others.iter().filter(is_close).count() {
        0 => "its lead over the others is more than chance would give".to_owned(),
        1 if others.len() == 1 => "it ties with the other".to_owned(),
        close if close == others.len() => {
            format!("it ties with the next {close}, which may be just as good")
        }
        close => {
            format!("it ties with {close} of the next {}, which may be just as good", others.len())
        }
    };
    format!("{source} with a standard deviation of {}, and {verdict}.", rounded_beside(sd, sd))
}

fn chart(study: &Study, shown: &[&Best], at: usize, forecast: &Forecast) -> Chart {
    let name = &study.objectives[at].name;
    let ids = Axis::names(shown.iter().map(|best| study.label(best.ids[0])));
    let places = || (0..).map(f64::from);
    let (least, most) = study.objectives[at].range.unwrap_or((f64::MIN, f64::MAX));
    let expected = (places().zip(&forecast.mean).zip(&forecast.sd)).map(|((place, &mean), sd)| {
        (place, mean, (mean - Z95 * sd).max(least), (mean + Z95 * sd).min(most))
    });
    let measured = places().zip(shown.iter().map(|best| best.means[at]));
    let mut chart = Chart::new(format!("How sure: {name}"), ids, Axis::linear(name))
        .sideways()
        .sized(WIDTH, 80 + 18 * shown.len() as u32)
        .with(Series::intervals("expected of a repeat", expected))
        .with(Series::points("measured", measured).coloured(Colour::RED));
    chart.series.extend(page::marks(&study.objectives[at], Series::level));
    chart
}
