//! What `check` finds out about a valid file: the size of its space, and some of its recipes.

use std::fmt;

use ga::{Recipe, Size};
use indexmap::IndexSet;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

use crate::analysis::aim;
use crate::campaign::{Campaign, describe};
use crate::config::{Reference, Settings};
use crate::{Code, Diagnostic, Result};
use diagnostic::wording::{counted, listed};

const SAMPLES_SHOWN: usize = 5;
/// How many blocks a reference is tried in, before it is said to fit none.
const BLOCKS_TRIED: usize = 32;

/// A campaign file that can be run. It displays as the text of `runner check`.
pub struct Checked<'a> {
    settings: &'a Settings,
    /// How many recipes there are.
    pub size: Size,
    /// A few different recipes, as rows of the space.
    pub samples: Vec<Vec<f64>>,
    /// What is allowed but may not be meant.
    pub notices: Vec<Diagnostic>,
}

/// Finds recipes in the space, or names a smallest set of rules that clash.
pub fn check(campaign: &Campaign) -> Result<Checked<'_>> {
    let settings = campaign.settings();
    let space = &settings.space;
    let mut rng = ChaCha8Rng::seed_from_u64(settings.seed);
    let count = if settings.references.is_empty() && settings.computed.is_empty() {
        SAMPLES_SHOWN
    } else {
        BLOCKS_TRIED
    };
    let recipes = space.sample(count, &mut rng).map_err(|error| settings.space_error(error))?;
    let recipes: IndexSet<Recipe> = recipes.into_iter().collect();
    let mut samples: Vec<_> = recipes.iter().map(|recipe| space.row(recipe)).collect();
    samples.iter().try_for_each(|row| settings.check_formulas(row))?;
    let mut notices = campaign.library()?.accounts.clone();
    notices.extend(campaign.changes().into_iter().chain(crate::reading::read_menu(settings)?.1));
    notices.extend(crate::oracle::hints(settings)?);
    notices.extend(
        settings.references.iter().filter_map(|reference| misfit(reference, &samples, settings)),
    );
    samples.truncate(SAMPLES_SHOWN);
    Ok(Checked { settings, size: space.size(&mut rng), samples, notices })
}

/// A notice if the reference is illegal at the shared values of every sample.
fn misfit(reference: &Reference, samples: &[Vec<f64>], settings: &Settings) -> Option<Diagnostic> {
    let mut violations = Vec::new();
    for sample in samples {
        violations = settings.space.violations(&reference.beside(sample, &settings.shared).row);
        if violations.is_empty() {
            return None;
        }
    }
    let (name, why) = (&reference.name, violations.join("; "));
    Some(
        Code::Doubt
            .says(format!("The reference `{name}` seems to be illegal in every block: {why}.")),
    )
}

impl Checked<'_> {
    pub fn to_json(&self) -> serde_json::Value {
        let log10 = match self.size {
            Size::Exact(count) => (count as f64).log10(),
            Size::About { log10 } | Size::AtLeast { log10 } => log10,
        };
        let samples = self
            .samples
            .iter()
            .map(|row| describe(self.settings, self.settings.space.columns(), row));
        serde_json::json!({ "log10_size": log10, "samples": Vec::from_iter(samples) })
    }
}

impl fmt::Display for Checked<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Settings { name, space, budget, oracle, .. } = self.settings;
        let spec = space.spec();
        writeln!(formatter, "{name}: the campaign file is valid.")?;
        writeln!(formatter, "Objectives: {}.", listed(self.settings.outcomes.iter().map(aim)))?;
        let variables = counted(spec.variables.len(), "variable");
        let components = counted(space.columns().len() - spec.variables.len(), "component");
        writeln!(
            formatter,
            "Space: {variables}, {components}, {}.",
            counted(spec.rules.len(), "rule")
        )?;
        match self.size {
            Size::Exact(1) => writeln!(formatter, "Size: 1 recipe.")?,
            Size::Exact(count) => writeln!(formatter, "Size: {count} recipes.")?,
            Size::About { log10 } => {
                writeln!(formatter, "Size: about {} recipes (an estimate).", magnitude(log10))?
            }
            Size::AtLeast { log10 } => {
                let size = magnitude(log10);
                writeln!(formatter, "Size: about {size} recipes, or far more (a rough estimate).")?
            }
        }
        let limit =
            budget.evaluations.map_or("no limit".to_owned(), |limit| counted(limit, "evaluation"));
        let blocks = budget.block.map(|block| format!(" in blocks of {block}")).unwrap_or_default();
        writeln!(formatter, "Budget: batches of {}{blocks}, {limit}.", budget.batch)?;
        match oracle {
            Some(oracle) => writeln!(formatter, "Oracle: {}.", oracle.identity())?,
            None => writeln!(formatter, "Oracle: a laboratory, by `ask` and `tell`.")?,
        }
        write!(formatter, "Sample recipes:")?;
        self.samples.iter().try_for_each(|row| {
            write!(formatter, "\n  {}", describe(self.settings, space.columns(), row))
        })
    }
}

/// Two digits of a number that may be too large for a float.
fn magnitude(log10: f64) -> String {
    let exponent = (log10 - 9.95f64.log10()).floor() + 1.0;
    format!("{:.1}e{exponent}", 10f64.powf(log10 - exponent))
}
