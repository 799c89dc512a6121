//! Linear and polynomial kernels: k(x, x′) = s²(c + z·z′)ⁿ with z = x/ℓ.
//!
//! With M = W ∘ dk/d(z·z′), input c contributes −2 Σ Mᵢⱼ zᵢc zⱼc to its log length scale.

use nalgebra::DVector;

use super::hyper::Visitor;
use super::{Hyper, Role, Scales, Tape};
use crate::linalg::{self, Full, Lower, Matrix, view};
use crate::vector::vectorised;

/// A kernel of the dot product.
#[derive(Clone, Debug, PartialEq)]
pub struct Dot {
    /// The degree n, at least 1.
    pub degree: u8,
    /// What each input is divided by.
    pub scales: Scales,
    /// The c that brings in the lower degrees.
    pub offset: Hyper,
    /// The factor s².
    pub variance: Hyper,
}

vectorised! {
    /// Turns the dot products in `values` into covariances, and writes dk/d(z·z′) into `slopes`.
    fn apply(kernel: &Dot, values: &mut [f64], slopes: &mut [f64]) {
        let (offset, degree) = (kernel.offset.value(), f64::from(kernel.degree));
        slopes.fill(kernel.variance.value());
        for _ in 1..kernel.degree {
            slopes.iter_mut().zip(&*values).for_each(|(slope, dot)| *slope *= offset + dot);
        }
        for (value, slope) in values.iter_mut().zip(slopes) {
            (*value, *slope) = (*slope * (offset + *value), *slope * degree);
        }
    }
}

impl Dot {
    fn scaled(&self, x: &Matrix) -> Matrix {
        self.scales.apply(x, |_| 0.0)
    }

    pub(super) fn between(&self, x: &Matrix, other: &Matrix) -> Matrix {
        let mut k =
            linalg::times((view(&self.scaled(x)), Full), view(&self.scaled(other)).transpose());
        let mut unused_slopes = vec![0.0; x.nrows()];
        for column in k.as_mut_slice().chunks_exact_mut(x.nrows().max(1)) {
            apply(self, column, &mut unused_slopes);
        }
        k
    }

    pub(super) fn diagonal(&self, x: &Matrix) -> DVector<f64> {
        let mut values = self.scaled(x).map(|z| z * z).column_sum();
        apply(self, values.as_mut_slice(), &mut vec![0.0; x.nrows()]);
        values
    }

    pub(super) fn record(&self, x: &Matrix, tape: &mut Tape) {
        if tape.dots.is_empty() || !self.scales.lengths().is_empty() {
            let (z, dots) = (self.scaled(x), linalg::square(&mut tape.dots, x.nrows()));
            linalg::multiply(
                (linalg::view_mut(dots), Lower),
                (view(&z), Full),
                (view(&z).transpose(), Full),
            );
        }
        linalg::zip_lower(&mut tape.value, &tape.dots, |value, dot| *value = dot);
        let slopes = linalg::lower_mut(linalg::square(&mut tape.slope, x.nrows()));
        for (values, slopes) in linalg::lower_mut(&mut tape.value).zip(slopes) {
            apply(self, values, slopes);
        }
    }

    pub(super) fn differentiate(
        &self,
        x: &Matrix,
        w: &Matrix,
        tape: &mut Tape,
        gradient: &mut Vec<f64>,
    ) {
        self.variance.report(gradient, || linalg::contract(w, &tape.value));
        self.offset.report(gradient, || self.offset.value() * linalg::contract(w, &tape.slope));
        if self.scales.lengths().is_empty() {
            return;
        }
        linalg::zip_lower(&mut tape.slope, w, |slope, w| *slope *= w);
        let z = self.scaled(x);
        let mz = linalg::times((view(&tape.slope), Lower), view(&z));
        let by_input = z.column_iter().zip(mz.column_iter()).map(|(z, mz)| -2.0 * z.dot(&mz));
        self.scales.report(gradient, by_input);
    }

    pub(super) fn visit(&mut self, visitor: Visitor) {
        self.variance.visit(Role::Variance, visitor);
        self.offset.visit(Role::Offset, visitor);
        self.scales.visit(visitor);
    }
}
