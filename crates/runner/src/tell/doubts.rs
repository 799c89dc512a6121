//! Results that are recorded as they stand, but may not be what was meant.

use super::compare::same_number;
use super::lines::{Line, Reader};
use crate::campaign::Status;
use crate::{Code, Diagnostic};
use control::statistics::ends;
use diagnostic::wording::{listed, quoted, rounded};
use surrogate::Outliers;

/// Fewer results than this do not show what is usual.
const FEWEST: usize = 6;
/// Narrower than the gap at which the model draws a result in, so as to catch a slipped decimal
/// point.
const GAP: f64 = 4.0;
/// So many results from 0 to 1 are a unit rather than bad luck.
const FEWEST_SHARES: usize = 3;

/// A notice for each doubt.
pub(super) fn doubts(reader: &Reader, lines: &[Line]) -> Vec<Diagnostic> {
    let history = &reader.campaign.history();
    let mut notices =
        Vec::from_iter(unread_inputs(reader, lines).map(|notice| Code::Unread.says(notice)));
    for (at, objective) in reader.campaign.settings().measured().iter().enumerate() {
        let new_result = |line: &Line| {
            let value = line.cells[at].value();
            let record = line.id.and_then(|id| history.get(id));
            let is_known = record.is_some_and(|record| same_number(value, record.outcomes[at]));
            (!value.is_nan() && !is_known).then_some((line.number, value))
        };
        let new: Vec<(u32, f64)> = lines.iter().filter_map(new_result).collect();
        let earlier = history.with_status(Status::Done).map(|record| record.outcomes[at]);
        let earlier: Vec<f64> = earlier.filter(|value| !value.is_nan()).collect();
        let beyond = objective.range.and_then(|(low, high)| {
            let (row, value) = new.iter().find(|(_, value)| !(low..=high).contains(value))?;
            Some(format!(
                "{} in row {row} is outside its range of {low} to {high}",
                rounded(*value)
            ))
        });
        let doubt = beyond
            .or_else(|| other_unit(&new, &earlier, objective.at_least))
            .or_else(|| wild(&new, earlier));
        let remedy = "A slip misleads the search; mend the sheet and tell it with {correct}.";
        notices.extend(doubt.map(|doubt| {
            Code::Doubt.says(format!("Check `{}`: {doubt}.", objective.name)).remedy(remedy)
        }));
    }
    notices
}

/// Shares after percent, or percent after shares. Before any result, a lower limit shows the unit.
fn other_unit(new: &[(u32, f64)], earlier: &[f64], at_least: Option<f64>) -> Option<String> {
    let are_shares = |values: &[f64]| {
        values.iter().all(|value| (0.0..=1.0).contains(value))
            && values.iter().filter(|&&value| value > 0.0).count() >= FEWEST_SHARES
    };
    let are_percent = |values: &[f64]| {
        values.iter().all(|value| (1.0..=100.0).contains(value) || *value == 0.0)
            && 2 * values.iter().filter(|&&value| value > 10.0).count() > values.len()
    };
    let new: Vec<f64> = new.iter().map(|&(_, value)| value).collect();
    let (known, source) = match earlier {
        [] => (at_least.as_slice(), "its limit"),
        _ => (earlier, "the earlier ones"),
    };
    if are_shares(&new) && are_percent(known) {
        Some(format!(
            "the new results are at most 1, unlike {source}, as if they were not in percent"
        ))
    } else if are_percent(&new) && are_shares(earlier) {
        Some("the new results look like percent, and the earlier ones like shares".to_owned())
    } else {
        None
    }
}

/// New results far from the others.
fn wild(new: &[(u32, f64)], mut all: Vec<f64>) -> Option<String> {
    all.extend(new.iter().map(|&(_, value)| value));
    if all.len() < FEWEST {
        return None;
    }
    let outliers = Outliers::among(all.clone(), GAP);
    let is_wild = |value: f64| outliers.has(value);
    let far = new.iter().filter(|(_, value)| is_wild(*value));
    let far = listed(far.map(|(row, value)| format!("{} in row {row}", rounded(*value))));
    let (low, high) = ends(all.into_iter().filter(|&it| !is_wild(it)));
    let (low, high) = (rounded(low), rounded(high));
    (!far.is_empty()).then(|| format!("{far}, where most results are {low} to {high}"))
}

/// Values of variables that `when` has switched off.
fn unread_inputs(reader: &Reader, lines: &[Line]) -> Option<String> {
    let sheet = reader.sheet;
    let mut rows = sheet.rows();
    let unread = |line: &Line| {
        let row = rows.find(|row| row.number == line.number)?;
        let column = reader.recipes.switched_off(&row, &line.row).next()?;
        Some(format!(
            "{} in row {} ({})",
            row.text(column),
            row.number,
            quoted(&sheet.title(column))
        ))
    };
    let has_gaps = |line: &&Line| line.row.iter().any(|value| value.is_nan());
    let cells = listed(lines.iter().filter(has_gaps).filter_map(unread));
    (!cells.is_empty())
        .then(|| format!("Recorded as empty, since `when` switches it off: {cells}."))
}
