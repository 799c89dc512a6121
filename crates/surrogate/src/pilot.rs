//! Choosing the scales of shares and results for all clusters at once, from a quick fit to some
//! of the rows.
//!
//! The likelihood chooses the scale of shares. The bend of the results is chosen by the
//! leave-one-out error in their own units, because the likelihood can be won cheaply by stretching
//! a pile of equal results, such as yields of 0.

use gp_core::{FittedGp, Gp};
use nalgebra::DVector;
use rayon::prelude::*;

use crate::gp::GpLearner;
use crate::model::Sample;
use crate::{Error, KernelName, Result, SurrogateSettings, Warp};

const ROWS: usize = 200;
const TOLERANCE: f64 = 0.2;
/// The standard deviation of the normal prior on the bend.
const BEND_SD: f64 = 2.0;

pub(crate) struct Pilot {
    pub warp: Warp,
    pub roots: bool,
    /// The pilot's kernel and hyperparameters, if it needed a fit.
    pub found: Option<(KernelName, Gp)>,
}

/// `raw` holds the results in their own units.
pub(crate) fn run(raw: &Sample, settings: &SurrogateSettings, seed: u64) -> Result<Pilot> {
    let may_root = settings.roots && (0..raw.x.ncols()).any(|column| raw.layout.is_share(column));
    let straight = Warp::new(&raw.y, 0.0);
    if !settings.warp && !may_root || raw.y.min() == raw.y.max() {
        return Ok(Pilot { warp: straight, roots: false, found: None });
    }
    let count = raw.y.len().min(ROWS);
    let rows: Vec<usize> = (0..count).map(|row| row * raw.y.len() / count).collect();
    let few = raw.select(&rows);
    let sample = Sample { y: straight.apply_all(&few.y), ..few.clone() };

    let plain = SurrogateSettings::default();
    let kernel = plain.kernels_of(0).map_err(Error::Settings)?.remove(0);
    let fit = |&roots: &bool| {
        let learner =
            GpLearner { kernel: kernel.clone(), settings: &plain, roots, warm_start: None };
        let (model, height) = learner.search(&sample, TOLERANCE, seed)?;
        Ok((model.fitted, height, roots))
    };
    let views: &[bool] = if may_root { &[false, true] } else { &[false] };
    let fits = views.par_iter().map(fit).collect::<Result<Vec<_>>>()?;
    let (fitted, _, roots) =
        fits.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).ok_or(Error::NoModel)?;

    let bends = if settings.warp { -8..=8 } else { 0..=0 };
    let warps = bends.map(|half| Warp::new(&raw.y, 0.5 * f64::from(half)));
    let best = warps
        .map(|warp| (warp, penalty(&warp, &fitted, &few.y)))
        .min_by(|a, b| a.1.total_cmp(&b.1));
    Ok(Pilot {
        warp: best.map_or(straight, |best| best.0),
        roots,
        found: Some((kernel, fitted.gp().clone())),
    })
}

/// n ln(leave-one-out squared error) + (bend/sd)²: a deviance, if those errors are normal.
fn penalty(warp: &Warp, fitted: &FittedGp, y: &DVector<f64>) -> f64 {
    let held_out = fitted.leave_one_out(&warp.apply_all(y));
    let means = held_out
        .mean
        .zip_map(&held_out.variance, |mean, variance| warp.undo_normal(mean, variance).0);
    let error = (means - y).norm_squared().max(f64::MIN_POSITIVE);
    y.len() as f64 * error.ln() + (warp.bend() / BEND_SD).powi(2)
}
