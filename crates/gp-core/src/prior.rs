//! Normal priors on the log hyperparameters.
//!
//! A kernel's m length scales depart from their centres by a common amount (sd c) and each by its
//! own (sd s). Their covariance s²I + c²11ᵀ has the inverse (I − c²11ᵀ/(s² + mc²))/s².

use crate::Role;

/// Standard deviations of the log hyperparameters about the values that a fit starts from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Priors {
    /// Of what all length scales of a kernel have in common.
    pub common_length: f64,
    /// Of each length scale about that.
    pub own_length: f64,
    /// Of the noise variance.
    pub noise: f64,
    /// Of every other hyperparameter.
    pub other: f64,
}

impl Default for Priors {
    fn default() -> Self {
        Self { common_length: 1.0, own_length: 0.7, noise: 2.0, other: 1.0 }
    }
}

impl Priors {
    /// The gradient of the log density at these departures from the centres. The density is
    /// normal, so its logarithm is half the dot product of the two, up to a constant.
    pub(crate) fn gradient(&self, roles: &[Role], departures: &[f64]) -> Vec<f64> {
        let (own, common) = (self.own_length.powi(2), self.common_length.powi(2));
        let mut gradient = Vec::with_capacity(roles.len());
        for run in roles.chunk_by(|_, next| matches!(next, Role::Length(1..))) {
            let departures = &departures[gradient.len()..][..run.len()];
            match run[0] {
                Role::Length(_) => {
                    let sum: f64 = departures.iter().sum();
                    let shared = common * sum / (own + run.len() as f64 * common);
                    gradient.extend(departures.iter().map(|departure| (shared - departure) / own));
                }
                Role::Noise => gradient.push(-departures[0] / self.noise.powi(2)),
                _ => gradient.push(-departures[0] / self.other.powi(2)),
            }
        }
        gradient
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::{DMatrix, DVector};

    use super::*;

    #[test]
    fn pull_is_that_of_the_dense_normal() {
        let roles =
            [Role::Variance, Role::Length(0), Role::Length(1), Role::Length(0), Role::Noise];
        let departures = [0.3, -1.0, 0.4, 0.9, 2.0];
        let mut covariance =
            DMatrix::from_diagonal(&DVector::from_vec(vec![1.0, 1.49, 1.49, 1.49, 4.0]));
        (covariance[(1, 2)], covariance[(2, 1)]) = (1.0, 1.0);
        let expected = -covariance.try_inverse().unwrap() * DVector::from_row_slice(&departures);
        let gradient = DVector::from_vec(Priors::default().gradient(&roles, &departures));
        assert!((gradient - expected).amax() < 1e-12);
    }
}
