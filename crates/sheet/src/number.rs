//! Numbers as people and spreadsheets of any locale spell them.

use unicode_normalization::UnicodeNormalization;

/// The sign before a number's fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    Point,
    Comma,
}

/// What the text of one cell says by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Spelled {
    /// One reading; it may show which decimal mark its writer uses.
    Sure(f64, Option<Mark>),
    /// Such as `1,234`: `value` if `mark` is the decimal mark, a thousand times that if not.
    Either { value: f64, mark: Mark },
}

/// The text before a percent sign, if there is one.
pub fn strip_percent(text: &str) -> Option<&str> {
    text.strip_suffix(['%', '％']).or_else(|| text.strip_prefix('%')).map(str::trim)
}

/// Whether the text is a number or a percentage, in some reading.
pub fn is_number(text: &str) -> bool {
    spelled(strip_percent(text).unwrap_or(text)).is_some()
}

/// `value` times a power of ten, without the rounding error of a product.
pub fn shifted(value: f64, places: i32) -> f64 {
    format!("{value}e{places}").parse().unwrap_or(value)
}

pub(crate) fn spelled(text: &str) -> Option<Spelled> {
    if let Ok(value) = text.parse::<f64>() {
        return value.is_finite().then(|| with_one_mark(text, value, Mark::Point));
    }
    if !text.is_ascii() {
        return spelled(&in_ascii(text)?);
    }
    if let Some(value) =
        text.replacen(',', ".", 1).parse().ok().filter(|value: &f64| value.is_finite())
    {
        return Some(with_one_mark(text, value, Mark::Comma));
    }
    grouped(text)
}

/// Full-width digits, typographic minus signs, and the spaces and apostrophes between thousands.
fn in_ascii(text: &str) -> Option<String> {
    let plain = |letter| match letter {
        '−' | '–' | '‐' | '‑' => Some('-'),
        '’' => Some('\''),
        '\u{a0}' | '\u{2009}' | '\u{202f}' => Some(' '),
        // Not every compatible form: 10³ is not 103.
        '！'..='～' => letter.nfkc().next(),
        _ => letter.is_ascii().then_some(letter),
    };
    text.chars().map(plain).collect()
}

/// A number in which `mark` occurs once at most.
fn with_one_mark(text: &str, value: f64, mark: Mark) -> Spelled {
    let digits = text.trim_start_matches(['-', '+']).as_bytes();
    let Some(at) = digits.iter().position(|byte| matches!(byte, b'.' | b',')) else {
        return Spelled::Sure(value, None);
    };
    let after = &digits[at + 1..];
    if (1..=3).contains(&at)
        && digits[0] != b'0'
        && after.len() == 3
        && after.iter().all(u8::is_ascii_digit)
    {
        Spelled::Either { value, mark }
    } else {
        Spelled::Sure(value, Some(mark))
    }
}

/// A number with thousands separators: `1,234.5`, `1.234.567`, `1 234,5`, `1'234`, `1,23,456`.
fn grouped(text: &str) -> Option<Spelled> {
    let digits = text.strip_prefix(['-', '+']).unwrap_or(text);
    let separator = digits
        .chars()
        .find(|letter| !letter.is_ascii_digit())
        .filter(|&letter| ".,' ".contains(letter))?;
    let end = digits
        .find(|letter: char| !letter.is_ascii_digit() && letter != separator)
        .unwrap_or(digits.len());
    let (whole, fraction) = digits.split_at(end);
    let groups: Vec<usize> = whole.split(separator).map(str::len).collect();
    let [1..=3, middle @ .., 3] = &groups[..] else {
        return None;
    };
    let regular = middle.iter().all(|&length| length == 3 || (length == 2 && separator == ','));
    let mark = match (fraction.chars().next(), separator) {
        (Some('.'), _) | (None, ',') => Some(Mark::Point),
        (Some(','), _) | (None, '.') => Some(Mark::Comma),
        (None, _) => None,
        _ => return None,
    };
    let sign = if text.starts_with('-') { "-" } else { "" };
    let value: f64 =
        format!("{sign}{}{}", whole.replace(separator, ""), fraction.replacen(',', ".", 1))
            .parse()
            .ok()?;
    (regular && !whole.starts_with('0') && value.is_finite()).then_some(Spelled::Sure(value, mark))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::Mark::{Comma, Point};
    use super::*;

    #[test]
    fn spellings_with_one_reading() {
        for (text, value, mark) in [
            ("12", 12.0, None),
            ("0.125", 0.125, Some(Point)),
            ("0,125", 0.125, Some(Comma)),
            ("1234,567", 1234.567, Some(Comma)),
            ("−1,5E-03", -0.0015, Some(Comma)),
            ("1.234e5", 123_400.0, Some(Point)),
            ("1,234.5", 1234.5, Some(Point)),
            ("-1.234,5", -1234.5, Some(Comma)),
            ("1.234.567", 1_234_567.0, Some(Comma)),
            ("1\u{202f}234", 1234.0, None),
            ("1’234.567", 1234.567, Some(Point)),
            ("1,23,456", 123_456.0, Some(Point)),
            ("１２．５", 12.5, Some(Point)),
        ] {
            assert_eq!(spelled(text), Some(Spelled::Sure(value, mark)), "{text}");
        }
    }

    #[test]
    fn three_digits_after_one_mark_have_two_readings() {
        assert_eq!(spelled("1.234"), Some(Spelled::Either { value: 1.234, mark: Point }));
        assert_eq!(spelled("-12,500"), Some(Spelled::Either { value: -12.5, mark: Comma }));
    }

    #[test]
    fn near_misses_are_not_numbers() {
        for text in [
            "", "-", "inf", "NaN", "1e999", "1.2.2027", "1,2,3", "12 5", "10³", "<0.1", "5 mg",
            "(3)", "1-2",
        ] {
            assert_eq!(spelled(text), None, "{text}");
        }
    }

    proptest! {
        #[test]
        fn a_decimal_comma_reads_as_a_point_does(value in -1e9..1e9f64) {
            let read = match spelled(&value.to_string().replace('.', ",")) {
                Some(Spelled::Sure(value, _) | Spelled::Either { value, .. }) => Some(value),
                None => None,
            };
            prop_assert_eq!(read, Some(value));
        }

        #[test]
        fn what_is_read_is_finite(text in "[-+0-9.,' eE−％é]{0,10}") {
            if let Some(Spelled::Sure(value, _) | Spelled::Either { value, .. }) = spelled(&text) {
                prop_assert!(value.is_finite());
            }
        }
    }
}
