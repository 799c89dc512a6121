//! Where a campaign stands: counts, budget and the best recipes, as text and as JSON.

use std::fmt;

use ga::{Column, Kind};
use serde_json::{Map, Value, json};

use super::{Best, Campaign, Status, Stop};
use crate::control::Objective;
use crate::wording::{counted, listed, rounded};

/// How many recipes the text shows when there is one goal.
const LEADERS: usize = 5;
/// How many recipes of a front the text shows.
const FRONT_SHOWN: usize = 30;

/// Where a campaign stands. It displays as the text of `runner status`.
pub struct Summary<'a> {
    campaign: &'a Campaign,
    /// Why it is over, if it is.
    pub stop: Option<Stop>,
    /// With one goal the best few recipes in order; with several, the front.
    pub leaders: Vec<Best>,
    /// Ways in which the history differs from today's file.
    pub notices: Vec<String>,
}

impl Campaign {
    /// Where the campaign stands.
    pub fn summary(&self) -> Summary<'_> {
        Summary {
            campaign: self,
            stop: self.stop(),
            leaders: self.leaders(LEADERS),
            notices: self.changes(),
        }
    }
}

impl Summary<'_> {
    /// How many recipes have this status.
    pub fn count(&self, status: Status) -> usize {
        self.campaign.history.with_status(status).count()
    }

    /// Lines on the counts and the budget.
    pub(crate) fn standing(&self) -> String {
        let campaign = self.campaign;
        let counts = Status::ALL.map(|status| (self.count(status), status));
        let shown = counts.iter().filter(|(count, status)| {
            *count > 0 || matches!(status, Status::Done | Status::Pending)
        });
        let counts = listed(shown.map(|(count, status)| format!("{count} {status}")));
        let batches = counted(campaign.history.batches(), "batch");
        let spent = campaign.spent();
        let budget = match campaign.settings.budget.evaluations.zip(campaign.budget_left()) {
            Some((limit, left)) => format!("{spent} of {limit} spent, {left} left"),
            None => format!("{spent} spent, no limit"),
        };
        format!("{counts}; {batches}.\nBudget: {budget}.")
    }

    /// The object of `runner status --json`.
    pub fn to_json(&self) -> Value {
        let campaign = self.campaign;
        let mut object = json!({ "name": campaign.settings.name });
        for status in Status::ALL {
            object[status.to_string()] = self.count(status).into();
        }
        let best = self.leaders.iter().take(if self.is_front() { usize::MAX } else { 1 });
        object["batches"] = campaign.history.batches().into();
        object["budget"] = campaign.settings.budget.evaluations.into();
        object["spent"] = campaign.spent().into();
        object["budget_left"] = campaign.budget_left().into();
        object["stopped"] = json!(self.stop.as_ref().map(|stop| match stop {
            Stop::Target(_) => "target",
            Stop::Patience(_) => "patience",
            Stop::Budget(_) => "budget",
        }));
        object["best"] = best.map(|best| self.row_json(best)).collect();
        object
    }

    fn row_json(&self, best: &Best) -> Value {
        let history = &self.campaign.history;
        let mut row = Map::new();
        row.insert("id".into(), history.label(best.ids[0]).into());
        for (column, &value) in history.columns().iter().zip(&best.row) {
            row.insert(column.name.clone(), label(column, value).map_or(value.into(), Value::from));
        }
        for (objective, &mean) in self.campaign.settings.objectives.iter().zip(&best.means) {
            row.insert(objective.name.clone(), mean.into());
        }
        row.entry("n").or_insert(best.ids.len().into());
        row.entry("ids").or_insert(best.ids.iter().map(|&id| history.label(id)).collect());
        row.into()
    }

    fn is_front(&self) -> bool {
        self.campaign
            .settings
            .objectives
            .iter()
            .filter(|objective| objective.goal.is_some())
            .count()
            > 1
    }

    fn write_nearest(&self, formatter: &mut fmt::Formatter, nearest: &Best) -> fmt::Result {
        let need = |(objective, &mean): (&Objective, &f64)| {
            let need = match (objective.at_least, objective.at_most) {
                _ if mean.is_nan() => "measured".to_owned(),
                (Some(least), _) if mean < least => format!("at least {least}"),
                (_, Some(most)) if mean > most => format!("at most {most}"),
                _ => return None,
            };
            Some(format!("`{}` {need}", objective.name))
        };
        let objectives = self.campaign.settings.objectives.iter();
        let needs = listed(objectives.zip(&nearest.means).filter_map(need));
        write!(formatter, "No recipe qualifies as best. The nearest would need {needs}:")?;
        self.write_recipe(formatter, nearest)
    }

    fn write_recipe(&self, formatter: &mut fmt::Formatter, best: &Best) -> fmt::Result {
        let history = &self.campaign.history;
        let objectives = self.campaign.settings.objectives.iter().enumerate();
        let outcomes = objectives.map(|(at, objective)| match best.counts[at] {
            0 => format!("{} not measured", objective.name),
            1 => format!("{} = {}", objective.name, rounded(best.means[at])),
            n => format!("{} = {} (mean, n = {n})", objective.name, rounded(best.means[at])),
        });
        let id = history.label(best.ids[0]);
        let indent = id.chars().count();
        write!(formatter, "\n  {id}  {}", outcomes.collect::<Vec<_>>().join(", "))?;
        write!(formatter, "\n  {:indent$}  {}", "", describe(history.columns(), &best.row))
    }
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let name = &self.campaign.settings.name;
        writeln!(formatter, "{name}: {}", self.standing())?;
        if let Some(stop) = &self.stop {
            writeln!(formatter, "{stop}")?;
        }
        match self.leaders.len() {
            0 => match self.campaign.nearest_to_limits() {
                Some(nearest) => self.write_nearest(formatter, &nearest)?,
                None if self.count(Status::Done) > 0 => {
                    write!(formatter, "No result lies in today's space.")?
                }
                None if self.count(Status::Failed) == 0 => write!(formatter, "No results yet.")?,
                None => write!(formatter, "No recipe has worked yet.")?,
            },
            size if self.is_front() => {
                write!(formatter, "Best trade-offs (the front has {}):", counted(size, "recipe"))?
            }
            _ => write!(formatter, "Best so far:")?,
        }
        self.leaders
            .iter()
            .take(FRONT_SHOWN)
            .try_for_each(|best| self.write_recipe(formatter, best))?;
        if let more @ 1.. = self.leaders.len().saturating_sub(FRONT_SHOWN) {
            write!(formatter, "\n  and {more} more, which `runner status --json` lists")?;
        }
        self.campaign.best_outside().map_or(Ok(()), |best| {
            let why = listed(self.campaign.violations(&best.row));
            write!(formatter, "\nOutside today's space, and so not counted ({why}):")?;
            self.write_recipe(formatter, &best)
        })
    }
}

fn label(column: &Column, value: f64) -> Option<&str> {
    match &column.kind {
        Kind::Label { choices } if !value.is_nan() => {
            choices.get(value as usize).map(String::as_str)
        }
        _ => None,
    }
}

/// A recipe on one line, without its absent components and switched-off variables.
pub fn describe(columns: &[Column], row: &[f64]) -> String {
    let cells = columns.iter().zip(row).filter_map(|(column, &value)| {
        let absent =
            value.is_nan() || (value == 0.0 && matches!(column.kind, Kind::Component { .. }));
        let text = label(column, value).map_or_else(|| value.to_string(), str::to_owned);
        (!absent).then(|| format!("{} = {text}", column.name))
    });
    cells.collect::<Vec<_>>().join(", ")
}
