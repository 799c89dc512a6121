//! A campaign as the page's screens need it.

use ga::Kind;
use serde_json::{Value, json};

use crate::analysis::{aim, sentences};
use crate::campaign::{Campaign, Status, describe};
use crate::{batch, export};

pub fn counts(campaign: &Campaign) -> Value {
    let count = |status| campaign.count(status);
    json!({ "done": count(Status::Done), "pending": count(Status::Pending), "failed": count(Status::Failed), "batches": campaign.history().batches() })
}

/// All that needs no model.
pub fn outline(campaign: &Campaign) -> Value {
    let (settings, space) = (campaign.settings(), &campaign.settings().space);
    let input = |(at, column): (usize, &ga::Column)| {
        let (min, max, mixture) = match column.kind {
            Kind::Number { min, max, .. } => (min, max, None),
            Kind::Component { mixture, total } => (0.0, total, Some(mixture)),
            Kind::Label { .. } => (0.0, 0.0, None),
        };
        let values = space.spec().variables.get(at).and_then(|it| {
            if let ga::Domain::Values(values) = &it.domain { Some(values) } else { None }
        });
        json!({
            "name": column.name, "choices": column.choices(), "values": values, "min": min, "max": max, "step": space.step(at), "mixture": mixture,
            "unit": settings.units.get(&column.name), "observed": settings.conditions.observed.contains(&at), "fidelity": settings.conditions.fidelity == Some(at),
            "swept": settings.conditions.sweep.as_ref().is_some_and(|sweep| sweep.0 == at),
        })
    };
    let outcome = |it: &control::Objective| json!({ "name": it.name, "aim": aim(it), "unit": it.unit, "steers": it.goal.is_some() });
    json!({
        "counts": counts(campaign),
        "inputs": Value::from_iter(space.columns().iter().enumerate().map(input)),
        "totals": Value::from_iter(space.spec().mixtures.iter().map(|it| json!(it.total))),
        "outcomes": Value::from_iter(settings.outcomes.iter().map(outcome)),
        "told": Value::from_iter(settings.objectives.iter().map(|it| &*it.name)),
        "batch": settings.budget.batch,
        "simulated": settings.oracle.is_some(),
        "last_tell": campaign.history().tells().last().map(|it| json!({ "source": &*it.source, "rows": it.rows })),
        "pending": export::export_pending(campaign),
    })
}

pub fn status(campaign: &Campaign) -> Value {
    let summary = campaign.summary();
    let recipe = |row: &[f64]| describe(campaign.settings(), campaign.history().columns(), row);
    let leader = |best: &crate::analysis::Best| {
        let values = campaign.settings().outcomes.iter().enumerate().filter(|(at, _)| best.counts[*at] > 0).map(|(at, it)| {
            let estimate = best.estimates[at].filter(|it| it.0 != best.means[at]).map(|(value, error)| crate::analysis::shown(it, value, error));
            json!({ "name": it.name, "value": crate::analysis::shown(it, best.means[at], None), "estimate": estimate })
        });
        json!({ "id": campaign.history().label(best.ids[0]), "recipe": recipe(&best.row), "values": Value::from_iter(values), "row": best.row })
    };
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

pub fn reasons(campaign: &Campaign) -> sheet::Table {
    batch::why(campaign, &Vec::from_iter(campaign.history().with_status(Status::Pending).cloned()))
}

/// The predictions for a row and for its neighbours along each input, and the rules that it breaks.
pub fn explore(campaign: &Campaign, mut rows: Vec<Vec<f64>>) -> crate::Result<Value> {
    let space = &campaign.settings().space;
    let is_cell = |(column, value): (&ga::Column, &f64)| {
        column.choices().is_empty() || column.label(*value).is_some()
    };
    if rows.is_empty()
        || rows.len() > 2000
        || rows.iter().any(|row| {
            row.len() != space.columns().len() || !space.columns().iter().zip(row).all(is_cell)
        })
    {
        return Err(crate::Error::input("the recipe does not fit this campaign; reload the page"));
    }
    for row in &mut rows {
        (0..row.len())
            .for_each(|at| row[at] = if space.is_on(at, row) { row[at] } else { f64::NAN });
        *row = campaign.history().widen(std::mem::take(row));
    }
    let forecasts = campaign
        .models()?
        .predict(&rows)
        .into_iter()
        .map(|it| it.map(|it| json!({ "mean": it.mean, "sd": it.sd })));
    Ok(
        json!({ "forecasts": Value::from_iter(forecasts), "violations": campaign.violations(&rows[0]), "row": rows[0] }),
    )
}
