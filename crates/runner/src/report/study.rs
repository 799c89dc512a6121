//! What the sections draw on: the results, and the models with their record.

use maud::{Markup, html};

use crate::analysis::validation::{self, Validation};
use crate::analysis::{Best, FEWEST_RECIPES, Summary};
use crate::campaign::{Campaign, Record, describe};
use control::{Models, Objective};

/// How many of the best recipes are shown.
pub const LEADERS: usize = 10;

pub struct Study<'a> {
    pub campaign: &'a Campaign,
    pub summary: &'a Summary<'a>,
    pub objectives: &'a [Objective],
    /// Done and failed recipes by id, as in [`Evidence::results`](control::Evidence::results).
    pub results: Vec<&'a Record>,
    /// With one goal the best few recipes in order; with several, the front.
    pub leaders: &'a [Best],
    /// The models, or why there are none.
    pub models: Result<&'a Models, String>,
    /// How well each objective is predicted, where it has enough results to tell.
    pub validations: Vec<Option<Validation>>,
}

impl<'a> Study<'a> {
    pub fn of(summary: &'a Summary<'a>) -> Self {
        let (campaign, objectives) = (summary.analysis.campaign, summary.analysis.objectives);
        let recipes = |at: usize| {
            summary.analysis.recipes.iter().filter(|recipe| !recipe.means[at].is_nan()).count()
        };
        let enough = Vec::from_iter((0..objectives.len()).map(|at| recipes(at) >= FEWEST_RECIPES));
        let models = match enough.contains(&true) {
            true => campaign
                .models()
                .map(|models| &**models)
                .map_err(|error| format!("There is none: {error}.")),
            false => Err(format!(
                "A model is shown once {FEWEST_RECIPES} different recipes have results."
            )),
        };
        let mut validations = models.iter().flat_map(|models| validation::of(campaign, models));
        let validations =
            enough.iter().map(|&enough| validations.next().flatten().filter(|_| enough)).collect();
        let results =
            campaign.history().records().iter().filter(|record| record.is_result()).collect();
        Self {
            campaign,
            summary,
            objectives,
            results,
            leaders: &summary.leaders,
            models,
            validations,
        }
    }

    /// The results that have a value of this objective, with that value.
    pub fn measured(&self, objective: usize) -> impl Iterator<Item = (&'a Record, f64)> {
        self.results.iter().filter_map(move |&record| Some((record, record.outcome(objective)?)))
    }

    /// The objectives that have a goal, with their places.
    pub fn goals(&self) -> Vec<(usize, &'a Objective)> {
        let all = self.objectives.iter().enumerate();
        all.filter(|(_, one)| one.goal.is_some()).collect()
    }

    /// The leader that is best in this objective; the first, if it has no goal.
    pub fn best_in(&self, objective: usize) -> Option<&Best> {
        let gain = |best: &Best| {
            self.objectives[objective]
                .gain(best.means[objective])
                .filter(|_| self.summary.analysis.is_front())
        };
        let better = |a, b| if gain(b) > gain(a) { b } else { a };
        self.leaders.iter().reduce(better)
    }

    /// The validation of an objective whose model is good enough to quote.
    pub fn usable(&self, objective: usize) -> Option<&Validation> {
        let validation = self.validations[objective].as_ref();
        validation.filter(|validation| validation.trust() > validation::Trust::None)
    }

    /// Whether a result lies in today's space, and is known to keep every limit.
    pub fn keeps_limits(&self, record: &Record) -> bool {
        let mut pairs = self.objectives.iter().zip(&record.values);
        !record.outside && pairs.all(|(objective, &value)| objective.allows(value))
    }

    pub fn label(&self, id: crate::campaign::Id) -> String {
        let history = self.campaign.history();
        let is_outside = history.get(id).is_some_and(|record| record.outside);
        format!("{}{}", history.label(id), if is_outside { " (outside the space)" } else { "" })
    }

    /// A table of recipes: each row has these cells, then the recipe.
    pub fn recipe_table<'r>(
        &self,
        headings: impl IntoIterator<Item = impl Into<String>>,
        rows: impl ExactSizeIterator<Item = (Vec<String>, &'r [f64])>,
    ) -> Markup {
        let columns = self.campaign.history().columns();
        let headings: Vec<String> = headings.into_iter().map(Into::into).collect();
        let rows = rows.map(|(cells, row)| {
            let cells = cells.into_iter().zip(&headings);
            let cells = cells.map(|(cell, name)| html! { span data-name=(name) { (cell) } });
            let recipe = describe(self.campaign.settings(), columns, row);
            // A line breaks between two amounts, not within one.
            cells.chain([html! { (recipe.replace(" = ", "\u{a0}=\u{a0}")) }])
        });
        let names = headings.iter().map(String::as_str).chain(["recipe"]);
        html! { div.recipes { (super::page::table(names, rows)) } }
    }

    /// A measurement, to the digits that the model's miss leaves it, and at least four.
    pub fn digits(&self, objective: usize, value: f64) -> String {
        let miss = self.validations[objective].as_ref().map_or(0.0, |it| it.error);
        let coarse = diagnostic::wording::rounded_beside(value, miss.min(value.abs() / 100.0));
        crate::analysis::shown(&self.objectives[objective], coarse.parse().unwrap_or(value), None)
    }

    /// A heading over one objective's part of a section, if there are several.
    pub fn heading(&self, objective: usize) -> Markup {
        html! { @if self.objectives.len() > 1 { h3 { (self.objectives[objective].name) } } }
    }
}
