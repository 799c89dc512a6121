//! `init`: a first campaign file, blank or drawn from a sheet of earlier results.

mod mixtures;
mod names;
mod roles;
mod slots;
mod survey;
mod text;

use std::path::Path;

use crate::campaign::Campaign;
use crate::config::Settings;
use crate::tell::{TellRequest, preview_tell};
use crate::{Error, Result};
use diagnostic::wording::{counted, listed};
pub use names::Roles;
use sheet::{self, Cell, Draft, Expected, Overwrite, Sheet, Source, Style, Table};
use slots::Flags;
use survey::Column;

/// What a column is to the campaign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// A result of which more is better.
    Maximize,
    /// A result of which less is better.
    Minimize,
    /// Something that is chosen for each experiment.
    Input,
    /// Anything else. It is kept as a note.
    Ignore,
}

impl Role {
    /// Whether it is a result to steer.
    pub fn is_goal(self) -> bool {
        matches!(self, Self::Maximize | Self::Minimize)
    }
}

/// A column with the role that it was given, or that it seems to have.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Proposal {
    /// Its title.
    pub name: String,
    /// Its role.
    pub role: Role,
    /// Why, in words that follow its title.
    pub reason: &'static str,
    /// The user has to confirm it.
    pub is_doubtful: bool,
    /// Its labels, or the range of its numbers.
    pub holds: String,
}

impl Proposal {
    /// Gives the column the role that the user has named.
    pub fn assign(&mut self, role: Role) {
        (self.role, self.reason, self.is_doubtful) = (role, "was named", false);
    }
}

/// A sheet of earlier results, read without knowing its columns.
pub struct Survey<'a> {
    source: Source<'a>,
    sheet: Sheet,
    columns: Vec<Column>,
}

/// A campaign file with comments.
#[derive(Clone, Debug, Default)]
pub struct Starter {
    /// The file's content.
    pub text: String,
    /// Sheets of descriptors that go beside it, by name.
    pub descriptors: Vec<(String, Table)>,
    /// How the sheet is told to it, if the sheet has results.
    pub tell: Option<TellRequest>,
    /// The worksheet that was read, if the file has others.
    pub worksheet: Option<String>,
    /// What was found and what was left out.
    pub notices: Vec<String>,
}

impl<'a> Survey<'a> {
    /// Reads the sheet. The goals' titles help to find its header.
    pub fn of(source: Source<'a>, roles: &Roles) -> Result<Self> {
        let goals: Vec<&str> =
            roles.maximize.iter().chain(&roles.minimize).map(String::as_str).collect();
        let sheet = Sheet::open(source, &Expected::new(&[], &goals, Vec::new()))?;
        sheet.refuse_hidden()?;
        Ok(Self { source, columns: survey::survey(&sheet)?, sheet })
    }

    /// The worksheet that was read, if the file has others.
    pub fn worksheet(&self) -> Option<&str> {
        self.sheet.worksheet.as_deref()
    }

    /// What was passed over in reading it.
    pub fn notices(&self) -> &[crate::Diagnostic] {
        &self.sheet.notices
    }

    /// A role for every column: as given, or else as it seems.
    pub fn propose(&self, roles: &Roles) -> Result<Vec<Proposal>> {
        Ok(roles::propose(&self.sheet, &self.columns, &roles.resolve(&self.sheet, &self.columns)?))
    }

    /// The places of the columns that a text names, as in [`Roles`].
    pub fn named(&self, text: &str) -> Result<Vec<usize>> {
        let runs = names::runs(text, &self.sheet, &self.columns)?;
        Ok(runs.into_iter().flat_map(|(first, last)| first..=last).collect())
    }

    /// The file for these roles, to be saved as `path`. It is tried out on the sheet first.
    pub fn draft(&self, proposals: &[Proposal], path: &Path) -> Result<Starter> {
        let (sheet, mut lines) = (&self.sheet, text::Lines::default());
        let mut starter = Starter { worksheet: sheet.worksheet.clone(), ..Starter::default() };
        let (mut inputs, mut spare, mut left_out) = (Vec::new(), Vec::new(), Vec::new());
        for (column, Proposal { name, role, reason, .. }) in self.columns.iter().zip(proposals) {
            match role {
                _ if role.is_goal() && column.labels().is_some() => {
                    return Err(sheet.header_fault(format!(
                        "`{name}` must be a column of numbers to have a goal"
                    )));
                }
                Role::Maximize => lines.objective(name, "maximize"),
                Role::Minimize => lines.objective(name, "minimize"),
                Role::Input if roles::is_steady(column) => left_out.push((name, "does not vary")),
                Role::Input => inputs.push(column.clone()),
                Role::Ignore if [roles::FOLLOWS, roles::UNNAMED].contains(reason) => {
                    spare.push(column)
                }
                Role::Ignore => left_out.push((name, *reason)),
            }
        }
        if !proposals.iter().any(|proposal| proposal.role.is_goal()) {
            return Err(sheet.header_fault("no column of numbers has a goal"));
        }
        if inputs.is_empty() {
            let reasons = left_out.iter().map(|(name, reason)| format!("; `{name}` {reason}"));
            let reasons: String = reasons.take(12).collect();
            return Err(sheet.header_fault(format!("no column can be an input{reasons}")));
        }
        let mut mixtures = slots::take_slots(&mut inputs);
        mixtures.extend(mixtures::take_fixed(&mut inputs));
        let all = inputs.clone();
        let all: Vec<&Column> = all.iter().collect();
        let followers: Vec<_> =
            inputs.extract_if(.., |it| roles::leader(it, &all).is_some()).collect();
        mixtures.extend(mixtures::take_loose(&mut inputs));

        spare.extend(&followers);
        for column in &inputs {
            let properties = take_properties(&mut spare, column);
            starter.add_variable(&mut lines, column, &properties, path);
        }
        let mut taken: Vec<String> = self.columns.iter().map(|it| it.name.clone()).collect();
        for mixture in &mixtures {
            if let Some(flags) = Flags::of(mixture, |name| taken.iter().any(|it| it == name)) {
                lines.flags(&flags);
                let titles = listed(&flags.titles);
                starter.notices.push(format!("Found flags of one choice: {titles}."));
                taken.push(flags.name);
            } else {
                lines.mixture(mixture, &inputs);
                starter.notices.push(found(mixture));
            }
        }
        for column in spare {
            let follows = inputs.iter().any(|label| column.follows(label));
            left_out.push((&column.name, if follows { roles::FOLLOWS } else { roles::UNNAMED }));
        }
        left_out.iter().for_each(|(name, reason)| lines.left_out(name, reason));
        if !left_out.is_empty() {
            let names = listed(left_out.iter().map(|(name, _)| format!("`{name}`")));
            starter
                .notices
                .push(format!("Not made inputs, for reasons given in the file: {names}."));
        }
        starter.text = lines.finish();
        starter
            .notices
            .extend(sheet.garbles(&starter.text).map(|doubt| format!("{}: {doubt}", sheet.name)));
        starter.tell = self.try_out(&starter)?;
        Ok(starter)
    }

    /// Tells the sheet to the draft in a scratch folder, and gives the request that this takes.
    fn try_out(&self, starter: &Starter) -> Result<Option<TellRequest>> {
        let scratch = tempfile::tempdir().map_err(Error::other)?;
        let path = scratch.path().join("draft.toml");
        starter.write(&path, Overwrite::Never)?;
        let campaign = Campaign::read(Settings::load(&path)?)?;
        let source = self.source.with_worksheet(starter.worksheet.as_deref());
        let tell = |outside| {
            let request = TellRequest { outside, ..TellRequest::default() };
            preview_tell(&campaign, source, &request)
                .map(|told| (told.imported > 0).then_some(request))
        };
        tell(false).or_else(|_| tell(true))
    }
}

/// Takes out the columns of numbers that follow from a label, and so describe its choices.
fn take_properties<'a>(spare: &mut Vec<&'a Column>, label: &Column) -> Vec<&'a Column> {
    let describes = |it: &mut &Column| {
        it.numbers().iter().all(|it| !it.is_nan())
            && it.range().is_some()
            && it.distinct > 1
            && it.follows(label)
    };
    spare.extract_if(.., describes).collect()
}

fn found(mixture: &mixtures::Mixture) -> String {
    let parts = counted(mixture.components.len(), "component");
    let (least, most) = mixture.total;
    let total =
        if least == most { most.to_string() } else { format!("between {least} and {most}") };
    format!("Found a mixture: {parts} that add up to {total}.")
}

/// A row for each label, with the numbers that go with it.
fn descriptors(label: &Column, properties: &[&Column]) -> Table {
    let titles = [label].into_iter().chain(properties.iter().copied());
    let mut table = Table::new(titles.map(|column| (column.name.clone(), Style::Plain)));
    for (row, &level) in label.levels.iter().enumerate() {
        if let Some(labels) = label.labels().filter(|_| level == table.rows.len()) {
            let numbers = properties.iter().map(|column| Cell::from(column.numbers()[row]));
            table.rows.push([labels[level].as_str().into()].into_iter().chain(numbers).collect());
        }
    }
    table
}

impl Starter {
    /// An example to edit.
    pub fn blank() -> Self {
        Self { text: include_str!("blank.toml").to_owned(), ..Self::default() }
    }

    /// Drafts a variable, with a sheet of descriptors beside `path` if it has properties.
    fn add_variable(
        &mut self,
        lines: &mut text::Lines,
        column: &Column,
        properties: &[&Column],
        path: &Path,
    ) {
        let (name, stem) = (&column.name, path.file_stem().unwrap_or_default().display());
        let file = format!("{stem}-descriptors-{}.csv", diagnostic::wording::letters(column.index));
        lines.variable(column, (!properties.is_empty()).then_some(&file));
        if !properties.is_empty() {
            let names = listed(properties.iter().map(|it| format!("`{}`", it.name)));
            let notice = format!("These follow from `{name}`, and describe it in {file}: {names}.");
            self.notices.push(notice);
            self.descriptors.push((file, descriptors(column, properties)));
        }
        if let Some((first, second)) = column.look_alikes() {
            self.notices.push(format!(
                "`{name}` has both `{first}` and `{second}`. \
                 If they are the same, mend the sheet and run this again."
            ));
        }
    }

    /// Saves the file and its descriptors.
    pub fn write(&self, path: &Path, overwrite: Overwrite) -> Result<()> {
        crate::campaign::protect_journals(path)?;
        let file = Draft::new(path, overwrite)?;
        let draft = |(name, table): &(String, Table)| {
            sheet::draft(table, &path.with_file_name(name), overwrite)
        };
        let sheets = self.descriptors.iter().map(draft).collect::<Result<Vec<_>>>()?;
        sheets.into_iter().try_for_each(Draft::place)?;
        file.finish(self.text.as_bytes())
    }
}
