//! The text of a campaign file, kept so that any error can show its line.

use std::fmt::Display;
use std::fs::File;
use std::io::Read;
use std::ops::Range;
use std::path::Path;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};
use serde::de::DeserializeOwned;
use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::lenient::{Node, same_word};
use crate::{Code, Error, Result};
use diagnostic::Place;

const MAX_BYTES: u64 = 10_000_000;

#[derive(Clone)]
pub struct Document {
    /// What messages call it.
    name: String,
    text: String,
}

impl Document {
    pub fn read(path: &Path) -> Result<Self> {
        let name = path.display().to_string();
        let mut bytes = Vec::new();
        File::open(path)
            .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
            .map_err(|error| Error::file("read", path, &error))?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(Error::input(format!(
                "{name} is past the limit of 10 MB for a campaign file"
            )));
        }
        let (text, _) =
            sheet::decode(&bytes).map_err(|why| Error::input(format!("{name}: {why}")))?;
        Ok(Self { name, text: text.into_owned() })
    }

    pub fn new(name: String, text: String) -> Self {
        Self { name, text }
    }

    /// The value is written out as a file would be, so it gets the same checks and messages.
    pub fn from_json(mut value: serde_json::Value) -> Result<Self> {
        drop_nulls(&mut value);
        let text = toml::to_string(&value).map_err(|error| {
            Error::input(format!("the settings are not shaped like a campaign file: {error}"))
        })?;
        Ok(Self { name: "settings".to_owned(), text })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        let document = self.document()?;
        T::deserialize(Node(&document)).map_err(|fault| self.error_in(fault.span, fault.message))
    }

    /// Whether the file gives this key of a top-level table.
    pub fn gives(&self, table: &str) -> impl Fn(&str) -> bool {
        let document = self.document().ok();
        move |key| document.as_ref().and_then(|root| child(child(root, table)?, key)).is_some()
    }

    /// An error at a key's value, or at the nearest table around it that the file has.
    pub fn error_at(&self, keys: &[&str], message: impl Display) -> Error {
        self.error_in(self.locate(keys), message)
    }

    /// An error at a part of the quoted text under a key.
    pub fn error_within(&self, keys: &[&str], part: Range<usize>, message: impl Display) -> Error {
        let span = self.locate(keys).map(|whole| {
            let quoted = &self.text[whole.clone()];
            // Escapes and triple quotes shift the text, so there all of it is marked.
            let plain = !quoted.contains('\\') && quoted.get(1..2) != quoted.get(..1);
            let narrowed = whole.start + 1 + part.start..whole.start + 1 + part.end;
            let fits = narrowed.end <= whole.end && self.text.get(narrowed.clone()).is_some();
            if plain && fits { narrowed } else { whole }
        });
        self.error_in(span, message)
    }

    fn document(&self) -> Result<Spanned<DeValue<'_>>> {
        let table = DeTable::parse(&self.text).map_err(|error| {
            let hint = error.span().map_or("", |span| self.syntax_hint(span.start));
            self.error_in(error.span(), format!("{}{hint}", error.message()))
        })?;
        Ok(Spanned::new(table.span(), DeValue::Table(table.into_inner())))
    }

    /// The likely cause of a syntax error, for those who do not know TOML.
    fn syntax_hint(&self, offset: usize) -> &'static str {
        let start =
            self.text[..self.text.floor_char_boundary(offset)].rfind('\n').map_or(0, |at| at + 1);
        let line = self.text[start..].split(['\n', '#']).next().unwrap_or_default();
        let decimal_comma =
            |w: &[u8]| w[0].is_ascii_digit() && w[1] == b',' && w[2].is_ascii_digit();
        if line.contains(['“', '”', '„', '‘', '’']) {
            "; use straight quotes (\"), not a word processor's curly ones"
        } else if line.contains('\u{a0}') {
            "; this line has a no-break space, so type its spaces again"
        } else if line.contains("=.")
            || line.contains(" .")
            || (!line.contains('[') && line.as_bytes().windows(3).any(decimal_comma))
        {
            "; write decimals with a point and a digit before it, as in 0.5"
        } else if line.contains('\\') {
            "; write a path with forward slashes, or in 'single quotes'"
        } else if line
            .split('=')
            .next()
            .is_some_and(|key| !key.is_ascii() || key.trim().contains([' ', '(', '/', '%']))
        {
            "; a name with spaces or symbols goes in quotes, as in \"yield (%)\" = …"
        } else {
            ""
        }
    }

    fn locate(&self, keys: &[&str]) -> Option<Range<usize>> {
        let document = self.document().ok()?;
        let path = keys.iter().scan(&document, |node, key| {
            *node = child(node, key)?;
            Some(node.span())
        });
        path.last()
    }

    fn error_in(&self, span: Option<Range<usize>>, message: impl Display) -> Error {
        let Some(span) = span else {
            return Code::Config
                .says(message)
                .at(Place { file: self.name.clone(), ..Place::default() })
                .into();
        };
        let span =
            self.text.floor_char_boundary(span.start)..self.text.ceil_char_boundary(span.end);
        let offset = span.start;
        let before = &self.text[..span.start];
        let row = before.split('\n').count();
        let column = before.chars().rev().take_while(|&it| it != '\n').count() + 1;
        let snippet = Snippet::source(&self.text)
            .path(&self.name)
            .annotation(AnnotationKind::Primary.span(span));
        let excerpt = Renderer::plain().render(&[Group::with_level(Level::ERROR).element(snippet)]);
        let place = Place {
            file: self.name.clone(),
            row: Some(row),
            column: Some(column),
            title: DeTable::parse(&self.text)
                .ok()
                .map(|root| keys_at(root.get_ref(), offset).join(".")),
            excerpt: Some(excerpt),
        };
        Code::Config.says(message).at(place).into()
    }
}

fn child<'a, 'i>(node: &'a Spanned<DeValue<'i>>, key: &str) -> Option<&'a Spanned<DeValue<'i>>> {
    let table = node.get_ref().as_table()?;
    let respelled =
        || table.iter().find(|(typed, _)| same_word(typed.get_ref(), key)).map(|(_, value)| value);
    table.get(key).or_else(respelled)
}

/// The keys that lead to a place in the text.
fn keys_at(table: &DeTable, offset: usize) -> Vec<String> {
    let within = |(key, value): (&Spanned<toml::de::DeString>, &Spanned<DeValue>)| {
        let inner =
            value.get_ref().as_table().map(|inner| keys_at(inner, offset)).unwrap_or_default();
        let is_here =
            !inner.is_empty() || key.span().contains(&offset) || value.span().contains(&offset);
        is_here.then(|| [vec![key.get_ref().to_string()], inner].concat())
    };
    table.iter().filter_map(within).max_by_key(Vec::len).unwrap_or_default()
}

fn drop_nulls(value: &mut serde_json::Value) {
    if let Some(object) = value.as_object_mut() {
        object.retain(|_, value| !value.is_null());
        object.values_mut().for_each(drop_nulls);
    }
}
