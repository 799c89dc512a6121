//! Choosing the scales of shares and results for all clusters at once, from quick fits to some
//! rows.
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
use crate::{
    Data, Error, KernelName, Result, Scale, Specification, SurrogateSettings, Warp, outliers,
};

const ROWS: usize = 200;
pub(crate) const TOLERANCE: f64 = 0.2;
/// Results whose ends differ by less than this factor are not tried by their logarithm.
const LOG_SPAN: f64 = 5.0;
/// The same where a warp can serve them.
const LOG_SPAN_WITH_WARP: f64 = 300.0;

pub(crate) struct Pilot {
    pub warp: Warp,
    pub roots: bool,
    /// The pilot's kernel and hyperparameters, if it needed a fit.
    pub found: Option<(KernelName, Gp)>,
}

/// A quick fit on one scale of results and one of shares.
struct Trial {
    fitted: FittedGp,
    /// The log posterior, in the results' own units so that scales can be compared.
    merit: f64,
    scale: usize,
    roots: bool,
}

/// Chooses the scales, and draws the data's wild results in on the chosen one.
pub(crate) fn run(data: &mut Data, specification: &Specification, seed: u64) -> Result<Pilot> {
    let settings = &specification.settings;
    let may_root = settings.roots && !data.layout.mixtures().is_empty();
    let logarithms = logarithms(data.y.as_slice(), data.layout.direction, specification);
    let mut scales = Vec::from_iter(logarithms.into_iter().map(|it| outliers::tamed(data, it)));
    let has_choice = settings.warp || may_root || scales.len() > 1;
    if !has_choice || data.y.min() == data.y.max() {
        let (tamed, warp) = scales.swap_remove(0);
        *data = tamed;
        return Ok(Pilot { warp, roots: false, found: None });
    }
    let count = data.y.len().min(ROWS);
    let rows: Vec<usize> = (0..count).map(|row| row * data.y.len() / count).collect();
    let Trial { fitted, scale, roots, .. } = likeliest(&scales, may_root, &rows, seed)?;
    let (tamed, straight) = scales.swap_remove(scale);
    *data = tamed;

    let half_strengths = if settings.warp { -8..=8 } else { 0..=0 };
    let warps =
        half_strengths.map(|half| Warp::new(&data.y, straight.logarithm, 0.5 * f64::from(half)));
    let y = data.y.select_rows(&rows);
    let judged = warps.map(|warp| (warp, penalty(&warp, &fitted, &y, &data.layout)));
    let warp = judged.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(straight, |(warp, _)| warp);
    let kernel = GpLearner::standard(settings, roots).kernel;
    Ok(Pilot { warp, roots, found: Some((kernel, fitted.gp().clone())) })
}

/// The scales of results to try; `None` is the linear one.
fn logarithms(y: &[f64], direction: f64, specification: &Specification) -> Vec<Option<Logarithm>> {
    let span = if specification.settings.warp { LOG_SPAN_WITH_WARP } else { LOG_SPAN };
    // Where the large results are the good ones, a logarithm blurs them and dwells on those near 0.
    // The warp does better there, unless most results are under a hundredth of the largest.
    let largest = y.iter().fold(0.0, |most: f64, it| most.max(it.abs()));
    let are_most_tiny = 2 * y.iter().filter(|it| it.abs() < 0.01 * largest).count() > y.len();
    let serves = |it: &Logarithm| direction == 0.0 || !it.takes(direction) || are_most_tiny;
    match specification.scale {
        Some(Scale::Linear) => vec![None],
        Some(Scale::Log) => vec![Logarithm::of(y, 1.0)],
        None => [None].into_iter().chain(Logarithm::of(y, span).filter(serves).map(Some)).collect(),
    }
}

/// The best fit to these rows, of every scale of results with every scale of shares.
fn likeliest(scales: &[(Data, Warp)], may_root: bool, rows: &[usize], seed: u64) -> Result<Trial> {
    let plain = SurrogateSettings::default();
    let fit = |(scale, roots): (usize, bool)| {
        let (data, warp) = &scales[scale];
        let sample = Sample::of(data, warp).select(rows);
        let (model, log_posterior) =
            GpLearner::standard(&plain, roots).search(&sample, &[], TOLERANCE, seed)?;
        let log_jacobian: f64 = rows.iter().map(|&row| warp.derivative(data.y[row]).ln()).sum();
        let merit = log_posterior + log_jacobian + f64::from(roots) * data.layout.prior.root_odds;
        Ok(Trial { fitted: model.fitted, merit, scale, roots })
    };
    let views: &[bool] = if may_root { &[false, true] } else { &[false] };
    let choices =
        (0..scales.len()).flat_map(|scale| views.iter().map(move |&roots| (scale, roots)));
    let trials = Vec::from_iter(choices).into_par_iter().map(fit).collect::<Result<Vec<_>>>()?;
    trials.into_iter().max_by(|a, b| a.merit.total_cmp(&b.merit)).ok_or(Error::NoModel)
}

/// n ln(leave-one-out squared error) + ((strength − expected)/sd)²: a deviance, if those errors are
/// normal.
fn penalty(warp: &Warp, fitted: &FittedGp, y: &DVector<f64>, layout: &crate::Layout) -> f64 {
    let warped = warp.apply_all(y);
    let error = warp.squared_error(&fitted.leave_one_out(&warped), &warped).max(f64::MIN_POSITIVE);
    y.len() as f64 * error.ln()
        + ((warp.strength() + layout.direction * layout.prior.stretch) / layout.prior.stretch_sd)
            .powi(2)
}
