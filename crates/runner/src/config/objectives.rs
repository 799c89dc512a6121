//! The `[objectives]` table.

use super::document::Document;
use super::file::{self, CampaignFile};
use super::space::check_name;
use crate::Result;
use control::{Goal, Objective, Over, Role};

use super::{Computed, Conditions};
use surrogate::Scale;

/// A recipe has passed a test if most of its makings have.
const PASSED: f64 = 0.51;

const MAX_OBJECTIVES: usize = 100;

/// The columns of results, and the outcomes. The measured outcomes start both lists: their errors
/// follow in the first, and the computed ones in the second.
pub fn check(
    file: &CampaignFile,
    space: &ga::Space,
    computed: &[Computed],
    conditions: &Conditions,
    source: &Document,
) -> Result<[Vec<Objective>; 2]> {
    if file.objectives.len() > MAX_OBJECTIVES {
        let message =
            format!("{} objectives are past the limit of {MAX_OBJECTIVES}", file.objectives.len());
        return Err(source.error_at(&["objectives"], message));
    }
    let (mut objectives, mut derived) = (Vec::new(), Vec::new());
    for (name, given) in &file.objectives {
        check_name(name, &["objectives", name], source)?;
        let at_line = |(key, message)| {
            source.error_at(&["objectives", name, key], format!("`{name}`: {message}"))
        };
        let plain = Objective {
            over: over(given, conditions).map_err(at_line)?,
            ..objective(name, given).map_err(at_line)?
        };
        let (formula, is_exact, unit) = match computed.iter().find(|it| it.name == *name) {
            Some(it) => (it.formula.clone(), it.is_exact, it.unit.as_ref()),
            None if space.columns().iter().any(|column| column.name == *name) => {
                let clash = "this is also the name of a variable with labels; rename one of them";
                let formula = space.parse(name, &format!("`{name}`"), &[]);
                (formula.map_err(|_| at_line(("", clash)))?, true, None)
            }
            None => {
                objectives.push(plain);
                continue;
            }
        };
        if given.error.is_some() || plain.role == Role::Pass {
            return Err(at_line((
                "",
                "what is computed or chosen has no `error`, and is no test to pass",
            )));
        }
        let role = if is_exact { Role::Exact } else { Role::Number };
        let unit = plain.unit.clone().or(unit.cloned());
        derived.push(Objective { formula: Some(formula), role, unit, ..plain });
    }
    if objectives.is_empty() && !derived.is_empty() {
        let message = "each objective is also the name of a variable or component, \
                       or is computed, so nothing is measured; add what is, or rename one";
        return Err(source.error_at(&["objectives", &derived[0].name], message));
    }
    let outcomes = [objectives.clone(), derived].concat();
    for (at, name) in outcomes.iter().map(|it| &it.name).enumerate() {
        let Some(error) = &file.objectives[name].error else { continue };
        let keys = ["objectives", name, "error"];
        check_name(error, &keys, source)?;
        let is_taken = objectives.iter().any(|it| it.name == *error)
            || space.columns().iter().any(|it| it.name == *error);
        if is_taken {
            let message =
                format!("`{error}` is another column already; give the errors one of their own");
            return Err(source.error_at(&keys, message));
        }
        objectives.push(Objective {
            name: error.clone(),
            role: Role::ErrorOf(at),
            ..Objective::default()
        });
    }
    if outcomes.iter().all(|objective| objective.goal.is_none()) {
        let message = "no objective has a goal; under [objectives], add a line such as \
                       `yield = { goal = \"maximize\" }`";
        return Err(source.error_at(&["objectives"], message));
    }
    Ok([objectives, outcomes])
}

fn over(
    given: &file::Objective,
    conditions: &Conditions,
) -> Result<Over, (&'static str, &'static str)> {
    let Some(word) = &given.over else { return Ok(Over::Best) };
    let (_, values) =
        conditions.sweep.as_ref().ok_or(("over", "`over` needs a variable that is `swept`"))?;
    let place = values.iter().position(|&value| word.0.trim().parse() == Ok(value)).map(Over::At);
    let named = [("best", Over::Best), ("mean", Over::Mean), ("worst", Over::Worst)]
        .into_iter()
        .find(|it| it.0.eq_ignore_ascii_case(word.0.trim()));
    place
        .or(named.map(|it| it.1))
        .ok_or(("over", "`over` is \"best\", \"mean\", \"worst\", or one of the swept values"))
}

fn objective(
    name: &str,
    given: &file::Objective,
) -> Result<Objective, (&'static str, &'static str)> {
    let goal = match (given.goal, given.target) {
        (Some(file::Goal::Match), Some(target)) => Some(Goal::Match(target)),
        (Some(file::Goal::Match), None) => {
            return Err(("goal", "\"match\" needs a `target`, the value to aim at"));
        }
        (_, Some(_)) => {
            let advice = "`target` goes with goal = \"match\"; \
                          to stop at a good result, put `target` under [budget]";
            return Err(("target", advice));
        }
        (Some(file::Goal::Maximize), None) => Some(Goal::Maximize),
        (Some(file::Goal::Minimize), None) => Some(Goal::Minimize),
        (None | Some(file::Goal::Pass), None) => None,
    };
    let &file::Objective { at_least, at_most, range, scale, .. } = given;
    let plain = Objective {
        name: name.to_owned(),
        goal,
        at_least,
        at_most,
        range,
        scale,
        unit: given.unit.clone(),
        ..Objective::default()
    };
    let (low, high) = range.unwrap_or((f64::MIN, f64::MAX));
    if matches!(given.goal, Some(file::Goal::Pass)) {
        let test = Objective {
            at_least: Some(PASSED),
            range: Some((0.0, 1.0)),
            scale: Some(Scale::Linear),
            role: Role::Pass,
            ..plain
        };
        let is_bare = at_least.or(at_most).is_none()
            && range.is_none()
            && scale.is_none()
            && given.error.is_none();
        is_bare
            .then_some(test)
            .ok_or(("goal", "\"pass\" is a limit by itself, and takes no other key"))
    } else if low >= high {
        Err(("range", "`range` goes from the least value to the largest, as in [0, 100]"))
    } else if at_least.unwrap_or(low) > at_most.unwrap_or(high) {
        Err((
            if at_least.is_some() { "at_least" } else { "at_most" },
            "`at_least` is above `at_most`, \
             or a limit shuts out the `range`, so no result could count",
        ))
    } else if given.target.is_some_and(|target| !(low..=high).contains(&target)) {
        Err(("target", "the `target` lies outside the `range`"))
    } else {
        Ok(plain)
    }
}
