//! A sheet of numbers that describe choices or components: a row for each, a column per property.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::grid::Row;
use super::header::Expected;
use super::label::appearance;
use super::number::is_number;
use super::read::{Sheet, fault_in};
use diagnostic::wording::listed;
use diagnostic::{Error, Result};

/// The numbers for each of `names`.
/// Other rows, and columns of text or without a title, are passed over.
pub fn read_descriptors(path: &Path, names: &[String]) -> Result<Vec<Vec<f64>>> {
    let sheet = Sheet::open(path.into(), &Expected::new(&[], &[], names.to_vec()))?;
    let (key, rows) = rows_of(&sheet, names)?;
    let is_property = |&column: &usize| {
        column != key
            && !sheet.titles[column].is_empty()
            && rows.iter().any(|row| is_number(row.text(column)))
    };
    let properties: Vec<usize> = (0..sheet.titles.len()).filter(is_property).collect();
    if properties.is_empty() {
        return Err(sheet.header_fault("there is no column of numbers; add one for each property"));
    }
    let mut faults = Error::default();
    let mut number = |row: &Row, column| {
        let amount = match row.text(column) {
            "" => Err("the cell is empty; fill it in or delete the column".to_owned()),
            _ => sheet.amount(row, column, |_| true),
        };
        faults
            .check(amount.map_err(|why| sheet.fault(row.number, column, why)))
            .map_or(f64::NAN, |amount| amount.value)
    };
    let values = rows
        .iter()
        .map(|row| properties.iter().map(|&column| number(row, column)).collect())
        .collect();
    faults.into_result().map(|()| values)
}

/// The column that has most of `names`, and the one row of each name.
fn rows_of<'a>(sheet: &'a Sheet, names: &[String]) -> Result<(usize, Vec<Row<'a>>)> {
    let wanted: FxHashMap<String, usize> =
        names.iter().map(|name| appearance(name)).zip(0..).collect();
    let named = |column: &usize| {
        sheet.texts(*column).filter(|text| wanted.contains_key(&appearance(text))).count()
    };
    let key = (0..sheet.titles.len()).rev().max_by_key(named).unwrap_or_default();

    let mut rows: Vec<Option<Row>> = names.iter().map(|_| None).collect();
    for row in sheet.rows() {
        let Some(&name) = wanted.get(&appearance(row.text(key))) else {
            continue;
        };
        if let Some(first) = &rows[name] {
            let message =
                format!("`{}` is also in row {}; keep one of them", names[name], first.number);
            return Err(sheet.fault(row.number, key, message));
        }
        rows[name] = Some(row);
    }
    if rows.iter().any(Option::is_none) {
        let absent = names.iter().zip(&rows).filter(|(_, row)| row.is_none());
        let absent = listed(absent.map(|(name, _)| format!("`{name}`")));
        let message = format!("there is no row for {absent}; add one for each");
        return Err(fault_in(&sheet.name, message));
    }
    Ok((key, rows.into_iter().flatten().collect()))
}
