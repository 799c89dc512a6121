//! At which fidelity the next batch is measured.
//!
//! Screening gets an allowance, counted in full batches. It is PROBE until the screen has shown a pattern
//! or agreed with full results. Then it is FIRST, and LATER·r² more for each full batch, where r is that
//! agreement. A screen that has shown neither is tried on the first recipes that were measured in full.

use control::statistics::correlation;

use crate::analysis::agreement;
use crate::campaign::{Campaign, Id, RowKey, Status};
use crate::{Code, Diagnostic};

const PROBE: f64 = 0.2;
/// The fewest screens that can show a pattern, and the most pairs that are made to test one without.
const FEWEST: usize = 8;
const FIRST: f64 = 0.35;
const LATER: f64 = 0.2;
/// Fisher's z of the agreement that is expected, and the number of pairs that this counts for.
const EXPECTED: (f64, f64) = (0.8, 4.0);
/// Batches take time too, so no more screens than this follow each other.
const IN_A_ROW: usize = 12;

/// The fidelity to use, cheapest first while its allowance lasts, the only recipes to measure if it is
/// a test, and why. `is_open` says whether a fidelity has recipes left.
pub(super) fn choose(
    campaign: &Campaign,
    is_open: impl Fn(usize) -> bool,
) -> (usize, Vec<Id>, Option<Diagnostic>) {
    let (settings, records) = (campaign.settings(), campaign.history().records());
    let (fidelities, wells) = (&settings.conditions.fidelities, settings.budget.batch as f64);
    let spent = |fidelity: usize| -> f64 {
        records
            .iter()
            .filter(|it| it.fidelity == fidelity && it.spends_budget())
            .map(|it| it.cost)
            .sum()
    };
    let last_full =
        records.iter().rev().find(|it| it.fidelity == 0 && it.batch > 0).map_or(0, |it| it.batch);
    let mut order = Vec::from_iter(1..fidelities.len());
    order.sort_by(|&a, &b| fidelities[a].cost.total_cmp(&fidelities[b].cost));
    let mut why = "the screens so far have said what they can";
    for &fidelity in &order {
        let (screen, pairs) =
            (&fidelities[fidelity], agreement(campaign, fidelity, settings.goals()[0]));
        let weight = pairs.len().saturating_sub(2) as f64;
        let z = (EXPECTED.0 * EXPECTED.1 + weight * correlation(&pairs).clamp(-0.95, 0.95).atanh())
            / (EXPECTED.1 + weight);
        let is_heeded = records
            .first()
            .zip(campaign.models().ok())
            .is_some_and(|(any, models)| models.heeds(&screen.name, &any.row));
        let allowance = match is_heeded {
            true => FIRST * wells + LATER * z.tanh().max(0.0).powi(2) * spent(0),
            false => (PROBE * wells).max(FEWEST as f64 * screen.cost).min(wells),
        } / order.len() as f64;
        let cost = screen.cost * screen.batch.unwrap_or(settings.budget.batch) as f64;
        let leaves_a_batch = settings.budget.evaluations.is_none_or(|limit| {
            limit as f64 - campaign.cost() - cost >= wells.min(0.5 * limit as f64)
        });
        let is_due = spent(fidelity) == 0.0 || spent(fidelity) + 0.5 * cost <= allowance;
        let tests = if is_heeded || is_due || last_full < campaign.history().batches() {
            Vec::new()
        } else {
            untested(campaign, fidelity)
        };
        if leaves_a_batch && !tests.is_empty() {
            let notice = format!(
                "This batch measures recipes by `{}` that were measured in full, to see whether it agrees.",
                screen.name
            );
            return (fidelity, tests, Some(Code::Batch.says(notice)));
        } else if is_due
            && leaves_a_batch
            && campaign.history().batches() - last_full < IN_A_ROW
            && is_open(fidelity)
        {
            let trust = if pairs.len() < 4 {
                "it is taken on trust until full results can judge it".into()
            } else {
                format!("it agrees with the full measurement by r = {:.2}", correlation(&pairs))
            };
            return (
                fidelity,
                Vec::new(),
                Some(Code::Batch.says(format!(
                    "This batch is measured by `{}`: it costs {} a recipe, and {trust}.",
                    screen.name, screen.cost
                ))),
            );
        } else if !leaves_a_batch {
            why = "the rest of the budget is needed for it";
        } else if z < 0.4 || !is_heeded {
            why = "the screen has said little about it";
        }
    }
    (
        0,
        Vec::new(),
        order.first().map(|_| Code::Batch.says(format!("This batch is measured in full: {why}."))),
    )
}

/// Of the first recipes that were measured in full, those that the screen has not seen, if there are enough to judge by.
fn untested(campaign: &Campaign, fidelity: usize) -> Vec<Id> {
    let (records, conditions, settings) =
        (campaign.history().records(), campaign.conditions(), campaign.settings());
    let screened = Vec::from_iter(
        records.iter().filter(|it| it.fidelity == fidelity).map(|it| conditions.recipe(&it.row)),
    );
    let full = records
        .iter()
        .filter(|it| {
            it.fidelity == 0 && it.status() == Status::Done && it.head.is_none() && !it.outside
        })
        .take(FEWEST);
    let ids = Vec::from_iter(
        full.filter(|it| {
            screened.iter().all(|row| RowKey(row) != RowKey(&conditions.recipe(&it.row)))
        })
        .map(|it| it.id),
    );
    let wells = settings.conditions.fidelities[fidelity].batch.unwrap_or(settings.budget.batch);
    if ids.len() < wells.min(4) { Vec::new() } else { ids.into_iter().take(wells).collect() }
}
