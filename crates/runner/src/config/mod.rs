//! The campaign file: TOML in, checked [`Settings`] out.

mod budget;
mod computed;
mod conditions;
mod document;
mod file;
mod lenient;
mod objectives;
mod oracle;
mod paths;
mod references;
mod space;
mod strategy;

use std::path::{Path, PathBuf};

use crate::{Error, Result};
pub use budget::{Budget, MAX_BATCH};
pub use computed::Computed;
pub use conditions::{Conditions, Fidelity};
pub(crate) use conditions::{FIDELITY, FULL};
use control::{Descriptors, Objective, Strategy};
use document::Document;
use file::CampaignFile;
pub use file::Related;
pub use oracle::{AnswerFormat, Builtin, OnCrash, OracleSettings, SlurmAmount, SlurmSettings};
pub(crate) use paths::with_slashes;
pub use references::Reference;
use sheet::Spelling;
pub(crate) use space::RESERVED_NAMES;

/// The characters that a folder's name cannot have.
const UNFIT: &str = if cfg!(windows) { "/\\:*?\"<>|" } else { "/\\" };

/// A campaign file that has been read and checked.
#[derive(Clone)]
pub struct Settings {
    /// The start of every id. Any text, so not fit for a path as it is.
    pub name: String,
    /// Every random stream derives from this.
    pub seed: u64,
    /// The absolute folder that paths in the file are relative to.
    pub home: PathBuf,
    /// The campaign file, if there is one.
    pub file: Option<PathBuf>,
    /// Every file that the campaign is made of: its own, its descriptors and its oracle's.
    pub reads: Vec<PathBuf>,
    /// Other ways in which a sheet may spell some inputs.
    pub spellings: Vec<Spelling>,
    /// The absolute folder of the journal and the oracle's logs.
    pub state: PathBuf,
    /// The recipes that may be proposed.
    pub space: ga::Space,
    /// Every column of results: the measured outcomes in the file's order, then their errors.
    pub objectives: Vec<Objective>,
    /// What recipes are judged by: the measured outcomes, then the computed ones.
    pub outcomes: Vec<Objective>,
    /// Quantities that follow from others.
    pub computed: Vec<Computed>,
    /// The columns that say how a recipe is measured.
    pub conditions: Conditions,
    /// Work to learn from, by name.
    pub related: indexmap::IndexMap<String, Related>,
    /// Rules whose recipes are expected to do better, by name.
    pub hunches: Vec<(String, ga::Expression)>,
    /// A sheet of the only recipes that may be proposed.
    pub candidates: Option<PathBuf>,
    /// By variable or component, its unit.
    pub units: indexmap::IndexMap<String, String>,
    /// The columns that have one value per block.
    pub shared: Vec<usize>,
    /// By variable: its value in the results from before it was added.
    pub earlier: Vec<Option<Value>>,
    /// Numbers that say which choices or components are alike.
    pub descriptors: Vec<Descriptors>,
    /// Recipes that are made again in every block.
    pub references: Vec<Reference>,
    /// How much to ask for, and when to stop.
    pub budget: Budget,
    /// How recipes are chosen.
    pub strategy: Strategy,
    /// What evaluates recipes; `None` is a laboratory.
    pub oracle: Option<OracleSettings>,
    source: Document,
}

/// A variable's value.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// An amount.
    Number(f64),
    /// One of a variable's choices.
    Label(String),
}

impl Settings {
    /// Reads a campaign file. Its state lives beside it: `catalyst.toml` has `catalyst.run`.
    pub fn load(path: &Path) -> Result<Self> {
        Self::of_file(Document::read(path)?, path)
    }

    /// The settings that a file would have if it held this text.
    pub fn from_text(text: &str, path: &Path) -> Result<Self> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        Self::of_file(Document::new(name.into(), text.into()), path)
    }

    fn of_file(source: Document, path: &Path) -> Result<Self> {
        let path = std::path::absolute(path).map_err(|error| Error::file("find", path, &error))?;
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        let mut settings = Self::check(source, &stem, path.parent().unwrap_or(&path))?;
        settings.reads.push(path.clone());
        Ok(Self { state: path.with_extension("run"), file: Some(path), ..settings })
    }

    /// Settings from a value shaped like the file, with null for a key that is left out.
    /// Paths are relative to `home`, where the state lives in `<name>.run`.
    pub fn from_json(value: serde_json::Value, home: &Path) -> Result<Self> {
        let home = std::path::absolute(home).map_err(|error| Error::file("find", home, &error))?;
        Self::check(Document::from_json(value)?, "campaign", &home)
    }

    /// The same settings, with the state in another folder.
    pub fn with_state(self, folder: &Path) -> Result<Self> {
        let state =
            std::path::absolute(folder).map_err(|error| Error::file("find", folder, &error))?;
        Ok(Self { state, ..self })
    }

    /// The outcomes that are measured.
    pub fn measured(&self) -> &[Objective] {
        &self.outcomes[..self.outcomes.partition_point(|it| it.formula.is_none())]
    }

    /// The places of the outcomes that have a goal.
    pub fn goals(&self) -> Vec<usize> {
        (0..self.outcomes.len()).filter(|&at| self.outcomes[at].goal.is_some()).collect()
    }

    /// Refuses a row of the space for which a formula of inputs has no value.
    pub(crate) fn check_formulas(&self, row: &[f64]) -> Result<()> {
        let is_undefined = |it: &&Computed| {
            self.space.value(&it.formula, row).is_none()
                && it.formula.columns().iter().all(|&at| !row[at].is_nan())
        };
        let Some(Computed { name, formula, .. }) =
            self.computed.iter().filter(|it| it.is_exact).find(is_undefined)
        else {
            return Ok(());
        };
        let value = |&at: &usize| format!("{} = {}", self.space.columns()[at].name, row[at]);
        let values = diagnostic::wording::listed(formula.columns().iter().map(value));
        let message = format!(
            "`{name}` divides by zero, or has no value for another reason, \
             where {values}; guard it, as in a / max(b, 0.01)"
        );
        Err(self.error_at(&["computed", name, "formula"], message))
    }

    /// The JSON Schema of the campaign file.
    pub fn schema() -> serde_json::Value {
        schemars::schema_for!(CampaignFile).to_value()
    }

    /// An input error that shows the line of a key, such as `["oracle", "table"]`.
    pub fn error_at(&self, keys: &[&str], message: impl std::fmt::Display) -> Error {
        self.source.error_at(keys, message)
    }

    /// A fault of the space, shown at its line.
    pub fn space_error(&self, error: ga::SpaceError) -> Error {
        space::explain(error, &self.source)
    }

    fn check(source: Document, default_name: &str, home: &Path) -> Result<Self> {
        let mut file: CampaignFile = source.parse()?;
        let name = file.name.as_ref().map_or(default_name, |name| name.trim()).to_owned();
        if name.is_empty() || name.chars().count() > 100 || name.contains(char::is_control) {
            let message = "the name starts every id, so it must be one line of 1 to 100 characters";
            return Err(source.error_at(&["name"], message));
        }
        conditions::add_fidelity(&mut file, &source)?;
        let computed = space::check(&file, true, &source)
            .and_then(|bare| computed::resolve(&mut file, &bare, &source))?;
        let space = space::check(&file, false, &source)?;
        let conditions = Conditions::check(&file, &space, &source)?;
        let [objectives, outcomes] =
            objectives::check(&file, &space, &computed, &conditions, &source)?;
        if let Some((name, _)) =
            file.related.iter().find(|(_, it)| it.campaign.is_some() == it.sheet.is_some())
        {
            return Err(source.error_at(
                &["related", name],
                format!("`{name}`: give either `campaign` or `sheet`"),
            ));
        }
        let shared = space::shared(&file);
        let references = references::check(&file, &space, &shared, &conditions, &source)?;
        if let Some(Err((key, message))) = file.oracle.as_ref().map(OracleSettings::check) {
            let keys: Vec<_> = ["oracle"].into_iter().chain(key.split('.')).collect();
            return Err(source.error_at(&keys, message));
        }
        Ok(Self {
            file: None,
            units: space::units(&file),
            reads: files_read(&file, home),
            spellings: space::spellings(&file, &source)?,
            seed: file.seed,
            state: home.join(format!("{}.run", name.replace(|it| UNFIT.contains(it), "_"))),
            home: home.to_owned(),
            earlier: space::earlier(&file, &source)?,
            descriptors: space::descriptors(&file, &space, home, &source)?,
            budget: budget::check(&file, &outcomes, &source)?,
            hunches: space::hunches(&file, &space, &source)?,
            strategy: strategy::check(&file, &source)?,
            oracle: file.oracle,
            related: file.related,
            candidates: file.candidates,
            outcomes,
            computed,
            conditions,
            name,
            space,
            objectives,
            shared,
            references,
            source,
        })
    }
}

/// The files that a campaign file names: descriptors, related work, candidates and the oracle's.
fn files_read(file: &CampaignFile, home: &Path) -> Vec<PathBuf> {
    let variables = file.variables.values().flat_map(|it| &it.descriptors);
    let mixtures = file.mixtures.values().flat_map(|it| &it.descriptors);
    let related = file.related.values().flat_map(|it| it.campaign.iter().chain(&it.sheet));
    let named = variables.chain(mixtures).chain(related).chain(&file.candidates);
    let used = file.oracle.iter().flat_map(OracleSettings::files).map(|(file, _)| file.into());
    named.cloned().chain(used).map(|file| home.join(file)).collect()
}
