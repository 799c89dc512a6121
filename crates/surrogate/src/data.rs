//! What a fit is given: the measurements, and what is to be made of them.

use nalgebra::{DMatrix, DVector};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::{Error, Layout, Result, SurrogateSettings};

/// Measurements of one outcome. Each row's prior mean is among its columns: see
/// [`Layout::push_prior`].
#[derive(Clone, Debug)]
pub struct Data {
    /// What the columns of `x` mean.
    pub layout: Layout,
    /// A row for each measurement.
    pub x: DMatrix<f64>,
    /// The results, in their own units.
    pub y: DVector<f64>,
    /// By row, what else is known of the measurement.
    pub circumstances: Vec<Circumstances>,
}

/// How one result was measured.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Circumstances {
    /// A variance of its own, in the results' units, on top of the noise that all share.
    pub noise_variance: f64,
    /// Its block's place in time. Readings may drift from block to block.
    pub block: usize,
    /// Results of one source are held out together in cross-validation.
    pub source: Option<usize>,
}

impl Data {
    /// Results of which nothing else is known.
    pub fn new(layout: Layout, x: DMatrix<f64>, y: DVector<f64>) -> Self {
        Self { circumstances: vec![Circumstances::default(); y.len()], layout, x, y }
    }

    /// Refuses data that are empty, not finite, or of another shape than the layout says.
    pub(crate) fn check(&self) -> Result<()> {
        let Self { layout, x, y, circumstances } = self;
        let noise = circumstances.iter().map(|about| &about.noise_variance);
        let is_sound = !x.is_empty()
            && x.shape() == (y.len(), layout.width())
            && circumstances.len() == y.len()
            && x.as_slice().iter().chain(y.as_slice()).chain(noise).all(|value| value.is_finite())
            && (y.max() - y.min()).is_finite();
        if is_sound { Ok(()) } else { Err(Error::Data) }
    }
}

/// Whether numbers are compared by differences or by ratios.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Scale {
    /// By differences.
    Linear,
    /// By ratios.
    #[serde(alias = "logarithmic", alias = "log10")]
    Log,
}

/// All that decides what is fitted to one outcome.
#[derive(Clone, Debug, Default)]
pub struct Specification {
    /// The models that compete, and how they are fitted.
    pub settings: SurrogateSettings,
    /// `None` lets the likelihood choose.
    pub scale: Option<Scale>,
    /// The least and the largest value that the outcome can have.
    pub range: Option<(f64, f64)>,
}
