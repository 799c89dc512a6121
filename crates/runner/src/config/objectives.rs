//! The `[objectives]` table.

use super::file::{self, CampaignFile};
use super::source::Source;
use super::space::check_name;
use crate::Result;
use crate::control::{Goal, Objective};

const MAX_OBJECTIVES: usize = 100;

pub fn check(file: &CampaignFile, space: &ga::Space, source: &Source) -> Result<Vec<Objective>> {
    if file.objectives.len() > MAX_OBJECTIVES {
        let message =
            format!("{} objectives are past the limit of {MAX_OBJECTIVES}", file.objectives.len());
        return Err(source.error_at(&["objectives"], message));
    }
    let mut objectives = Vec::new();
    for (name, given) in &file.objectives {
        check_name(name, &["objectives", name], source)?;
        let checked = if space.columns().iter().any(|column| column.name == *name) {
            Err(("", "this is also the name of a variable or component; rename one of them"))
        } else {
            objective(name, given)
        };
        let at_line = |(key, message)| {
            source.error_at(&["objectives", name, key], format!("`{name}`: {message}"))
        };
        objectives.push(checked.map_err(at_line)?);
    }
    if objectives.iter().all(|objective| objective.goal.is_none()) {
        let message = "no objective has a goal; under [objectives], add a line such as \
                       `yield = { goal = \"maximize\" }`";
        return Err(source.error_at(&["objectives"], message));
    }
    Ok(objectives)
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
            let advice = "`target` goes with goal = \"match\"; to stop at a good result, put `target` under [budget]";
            return Err(("target", advice));
        }
        (Some(file::Goal::Maximize), None) => Some(Goal::Maximize),
        (Some(file::Goal::Minimize), None) => Some(Goal::Minimize),
        (None, None) => None,
    };
    match (goal.is_some(), given.at_least, given.at_most) {
        (false, None, None) => {
            Err(("", "give it a `goal`, or a limit with `at_least` or `at_most`"))
        }
        (_, Some(least), Some(most)) if least > most => {
            Err(("at_least", "`at_least` is above `at_most`, so no result could count"))
        }
        (_, at_least, at_most) => Ok(Objective { name: name.to_owned(), goal, at_least, at_most }),
    }
}
