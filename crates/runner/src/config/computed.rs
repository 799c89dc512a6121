//! The `[computed]` table. A name stands for its formula, so rules and other formulas get it
//! written out.

use ga::{Expression, Space};
use indexmap::IndexMap;

use super::document::Document;
use super::file::CampaignFile;
use super::space::{check_name, explain_in};
use crate::Result;

/// The longest formula once the names in it are written out.
const LONGEST: usize = 100_000;

/// A quantity that follows from others.
#[derive(Clone, Debug)]
pub struct Computed {
    /// Its column's name.
    pub name: String,
    /// It reads a row of the space, followed by the measured outcomes.
    pub formula: Expression,
    /// Whether it reads inputs alone.
    pub is_exact: bool,
    /// Shown behind its values.
    pub unit: Option<String>,
    /// The decimal places that sheets show.
    pub decimals: Option<usize>,
}

impl Computed {
    /// Its value as sheets show it, for a row followed by outcomes.
    pub fn shown(&self, space: &Space, values: &[f64]) -> Option<f64> {
        let value = space.value(&self.formula, values)?;
        self.decimals
            .map_or_else(|| format!("{value:.9e}"), |places| format!("{value:.places$}"))
            .parse()
            .ok()
    }
}

/// A name's formula with every name in it written out, or `None` if the name has no formula.
/// `path` has the names that are being written out, and `done` those that are finished.
fn written_out(
    name: &str,
    file: &CampaignFile,
    path: &mut Vec<String>,
    done: &mut IndexMap<String, String>,
    source: &Document,
) -> Result<Option<String>> {
    let Some(given) = file.computed.get(name).filter(|_| !done.contains_key(name)) else {
        return Ok(done.get(name).cloned());
    };
    let refuse = |message: String| {
        Err(source.error_at(&["computed", name, "formula"], format!("`{name}`: {message}")))
    };
    if let Some(start) = path.iter().position(|it| it == name) {
        return refuse(format!(
            "the formula is circular ({} → {name}); work one of them out from other things",
            path[start..].join(" → ")
        ));
    } else if path.len() > 50 {
        return refuse("formulas are nested deeper than the limit of 50 levels".into());
    }
    path.push(name.into());
    let text =
        ga::substitute(&given.formula, |inner| written_out(inner, file, path, done, source))?;
    path.pop();
    if text.len() > LONGEST {
        return refuse("written out, the formula passes the limit of 100,000 characters".into());
    }
    done.insert(name.into(), text.clone());
    Ok(Some(text))
}

/// Parses the formulas, writes them out wherever a rule names them, and makes rules of the limits
/// on what is exact. `bare` is the space without its rules.
pub fn resolve(file: &mut CampaignFile, bare: &Space, source: &Document) -> Result<Vec<Computed>> {
    let is_input = |name: &str| bare.columns().iter().any(|column| column.name == name);
    let measured = Vec::from_iter(
        file.objectives
            .keys()
            .map(String::as_str)
            .filter(|name| !file.computed.contains_key(*name) && !is_input(name)),
    );
    let all = [measured.clone(), file.computed.keys().map(String::as_str).collect()].concat();
    let (mut texts, mut computed) = (IndexMap::new(), Vec::new());
    for (name, given) in &file.computed {
        let keys = ["computed", name, "formula"];
        check_name(name, &keys, source)?;
        if is_input(name) || file.mixtures.contains_key(name) {
            return Err(source.error_at(
                &keys,
                format!("`{name}` is also the name of an input; rename one of them"),
            ));
        }
        bare.parse(name, &given.formula, &all).map_err(|error| explain_in(&keys, error, source))?;
    }
    for (name, given) in &file.computed {
        let text =
            written_out(name, file, &mut Vec::new(), &mut texts, source)?.unwrap_or_default();
        let fault =
            |why: &dyn std::fmt::Display| source.error_at(&["computed", name, "formula"], why);
        let formula = bare.parse(name, &text, &measured).map_err(|error| fault(&error))?;
        if formula.is_test() {
            return Err(fault(&format!("`{name}` is true or false; a formula must give a number")));
        }
        let is_exact = formula.columns().iter().all(|&at| at < bare.columns().len());
        let decimals = given.decimals.map(|it| it.min(12) as usize);
        computed.push(Computed {
            name: name.clone(),
            formula,
            is_exact,
            unit: given.unit.clone(),
            decimals,
        });
    }
    let limits = limits_as_rules(file, &computed, is_input);
    file.constraints.extend(limits);
    let whens = file.variables.values_mut().filter_map(|variable| variable.when.as_mut());
    for text in file.constraints.values_mut().chain(file.hunches.values_mut()).chain(whens) {
        *text = ga::substitute(text, |name| Ok::<_, crate::Error>(texts.get(name).cloned()))?;
    }
    Ok(computed)
}

/// The name and text of a rule for each limit on an input or on a formula of inputs.
fn limits_as_rules(
    file: &CampaignFile,
    computed: &[Computed],
    is_input: impl Fn(&str) -> bool,
) -> Vec<(String, String)> {
    let mut rules = Vec::new();
    for (name, objective) in &file.objectives {
        let quantity = computed.iter().find(|it| it.name == *name);
        if !quantity.map_or(is_input(name), |it| it.is_exact) {
            continue;
        }
        let scale = quantity.and_then(|it| it.decimals).map(|places| 10_f64.powi(places as i32));
        let sides = [(objective.at_least, ">=", -1.0), (objective.at_most, "<=", 1.0)];
        for (limit, sign, side) in sides {
            let Some(limit) = limit else { continue };
            // The limit is moved inward to what a sheet can show, so that rounding cannot cross it.
            let inward =
                scale.map_or(limit, |scale| side * (side * limit * scale + 1e-9).floor() / scale);
            rules.push((format!("{name} {sign} {limit}"), format!("`{name}` {sign} {inward}")));
        }
    }
    rules
}
