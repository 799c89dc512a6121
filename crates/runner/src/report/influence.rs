//! What matters?

use ga::{Column, Kind};
use maud::{Markup, html};

use super::map;
use super::page::{self, WIDTH};
use super::study::Study;
use crate::analysis::effects::{self, Effect};
use crate::analysis::statistics::{ends, percent};
use crate::analysis::validation::{Trust, Validation};
use control::Models;
use diagnostic::wording::{counted, listed, rounded_beside};
use plot::{Axis, Chart, Colour, Series};

/// The effects that are always in view; the rest unfold.
const OPEN: usize = 6;
const MOST_BARS: usize = 20;
const MOST_CURVES: usize = 60;
/// Three of these fit across the page.
const SMALL: (u32, u32) = (290, 210);

pub fn section(study: &Study) -> Markup {
    let models = match &study.models {
        Ok(models) => models,
        Err(why) => return html! { p { "This takes a model. " (why) } },
    };
    let unknown = html! { p.warning { "The model does not predict well enough to say." } };
    if (0..study.objectives.len()).all(|at| study.usable(at).is_none()) {
        return unknown;
    }
    html! {
        p.note {
            "All of this is the model's view, not a measurement. Recipes that were tried are "
            "changed in one thing at a time, over the values tried and only as the rules allow; a "
            "mixture's other components make room in proportion, so a component's effect includes "
            "what it displaces. Things that always changed together cannot be told apart."
        }
        @for (at, effects) in effects::of(study.campaign, models).iter().enumerate() {
            (study.heading(at))
            @if let Some(validation) = study.usable(at) {
                (part(study, models, at, validation, effects))
            } @else if study.objectives[at].role == control::Role::Exact {
                p { "It follows exactly from the inputs." }
            } @else {
                (unknown)
            }
        }
    }
}

/// What matters for one objective. Its `effects` come with the most important first.
fn part(
    study: &Study,
    models: &Models,
    at: usize,
    validation: &Validation,
    effects: &[Effect],
) -> Markup {
    let columns = study.campaign.settings().space.columns();
    let (outcome, miss) = (&study.objectives[at].name, validation.error);
    html! {
        (headline(columns, effects, outcome, validation))
        (directions(columns, &effects[..effects.len().min(OPEN)], outcome, miss))
        div.charts {
            @if !effects.is_empty() { (importance(columns, effects, outcome, miss)) }
            @for map in map::all(study, models, at) { (map) }
            @if let Some(contour) = contour(study, models, at, effects) { (contour) }
        }
        @if !effects.is_empty() { (curves(columns, effects, outcome)) }
    }
}

fn headline(
    columns: &[Column],
    effects: &[Effect],
    outcome: &str,
    validation: &Validation,
) -> Markup {
    let clear = effects.iter().filter(|one| one.importance > effects[0].importance / 3.0);
    let clear: Vec<_> = clear.take(3).map(|effect| &columns[effect.column].name).collect();
    let is_missing = |at: &usize| effects.iter().all(|effect| effect.column != *at);
    let missing = (0..columns.len()).filter(is_missing);
    let missing: Vec<_> = missing.map(|at| &columns[at].name).collect();
    html! { p {
        @if !clear.is_empty() {
            strong { "Most important for " (outcome) ": " (listed(clear)) "." }
        }
        @if validation.trust() == Trust::Rough {
            " The model predicts only " (percent(validation.explained))
            " of the variation, so take the order as a hint."
        }
        " Be wary of effects much smaller than the model's typical miss of "
        (rounded_beside(validation.error, validation.error)) "."
        @if !missing.is_empty() {
            " Never varied, or unable to change on its own: " (listed(missing)) "."
        }
    } }
}

fn directions(columns: &[Column], effects: &[Effect], outcome: &str, miss: f64) -> Markup {
    let tie = |place: usize| {
        effects[..place].last().filter(|above| effects[place].importance > 0.85 * above.importance)
    };
    html! { ul {
        @for (place, effect) in effects.iter().enumerate() {
            li {
                (direction(&columns[effect.column], effect, outcome, miss))
                @if let Some(above) = tie(place) {
                    " It matters about as much as " (columns[above.column].name) "."
                }
            }
        }
    } }
}

fn importance(columns: &[Column], effects: &[Effect], outcome: &str, miss: f64) -> Chart {
    let top = &effects[..effects.len().min(MOST_BARS)];
    let bars = (0..).map(f64::from).zip(top.iter().map(|one| one.importance));
    let title = match top.len() < effects.len() {
        true => format!("Importance: the first {} of {}", top.len(), effects.len()),
        false => "Importance".to_owned(),
    };
    let names = Axis::names(top.iter().map(|effect| &columns[effect.column].name));
    Chart::new(title, names, Axis::linear(format!("typical change in {outcome}")))
        .sideways()
        .sized(WIDTH, 80 + 18 * top.len() as u32)
        .with(Series::bars("", bars))
        .with(Series::level("the model's typical miss", miss).coloured(Colour::RED))
}

/// A small chart for each effect.
fn curves(columns: &[Column], effects: &[Effect], outcome: &str) -> Markup {
    let drawn = &effects[..effects.len().min(MOST_CURVES)];
    let levels = drawn.iter().flat_map(|effect| &effect.levels);
    let (low, high) = ends(levels.flat_map(|level| [level.mean, level.spread.0, level.spread.1]));
    let y = Axis::linear(outcome).spanning(low, high);
    let curve = |effect: &Effect| curve(&columns[effect.column], effect, y.clone());
    let (open, folded) = drawn.split_at(drawn.len().min(OPEN));
    html! { div.small {
        (page::charts(open.iter().map(curve)))
        p.note {
            "The mean prediction, all on one scale. Bands and bars show how the effect differs "
            "among recipes (the middle 80\u{a0}%): where they are wide, it depends on the rest of "
            "the recipe."
        }
        @if !folded.is_empty() {
            details {
                summary { (counted(folded.len(), "smaller effect")) }
                (page::charts(folded.iter().map(curve)))
            }
        }
    } }
}

/// Which way an input moves the outcome. Levels within a quarter of the model's miss count as tied.
fn direction(column: &Column, effect: &Effect, outcome: &str, miss: f64) -> String {
    let (name, levels) = (&column.name, &effect.levels);
    let (low, high) = ends(levels.iter().map(|level| level.mean));
    let slack = (0.25 * miss).max(0.05 * (high - low));
    let near = |end: f64| {
        Vec::from_iter((0..levels.len()).filter(|&at| (levels[at].mean - end).abs() <= slack))
    };
    let (lowest, highest, span) = (near(low), near(high), rounded_beside(high - low, high - low));
    let values = |places: &[usize]| match places {
        [first, .., last] if column.choices().is_empty() => {
            format!("{} to {}", levels[*first].value, levels[*last].value)
        }
        _ => listed(places.iter().map(|&at| crate::reading::cell(column, levels[at].value))),
    };
    let tied = |places: &[usize]| {
        format!("{}{}", values(places), if places.len() > 1 { " (a tie)" } else { "" })
    };
    let at_ends = |places: &[usize]| (places.contains(&0), places.contains(&(levels.len() - 1)));
    match (at_ends(&lowest), at_ends(&highest)) {
        _ if high - low <= 2.0 * slack => format!("{name} makes no clear difference to {outcome}."),
        _ if !column.choices().is_empty() => format!(
            "{name}: {outcome} is highest with {}, and lower by {span} with {}.",
            tied(&highest),
            tied(&lowest)
        ),
        ((true, false), (false, true)) => format!("More {name} raises {outcome}, by up to {span}."),
        ((false, true), (true, false)) => format!("More {name} lowers {outcome}, by up to {span}."),
        (_, (false, false)) => format!(
            "{name}: {outcome} peaks at {}, and is up to {span} lower elsewhere.",
            values(&highest)
        ),
        _ => format!(
            "{name}: {outcome} dips at {}, and is up to {span} higher elsewhere.",
            values(&lowest)
        ),
    }
}

fn contour(study: &Study, models: &Models, at: usize, effects: &[Effect]) -> Option<Markup> {
    let best = study.best_in(at)?;
    let found = effects::interaction(study.campaign, models, at, effects, &best.row)?;
    let names = found.columns.map(|column| study.campaign.history().columns()[column].name.clone());
    let is_slight = found.strength < 0.25 * study.validations[at].as_ref()?.error;
    let title =
        format!("Contours of {} over {} and {}", study.objectives[at].name, names[0], names[1]);
    let ring = found.columns.map(|column| best.row[column]);
    Some(html! { div {
        (plot::Contour { title, names, levels: found.levels, values: found.predicted, ring })
        p.note {
            "These two interact most"
            @if is_slight { ", though hardly: their effects nearly add up" }
            ". All else is as in " (study.label(best.ids[0])) " (the ring)."
        }
    } })
}

fn curve(column: &Column, effect: &Effect, y: Axis) -> Chart {
    let (name, (width, height)) = (&column.name, SMALL);
    let mut levels: Vec<_> = effect.levels.iter().collect();
    let x = match &column.kind {
        Kind::Label { choices } => {
            levels.sort_by(|a, b| b.mean.total_cmp(&a.mean));
            let names = Axis::names(levels.iter().map(|level| &choices[level.value as usize]));
            let bars = ((0..).map(f64::from).zip(&levels))
                .map(|(place, level)| (place, level.mean, level.spread.0, level.spread.1));
            let title = match choices.len() {
                all if all > levels.len() => format!("{name} ({} of {all})", levels.len()),
                _ => name.clone(),
            };
            return Chart::new(title, names, y)
                .sideways()
                .sized(width, height.max(70 + 15 * levels.len() as u32))
                .with(Series::intervals("", bars));
        }
        Kind::Number { log: true, .. } => Axis::log(name),
        _ => Axis::linear(name),
    };
    let band = (levels.iter()).map(|level| (level.value, level.spread.0, level.spread.1));
    Chart::new(name, x, y)
        .sized(width, height)
        .with(Series::band("", band))
        .with(Series::line("", levels.iter().map(|level| (level.value, level.mean))))
}
