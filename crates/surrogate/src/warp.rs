//! The scale on which models work: results straightened, then standardised.
//!
//! With u the result's place in its range, from 0 to 1, the bend b gives
//! g(u) = ln(1 + (eᵇ − 1)u)/b. That is a shifted logarithm: b > 0 draws in a tail of high results,
//! b < 0 one of low results, and b = 0 leaves u. Outside the range, g goes on straight.

use nalgebra::DVector;

/// A rising map from results to the models' scale.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Warp {
    low: f64,
    range: f64,
    bend: f64,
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
    pub(crate) fn new(y: &DVector<f64>, bend: f64) -> Self {
        let (low, range) = (y.min(), y.max() - y.min());
        // Equal results say nothing of the scale; their size is the only hint.
        let range = if range > 0.0 { range } else { low.abs().max(1.0) };
        let raw = Self { low, range, bend, centre: 0.0, spread: 1.0 };
        let bent = raw.apply_all(y);
        let spread = Some(bent.variance().sqrt()).filter(|&sd| sd > 1e-9).unwrap_or(1.0);
        Self { centre: bent.mean(), spread, ..raw }
    }

    /// The bend: 0 if results are only standardised.
    pub fn bend(&self) -> f64 {
        self.bend
    }

    fn slope(&self, u: f64) -> f64 {
        let growth = self.bend.exp_m1();
        if self.bend == 0.0 { 1.0 } else { growth / (self.bend * (1.0 + growth * u)) }
    }

    /// A result on the models' scale.
    pub fn apply(&self, y: f64) -> f64 {
        let u = (y - self.low) / self.range;
        let inside = u.clamp(0.0, 1.0);
        let bent = if self.bend == 0.0 {
            inside
        } else {
            (self.bend.exp_m1() * inside).ln_1p() / self.bend
        };
        (bent + self.slope(inside) * (u - inside) - self.centre) / self.spread
    }

    /// A value of the models' scale as a result.
    pub fn undo(&self, z: f64) -> f64 {
        let bent = self.centre + self.spread * z;
        let inside = bent.clamp(0.0, 1.0);
        let u = if self.bend == 0.0 {
            inside
        } else {
            (self.bend * inside).exp_m1() / self.bend.exp_m1()
        };
        self.low + self.range * (u + (bent - inside) / self.slope(u))
    }

    /// The mean and standard deviation, as results, of a normal distribution on the models' scale.
    pub fn undo_normal(&self, mean: f64, variance: f64) -> (f64, f64) {
        if self.bend == 0.0 {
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
        for bend in [-3.0, 0.0, 2.0] {
            let warp = Warp::new(&y, bend);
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
