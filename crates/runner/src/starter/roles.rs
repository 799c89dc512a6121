//! Which columns are objectives, and which are no inputs.

use rustc_hash::FxHashSet;

use super::survey::{Cells, Column};
use super::{Goals, NAME_RESULTS};
use crate::Result;
use crate::config::RESERVED_NAMES;
use crate::sheet::Sheet;

/// Words in the title of a result, or of a group of results.
const LARGER_IS_BETTER: &str = "yield conversion selectivity activity efficiency productivity ausbeute umsatz \
    rendement result results response responses outcome outcomes output outputs score";
const SMALLER_IS_BETTER: &str = "cost error impurity impurities loss overpotential toxicity";
/// Words in the title of a column that says where a row came from.
const REMARKS: &str = "id date datum comment comments kommentar note notes remark remarks bemerkung operator \
    publication reference doi smiles";
/// The same, but only as the whole title: "run time" and "sample mass" are inputs.
const WHOLE_REMARKS: &str = "run sample experiment entry index number nr well plate source";
/// More labels than this are names of samples, not choices.
const MOST_CHOICES: usize = 200;
/// Among fewer rows, an input may well have no value twice.
const FEWEST_ROWS: usize = 12;
const LIKE_A_RESULT: &str = "looks like a result; add it under [objectives] if it matters";

/// A column's name, and why it is not an input.
pub(super) type LeftOut = (String, &'static str);

fn has_word(title: &str, words: &str) -> bool {
    title.split(|letter: char| !letter.is_alphanumeric()).any(|word| is_one_of(word, words))
}

fn is_one_of(text: &str, words: &str) -> bool {
    words.split(' ').any(|word| word.eq_ignore_ascii_case(text))
}

fn names_result(title: &str) -> bool {
    has_word(title, LARGER_IS_BETTER) || has_word(title, SMALLER_IS_BETTER)
}

fn is_result(column: &Column) -> bool {
    let has_numbers = matches!(column.cells, Cells::Numbers(_));
    (has_numbers && names_result(&column.name)) || (column.has_failure && column.range().is_some())
}

/// Each objective's column and goal: as given; else by title, group or a `failed`; else the last column of numbers.
pub(super) fn take_objectives(
    sheet: &Sheet,
    columns: &mut Vec<Column>,
    goals: &Goals,
) -> Result<Vec<(Column, &'static str)>> {
    let mut objectives = Vec::new();
    for (names, goal) in [(&goals.maximize, "maximize"), (&goals.minimize, "minimize")] {
        for name in names {
            let index =
                sheet.column(name).ok_or_else(|| sheet.header_fault(sheet.lacks(&[name])))?;
            let Some(at) = columns
                .iter()
                .position(|it| it.index == index && matches!(it.cells, Cells::Numbers(_)))
            else {
                return Err(sheet.header_fault(format!(
                    "`{name}` must be a column of numbers, and have one goal"
                )));
            };
            objectives.push((columns.remove(at), goal));
        }
    }
    if !objectives.is_empty() {
        return Ok(objectives);
    }

    let may_be =
        |column: &Column| matches!(column.cells, Cells::Numbers(_)) && remark(column).is_none();
    let is_named = |column: &mut Column| {
        may_be(column) && (is_result(column) || names_result(sheet.group(column.index)))
    };
    let mut guessed: Vec<Column> = columns.extract_if(.., is_named).collect();
    if guessed.is_empty() {
        let last = columns.iter().rposition(|column| may_be(column) && column.range().is_some());
        let last = last.ok_or_else(|| {
            sheet.header_fault(format!("no column of numbers was found; {NAME_RESULTS}"))
        })?;
        guessed.push(columns.remove(last));
    }
    let with_goal = |column: Column| {
        let goal = if has_word(&column.name, SMALLER_IS_BETTER) { "minimize" } else { "maximize" };
        (column, goal)
    };
    Ok(guessed.into_iter().map(with_goal).collect())
}

/// Takes out the last columns, if they look measured where earlier ones look set. Such a column
/// hardly repeats a number, and either follows a result or has more digits than anyone doses.
pub(super) fn take_measured(columns: &mut Vec<Column>, first_result: usize) -> Vec<LeftOut> {
    let inputs_lead = columns.first().is_some_and(|first| first.index < first_result);
    let is_measured = |column: &Column| {
        let numbers = column.numbers();
        let is_most = |count: usize| 10 * count >= 8 * numbers.len();
        let different: FxHashSet<u64> = numbers.iter().map(|it| it.to_bits()).collect();
        let is_long = |number: &&f64| format!("{number:.6e}").parse() != Ok(**number);
        numbers.len() >= FEWEST_ROWS
            && is_most(different.len())
            && ((inputs_lead && column.index > first_result)
                || is_most(numbers.iter().filter(is_long).count()))
    };
    let set = columns.iter().rposition(|column| !is_measured(column)).map_or(0, |last| last + 1);
    if columns[..set].iter().all(|column| column.range().is_none()) {
        return Vec::new();
    }
    columns.drain(set..).map(|column| (column.name, LIKE_A_RESULT)).collect()
}

/// Takes out the columns that are about the row, not about the recipe.
pub(super) fn take_remarks(columns: &mut Vec<Column>) -> Vec<LeftOut> {
    take(columns, |column, _| remark(column))
}

/// Takes out the columns that cannot be variables as they stand.
pub(super) fn take_unusable(columns: &mut Vec<Column>) -> Vec<LeftOut> {
    take(columns, unusable)
}

/// `reason` sees a column and those before it that stay.
fn take(
    columns: &mut Vec<Column>,
    reason: impl Fn(&Column, &[Column]) -> Option<&'static str>,
) -> Vec<LeftOut> {
    let mut left_out = Vec::new();
    for column in std::mem::take(columns) {
        match reason(&column, columns) {
            Some(reason) => left_out.push((column.name, reason)),
            None => columns.push(column),
        }
    }
    left_out
}

fn remark(column: &Column) -> Option<&'static str> {
    let name = column.name.as_str();
    let numbers = column.numbers();
    let counts_on = numbers.windows(2).filter(|pair| pair[1] == pair[0] + 1.0).count();
    if RESERVED_NAMES.contains(&name)
        || has_word(name, REMARKS)
        || is_one_of(name.trim_end_matches('.'), WHOLE_REMARKS)
    {
        Some("looks like a remark, by its name")
    } else if counts_on >= 8 && 10 * counts_on >= 9 * (numbers.len() - 1) && numbers[0] <= 1.0 {
        Some("counts the rows")
    } else {
        None
    }
}

fn unusable(column: &Column, earlier: &[Column]) -> Option<&'static str> {
    let is_constant = match &column.cells {
        Cells::Numbers(_) => column.range().is_none_or(|(min, max)| min == max),
        Cells::Labels(labels, _) => labels.len() < 2,
    };
    if is_constant {
        return Some("does not vary");
    }
    if is_result(column) {
        return Some(LIKE_A_RESULT);
    }
    if column.blanks > 0 {
        return Some("has empty cells; fill them in, or give it a `when`, to make it an input");
    }
    let Cells::Labels(labels, indices) = &column.cells else {
        return None;
    };
    if labels.len() > MOST_CHOICES || (labels.len() == indices.len() && labels.len() > 12) {
        return Some("has too many different labels to learn from");
    }
    let is_same =
        |other: &Column| matches!(&other.cells, Cells::Labels(_, others) if others == indices);
    (indices.len() >= 10 * labels.len() && earlier.iter().any(is_same))
        .then_some("says the same as an earlier column")
}
