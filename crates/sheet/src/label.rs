//! Words in cells, and keeping them text on their way through a spreadsheet.

use std::borrow::Cow;

use unicode_normalization::UnicodeNormalization;

use super::number::{Spelled, spelled, strip_percent};
use diagnostic::wording::{listed, nearest, quoted};

/// `text` for a CSV file: behind an apostrophe if a spreadsheet would run it as a formula.
pub(crate) fn guarded(text: &str) -> Cow<'_, str> {
    if reads_as_formula(text) { format!("'{text}").into() } else { text.into() }
}

/// Undoes [`guarded`].
pub(crate) fn unguarded(text: &str) -> &str {
    text.strip_prefix('\'').filter(|rest| reads_as_formula(rest)).unwrap_or(text)
}

/// Apostrophes of the label's own are looked through, so that they come back too.
fn reads_as_formula(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    let is_number = || text.parse::<f64>().is_ok_and(f64::is_finite);
    text.len() > 1 && text.trim_start().starts_with(['=', '+', '-', '@']) && !is_number()
}

/// Whether an input cell is empty, or has the dash that people put for nothing.
pub fn is_blank(text: &str) -> bool {
    ["", "-", "–", "—"].contains(&text)
}

/// Whether a cell is blank, or says that nothing belongs in it.
pub fn is_vacant(text: &str) -> bool {
    is_blank(text)
        || ["n/a", "na", "n.a.", "none"].iter().any(|it| it.eq_ignore_ascii_case(text))
            && text != "Na"
}

/// Whether a result cell says "not yet".
pub fn is_pending(text: &str) -> bool {
    text.eq_ignore_ascii_case("pending")
}

/// The reason in `failed` or `Failed: clogged`.
pub fn failure(text: &str) -> Option<&str> {
    let (word, reason) = text.split_at_checked("failed".len())?;
    (word.eq_ignore_ascii_case("failed") && !reason.starts_with(char::is_alphanumeric))
        .then(|| reason.trim_matches([' ', ':', '-', ',', ';', '.', '(', ')']))
}

/// The index of the choice that `text` is, or why it is none.
/// `planned` is the choice that we wrote in this cell.
pub fn choice(text: &str, choices: &[String], planned: Option<usize>) -> Result<usize, String> {
    let only = |fits: &dyn Fn(&str) -> bool| {
        let mut fitting = (0..choices.len()).filter(|&index| fits(&choices[index]));
        fitting.next().filter(|_| fitting.next().is_none())
    };
    // The apostrophe of a CSV file is still there if that was saved as a workbook.
    let look = appearance(unguarded(text));
    if let Some(index) = only(&|choice| appearance(choice) == look) {
        return Ok(index);
    }
    let quoted_text = quoted(text);
    let hint = match only(&|choice| is_converted(choice, text)) {
        Some(index) if Some(index) == planned => return Ok(index),
        Some(index) => format!(
            "a spreadsheet may have made it from `{}`, so format the column as text",
            choices[index]
        ),
        None => match nearest(text, choices.iter().map(String::as_str)) {
            Some(near) => {
                format!("did you mean `{near}`? If it is new, add it to the campaign file")
            }
            None => {
                format!("they are {}. If it is new, add it to the campaign file", listed(choices))
            }
        },
    };
    Err(format!("{quoted_text} is none of the choices; {hint}"))
}

/// The same for texts that no reader could tell apart: composed accents, plain spaces.
pub fn appearance(text: &str) -> String {
    text.trim().nfc().map(|letter| if letter.is_whitespace() { ' ' } else { letter }).collect()
}

/// Whether `text` is what a spreadsheet makes of `label` in a CSV file:
/// 7 of `007`, 02-Jan of `1-2`, TRUE of `true`.
fn is_converted(label: &str, text: &str) -> bool {
    let number = |text: &str| {
        let (Spelled::Sure(value, _) | Spelled::Either { value, .. }) =
            spelled(strip_percent(text).unwrap_or(text))?;
        Some(value)
    };
    // Accountants write a loss in brackets.
    let bracketed = label.strip_prefix('(').and_then(|rest| number(rest.strip_suffix(')')?));
    if let Some(value) = number(text)
        && number(label).or(bracketed.map(|loss| -loss)) == Some(value)
    {
        return true;
    }
    if ["true", "false"].iter().any(|word| word.eq_ignore_ascii_case(label)) {
        return label.eq_ignore_ascii_case(text);
    }
    let numbers = |text: &str| -> Vec<u32> {
        text.split(|letter: char| !letter.is_ascii_digit())
            .filter_map(|digits| digits.parse().ok())
            .collect()
    };
    let parts = numbers(label);
    let joins = |marks: &str| {
        parts.len() > 1
            && label.chars().all(|letter| letter.is_ascii_digit() || marks.contains(letter))
    };
    // A ratio becomes a time of day, which keeps its order and may gain seconds.
    if joins(":") {
        let gained = numbers(text).strip_prefix(&parts[..]).map(|rest| matches!(rest, [] | [0]));
        return text.contains(':') && gained == Some(true);
    }
    // A date gains a year, and is longer than what was typed.
    let kept: Vec<u32> =
        numbers(text).into_iter().filter(|number| (1..1900).contains(number)).collect();
    joins("-/.")
        && !text.contains(':')
        && text.len() > label.len()
        && !kept.is_empty()
        && kept.iter().all(|number| parts.contains(number))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn only_formulas_are_guarded() {
        assert_eq!(guarded("=1+1"), "'=1+1");
        assert_eq!(guarded("-OMe"), "'-OMe");
        for harmless in ["-", "-5", "007", "a=b", "'tis"] {
            assert_eq!(guarded(harmless), harmless);
        }
    }

    proptest! {
        #[test]
        fn any_label_comes_back(text in "['=+@ a1-]{0,5}") {
            let written = guarded(&text);
            prop_assert_eq!(unguarded(&written), text.as_str());
        }
    }
}
