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

/// The first `most` characters of a text, on one line and with nothing that would garble a terminal.
pub fn shortened(text: &str, most: usize) -> String {
    let printable = |letter: char| if letter.is_control() { ' ' } else { letter };
    let more = text.chars().nth(most).map(|_| '…');
    text.chars().take(most).map(printable).chain(more).collect()
}

/// The known word that `typed` is most likely a slip for, if any is close.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed: String = typed.chars().take(100).flat_map(char::to_lowercase).collect();
    known
        .into_iter()
        .map(|word| (strsim::jaro_winkler(&typed, &word.to_lowercase()), word))
        .filter(|(likeness, _)| *likeness >= 0.75)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, word)| word)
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
