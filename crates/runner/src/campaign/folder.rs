//! The state folder among its neighbours: one that a renamed file left behind, and the files that
//! no output may replace.

use std::fs;
use std::path::Path;

use super::journal::{FILE_NAME, Journal};
use super::{Entry, Layout};
use crate::config::Settings;
use crate::{Code, Error, Result};

/// Refuses to start anew beside a folder that holds this campaign's results under a former name.
pub(super) fn refuse_orphan(settings: &Settings, today: &Layout) -> Result<()> {
    if settings.file.as_ref().is_none_or(|file| file.with_extension("run") != settings.state) {
        return Ok(());
    }
    let is_orphan = |folder: &Path| {
        let entries = Journal::reader(folder).read().ok()?;
        let layout = entries.into_iter().rev().find_map(|numbered| match numbered.entry {
            Entry::Layout(layout) => Some(layout),
            _ => None,
        })?;
        let owner = match layout.key {
            Some(_) => settings.home.join(layout.file.as_ref()?),
            None => folder.with_extension("toml"),
        };
        let is_free = !owner.exists() || owner.with_extension("run") == settings.state;
        Some(is_free && layout.resembles(today))
    };
    let folders = fs::read_dir(&settings.home).into_iter().flatten().flatten().map(|it| it.path());
    let mut folders = folders.filter(|folder| {
        folder.extension().is_some_and(|it| it == "run") && !folder.with_extension("toml").exists()
    });
    match folders.find(|folder| is_orphan(folder) == Some(true)) {
        Some(orphan) => Err(left_behind(&orphan, &settings.state)),
        None => Ok(()),
    }
}

fn left_behind(orphan: &Path, state: &Path) -> Error {
    let [old, new] = [orphan, state].map(|it| it.file_name().unwrap_or_default().display());
    let fault = Code::Journal.says(format!(
        "this campaign has no results, but {old} beside it has the same columns and no campaign \
         file. If the file was renamed, rename {old} to {new} too."
    ));
    let remedy = "If this is another campaign, move that folder elsewhere, \
                  or add {fresh} to the first `ask`, `tell` or run.";
    fault.remedy(remedy).into()
}

/// Refuses an output that would take the place of any campaign's journal or lock.
pub(crate) fn protect_journals(path: &Path) -> Result<()> {
    let name = path.file_name().unwrap_or_default();
    let is_lock = name.eq_ignore_ascii_case("lock") && path.with_file_name(FILE_NAME).exists();
    match is_lock || name.eq_ignore_ascii_case(FILE_NAME) {
        true => Err(irreplaceable(path)),
        false => Ok(()),
    }
}

/// Refuses an output that would take the place of a journal, or of a file that the campaign reads.
pub(crate) fn protect(settings: &Settings, path: &Path) -> Result<()> {
    protect_journals(path)?;
    let Ok(target) = path.canonicalize() else {
        return Ok(());
    };
    let journal = settings.state.join(FILE_NAME);
    let mut needed = settings.reads.iter().chain([&journal]);
    match needed.any(|file| file.canonicalize().is_ok_and(|file| file == target)) {
        true => Err(irreplaceable(path)),
        false => Ok(()),
    }
}

fn irreplaceable(path: &Path) -> Error {
    let path = path.display();
    Error::input(format!(
        "{path} is part of a campaign, and is never replaced; choose another name"
    ))
}
