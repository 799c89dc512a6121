//! How correlation falls with the scaled distance r. Slopes are by r², which keeps most of them
//! finite where points coincide; the others are 0 there, as their derivative by a length scale is.

use crate::vector::{decay, vectorised};

/// The shape of a [`Radial`](crate::Radial) kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    /// exp(−r²/2): infinitely smooth.
    SquaredExponential,
    /// exp(−r): continuous, but rough.
    Matern12,
    /// (1 + t)e⁻ᵗ with t = √3·r: once differentiable.
    Matern32,
    /// (1 + t + t²/3)e⁻ᵗ with t = √5·r: twice differentiable.
    Matern52,
    /// max(1 − r, 0)^(j+v) times a polynomial of degree v ≤ 3, with j = ⌊D/2⌋ + v + 1 for D inputs
    /// (Rasmussen & Williams, eq. 4.21): exactly 0 beyond one length scale.
    Piecewise(u8),
}

#[inline(always)]
fn fill(values: &mut [f64], slopes: &mut [f64], variance: f64, at: impl Fn(f64) -> (f64, f64)) {
    for (value, slope) in values.iter_mut().zip(slopes) {
        let correlation = at(*value);
        (*value, *slope) = (variance * correlation.0, variance * correlation.1);
    }
}

vectorised! {
    /// Turns squared distances in `values` into covariances, and writes dk/d(r²) into `slopes`.
    pub fn apply(
        profile: Profile,
        inputs: usize,
        variance: f64,
        values: &mut [f64],
        slopes: &mut [f64],
    ) {
        match profile {
            Profile::SquaredExponential => fill(values, slopes, variance, squared_exponential),
            Profile::Matern12 => fill(values, slopes, variance, matern12),
            Profile::Matern32 => fill(values, slopes, variance, matern32),
            Profile::Matern52 => fill(values, slopes, variance, matern52),
            Profile::Piecewise(degree) => {
                let shape = Piecewise::new(degree, inputs);
                fill(values, slopes, variance, |r2| shape.at(r2));
            }
        }
    }
}

#[inline(always)]
fn squared_exponential(r2: f64) -> (f64, f64) {
    let value = decay(-0.5 * r2);
    (value, -0.5 * value)
}

#[inline(always)]
fn matern12(r2: f64) -> (f64, f64) {
    let r = r2.sqrt();
    let value = decay(-r);
    (value, if r > 0.0 { -0.5 * value / r } else { 0.0 })
}

#[inline(always)]
fn matern32(r2: f64) -> (f64, f64) {
    let t = (3.0 * r2).sqrt();
    let decay = decay(-t);
    ((1.0 + t) * decay, -1.5 * decay)
}

#[inline(always)]
fn matern52(r2: f64) -> (f64, f64) {
    let t = (5.0 * r2).sqrt();
    let decay = decay(-t);
    ((1.0 + t + 5.0 / 3.0 * r2) * decay, -5.0 / 6.0 * (1.0 + t) * decay)
}

/// (1 − r)ᵖ (1 + ar + br² + cr³).
struct Piecewise {
    power: i32,
    coefficients: [f64; 3],
}

impl Piecewise {
    fn new(degree: u8, inputs: usize) -> Self {
        let whole_j = inputs as i32 / 2 + i32::from(degree) + 1;
        let j = f64::from(whole_j);
        let coefficients = match degree {
            0 => [0.0; 3],
            1 => [j + 1.0, 0.0, 0.0],
            2 => [j + 2.0, (j + 1.0) * (j + 3.0) / 3.0, 0.0],
            _ => [
                j + 3.0,
                (6.0 * j * j + 36.0 * j + 45.0) / 15.0,
                (j + 1.0) * (j + 3.0) * (j + 5.0) / 15.0,
            ],
        };
        Self { power: whole_j + i32::from(degree), coefficients }
    }

    #[inline(always)]
    fn at(&self, r2: f64) -> (f64, f64) {
        let ([a, b, c], r) = (self.coefficients, r2.sqrt());
        if r >= 1.0 {
            return (0.0, 0.0);
        }
        let (f, df) = (1.0 + r * (a + r * (b + r * c)), a + r * (2.0 * b + r * 3.0 * c));
        let base = (1.0 - r).powi(self.power - 1);
        let by_r = base * ((1.0 - r) * df - f64::from(self.power) * f);
        (base * (1.0 - r) * f, if r > 0.0 { 0.5 * by_r / r } else { 0.0 })
    }
}
