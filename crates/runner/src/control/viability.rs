//! Which recipes work: a regression on +1 for those that did and −1 for those that failed.

use nalgebra::{DMatrix, DVector};
use surrogate::{Belief, KernelList, Surrogate, SurrogateSettings};

use super::features::Features;
use super::normal::log_cdf;
use super::{ControlError, Search};

/// A recipe is risky if its chance to work is below this share of a safe recipe's. The bar is
/// relative, because failures that strike anywhere must not rule out anything.
const TOLERATED: f64 = 0.85;

#[derive(Clone)]
pub(super) struct Viability {
    surrogate: Surrogate,
    least_log_chance: f64,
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

        // A safe recipe is one in the upper quartile of those that worked, each judged without itself.
        let held_out = surrogate.held_out();
        let worked = (0..y.len()).filter(|&row| y[row] > 0.0);
        let mut chances: Vec<f64> =
            worked.map(|row| log_cdf(held_out.mean[row] / held_out.sd[row])).collect();
        chances.sort_by(f64::total_cmp);
        let least_log_chance = chances[3 * chances.len() / 4] + TOLERATED.ln();
        Ok(Some(Self { surrogate, least_log_chance }))
    }

    /// For each row, the log probability that it works.
    pub fn log_chances(&self, x: &DMatrix<f64>) -> Vec<f64> {
        let edge = self.surrogate.warp().apply(0.0);
        let chance = |belief: Belief| {
            log_cdf((belief.mean - edge) / (belief.variance + belief.noise_variance).sqrt())
        };
        self.surrogate.beliefs(x).into_iter().map(chance).collect()
    }

    /// Risky recipes come after all others. Otherwise a result that rises toward a region of
    /// failures would outweigh any probability.
    pub fn is_risky(&self, log_chance: f64) -> bool {
        log_chance < self.least_log_chance
    }
}
