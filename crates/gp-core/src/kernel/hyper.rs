//! Hyperparameters: positive numbers that a fit varies on the log scale.

use crate::linalg::Matrix;

/// What a hyperparameter stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A kernel's factor s².
    Variance,
    /// The length scale of a group of inputs, by the group's number.
    Length(usize),
    /// The c of a polynomial kernel.
    Offset,
    /// The period of a periodic kernel.
    Period,
    /// The variance of one measurement about the function.
    Noise,
}

pub(crate) type Visitor<'a> = &'a mut dyn FnMut(Role, &mut f64);

/// A number that a fit may or may not change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hyper {
    /// Searched, from this start.
    Free(f64),
    /// Left as it is.
    Fixed(f64),
}

impl Hyper {
    /// The number itself.
    pub fn value(self) -> f64 {
        let (Self::Free(value) | Self::Fixed(value)) = self;
        value
    }

    pub(crate) fn visit(&mut self, role: Role, visitor: Visitor) {
        if let Self::Free(value) = self {
            visitor(role, value);
        }
    }

    pub(crate) fn report(self, gradient: &mut Vec<f64>, derivative: impl FnOnce() -> f64) {
        if let Self::Free(_) = self {
            gradient.push(derivative());
        }
    }
}

/// The length scales by which a kernel divides its inputs.
#[derive(Clone, Debug, PartialEq)]
pub struct Scales {
    lengths: Vec<f64>,
    /// Each input's index into `lengths`; empty if all inputs have the same.
    groups: Vec<usize>,
}

impl Scales {
    /// No length scale: the inputs as they are.
    pub fn none() -> Self {
        Self { lengths: Vec::new(), groups: Vec::new() }
    }

    /// One length scale for all inputs ("iso").
    pub fn shared(length: f64) -> Self {
        Self { lengths: vec![length], groups: Vec::new() }
    }

    /// A length scale for each input ("ard").
    pub fn per_input(lengths: Vec<f64>) -> Self {
        Self { groups: (0..lengths.len()).collect(), lengths }
    }

    /// A length scale for each group of inputs, such as a label's one-hot columns:
    /// input i has `lengths[groups[i]]`.
    pub fn per_group(lengths: Vec<f64>, groups: Vec<usize>) -> Self {
        Self { lengths, groups }
    }

    /// The length scales.
    pub fn lengths(&self) -> &[f64] {
        &self.lengths
    }

    pub(crate) fn accepts(&self, inputs: usize) -> bool {
        self.groups.is_empty() && self.lengths.len() <= 1
            || self.groups.len() == inputs && self.groups.iter().all(|&g| g < self.lengths.len())
    }

    fn group(&self, input: usize) -> usize {
        self.groups.get(input).copied().unwrap_or(0)
    }

    /// (x − origin)/ℓ, column by column.
    pub(crate) fn apply(&self, x: &Matrix, origin: impl Fn(usize) -> f64) -> Matrix {
        let mut z = x.clone();
        for (input, column) in z.as_mut_slice().chunks_exact_mut(x.nrows().max(1)).enumerate() {
            let factor = self.lengths.get(self.group(input)).map_or(1.0, |l| l.recip());
            let origin = origin(input);
            column.iter_mut().for_each(|v| *v = (*v - origin) * factor);
        }
        z
    }

    pub(crate) fn visit(&mut self, visitor: Visitor) {
        for (group, length) in self.lengths.iter_mut().enumerate() {
            visitor(Role::Length(group), length);
        }
    }

    /// Appends each group's derivative, the sum of those of its inputs.
    pub(crate) fn report(&self, gradient: &mut Vec<f64>, by_input: impl Iterator<Item = f64>) {
        let first = gradient.len();
        gradient.resize(first + self.lengths.len(), 0.0);
        for (input, derivative) in by_input.enumerate() {
            gradient[first + self.group(input)] += derivative;
        }
    }
}
