//! At which fidelity the next batch is measured.
//!
//! Screening gets an allowance, counted in full batches: FIRST to begin with, and LATER·r² for each full
//! batch since, where r is how well the screen has agreed with the full measurement.

use control::statistics::correlation;
use surrogate::knob;

use crate::analysis::agreement;
use crate::campaign::Campaign;
use crate::{Code, Diagnostic};

const FIRST: f64 = 0.7;
const LATER: f64 = 0.5;
/// Fisher's z of the agreement that is expected, and the number of pairs that this counts for.
const EXPECTED: (f64, f64) = (0.8, 4.0);
/// Batches take time too, so no more screens than this follow each other.
const IN_A_ROW: usize = 12;

/// The fidelity to use, cheapest first while its allowance lasts, and why. `is_open` says whether
/// one has recipes left.
pub(super) fn choose(
    campaign: &Campaign,
    is_open: impl Fn(usize) -> bool,
) -> (usize, Option<Diagnostic>) {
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
        let allowance = (knob("first", FIRST) * wells
            + knob("later", LATER) * z.tanh().max(0.0).powi(2) * spent(0))
            / order.len() as f64;
        let cost = screen.cost * screen.batch.unwrap_or(settings.budget.batch) as f64;
        let leaves_a_batch = settings.budget.evaluations.is_none_or(|limit| {
            limit as f64 - campaign.cost() - cost >= wells.min(0.5 * limit as f64)
        });
        let is_due = spent(fidelity) == 0.0 || spent(fidelity) + 0.5 * cost <= allowance;
        if is_due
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
                Some(Code::Batch.says(format!(
                    "This batch is measured by `{}`: it costs {} a recipe, and {trust}.",
                    screen.name, screen.cost
                ))),
            );
        } else if !leaves_a_batch {
            why = "the rest of the budget is needed for it";
        } else if z < 0.4 {
            why = "the screen has said little about it";
        }
    }
    (0, order.first().map(|_| Code::Batch.says(format!("This batch is measured in full: {why}."))))
}
