//! The columns that say how a recipe is measured: its fidelity, and swept and observed variables.

use ga::{Kind, Space};

use super::document::Document;
use super::file::{CampaignFile, Scalar, Variable};
use crate::Result;

/// The column of a campaign with `[fidelities]`, and its label for the real measurement.
pub const FIDELITY: &str = "fidelity";
pub const FULL: &str = "full";

/// A way to measure.
#[derive(Clone, Debug)]
pub struct Fidelity {
    /// Its label.
    pub name: String,
    /// What one measurement spends of the budget.
    pub cost: f64,
    /// Wells in a batch, if not the budget's.
    pub batch: Option<usize>,
}

/// Where those columns are.
#[derive(Clone, Debug, Default)]
pub struct Conditions {
    /// The full measurement, then any cheaper ones, in the order of the column's labels.
    pub fidelities: Vec<Fidelity>,
    /// The column of the fidelity.
    pub fidelity: Option<usize>,
    /// The swept column and its values.
    pub sweep: Option<(usize, Vec<f64>)>,
    /// The columns that are observed.
    pub observed: Vec<usize>,
}

/// Makes the fidelity a variable, so that sheets, oracles and the journal carry it like any other.
pub fn add_fidelity(file: &mut CampaignFile, source: &Document) -> Result<()> {
    for (name, fidelity) in &file.fidelities {
        let refuse = |key, message: &str| {
            Err(source.error_at(&["fidelities", name, key], format!("`{name}`: {message}")))
        };
        if name.eq_ignore_ascii_case(FULL) || file.variables.contains_key(FIDELITY) {
            return refuse(
                "",
                "`full` is the real measurement, \
                 and `fidelity` the column that tells them apart; rename yours",
            );
        } else if !(0.001..1.0).contains(&fidelity.cost) {
            return refuse(
                "cost",
                "the cost is a share of the full measurement's, from 0.001 to below 1",
            );
        } else if fidelity
            .batch
            .is_some_and(|wells| wells <= file.references.len() || wells > super::MAX_BATCH)
        {
            return refuse(
                "batch",
                "a batch has more wells than there are references, and at most 10,000",
            );
        }
    }
    if !file.fidelities.is_empty() {
        let choices = [FULL]
            .into_iter()
            .chain(file.fidelities.keys().map(String::as_str))
            .map(|name| Scalar(name.into()));
        file.variables.insert(
            FIDELITY.into(),
            Variable {
                choices: Some(choices.collect()),
                earlier: Some(Scalar(FULL.into())),
                ..Variable::default()
            },
        );
    }
    Ok(())
}

impl Conditions {
    pub(super) fn check(file: &CampaignFile, space: &Space, source: &Document) -> Result<Self> {
        let screens = file.fidelities.iter().map(|(name, it)| Fidelity {
            name: name.clone(),
            cost: it.cost,
            batch: it.batch,
        });
        let mut all = Self {
            fidelities: [Fidelity { name: FULL.into(), cost: 1.0, batch: None }]
                .into_iter()
                .chain(screens)
                .collect(),
            fidelity: file.variables.get_index_of(FIDELITY).filter(|_| !file.fidelities.is_empty()),
            ..Self::default()
        };
        for (column, (name, variable)) in file.variables.iter().enumerate() {
            let refuse = |message: &str| {
                Err(source.error_at(&["variables", name], format!("`{name}`: {message}")))
            };
            let roles =
                [variable.swept, variable.observed, variable.shared, variable.when.is_some()];
            let is_condition = variable.swept || variable.observed;
            if is_condition && roles.iter().filter(|&&it| it).count() > 1 {
                return refuse(
                    "`swept`, `observed`, `shared` and `when` do not go together; keep one of them",
                );
            } else if variable.observed
                && file.oracle.as_ref().is_some_and(|oracle| oracle.table.is_some())
            {
                return refuse("a table's rows have their own values; leave `observed` out");
            } else if variable.swept {
                match variable.values.clone().filter(|values| values.len() <= 100) {
                    Some(values) if all.sweep.is_none() => all.sweep = Some((column, values)),
                    _ => {
                        return refuse(
                            "one variable can be swept, over a list of at most 100 `values`",
                        );
                    }
                }
            }
            all.observed.extend(variable.observed.then_some(column));
        }
        all.refuse_in_rules(file, space, source)?;
        Ok(all)
    }

    /// The search cannot keep a rule on a column that it does not choose.
    fn refuse_in_rules(&self, file: &CampaignFile, space: &Space, source: &Document) -> Result<()> {
        if self.columns().next().is_none() {
            return Ok(());
        }
        let whens = file
            .variables
            .iter()
            .filter_map(|(name, it)| Some(("variables", name, it.when.as_ref()?)));
        let rules =
            file.constraints.iter().map(|(name, text)| ("constraints", name, text)).chain(whens);
        for (table, name, text) in rules {
            let read = space.parse(name, text, &[]).map(|rule| rule.columns()).unwrap_or_default();
            if let Some(column) = self.columns().find(|column| read.contains(column)) {
                let message = format!(
                    "`{name}` reads `{}`, which the search does not choose; take it out",
                    space.columns()[column].name
                );
                return Err(source.error_at(&[table, name], message));
            }
        }
        Ok(())
    }

    /// All such columns.
    pub fn columns(&self) -> impl Iterator<Item = usize> {
        self.fidelity
            .into_iter()
            .chain(self.sweep.as_ref().map(|sweep| sweep.0))
            .chain(self.observed.iter().copied())
    }

    /// Each of them with a legal value: the full fidelity, the sweep's first, the middle of a
    /// range.
    pub fn standard(&self, space: &Space) -> Vec<(usize, f64)> {
        let value = |column: usize| match (&self.sweep, &space.columns()[column].kind) {
            (Some((swept, values)), _) if *swept == column => values[0],
            (_, Kind::Number { min, max, .. }) => space.nearest_value(column, 0.5 * (min + max)),
            _ => 0.0,
        };
        self.columns().map(|column| (column, value(column))).collect()
    }
}
