//! Errors and notices as data: a code, a place, what is wrong, and what to do about it.
//!
//! A remedy names options and commands without spelling them, so that each front end can: as a
//! flag, an argument or a button.

mod error;
pub mod wording;

use std::fmt::{self, Display};

pub use error::{Error, Result, is_held_elsewhere};
use serde::Serialize;

/// What kind of thing is wrong, or worth knowing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    /// A request that cannot be met as it stands.
    Request,
    /// The campaign file.
    Config,
    /// A sheet's form, or one of its cells.
    Sheet,
    /// Something in a sheet was passed over, or kept only as a note.
    Unread,
    /// A row has other amounts than its recipe.
    OtherAmounts,
    /// A row has another result than the recorded one.
    OtherResult,
    /// A recipe lies outside today's space.
    Outside,
    /// A value may be a slip, or a column's role is in doubt.
    Doubt,
    /// A file is in the way.
    Exists,
    /// The journal is damaged, newer, or not where it belongs.
    Journal,
    /// There is no oracle to run: the recipes are made by hand.
    Laboratory,
    /// The results so far came from another oracle.
    OtherOracle,
    /// The file no longer matches the recipes so far.
    Changed,
    /// A batch is not as it was asked for, or has company.
    Batch,
    /// How related work was read, or why it was not.
    Related,
    /// What the model does or cannot do.
    Model,
    /// Another runner is at work.
    Locked,
    /// The oracle or its cluster went wrong.
    Oracle,
    /// The disk, an interruption, or a fault of ours.
    System,
}

/// Where something is wrong.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize)]
pub struct Place {
    /// The file, with its worksheet if there is a choice.
    pub file: String,
    /// The row of a sheet or the line of a text, from 1.
    pub row: Option<usize>,
    /// The column, from 1.
    pub column: Option<usize>,
    /// The title of a sheet's column.
    pub title: Option<String>,
    /// The lines of a text, with the place marked.
    pub excerpt: Option<String>,
}

/// A piece of a remedy.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Phrase {
    /// Words, which may hold the user's own text.
    Text(String),
    /// A field of the request, such as `keep_results`.
    Option(&'static str),
    /// A command, such as `cancel`.
    Command(&'static str),
}

/// One error or notice.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Diagnostic {
    /// Its kind.
    pub code: Code,
    /// Where it applies.
    pub place: Option<Box<Place>>,
    /// What is wrong.
    pub message: String,
    /// What to do about it; empty if nothing can be said.
    pub remedy: Vec<Phrase>,
}

impl Code {
    /// A diagnostic from a text of the form `what is wrong` or `what is wrong; what to do`.
    pub fn says(self, text: impl Display) -> Diagnostic {
        let mut message = text.to_string();
        let is_unquoted = |at: &usize| {
            !message[*at..].contains('\n') && message[*at..].matches('`').count().is_multiple_of(2)
        };
        let cut = message.rfind("; ").filter(is_unquoted);
        let remedy = cut.map(|at| Phrase::Text(message.split_off(at)[2..].to_owned()));
        Diagnostic { code: self, place: None, message, remedy: remedy.into_iter().collect() }
    }
}

impl Diagnostic {
    /// The same, at a place.
    pub fn at(self, place: Place) -> Self {
        Self { place: Some(place.into()), ..self }
    }

    /// The same, with more to its remedy. In the text, `{name}` is an option and `<name>` a
    /// command.
    pub fn remedy(mut self, text: &'static str) -> Self {
        let mut rest = text;
        if let Some(Phrase::Text(last)) = self.remedy.last_mut() {
            last.push_str(if last.ends_with(['.', '?']) { " " } else { ". " });
        }
        while let Some((start, end)) = rest.find(['{', '<']).zip(rest.find(['}', '>'])) {
            let kind =
                if rest[start..].starts_with('{') { Phrase::Option } else { Phrase::Command };
            self.remedy.extend([Phrase::Text(rest[..start].into()), kind(&rest[start + 1..end])]);
            rest = &rest[end + 1..];
        }
        self.remedy.push(Phrase::Text(rest.into()));
        self
    }

    /// The text, with options and commands as a front end spells them.
    pub fn worded(&self, spelling: &Spelling) -> String {
        let mut text = String::new();
        let excerpt = self.place.as_ref().and_then(|place| place.excerpt.as_ref());
        if let (Some(place), None) = (&self.place, excerpt) {
            text += &place.file;
            text.extend(place.row.map(|row| format!(", row {row}")));
            text.extend(
                place.column.map(|column| format!(", column {}", wording::letters(column - 1))),
            );
            text.extend(place.title.as_ref().map(|title| format!(" ({})", wording::quoted(title))));
            text += ": ";
        }
        text += &self.message;
        let spell = |phrase: &Phrase| match phrase {
            Phrase::Text(text) => text.clone(),
            Phrase::Option(name) => (spelling.option)(name),
            Phrase::Command(name) => (spelling.command)(name),
        };
        let remedy: String = self.remedy.iter().map(spell).collect();
        if !remedy.is_empty() && !text.ends_with('\n') {
            text += if text.ends_with(['.', '?']) { " " } else { "; " };
        }
        text += &remedy;
        text.extend(excerpt.map(|excerpt| format!("\n{excerpt}")));
        text
    }
}

/// How a front end spells what a remedy names.
pub struct Spelling {
    /// An option, from its field's name.
    pub option: fn(&str) -> String,
    /// A command, from its name.
    pub command: fn(&str) -> String,
}

/// The names as Rust programs have them.
const PLAIN: Spelling = Spelling { option: wording::quoted, command: wording::quoted };

impl Display for Diagnostic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.worded(&PLAIN))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_remedy_is_kept_apart_and_users_text_is_not_read() {
        let plain = Code::Sheet.says("`a; {b}` is no number; mend it");
        assert_eq!(
            (&*plain.message, &plain.remedy[..]),
            ("`a; {b}` is no number", &[Phrase::Text("mend it".into())][..])
        );
        let flags = Spelling { option: |it| format!("--{it}"), command: str::to_uppercase };
        let place = Place { file: "f".into(), row: Some(2), column: Some(28), ..Place::default() };
        let worded = Code::Sheet
            .says("`a; {b}` differs")
            .at(place)
            .remedy("<tell> with {correct}")
            .worded(&flags);
        assert_eq!(worded, "f, row 2, column AB: `a; {b}` differs; TELL with --correct");
    }
}
