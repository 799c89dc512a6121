//! faer's routines on nalgebra's storage. All run on one thread: callers spread whole jobs.
//!
//! A symmetric or triangular matrix is held in the lower triangle; the upper one is never read.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::factor::{cholesky_in_place, cholesky_in_place_scratch};
use faer::linalg::matmul::triangular::{self, BlockStructure};
use faer::linalg::triangular_inverse::invert_lower_triangular;
use faer::{Accum, MatMut, MatRef, Par};
use nalgebra::{DMatrix, DVector};

use crate::vector::{dot, vectorised};
use crate::{Error, Result};

pub type Matrix = DMatrix<f64>;
pub use BlockStructure::{Rectangular as Full, TriangularLower as Lower, TriangularUpper as Upper};

/// Added to the diagonal, relative to its mean, until a factor exists.
const JITTERS: [f64; 5] = [0.0, 1e-12, 1e-10, 1e-8, 1e-6];

pub fn view(a: &Matrix) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(a.as_slice(), a.nrows(), a.ncols())
}

pub fn view_mut(a: &mut Matrix) -> MatMut<'_, f64> {
    let (rows, columns) = a.shape();
    MatMut::from_column_major_slice_mut(a.as_mut_slice(), rows, columns)
}

/// Makes `a` n × n, keeping its memory if it already is.
pub fn square(a: &mut Matrix, n: usize) -> &mut Matrix {
    if a.shape() != (n, n) {
        *a = Matrix::zeros(n, n);
    }
    a
}

/// Each column from the diagonal down.
pub fn lower(a: &Matrix) -> impl Iterator<Item = &[f64]> {
    let columns = a.as_slice().chunks_exact(a.nrows().max(1));
    columns.enumerate().map(|(j, column)| &column[j..])
}

pub fn lower_mut(a: &mut Matrix) -> impl Iterator<Item = &mut [f64]> {
    let rows = a.nrows().max(1);
    let columns = a.as_mut_slice().chunks_exact_mut(rows);
    columns.enumerate().map(|(j, column)| &mut column[j..])
}

/// Applies `update` to the matching entries of two lower triangles.
#[inline(always)]
pub fn zip_lower(a: &mut Matrix, b: &Matrix, update: impl Fn(&mut f64, f64)) {
    for (a, b) in lower_mut(a).zip(lower(b)) {
        a.iter_mut().zip(b).for_each(|(a, &b)| update(a, b));
    }
}

vectorised! {
    /// Σ aᵢⱼbᵢⱼ over i ≥ j.
    pub fn contract(a: &Matrix, b: &Matrix) -> f64 {
        let mut sum = 0.0;
        for (a, b) in lower(a).zip(lower(b)) {
            sum += dot(a, b);
        }
        sum
    }
}

/// out = a·b, where each of the three may be a triangle.
pub fn multiply(
    out: (MatMut<f64>, BlockStructure),
    a: (MatRef<f64>, BlockStructure),
    b: (MatRef<f64>, BlockStructure),
) {
    triangular::matmul(out.0, out.1, Accum::Replace, a.0, a.1, b.0, b.1, 1.0, Par::Seq);
}

/// a·b as a new matrix.
pub fn times(a: (MatRef<f64>, BlockStructure), b: MatRef<f64>) -> Matrix {
    let mut out = Matrix::zeros(a.0.nrows(), b.ncols());
    multiply((view_mut(&mut out), Full), a, (b, Full));
    out
}

/// The matrix product a·b, by faer: several times faster than nalgebra's own.
pub fn product(a: &DMatrix<f64>, b: &DMatrix<f64>) -> DMatrix<f64> {
    times((view(a), Full), view(b))
}

vectorised! {
    /// L·v for a lower triangle L.
    pub fn lower_times(l: &Matrix, v: &[f64]) -> DVector<f64> {
        let mut out = vec![0.0; v.len()];
        for (j, column) in lower(l).enumerate() {
            let weight = v[j];
            out[j..].iter_mut().zip(column).for_each(|(out, l)| *out += weight * l);
        }
        DVector::from_vec(out)
    }
}

vectorised! {
    /// Lᵀ·v for a lower triangle L.
    pub fn upper_times(l: &Matrix, v: &[f64]) -> DVector<f64> {
        let mut out = DVector::zeros(v.len());
        for (j, column) in lower(l).enumerate() {
            out[j] = dot(column, &v[j..]);
        }
        out
    }
}

/// Writes L with LLᵀ = a + (extra + jitter)·I into `factor`, and returns the jitter that it took.
pub fn cholesky(a: &Matrix, extra: f64, factor: &mut Matrix) -> Result<f64> {
    let n = a.nrows();
    let typical = (a.trace() / n as f64 + extra).max(f64::MIN_POSITIVE.sqrt());
    let needs = cholesky_in_place_scratch::<f64>(n, Par::Seq, Default::default());
    let mut memory = MemBuffer::new(needs);
    for jitter in JITTERS.map(|share| share * typical) {
        for (to, from) in lower_mut(square(factor, n)).zip(lower(a)) {
            to.copy_from_slice(from);
            to[0] += extra + jitter;
        }
        let (target, stack) = (view_mut(factor), MemStack::new(&mut memory));
        if cholesky_in_place(target, Default::default(), Par::Seq, stack, Default::default())
            .is_ok()
        {
            return Ok(jitter);
        }
    }
    Err(Error::NotPositiveDefinite)
}

/// Writes L⁻¹ into `inverse`.
pub fn invert_lower(factor: &Matrix, inverse: &mut Matrix) {
    let target = view_mut(square(inverse, factor.nrows()));
    invert_lower_triangular(target, view(factor), Par::Seq);
}

/// L⁻¹ for LLᵀ = a.
pub fn whitener(a: &Matrix) -> Result<Matrix> {
    let (mut factor, mut inverse) = Default::default();
    cholesky(a, 0.0, &mut factor)?;
    invert_lower(&factor, &mut inverse);
    Ok(inverse)
}
