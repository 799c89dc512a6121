//! A Gaussian process as a cluster's model.

use gp_core::{
    Dot, FitSettings, FittedGp, Gp, Hyper, Kernel, Mean, Prediction, Priors, Role, Scales,
};
use nalgebra::{DMatrix, DVector};

use crate::kernel_name::Spread;
use crate::model::{Learner, Model, Sample};
use crate::view::View;
use crate::{KernelName, Layout, Prior, Result, SurrogateSettings};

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

impl<'a> GpLearner<'a> {
    /// The default kernel, by which scales and drift are chosen whatever models compete afterwards.
    pub fn standard(settings: &'a SurrogateSettings, roots: bool) -> Self {
        let kernel = crate::settings::DEFAULT_KERNEL.parse().expect("it is in the table");
        Self { kernel, settings, roots, warm_start: None }
    }

    /// The fitted model, and its log posterior. Each of the `effects` is a set of columns with a
    /// random slope each. They act on the measurements only, as their own noise does.
    pub fn search(
        &self,
        sample: &Sample,
        effects: &[DMatrix<f64>],
        tolerance: f64,
        seed: u64,
    ) -> Result<(GpModel, f64)> {
        let view = View::new(sample, self.roots, self.kernel.is_additive());
        let seen = view.apply(&sample.x);
        let kernel = self.starting_kernel(&seen, &view, sample.layout);
        let (x, kernel) = with_effects(seen, kernel, effects, &sample.noise);
        let (noise_variance, priors) = self.noise_and_priors(&sample.layout.prior);
        let mut slopes = view.slopes(sample.layout);
        slopes.resize(x.ncols(), 0.0);
        let gp = Gp { kernel, mean: Mean::Sloped(slopes.into()), noise_variance };
        let search = FitSettings {
            starts: self.settings.starts,
            iterations: 60,
            tolerance,
            priors: self.settings.priors.then_some(priors),
            block: Some(BLOCK),
            warm_start: self.warm_start.clone(),
            seed,
        };
        let (gp, log_posterior) = gp.tune(&x, &sample.y, &search)?;
        let fitted = gp.condition(&x, &sample.y)?;
        Ok((GpModel { fitted, view, width: x.ncols() }, log_posterior))
    }

    /// The named kernel on the inputs, plus random slopes along the prior means that follow them.
    fn starting_kernel(&self, seen: &DMatrix<f64>, view: &View, layout: &Layout) -> Kernel {
        let own = seen.ncols() - layout.priors.len();
        let spread =
            Spread::of(&seen.columns(0, own).into(), view, layout, self.kernel.is_additive());
        let kernel = self.kernel.start(&spread);
        if layout.priors.is_empty() {
            kernel
        } else {
            kernel.on(0..own) + random_slopes().on(own..seen.ncols())
        }
    }

    /// The noise variance to start from, and the priors. `prior` holds for additive kernels only.
    fn noise_and_priors(&self, prior: &Prior) -> (f64, Priors) {
        if !self.kernel.is_additive() {
            return (LOG_NOISE.exp(), Priors::default());
        }
        let priors = Priors {
            common_length: prior.common_sd,
            own_length: prior.own_sd,
            noise: prior.noise_sd,
            other: prior.variance_sd,
        };
        (prior.noise_variance, priors)
    }
}

fn random_slopes() -> Kernel {
    Kernel::Dot(Dot {
        degree: 1,
        scales: Scales::none(),
        offset: Hyper::Fixed(0.0),
        variance: Hyper::Free(1.0),
    })
}

/// Appends the effects' columns, then the rows' own noise if any has some, each with its kernel.
fn with_effects(
    mut x: DMatrix<f64>,
    mut kernel: Kernel,
    effects: &[DMatrix<f64>],
    noise: &DVector<f64>,
) -> (DMatrix<f64>, Kernel) {
    let noise = DMatrix::from_column_slice(x.nrows(), 1, noise.as_slice());
    let mut parts = Vec::from_iter(effects.iter().map(|columns| (columns, random_slopes())));
    parts.extend((noise.max() > 0.0).then_some((&noise, Kernel::KnownNoise)));
    if !parts.is_empty() {
        kernel = kernel.on(0..x.ncols());
    }
    for (columns, part) in parts {
        let start = x.ncols();
        x.resize_horizontally_mut(start + columns.ncols(), 0.0);
        x.columns_range_mut(start..).copy_from(columns);
        kernel = kernel + part.on(start..x.ncols());
    }
    (x, kernel)
}

impl Learner for GpLearner<'_> {
    fn name(&self) -> String {
        format!("{}{}", self.kernel, if self.roots { " on √shares" } else { "" })
    }

    fn fit(&self, sample: &Sample, seed: u64) -> Result<Box<dyn Model>> {
        Ok(Box::new(self.search(sample, &[], 0.02, seed)?.0))
    }
}

#[derive(Clone)]
pub(crate) struct GpModel {
    pub fitted: FittedGp,
    view: View,
    /// The columns of the process: those seen, then those of effects and of noise.
    width: usize,
}

impl GpModel {
    fn seen(&self, x: &DMatrix<f64>) -> DMatrix<f64> {
        let seen = self.view.apply(x);
        if seen.ncols() == self.width { seen } else { seen.resize_horizontally(self.width, 0.0) }
    }

    /// The slope along each of the first `count` columns of the effects.
    pub fn effects(&self, sample: &Sample, count: usize) -> Vec<f64> {
        let x = sample.x.select_rows(&vec![0; count + 1]);
        let (start, mut probes) = (self.view.apply(&x).ncols(), self.seen(&x));
        (0..count).for_each(|effect| probes[(effect + 1, start + effect)] = 1.0);
        let means = self.fitted.predict(&probes).mean;
        means.iter().skip(1).map(|mean| mean - means[0]).collect()
    }
}

impl Model for GpModel {
    fn predict(&self, x: &DMatrix<f64>) -> Prediction {
        self.fitted.predict(&self.seen(x))
    }

    fn mean(&self, x: &DMatrix<f64>) -> DVector<f64> {
        self.fitted.mean(&self.seen(x))
    }

    fn covariance(&self, x: &DMatrix<f64>) -> DMatrix<f64> {
        self.fitted.posterior(&self.seen(x)).covariance
    }

    fn noise_variance(&self) -> f64 {
        self.fitted.gp().noise_variance
    }

    fn condition_on_pending(&mut self, row: &[f64]) {
        self.fitted.condition_on_pending(
            self.seen(&DMatrix::from_row_slice(1, row.len(), row)).as_slice(),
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
        (0..all.len()).map(|index| (name(index), all[index].1)).collect()
    }

    fn duplicate(&self) -> Box<dyn Model> {
        Box::new(self.clone())
    }
}
