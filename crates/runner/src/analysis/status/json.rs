//! A summary for programs.

use serde_json::{Map, Value, json};

use super::Summary;
use crate::analysis::{Best, Promising, Stop};
use crate::campaign::{Id, Status};

impl Summary<'_> {
    /// The object of `status`.
    pub fn to_json(&self) -> Value {
        let (campaign, objectives) = (self.analysis.campaign, self.analysis.objectives);
        let mut object = json!({ "name": campaign.settings().name });
        for status in Status::ALL {
            object[status.to_string()] = self.count(status).into();
        }
        let best = self.leaders.iter().take(if self.analysis.is_front() { usize::MAX } else { 1 });
        object["batches"] = campaign.history().batches().into();
        object["budget"] = campaign.settings().budget.evaluations.into();
        object["spent"] = if campaign.cost().fract() == 0.0 {
            campaign.spent().into()
        } else {
            campaign.cost().into()
        };
        object["budget_left"] = campaign.budget_left().into();
        object["stopped"] = json!(self.stop.as_ref().map(|stop| match stop {
            Stop::Target(_) => "target",
            Stop::Patience(_) => "patience",
            Stop::Budget(_) => "budget",
        }));
        object["best"] = best.map(|best| self.best_json(best)).collect();
        object["highest"] = self.highest.as_ref().map(|best| self.best_json(best)).into();
        let promising = |it: &Promising| {
            self.row_json(it.id, &it.row, it.forecasts.iter().map(|it| it.map(|(mean, _)| mean)))
        };
        object["promising"] = self.promising.as_ref().map(promising).into();
        object["guidance"] = json!(self.guidance);
        object["outlook"] = json!(self.outlook);
        object["drift_corrected"] =
            self.analysis.drift().iter().map(|&(at, ..)| &*objectives[at].name).collect();
        object
    }

    fn row_json(
        &self,
        id: Option<Id>,
        row: &[f64],
        outcomes: impl Iterator<Item = Option<f64>>,
    ) -> Map<String, Value> {
        let history = self.analysis.campaign.history();
        let swept =
            self.analysis.conditions.sweep.as_ref().map(|sweep| &history.columns()[sweep.0]);
        let inputs = history
            .columns()
            .iter()
            .zip(row)
            .filter(|(it, _)| swept.is_none_or(|swept| swept.name != it.name))
            .map(|(it, &value)| {
                (it.name.clone(), it.label(value).map_or(value.into(), Value::from))
            });
        let outcomes = self
            .analysis
            .objectives
            .iter()
            .zip(outcomes)
            .map(|(it, value)| (it.name.clone(), value.into()));
        [("id".into(), id.map(|id| history.label(id)).into())]
            .into_iter()
            .chain(inputs)
            .chain(outcomes)
            .collect()
    }

    fn best_json(&self, best: &Best) -> Value {
        let mut row =
            self.row_json(Some(best.ids[0]), &best.row, best.means.iter().copied().map(Some));
        let estimates = self.analysis.objectives.iter().zip(&best.estimates);
        row.entry("n").or_insert(best.ids.len().into());
        row.entry("ids").or_insert(
            best.ids.iter().map(|&id| self.analysis.campaign.history().label(id)).collect(),
        );
        row.entry("estimate").or_insert(
            estimates.map(|(it, estimate)| (&it.name, estimate.map(|(value, _)| value))).collect(),
        );
        row.into()
    }
}
