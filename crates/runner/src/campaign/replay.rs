//! From the journal's entries to a history, whatever the file looked like when they were written.

use std::collections::HashSet;
use std::mem::discriminant;

use ga::Kind;

use super::columns::{Columns, Layout};
use super::journal::Numbered;
use super::{Campaign, Entry, History, Status, Values};
use crate::config::{Settings, Value};
use crate::{Error, Result};

impl Campaign {
    pub(super) fn replay(&mut self) -> Result<()> {
        let entries = self.journal.read()?;
        self.notices.append(&mut self.journal.notices);
        let undone = undone_lines(&entries);
        let mut history = History::new(&self.settings, self.journal.first_id);
        let mut reading = None;
        // Each recipe with a variable that the file did not have when its row was written.
        let mut lacking = HashSet::new();
        for Numbered { line, mut entry } in entries {
            let damaged = |fault: String| self.journal.damaged(line, &fault);
            let next_id = history.admit(&entry, history.next_id).map_err(damaged)?;
            if undone.contains(&line) {
                history.next_id = next_id;
            } else if let Entry::Layout(layout) = entry {
                history.rename(&layout.name);
                history.key = layout.key;
                reading = Some(Reading::new(layout, &self.settings));
            } else {
                let unnamed = || damaged("no layout before it names its values".into());
                for row in entry.rows_mut() {
                    let reading = reading.as_mut().ok_or_else(unnamed)?;
                    let width = reading.layout.columns.len();
                    Reading::fits(row, width..=width).map_err(damaged)?;
                    reading.place_row(row, &mut history.columns, &self.settings)?;
                }
                for outcomes in entry.outcomes_mut() {
                    let reading = reading.as_ref().ok_or_else(unnamed)?;
                    Reading::fits(outcomes, 0..=reading.objectives.len()).map_err(damaged)?;
                    reading.place_outcomes(outcomes, self.settings.objectives.len());
                }
                let absent = reading.iter().flat_map(|reading| &reading.absent);
                for id in entry.ids_with_rows() {
                    if id < history.next_id {
                        for at in 0..self.settings.earlier.len() {
                            lacking.remove(&(id, at));
                        }
                    }
                    lacking.extend(absent.clone().map(|&at| (id, at)));
                }
                history.apply(entry);
            }
        }
        history.rename(&self.settings.name);
        history.key = history.key.or(self.history.key);
        history.columns.layout.key = history.key;
        complete_rows(&mut history, &lacking, &self.settings)?;
        self.history = history;
        self.derive(self.history.first_id..self.history.next_id);
        self.layout = reading.map(|reading| reading.layout);
        Ok(())
    }
}

/// The lines of the tells that were taken back.
fn undone_lines(entries: &[Numbered]) -> HashSet<usize> {
    let (mut standing, mut undone) = (Vec::new(), HashSet::new());
    for Numbered { line, entry } in entries {
        match entry {
            Entry::Told { .. } => standing.push(*line),
            Entry::Undone {} => undone.extend(standing.pop()),
            _ => {}
        }
    }
    undone
}

/// Where the values of one layout belong today.
struct Reading {
    layout: Layout,
    /// Found with the first row, so that a layout with no recipe adds no dropped column.
    columns: Vec<usize>,
    /// Today's row for a recipe of this layout, before its values are put in.
    template: Vec<f64>,
    /// Today's variables that the file did not have yet.
    absent: Vec<usize>,
    objectives: Vec<Option<usize>>,
}

impl Reading {
    fn new(layout: Layout, settings: &Settings) -> Self {
        let today = |name: &String| {
            settings.objectives.iter().position(|objective| objective.name == *name)
        };
        let objectives = layout.objectives.iter().map(today).collect();
        Self { layout, columns: Vec::new(), template: Vec::new(), absent: Vec::new(), objectives }
    }

    fn fits(values: &Values, lengths: std::ops::RangeInclusive<usize>) -> Result<(), String> {
        match values.numbers.len() {
            length if lengths.contains(&length) => Ok(()),
            length => {
                Err(format!("it has {length} values where the layout names {}", lengths.end()))
            }
        }
    }

    fn place_row(
        &mut self,
        row: &mut Values,
        columns: &mut Columns,
        settings: &Settings,
    ) -> Result<()> {
        if self.template.is_empty() {
            self.columns =
                self.layout.columns.iter().map(|(name, role)| columns.place(name, role)).collect();
            self.absent =
                (0..settings.earlier.len()).filter(|at| !self.columns.contains(at)).collect();
            columns.widen(&mut self.template);
        }
        let mut placed = self.template.clone();
        let mut labels = std::mem::take(&mut row.labels).into_iter().peekable();
        for (position, (&column, &number)) in self.columns.iter().zip(&row.numbers).enumerate() {
            let label = labels.next_if(|(at, _)| *at == position).map(|(_, label)| label);
            let became_label =
                || !number.is_nan() && matches!(columns.all[column].kind, Kind::Label { .. });
            placed[column] = match label.or_else(|| became_label().then(|| number.to_string())) {
                None => number,
                Some(label) => columns.value_of(column, &label).ok_or_else(|| {
                    let name = &columns.all[column].name;
                    let message = format!(
                        "`{name}` is a number now, but earlier recipes have the label `{label}`; \
                         give the new variable another name"
                    );
                    settings.error_at(&["variables", name], message)
                })?,
            };
        }
        row.numbers = placed;
        Ok(())
    }

    /// Outcomes of dropped objectives go past the end, where they only show that there was a
    /// result.
    fn place_outcomes(&self, outcomes: &mut Values, objectives: usize) {
        let mut placed = vec![f64::NAN; objectives];
        for (objective, &value) in self.objectives.iter().zip(&outcomes.numbers) {
            match objective {
                Some(objective) => placed[*objective] = value,
                None => placed.push(value),
            }
        }
        outcomes.numbers = placed;
    }
}

/// Gives every recipe every column: dropped ones as absent, new variables at their `earlier` value.
fn complete_rows(
    history: &mut History,
    lacking: &HashSet<(super::Id, usize)>,
    settings: &Settings,
) -> Result<()> {
    let History { columns, records, .. } = history;
    let width = settings.space.columns().len();
    let mut unknown = Vec::new();
    for record in records.iter_mut() {
        columns.widen(&mut record.row);
        unknown.clear();
        for (at, value) in record.row[..settings.earlier.len()].iter_mut().enumerate() {
            if value.is_nan()
                && (!columns.all[at].conditional || lacking.contains(&(record.id, at)))
            {
                unknown.push(at);
                *value = match &settings.earlier[at] {
                    Some(Value::Number(number)) => *number,
                    Some(Value::Label(label)) => columns.value_of(at, label).unwrap_or(f64::NAN),
                    None => f64::NAN,
                };
            }
        }
        for &at in &unknown {
            if !settings.space.is_on(at, &record.row[..width]) {
                record.row[at] = f64::NAN;
            } else if record.row[at].is_nan() && record.status() != Status::Cancelled {
                return Err(lacks_earlier(&columns.all[at], &columns.all[width..], settings));
            }
        }
    }
    columns.fit_dropped(records);
    Ok(())
}

/// Asks for a new variable's `earlier` value, and names the dropped columns that it may be.
fn lacks_earlier(column: &ga::Column, dropped: &[ga::Column], settings: &Settings) -> Error {
    let name = &column.name;
    let alike = dropped.iter().filter(|old| discriminant(&old.kind) == discriminant(&column.kind));
    let alike: Vec<_> = alike.map(|old| old.name.as_str()).collect();
    let renamed = match alike.join("` or `").as_str() {
        "" => String::new(),
        names => format!(". If it is `{names}` renamed, put the old name back instead"),
    };
    let message = format!(
        "the recipes so far have no value for `{name}`; add `earlier = …` to it, \
                     with the value that it had in them{renamed}"
    );
    let remedy = "To start again, `ask`, `tell` and a run take {fresh}.";
    settings.error_at(&["variables", name], message).remedy(remedy)
}
