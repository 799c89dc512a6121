//! Another laboratory's sheet, read as it is: what it lacks or spells otherwise is left open.

use control::Observation;
use control::statistics::{ends, quantiles};
use diagnostic::wording::{counted, listed, quoted, rounded};
use ga::{Column, Kind};
use indexmap::IndexMap;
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
    let place = |(column, flags): (&Column, &'_ Vec<(usize, String)>)| match sheet
        .column(&theirs(&column.name))
    {
        Some(at) if column.choices().is_empty() => Place::Number(at),
        Some(at) => Place::Label(at, column.choices().iter().map(|it| fold(it)).zip(0..).collect()),
        None => {
            let found = Vec::from_iter(flags.iter().filter_map(|(choice, title)| {
                sheet.column(title).map(|at| (*choice, at, &*sheet.titles[at]))
            }));
            if found.len() > 1 { Place::Flags(found) } else { Place::Absent }
        }
    };
    let places = Vec::from_iter(columns.iter().zip(&flags).map(place));
    if places.iter().all(|place| matches!(place, Place::Absent)) {
        return Err(sheet.header_fault(
            "it has none of this campaign's inputs; give their names for them under `columns`",
        ));
    }
    let number = |row: &Row, at: usize| {
        sheet.amount(row, at, |value| value.abs() < 1000.0).ok().map(|amount| amount.value)
    };
    let (mut sources, mut left_out, mut strangers) =
        (IndexMap::<String, Vec<Observation>>::new(), 0, indexmap::IndexSet::new());
    for row in sheet.rows() {
        let cell = |(column, place): (&Column, &Place)| {
            let (absent, other) = (
                if matches!(column.kind, Kind::Component { .. }) { 0.0 } else { f64::NAN },
                column.choices().len(),
            );
            match place {
                Place::Number(at) | Place::Label(at, _)
                    if is_vacant(row.text(*at))
                        && !column.choices().iter().any(|it| it == row.text(*at)) =>
                {
                    Some(absent)
                }
                Place::Absent => Some(absent),
                Place::Number(at) => number(&row, *at),
                Place::Label(at, choices) => {
                    let known = column
                        .choices()
                        .iter()
                        .take(100)
                        .position(|it| it == row.text(*at))
                        .or_else(|| choices.get(&fold(row.text(*at))).copied());
                    strangers.extend(known.is_none().then(|| quoted(row.text(*at))));
                    Some(known.unwrap_or(other) as f64)
                }
                Place::Flags(flags) => {
                    let amounts = flags.iter().filter_map(|&(choice, at, _)| {
                        Some((choice, number(&row, at).filter(|&it| it > 0.0)?))
                    });
                    Some(amounts.max_by(|a, b| a.1.total_cmp(&b.1)).map_or(other, |it| it.0) as f64)
                }
            }
        };
        let mut outcomes = Vec::from_iter(
            results.iter().map(|at| at.and_then(|at| number(&row, at)).unwrap_or(f64::NAN)),
        );
        let inputs: Option<Vec<f64>> = columns.iter().zip(&places).map(cell).collect();
        let Some(mut inputs) = inputs.filter(|_| outcomes.iter().any(|it| !it.is_nan())) else {
            left_out += 1;
            continue;
        };
        outcomes.resize(settings.outcomes.len(), f64::NAN);
        settings.conditions.fidelity.iter().for_each(|&column| inputs[column] = 0.0);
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
    let mut account = format!(
        "{} in {}.",
        counted(sheet.len() - left_out, "result"),
        counted(sources.len(), "source")
    );
    let mut say = |opening: &str, items: String| {
        account.extend((!items.is_empty()).then(|| format!(" {opening}: {items}.")))
    };
    let title = |place: &Place| match place {
        Place::Absent => None,
        Place::Number(at) | Place::Label(at, _) => Some(sheet.titles[*at].clone()),
        Place::Flags(flags) => Some(listed(flags.iter().map(|it| it.2)).replace(", ", "/")),
    };
    let ours = measured
        .iter()
        .map(|it| &it.name)
        .zip(results.iter().map(|at| at.map(|at| sheet.titles[at].clone())));
    let ours =
        Vec::from_iter(ours.chain(columns.iter().map(|it| &it.name).zip(places.iter().map(title))));
    say(
        "Matched",
        listed(ours.iter().filter_map(|(name, title)| {
            title.as_ref().map(|title| {
                if title == *name { title.clone() } else { format!("{name} as {}", quoted(title)) }
            })
        })),
    );
    say(
        "It lacks",
        listed(
            ours.iter()
                .filter(|it| it.1.is_none() && it.0 != crate::config::FIDELITY)
                .map(|it| it.0),
        ),
    );
    say("Labels that we do not have", listed(strangers));
    say("Rescaled to our total", listed(rescale(&mut sources, settings)));
    let apart = columns.iter().enumerate().filter_map(|(at, column)| {
        let (low, high) = ends(sources.values().flatten().map(|result| result.row[at]));
        matches!(column.kind, Kind::Number { min, max, .. } if high < min || low > max)
            .then(|| format!("{} ({} to {})", column.name, rounded(low), rounded(high)))
    });
    say("Wholly outside our range, so check the unit", listed(apart));
    let is_read = |title: &String| {
        ours.iter()
            .any(|it| it.1.iter().flat_map(|it| it.split('/').chain([&**it])).any(|it| it == title))
            || about.by.as_ref() == Some(title)
    };
    say(
        "Columns left out",
        listed(sheet.titles.iter().filter(|title| !title.is_empty() && !is_read(title))),
    );
    say(
        "Rows left out, for want of a result or a number",
        Some(left_out.to_string()).filter(|_| left_out > 0).unwrap_or_default(),
    );
    Ok((sources, account))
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
        sources.values_mut().flatten().for_each(|result| {
            result.row[columns.clone()].iter_mut().for_each(|amount| *amount *= factor)
        });
        rescaled.push(&mixture.name);
    }
    rescaled
}
