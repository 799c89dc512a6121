//! Choosing the scales of shares and results for all clusters at once, from quick fits to some rows.
//!
//! The likelihood chooses the scale of shares, and whether results that span decades are taken by
//! their logarithm. The strength of the warp is chosen by the leave-one-out error, because the
//! likelihood can be won cheaply by stretching a pile of equal results, such as yields of 0.

use gp_core::{FittedGp, Gp};
use nalgebra::DVector;
use rayon::prelude::*;

use crate::gp::GpLearner;
use crate::model::Sample;
use crate::warp::Logarithm;
use crate::{Data, Error, KernelName, Result, Scale, Specification, SurrogateSettings, Warp};

const ROWS: usize = 200;
pub(crate) const TOLERANCE: f64 = 0.2;
/// Results whose ends differ by less than this factor are not tried by their logarithm: with a
/// warp to serve them, and without.
const DECADES: [f64; 2] = [300.0, 5.0];

pub(crate) struct Pilot {
    pub warp: Warp,
    pub roots: bool,
    /// The pilot's kernel and hyperparameters, if it needed a fit.
    pub found: Option<(KernelName, Gp)>,
}

/// Chooses the scales, and draws the data's wild results in on the chosen one.
pub(crate) fn run(data: &mut Data, specification: &Specification, seed: u64) -> Result<Pilot> {
    let (settings, plain) = (&specification.settings, SurrogateSettings::default());
    let may_root = settings.roots && !data.layout.mixtures().is_empty();
    let logarithms = match specification.scale {
        Some(Scale::Linear) => vec![None],
        Some(Scale::Log) => vec![Logarithm::of(data.y.as_slice(), 1.0)],
        None => [None]
            .into_iter()
            .chain(Logarithm::of(data.y.as_slice(), DECADES[usize::from(!settings.warp)]).map(Some))
            .collect(),
    };
    let mut scaled: Vec<(Data, Warp)> =
        logarithms.into_iter().map(|it| crate::outliers::tamed(data, it)).collect();
    if !settings.warp && !may_root && scaled.len() == 1 || data.y.min() == data.y.max() {
        let warp;
        (*data, warp) = scaled.swap_remove(0);
        return Ok(Pilot { warp, roots: false, found: None });
    }
    let count = data.y.len().min(ROWS);
    let rows: Vec<usize> = (0..count).map(|row| row * data.y.len() / count).collect();
    let fit = |(scale, roots): (usize, bool)| {
        let (data, warp) = &scaled[scale];
        let sample = Sample::of(data, warp).select(&rows);
        let (model, log_posterior) =
            GpLearner::standard(&plain, roots).search(&sample, &[], TOLERANCE, seed)?;
        let log_jacobian: f64 = rows.iter().map(|&row| warp.derivative(data.y[row]).ln()).sum();
        Ok((
            model.fitted,
            log_posterior + log_jacobian + f64::from(roots) * data.layout.prior.root_odds,
            scale,
            roots,
        ))
    };
    let views: &[bool] = if may_root { &[false, true] } else { &[false] };
    let trials: Vec<_> = (0..scaled.len())
        .flat_map(|scale| views.iter().map(move |&roots| (scale, roots)))
        .collect();
    let fits = trials.into_par_iter().map(fit).collect::<Result<Vec<_>>>()?;
    let (fitted, _, scale, roots) =
        fits.into_iter().max_by(|a, b| a.1.total_cmp(&b.1)).ok_or(Error::NoModel)?;
    let straight;
    (*data, straight) = scaled.swap_remove(scale);

    let (strengths, few) = (if settings.warp { -8..=8 } else { 0..=0 }, data.y.select_rows(&rows));
    let warps = strengths.map(|half| Warp::new(&data.y, straight.logarithm, 0.5 * f64::from(half)));
    let best = warps
        .map(|warp| (warp, penalty(&warp, &fitted, &few, &data.layout)))
        .min_by(|a, b| a.1.total_cmp(&b.1));
    let (warp, gp) = (best.map_or(straight, |best| best.0), fitted.gp().clone());
    Ok(Pilot { warp, roots, found: Some((GpLearner::standard(&plain, roots).kernel, gp)) })
}

/// n ln(leave-one-out squared error) + ((strength − expected)/sd)²: a deviance, if those errors are normal.
fn penalty(warp: &Warp, fitted: &FittedGp, y: &DVector<f64>, layout: &crate::Layout) -> f64 {
    let warped = warp.apply_all(y);
    let error = warp.squared_error(&fitted.leave_one_out(&warped), &warped).max(f64::MIN_POSITIVE);
    y.len() as f64 * error.ln()
        + ((warp.strength() + layout.direction * layout.prior.stretch) / layout.prior.stretch_sd)
            .powi(2)
}
