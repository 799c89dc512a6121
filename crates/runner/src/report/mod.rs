//! One self-contained HTML page on what a campaign has learned.
//!
//! Each section answers one question from a shared `Study`: the results, and the models fitted to them.

mod best;
mod drift;
mod effects;
mod failures;
mod influence;
mod map;
mod page;
mod progress;
mod statistics;
mod study;
mod suspects;
mod trade_offs;
mod trust;
mod validation;

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::campaign::Campaign;
use crate::sheet::{Draft, Overwrite};
use crate::{Error, Result};
use study::Study;

impl Campaign {
    /// The report as HTML. It fits the models, so it takes about as long as an `ask`.
    pub fn report(&self) -> String {
        let study = &Study::of(self);
        let sections = [
            ("What are the best recipes?", best::section(study)),
            ("Is the search still improving?", progress::section(study)),
            ("Can the model be trusted?", trust::section(study)),
            ("What matters?", influence::section(study)),
            ("What are the trade-offs?", trade_offs::section(study)),
            (
                "What failed, and did the references drift?",
                maud::html! { (failures::section(study)) (drift::section(study)) },
            ),
        ];
        page::whole(self, &sections)
    }

    /// Writes the report of a finished run, and gives its path or else a notice: the results are
    /// safe in the journal, so a page that cannot be written does not fail the run.
    pub fn write_final_report(&self) -> Result<PathBuf, String> {
        self.write_report(None, Overwrite::Never)
            .map_err(|error| format!("No report was written: {error}"))
    }

    /// Writes the report, by default to `report.html` in the state folder, and gives its path.
    /// An earlier report is replaced in any case.
    pub fn write_report(&self, path: Option<&Path>, overwrite: Overwrite) -> Result<PathBuf> {
        let state = &self.settings().state;
        let path = match path {
            Some(path) => path.to_owned(),
            None => {
                fs::create_dir_all(state).map_err(|error| Error::file("create", state, &error))?;
                state.join("report.html")
            }
        };
        crate::campaign::protect(self.settings(), &path)?;
        let may_replace = overwrite == Overwrite::Force || is_report(&path);
        Draft::new(&path, Overwrite::forced(may_replace))?.finish(self.report().as_bytes())?;
        Ok(path)
    }
}

fn is_report(path: &Path) -> bool {
    let mut start = [0; page::START.len()];
    let read = |mut file: File| file.read_exact(&mut start);
    path.is_file() && File::open(path).and_then(read).is_ok() && start == page::START.as_bytes()
}
