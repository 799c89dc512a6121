//! The columns of a history: today's, and those that the file once had.

use ga::{Column, Kind};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::{Entry, Record};
use crate::config::Settings;

/// The names behind the values of the entries that follow it in the journal.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Layout {
    pub(super) name: String,
    pub(super) columns: Vec<(String, Role)>,
    pub(super) objectives: Vec<String>,
    /// Drawn at random for each campaign; format 1 has none.
    pub(super) key: Option<u32>,
    /// The campaign file's name, if there is a file.
    pub(super) file: Option<String>,
}

impl Layout {
    /// Whether most of the names of either are in both.
    pub(super) fn resembles(&self, other: &Self) -> bool {
        let [ours, theirs] = [self, other].map(|layout| {
            let inputs = layout.columns.iter().map(|(name, _)| name);
            inputs.chain(&layout.objectives).collect::<rustc_hash::FxHashSet<_>>()
        });
        2 * ours.intersection(&theirs).count() > ours.len().max(theirs.len())
    }
}

/// As much of a column's kind as is needed once the file has dropped it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Role {
    Number,
    Label,
    /// A component of this mixture.
    In(String),
}

/// A recipe on one line, without absent components, switched-off variables and the conditions of
/// measuring.
pub fn describe(settings: &Settings, columns: &[Column], row: &[f64]) -> String {
    let cells = columns.iter().zip(row).enumerate().filter_map(|(at, (column, &value))| {
        let absent = settings.conditions.columns().any(|it| it == at)
            || value.is_nan()
            || (value == 0.0 && matches!(column.kind, Kind::Component { .. }));
        let unit =
            settings.units.get(&column.name).map_or(String::new(), |unit| format!(" {unit}"));
        (!absent)
            .then(|| format!("{} = {}{unit}", column.name, crate::reading::cell(column, value)))
    });
    cells.collect::<Vec<_>>().join(", ")
}

#[derive(Clone)]
pub(super) struct Columns {
    pub all: Vec<Column>,
    pub layout: Layout,
    /// How many of the columns are the space's.
    current: usize,
    /// By column, for a recipe that does not mention it.
    absent: Vec<f64>,
    /// By column, each label's index.
    labels: Vec<FxHashMap<String, usize>>,
    /// Each mixture's name and largest total, dropped ones last.
    mixtures: Vec<(String, f64)>,
}

impl Columns {
    pub fn new(settings: &Settings) -> Self {
        let objectives =
            settings.objectives.iter().map(|objective| objective.name.clone()).collect();
        let mixtures = settings.space.spec().mixtures.iter();
        let random = std::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), 0);
        let file = settings.file.as_ref().and_then(|file| file.file_name());
        let mut columns = Self {
            all: Vec::new(),
            layout: Layout {
                name: settings.name.clone(),
                columns: Vec::new(),
                objectives,
                key: Some(random as u32),
                file: file.map(|name| name.to_string_lossy().into()),
            },
            current: settings.space.columns().len(),
            absent: Vec::new(),
            labels: Vec::new(),
            mixtures: mixtures.map(|mixture| (mixture.name.clone(), mixture.total.1)).collect(),
        };
        settings.space.columns().iter().for_each(|column| columns.push(column.clone()));
        columns
    }

    pub fn dropped_values(&self) -> &[f64] {
        &self.absent[self.current..]
    }

    pub fn widen(&self, row: &mut Vec<f64>) {
        row.extend(self.absent.iter().skip(row.len()));
    }

    fn push(&mut self, column: Column) {
        let (role, absent, choices) = match &column.kind {
            Kind::Number { .. } => (Role::Number, f64::NAN, &[][..]),
            Kind::Label { choices } => (Role::Label, f64::NAN, &choices[..]),
            Kind::Component { mixture, .. } => {
                (Role::In(self.mixtures[*mixture].0.clone()), 0.0, &[][..])
            }
        };
        self.labels.push(choices.iter().cloned().zip(0..).collect());
        self.absent.push(absent);
        self.layout.columns.push((column.name.clone(), role));
        self.all.push(column);
    }

    /// The column of this name. One that the file no longer has is added.
    pub fn place(&mut self, name: &str, role: &Role) -> usize {
        if let Some(known) = self.all.iter().position(|column| column.name == name) {
            return known;
        }
        let kind = match role {
            Role::Number => Kind::Number { min: 0.0, max: 1.0, log: false },
            Role::Label => Kind::Label { choices: Vec::new() },
            Role::In(name) => {
                let known = self.mixtures.iter().position(|(known, _)| known == name);
                let mixture = known.unwrap_or_else(|| {
                    self.mixtures.push((name.clone(), 1.0));
                    self.mixtures.len() - 1
                });
                Kind::Component { mixture, total: self.mixtures[mixture].1 }
            }
        };
        let conditional = !matches!(role, Role::In(_));
        self.push(Column { name: name.to_owned(), kind, conditional });
        self.all.len() - 1
    }

    /// The value of a label in a column; a new choice is added. `None` if the column needs a
    /// number.
    pub fn value_of(&mut self, column: usize, label: &str) -> Option<f64> {
        let Kind::Label { choices } = &mut self.all[column].kind else {
            return label.parse().ok().filter(|number: &f64| number.is_finite());
        };
        let index = self.labels[column].get(label).copied().unwrap_or_else(|| {
            self.labels[column].insert(label.to_owned(), choices.len());
            choices.push(label.to_owned());
            choices.len() - 1
        });
        Some(index as f64)
    }

    /// The file no longer says what range a dropped column has, so the recipes do.
    pub fn fit_dropped(&mut self, records: &[Record]) {
        for (at, column) in self.all.iter_mut().enumerate().skip(self.current) {
            let values =
                records.iter().map(|record| record.row[at]).filter(|value| !value.is_nan());
            let Some((least, most)) = values.clone().reduce(f64::min).zip(values.reduce(f64::max))
            else {
                continue;
            };
            match &mut column.kind {
                Kind::Number { min, max, .. } => {
                    (*min, *max) = (least, if most > least { most } else { least + 1.0 })
                }
                Kind::Component { total, .. } => *total = total.max(most),
                Kind::Label { .. } => {}
            }
        }
    }

    /// Readies an entry for the journal: whole rows, with each label's text.
    /// An entry that could not be read back is refused here, before it is written.
    pub fn spell(&self, entry: &mut Entry) -> Result<(), String> {
        for row in entry.rows_mut() {
            if !(self.current..=self.all.len()).contains(&row.numbers.len()) {
                return Err(format!(
                    "a recipe has {} values for {} columns",
                    row.numbers.len(),
                    self.all.len()
                ));
            }
            self.widen(&mut row.numbers);
            row.labels.clear();
            for (at, (column, &value)) in self.all.iter().zip(&row.numbers).enumerate() {
                let unfit = || format!("{value} is no value for `{}`", column.name);
                match &column.kind {
                    _ if value.is_infinite() => return Err(unfit()),
                    Kind::Label { choices } if !value.is_nan() => {
                        row.labels
                            .push((at, choices.get(value as usize).ok_or_else(unfit)?.clone()));
                    }
                    _ => {}
                }
            }
        }
        let objectives = self.layout.objectives.len();
        let fits = |outcomes: &[f64]| {
            outcomes.len() <= objectives && !outcomes.iter().any(|value| value.is_infinite())
        };
        match entry.outcomes_mut().iter().find(|outcomes| !fits(&outcomes.numbers)) {
            Some(outcomes) => {
                Err(format!("{:?} are no outcomes for {objectives} objectives", outcomes.numbers))
            }
            None => Ok(()),
        }
    }
}
