//! Reads parsed TOML into typed settings, as people type it.
//!
//! Keys and keywords may be in any letter case, a label may be a bare number, a number may be in
//! quotes, and one number stands for a range of just that number. Every fault keeps its place.

use std::fmt::Display;
use std::ops::Range;

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use diagnostic::wording::nearest;

/// Typed at the end of the file, these land in its last table.
const TOP_LEVEL_KEYS: [&str; 4] = ["name", "preset", "seed", "candidates"];

/// What is wrong, and where in the text.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct Fault {
    pub message: String,
    pub span: Option<Range<usize>>,
}

impl de::Error for Fault {
    fn custom<T: Display>(message: T) -> Self {
        Self { message: message.to_string(), span: None }
    }

    fn missing_field(key: &'static str) -> Self {
        Self::custom(format!("the key `{key}` is missing here"))
    }

    fn duplicate_field(key: &'static str) -> Self {
        Self::custom(format!("the key `{key}` is given twice; keep one"))
    }
}

impl Fault {
    /// The innermost place wins.
    fn at(self, span: Range<usize>) -> Self {
        Self { span: self.span.or(Some(span)), ..self }
    }
}

fn refuse<T>(message: impl Display) -> Result<T, Fault> {
    Err(de::Error::custom(message))
}

/// Whether two spellings are the same key or keyword.
pub fn same_word(typed: &str, known: &str) -> bool {
    let fold = |byte: u8| {
        if matches!(byte, b'-' | b' ') { b'_' } else { byte.to_ascii_lowercase() }
    };
    typed.trim().bytes().map(fold).eq(known.bytes().map(fold))
}

/// The known spelling of a key or keyword.
fn known_word(
    typed: &str,
    known: &'static [&'static str],
    what: &str,
) -> Result<&'static str, Fault> {
    if let Some(word) = known.iter().find(|word| same_word(typed, word)) {
        return Ok(word);
    }
    if what == "key" && TOP_LEVEL_KEYS.iter().any(|key| same_word(typed, key)) {
        return refuse(format!(
            "unknown key `{typed}` in this table; \
             the campaign's `{typed}` goes above the first table"
        ));
    }
    match nearest(typed, known.iter().copied()) {
        Some(word) => refuse(format!("unknown {what} `{typed}`; did you mean `{word}`?")),
        None => refuse(format!("unknown {what} `{typed}`; known here: {}", known.join(", "))),
    }
}

/// A value of the document.
#[derive(Clone, Copy)]
pub struct Node<'a>(pub &'a Spanned<DeValue<'a>>);

impl<'a> Node<'a> {
    /// A single value as it was typed.
    fn text(self) -> Option<String> {
        match self.0.get_ref() {
            DeValue::String(text) => Some(text.to_string()),
            DeValue::Integer(number) => Some(number.to_string()),
            DeValue::Float(number) => Some(number.to_string()),
            DeValue::Boolean(flag) => Some(flag.to_string()),
            DeValue::Datetime(date) => Some(date.to_string()),
            DeValue::Array(_) | DeValue::Table(_) => None,
        }
    }

    fn expected<T>(self, what: &str) -> Result<T, Fault> {
        let found = match self.0.get_ref() {
            DeValue::Array(_) => "a list".to_owned(),
            DeValue::Table(_) => "a table".to_owned(),
            _ => format!("`{}`", self.text().unwrap_or_default()),
        };
        refuse(format!("expected {what}, found {found}"))
    }

    fn number(self) -> Result<f64, Fault> {
        let number = self.text().and_then(|text| text.trim().parse::<f64>().ok());
        number.filter(|number| number.is_finite()).map_or_else(|| self.expected("a number"), Ok)
    }

    fn whole_number(self) -> Result<u64, Fault> {
        let exact = self.text().and_then(|text| text.trim().parse().ok());
        let round = || self.number().ok().filter(|&n| n as u64 as f64 == n).map(|n| n as u64);
        exact.or_else(round).map_or_else(|| self.expected("a whole number, 0 or more"), Ok)
    }

    fn read<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, Fault> {
        seed.deserialize(self).map_err(|fault| fault.at(self.0.span()))
    }
}

impl<'a> Deserializer<'a> for Node<'a> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.0.get_ref() {
            DeValue::Integer(number) => {
                match i64::from_str_radix(number.as_str(), number.radix()) {
                    Ok(number) if number >= 0 => visitor.visit_u64(number.unsigned_abs()),
                    Ok(number) => visitor.visit_i64(number),
                    Err(_) => self.deserialize_f64(visitor),
                }
            }
            DeValue::Float(_) => self.deserialize_f64(visitor),
            DeValue::Boolean(flag) => visitor.visit_bool(*flag),
            DeValue::String(_) | DeValue::Datetime(_) => self.deserialize_string(visitor),
            DeValue::Array(_) => self.deserialize_seq(visitor),
            DeValue::Table(_) => self.deserialize_map(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.text().unwrap_or_default().to_lowercase().as_str() {
            "true" | "yes" => visitor.visit_bool(true),
            "false" | "no" => visitor.visit_bool(false),
            _ => self.expected("true or false"),
        }
    }

    fn deserialize_f64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_f64(self.number()?)
    }

    fn deserialize_u64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_u64(self.whole_number()?)
    }

    fn deserialize_u32<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.deserialize_u64(visitor)
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        self.text()
            .map_or_else(|| self.expected("a single value"), |text| visitor.visit_string(text))
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(
        self,
        _: &str,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.0.get_ref() {
            DeValue::Array(items) => visitor.visit_seq(Items(items.iter())),
            _ => self.expected("a list in square brackets, with commas between its items"),
        }
    }

    fn deserialize_tuple<V: Visitor<'a>>(
        self,
        length: usize,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match self.0.get_ref() {
            DeValue::Array(items) if items.len() == length => self.deserialize_seq(visitor),
            DeValue::Array(_) => refuse("expected one number, or two as in [least, most]"),
            _ => visitor.visit_seq(Items(std::iter::repeat_n(self.0, length))),
        }
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.0.get_ref() {
            DeValue::Table(table) => visitor.visit_map(Entries::new(table, None)),
            _ => self.expected("a table of `name = value` lines"),
        }
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &str,
        keys: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match self.0.get_ref() {
            DeValue::Table(table) => visitor.visit_map(Entries::new(table, Some(keys))),
            DeValue::String(text) if keys.first() == Some(&"formula") => visitor
                .visit_map(de::value::MapDeserializer::new(std::iter::once((keys[0], &**text)))),
            _ => match (&visitor as &dyn de::Expected).to_string() {
                // Serde's own wording, where the type has none for users.
                generic if generic.starts_with("struct ") => {
                    self.expected(&format!("a table with keys from {}", keys.join(", ")))
                }
                example => self.expected(&example),
            },
        }
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &str,
        words: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match self.text() {
            Some(text) => {
                visitor.visit_enum(StrDeserializer::new(known_word(&text, words, "value")?))
            }
            None => self.expected(&format!("one of {}", words.join(", "))),
        }
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>>
        i8 i16 i32 i64 u8 u16 f32 char str bytes byte_buf unit unit_struct tuple_struct identifier
        ignored_any
    }
}

struct Items<I>(I);

impl<'a, I: Iterator<Item = &'a Spanned<DeValue<'a>>>> SeqAccess<'a> for Items<I> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        self.0.next().map(|item| Node(item).read(seed)).transpose()
    }
}

struct Entries<'a> {
    /// Last first, so that popping gives the order of the file.
    rest: Vec<(&'a Spanned<DeString<'a>>, &'a Spanned<DeValue<'a>>)>,
    /// `None` where the keys are the user's own names.
    known: Option<&'static [&'static str]>,
}

impl<'a> Entries<'a> {
    fn new(table: &'a DeTable<'a>, known: Option<&'static [&'static str]>) -> Self {
        let mut rest: Vec<_> = table.iter().collect();
        rest.sort_by_key(|(key, _)| std::cmp::Reverse(key.span().start));
        Self { rest, known }
    }
}

impl<'a> MapAccess<'a> for Entries<'a> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        let Some((key, _)) = self.rest.last() else {
            return Ok(None);
        };
        let typed: &str = key.get_ref();
        self.known
            .map_or(Ok(typed), |known| known_word(typed, known, "key"))
            .and_then(|word| seed.deserialize(StrDeserializer::new(word)).map(Some))
            .map_err(|fault| fault.at(key.span()))
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        match self.rest.pop() {
            Some((_, value)) => Node(value).read(seed),
            None => refuse("a key has no value"),
        }
    }
}
