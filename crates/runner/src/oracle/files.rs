//! What an oracle's files hold, so that an edited script or table counts as another oracle.

use std::fs::File;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::campaign::Contents;
use crate::config::Settings;
use crate::sheet::{self, Expected};
use crate::{Error, Result};

/// What the files of the campaign's oracle hold today. Those that cannot be read are left out.
pub(crate) fn contents(settings: &Settings) -> Contents {
    let Some(oracle) = &settings.oracle else {
        return Contents::new();
    };
    let parts = |file: &str| match oracle.table {
        Some(_) => {
            let expected = Expected::results(&settings.objectives, &[], settings.space.columns());
            sheet::row_checksums(&settings.home.join(file), &expected).ok()
        }
        None => Some(vec![checksum(&settings.home.join(file)).ok()?]),
    };
    oracle.files().into_iter().filter_map(|(file, _)| Some((file.clone(), parts(&file)?))).collect()
}

/// Carriage returns do not count, as git adds and removes them.
fn checksum(path: &Path) -> io::Result<u32> {
    // Opening a pipe would hang.
    let file = path.is_file().then(|| File::open(path)).ok_or(io::ErrorKind::NotFound)??;
    let (mut reader, mut sum) = (BufReader::with_capacity(1 << 16, file), crc32fast::Hasher::new());
    while let bytes @ [_, ..] = reader.fill_buf()? {
        let length = bytes.len();
        bytes.split(|&byte| byte == b'\r').for_each(|piece| sum.update(piece));
        reader.consume(length);
    }
    Ok(sum.finalize())
}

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
            let (path, sum) = (settings.home.join(&name), contents.get(&name).map(|sum| sum[0]));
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
        let output = |file: Self| match file.is_code {
            false => Ok(file.name),
            true => Err(Error::other(format!(
                "{} was edited during the run, so later answers may be another oracle's. They are kept in \
                 their folders. Run again with --keep-results if the edit changes no result, or else with --fresh.",
                file.name
            ))),
        };
        all.extract_if(.., has_changed).map(output).collect()
    }
}
