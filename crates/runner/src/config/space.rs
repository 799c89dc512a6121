//! The variables, mixtures and constraints of the file, as a space.

use std::path::Path;

use ga::{Domain, MixtureSpec, Part, RuleSpec, Space, SpaceError, SpaceSpec, VariableSpec};

use super::Value;
use super::document::Document;
use super::file::{ByName, CampaignFile, Variable};
use crate::{Error, Result};
use control::Descriptors;
use sheet::{MAX_COLUMNS, Spelling};
use surrogate::Scale;

/// A sheet may also have `id`, `block`, `batch` and `status`.
const OWN_COLUMNS: usize = 4;
const MAX_RULES: usize = 10_000;

/// The space or, if it is to be bare, the same without rules and `when`s.
pub fn check(file: &CampaignFile, is_bare: bool, source: &Document) -> Result<Space> {
    let components: usize = file.mixtures.values().map(|mixture| mixture.components.len()).sum();
    let columns = file.variables.len() + components + file.objectives.len() + OWN_COLUMNS;
    if file.variables.is_empty() && file.mixtures.is_empty() {
        let message = "there is nothing to vary; add a [variables] table with a line such as \
                       `temperature = { min = 300, max = 800 }`, or a mixture";
        return Err(source.error_at(&["variables"], message));
    }
    if columns > MAX_COLUMNS {
        let message = format!(
            "with all variables, components and objectives, \
             a sheet would have {columns} columns; the limit is 2,000 columns"
        );
        return Err(source.error_at(&[], message));
    }
    if file.constraints.len() > MAX_RULES {
        let message =
            format!("{} constraints are past the limit of 10,000 rules", file.constraints.len());
        return Err(source.error_at(&["constraints"], message));
    }
    let variables = file.variables.iter().map(|(name, variable)| {
        check_name(name, &["variables", name], source)?;
        let domain = domain(variable).map_err(|(key, message)| {
            source.error_at(&["variables", name, key], format!("`{name}`: {message}"))
        })?;
        Ok(VariableSpec {
            name: name.clone(),
            domain,
            when: variable.when.clone().filter(|_| !is_bare),
        })
    });
    let mixtures = file.mixtures.iter().map(|(name, mixture)| {
        for component in &mixture.components {
            check_name(component, &["mixtures", name, "components"], source)?;
        }
        let [(min, own_min), (max, own_max)] =
            [&mixture.min, &mixture.max].map(|bound| match bound {
                Some(ByName::Named(each)) => (None, each.clone()),
                Some(ByName::Single(all)) => (Some(*all), Default::default()),
                None => Default::default(),
            });
        Ok(MixtureSpec {
            name: name.clone(),
            components: mixture.components.clone(),
            total: mixture.total.unwrap_or((1.0, 1.0)),
            present: mixture.present,
            min,
            max,
            own_min,
            own_max,
            step: mixture.step,
        })
    });
    let rules = file
        .constraints
        .iter()
        .map(|(name, text)| RuleSpec { name: name.clone(), text: text.clone() });
    let spec = SpaceSpec {
        variables: variables.collect::<Result<_>>()?,
        mixtures: mixtures.collect::<Result<_>>()?,
        rules: rules.filter(|_| !is_bare).collect(),
    };
    Space::new(spec).map_err(|error| explain(error, source))
}

/// The columns that runner adds to its sheets.
pub const RESERVED_NAMES: [&str; 4] = ["id", "batch", "block", "status"];

/// A column's name must survive a sheet, beside the columns that runner adds.
pub fn check_name(name: &str, keys: &[&str], source: &Document) -> Result<()> {
    let fault = if RESERVED_NAMES.contains(&name) {
        "is a column that runner adds to its sheets; choose another name"
    } else if name.is_empty() || name != name.trim() || name.contains(char::is_control) {
        "cannot head a column; a name is one line, with no space at either end"
    } else {
        return Ok(());
    };
    Err(source.error_at(keys, format!("`{name}` {fault}")))
}

fn domain(variable: &Variable) -> Result<Domain, (&'static str, String)> {
    let range_keys = [
        ("min", variable.min.is_some()),
        ("max", variable.max.is_some()),
        ("step", variable.step.is_some()),
        ("scale", variable.scale.is_some()),
    ];
    let range_key = range_keys.into_iter().find(|(_, given)| *given).map(|(key, _)| key);
    let clash =
        |key, list| Err((key, format!("`{key}` does not go with `{list}`; keep one of them")));
    if variable.descriptors.is_some() && variable.choices.is_none() {
        return Err(("descriptors", "only `choices` can have descriptors".into()));
    }
    let mut labels = variable.choices.iter().flatten().map(|label| &label.0);
    if let Some(label) = labels.find(|label| label.trim() != *label) {
        return Err((
            "choices",
            format!("a sheet would not show the space at an end of \"{label}\"; remove it"),
        ));
    }
    match (&variable.choices, &variable.values, range_key) {
        (Some(_), Some(_), _) => clash("values", "choices"),
        (Some(_), _, Some(key)) => clash(key, "choices"),
        (_, Some(_), Some(key)) => clash(key, "values"),
        (Some(choices), ..) => {
            Ok(Domain::Choices(choices.iter().map(|label| label.0.clone()).collect()))
        }
        (_, Some(values), _) => Ok(Domain::Values(values.clone())),
        _ => match variable.min.zip(variable.max) {
            Some((min, max)) => Ok(Domain::Range {
                min,
                max,
                step: variable.step,
                log: variable.scale == Some(Scale::Log),
            }),
            None => {
                Err(("", "give both `min` and `max`, or a list of `values` or `choices`".into()))
            }
        },
    }
}

/// The variables come first in a row, so a variable's position is its column.
pub fn shared(file: &CampaignFile) -> Vec<usize> {
    (0..file.variables.len()).filter(|&column| file.variables[column].shared).collect()
}

pub fn units(file: &CampaignFile) -> indexmap::IndexMap<String, String> {
    let variables = file.variables.iter().map(|(name, it)| (name, &it.unit));
    let components =
        file.mixtures.values().flat_map(|it| it.components.iter().map(|name| (name, &it.unit)));
    variables
        .chain(components)
        .filter_map(|(name, unit)| Some((name.clone(), unit.clone()?)))
        .collect()
}

pub fn earlier(file: &CampaignFile, source: &Document) -> Result<Vec<Option<Value>>> {
    let earlier = |(name, variable): (&String, &Variable)| match &variable.earlier {
        None => Ok(None),
        Some(label) if variable.choices.is_some() => Ok(Some(Value::Label(label.0.clone()))),
        Some(text) => match number(&text.0) {
            Ok(number) => Ok(Some(Value::Number(number))),
            Err(message) => Err(source.error_at(&["variables", name, "earlier"], message)),
        },
    };
    file.variables.iter().map(earlier).collect()
}

pub fn spellings(file: &CampaignFile, source: &Document) -> Result<Vec<Spelling>> {
    let mut all = Vec::new();
    for (name, variable) in &file.variables {
        let Some(flags) = variable.flags.clone() else { continue };
        let choices: Vec<_> = variable.choices.iter().flatten().map(|it| it.0.clone()).collect();
        if flags.len() != choices.len() {
            let message = "`flags` needs one title for each of the `choices`";
            return Err(source.error_at(&["variables", name, "flags"], message));
        }
        all.push(Spelling::Flags { name: name.clone(), choices, flags });
    }
    for (name, mixture) in &file.mixtures {
        let [slots, amounts] =
            [&mixture.slots, &mixture.amounts].map(|it| it.clone().unwrap_or_default());
        if !amounts.is_empty() && amounts.len() != slots.len() {
            let message = "`amounts` needs one title for each of the `slots`";
            return Err(source.error_at(&["mixtures", name, "amounts"], message));
        }
        if !slots.is_empty() {
            all.push(Spelling::Slots { components: mixture.components.clone(), slots, amounts });
        }
    }
    Ok(all)
}

pub fn number(text: &str) -> Result<f64, String> {
    let number = text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
    number.ok_or_else(|| format!("expected a number, found `{text}`"))
}

pub fn descriptors(
    file: &CampaignFile,
    space: &Space,
    home: &Path,
    source: &Document,
) -> Result<Vec<Descriptors>> {
    let read = |table: &str, name: &str, path: &Path, names: &[String]| {
        sheet::read_descriptors(&home.join(path), names)
            .map_err(|error| source.error_at(&[table, name, "descriptors"], error))
    };
    let mut all = Vec::new();
    for (column, (name, variable)) in file.variables.iter().enumerate() {
        if let (Some(path), ga::Kind::Label { choices }) =
            (&variable.descriptors, &space.columns()[column].kind)
        {
            all.push(Descriptors::Choices {
                column,
                values: read("variables", name, path, choices)?,
            });
        }
    }
    let mut end = file.variables.len();
    for (name, mixture) in &file.mixtures {
        let columns = end..end + mixture.components.len();
        end = columns.end;
        if let Some(path) = &mixture.descriptors {
            let values = read("mixtures", name, path, &mixture.components)?;
            all.push(Descriptors::Components { columns: columns.collect(), values });
        }
    }
    Ok(all)
}

/// A fault of a formula, shown at these keys.
pub fn explain_in(keys: &[&str], error: SpaceError, source: &Document) -> Error {
    match error {
        SpaceError::Invalid { message, span, .. } => {
            source.error_within(keys, span.unwrap_or_default(), format!("`{}`: {message}", keys[1]))
        }
        other => explain(other, source),
    }
}

pub fn hunches(
    file: &CampaignFile,
    space: &Space,
    source: &Document,
) -> Result<Vec<(String, ga::Expression)>> {
    let parse = |(name, text): (&String, &String)| match space.parse(name, text, &[]) {
        Ok(rule) if rule.is_test() => Ok((name.clone(), rule)),
        Ok(_) => Err(source.error_at(
            &["hunches", name],
            format!("`{name}` is neither true nor false; compare it with something, or use has(…)"),
        )),
        Err(error) => Err(explain_in(&["hunches", name], error, source)),
    };
    file.hunches.iter().map(parse).collect()
}

pub fn explain(error: SpaceError, source: &Document) -> Error {
    match error {
        SpaceError::Invalid { part, key, message, span } => {
            let (table, name, key) = match &part {
                Part::Variable(name) => ("variables", name, key),
                Part::When(name) => ("variables", name, Some("when")),
                Part::Mixture(name) => ("mixtures", name, key),
                Part::Rule(name) => ("constraints", name, None),
            };
            let keys: Vec<&str> = [table, name].into_iter().chain(key).collect();
            let message = format!("`{name}`: {message}");
            match span {
                Some(span) => source.error_within(&keys, span, message),
                None => source.error_at(&keys, message),
            }
        }
        SpaceError::Impossible { .. } => source.error_at(&[], error),
        SpaceError::GaveUp => Error::other(error),
    }
}
