//! Paths in a campaign file, which mean the same on every system.

use std::path::PathBuf;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

/// Why a path has a control character: in "data\new.csv", TOML reads `\n` as a line break.
pub(super) const ESCAPED: &str = "between double quotes a backslash starts a special character; \
    write the path with forward slashes, or in 'single quotes'";

/// Every system takes forward slashes.
pub(crate) fn with_slashes(path: &str) -> String {
    path.replace('\\', "/")
}

fn checked<E: Error>(path: String) -> Result<String, E> {
    if path.contains(char::is_control) { Err(E::custom(ESCAPED)) } else { Ok(with_slashes(&path)) }
}

pub(super) fn optional<'de, D: Deserializer<'de>>(file: D) -> Result<Option<PathBuf>, D::Error> {
    checked(String::deserialize(file)?).map(|path| Some(path.into()))
}

pub(super) fn list<'de, D: Deserializer<'de>>(file: D) -> Result<Vec<String>, D::Error> {
    Vec::deserialize(file)?.into_iter().map(checked).collect()
}
