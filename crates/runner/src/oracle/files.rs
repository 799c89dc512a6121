//! Watching a command's files during a run.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::campaign::Contents;
use crate::config::Settings;
use crate::reading::checksum;
use crate::{Code, Error, Result};

/// A file that a command names, as it was when the run began.
pub(crate) struct Watched {
    name: String,
    path: PathBuf,
    is_code: bool,
    stamp: Option<(u64, SystemTime)>,
    sum: Option<u32>,
}

fn stamp(path: &Path) -> Option<(u64, SystemTime)> {
    let file = path.metadata().ok().filter(|file| file.is_file())?;
    Some((file.len(), file.modified().ok()?))
}

impl Watched {
    pub fn all(settings: &Settings, contents: &Contents) -> Vec<Self> {
        let command = settings.oracle.iter().filter(|oracle| oracle.command.is_some());
        let watch = |(name, is_code): (String, bool)| {
            let path = settings.home.join(&name);
            let sum = contents.get(&name).map(|sum| sum[0]);
            Self { stamp: stamp(&path), is_code: is_code && sum.is_some(), name, path, sum }
        };
        command.flat_map(|oracle| oracle.files()).map(watch).collect()
    }

    /// Takes out the files that the command has written. Edited code is an error.
    pub fn outputs(all: &mut Vec<Self>) -> Result<Vec<String>> {
        let has_changed = |file: &mut Self| {
            let before = std::mem::replace(&mut file.stamp, stamp(&file.path));
            before != file.stamp && checksum(&file.path).ok() != file.sum
        };
        let output = |file: Self| if file.is_code { Err(file.edited()) } else { Ok(file.name) };
        all.extract_if(.., has_changed).map(output).collect()
    }

    fn edited(&self) -> Error {
        let fault = Code::Oracle.says(format!(
            "{} was edited during the run, so later answers may be another oracle's. \
             They are kept in their folders.",
            self.name
        ));
        let remedy =
            "Run again with {keep_results} if the edit changes no result, or else with {fresh}.";
        fault.remedy(remedy).into()
    }
}
