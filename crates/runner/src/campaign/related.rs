//! Related work: other campaigns and sheets. They are only ever read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use control::Source;
use sheet::{Style, Table};

use super::{Campaign, Status};
use crate::config::{Related, Settings};
use crate::{Code, Diagnostic, Error, Result, reading};

/// All related work of a campaign.
#[derive(Default)]
pub(crate) struct Library {
    pub sources: Vec<Arc<Source>>,
    /// How each entry was matched, and what was left out.
    pub accounts: Vec<Diagnostic>,
    /// By entry, a checksum of what was read.
    pub checksums: BTreeMap<String, u32>,
}

impl Campaign {
    pub(crate) fn library(&self) -> Result<&Library> {
        self.library.get_or_init(|| read(&self.settings)).as_ref().map_err(Error::clone)
    }

    /// A notice for each entry that is not as it was when the last batch was proposed.
    pub(super) fn changed_sources(&self) -> Vec<Diagnostic> {
        let (now, then) = match self.library() {
            Ok(library) => (&library.checksums, &self.history.related),
            Err(error) => return error.diagnostics,
        };
        let changed =
            now.iter().filter(|(name, sum)| then.get(*name).is_some_and(|then| then != *sum));
        let notice = |name: &String| {
            Code::Related.says(format!(
                "The related work `{name}` has changed since the last batch, \
                 and counts as it is now."
            ))
        };
        changed.map(|(name, _)| notice(name)).collect()
    }

    /// The results at full fidelity, as a sheet would have them.
    fn results_table(&self) -> Table {
        let results = Vec::from_iter(
            self.history.with_status(Status::Done).filter(|record| record.fidelity == 0),
        );
        let notes = indexmap::IndexSet::<_>::from_iter(
            results.iter().flat_map(|record| record.notes.keys()),
        );
        let columns = self.history.columns();
        let inputs = columns.iter().map(|it| &it.name);
        let outcomes = self.settings.outcomes.iter().map(|it| &it.name);
        let names = inputs.chain(outcomes).chain(notes.iter().copied());
        let mut table = Table::new(names.map(|name| (name.clone(), Style::Plain)));
        for record in results {
            let inputs = columns
                .iter()
                .zip(&record.row)
                .map(|(column, &value)| reading::cell(column, value));
            let outcomes = record.values.iter().map(|&value| value.into());
            let notes =
                notes.iter().map(|name| record.notes.get(*name).map_or("", String::as_str).into());
            table.rows.push(inputs.chain(outcomes).chain(notes).collect());
        }
        table
    }
}

fn read(settings: &Settings) -> Result<Library> {
    let mut library = Library::default();
    for (name, about) in &settings.related {
        let at_line = |error: Error| {
            settings
                .error_at(&["related", name], format!("the related work `{name}`: {error}"))
                .coded(Code::Related)
        };
        let (sources, account) = read_one(about, settings).map_err(at_line)?;
        library.accounts.push(Code::Related.says(format!("Related work `{name}`: {account}")));
        let numbers =
            sources.values().flatten().flat_map(|result| result.row.iter().chain(&result.outcomes));
        let bytes = Vec::from_iter(numbers.flat_map(|it| it.to_le_bytes()));
        library.checksums.insert(name.clone(), crc32fast::hash(&bytes));
        for (part, results) in sources {
            let name = if part.is_empty() { name.clone() } else { format!("{name}: {part}") };
            library.sources.push(Source::new(name, false, results));
        }
    }
    Ok(library)
}

fn read_one(
    about: &Related,
    settings: &Settings,
) -> Result<(indexmap::IndexMap<String, Vec<control::Observation>>, String)> {
    let Some(file) = &about.campaign else {
        let path = &settings.home.join(about.sheet.clone().unwrap_or_default());
        return reading::related::read(
            sheet::Source::File { path, worksheet: about.worksheet.as_deref() },
            about,
            settings,
        );
    };
    let theirs = Settings::load(&settings.home.join(file))?;
    let is_ours = |path: &Path| {
        settings
            .file
            .as_ref()
            .is_some_and(|ours| ours.canonicalize().ok() == path.canonicalize().ok())
    };
    if theirs.file.as_deref().is_some_and(is_ours) {
        return Err(Error::input(
            "it is this campaign itself, which is circular; name another, or take the entry out",
        ));
    }
    let is_mutual = theirs
        .related
        .values()
        .filter_map(|it| it.campaign.as_ref())
        .any(|it: &PathBuf| is_ours(&theirs.home.join(it)));
    let table = Campaign::read(theirs)?.results_table();
    if table.rows.is_empty() {
        return Err(Error::input(
            "that campaign has no results beside its file; \
             if its state is elsewhere, export it and name the `sheet`",
        ));
    }
    let (sources, account) = reading::related::read((&table).into(), about, settings)?;
    let circle = if is_mutual {
        " It names this campaign in turn, \
         which is circular but harmless: only its own results are read."
    } else {
        ""
    };
    Ok((sources, account + circle))
}
