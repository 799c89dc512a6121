//! Changing one value of a campaign file, and leaving its comments and layout.

use serde_json::Value as Json;
use toml_edit::{DocumentMut, InlineTable, Item, Table, TableLike, Value};

use crate::{Error, Result};

/// The text with the value at these keys replaced, or removed if it is null.
pub fn set(text: &str, keys: &[String], value: &Json) -> Result<String> {
    let mut document: DocumentMut = text.parse().map_err(|_| {
        Error::input("the file has a fault that the forms cannot work around; mend it as text")
    })?;
    let Some((last, path)) = keys.split_last() else { return Ok(text.into()) };
    let mut table: &mut dyn TableLike = document.as_table_mut();
    for (depth, key) in path.iter().enumerate() {
        let item = table.entry(key).or_insert_with(|| {
            let mut section = Table::new();
            section.set_implicit(true);
            if depth == 0 { Item::Table(section) } else { Item::Value(InlineTable::new().into()) }
        });
        // A computed quantity may be its formula alone.
        if let Some(formula) = item.as_value().filter(|it| it.is_str()).cloned() {
            let mut whole = Value::from(InlineTable::from_iter([(
                "formula",
                formula.clone().decorated(" ", ""),
            )]));
            *whole.decor_mut() = formula.decor().clone();
            *item = whole.into();
        }
        table = item
            .as_table_like_mut()
            .ok_or_else(|| Error::input(format!("`{key}` is no table; mend it as text")))?;
    }
    match (converted(value), table.get_mut(last).and_then(Item::as_value_mut)) {
        (None, _) => drop(table.remove(last)),
        (Some(mut new), Some(old)) => {
            *new.decor_mut() = old.decor().clone();
            *old = new;
        }
        (Some(Value::InlineTable(new)), None) if path == ["mixtures"] => {
            drop(table.insert(last, Item::Table(new.into_table())))
        }
        (Some(new), None) => drop(table.insert(last, new.into())),
    }
    if let [section, name] = path
        && let Some(inline) = document[section][name].as_inline_table_mut()
    {
        inline.fmt();
    }
    Ok(document.to_string())
}

fn converted(value: &Json) -> Option<Value> {
    Some(match value {
        Json::Null => return None,
        Json::Bool(flag) => (*flag).into(),
        Json::Number(number) => {
            number.as_i64().map(Value::from).or(number.as_f64().map(Value::from))?
        }
        Json::String(text) => text.into(),
        Json::Array(items) => Value::Array(items.iter().filter_map(converted).collect()),
        Json::Object(keys) => Value::InlineTable(
            keys.iter().filter_map(|(key, value)| Some((key, converted(value)?))).collect(),
        ),
    })
}

/// Refuses a text whose `[oracle]` is not the old text's: the page must not decide what a computer
/// runs.
pub fn keep_oracle(old: &str, new: &str) -> Result<()> {
    let oracle = |text: &str| {
        let entries = text.parse::<toml::Table>().ok()?.into_iter();
        Some(Vec::from_iter(entries.filter(|(key, _)| key.trim().eq_ignore_ascii_case("oracle"))))
    };
    match oracle(new).is_none_or(|new| new == oracle(old).unwrap_or_default()) {
        true => Ok(()),
        false => {
            Err(Error::input("the page cannot change [oracle]; edit the file itself for that"))
        }
    }
}
