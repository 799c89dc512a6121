//! The only recipes that may be proposed: a table's, or a list of candidates.

use diagnostic::wording::counted;
use ga::Recipe;
use indexmap::{IndexMap, IndexSet};
use sheet::{Sheet, Source};

use super::{RecipeColumns, Replayed};
use crate::config::Settings;
use crate::{Code, Diagnostic, Error, Result};

/// By fidelity, the recipes at the standard conditions.
pub type Menu = Vec<Vec<Recipe>>;

/// The rows of a sheet of recipes, at the standard conditions, each with its number in the sheet.
/// `at` has values for columns that the sheet may lack.
pub(crate) fn recipes_in(
    source: Source,
    settings: &Settings,
    at: &[(usize, f64)],
) -> Result<Vec<(u32, Vec<f64>)>> {
    let (space, standard) = (&settings.space, settings.conditions.standard(&settings.space));
    let sheet = Sheet::open(
        source,
        &super::recipes(space.columns(), &settings.objectives).spelled(&settings.spellings),
    )?;
    sheet.refuse_hidden()?;
    let mut defaults = vec![None; space.columns().len()];
    at.iter().chain(&standard).for_each(|&(column, value)| defaults[column] = Some(value));
    let mut recipes = RecipeColumns::find(&sheet, space, space.columns(), defaults).complete()?;
    standard.iter().for_each(|&(column, _)| recipes.columns[column] = None);
    let mut faults = Error::default();
    let rows = sheet
        .rows()
        .filter_map(|row| Some((row.number, faults.check(recipes.read(&row, None))?)))
        .collect();
    faults.into_result().map(|()| rows)
}

/// By fidelity, the recipes that a table has at every value of the sweep.
fn of_table(settings: &Settings, table: &Replayed) -> Menu {
    let (space, conditions) = (&settings.space, &settings.conditions);
    let standard = control::Conditions { standard: conditions.standard(space), sweep: None };
    let mut counts = vec![IndexMap::new(); conditions.fidelities.len()];
    for row in table.recipes().map(|recipe| space.row(recipe)) {
        let fidelity = conditions.fidelity.map_or(0, |at| row[at] as usize);
        *counts[fidelity].entry(space.recipe(&standard.recipe(&row))).or_insert(0) += 1;
    }
    let levels = conditions.sweep.as_ref().map_or(1, |sweep| sweep.1.len());
    let complete = |counts: IndexMap<Option<Recipe>, usize>| {
        Vec::from_iter(counts.into_iter().filter(|it| it.1 == levels).filter_map(|it| it.0))
    };
    counts.into_iter().map(complete).collect()
}

/// The menu, if the campaign has one, and a notice if it leaves candidates out.
pub(crate) fn menu(
    settings: &Settings,
    table: Option<&Replayed>,
) -> Result<(Option<Menu>, Option<Diagnostic>)> {
    let (space, conditions) = (&settings.space, &settings.conditions);
    let mut menu = table.map(|table| of_table(settings, table));
    let Some(path) = &settings.candidates else { return Ok((menu, None)) };
    let rows = recipes_in(settings.home.join(path).as_path().into(), settings, &[])
        .map_err(|error| settings.error_at(&["candidates"], error))?;
    let mut listed =
        IndexSet::<Recipe>::from_iter(rows.iter().filter_map(|(_, row)| space.recipe(row)));
    listed.sort_unstable();
    let illegal = Vec::from_iter(rows.iter().filter(|(_, row)| space.recipe(row).is_none()));
    let why = illegal.first().map(|(number, row)| {
        let violation = space.violations(row).pop().unwrap_or("its amounts are too fine".into());
        format!("row {number}: {violation}")
    });
    if listed.is_empty() {
        let why = why.unwrap_or("there is none".into());
        let message = format!("no row is a recipe that this file allows ({why})");
        return Err(settings.error_at(&["candidates"], message));
    }
    let all = menu.get_or_insert_with(|| {
        vec![Vec::from_iter(listed.iter().cloned()); conditions.fidelities.len()]
    });
    all.iter_mut().for_each(|recipes| recipes.retain(|recipe| listed.contains(recipe)));
    let notice = why.map(|why| {
        let candidates = counted(illegal.len(), "candidate");
        format!("This file does not allow {candidates}, which are left out ({why}).")
    });
    Ok((menu, notice.map(|notice| Code::Outside.says(notice))))
}

/// The same, with the campaign's table read anew.
pub(crate) fn read_menu(settings: &Settings) -> Result<(Option<Menu>, Option<Diagnostic>)> {
    menu(settings, Replayed::read(settings)?.as_ref())
}
