//! The `[control]`, `[surrogate]` and `[ga]` tables, laid over a preset.

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::document::Document;
use super::file::{CampaignFile, Preset};
use crate::Result;
use control::Strategy;

pub fn check(file: &CampaignFile, source: &Document) -> Result<Strategy> {
    let preset = match file.preset {
        Some(Preset::Genacat) => Strategy::genacat(),
        None => Strategy::default(),
    };
    let strategy = Strategy {
        control: overlay(preset.control, file.control.as_ref(), "control", source)?,
        surrogate: overlay(preset.surrogate, file.surrogate.as_ref(), "surrogate", source)?,
        ga: overlay(preset.ga, file.ga.as_ref(), "ga", source)?,
        ..preset
    };
    let checks = [
        ("control", strategy.control.check()),
        ("surrogate", strategy.surrogate.check()),
        ("ga", strategy.ga.check()),
    ];
    for (table, checked) in checks {
        checked.map_err(|(key, message)| {
            source.error_at(&[table, key], format!("`{key}`: {message}"))
        })?;
    }
    Ok(strategy)
}

/// The preset's table, with the keys that the file spells out taken from `given`.
fn overlay<T: Serialize + DeserializeOwned>(
    preset: T,
    given: Option<&T>,
    table: &str,
    source: &Document,
) -> Result<T> {
    let Some(given) = given else {
        return Ok(preset);
    };
    let is_given = source.gives(table);
    let merge = || {
        let mut merged = serde_json::to_value(preset)?;
        if let Value::Object(keys) = serde_json::to_value(given)? {
            for (key, value) in keys.into_iter().filter(|(key, _)| is_given(key)) {
                merged[key] = value;
            }
        }
        serde_json::from_value(merged)
    };
    merge().map_err(|error| source.error_at(&[table], error))
}
