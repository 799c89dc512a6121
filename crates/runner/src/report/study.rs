//! What the sections draw on: the results, and the models with their record.

use maud::{Markup, html};

use super::validation::{self, Validation};
use crate::campaign::{Best, Campaign, Record, RowKey, Status, describe};
use crate::control::{Models, Objective};

/// With fewer different recipes, cross-validation says nothing, so no model is shown.
pub const FEWEST_RECIPES: usize = 10;
/// How many of the best recipes are shown.
pub const LEADERS: usize = 10;

pub struct Study<'a> {
    pub campaign: &'a Campaign,
    pub objectives: &'a [Objective],
    /// Done and failed recipes by id, as in [`Evidence::results`](crate::control::Evidence::results).
    pub results: Vec<&'a Record>,
    /// With one goal the best few recipes in order; with several, the front.
    pub leaders: Vec<Best>,
    /// The models, or why there are none.
    pub models: Result<Models, String>,
    /// How well each objective is predicted, where it has enough results to tell.
    pub validations: Vec<Option<Validation>>,
}

impl<'a> Study<'a> {
    pub fn of(campaign: &'a Campaign) -> Self {
        let objectives = &campaign.settings().objectives[..];
        let is_result = |record: &&Record| matches!(record.status(), Status::Done | Status::Failed);
        let records = campaign.history().records().iter();
        let mut study = Self {
            campaign,
            objectives,
            results: records.filter(is_result).collect(),
            leaders: campaign.leaders(LEADERS),
            models: Err(format!(
                "A model is shown once {FEWEST_RECIPES} different recipes have results."
            )),
            validations: objectives.iter().map(|_| None).collect(),
        };
        let enough: Vec<bool> = (0..objectives.len())
            .map(|at| {
                let rows = study.measured(at).map(|(record, _)| RowKey(&record.row));
                rows.collect::<rustc_hash::FxHashSet<_>>().len() >= FEWEST_RECIPES
            })
            .collect();
        if enough.contains(&true) {
            let evidence = campaign.evidence();
            let search = campaign.search(&evidence);
            let models = search.fit();
            if let Ok(models) = &models {
                let all = validation::of(&search, models).into_iter().zip(enough);
                study.validations = all.map(|(one, enough)| one.filter(|_| enough)).collect();
            }
            study.models = models
                .map_err(|error| format!("There is none: {}.", campaign.control_error(error)));
        }
        study
    }

    /// The results that have a value of this objective, with that value.
    pub fn measured(&self, objective: usize) -> impl Iterator<Item = (&'a Record, f64)> {
        let with_value = move |&record: &&'a Record| (record, record.outcomes[objective]);
        let all = self.results.iter().map(with_value);
        all.filter(|(_, value)| !value.is_nan())
    }

    /// The objectives that have a goal, with their places.
    pub fn goals(&self) -> Vec<(usize, &'a Objective)> {
        let all = self.objectives.iter().enumerate();
        all.filter(|(_, one)| one.goal.is_some()).collect()
    }

    /// The leader that is best in this objective; the first, if it has no goal.
    pub fn best_in(&self, objective: usize) -> Option<&Best> {
        let gain = |best: &Best| self.objectives[objective].gain(best.means[objective]);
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
        let mut pairs = self.objectives.iter().zip(&record.outcomes);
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
            // A line breaks between two amounts, not within one.
            cells.chain([html! { (describe(columns, row).replace(" = ", "\u{a0}=\u{a0}")) }])
        });
        let names = headings.iter().map(String::as_str).chain(["recipe"]);
        html! { div.recipes { (super::page::table(names, rows)) } }
    }

    /// A heading over one objective's part of a section, if there are several.
    pub fn heading(&self, objective: usize) -> Markup {
        html! { @if self.objectives.len() > 1 { h3 { (self.objectives[objective].name) } } }
    }
}
