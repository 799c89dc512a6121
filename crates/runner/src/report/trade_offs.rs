//! What are the trade-offs?

use maud::{Markup, html};

use super::page::{self, HEIGHT, WIDTH};
use super::study::Study;
use control::{Goal, Objective};
use diagnostic::wording::{counted, rounded};
use plot::{Axis, Chart, Colour, Series};

const MOST_CHARTS: usize = 10;

pub fn section(study: &Study) -> Markup {
    let (count, goals) = (study.objectives.len(), study.goals());
    if count == 1 {
        return html! { p { "There are none: the campaign has one objective." } };
    }
    if study.results.iter().all(|result| result.failed.is_some()) {
        return html! { p { "Nothing has been measured yet." } };
    }
    let has_goal = |at: usize| study.objectives[at].goal.is_some();
    let mut pairs: Vec<(usize, usize)> = (0..count)
        .flat_map(|y| (0..y).map(move |x| (x, y)))
        .filter(|&(x, y)| has_goal(x) || has_goal(y))
        .filter(|&(x, y)| study.measured(x).any(|one| !one.0.values[y].is_nan()))
        .collect();
    pairs.sort_by_key(|&(x, y)| !(has_goal(x) && has_goal(y)));
    let is_front = goals.len() > 1;
    let charts = pairs.iter().take(MOST_CHARTS);
    html! {
        @if study.leaders.is_empty() {
            p { "No recipe qualifies yet." }
        } @else if !is_front {
            p {
                "There is one goal, so what it trades against is the limits. "
                (price_of_limits(study))
            }
        } @else if study.leaders.len() == 1 {
            p { strong { "None so far:" } " one recipe is the best in every goal." }
        } @else {
            p {
                strong {
                    "Among the " (counted(study.leaders.len(), "recipe"))
                    " on the front, a gain in one goal costs in another."
                }
                @if goals.len() > 2 {
                    " A recipe that looks beaten in one chart wins in a goal that the chart "
                    "leaves out."
                }
            }
            (ends(study))
        }
        (page::charts(charts.map(|&(x, y)| chart(study, x, y, is_front))))
        @if pairs.len() > MOST_CHARTS {
            p.note { "These are the first " (MOST_CHARTS) " of " (pairs.len()) " pairs." }
        }
    }
}

/// The best recipe in each goal, with what it gives in the others.
fn ends(study: &Study) -> Markup {
    let goals = study.goals();
    let rows = goals.iter().map(|&(at, goal)| {
        let best = study.best_in(at).into_iter().flat_map(|best| {
            let values = goals.iter().map(|&(at, _)| study.digits(at, best.means[at]));
            [study.label(best.ids[0])].into_iter().chain(values)
        });
        [goal.name.clone()].into_iter().chain(best)
    });
    let names = goals.iter().map(|(_, goal)| &*goal.name);
    page::table(["best in", "id"].into_iter().chain(names), rows)
}

fn price_of_limits(study: &Study) -> Markup {
    let [(at, goal)] = study.goals()[..] else {
        return html! {};
    };
    let within = study.leaders[0].means[at];
    let gain = |value: f64| goal.gain(value).unwrap_or(f64::NAN);
    let outside = study.measured(at).filter(|one| !one.0.outside && !study.keeps_limits(one.0));
    let best = outside.max_by(|a, b| gain(a.1).total_cmp(&gain(b.1)));
    html! {
        @if let Some((result, value)) = best.filter(|best| gain(best.1) > gain(within)) {
            "Within them the best " (goal.name) " is " (rounded(within))
            "; without them it would be " (rounded(value)) " (" (study.label(result.id)) ")."
        } @else {
            "So far they cost nothing: no result outside them is better."
        }
    }
}

fn chart(study: &Study, x: usize, y: usize, is_front: bool) -> Chart {
    let (across, up) = (&study.objectives[x], &study.objectives[y]);
    let results = |within: bool| {
        let kept = (study.measured(x)).filter(move |one| study.keeps_limits(one.0) == within);
        kept.map(|(result, value)| (value, result.values[y]))
    };
    let (name, count) = if is_front { ("front", usize::MAX) } else { ("best", 1) };
    let leaders = study.leaders.iter().take(count);
    let leaders = leaders.map(|best| (best.means[x], best.means[y]));
    let title = format!("{} against {}", up.name, across.name);
    let mut chart = Chart::new(title, axis(across), axis(up))
        .sized(WIDTH, HEIGHT)
        .with(
            Series::points("outside the limits or the space", results(false))
                .coloured(Colour::GREY),
        )
        .with(Series::points("result", results(true)).coloured(Colour::SKY))
        .with(Series::points(name, leaders).coloured(Colour::RED).numbered(is_front));
    chart.series.extend(page::marks(across, Series::upright));
    chart.series.extend(page::marks(up, Series::level));
    chart
}

fn axis(objective: &Objective) -> Axis {
    let wanted = match objective.goal {
        Some(Goal::Maximize) => " (more is better)",
        Some(Goal::Minimize) => " (less is better)",
        _ => "",
    };
    Axis::linear(format!("{}{wanted}", objective.name))
}
