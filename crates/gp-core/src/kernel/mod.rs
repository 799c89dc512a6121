//! Kernels are plain data, and their sums and products are kernels too.
//!
//! A kernel first records its training matrix on a [`Tape`]. Given weights W on the lower triangle
//! it then gives Σ Wᵢⱼ ∂Kᵢⱼ/∂(log θ) for each free hyperparameter θ, in the order of `visit`.

mod dot;
mod hyper;
mod periodic;
mod profile;
mod radial;

use std::ops::{Add, Mul, Range};

use nalgebra::{DMatrix, DVector};

pub use self::dot::Dot;
use self::hyper::Visitor;
pub use self::hyper::{Hyper, Role, Scales};
pub use self::periodic::Periodic;
pub use self::profile::Profile;
pub use self::radial::Radial;
use crate::linalg::{self, Matrix};

/// A covariance function. Combine kernels with `+` and `*`.
///
/// ```
/// use gp_core::{Kernel, Profile, Scales};
/// use nalgebra::dmatrix;
///
/// let smooth = Kernel::radial(Profile::SquaredExponential, Scales::shared(2.0));
/// let kernel = smooth * Kernel::linear() + Kernel::Constant(0.5);
/// let k = kernel.between(&dmatrix![1.0], &dmatrix![3.0]);
/// assert!((k[0] - (3.0 * (-0.5_f64).exp() + 0.5)).abs() < 1e-12);
/// ```
#[derive(Clone, Debug, PartialEq)]
pub enum Kernel {
    /// s² everywhere: an unknown offset.
    Constant(f64),
    /// s² on the diagonal of the training matrix, and 0 between any two different measurements.
    White(f64),
    /// As `White`, with each measurement's own variance, which is its first input.
    KnownNoise,
    /// Squared exponential, Matérn or piecewise polynomial.
    Radial(Radial),
    /// Linear or polynomial.
    Dot(Dot),
    /// Repeating.
    Periodic(Periodic),
    /// The kernel of a sum of independent functions.
    Sum(Box<[Kernel; 2]>),
    /// The kernel of a product of independent functions.
    Product(Box<[Kernel; 2]>),
    /// A kernel that sees only these inputs.
    On(Range<usize>, Box<Kernel>),
}

/// A kernel's training matrix and what its gradient needs, kept between steps of a search.
#[derive(Default)]
pub(crate) struct Tape {
    pub value: Matrix,
    slope: Matrix,
    /// Dot products that no hyperparameter changes.
    dots: Matrix,
    parts: Vec<Tape>,
}

fn inputs(x: &Matrix, range: &Range<usize>) -> Matrix {
    let entries = &x.as_slice()[range.start * x.nrows()..range.end * x.nrows()];
    Matrix::from_vec(x.nrows(), range.len(), entries.to_vec())
}

impl Kernel {
    /// A kernel of distance, with a free variance that starts at 1.
    pub fn radial(profile: Profile, scales: Scales) -> Self {
        Self::Radial(Radial { profile, scales, variance: Hyper::Free(1.0) })
    }

    /// x·x′, with nothing to fit.
    pub fn linear() -> Self {
        let (offset, variance) = (Hyper::Fixed(0.0), Hyper::Fixed(1.0));
        Self::Dot(Dot { degree: 1, scales: Scales::none(), offset, variance })
    }

    /// This kernel on some of the inputs only.
    pub fn on(self, inputs: Range<usize>) -> Self {
        Self::On(inputs, Box::new(self))
    }

    /// The covariances between the rows of `x` and the rows of `other`.
    pub fn between(&self, x: &DMatrix<f64>, other: &DMatrix<f64>) -> DMatrix<f64> {
        match self {
            Self::Constant(variance) => Matrix::repeat(x.nrows(), other.nrows(), *variance),
            Self::White(_) | Self::KnownNoise => Matrix::zeros(x.nrows(), other.nrows()),
            Self::Radial(kernel) => kernel.between(x, other),
            Self::Dot(kernel) => kernel.between(x, other),
            Self::Periodic(kernel) => kernel.between(x, other),
            Self::Sum(parts) => parts[0].between(x, other) + parts[1].between(x, other),
            Self::Product(parts) => {
                parts[0].between(x, other).component_mul(&parts[1].between(x, other))
            }
            Self::On(range, kernel) => kernel.between(&inputs(x, range), &inputs(other, range)),
        }
    }

    /// The training matrix: the covariances among the rows of `x`, white noise included.
    pub fn among(&self, x: &DMatrix<f64>) -> DMatrix<f64> {
        let mut tape = Tape::default();
        self.record(x, &mut tape);
        tape.value.fill_upper_triangle_with_lower_triangle();
        tape.value
    }

    /// The diagonal of [`Kernel::among`].
    pub fn diagonal(&self, x: &DMatrix<f64>) -> DVector<f64> {
        let all = |variance| DVector::repeat(x.nrows(), variance);
        match self {
            Self::Constant(variance) | Self::White(variance) => all(*variance),
            Self::KnownNoise => x.column(0).into_owned(),
            Self::Radial(kernel) => all(kernel.variance.value()),
            Self::Dot(kernel) => kernel.diagonal(x),
            Self::Periodic(kernel) => all(kernel.variance),
            Self::Sum(parts) => parts[0].diagonal(x) + parts[1].diagonal(x),
            Self::Product(parts) => parts[0].diagonal(x).component_mul(&parts[1].diagonal(x)),
            Self::On(range, kernel) => kernel.diagonal(&inputs(x, range)),
        }
    }

    /// Whether the kernel is well formed for this many inputs.
    pub(crate) fn accepts(&self, count: usize) -> bool {
        match self {
            Self::Constant(_) | Self::White(_) | Self::KnownNoise | Self::Periodic(_) => true,
            Self::Radial(kernel) => {
                kernel.scales.accepts(count) && !matches!(kernel.profile, Profile::Piecewise(4..))
            }
            Self::Dot(kernel) => kernel.scales.accepts(count) && kernel.degree > 0,
            Self::Sum(parts) | Self::Product(parts) => parts.iter().all(|part| part.accepts(count)),
            Self::On(range, kernel) => {
                range.start < range.end && range.end <= count && kernel.accepts(range.len())
            }
        }
    }

    pub(crate) fn visit(&mut self, visitor: Visitor) {
        match self {
            Self::Constant(variance) | Self::White(variance) => visitor(Role::Variance, variance),
            Self::KnownNoise => {}
            Self::Radial(kernel) => kernel.visit(visitor),
            Self::Dot(kernel) => kernel.visit(visitor),
            Self::Periodic(kernel) => kernel.visit(visitor),
            Self::Sum(parts) | Self::Product(parts) => {
                parts.iter_mut().for_each(|part| part.visit(visitor))
            }
            Self::On(_, kernel) => kernel.visit(visitor),
        }
    }

    pub(crate) fn record(&self, x: &Matrix, tape: &mut Tape) {
        let value = linalg::square(&mut tape.value, x.nrows());
        match self {
            Self::Constant(variance) => {
                linalg::lower_mut(value).for_each(|column| column.fill(*variance))
            }
            Self::White(variance) => value.fill_diagonal(*variance),
            Self::KnownNoise => value.set_diagonal(&x.column(0)),
            Self::Radial(kernel) => kernel.record(x, tape),
            Self::Dot(kernel) => kernel.record(x, tape),
            Self::Periodic(kernel) => kernel.record(x, tape),
            Self::Sum(parts) | Self::Product(parts) => {
                tape.parts.resize_with(2, Tape::default);
                parts.iter().zip(&mut tape.parts).for_each(|(part, tape)| part.record(x, tape));
                linalg::zip_lower(value, &tape.parts[0].value, |value, first| *value = first);
                match self {
                    Self::Sum(_) => {
                        linalg::zip_lower(value, &tape.parts[1].value, |v, second| *v += second)
                    }
                    _ => linalg::zip_lower(value, &tape.parts[1].value, |v, second| *v *= second),
                }
            }
            Self::On(range, kernel) => kernel.record(&inputs(x, range), tape),
        }
    }

    pub(crate) fn differentiate(
        &self,
        x: &Matrix,
        w: &Matrix,
        tape: &mut Tape,
        gradient: &mut Vec<f64>,
    ) {
        match self {
            Self::Constant(_) | Self::White(_) => gradient.push(linalg::contract(w, &tape.value)),
            Self::KnownNoise => {}
            Self::Radial(kernel) => kernel.differentiate(x, w, tape, gradient),
            Self::Dot(kernel) => kernel.differentiate(x, w, tape, gradient),
            Self::Periodic(kernel) => kernel.differentiate(x, w, tape, gradient),
            Self::Sum(parts) => {
                for (part, tape) in parts.iter().zip(&mut tape.parts) {
                    part.differentiate(x, w, tape, gradient);
                }
            }
            Self::Product(parts) => {
                for (index, part) in parts.iter().enumerate() {
                    let weights = linalg::square(&mut tape.slope, x.nrows());
                    linalg::zip_lower(weights, w, |weight, w| *weight = w);
                    linalg::zip_lower(weights, &tape.parts[1 - index].value, |weight, other| {
                        *weight *= other
                    });
                    part.differentiate(x, weights, &mut tape.parts[index], gradient);
                }
            }
            Self::On(range, kernel) => kernel.differentiate(&inputs(x, range), w, tape, gradient),
        }
    }
}

impl Add for Kernel {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self::Sum(Box::new([self, other]))
    }
}

impl Mul for Kernel {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self::Product(Box::new([self, other]))
    }
}
