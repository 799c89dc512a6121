//! Tails of the standard normal distribution, as logarithms that stay finite far out.

use statrs::distribution::{Continuous, ContinuousCDF, Normal};

/// Beyond this the direct formulas lose their digits, and the asymptotic series have enough.
const FAR: f64 = -20.0;

fn cdf(z: f64) -> f64 {
    Normal::standard().cdf(z)
}

fn log_density(z: f64) -> f64 {
    Normal::standard().ln_pdf(z)
}

/// ln Φ(z).
pub(crate) fn log_cdf(z: f64) -> f64 {
    if z > FAR { cdf(z).ln() } else { log_density(z) - (-z).ln() + (-1.0 / (z * z)).ln_1p() }
}

/// ln E[max(Z + z, 0)] = ln(φ(z) + zΦ(z)).
pub(crate) fn log_excess(z: f64) -> f64 {
    if z > FAR {
        (log_density(z).exp() + z * cdf(z)).ln()
    } else {
        log_density(z) - 2.0 * (-z).ln() + (-3.0 / (z * z)).ln_1p()
    }
}

/// ln(eᵃ − eᵇ) for a ≥ b; rounding cannot take it to −∞.
pub(crate) fn log_difference(a: f64, b: f64) -> f64 {
    if b == f64::NEG_INFINITY { a } else { a + (-(b - a).exp_m1()).max(1e-15).ln() }
}

/// ln P(low < Z < high), from the tail on the interval's side.
pub(crate) fn log_between(low: f64, high: f64) -> f64 {
    let (low, high) = if low > -high { (-high, -low) } else { (low, high) };
    log_difference(log_cdf(high), log_cdf(low))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// ln ∫ weight(t) φ(t) dt from `from` to `to`, by the midpoint rule.
    fn integral(from: f64, to: f64, weight: impl Fn(f64) -> f64) -> f64 {
        let width = (to - from) / 1e5;
        let points = (0..100_000).map(|step| from + width * (f64::from(step) + 0.5));
        points
            .map(|t| width * weight(t) * (log_density(t) - log_density(from)).exp())
            .sum::<f64>()
            .ln()
            + log_density(from)
    }

    #[test]
    fn tails_agree_with_quadrature() {
        for z in [-60.0, -20.1, -19.9, -5.0, 0.0, 2.0] {
            assert!((log_cdf(z) - integral(-z, 10.0 - z, |_| 1.0)).abs() < 1e-3, "{z}");
            assert!((log_excess(z) - integral(-z, 10.0 - z, |t| t + z)).abs() < 1e-3, "{z}");
            assert!(
                (log_between(-z, 0.1 - z) - integral(-z, 0.1 - z, |_| 1.0)).abs() < 1e-3,
                "{z}"
            );
            assert!((log_between(-z, f64::INFINITY) - log_cdf(z)).abs() < 1e-12, "{z}");
        }
    }
}
