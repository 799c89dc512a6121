//! A Gaussian process as a cluster's model.

use gp_core::{FitSettings, FittedGp, Gp, Mean, Prediction, Priors, Role};
use nalgebra::{DMatrix, DVector};

use crate::kernel_name::Spread;
use crate::model::{Learner, Model, Sample};
use crate::{KernelName, Layout, Result, SurrogateSettings};

/// The likelihood search treats blocks of this many rows as independent.
const BLOCK: usize = 250;

/// How a kernel sees the columns.
#[derive(Clone, Debug)]
struct View {
    /// Columns whose square root is taken: a trace of a component often does much of what more does.
    roots: Vec<usize>,
    centre: DVector<f64>,
}

impl View {
    fn new(sample: &Sample, roots: bool) -> Self {
        let shares =
            (0..sample.x.ncols()).filter(|&column| roots && sample.layout.is_share(column));
        let raw = Self {
            roots: shares.collect(),
            centre: DVector::zeros(sample.x.ncols()),
        };
        Self {
            centre: raw.apply(&sample.x).row_mean_tr(),
            ..raw
        }
    }

    fn apply(&self, x: &DMatrix<f64>) -> DMatrix<f64> {
        let mut seen = x.clone();
        for &column in &self.roots {
            seen.column_mut(column)
                .apply(|share| *share = share.max(0.0).sqrt());
        }
        for (mut column, centre) in seen.column_iter_mut().zip(&self.centre) {
            column.add_scalar_mut(-centre);
        }
        seen
    }
}

pub(crate) struct GpLearner<'a> {
    pub kernel: KernelName,
    pub settings: &'a SurrogateSettings,
    pub roots: bool,
    pub warm_start: Option<Gp>,
}

impl GpLearner<'_> {
    /// The fitted model, and its log likelihood plus log prior.
    pub fn search(&self, sample: &Sample, tolerance: f64, seed: u64) -> Result<(GpModel, f64)> {
        let view = View::new(sample, self.roots);
        let x = view.apply(&sample.x);
        let distance =
            Some((2.0 * x.norm_squared() / x.nrows() as f64).sqrt()).filter(|&d| d > 1e-6);
        let spread = Spread {
            groups: sample.layout.groups(),
            distance: distance.unwrap_or(1.0),
        };
        let gp = Gp {
            kernel: self.kernel.start(&spread),
            mean: Mean::Fitted,
            noise_variance: (-4.0_f64).exp(),
        };
        let search = FitSettings {
            starts: self.settings.starts,
            iterations: 60,
            tolerance,
            priors: self.settings.priors.then(Priors::default),
            block: Some(BLOCK),
            warm_start: self.warm_start.clone(),
            seed,
        };
        let (gp, height) = gp.tune(&x, &sample.y, &search)?;
        Ok((
            GpModel {
                fitted: gp.condition(&x, &sample.y)?,
                view,
            },
            height,
        ))
    }
}

impl Learner for GpLearner<'_> {
    fn name(&self) -> String {
        format!(
            "{}{}",
            self.kernel,
            if self.roots { " on √shares" } else { "" }
        )
    }

    fn fit(&self, sample: &Sample, seed: u64) -> Result<Box<dyn Model>> {
        Ok(Box::new(self.search(sample, 0.02, seed)?.0))
    }
}

#[derive(Clone)]
pub(crate) struct GpModel {
    pub fitted: FittedGp,
    view: View,
}

impl Model for GpModel {
    fn predict(&self, x: &DMatrix<f64>) -> Prediction {
        self.fitted.predict(&self.view.apply(x))
    }

    fn noise_variance(&self) -> f64 {
        self.fitted.gp().noise_variance
    }

    fn expect(&mut self, row: &[f64]) {
        self.fitted.expect(
            self.view
                .apply(&DMatrix::from_row_slice(1, row.len(), row))
                .as_slice(),
        );
    }

    fn cross_validate(&self, folds: &[usize]) -> Option<Prediction> {
        self.fitted.cross_validate(folds).ok()
    }

    fn hyperparameters(&self, layout: &Layout) -> Vec<(String, f64)> {
        let all = self.fitted.gp().hyperparameters();
        let name = |index: usize| match all[index].0 {
            Role::Length(0) if all[index + 1].0 != Role::Length(1) => "length".into(),
            Role::Length(group) => format!("length of {}", layout.name(group)),
            Role::Variance => "variance".into(),
            Role::Offset => "offset".into(),
            Role::Period => "period".into(),
            Role::Noise => "noise variance".into(),
        };
        (0..all.len())
            .map(|index| (name(index), all[index].1))
            .collect()
    }

    fn duplicate(&self) -> Box<dyn Model> {
        Box::new(self.clone())
    }
}
