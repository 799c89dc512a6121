//! A sheet of finished measurements, for the oracle that replays them.

use std::path::Path;

use sheet::Sheet;

use super::{Outcome, OutcomeColumns, RecipeColumns};
use crate::{Error, Result};
use control::{Objective, Observation};

/// Every row that has a result. A label that `space` does not know gives an index past its choices.
pub fn read_measured(
    path: &Path,
    space: &ga::Space,
    objectives: &[Objective],
) -> Result<Vec<Observation>> {
    let sheet = Sheet::open(path.into(), &super::results(objectives, &[], space.columns()))?;
    sheet.refuse_hidden()?;
    let outcomes = OutcomeColumns::find(&sheet, objectives, std::iter::empty())?;
    // A campaign may search only some of a table's labels.
    let mut inputs = space.columns().to_vec();
    for input in &mut inputs {
        if let (ga::Kind::Label { choices }, Some(column)) =
            (&mut input.kind, sheet.column(&input.name))
        {
            let mut known: rustc_hash::FxHashSet<String> =
                choices.iter().map(|it| sheet::appearance(it)).collect();
            let others = sheet
                .texts(column)
                .filter(|text| !text.is_empty() && known.insert(sheet::appearance(text)));
            choices.extend(others.map(str::to_owned));
        }
    }
    let recipes = RecipeColumns::find(&sheet, space, &inputs, Vec::new()).complete()?;

    let (mut observations, mut faults) = (Vec::new(), Error::default());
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
                ..Observation::default()
            });
        }
    }
    faults.into_result().map(|()| observations)
}
