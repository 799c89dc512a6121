//! A sheet of measurements that stands in for the reactor.

use std::collections::BTreeMap;

use control::Observation;
use control::statistics::mean;
use diagnostic::wording::counted;
use ga::{Recipe, Space};

use crate::config::Settings;
use crate::{Code, Diagnostic, Result};

/// The rows of a sheet that are recipes of the space.
pub struct Replayed {
    space: Space,
    /// Sorted by recipe, so that the order of the sheet's rows changes no proposal.
    replicates: BTreeMap<Recipe, Vec<Observation>>,
    outside: usize,
}

impl Replayed {
    pub fn read(settings: &Settings) -> Result<Option<Self>> {
        let Some(path) = settings.oracle.as_ref().and_then(|oracle| oracle.table.as_ref()) else {
            return Ok(None);
        };
        let space = settings.space.clone();
        let rows = super::measured::read_measured(
            &settings.home.join(path),
            &space,
            &settings.objectives,
        )?;
        let mut table = Self { space, replicates: BTreeMap::new(), outside: 0 };
        let mut first_fault = None;
        for row in rows {
            if !row.failed && row.outcomes.iter().all(|outcome| outcome.is_nan()) {
                continue;
            }
            if let Some(recipe) = table.space.recipe(&row.row) {
                table.replicates.entry(recipe).or_default().push(row);
            } else {
                table.outside += 1;
                first_fault = first_fault.or_else(|| table.space.violations(&row.row).pop());
            }
        }
        if table.replicates.is_empty() {
            let example = first_fault.map_or(String::new(), |fault| format!(" (for one, {fault})"));
            let message = format!(
                "no row of this table has both a result and a recipe that this file allows{example}"
            );
            return Err(settings.error_at(&["oracle", "table"], message));
        }
        Ok(Some(table))
    }

    pub fn recipes(&self) -> impl Iterator<Item = &Recipe> {
        self.replicates.keys()
    }

    pub fn hints(&self) -> Vec<Diagnostic> {
        let hint = format!(
            "The table has {} to propose, and {} that this file does not allow.",
            counted(self.replicates.len(), "recipe"),
            counted(self.outside, "row"),
        );
        (self.outside > 0).then(|| Code::Outside.says(hint)).into_iter().collect()
    }

    /// The mean outcomes of a recipe's rows that did not fail, or nothing if all did.
    pub fn look_up(&self, row: &[f64]) -> Option<Vec<f64>> {
        let rows = self.replicates.get(&self.space.recipe(row)?)?;
        let made: Vec<_> = rows.iter().filter(|row| !row.failed).collect();
        let outcome = |at: usize| {
            mean(made.iter().map(|row| row.outcomes[at]).filter(|value| !value.is_nan()))
        };
        Some((0..made.first().map_or(0, |first| first.outcomes.len())).map(outcome).collect())
    }
}
