//! Recipes as tables: the batch sheet, and everything that the campaign knows.

use std::collections::BTreeSet;

use diagnostic::wording::{letters, listed};
use ga::Kind;
use indexmap::IndexSet;
use sheet::{Cell, Style, Table};

use crate::campaign::{Campaign, Origin, Record, Status};
use crate::config::Computed;

/// The columns that come before the inputs in an export.
pub(crate) const EXPORT_LEAD: [&str; 3] = ["id", "batch", "status"];
/// The column of an export that says why today's file would not allow a recipe.
pub(crate) const OUTSIDE: &str = "outside the space";
/// The columns of a batch sheet with a recipe's place on the plate, and with a reference's name.
pub(crate) const WELL: &str = "well";
pub(crate) const REFERENCE: &str = "reference";
/// Added to the name of a note that one of the export's own columns has too.
pub(crate) const NOTE_SUFFIX: &str = " (note)";

/// A column, and how a record fills it.
type Field<'a> = (String, Style, Box<dyn Fn(&Record) -> Cell + 'a>);

fn field<'a>(name: &str, style: Style, cell: impl Fn(&Record) -> Cell + 'a) -> Field<'a> {
    (name.to_owned(), style, Box::new(cell))
}

fn table<'r>(fields: &[Field], records: impl Iterator<Item = &'r Record>) -> Table {
    let rows =
        records.map(|record| fields.iter().map(|(.., cell)| cell(record)).collect()).collect();
    Table { rows, ..Table::new(fields.iter().map(|(name, style, _)| (name.clone(), *style))) }
}

/// Every recipe: `id`, `batch`, `status`, inputs, objectives,
/// then `block` and notes if there are any.
pub fn export(campaign: &Campaign) -> Table {
    let (history, records) = (campaign.history(), campaign.history().records());
    let mut fields = vec![
        field(EXPORT_LEAD[0], Style::Plain, |record| history.label_of(record).into()),
        field(EXPORT_LEAD[1], Style::Plain, |record| Cell::Number(record.batch as f64)),
        field(EXPORT_LEAD[2], Style::Plain, |record| record.status().to_string().into()),
    ];
    fields.extend(recipe_fields(campaign, history.columns().len()));
    let from_results = campaign.settings().computed.iter().filter(|it| !it.is_exact);
    fields.extend(from_results.map(|it| computed_field(campaign, it)));
    fields.extend(block_field(records.iter()));
    let why = |record: &Record| {
        if record.outside {
            campaign.violations(&record.row).join("; ").into()
        } else {
            Cell::Empty
        }
    };
    fields.extend(
        records.iter().any(|record| record.outside).then(|| field(OUTSIDE, Style::Plain, why)),
    );
    for note in IndexSet::<_>::from_iter(records.iter().flat_map(|record| record.notes.keys())) {
        let suffix = if fields.iter().any(|it| it.0 == *note) { NOTE_SUFFIX } else { "" };
        fields.push(field(&format!("{note}{suffix}"), Style::Plain, move |record| {
            record.notes.get(note).map_or(Cell::Empty, |it| it.as_str().into())
        }));
    }
    table(&fields, records.iter())
}

/// The batch sheet of all recipes that are still pending.
pub fn export_pending(campaign: &Campaign) -> Table {
    batch_sheet(campaign, &campaign.history().with_status(Status::Pending).collect::<Vec<_>>())
}

/// What the laboratory works from: `id`, `block` and `well` if any, inputs, what is computed from
/// them, a column per objective, and the references' names.
pub fn batch_sheet(campaign: &Campaign, records: &[&Record]) -> Table {
    let (settings, history) = (campaign.settings(), campaign.history());
    // A recipe that was proposed before a column was dropped is still to be made with it.
    let current = settings.space.columns().len();
    let uses_dropped = |record: &&Record| {
        record.row[current..]
            .iter()
            .zip(history.dropped_values())
            .any(|(value, absent)| !value.is_nan() && value != absent)
    };
    let width = if records.iter().any(uses_dropped) { history.columns().len() } else { current };
    let mut fields = vec![field("id", Style::Text, |record| history.label_of(record).into())];
    fields.extend(block_field(records.iter().copied()));
    fields.extend(settings.budget.plate.map(|plate| well_field(campaign, records, plate)));
    fields.extend(recipe_fields(campaign, width));
    if !settings.references.is_empty() && fields.iter().all(|it| it.0 != REFERENCE) {
        fields.push(field(REFERENCE, Style::Text, |record| {
            if let Origin::Reference(name) = &record.origin {
                name.as_str().into()
            } else {
                Cell::Empty
            }
        }));
    }
    let mut sheet = table(&fields, records.iter().copied());
    let batches = IndexSet::<_>::from_iter(records.iter().map(|record| record.batch));
    sheet.title = format!("{}: batch {}", settings.name, listed(batches));
    let unit = |name: &String| {
        let computed = settings.computed.iter().find(|it| it.name == *name);
        settings.units.get(name).or(computed.and_then(|it| it.unit.as_ref())).cloned()
    };
    sheet.units = sheet.columns.iter().map(unit).collect();
    let total = |name: &String| {
        let quantity = settings.computed.iter().find(|it| it.name == *name && it.unit.is_some())?;
        // A recipe of a sweep is made once.
        let made = records.iter().filter(|it| it.head.is_none());
        let amounts = made.filter_map(|it| quantity.shown(&settings.space, &it.row));
        // Ten digits drop the rounding error of the sum.
        format!("{:.9e}", amounts.sum::<f64>()).parse().ok()
    };
    sheet.totals = sheet.columns.iter().map(total).collect();
    sheet
}

/// Wells such as `B7`, filled row by row in each batch. The rows of one sweep share a well.
fn well_field<'a>(
    campaign: &Campaign,
    records: &[&Record],
    (rows, columns): (usize, usize),
) -> Field<'a> {
    let all = campaign.history().records().iter().chain(records.iter().copied());
    let proposed = all.filter(|it| it.origin != Origin::Imported && it.head.is_none());
    let wells = Vec::from_iter(BTreeSet::from_iter(proposed.map(|it| (it.batch, it.id))));
    field(WELL, Style::Text, move |record| {
        let before = |id| wells.partition_point(|it| *it < (record.batch, id));
        let place = before(record.head.unwrap_or(record.id)) - before(0);
        let well = format!("{}{}", letters(place / columns % rows), place % columns + 1);
        match place / (rows * columns) {
            0 => well.into(),
            full_plates => format!("{well} (plate {})", full_plates + 1).into(),
        }
    })
}

/// The first `width` inputs, what is computed from them, then the objectives.
fn recipe_fields(campaign: &Campaign, width: usize) -> impl Iterator<Item = Field<'_>> {
    let (settings, space) = (campaign.settings(), &campaign.settings().space);
    let inputs =
        campaign.history().columns()[..width].iter().enumerate().map(move |(at, column)| {
            let is_observed = settings.conditions.observed.contains(&at);
            let style = match column.kind {
                _ if is_observed => Style::Result,
                Kind::Label { .. } => Style::Text,
                _ if at < space.columns().len() => Style::Amount { decimals: space.decimals(at) },
                _ => Style::Plain,
            };
            field(&column.name, style, move |record| {
                match is_observed && record.is_assumed && record.status() == Status::Pending {
                    true => Cell::Empty,
                    false => crate::reading::cell(column, record.row[at]),
                }
            })
        });
    let results =
        settings.objectives.iter().enumerate().map(|(at, it)| {
            field(&it.name, Style::Result, move |record| record.outcomes[at].into())
        });
    let from_inputs = settings.computed.iter().filter(|it| it.is_exact);
    inputs.chain(from_inputs.map(|it| computed_field(campaign, it))).chain(results)
}

fn computed_field<'a>(campaign: &'a Campaign, quantity: &'a Computed) -> Field<'a> {
    let space = &campaign.settings().space;
    field(&quantity.name, Style::Amount { decimals: quantity.decimals }, move |record| {
        let row = [&record.row[..space.columns().len()], &record.outcomes].concat();
        quantity.shown(space, &row).map_or(Cell::Empty, Cell::Number)
    })
}

fn block_field<'r, 'a>(mut records: impl Iterator<Item = &'r Record>) -> Option<Field<'a>> {
    let cell =
        |record: &Record| record.block.map_or(Cell::Empty, |block| Cell::Number(block as f64));
    records.any(|record| record.block.is_some()).then(|| field("block", Style::Plain, cell))
}
