//! `init`: a first campaign file, blank or drawn from a sheet of earlier results.

mod mixtures;
mod roles;
mod survey;
mod text;

use std::path::Path;

use crate::Result;
use crate::sheet::{Draft, Expected, Overwrite, Sheet, Source, quoted};
use crate::wording::{counted, listed};

const NAME_RESULTS: &str = "name each result with --maximize COLUMN or --minimize COLUMN";

/// The columns of a sheet that are to be objectives. With none, they are guessed.
#[derive(Clone, Debug, Default)]
pub struct Goals {
    /// Larger is better.
    pub maximize: Vec<String>,
    /// Smaller is better.
    pub minimize: Vec<String>,
}

/// A campaign file with comments.
#[derive(Clone, Debug)]
pub struct Starter {
    /// The file's content.
    pub text: String,
    /// What was guessed and what was left out.
    pub notices: Vec<String>,
}

impl Starter {
    /// An example to edit.
    pub fn blank() -> Self {
        Self { text: include_str!("blank.toml").to_owned(), notices: Vec::new() }
    }

    /// A file with the sheet's columns, their ranges and any mixtures among them.
    pub fn from_sheet<'a>(source: impl Into<Source<'a>>, goals: &Goals) -> Result<Self> {
        let named: Vec<&str> =
            goals.maximize.iter().chain(&goals.minimize).map(String::as_str).collect();
        let sheet = Sheet::open(source.into(), &Expected::new(&named, &[], &[]))?;
        // A wrong guess at the separator leaves the right one in the titles.
        let is_guess = named.is_empty() && sheet.is_comma_separated();
        if let Some(title) = sheet.titles.iter().find(|it| is_guess && it.contains([';', '\t'])) {
            return Err(sheet.header_fault(format!(
                "{} may be one column or several; {NAME_RESULTS}, which settles it",
                quoted(title)
            )));
        }
        let mut columns = survey::survey(&sheet)?;
        let objectives = roles::take_objectives(&sheet, &mut columns, goals)?;
        let first_result = objectives.iter().map(|(column, _)| column.index).min().unwrap_or(0);
        let objectives: Vec<_> =
            objectives.into_iter().map(|(column, goal)| (column.name, goal)).collect();
        let mut left_out = roles::take_remarks(&mut columns);
        let mixtures = mixtures::take_mixtures(&mut columns);
        left_out.extend(roles::take_unusable(&mut columns));
        let measured = roles::take_measured(&mut columns, first_result);
        if columns.is_empty() && mixtures.is_empty() {
            let reasons =
                left_out.iter().map(|(name, reason)| format!("; `{name}` {reason}")).take(12);
            return Err(sheet.header_fault(format!(
                "no column can be an input{}",
                reasons.collect::<String>()
            )));
        }

        let mut notices = sheet.notices.clone();
        if named.is_empty() {
            let guess = listed(objectives.iter().map(|(name, goal)| format!("{goal} `{name}`")));
            notices.push(format!("Guessed the aim: {guess}. If that is wrong, run this again with --force, and {NAME_RESULTS}."));
        }
        if !measured.is_empty() {
            let names = listed(measured.iter().map(|(name, _)| format!("`{name}`")));
            notices.push(format!(
                "Measured too, it seems, but without a goal until you name one: {names}."
            ));
        }
        notices.extend(columns.iter().filter_map(|column| {
            let (name, (first, second)) = (&column.name, column.look_alikes()?);
            Some(format!("`{name}` has both `{first}` and `{second}`. If they are the same, mend the sheet and run this again."))
        }));
        for mixture in &mixtures {
            let (components, total) = (counted(mixture.components.len(), "column"), mixture.total);
            notices.push(format!("Found a mixture: {components} that add up to {total}."));
        }
        if !left_out.is_empty() {
            let names = listed(left_out.iter().map(|(name, _)| format!("`{name}`")));
            notices.push(format!("Not made inputs, for reasons given in the file: {names}."));
        }
        left_out.extend(measured);
        let text = text::campaign_file(&objectives, &columns, &mixtures, &left_out);
        notices.extend(sheet.garbles(&text).map(|doubt| format!("{}: {doubt}", sheet.name)));
        Ok(Self { text, notices })
    }

    /// Saves the file.
    pub fn write(&self, path: &Path, overwrite: Overwrite) -> Result<()> {
        Draft::new(path, overwrite)?.finish(self.text.as_bytes())
    }
}
