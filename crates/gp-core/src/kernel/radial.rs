//! Kernels of the scaled distance: k(x, x′) = s²·profile(r), r² = Σ (zᵢ − z′ᵢ)², z = x/ℓ.
//!
//! Distances come from one matrix product, r² = |z|² + |z′|² − 2 z·z′, and so do the derivatives:
//! with M = W ∘ dk/d(r²), input c contributes −2 Σ Mᵢⱼ (zᵢc − zⱼc)² to its log length scale.

use super::hyper::Visitor;
use super::{Hyper, Profile, Role, Scales, Tape, profile};
use crate::linalg::{self, Full, Lower, Matrix, view};
use crate::vector::vectorised;

/// A stationary kernel that depends on distance alone.
#[derive(Clone, Debug, PartialEq)]
pub struct Radial {
    /// How correlation falls with distance.
    pub profile: Profile,
    /// What one unit of distance is along each input.
    pub scales: Scales,
    /// The variance s² of the function.
    pub variance: Hyper,
}

fn squared_norms(z: &Matrix) -> Vec<f64> {
    let mut norms = vec![0.0; z.nrows()];
    for column in z.as_slice().chunks_exact(z.nrows().max(1)) {
        norms.iter_mut().zip(column).for_each(|(norm, z)| *norm += z * z);
    }
    norms
}

vectorised! {
    /// Turns dot products into squared distances. What is only rounding error becomes 0, since a
    /// square root would magnify it.
    fn into_distances(dots: &mut [f64], norms: &[f64], own_norm: f64) {
        for (dot, norm) in dots.iter_mut().zip(norms) {
            let r2 = norm + own_norm - 2.0 * *dot;
            *dot = if r2 < 4e-15 * (norm + own_norm) { 0.0 } else { r2 };
        }
    }
}

impl Radial {
    /// Measuring from a point of the data keeps the subtraction in r² accurate.
    fn scaled(&self, x: &Matrix, data: &Matrix) -> Matrix {
        self.scales.apply(x, |input| data.get((0, input)).copied().unwrap_or(0.0))
    }

    pub(super) fn between(&self, x: &Matrix, other: &Matrix) -> Matrix {
        let (z, other) = (self.scaled(x, x), self.scaled(other, x));
        let (norms, mut unused_slopes) = (squared_norms(&z), vec![0.0; x.nrows()]);
        let mut k = linalg::times((view(&z), Full), view(&other).transpose());
        let columns = k.as_mut_slice().chunks_exact_mut(x.nrows().max(1));
        for (column, own_norm) in columns.zip(squared_norms(&other)) {
            into_distances(column, &norms, own_norm);
            profile::apply(
                self.profile,
                x.ncols(),
                self.variance.value(),
                column,
                &mut unused_slopes,
            );
        }
        k
    }

    pub(super) fn record(&self, x: &Matrix, tape: &mut Tape) {
        let z = self.scaled(x, x);
        let norms = squared_norms(&z);
        linalg::multiply(
            (linalg::view_mut(&mut tape.value), Lower),
            (view(&z), Full),
            (view(&z).transpose(), Full),
        );
        let slopes = linalg::lower_mut(linalg::square(&mut tape.slope, x.nrows()));
        for (j, (values, slopes)) in linalg::lower_mut(&mut tape.value).zip(slopes).enumerate() {
            into_distances(values, &norms[j..], norms[j]);
            values[0] = 0.0;
            profile::apply(self.profile, x.ncols(), self.variance.value(), values, slopes);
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
        if self.scales.lengths().is_empty() {
            return;
        }
        linalg::zip_lower(&mut tape.slope, w, |slope, w| *slope *= w);
        let (m, z, ones) = (&tape.slope, self.scaled(x, x), vec![1.0; x.nrows()]);
        let sums = linalg::lower_times(m, &ones) + linalg::upper_times(m, &ones);
        let mz = linalg::times((view(m), Lower), view(&z));
        let columns = |a| Matrix::as_slice(a).chunks_exact(x.nrows());
        let by_input = columns(&z).zip(columns(&mz)).map(|(z, mz)| {
            let terms = z.iter().zip(mz).zip(sums.as_slice());
            -2.0 * terms.map(|((z, mz), sum)| z * (sum * z - 2.0 * mz)).sum::<f64>()
        });
        self.scales.report(gradient, by_input);
    }

    pub(super) fn visit(&mut self, visitor: Visitor) {
        self.variance.visit(Role::Variance, visitor);
        self.scales.visit(visitor);
    }
}
