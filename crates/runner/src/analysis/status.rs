//! Where a campaign stands: counts, budget, the best recipes and the outlook, as text and as JSON.

use std::fmt;

use control::{Goal, Objective, Role};
use diagnostic::wording::{counted, listed, rounded, rounded_beside};
use serde_json::{Map, Value, json};

use super::statistics::percent;
use super::{Analysis, Best, Outlook, Promising, Stop};
use crate::Diagnostic;
use crate::campaign::{Campaign, Status, describe};

/// How many recipes are kept, and how many the text shows, when there is one goal.
const LEADERS: (usize, usize) = (10, 5);
/// How many recipes of a front the text shows.
const FRONT_SHOWN: usize = 30;

/// Where a campaign stands. It displays as the text of `status`.
pub struct Summary<'a> {
    pub(crate) analysis: Analysis<'a>,
    /// Why it is over, if it is.
    pub stop: Option<Stop>,
    /// With one goal the best few recipes in order; with several, the front.
    pub leaders: Vec<Best>,
    /// The recipe with the best readings, if it is not the first leader.
    pub highest: Option<Best>,
    /// The models' own optimum.
    pub promising: Option<Promising>,
    /// What another batch may bring.
    pub outlook: Option<Outlook>,
    /// How related work, hunches and screens have fared.
    pub guidance: Vec<super::Guidance>,
    /// Ways in which the history differs from today's file.
    pub notices: Vec<Diagnostic>,
}

impl Campaign {
    /// How many recipes have this status. A sweep's rows count as one.
    pub(crate) fn count(&self, status: Status) -> usize {
        self.history().with_status(status).filter(|record| record.head.is_none()).count()
    }
    /// Where the campaign stands. This fits the models.
    pub fn summary(&self) -> Summary<'_> {
        let (analysis, menu) = (
            Analysis::of(self),
            crate::reading::read_menu(self.settings()).ok().and_then(|it| it.0),
        );
        let menu = menu.as_ref().map(|menu| &menu[0][..]);
        let is_settled = !analysis.awaits_repeat();
        Summary {
            stop: analysis.stop(),
            leaders: analysis.leaders(LEADERS.0),
            highest: analysis.highest(),
            promising: is_settled.then(|| analysis.promising(menu)).flatten(),
            outlook: is_settled.then(|| analysis.outlook(menu)).flatten(),
            guidance: analysis.guidance(),
            notices: self.changes(),
            analysis,
        }
    }
}

/// What is wanted of an outcome, as in `maximize yield at most 90`.
pub(crate) fn aim(objective: &Objective) -> String {
    let name = &objective.name;
    let goal = match objective.goal {
        Some(Goal::Maximize) => format!("maximize {name}"),
        Some(Goal::Minimize) => format!("minimize {name}"),
        Some(Goal::Match(target)) => format!("match {name} to {target}"),
        None if objective.role == Role::Pass => return format!("pass {name}"),
        None if !objective.steers() => format!("record {name}"),
        None => name.clone(),
    };
    let limits = [("at least", objective.at_least), ("at most", objective.at_most)];
    limits
        .into_iter()
        .filter_map(|(word, limit)| Some(format!(" {word} {}", limit?)))
        .fold(goal, |text, limit| text + &limit)
}

/// A value of an outcome with its unit, and to the digits that its error leaves.
pub(crate) fn shown(objective: &Objective, value: f64, error: Option<f64>) -> String {
    let unit = objective.unit.as_ref().map_or(String::new(), |unit| format!(" {unit}"));
    match (objective.role, error) {
        (Role::Pass, None) if value == 0.0 || value == 1.0 => ["no", "yes"][value as usize].into(),
        (Role::Pass, _) => format!("yes in {}", percent(value)),
        (_, Some(error)) => {
            format!("{} ± {}{unit}", rounded_beside(value, error), rounded_beside(error, error))
        }
        (_, None) => format!("{}{unit}", rounded(value)),
    }
}

impl Summary<'_> {
    /// How many recipes have this status.
    pub fn count(&self, status: Status) -> usize {
        self.analysis.campaign.count(status)
    }

    /// Lines on the counts and the budget.
    pub(crate) fn standing(&self) -> String {
        let campaign = self.analysis.campaign;
        let counts = Status::ALL.map(|status| (self.count(status), status));
        let shown = counts.iter().filter(|(count, status)| {
            *count > 0 || matches!(status, Status::Done | Status::Pending)
        });
        let counts = listed(shown.map(|(count, status)| format!("{count} {status}")));
        let (batches, spent) = (counted(campaign.history().batches(), "batch"), campaign.cost());
        let budget = match campaign.settings().budget.evaluations.zip(campaign.budget_left()) {
            Some((limit, left)) => format!("{spent} of {limit} spent, {left} left"),
            None => format!("{spent} spent, no limit"),
        };
        format!("{counts}; {batches}.\nBudget: {budget}.")
    }

    /// Whether another batch is worth making, in a sentence.
    pub fn advice(&self) -> Option<String> {
        if self.analysis.awaits_repeat() {
            return Some("Repeat the best reading first: it is unlike all others, and what another batch may bring depends on it.".into());
        }
        let (Outlook { chance, gain }, analysis) = (self.outlook?, &self.analysis);
        let verdict = match chance {
            0.35.. => "Another batch is worth making",
            0.1.. => "Another batch may be worth making",
            _ => "Another batch is hardly worth making",
        };
        let what = if self.count(Status::Pending) > 0 { "the pending one" } else { "it" };
        let chance = if chance < 0.05 {
            "under 5 %".into()
        } else {
            format!("about {:.0} %", ((chance * 20.0).round() * 5.0).min(95.0))
        };
        let aim = match self.leaders.len() {
            0 => "finds a recipe within the limits",
            _ if analysis.is_front() => "extends the front",
            _ => "beats the best",
        };
        let noise = if analysis.trusts_readings() || self.leaders.is_empty() {
            ""
        } else {
            " by more than the noise"
        };
        let goal = &analysis.objectives[analysis.campaign.settings().goals()[0]];
        let gain = gain.filter(|_| self.outlook.is_some_and(|it| it.chance >= 0.1)).map(|gain| {
            format!(
                ", and the expected gain in {} is {}",
                goal.name,
                shown(goal, rounded_beside(gain, gain).parse().unwrap_or(gain), None)
            )
        });
        Some(format!(
            "{verdict}: the chance that {what} {aim}{noise} is {chance}{}.",
            gain.unwrap_or_default()
        ))
    }

    /// A sentence for each outcome that drifted.
    pub fn corrections(&self) -> Vec<String> {
        let sentence = |(at, first, last): (usize, f64, f64)| {
            let (name, [first, last]) = (
                &self.analysis.objectives[at].name,
                [first, last].map(|it| rounded_beside(it, last - first)),
            );
            format!(
                "Drift was corrected: a {name} of {first} in the first block reads {last} in the last. Estimates are on the first block's scale."
            )
        };
        self.analysis.drift().into_iter().map(sentence).collect()
    }

    /// What is predicted of the models' optimum, and its recipe.
    pub(crate) fn promise(&self) -> Option<(String, String)> {
        let (Promising { row, id, forecasts }, campaign) =
            (self.promising.as_ref()?, self.analysis.campaign);
        let outcomes = self.analysis.objectives.iter().zip(forecasts);
        let outcomes = listed(outcomes.filter_map(|(it, forecast)| {
            forecast.map(|(mean, sd)| format!("{} {}", it.name, shown(it, mean, Some(sd))))
        }));
        let id = id.map_or("not yet made".into(), |id| campaign.history().label(id));
        Some((
            format!("The model's own optimum ({id}), with {outcomes}:"),
            describe(campaign.settings(), campaign.history().columns(), row),
        ))
    }

    /// The same for programs.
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
        id: Option<crate::campaign::Id>,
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

    fn write_nearest(&self, formatter: &mut fmt::Formatter, nearest: &Best) -> fmt::Result {
        let need = |(objective, &mean): (&Objective, &f64)| {
            let need = match (objective.at_least, objective.at_most) {
                _ if mean.is_nan() && objective.steers() => "measured".to_owned(),
                _ if objective.role == Role::Pass && !objective.allows(mean) => "passed".to_owned(),
                (Some(least), _) if mean < least => format!("at least {least}"),
                (_, Some(most)) if mean > most => format!("at most {most}"),
                _ => return None,
            };
            Some(format!("`{}` {need}", objective.name))
        };
        let needs = listed(self.analysis.objectives.iter().zip(&nearest.means).filter_map(need));
        write!(formatter, "No recipe qualifies as best. The nearest would need {needs}:")?;
        self.write_recipe(formatter, nearest)
    }

    fn write_recipe(&self, formatter: &mut fmt::Formatter, best: &Best) -> fmt::Result {
        let campaign = self.analysis.campaign;
        let outcomes = self.analysis.objectives.iter().enumerate().map(|(at, objective)| {
            let estimate = best.estimates[at]
                .filter(|it| it.0 != best.means[at] && objective.role != Role::Pass);
            let estimate = estimate.map_or(String::new(), |(value, error)| {
                format!(" (estimate {})", shown(objective, value, error))
            });
            let (name, mean) = (&objective.name, shown(objective, best.means[at], None));
            match best.counts[at] {
                0 => format!("{name} not measured"),
                1 => format!("{name} = {mean}{estimate}"),
                n => format!("{name} = {mean} (mean, n = {n}){estimate}"),
            }
        });
        let (id, recipe) = (
            campaign.history().label(best.ids[0]),
            describe(campaign.settings(), campaign.history().columns(), &best.row),
        );
        write!(
            formatter,
            "\n  {id}  {}\n  {:indent$}  {recipe}",
            outcomes.collect::<Vec<_>>().join(", "),
            "",
            indent = id.chars().count()
        )
    }
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let analysis = &self.analysis;
        writeln!(formatter, "{}: {}", analysis.campaign.settings().name, self.standing())?;
        self.stop
            .iter()
            .map(Stop::to_string)
            .chain(self.corrections())
            .try_for_each(|line| writeln!(formatter, "{line}"))?;
        match self.leaders.len() {
            0 => match analysis.nearest_to_limits() {
                Some(nearest) => self.write_nearest(formatter, &nearest)?,
                None if self.count(Status::Done) > 0 => {
                    write!(formatter, "No result lies in today's space.")?
                }
                None if self.count(Status::Failed) == 0 => write!(formatter, "No results yet.")?,
                None => write!(formatter, "No recipe has worked yet.")?,
            },
            size if analysis.is_front() => {
                write!(formatter, "Best trade-offs (the front has {}):", counted(size, "recipe"))?
            }
            _ => write!(formatter, "Best so far:")?,
        }
        let count = if analysis.is_front() { FRONT_SHOWN } else { LEADERS.1 };
        self.leaders.iter().take(count).try_for_each(|best| self.write_recipe(formatter, best))?;
        if let more @ 1.. = self.leaders.len().saturating_sub(FRONT_SHOWN) {
            write!(formatter, "\n  and {more} more, which the report and the JSON form list")?;
        }
        if let Some(highest) = &self.highest {
            write!(formatter, "\nThe best reading is another recipe's, and may be luck or drift:")?;
            self.write_recipe(formatter, highest)?;
        }
        if let Some(best) = analysis.best_outside() {
            write!(
                formatter,
                "\nOutside today's space, and so not counted ({}):",
                listed(analysis.campaign.violations(&best.row))
            )?;
            self.write_recipe(formatter, &best)?;
        }
        self.promise()
            .iter()
            .try_for_each(|(promise, recipe)| write!(formatter, "\n{promise}\n  {recipe}"))?;
        super::sentences(&self.guidance)
            .into_iter()
            .chain(self.advice())
            .try_for_each(|advice| write!(formatter, "\n{advice}"))
    }
}
