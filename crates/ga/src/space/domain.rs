//! Checks a variable's domain, and gives it a grid.

use rustc_hash::FxHashSet;

use super::Kind;
use super::grid::Grid;
use crate::Domain;
use crate::error::Fault;

/// Keeps products of a space's numbers and a rule's well inside what an `f64` holds.
pub(super) fn check_number(key: &'static str, value: f64) -> Result<(), Fault> {
    if value == 0.0 || (1e-100..=1e100).contains(&value.abs()) {
        return Ok(());
    }
    Err(Fault::key(
        key,
        format!("`{key}` is {value:e}; it must be 0 or between 1e-100 and 1e100 in size"),
    ))
}

pub(super) fn read_domain(domain: &Domain) -> Result<(Kind, Grid), Fault> {
    match *domain {
        Domain::Range { min, max, step, log } => {
            Ok((Kind::Number { min, max, log }, read_range(min, max, step, log)?))
        }
        Domain::Values(ref values) => {
            values.iter().try_for_each(|&value| check_number("values", value))?;
            // Adding zero turns -0 into 0.
            let mut rising: Vec<f64> = values.iter().map(|value| value + 0.0).collect();
            rising.sort_by(f64::total_cmp);
            if let Some(pair) = rising.windows(2).find(|pair| pair[0] == pair[1]) {
                return Err(Fault::key("values", format!("{} is listed twice", pair[0])));
            }
            let (Some(&min), Some(&max)) = (rising.first(), rising.last()) else {
                return Err(Fault::key("values", "`values` is empty; list at least one number"));
            };
            Ok((Kind::Number { min, max, log: false }, Grid::listed(rising)))
        }
        Domain::Choices(ref choices) => {
            let mut seen = FxHashSet::default();
            if let Some(choice) = choices.iter().find(|choice| !seen.insert(*choice)) {
                return Err(Fault::key("choices", format!("'{choice}' is listed twice")));
            }
            if choices.is_empty() {
                return Err(Fault::key("choices", "`choices` is empty; list at least one label"));
            }
            if choices.iter().any(|choice| choice.trim().is_empty()) {
                return Err(Fault::key(
                    "choices",
                    "a label is blank, which a sheet cannot show; call it 'none', say",
                ));
            }
            Ok((Kind::Label { choices: choices.clone() }, Grid::labels(choices.len())))
        }
    }
}

fn read_range(min: f64, max: f64, step: Option<f64>, log: bool) -> Result<Grid, Fault> {
    check_number("min", min)?;
    check_number("max", max)?;
    if min > max {
        return Err(Fault::key("min", format!("lower bound {min} is above upper bound {max}")));
    }
    if log && min <= 0.0 {
        return Err(Fault::key("min", format!("a log scale needs `min` above 0, and it is {min}")));
    }
    let Some(step) = step else {
        return if log { Grid::six_digits(min, max) } else { Grid::fine(min, max) };
    };
    check_number("step", step)?;
    if step <= 0.0 {
        return Err(Fault::key("step", "`step` must be above 0"));
    }
    let grid = Grid::stepped(min, max, step)?;
    if grid.top == 0 && min < max {
        return Err(Fault::key(
            "step",
            format!("`step` {step} is wider than the range from {min} to {max}"),
        ));
    }
    Ok(Grid { log, ..grid })
}
