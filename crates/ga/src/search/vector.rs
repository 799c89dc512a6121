//! Arithmetic on the vectors of a lattice.

#[inline]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

#[inline]
pub fn subtract(vector: &mut [f64], times: f64, other: &[f64]) {
    if times != 0.0 {
        vector.iter_mut().zip(other).for_each(|(entry, other)| *entry -= times * other);
    }
}
