//! Another laboratory's sheet, read as it is: what it lacks or spells otherwise is left open.

use control::Observation;
use control::statistics::{ends, quantiles};
use diagnostic::wording::{counted, listed, quoted, rounded};
use ga::{Column, Kind};
use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxHashMap;
use sheet::{Expected, Row, Sheet, Source, Spelling, fold, is_vacant};

use crate::Result;
use crate::config::{Related, Settings};

/// Where a sheet has one of our inputs.
enum Place<'a> {
    Absent,
    Number(usize),
    /// With the index of each of our choices, by its folded spelling.
    Label(usize, FxHashMap<String, usize>),
    /// A column for some of the choices, of which the largest counts.
    Flags(Vec<(usize, usize, &'a str)>),
}

impl<'a> Place<'a> {
    /// Where the sheet has an input: under this title, or else under some of these flags.
    fn find(sheet: &'a Sheet, column: &Column, title: &str, flags: &[(usize, String)]) -> Self {
        match sheet.column(title) {
            Some(at) if column.choices().is_empty() => Self::Number(at),
            Some(at) => {
                Self::Label(at, column.choices().iter().map(|it| fold(it)).zip(0..).collect())
            }
            None => {
                let found = Vec::from_iter(flags.iter().filter_map(|(choice, title)| {
                    sheet.column(title).map(|at| (*choice, at, &*sheet.titles[at]))
                }));
                if found.len() > 1 { Self::Flags(found) } else { Self::Absent }
            }
        }
    }

    /// The input's value in a row, or `None` if it is no number where one is needed. A label that
    /// we do not have gets the index past our choices, and is added to `strangers`.
    fn read(
        &self,
        sheet: &Sheet,
        row: &Row,
        column: &Column,
        strangers: &mut IndexSet<String>,
    ) -> Option<f64> {
        let absent = if matches!(column.kind, Kind::Component { .. }) { 0.0 } else { f64::NAN };
        let choices = column.choices();
        let is_empty = |text: &str| is_vacant(text) && !choices.iter().any(|it| it == text);
        match self {
            Self::Absent => Some(absent),
            Self::Number(at) | Self::Label(at, _) if is_empty(row.text(*at)) => Some(absent),
            Self::Number(at) => number(sheet, row, *at),
            Self::Label(at, folded) => {
                let text = row.text(*at);
                let exact = choices.iter().take(100).position(|it| it == text);
                let known = exact.or_else(|| folded.get(&fold(text)).copied());
                strangers.extend(known.is_none().then(|| quoted(text)));
                Some(known.unwrap_or(choices.len()) as f64)
            }
            Self::Flags(flags) => {
                let amounts = flags.iter().filter_map(|&(choice, at, _)| {
                    Some((choice, number(sheet, row, at).filter(|&it| it > 0.0)?))
                });
                let largest = amounts.max_by(|a, b| a.1.total_cmp(&b.1));
                Some(largest.map_or(choices.len(), |it| it.0) as f64)
            }
        }
    }

    /// The title that it has in the sheet; for flags, their titles between slashes.
    fn title(&self, sheet: &Sheet) -> Option<String> {
        match self {
            Self::Absent => None,
            Self::Number(at) | Self::Label(at, _) => Some(sheet.titles[*at].clone()),
            Self::Flags(flags) => Some(listed(flags.iter().map(|it| it.2)).replace(", ", "/")),
        }
    }
}

fn number(sheet: &Sheet, row: &Row, at: usize) -> Option<f64> {
    sheet.amount(row, at, |value| value.abs() < 1000.0).ok().map(|amount| amount.value)
}

/// The results by source, and how the sheet was matched, in words.
pub(crate) fn read(
    source: Source,
    about: &Related,
    settings: &Settings,
) -> Result<(IndexMap<String, Vec<Observation>>, String)> {
    let (columns, measured) = (settings.space.columns(), settings.measured());
    let theirs = |name: &String| about.columns.get(name).unwrap_or(name).clone();
    let flags =
        Vec::from_iter(columns.iter().map(|column| flags(column, &theirs(&column.name), settings)));
    let outcomes = Vec::from_iter(measured.iter().map(|it| theirs(&it.name)));
    let others = Vec::from_iter(
        columns
            .iter()
            .map(|it| theirs(&it.name))
            .chain(about.by.clone())
            .chain(flags.iter().flatten().map(|it| it.1.clone())),
    );
    let [essential, others] =
        [&outcomes, &others].map(|names| Vec::from_iter(names.iter().map(String::as_str)));
    let sheet = &Sheet::open(source, &Expected::new(&essential, &others, super::labels(columns)))?;
    let named = about.columns.values().chain(&about.by).find(|name| sheet.column(name).is_none());
    if let Some(name) = named.filter(|name| {
        flags.iter().flatten().all(|it| !it.1.starts_with(*name) || sheet.column(&it.1).is_none())
    }) {
        return Err(sheet.header_fault(sheet.lacks(&[name])));
    }
    let results = Vec::from_iter(outcomes.iter().map(|name| sheet.column(name)));
    if results.iter().all(Option::is_none) {
        return Err(sheet.header_fault(format!(
            "there is no column {}; give their name for it under `columns`",
            listed(outcomes.iter().map(|it| quoted(it)))
        )));
    }
    let place = |(column, flags): (&Column, &Vec<(usize, String)>)| {
        Place::find(sheet, column, &theirs(&column.name), flags)
    };
    let places = Vec::from_iter(columns.iter().zip(&flags).map(place));
    if places.iter().all(|place| matches!(place, Place::Absent)) {
        return Err(sheet.header_fault(
            "it has none of this campaign's inputs; give their names for them under `columns`",
        ));
    }

    let mut sources = IndexMap::<String, Vec<Observation>>::new();
    let (mut left_out, mut strangers) = (0, IndexSet::new());
    for row in sheet.rows() {
        let outcome = |at: &Option<usize>| at.and_then(|at| number(sheet, &row, at));
        let mut outcomes = Vec::from_iter(results.iter().map(|at| outcome(at).unwrap_or(f64::NAN)));
        let cell =
            |(column, place): (&Column, &Place)| place.read(sheet, &row, column, &mut strangers);
        let inputs: Option<Vec<f64>> = columns.iter().zip(&places).map(cell).collect();
        let Some(mut inputs) = inputs.filter(|_| outcomes.iter().any(|it| !it.is_nan())) else {
            left_out += 1;
            continue;
        };
        outcomes.resize(settings.outcomes.len(), f64::NAN);
        if let Some(column) = settings.conditions.fidelity {
            inputs[column] = 0.0;
        }
        let source =
            about.by.as_ref().and_then(|by| sheet.column(by)).map_or("", |at| row.text(at));
        sources.entry(source.into()).or_default().push(Observation {
            row: inputs,
            outcomes,
            ..Observation::default()
        });
    }
    if sources.is_empty() {
        return Err(sheet.header_fault("no row has a result and inputs that can be read"));
    }

    let outcome_titles = results.iter().map(|at| at.map(|at| sheet.titles[at].clone()));
    let titles = outcome_titles.chain(places.iter().map(|place| place.title(sheet)));
    let names = measured.iter().map(|it| &it.name).chain(columns.iter().map(|it| &it.name));
    let [matched, lacking, unread] = matching(sheet, about, &Vec::from_iter(names.zip(titles)));
    let rescaled = listed(rescale(&mut sources, settings));
    let rows_left_out = if left_out > 0 { left_out.to_string() } else { String::new() };
    let remarks = [
        ("Matched", matched),
        ("It lacks", lacking),
        ("Labels that we do not have", listed(strangers)),
        ("Rescaled to our total", rescaled),
        ("Wholly outside our range, so check the unit", out_of_range(&sources, columns)),
        ("Columns left out", unread),
        ("Rows left out, for want of a result or a number", rows_left_out),
    ];
    let kept = counted(sheet.len() - left_out, "result");
    let mut account = format!("{kept} in {}.", counted(sources.len(), "source"));
    for (opening, items) in remarks.iter().filter(|(_, items)| !items.is_empty()) {
        account += &format!(" {opening}: {items}.");
    }
    Ok((sources, account))
}

/// Given each of our names with its title in the sheet, three lists: the names that the sheet has,
/// those that it lacks, and its columns that are not read.
fn matching(sheet: &Sheet, about: &Related, ours: &[(&String, Option<String>)]) -> [String; 3] {
    let matched = ours.iter().filter_map(|(name, title)| {
        let title = title.as_ref()?;
        Some(if title == *name { title.clone() } else { format!("{name} as {}", quoted(title)) })
    });
    let lacking = ours.iter().filter(|it| it.1.is_none() && it.0 != crate::config::FIDELITY);
    let is_read = |title: &String| {
        let mut read = ours.iter().filter_map(|it| it.1.as_ref());
        read.any(|it| it == title || it.split('/').any(|flag| flag == title))
            || about.by.as_ref() == Some(title)
    };
    let unread = sheet.titles.iter().filter(|title| !title.is_empty() && !is_read(title));
    [listed(matched), listed(lacking.map(|it| it.0)), listed(unread)]
}

/// The variables of which no value lies within our range, each with the range that it has.
fn out_of_range(sources: &IndexMap<String, Vec<Observation>>, columns: &[Column]) -> String {
    let apart = columns.iter().enumerate().filter_map(|(at, column)| {
        let (low, high) = ends(sources.values().flatten().map(|result| result.row[at]));
        matches!(column.kind, Kind::Number { min, max, .. } if high < min || low > max)
            .then(|| format!("{} ({} to {})", column.name, rounded(low), rounded(high)))
    });
    listed(apart)
}

/// The titles that a column for each of a label's choices may have.
fn flags(column: &Column, name: &str, settings: &Settings) -> Vec<(usize, String)> {
    let given = settings.spellings.iter().find_map(|spelling| match spelling {
        Spelling::Flags { name, flags, .. } if *name == column.name => {
            Some(flags.iter().cloned().enumerate().collect())
        }
        _ => None,
    });
    given.unwrap_or_else(|| {
        column
            .choices()
            .iter()
            .take(200)
            .map(|choice| format!("{name}_{choice}"))
            .enumerate()
            .collect()
    })
}

/// Brings percent to shares and shares to percent, and names the mixtures that needed it.
fn rescale<'a>(
    sources: &mut IndexMap<String, Vec<Observation>>,
    settings: &'a Settings,
) -> Vec<&'a String> {
    let (mut start, mut rescaled) = (settings.space.spec().variables.len(), Vec::new());
    for mixture in &settings.space.spec().mixtures {
        let columns = start..start + mixture.components.len();
        start = columns.end;
        let sums = sources
            .values()
            .flatten()
            .map(|result| result.row[columns.clone()].iter().sum::<f64>() / mixture.total.1);
        let factor = match quantiles(sums, [0.9]).unwrap_or_default()[0] {
            50.0..=105.0 => 0.01,
            0.005..=0.0105 => 100.0,
            _ => continue,
        };
        for result in sources.values_mut().flatten() {
            result.row[columns.clone()].iter_mut().for_each(|amount| *amount *= factor);
        }
        rescaled.push(&mixture.name);
    }
    rescaled
}
