//! Which recipes work: a regression on +1 for those that did and −1 for those that failed.

use nalgebra::{DMatrix, DVector};
use surrogate::{Belief, KernelList, Surrogate, SurrogateSettings};

use crate::features::Features;
use crate::normal::log_cdf;
use crate::{ControlError, Search};

// Chances count as shares of a safe recipe's, because failures that strike anywhere must not rule
// out anything.
const TOLERATED: f64 = 0.85;
const UNDOUBTED: f64 = 0.99;
/// Doubtful recipes at the edge of a failing region tend to fail together, so few are made at a
/// time.
const PROBES: usize = 2;
/// The share of the variance that the model must explain before its doubts count.
const LEAST_SKILL: f64 = 0.3;

/// Riskier recipes come after all others. Otherwise a result that rises toward a region of failures
/// would outweigh any probability.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Risk {
    Low,
    /// Tolerable, but there are enough such recipes already.
    Doubtful,
    High,
}

#[derive(Clone)]
pub(crate) struct Viability {
    surrogate: Surrogate,
    safe_log_chance: f64,
    probes_left: usize,
}

impl Viability {
    /// `None` while no recipe has failed, or none has worked.
    pub fn fit(search: &Search, features: &Features) -> Result<Option<Self>, ControlError> {
        let results = &search.evidence.results;
        if results.iter().all(|result| result.failed == results[0].failed) {
            return Ok(None);
        }
        let x = features.of_rows(&results.iter().map(|result| &result.row).collect::<Vec<_>>());
        let y =
            DVector::from_fn(results.len(), |row, _| if results[row].failed { -1.0 } else { 1.0 });
        // The roughest kernel follows a sharp edge without ringing, and carries a failure outward.
        let kernels = KernelList::One("matern1-ard".into());
        let settings = SurrogateSettings {
            kernels,
            warp: false,
            roots: false,
            ..SurrogateSettings::default()
        };
        let surrogate = settings.fit(&features.layout, &x, &y, search.seed)?;

        // A safe recipe is one in the upper quartile of those that worked, each judged without
        // itself.
        let held_out = surrogate.held_out();
        let worked = (0..y.len()).filter(|&row| y[row] > 0.0);
        let mut chances: Vec<f64> =
            worked.map(|row| log_cdf(held_out.mean[row] / held_out.sd[row])).collect();
        chances.sort_by(f64::total_cmp);
        let error =
            (DVector::from_column_slice(&held_out.mean) - &y).norm_squared() / y.len() as f64;
        let probes_left =
            if error < (1.0 - LEAST_SKILL) * y.variance() { PROBES } else { usize::MAX };
        Ok(Some(Self { surrogate, safe_log_chance: chances[3 * chances.len() / 4], probes_left }))
    }

    /// For each row, its risk and the log probability that it works.
    pub fn prospects(&self, x: &DMatrix<f64>) -> Vec<(Risk, f64)> {
        let edge = self.surrogate.warp().apply(0.0);
        let prospect = |belief: Belief| {
            let log_chance =
                log_cdf((belief.mean - edge) / (belief.variance + belief.noise_variance).sqrt());
            let risk = match (log_chance - self.safe_log_chance).exp() {
                ..TOLERATED => Risk::High,
                ..UNDOUBTED if self.probes_left == 0 => Risk::Doubtful,
                _ => Risk::Low,
            };
            (risk, log_chance)
        };
        self.surrogate.beliefs(x).into_iter().map(prospect).collect()
    }

    /// Counts on the one row of `x` being made.
    pub fn condition_on_pending(&mut self, x: &DMatrix<f64>) {
        let doubtful = self.prospects(x)[0].1 < self.safe_log_chance + UNDOUBTED.ln();
        self.probes_left = self.probes_left.saturating_sub(usize::from(doubtful));
    }
}
