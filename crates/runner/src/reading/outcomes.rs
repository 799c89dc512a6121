//! The result cells of a sheet.

use control::{Goal, Objective, Role};
use sheet::{Row, Sheet, adds_unit, failure, is_number, is_pending, strip_percent};

use crate::{Code, Diagnostic, Result};

/// A new result is hardly more than this many times the largest so far.
const PLAUSIBLE: f64 = 30.0;

/// What one result cell says.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Outcome {
    Blank,
    Number(f64),
    /// With the reason, which may be empty.
    Failed(String),
}

impl Outcome {
    /// NaN unless it is a number.
    pub fn value(&self) -> f64 {
        if let Outcome::Number(value) = self { *value } else { f64::NAN }
    }

    pub fn failure(&self) -> Option<&str> {
        if let Outcome::Failed(reason) = self { Some(reason) } else { None }
    }
}

/// Where a sheet has the objectives.
pub(crate) struct OutcomeColumns<'a> {
    sheet: &'a Sheet,
    objectives: &'a [Objective],
    /// By objective.
    pub columns: Vec<Option<usize>>,
    /// By objective: the largest size among its limits, its target and its results so far.
    scales: Vec<f64>,
    /// How percent signs were read.
    pub notices: Vec<Diagnostic>,
}

impl<'a> OutcomeColumns<'a> {
    /// `earlier` are the outcomes recorded so far.
    pub fn find<'b>(
        sheet: &'a Sheet,
        objectives: &'a [Objective],
        earlier: impl Iterator<Item = &'b [f64]>,
    ) -> Result<Self> {
        let names: Vec<&str> = objectives.iter().map(|objective| objective.name.as_str()).collect();
        let columns: Vec<_> = names.iter().map(|name| sheet.column(name)).collect();
        if columns.iter().all(Option::is_none) {
            return Err(sheet.header_fault(sheet.lacks(&names)));
        }
        // Keeping `Yield (%)` as a note would look as if its results had been recorded.
        let is_misnamed = |name: &str| {
            sheet.column(name).is_none() && sheet.likely(name).is_some_and(|it| adds_unit(it, name))
        };
        if let Some(name) = names.iter().find(|name| is_misnamed(name)) {
            return Err(sheet.header_fault(sheet.lacks(&[name])));
        }
        let mut scales: Vec<f64> = objectives.iter().map(stated_scale).collect();
        for outcomes in earlier {
            for (scale, value) in scales.iter_mut().zip(outcomes) {
                *scale = scale.max(value.abs());
            }
        }
        let mut notices = Vec::new();
        for (scale, &column) in scales.iter_mut().zip(&columns) {
            let Some(column) = column else { continue };
            let in_percent =
                sheet.texts(column).find_map(|text| Some((text, strip_percent(text)?)));
            let Some((text, bare)) = in_percent else { continue };
            let title = &sheet.titles[column];
            notices
                .push(Code::Doubt.says(format!("`{title}` is read in percent: {text} as {bare}")));
            let amounts = sheet.rows().filter_map(|row| sheet.amount(&row, column, |_| true).ok());
            let plain = amounts.filter(|amount| !amount.percent);
            *scale = plain.fold(*scale, |scale, it| scale.max(it.value.abs()));
        }
        Ok(Self { sheet, objectives, columns, scales, notices })
    }

    /// A cell per objective.
    pub fn read(&self, row: &Row) -> Result<Vec<Outcome>> {
        let read = |(objective, column): (usize, &Option<usize>)| match *column {
            Some(column) => self
                .cell(row, column, objective)
                .map_err(|why| self.sheet.fault(row.number, column, why)),
            None => Ok(Outcome::Blank),
        };
        self.columns.iter().enumerate().map(read).collect()
    }

    fn cell(&self, row: &Row, column: usize, objective: usize) -> Result<Outcome, String> {
        let text = row.text(column);
        if text.is_empty() || is_pending(text) {
            return Ok(Outcome::Blank);
        }
        if self.objectives[objective].role == Role::Pass {
            return self.verdict(row, text);
        }
        if let Some(reason) = failure(text) {
            return Ok(Outcome::Failed(reason.to_owned()));
        }
        let (name, scale) = (&self.objectives[objective].name, self.scales[objective]);
        let usual = if name.contains('%') { scale.max(100.0 / PLAUSIBLE) } else { scale };
        let amount = self
            .sheet
            .amount(row, column, |value| value.abs() <= PLAUSIBLE * usual)
            .map_err(|why| match is_number(text) {
                true => why,
                false => format!(
                    "{why}; write a number or `failed`, or leave the cell empty to fill it later"
                ),
            })?;
        let known_as_share = scale > 0.0 && scale <= 1.0 && !name.contains('%');
        if amount.percent && known_as_share && amount.value.abs() > (10.0 * scale).min(1.0) {
            return Err(format!(
                "`{text}` may mean {} or {}, since `{name}` is otherwise no larger than {scale}; \
                 write the column without percent signs",
                amount.value,
                amount.share()
            ));
        }
        if amount.value < 0.0 && matches!(self.objectives[objective].role, Role::ErrorOf(_)) {
            return Err(format!(
                "`{text}` is no standard deviation; write it without the minus sign"
            ));
        }
        Ok(Outcome::Number(amount.value))
    }

    /// What a cell says of a test that is passed or failed.
    fn verdict(&self, row: &Row, text: &str) -> Result<Outcome, String> {
        let has_number = || self.columns.iter().flatten().any(|&it| is_number(row.text(it)));
        match text.to_lowercase().as_str() {
            "yes" | "y" | "pass" | "passed" | "true" | "1" | "1.0" | "1,0" => {
                Ok(Outcome::Number(1.0))
            }
            "no" | "n" | "fail" | "false" | "0" | "0.0" | "0,0" => Ok(Outcome::Number(0.0)),
            // Beside a measured number, it is the test that failed and not the recipe.
            "failed" if has_number() => Ok(Outcome::Number(0.0)),
            _ => failure(text).map(|reason| Outcome::Failed(reason.to_owned())).ok_or_else(|| {
                format!(
                    "{} is no verdict; write yes or no, pass or fail, true or false, or 1 or 0",
                    diagnostic::wording::quoted(text)
                )
            }),
        }
    }
}

fn stated_scale(objective: &Objective) -> f64 {
    let target = if let Some(Goal::Match(target)) = objective.goal { Some(target) } else { None };
    [objective.at_least, objective.at_most, target]
        .into_iter()
        .flatten()
        .map(f64::abs)
        .fold(0.0, f64::max)
}
