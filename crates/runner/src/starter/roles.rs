//! A proposed role for each column. Only a sheet's owner knows, so weak evidence gives a doubt.

use super::survey::{Column, count, levels};
use super::{Proposal, Role, mixtures, slots};
use crate::config::RESERVED_NAMES;
use control::statistics;
use sheet::Sheet;

/// Words in the title or type of a result, or over a group of results.
const RESULTS: &str = "yield conversion selectivity activity efficiency productivity ausbeute \
    umsatz rendement result results response responses outcome outcomes output outputs objective \
    score cost error impurity impurities loss overpotential toxicity";
/// Words in the title or type of a column that says where a row came from.
const REMARKS: &str = "date datum comment comments kommentar note notes remark remarks bemerkung \
    operator publication reference doi metadata";
/// The same, but only as the whole title: "run time" and "sample mass" are inputs.
const WHOLE_REMARKS: &str = "run sample experiment entry index number no nr well plate source";
/// More labels than this are names of samples, not choices.
const MOST_CHOICES: usize = 200;
/// Among fewer rows, how often values repeat says nothing.
const FEWEST_ROWS: usize = 12;

/// A role, why, and whether it is in doubt.
type Verdict = (Role, &'static str, bool);

const MEASURED: &str = "looks measured";
const SET: Verdict = (Role::Input, "looks chosen", false);

fn has_word(title: &str, words: &str) -> bool {
    title.split(|letter: char| !letter.is_alphanumeric()).any(|word| is_one_of(word, words))
}

fn is_one_of(text: &str, words: &str) -> bool {
    words.split(' ').any(|word| word.eq_ignore_ascii_case(text))
}

pub(super) fn propose(sheet: &Sheet, columns: &[Column], given: &[Option<Role>]) -> Vec<Proposal> {
    let mut verdicts: Vec<_> =
        given.iter().map(|role| Some(((*role)?, "was named", false))).collect();
    if !given.iter().flatten().any(|role| role.is_goal()) {
        let open = || {
            (0..columns.len()).filter(|&at| given[at].is_none() && columns[at].labels().is_none())
        };
        let goal = open().find(|&at| is_result(sheet, &columns[at]));
        let goal = goal.or_else(|| open().rfind(|&at| alone(sheet, &columns[at]).is_none()));
        if let Some(goal) = goal {
            verdicts[goal] = Some((Role::Maximize, "may be the goal, or less may be better", true));
        }
    }
    let goals: Vec<_> = verdicts.iter().map(|it| it.is_some_and(|it| it.0.is_goal())).collect();
    let goals: Vec<_> = columns.iter().zip(goals).filter_map(|(it, is)| is.then_some(it)).collect();
    for (verdict, column) in verdicts.iter_mut().zip(columns).filter(|(it, _)| it.is_none()) {
        let unnamed = given.contains(&Some(Role::Input));
        *verdict =
            unnamed.then_some((Role::Ignore, UNNAMED, false)).or_else(|| alone(sheet, column));
    }
    let open: Vec<_> = (0..columns.len()).filter(|&at| verdicts[at].is_none()).collect();
    let together = together(&open.iter().map(|&at| &columns[at]).collect::<Vec<_>>(), &goals);
    open.into_iter().zip(together).for_each(|(at, verdict)| verdicts[at] = Some(verdict));
    let proposal = |(column, verdict): (&Column, Option<Verdict>)| {
        let (role, reason, is_doubtful) = verdict.unwrap_or(SET);
        let holds = match (column.labels(), column.range()) {
            (Some(labels), _) => diagnostic::wording::listed(labels),
            (_, Some((least, most))) => format!("{least} to {most}"),
            _ => "nothing".into(),
        };
        Proposal { name: column.name.clone(), role, reason, is_doubtful, holds }
    };
    columns.iter().zip(verdicts).map(proposal).collect()
}

pub(super) const UNNAMED: &str = "was not named as one";
pub(super) const FOLLOWS: &str = "follows from a label";

fn is_result(sheet: &Sheet, column: &Column) -> bool {
    let titles = [&column.name, sheet.group(column.index), sheet.kind(column.index)];
    column.labels().is_none()
        && (column.has_verdict || titles.iter().any(|it| has_word(it, RESULTS)))
}

/// Whether a column has one value, but for the last digits of a logger.
pub(super) fn is_steady(column: &Column) -> bool {
    let hardly_moves =
        |(least, most): (f64, f64)| column.distinct > 5 && most - least < 5e-4 * most.abs();
    column.distinct < 2 || column.blanks == 0 && column.range().is_some_and(hardly_moves)
}

/// What a column says of itself.
fn alone(sheet: &Sheet, column: &Column) -> Option<Verdict> {
    let (name, numbers, rows) = (column.name.as_str(), column.numbers(), column.levels.len());
    let counts_on = numbers.windows(2).filter(|pair| pair[1] == pair[0] + 1.0).count();
    let restarts = numbers.windows(2).filter(|pair| pair[1] == 1.0 && pair[0] > 1.0).count();
    let repeats = column.labels().is_some() && 2 * column.distinct <= rows;
    let reason = if is_result(sheet, column) {
        MEASURED
    } else if is_steady(column) {
        "does not vary"
    } else if RESERVED_NAMES.contains(&name)
        || [name, sheet.kind(column.index)].iter().any(|it| has_word(it, REMARKS))
        || is_one_of(name.trim_end_matches('.'), WHOLE_REMARKS)
        || has_word(name, "id") && !repeats
    {
        "looks like a remark, by its name"
    } else if counts_on >= 8 && 10 * counts_on >= 9 * (rows - 1) && numbers[0] <= 1.0 {
        "counts the rows"
    } else if counts_on >= 8 && counts_on + restarts == rows - 1 {
        return Some((Role::Ignore, "counts 1, 2, 3 and starts again", true));
    } else if column.labels().is_none() {
        return None;
    } else if column.distinct > MOST_CHOICES || column.distinct == rows && rows > FEWEST_ROWS {
        "has too many different labels to learn from"
    } else if 2 * column.blanks > rows && slots::stem(name).is_none() {
        "is mostly empty"
    } else {
        return None;
    };
    Some((Role::Ignore, reason, false))
}

/// The roles of the columns that may be inputs, judged by each other and by the goals.
fn together(columns: &[&Column], goals: &[&Column]) -> Vec<Verdict> {
    let Some(rows) = columns.first().map(|column| column.levels.len()) else {
        return Vec::new();
    };
    let mut rest: Vec<Column> = columns.iter().map(|&column| column.clone()).collect();
    slots::take_slots(&mut rest);
    let in_slots: Vec<_> =
        columns.iter().map(|it| rest.iter().all(|other| other.index != it.index)).collect();
    mixtures::take_fixed(&mut rest);
    let is_part = |column: &Column| rest.iter().all(|other| other.index != column.index);
    // Measurements hardly repeat, and settings do.
    let is_varied = |column: &Column| {
        column.labels().is_none() && rows >= FEWEST_ROWS && 2 * column.distinct > rows
    };
    let is_code = |column: &&Column| {
        let is_long = |label: &String| label.bytes().filter(u8::is_ascii_digit).count() >= 5;
        column.labels().is_some_and(|labels| labels.iter().all(is_long))
            && columns.iter().filter(|it| it.labels().is_none() && it.follows(column)).count() > 1
    };
    let (codes, plain): (Vec<&Column>, Vec<&Column>) = columns.iter().partition(|it| is_code(it));
    let first_goal = goals.iter().map(|goal| goal.index).min().unwrap_or(usize::MAX);
    let inputs_lead = columns[0].index < first_goal;
    let is_setting = |it: &&&Column| !is_varied(it) && (it.index < first_goal || !inputs_lead);
    let last_setting = columns.iter().rfind(is_setting).map(|column| column.index);

    // The combinations of the inputs so far, and how many there would be in a full grid.
    let (mut design, mut grid) = (vec![0; rows], 1_usize);
    let mut verdicts = Vec::new();
    for (&column, in_slot) in columns.iter().zip(in_slots) {
        let crossed = |other: &[usize]| levels(other.iter().zip(&column.levels));
        let told_apart = rows >= FEWEST_ROWS && 10 * count(&design) >= 9 * rows;
        let is_full_grid = told_apart && grid <= rows + rows / 4 && verdicts.len() > 1;
        let is_late = inputs_lead && column.index > first_goal;
        let is_trailing = is_varied(column) && last_setting.is_some_and(|it| it < column.index);
        let marks_results = goals.iter().any(|goal| {
            let states = levels(goal.numbers().iter().map(|it| it.is_nan()));
            count(&states) == 2 && count(&crossed(&states)) == column.distinct
        });
        let runs = column.levels.chunk_by(|a, b| a == b).count();
        let mirrors_goal = || goals.iter().any(|goal| correlation(column, goal).abs() > 0.95);
        let varies_within = |code: &&Column| {
            !column.follows(code)
                && count(&crossed(&code.levels)) < code.distinct * column.distinct / 2
        };
        // A label that was changed on purpose has been tried with every level of a setting.
        let is_crossed_with = |other: &&Column| {
            other.distinct <= rows / 4
                && other.index != column.index
                && count(&crossed(&other.levels)) >= 2 * other.distinct
        };
        let changes_once = column.labels().is_some() && rows >= FEWEST_ROWS && runs == 2;
        let doubt = |role, reason| (role, reason, true);
        let verdict = if in_slot {
            SET
        } else if is_code(&column) {
            doubt(Role::Ignore, "looks like a code for the recipe")
        } else if !is_part(column) && leader(column, &plain).is_some() {
            (Role::Ignore, FOLLOWS, false)
        } else if column.blanks > 0 && !is_part(column) {
            doubt(Role::Ignore, "has empty cells")
        } else if is_full_grid && (is_varied(column) || marks_results || is_late)
            || is_late && is_varied(column)
        {
            (Role::Ignore, MEASURED, !is_full_grid && is_part(column))
        } else if is_varied(column) && mirrors_goal() {
            let is_first =
                columns.iter().all(|it| it.labels().is_some() || it.index >= column.index);
            doubt(
                if is_first { Role::Input } else { Role::Ignore },
                "rises and falls with the goal, as a measurement would",
            )
        } else if codes.iter().any(varies_within) {
            doubt(Role::Ignore, "differs between rows of one recipe")
        } else if changes_once && !columns.iter().any(is_crossed_with) {
            doubt(if verdicts.is_empty() { Role::Input } else { Role::Ignore }, "changes only once")
        } else if is_trailing && (told_apart || !is_part(column)) || is_late || is_full_grid {
            let is_idle =
                told_apart && is_trailing && grid <= 4 * rows || is_late && column.distinct > 12;
            doubt(if is_idle { Role::Ignore } else { Role::Input }, "may be chosen or measured")
        } else {
            SET
        };
        let joint = crossed(&design);
        if verdict.0 == Role::Input && count(&joint) > count(&design) {
            grid =
                if is_varied(column) { usize::MAX } else { grid.saturating_mul(column.distinct) };
            design = joint;
        }
        verdicts.push(verdict);
    }
    verdicts
}

/// The label that a column follows. Of two labels that say the same, the shorter leads.
pub(super) fn leader<'a>(column: &Column, others: &[&'a Column]) -> Option<&'a Column> {
    let rank = |it: &Column| {
        let length: usize = it.labels().into_iter().flatten().map(String::len).sum();
        (std::cmp::Reverse(it.distinct), it.labels().is_none(), length, it.index)
    };
    let leaders = others.iter().copied().filter(|it| rank(it) < rank(column) && column.follows(it));
    leaders.min_by_key(|it| rank(it))
}

/// Over the rows in which both have a number.
fn correlation(a: &Column, b: &Column) -> f64 {
    let pairs = a.numbers().iter().copied().zip(b.numbers().iter().copied());
    statistics::correlation(&Vec::from_iter(pairs.filter(|(a, b)| !(a + b).is_nan())))
}
