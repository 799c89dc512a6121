//! One self-contained HTML page on what a campaign has learned.
//!
//! Each section answers one question from a shared `Study`:
//! the results, and the models fitted to them.

mod best;
mod drift;
mod failures;
mod influence;
mod map;
mod page;
mod progress;
mod study;
mod trade_offs;
mod trust;

use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use crate::analysis::Summary;
use crate::campaign::Campaign;
use crate::{Error, Result};
use sheet::{Draft, Overwrite};
use study::Study;

impl Campaign {
    /// The report as HTML. It fits the models, so it takes about as long as an `ask`.
    pub fn report(&self) -> String {
        html(&self.summary())
    }

    /// Writes the report, by default to `report.html` in the state folder, and gives its path.
    /// An earlier report is replaced in any case.
    pub fn write_report(&self, path: Option<&Path>, overwrite: Overwrite) -> Result<PathBuf> {
        write(&self.summary(), path, overwrite)
    }
}

fn html(summary: &Summary) -> String {
    let study = &Study::of(summary);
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
    page::whole(summary, &sections)
}

pub(crate) fn write(
    summary: &Summary,
    path: Option<&Path>,
    overwrite: Overwrite,
) -> Result<PathBuf> {
    let settings = summary.analysis.campaign.settings();
    if path.is_none() {
        fs::create_dir_all(&settings.state)
            .map_err(|error| Error::file("create", &settings.state, &error))?;
    }
    let path = path.map_or_else(|| settings.state.join("report.html"), Path::to_owned);
    crate::campaign::protect(settings, &path)?;
    let may_replace = overwrite == Overwrite::Force || is_report(&path);
    Draft::new(&path, Overwrite::forced(may_replace))?.finish(html(summary).as_bytes())?;
    Ok(path)
}

fn is_report(path: &Path) -> bool {
    let mut start = [0; page::START.len()];
    let read = |mut file: File| file.read_exact(&mut start);
    path.is_file() && File::open(path).and_then(read).is_ok() && start == page::START.as_bytes()
}
