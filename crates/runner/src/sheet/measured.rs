//! A sheet of finished measurements, for the oracle that replays them.

use std::path::Path;

use super::{Expected, Faults, Outcome, OutcomeColumns, RecipeColumns, Sheet};
use crate::Result;
use crate::control::{Objective, Observation};

/// Every row that has a result. A label that `space` does not know gives an index past its choices.
pub fn read_measured(
    path: &Path,
    space: &ga::Space,
    objectives: &[Objective],
) -> Result<Vec<Observation>> {
    let sheet = Sheet::open(path.into(), &Expected::results(objectives, &[], space.columns()))?;
    sheet.refuse_hidden()?;
    let outcomes = OutcomeColumns::find(&sheet, objectives, std::iter::empty())?;
    // A campaign may search only some of a table's labels.
    let mut inputs = space.columns().to_vec();
    for input in &mut inputs {
        if let (ga::Kind::Label { choices }, Some(column)) =
            (&mut input.kind, sheet.column(&input.name))
        {
            let mut known: rustc_hash::FxHashSet<String> =
                choices.iter().map(|it| super::label::appearance(it)).collect();
            let others = sheet
                .texts(column)
                .filter(|text| !text.is_empty() && known.insert(super::label::appearance(text)));
            choices.extend(others.map(str::to_owned));
        }
    }
    let recipes = RecipeColumns::find(&sheet, space, &inputs, Vec::new()).complete()?;

    let (mut observations, mut faults) = (Vec::new(), Faults::default());
    for row in sheet.rows() {
        let cells = faults.check(outcomes.read(&row)).unwrap_or_default();
        if cells.iter().any(|cell| *cell != Outcome::Blank)
            && let Some(row) = faults.check(recipes.read(&row, None))
        {
            let failed = cells.iter().any(|cell| cell.failure().is_some());
            observations.push(Observation {
                row,
                outcomes: cells.iter().map(Outcome::value).collect(),
                failed,
                batch: 0,
                outside: false,
            });
        }
    }
    faults.into_result().map(|()| observations)
}

/// A checksum of each row, whatever the order of rows and columns and the spelling of numbers.
pub(crate) fn row_checksums(path: &Path, expected: &Expected) -> Result<Vec<u32>> {
    let sheet = Sheet::open(path.into(), expected)?;
    let titles: Vec<u32> =
        sheet.titles.iter().map(|title| crc32fast::hash(super::fold(title).as_bytes())).collect();
    let of_row = |row: super::Row| {
        let of_cell = |(column, text): (usize, &str)| {
            let mut sum = crc32fast::Hasher::new_with_initial(titles[column]);
            match sheet.amount(&row, column, |_| true) {
                Ok(amount) => sum.update(&amount.value.to_le_bytes()),
                Err(_) => sum.update(text.as_bytes()),
            }
            sum.finalize()
        };
        let mut cells: Vec<_> = row.filled().map(of_cell).map(u32::to_le_bytes).collect();
        cells.sort_unstable();
        crc32fast::hash(cells.as_flattened())
    };
    let mut sums: Vec<u32> = sheet.rows().map(of_row).collect();
    sums.sort_unstable();
    Ok(sums)
}
