//! A summary in words.

use std::fmt;

use control::{Goal, Objective, Role};
use diagnostic::wording::{counted, listed, rounded, rounded_beside};

use super::Summary;
use crate::analysis::statistics::percent;
use crate::analysis::{Best, Outlook, Promising, Stop, sentences};
use crate::campaign::{Status, describe};

/// How many recipes are shown when there is one goal.
const LEADERS_SHOWN: usize = 5;
/// How many recipes of a front are shown.
const FRONT_SHOWN: usize = 30;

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
        if self.awaits_repeat {
            let advice = "Repeat the best reading first: it is unlike all others, \
                          and what another batch may bring depends on it.";
            return Some(advice.into());
        }
        let (Outlook { chance, gain }, analysis) = (self.outlook?, &self.analysis);
        let verdict = match chance {
            0.35.. => "Another batch is worth making",
            0.1.. => "Another batch may be worth making",
            _ => "Another batch is hardly worth making",
        };
        let what = if self.count(Status::Pending) > 0 { "the pending one" } else { "it" };
        let odds = if chance < 0.05 {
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
        let gain = gain.filter(|_| chance >= 0.1).map_or(String::new(), |gain| {
            let gain = rounded_beside(gain, gain).parse().unwrap_or(gain);
            format!(", and the expected gain in {} is {}", goal.name, shown(goal, gain, None))
        });
        Some(format!("{verdict}: the chance that {what} {aim}{noise} is {odds}{gain}."))
    }

    /// A sentence for each outcome that drifted.
    pub fn corrections(&self) -> Vec<String> {
        let sentence = |(at, first, last): (usize, f64, f64)| {
            let name = &self.analysis.objectives[at].name;
            let [first, last] = [first, last].map(|it| rounded_beside(it, last - first));
            format!(
                "Drift was corrected: a {name} of {first} in the first block reads \
                 {last} in the last. Estimates are on the first block's scale."
            )
        };
        self.analysis.drift().into_iter().map(sentence).collect()
    }

    /// What is predicted of the models' optimum, and its recipe.
    pub(crate) fn promise(&self) -> Option<(String, String)> {
        let Promising { row, id, forecasts } = self.promising.as_ref()?;
        let campaign = self.analysis.campaign;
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
        let id = campaign.history().label(best.ids[0]);
        let recipe = describe(campaign.settings(), campaign.history().columns(), &best.row);
        let (outcomes, indent) = (Vec::from_iter(outcomes).join(", "), id.chars().count());
        write!(formatter, "\n  {id}  {outcomes}\n  {:indent$}  {recipe}", "")
    }
}

impl fmt::Display for Summary<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let analysis = &self.analysis;
        writeln!(formatter, "{}: {}", analysis.campaign.settings().name, self.standing())?;
        for line in self.stop.iter().map(Stop::to_string).chain(self.corrections()) {
            writeln!(formatter, "{line}")?;
        }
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
        let count = if analysis.is_front() { FRONT_SHOWN } else { LEADERS_SHOWN };
        self.leaders.iter().take(count).try_for_each(|best| self.write_recipe(formatter, best))?;
        if let more @ 1.. = self.leaders.len().saturating_sub(FRONT_SHOWN) {
            write!(formatter, "\n  and {more} more, which the report and the JSON form list")?;
        }
        if let Some(highest) = &self.highest {
            write!(formatter, "\nThe best reading is another recipe's, and may be luck or drift:")?;
            self.write_recipe(formatter, highest)?;
        }
        if let Some(best) = analysis.best_outside() {
            let violations = listed(analysis.campaign.violations(&best.row));
            write!(formatter, "\nOutside today's space, and so not counted ({violations}):")?;
            self.write_recipe(formatter, &best)?;
        }
        if let Some((promise, recipe)) = self.promise() {
            write!(formatter, "\n{promise}\n  {recipe}")?;
        }
        for line in sentences(&self.guidance).into_iter().chain(self.advice()) {
            write!(formatter, "\n{line}")?;
        }
        Ok(())
    }
}
