//! Small pieces of the messages that users read.

use std::fmt::Display;

/// How many items a message lists before it says "and N more".
const LISTED: usize = 12;

/// `1 recipe`, `3 recipes`, `2 batches`.
pub fn counted(count: usize, noun: &str) -> String {
    let ending = match count {
        1 => "",
        _ if noun.ends_with("ch") => "es",
        _ => "s",
    };
    format!("{count} {noun}{ending}")
}

/// The items between commas, cut short when there are many.
pub fn listed(items: impl IntoIterator<Item = impl Display>) -> String {
    let mut items = items.into_iter();
    let shown: Vec<_> = items.by_ref().take(LISTED).map(|item| item.to_string()).collect();
    match items.count() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// The first `most` characters of a text, on one line and with nothing that would garble a
/// terminal.
pub fn shortened(text: &str, most: usize) -> String {
    let printable = |letter: char| if letter.is_control() { ' ' } else { letter };
    let more = text.chars().nth(most).map(|_| '…');
    text.chars().take(most).map(printable).chain(more).collect()
}

/// The user's text for a message: in backticks, on one line, and cut short.
pub fn quoted(text: &str) -> String {
    format!("`{}`", shortened(text, 60))
}

/// A column as a spreadsheet names it, from 0: A, B, …, AA.
pub fn letters(column: usize) -> String {
    let last = char::from(b'A' + (column % 26) as u8);
    if column < 26 { last.to_string() } else { format!("{}{last}", letters(column / 26 - 1)) }
}

/// The known word that a slip of the finger, or a missing end, could have turned into `typed`.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let folded =
        |text: &str| text.chars().take(100).flat_map(char::to_lowercase).collect::<String>();
    let typed = folded(typed);
    let distance = |word: &str| match folded(word) {
        word if word.len().min(typed.len()) >= 3
            && (word.starts_with(&typed) || typed.starts_with(&word)) =>
        {
            3 * usize::from(word != typed)
        }
        word => 2 * strsim::osa_distance(&typed, &word),
    };
    let (distance, word) = known.into_iter().map(|word| (distance(word), word)).min()?;
    (distance <= 2 * typed.chars().count().div_ceil(3) + 1).then_some(word)
}

/// A measured or computed number to six significant digits, without trailing zeros.
pub fn rounded(value: f64) -> String {
    let value: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    if value == 0.0 || (1e-5..1e12).contains(&value.abs()) {
        (value + 0.0).to_string()
    } else {
        format!("{value:e}")
    }
}

/// An estimate, to the place of the second significant digit of `scale`, such as its error.
pub fn rounded_beside(value: f64, scale: f64) -> String {
    let unit = 10f64.powf(scale.abs().log10().floor() - 1.0);
    let coarse = (value / unit).round() * unit;
    rounded(if coarse.is_finite() { coarse } else { value })
}
