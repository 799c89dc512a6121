//! An oracle that replays a sheet of measurements.

use std::collections::BTreeMap;
use std::path::Path;

use ga::{Recipe, Space};

use crate::campaign::Verdict;
use crate::config::Settings;
use crate::control::Observation;
use crate::statistics::mean;
use crate::wording::counted;
use crate::{Result, sheet};

/// The rows of a sheet that are recipes of the space.
pub struct Table {
    space: Space,
    /// Sorted by recipe, so that the order of the sheet's rows changes no proposal.
    replicates: BTreeMap<Recipe, Vec<Observation>>,
    outside: usize,
}

impl Table {
    pub fn read(path: &Path, settings: &Settings) -> Result<Self> {
        let space = settings.space.clone();
        let rows = sheet::read_measured(&settings.home.join(path), &space, &settings.objectives)?;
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
        Ok(table)
    }

    pub fn menu(&self) -> Vec<Recipe> {
        self.replicates.keys().cloned().collect()
    }

    pub fn hints(&self) -> Vec<String> {
        let hint = format!(
            "The table has {} to propose, and {} that this file does not allow.",
            counted(self.replicates.len(), "recipe"),
            counted(self.outside, "row"),
        );
        (self.outside > 0).then_some(hint).into_iter().collect()
    }

    /// Replicates count by their mean, and a recipe has failed if all of them have.
    pub fn look_up(&self, row: &[f64]) -> Verdict {
        let Some(rows) = self.space.recipe(row).and_then(|recipe| self.replicates.get(&recipe))
        else {
            return Verdict::Error("the table has no such recipe".into());
        };
        let made: Vec<_> = rows.iter().filter(|row| !row.failed).collect();
        let Some(first) = made.first() else {
            return Verdict::Failed("the table says that it failed".into());
        };
        let outcome = |objective: usize| {
            mean(made.iter().map(|row| row.outcomes[objective]).filter(|value| !value.is_nan()))
        };
        Verdict::Done((0..first.outcomes.len()).map(outcome).collect::<Vec<_>>().into())
    }
}
