//! How a kernel sees the columns: centred, shares perhaps by their square roots, and followed by
//! the further functions of single columns that the additive kernel is linear in.

use nalgebra::DMatrix;

use crate::model::Sample;

/// A function of one column.
#[derive(Clone, Copy, Debug)]
enum Basis {
    Plain,
    /// A trace of a component often does much of what more of it does.
    Root,
    /// A Chebyshev polynomial on 0 to 1, the smaller the higher its degree.
    Curve(u8),
}

impl Basis {
    fn of(self, x: f64) -> f64 {
        // Results may lie outside today's range, where a polynomial would explode.
        let t = (2.0 * x - 1.0).clamp(-1.5, 1.5);
        let square = 2.0 * t * t - 1.0;
        match self {
            Self::Plain => x,
            Self::Root => x.max(0.0).sqrt(),
            Self::Curve(2) => 0.3 * square,
            Self::Curve(3) => 0.11 * t * (2.0 * square - 1.0),
            Self::Curve(_) => 0.07 * (2.0 * square * square - 1.0),
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct View {
    /// For each column seen: the column behind it, its function, and that function's mean.
    columns: Vec<(usize, Basis, f64)>,
}

impl View {
    pub fn new(sample: &Sample, roots: bool, additive: bool) -> Self {
        let (layout, count) = (sample.layout, sample.x.ncols());
        let (first, other) =
            if roots { (Basis::Root, Basis::Plain) } else { (Basis::Plain, Basis::Root) };
        let own = |column| (column, if layout.is_share(column) { first } else { Basis::Plain });
        let mut seen: Vec<(usize, Basis)> = (0..count).map(own).collect();
        for column in (0..count).filter(|_| additive) {
            if layout.is_share(column) {
                seen.push((column, other));
            } else if layout.stands_alone(column) {
                seen.extend((2..=4).map(|degree| (column, Basis::Curve(degree))));
            }
        }
        let centred = |(column, basis): (usize, Basis)| {
            (column, basis, sample.x.column(column).map(|x| basis.of(x)).mean())
        };
        Self { columns: seen.into_iter().map(centred).collect() }
    }

    pub fn apply(&self, x: &DMatrix<f64>) -> DMatrix<f64> {
        let mut seen = Vec::with_capacity(x.nrows() * self.columns.len());
        for &(column, basis, mean) in &self.columns {
            let values = &x.as_slice()[column * x.nrows()..][..x.nrows()];
            seen.extend(values.iter().map(|&x| basis.of(x) - mean));
        }
        DMatrix::from_vec(x.nrows(), self.columns.len(), seen)
    }
}
