//! The periodic kernel: k(x, x′) = s² exp(−2 Σ sin²(π(xᵢ − x′ᵢ)/p)/ℓ²).
//!
//! Summing per input keeps it positive definite in any dimension, because it is then the squared
//! exponential of the points u = (cos a, sin a) on circles, with angles a = 2πx/p.

use std::f64::consts::TAU;

use super::hyper::Visitor;
use super::{Hyper, Profile, Radial, Role, Scales, Tape};
use crate::linalg::{self, Lower, Matrix, view};

/// A kernel whose functions repeat along every input.
#[derive(Clone, Debug, PartialEq)]
pub struct Periodic {
    /// The period p.
    pub period: f64,
    /// The length scale ℓ within a period.
    pub length: f64,
    /// The variance s² of the function.
    pub variance: f64,
}

impl Periodic {
    fn radial(&self) -> Radial {
        Radial {
            profile: Profile::SquaredExponential,
            scales: Scales::shared(self.length),
            variance: Hyper::Free(self.variance),
        }
    }

    /// Columns cos a₀, sin a₀, cos a₁, …
    fn circles(&self, x: &Matrix) -> Matrix {
        Matrix::from_fn(x.nrows(), 2 * x.ncols(), |i, c| {
            let angle = TAU * x[(i, c / 2)] / self.period;
            if c % 2 == 0 { angle.cos() } else { angle.sin() }
        })
    }

    pub(super) fn between(&self, x: &Matrix, other: &Matrix) -> Matrix {
        self.radial().between(&self.circles(x), &self.circles(other))
    }

    pub(super) fn record(&self, x: &Matrix, tape: &mut Tape) {
        self.radial().record(&self.circles(x), tape);
    }

    /// d(r²)/d(log p) = −(2/ℓ²) Σ (a − a′) sin(a − a′) = (2/ℓ²) Σ (t·u′ + u·t′), with
    /// t = a·(−sin a, cos a).
    pub(super) fn differentiate(
        &self,
        x: &Matrix,
        w: &Matrix,
        tape: &mut Tape,
        gradient: &mut Vec<f64>,
    ) {
        let u = self.circles(x);
        self.radial().differentiate(&u, w, tape, gradient);
        let t = Matrix::from_fn(u.nrows(), u.ncols(), |i, c| {
            let angle = TAU * x[(i, c / 2)] / self.period;
            angle * if c % 2 == 0 { -u[(i, c + 1)] } else { u[(i, c - 1)] }
        });
        // The radial kernel has left W ∘ dk/d(r²) on the tape.
        let weighted = |a| linalg::times((view(&tape.slope), Lower), view(a));
        gradient.push(2.0 * (t.dot(&weighted(&u)) + u.dot(&weighted(&t))) / self.length.powi(2));
    }

    pub(super) fn visit(&mut self, visitor: Visitor) {
        visitor(Role::Variance, &mut self.variance);
        visitor(Role::Length(0), &mut self.length);
        visitor(Role::Period, &mut self.period);
    }
}
