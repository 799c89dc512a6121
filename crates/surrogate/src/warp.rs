//! The scale on which models work: results perhaps by their logarithm, then warped and
//! standardised.
//!
//! With u the result's place in its range, from 0 to 1, the strength b gives
//! g(u) = ln(1 + (eᵇ − 1)u)/b. That is a shifted logarithm: b > 0 draws in a tail of high results,
//! b < 0 one of low results, and b = 0 leaves u. Outside the range, g goes on straight.

use gp_core::Prediction;
use nalgebra::DVector;

use crate::Outliers;

/// The logarithm of results that have one sign. It rises with the results, whichever that is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Logarithm {
    sign: f64,
    /// What 0 counts as: half the smallest size.
    least: f64,
    has_zeros: bool,
}

impl Logarithm {
    /// `None` unless the sizes differ by the factor `span`, or by its square if some are 0.
    pub fn of(results: &[f64], span: f64) -> Option<Self> {
        let sign = if 2 * results.iter().filter(|&&it| it < 0.0).count() > results.len() {
            -1.0
        } else {
            1.0
        };
        let (sizes, others): (Vec<f64>, Vec<f64>) =
            results.iter().map(|it| it * sign).partition(|&it| it > 0.0);
        let (least, most) =
            (sizes.iter().copied().reduce(f64::min)?, sizes.iter().copied().reduce(f64::max)?);
        let has_zeros = others.contains(&0.0);
        // Results of the other sign must be error codes: wild, or all one round number.
        let wild = Outliers::among(results.to_vec(), crate::outliers::GAP);
        let is_code = |it: &f64| {
            *it == 0.0 || wild.has(it * sign) || *it == others[0] && it.fract() == 0.0 && -it > 90.0
        };
        let is_apt = span == 1.0
            || others.iter().all(is_code) && most / least >= span.powi(1 + i32::from(has_zeros));
        is_apt.then_some(Self { sign, least: 0.5 * least, has_zeros })
    }

    /// Whether a result has the sign.
    pub fn takes(&self, y: f64) -> bool {
        y * self.sign >= 0.0
    }

    pub fn apply(&self, y: f64) -> f64 {
        let floor = if self.has_zeros || y * self.sign <= 0.0 { self.least } else { 0.0 };
        self.sign * (y * self.sign).max(floor).ln()
    }

    fn undo(&self, value: f64) -> f64 {
        self.sign * (self.sign * value).min(690.0).exp()
    }
}

/// A rising map from results to the models' scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Warp {
    pub(crate) logarithm: Option<Logarithm>,
    low: f64,
    range: f64,
    strength: f64,
    centre: f64,
    spread: f64,
}

/// The Gauss–Hermite rule of 7 points for the standard normal: nodes from 0 up, and weights.
const QUADRATURE: [(f64, f64); 4] = [
    (0.0, 8.0 / 35.0),
    (1.154_405_394_739_968, 0.240_123_178_605_012_7),
    (2.366_759_410_734_541, 0.030_757_123_967_586_5),
    (3.750_439_717_725_742, 0.000_548_268_855_972_2),
];

impl Warp {
    pub(crate) fn new(y: &DVector<f64>, logarithm: Option<Logarithm>, strength: f64) -> Self {
        let [low, high] = [y.min(), y.max()].map(|y| logarithm.map_or(y, |it| it.apply(y)));
        let range = high - low;
        // Equal results say nothing of the scale; their size is the only hint.
        let range = if range > 0.0 { range } else { low.abs().max(1.0) };
        let raw = Self { logarithm, low, range, strength, centre: 0.0, spread: 1.0 };
        let warped = raw.apply_all(y);
        let spread = Some(warped.variance().sqrt()).filter(|&sd| sd > 1e-9).unwrap_or(1.0);
        Self { centre: warped.mean(), spread, ..raw }
    }

    /// The strength: 0 if results are only standardised.
    pub fn strength(&self) -> f64 {
        self.strength
    }

    /// Whether results are taken by their logarithm.
    pub fn is_log(&self) -> bool {
        self.logarithm.is_some()
    }

    /// The slope of an unwarped scale at a result.
    pub(crate) fn derivative(&self, y: f64) -> f64 {
        self.logarithm.map_or(1.0, |it| y.abs().max(it.least).recip()) / (self.range * self.spread)
    }

    /// The mean squared miss of predictions, before any logarithm is undone: there it is a ratio,
    /// and is given at the size of a middling result.
    pub(crate) fn squared_error(&self, predicted: &Prediction, warped: &DVector<f64>) -> f64 {
        let plain = Self { logarithm: None, ..*self };
        let miss = |row: usize| {
            plain.undo_normal(predicted.mean[row], predicted.variance[row]).0
                - plain.undo(warped[row])
        };
        let size = if self.is_log() { self.undo(0.0) } else { 1.0 };
        (0..warped.len()).map(|row| (size * miss(row)).powi(2)).sum::<f64>() / warped.len() as f64
    }

    fn slope(&self, u: f64) -> f64 {
        let growth = self.strength.exp_m1();
        if self.strength == 0.0 { 1.0 } else { growth / (self.strength * (1.0 + growth * u)) }
    }

    /// A result on the models' scale.
    pub fn apply(&self, y: f64) -> f64 {
        let u = (self.logarithm.map_or(y, |it| it.apply(y)) - self.low) / self.range;
        let inside = u.clamp(0.0, 1.0);
        let warped = if self.strength == 0.0 {
            inside
        } else {
            (self.strength.exp_m1() * inside).ln_1p() / self.strength
        };
        (warped + self.slope(inside) * (u - inside) - self.centre) / self.spread
    }

    /// A value of the models' scale as a result.
    pub fn undo(&self, z: f64) -> f64 {
        let warped = self.centre + self.spread * z;
        let inside = warped.clamp(0.0, 1.0);
        let u = if self.strength == 0.0 {
            inside
        } else {
            (self.strength * inside).exp_m1() / self.strength.exp_m1()
        };
        let value = self.low + self.range * (u + (warped - inside) / self.slope(u));
        self.logarithm.map_or(value, |it| it.undo(value))
    }

    /// The mean and standard deviation, as results, of a normal distribution on the models' scale.
    /// Over decades a mean would be all tail, so they are the median and half the middle 68 %
    /// there.
    pub fn undo_normal(&self, mean: f64, variance: f64) -> (f64, f64) {
        if self.is_log() {
            let [low, middle, high] =
                [-1.0, 0.0, 1.0].map(|side| self.undo(mean + side * variance.sqrt()));
            return (middle, 0.5 * (high - low));
        }
        if self.strength == 0.0 {
            return (self.undo(mean), self.range * self.spread * variance.sqrt());
        }
        let (middle, mut first, mut second) = (self.undo(mean), 0.0, 0.0);
        for (node, weight) in QUADRATURE {
            for side in [-1.0, 1.0] {
                let offset = self.undo(mean + side * node * variance.sqrt()) - middle;
                first += weight * offset;
                second += weight * offset * offset;
            }
        }
        (middle + first, (second - first * first).max(0.0).sqrt())
    }

    pub(crate) fn apply_all(&self, y: &DVector<f64>) -> DVector<f64> {
        y.map(|y| self.apply(y))
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::dvector;

    use super::*;

    #[test]
    fn undoing_and_moments_agree_with_the_map() {
        let y = dvector![2.0, 3.0, 5.0, 12.0];
        for strength in [-3.0, 0.0, 2.0] {
            let warp = Warp::new(&y, None, strength);
            for value in [-4.0, 2.0, 4.4, 12.0, 30.0] {
                assert!((warp.undo(warp.apply(value)) - value).abs() < 1e-9);
            }

            let grid = (-600..=600).map(|step| f64::from(step) / 100.0);
            let density = |z: f64| 0.01 * (-0.5 * z * z).exp() / std::f64::consts::TAU.sqrt();
            let moment = |power| {
                grid.clone().map(|z| density(z) * warp.undo(0.2 + 0.3 * z).powi(power)).sum::<f64>()
            };
            let (mean, sd) = warp.undo_normal(0.2, 0.09);
            assert!((mean - moment(1)).abs() < 1e-3);
            assert!((sd - (moment(2) - moment(1).powi(2)).sqrt()).abs() < 1e-2);
        }
    }
}
