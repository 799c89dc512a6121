//! Choosing the scales of results and shares for all clusters at once, by the likelihood of a
//! quick fit to some of the rows.

use gp_core::Gp;
use nalgebra::DVector;
use rayon::prelude::*;

use crate::gp::GpLearner;
use crate::model::Sample;
use crate::{Error, KernelName, Result, SurrogateSettings, Warp};

const ROWS: usize = 200;
const TOLERANCE: f64 = 0.2;
/// The standard deviation of the normal prior on the bend.
const BEND_SD: f64 = 1.0;

pub(crate) struct Pilot {
    pub warp: Warp,
    pub roots: bool,
    /// The pilot's kernel and hyperparameters, if it needed a fit.
    pub found: Option<(KernelName, Gp)>,
}

/// `raw` holds the results in their own units.
pub(crate) fn run(raw: &Sample, settings: &SurrogateSettings, seed: u64) -> Result<Pilot> {
    let may_root = settings.roots && (0..raw.x.ncols()).any(|column| raw.layout.is_share(column));
    if !settings.warp && !may_root || raw.y.min() == raw.y.max() {
        return Ok(Pilot {
            warp: Warp::new(&raw.y, 0.0),
            roots: false,
            found: None,
        });
    }
    let count = raw.y.len().min(ROWS);
    let few = raw.select(
        &(0..count)
            .map(|row| row * raw.y.len() / count)
            .collect::<Vec<_>>(),
    );
    let bends = if settings.warp { -8..=8 } else { 0..=0 };
    let warps: Vec<Warp> = bends
        .map(|half| Warp::new(&raw.y, 0.5 * f64::from(half)))
        .collect();
    let likeliest = |likelihood: &dyn Fn(&DVector<f64>) -> f64| {
        let rate = |warp: &Warp| {
            likelihood(&warp.apply_all(&few.y)) + warp.log_jacobian(&few.y)
                - 0.5 * (warp.bend() / BEND_SD).powi(2)
        };
        warps
            .iter()
            .map(|warp| (*warp, rate(warp)))
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .expect("there are warps")
    };
    // The first guess takes the results as independent.
    let (first, _) = likeliest(&|z| -0.5 * count as f64 * z.variance().max(1e-12).ln());
    let sample = Sample {
        y: first.apply_all(&few.y),
        ..few.clone()
    };

    let plain = SurrogateSettings::default();
    let kernel = plain.kernels_of(0).map_err(Error::Settings)?.remove(0);
    let fit = |roots| {
        let learner = GpLearner {
            kernel: kernel.clone(),
            settings: &plain,
            roots,
            warm_start: None,
        };
        learner
            .search(&sample, TOLERANCE, seed)
            .map(|(model, height)| (model.fitted, height, roots))
    };
    let views = if may_root {
        vec![false, true]
    } else {
        vec![false]
    };
    let fits = views.into_par_iter().map(fit).collect::<Result<Vec<_>>>()?;
    let (fitted, _, roots) = fits
        .into_iter()
        .max_by(|a, b| a.1.total_cmp(&b.1))
        .ok_or(Error::NoModel)?;
    let (warp, _) = likeliest(&|z| fitted.profile_likelihood(z).min(1e9));
    Ok(Pilot {
        warp,
        roots,
        found: Some((kernel, fitted.gp().clone())),
    })
}
