//! A rippled function of five shares, after Valero et al. It is a reconstruction that has not
//! been checked against their paper.
//!
//! With a, b, c the first three shares in percent, and r = √(u² + v²):
//!
//! ```text
//! g(u, v) = 100 − r + 50 sin r / √(r² + 0.001)
//! f = 0.6 g(a−35, b−35) + 0.75 g(a−10, b−10) + g(a−35, b−10)
//!   + 0.4 g(b−10, c−30) · (5 + 25 (1 − √(1 + (x₃−0.3)² + (x₄−0.15)² + (x₅−0.1)²)))
//! ```

pub const INPUTS: usize = 5;

pub fn value(x: &[f64]) -> f64 {
    let [a, b, c] = [0, 1, 2].map(|i| 100.0 * x[i]);
    let peaks = 0.6 * ripple(a - 35.0, b - 35.0)
        + 0.75 * ripple(a - 10.0, b - 10.0)
        + ripple(a - 35.0, b - 10.0);
    let distance2 = (x[2] - 0.3).powi(2) + (x[3] - 0.15).powi(2) + (x[4] - 0.1).powi(2);
    let dome = 5.0 + 25.0 * (1.0 - (1.0 + distance2).sqrt());
    peaks + 0.4 * ripple(b - 10.0, c - 30.0) * dome
}

fn ripple(u: f64, v: f64) -> f64 {
    let r = u.hypot(v);
    100.0 - r + 50.0 * r.sin() / (r * r + 0.001).sqrt()
}

#[cfg(test)]
mod tests {
    use super::value;

    #[test]
    fn has_its_known_values() {
        assert!((value(&[0.35179, 0.09852, 0.29839, 0.15065, 0.10065]) - 547.7248).abs() < 1e-3);
        assert!((value(&[0.2; 5]) - 364.0365).abs() < 1e-4);
    }
}
