//! A Gaussian process as a cluster's model.

use gp_core::{FitSettings, FittedGp, Gp, Prediction, Priors, Role};
use nalgebra::DMatrix;

use crate::kernel_name::Spread;
use crate::model::{Learner, Model, Sample};
use crate::view::View;
use crate::{KernelName, Layout, Result, SurrogateSettings};

/// The likelihood search treats blocks of this many rows as independent.
const BLOCK: usize = 250;

/// Where the search for the log noise variance of standardised results starts.
const LOG_NOISE: f64 = -5.0;

pub(crate) struct GpLearner<'a> {
    pub kernel: KernelName,
    pub settings: &'a SurrogateSettings,
    pub roots: bool,
    pub warm_start: Option<Gp>,
}

impl GpLearner<'_> {
    /// The fitted model, and its log likelihood plus log prior.
    pub fn search(&self, sample: &Sample, tolerance: f64, seed: u64) -> Result<(GpModel, f64)> {
        let view = View::new(sample, self.roots, self.kernel.is_additive());
        let x = view.apply(&sample.x);
        let spread = Spread::of(&x, sample.layout.groups());
        let gp = Gp {
            kernel: self.kernel.start(&spread),
            mean: view.mean(sample.layout.synergy),
            noise_variance: LOG_NOISE.exp(),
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
        Ok((GpModel { fitted: gp.condition(&x, &sample.y)?, view }, height))
    }
}

impl Learner for GpLearner<'_> {
    fn name(&self) -> String {
        format!("{}{}", self.kernel, if self.roots { " on √shares" } else { "" })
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
        self.fitted.expect(self.view.apply(&DMatrix::from_row_slice(1, row.len(), row)).as_slice());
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
        (0..all.len()).map(|index| (name(index), all[index].1)).collect()
    }

    fn duplicate(&self) -> Box<dyn Model> {
        Box::new(self.clone())
    }
}
