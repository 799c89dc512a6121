//! Test functions, as pure functions of a row.

mod catalyst;
mod hartmann;
mod valero;

use ga::{Column, Kind};

use self::catalyst::Catalyst;
use super::Builtin;
use crate::{Error, Result};

/// A builtin function, bound to the columns of a space.
#[derive(Clone, Debug)]
pub struct Response(Function);

#[derive(Clone, Debug)]
enum Function {
    Formula(fn(&[f64]) -> f64),
    Catalysts(Vec<Catalyst>),
}

impl Builtin {
    /// Binds the function to a space with this many objectives, or says why they do not fit.
    pub fn response(self, columns: &[Column], objectives: usize) -> Result<Response> {
        let (formula, inputs): (fn(&[f64]) -> f64, _) = match self {
            Self::Valero => (valero::value, valero::INPUTS),
            Self::Hartmann6 => (hartmann::value, hartmann::INPUTS),
            Self::Catalyst => {
                let catalysts = (0..objectives).map(|objective| Catalyst::new(columns, objective));
                return Ok(Response(Function::Catalysts(catalysts.collect())));
            }
        };
        let is_number =
            |column: &Column| !column.conditional && !matches!(column.kind, Kind::Label { .. });
        if columns.len() != inputs || !columns.iter().all(is_number) || objectives != 1 {
            return Err(Error::input(format!(
                "the builtin `{self}` needs one objective and exactly {inputs} numeric variables \
                 or components, none with `when`; `builtin = \"catalyst\"` fits any campaign"
            )));
        }
        Ok(Response(Function::Formula(formula)))
    }
}

impl Response {
    /// The value of each objective for a row that has its fidelity in `column`. A screen reads a
    /// fifth too low, with a ripple of a tenth.
    pub(super) fn at_fidelity(&self, row: &[f64], column: Option<usize>) -> Vec<f64> {
        let mut row = row.to_vec();
        let fidelity = column.map_or(0.0, |at| row.remove(at));
        let values = self.evaluate(&row);
        if fidelity == 0.0 {
            return values;
        }
        let cells = row.iter().zip(1..).filter(|(value, _)| !value.is_nan());
        let phase: f64 = cells.map(|(value, at)| f64::from(at) * value.abs().ln_1p()).sum();
        let ripple = (7.0 * fidelity + phase * 5.0).sin();
        values.into_iter().map(|value| value * 0.8 * (1.0 + 0.1 * ripple)).collect()
    }

    /// The value of each objective.
    pub fn evaluate(&self, row: &[f64]) -> Vec<f64> {
        match &self.0 {
            Function::Formula(formula) => vec![formula(row)],
            Function::Catalysts(catalysts) => {
                catalysts.iter().map(|each| each.value(row)).collect()
            }
        }
    }
}
