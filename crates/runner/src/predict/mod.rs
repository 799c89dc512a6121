//! `predict`: the model's mean and standard deviation beside each row of a sheet.

mod chunks;

use std::path::Path;

use crate::campaign::Campaign;
use crate::tell::recipe_columns;
use crate::{Diagnostic, Result};
use chunks::Prediction;
use sheet::{self, Draft, Format, Lines, Overwrite, Sheet, Source, Table, fold};

/// A sheet with predictions.
#[derive(Clone, Debug)]
pub struct Predicted {
    /// The sheet's columns, then `<objective>_mean` and `<objective>_sd`;
    /// rows that went to a text file are not kept.
    pub table: Table,
    /// How many rows were predicted.
    pub rows: usize,
    /// What was passed over, and what the predictions cannot be trusted for.
    pub notices: Vec<Diagnostic>,
}

/// Fits the model and predicts each row of a sheet, in its order.
/// The sd is that of one new measurement.
pub fn predict<'a>(campaign: &Campaign, source: impl Into<Source<'a>>) -> Result<Predicted> {
    let sheet = open_recipes(campaign, source.into())?;
    Prediction::new(campaign, &sheet)?.table()
}

/// As [`predict()`], without the sheet's own columns.
pub fn forecasts<'a>(campaign: &Campaign, source: impl Into<Source<'a>>) -> Result<Predicted> {
    let sheet = open_recipes(campaign, source.into())?;
    Prediction::new(campaign, &sheet)?.without_copies().table()
}

/// As [`predict()`], into a file.
/// Earlier predictions are replaced in any case, if no result is lost with them.
pub fn predict_to_file<'a>(
    campaign: &Campaign,
    source: impl Into<Source<'a>>,
    path: &Path,
    overwrite: Overwrite,
) -> Result<Predicted> {
    crate::campaign::protect(campaign.settings(), path)?;
    let format = Format::of(path)?;
    let sheet = open_recipes(campaign, source.into())?;
    let may_replace = overwrite == Overwrite::Force
        || (path.is_file() && holds_only_predictions(campaign, path, &sheet));
    let overwrite = Overwrite::forced(may_replace);
    let mut draft = Draft::new(path, overwrite)?;
    let prediction = Prediction::new(campaign, &sheet)?;
    let Format::Separated(separator) = format else {
        let predicted = prediction.table()?;
        return sheet::write(&predicted.table, path, overwrite).map(|()| predicted);
    };
    let (header, mut lines) = (prediction.header(), Lines::new(separator));
    lines.header(&header.columns);
    draft.append(sheet::byte_order_mark(sheet.is_ascii() && header.is_ascii()))?;
    draft.append(&lines.into_bytes())?;
    let predicted =
        prediction.run(|chunk| prediction.text(chunk, separator), |text| draft.append(&text))?;
    draft.place().map(|()| predicted)
}

fn open_recipes(campaign: &Campaign, source: Source) -> Result<Sheet> {
    let expected =
        crate::reading::recipes(campaign.history().columns(), &campaign.settings().objectives);
    Sheet::open(source, &expected.spelled(&campaign.settings().spellings))
}

/// `<objective>_mean` and `<objective>_sd` for each objective.
fn forecast_names(campaign: &Campaign) -> Vec<String> {
    let names = campaign.settings().outcomes.iter().map(|objective| &objective.name);
    names.flat_map(|name| [format!("{name}_mean"), format!("{name}_sd")]).collect()
}

/// Whether a file ends in our columns, and has no other column and no result that `new` lacks.
fn holds_only_predictions(campaign: &Campaign, path: &Path, new: &Sheet) -> bool {
    let Ok(old) = open_recipes(campaign, path.into()) else {
        return false;
    };
    let results = |sheet: &Sheet, name| -> Vec<String> {
        let texts = sheet.column(name).into_iter().flat_map(|column| sheet.texts(column));
        texts.filter(|text| !text.is_empty()).map(str::to_owned).collect()
    };
    let mut kept = campaign
        .settings()
        .objectives
        .iter()
        .map(|it| (results(&old, &it.name), results(new, &it.name)));
    let (added, inputs) = (forecast_names(campaign), recipe_columns(campaign, &old, false).columns);
    let comes_again = |column: usize| {
        let title = &old.titles[column];
        inputs.contains(&Some(column))
            || added.contains(title)
            || new.used_columns().any(|at| fold(&new.titles[at]) == fold(title))
            || old.texts(column).all(str::is_empty)
    };
    old.titles.ends_with(&added)
        && old.used_columns().all(comes_again)
        && old.notices.is_empty()
        && kept.all(|(old, new)| old.is_empty() || old == new)
}
