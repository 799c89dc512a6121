//! A campaign as the page's screens need it.

use ga::Kind;
use serde_json::{Value, json};

use crate::analysis::{Best, aim, sentences, shown};
use crate::campaign::{Campaign, Status, describe};
use crate::config::Settings;
use crate::{Error, Result, batch, export};

/// The most rows that one call may have predicted.
const MOST_EXPLORED: usize = 2000;

pub fn counts(campaign: &Campaign) -> Value {
    let count = |status| campaign.count(status);
    json!({
        "done": count(Status::Done),
        "pending": count(Status::Pending),
        "failed": count(Status::Failed),
        "batches": campaign.history().batches(),
    })
}

/// All that needs no model.
pub fn outline(campaign: &Campaign) -> Value {
    let settings = campaign.settings();
    let space = &settings.space;
    let inputs = (0..space.columns().len()).map(|at| input(settings, at));
    let outcome = |it: &control::Objective| {
        let steers = it.goal.is_some();
        json!({ "name": it.name, "aim": aim(it), "unit": it.unit, "steers": steers })
    };
    let last_tell = campaign.history().tells().last();
    json!({
        "counts": counts(campaign),
        "inputs": Value::from_iter(inputs),
        "totals": Value::from_iter(space.spec().mixtures.iter().map(|it| json!(it.total))),
        "outcomes": Value::from_iter(settings.outcomes.iter().map(outcome)),
        "told": Value::from_iter(settings.objectives.iter().map(|it| &*it.name)),
        "batch": settings.budget.batch,
        "simulated": settings.oracle.is_some(),
        "last_tell": last_tell.map(|it| json!({ "source": &*it.source, "rows": it.rows })),
        "pending": export::export_pending(campaign),
    })
}

fn input(settings: &Settings, at: usize) -> Value {
    let Settings { space, conditions, .. } = settings;
    let column = &space.columns()[at];
    let (min, max, mixture) = match column.kind {
        Kind::Number { min, max, .. } => (min, max, None),
        Kind::Component { mixture, total } => (0.0, total, Some(mixture)),
        Kind::Label { .. } => (0.0, 0.0, None),
    };
    let values = match space.spec().variables.get(at).map(|it| &it.domain) {
        Some(ga::Domain::Values(values)) => Some(values),
        _ => None,
    };
    json!({
        "name": column.name,
        "choices": column.choices(),
        "values": values,
        "min": min,
        "max": max,
        "step": space.step(at),
        "mixture": mixture,
        "unit": settings.units.get(&column.name),
        "observed": conditions.observed.contains(&at),
        "fidelity": conditions.fidelity == Some(at),
        "swept": conditions.sweep.as_ref().is_some_and(|sweep| sweep.0 == at),
    })
}

pub fn status(campaign: &Campaign) -> Value {
    let summary = campaign.summary();
    let leader = |best: &Best| leader(campaign, best);
    json!({
        "leaders": Value::from_iter(summary.leaders.iter().take(30).map(leader)),
        "highest": summary.highest.as_ref().map(leader),
        "standing": summary.standing(),
        "stop": summary.stop.as_ref().map(ToString::to_string),
        "advice": summary.advice(),
        "chance": summary.outlook.map(|it| it.chance),
        "promise": summary.promise(),
        "remarks": ([summary.corrections(), sentences(&summary.guidance)].concat()),
        "notices": summary.notices,
    })
}

fn leader(campaign: &Campaign, best: &Best) -> Value {
    let (settings, history) = (campaign.settings(), campaign.history());
    let measured = settings.outcomes.iter().enumerate().filter(|(at, _)| best.counts[*at] > 0);
    let values = measured.map(|(at, outcome)| {
        let estimate = best.estimates[at].filter(|(value, _)| *value != best.means[at]);
        json!({
            "name": outcome.name,
            "value": shown(outcome, best.means[at], None),
            "estimate": estimate.map(|(value, error)| shown(outcome, value, error)),
        })
    });
    json!({
        "id": history.label(best.ids[0]),
        "recipe": describe(settings, history.columns(), &best.row),
        "values": Value::from_iter(values),
        "row": best.row,
    })
}

pub fn reasons(campaign: &Campaign) -> sheet::Table {
    batch::why(campaign, &Vec::from_iter(campaign.history().with_status(Status::Pending).cloned()))
}

/// The predictions for a row and for its neighbours along each input, and the rules that it breaks.
pub fn explore(campaign: &Campaign, mut rows: Vec<Vec<f64>>) -> Result<Value> {
    let space = &campaign.settings().space;
    let is_cell = |(column, value): (&ga::Column, &f64)| {
        column.choices().is_empty() || column.label(*value).is_some()
    };
    let fits = |row: &Vec<f64>| {
        row.len() == space.columns().len() && space.columns().iter().zip(row).all(is_cell)
    };
    if !(1..=MOST_EXPLORED).contains(&rows.len()) || !rows.iter().all(fits) {
        return Err(Error::input("the recipe does not fit this campaign; reload the page"));
    }
    for row in &mut rows {
        for at in 0..row.len() {
            if !space.is_on(at, row) {
                row[at] = f64::NAN;
            }
        }
        *row = campaign.history().widen(std::mem::take(row));
    }
    let forecasts = campaign.models()?.predict(&rows).into_iter();
    let forecasts = forecasts.map(|it| it.map(|it| json!({ "mean": it.mean, "sd": it.sd })));
    Ok(json!({
        "forecasts": Value::from_iter(forecasts),
        "violations": campaign.violations(&rows[0]),
        "row": rows[0],
    }))
}
