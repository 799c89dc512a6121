//! At which fidelity the next batch is measured.
//!
//! Screening gets an allowance, counted in full batches. It is PROBE until the screen has shown a
//! pattern or agreed with full results. Then it is FIRST, and LATER·r² more for each full batch,
//! where r is that agreement. A screen that has shown neither is tried on the first recipes that
//! were measured in full.

use control::statistics::correlation;

use crate::analysis::agreement;
use crate::campaign::{Campaign, Id, RowKey, Status};
use crate::{Code, Diagnostic};

const PROBE: f64 = 0.25;
/// The fewest screens that can show a pattern, and the most pairs that are made to test one
/// without.
const FEWEST: usize = 8;
const FIRST: f64 = 0.35;
const LATER: f64 = 0.2;
/// Fisher's z of the agreement that is expected, and the number of pairs that this counts for.
const EXPECTED_Z: f64 = 0.8;
const EXPECTED_PAIRS: f64 = 4.0;
/// Batches take time too, so no more screens than this follow each other.
const IN_A_ROW: usize = 12;

/// The fidelity to use, cheapest first while its allowance lasts; the only recipes to measure, if
/// the batch is a test of the screen; and why. `is_open` says whether a fidelity has recipes left.
pub(super) fn choose(
    campaign: &Campaign,
    is_open: impl Fn(usize) -> bool,
) -> (usize, Vec<Id>, Option<Diagnostic>) {
    let fidelities = &campaign.settings().conditions.fidelities;
    let history = campaign.history();
    let last_full = history.records().iter().rfind(|it| it.fidelity == 0 && it.batch > 0);
    let screens_in_a_row = history.batches() - last_full.map_or(0, |it| it.batch);
    let mut order = Vec::from_iter(1..fidelities.len());
    order.sort_by(|&a, &b| fidelities[a].cost.total_cmp(&fidelities[b].cost));
    let mut why = "the screens so far have said what they can";
    for &fidelity in &order {
        let (name, cost) = (&fidelities[fidelity].name, fidelities[fidelity].cost);
        let screen = Screen::judge(campaign, fidelity);
        if !screen.leaves_a_batch {
            why = "the rest of the budget is needed for it";
            continue;
        }
        let needs_a_test = !screen.is_heeded && !screen.is_due && screens_in_a_row == 0;
        let tests = if needs_a_test { untested(campaign, fidelity) } else { Vec::new() };
        if !tests.is_empty() {
            let notice = format!(
                "This batch measures recipes by `{name}` that were measured in full, \
                 to see whether it agrees."
            );
            return (fidelity, tests, Some(Code::Batch.says(notice)));
        }
        if screen.is_due && screens_in_a_row < IN_A_ROW && is_open(fidelity) {
            let trust = screen.trust();
            let notice = format!(
                "This batch is measured by `{name}`: it costs {cost} a recipe, and {trust}."
            );
            return (fidelity, Vec::new(), Some(Code::Batch.says(notice)));
        }
        if screen.z < 0.4 || !screen.is_heeded {
            why = "the screen has said little about it";
        }
    }
    let notice = Code::Batch.says(format!("This batch is measured in full: {why}."));
    (0, Vec::new(), (!order.is_empty()).then_some(notice))
}

/// Where a cheaper fidelity stands.
struct Screen {
    /// The results of the recipes that were measured both by it and in full.
    pairs: Vec<(f64, f64)>,
    /// Fisher's z of their correlation, drawn toward what is expected.
    z: f64,
    /// Whether the models use it.
    is_heeded: bool,
    /// Whether its allowance covers half of another batch, or it has had none.
    is_due: bool,
    /// Whether the budget would still pay for a full batch after one of its own.
    leaves_a_batch: bool,
}

impl Screen {
    fn judge(campaign: &Campaign, fidelity: usize) -> Self {
        let (settings, records) = (campaign.settings(), campaign.history().records());
        let fidelities = &settings.conditions.fidelities;
        let screen = &fidelities[fidelity];
        let wells = settings.budget.batch as f64;
        let spent = |fidelity: usize| -> f64 {
            let paid = records.iter().filter(|it| it.fidelity == fidelity && it.spends_budget());
            paid.map(|it| it.cost).sum()
        };

        let pairs = agreement(campaign, fidelity, settings.goals()[0]);
        let weight = pairs.len().saturating_sub(2) as f64;
        let seen_z = correlation(&pairs).clamp(-0.95, 0.95).atanh();
        let z = (EXPECTED_Z * EXPECTED_PAIRS + weight * seen_z) / (EXPECTED_PAIRS + weight);
        let is_heeded = records
            .first()
            .zip(campaign.models().ok())
            .is_some_and(|(any, models)| models.heeds(&screen.name, &any.row));

        let allowance = match is_heeded {
            true => FIRST * wells + LATER * z.tanh().max(0.0).powi(2) * spent(0),
            false => (PROBE * wells).max(FEWEST as f64 * screen.cost).min(wells),
        };
        let own_share = allowance / (fidelities.len() - 1) as f64;
        let cost = screen.cost * screen.batch.unwrap_or(settings.budget.batch) as f64;
        let is_due = spent(fidelity) == 0.0 || spent(fidelity) + 0.5 * cost <= own_share;
        let leaves_a_batch = settings.budget.evaluations.is_none_or(|limit| {
            limit as f64 - campaign.cost() - cost >= wells.min(0.5 * limit as f64)
        });
        Self { pairs, z, is_heeded, is_due, leaves_a_batch }
    }

    /// Why it is believed, in words.
    fn trust(&self) -> String {
        if self.pairs.len() < 4 {
            "it is taken on trust until full results can judge it".into()
        } else {
            format!("it agrees with the full measurement by r = {:.2}", correlation(&self.pairs))
        }
    }
}

/// Of the first recipes that were measured in full, those that the screen has not seen, if there
/// are enough to judge by.
fn untested(campaign: &Campaign, fidelity: usize) -> Vec<Id> {
    let (settings, records) = (campaign.settings(), campaign.history().records());
    let conditions = campaign.conditions();
    let screened = records.iter().filter(|it| it.fidelity == fidelity);
    let screened = Vec::from_iter(screened.map(|it| conditions.recipe(&it.row)));
    let is_new = |row: &[f64]| screened.iter().all(|seen| RowKey(seen) != RowKey(row));
    let full = records.iter().filter(|it| {
        it.fidelity == 0 && it.status() == Status::Done && it.head.is_none() && !it.outside
    });
    let unseen = full.take(FEWEST).filter(|it| is_new(&conditions.recipe(&it.row)));
    let ids = Vec::from_iter(unseen.map(|it| it.id));
    let wells = settings.conditions.fidelities[fidelity].batch.unwrap_or(settings.budget.batch);
    if ids.len() < wells.min(4) { Vec::new() } else { ids.into_iter().take(wells).collect() }
}
