//! How a kernel sees the columns: centred, shares perhaps by their square roots, and followed by
//! the further functions that the additive kernel is linear in.

use nalgebra::{DMatrix, DVector};

use crate::Layout;
use crate::model::Sample;

/// The scale of a mixture's evenness. It is also the gain, in standard deviations of the results,
/// that a unit of evenness is expected to bring where the layout expects synergy.
const EVENNESS: f64 = 0.75;
/// The scale of the curvature that numbers share, where that of each one's own is 1.
const CURVATURE: f64 = 1.5;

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

/// A column that the kernel sees. Those of several inputs let a few results teach what the inputs
/// have in common.
#[derive(Clone, Debug)]
enum Term {
    One(usize, Basis),
    /// The summed parabolas of these numbers.
    Curvature(Vec<usize>),
    /// A weight times Rényi's entropy of these shares, 2 ln Σ √pᵢ: ln k for k equal parts.
    Evenness(Vec<usize>, f64),
}

impl Term {
    fn write(&self, x: &DMatrix<f64>, seen: &mut [f64]) {
        let add = |sums: &mut [f64], columns: &[usize], basis: Basis| {
            for column in columns {
                let values = &x.as_slice()[column * x.nrows()..][..x.nrows()];
                sums.iter_mut().zip(values).for_each(|(sum, &x)| *sum += basis.of(x));
            }
        };
        match self {
            Self::One(column, basis) => add(seen, &[*column], *basis),
            Self::Curvature(columns) => {
                add(seen, columns, Basis::Curve(2));
                seen.iter_mut().for_each(|sum| *sum *= CURVATURE);
            }
            Self::Evenness(columns, weight) => {
                let mut totals = vec![0.0; x.nrows()];
                add(&mut totals, columns, Basis::Plain);
                add(seen, columns, Basis::Root);
                for (roots, total) in seen.iter_mut().zip(totals) {
                    let parts = if total > 0.0 { *roots * *roots / total } else { 1.0 };
                    *roots = weight * parts.min(columns.len() as f64).ln();
                }
            }
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct View {
    /// Each column seen, and its mean in the data.
    terms: Vec<(Term, f64)>,
}

impl View {
    pub fn new(sample: &Sample, roots: bool, additive: bool) -> Self {
        let (layout, count) = (sample.layout, sample.layout.groups().len());
        let (first, other) =
            if roots { (Basis::Root, Basis::Plain) } else { (Basis::Plain, Basis::Root) };
        let own =
            |column| Term::One(column, if layout.is_share(column) { first } else { Basis::Plain });
        let mut terms: Vec<Term> = (0..count).map(own).collect();
        if additive {
            let mut numbers = Vec::new();
            for column in 0..count {
                if layout.is_share(column) {
                    terms.push(Term::One(column, other));
                } else if layout.stands_alone(column) {
                    terms.extend((2..=4).map(|degree| Term::One(column, Basis::Curve(degree))));
                    numbers.push(column);
                }
            }
            terms.extend((numbers.len() > 1).then_some(Term::Curvature(numbers)));
            let mixtures = layout.mixtures();
            let weight = EVENNESS / (mixtures.len() as f64).sqrt();
            terms.extend(mixtures.into_iter().map(|columns| Term::Evenness(columns, weight)));
        }
        terms.extend((count..layout.width()).map(|column| Term::One(column, Basis::Plain)));
        let with_mean = |term: Term| {
            let mut values = DVector::zeros(sample.x.nrows());
            term.write(&sample.x, values.as_mut_slice());
            (term, values.mean())
        };
        Self { terms: terms.into_iter().map(with_mean).collect() }
    }

    pub fn apply(&self, x: &DMatrix<f64>) -> DMatrix<f64> {
        let mut seen = DMatrix::zeros(x.nrows(), self.terms.len());
        let columns = seen.as_mut_slice().chunks_exact_mut(x.nrows().max(1));
        for ((term, mean), column) in self.terms.iter().zip(columns) {
            term.write(x, column);
            column.iter_mut().for_each(|value| *value -= mean);
        }
        seen
    }

    /// The prior mean's slope along each column seen.
    pub fn slopes(&self, layout: &Layout) -> Vec<f64> {
        let slope = |(term, _): &(Term, f64)| match term {
            Term::Evenness(..) => layout.synergy,
            Term::One(column, _) => {
                column.checked_sub(layout.groups().len()).map_or(0.0, |at| layout.priors[at])
            }
            Term::Curvature(_) => 0.0,
        };
        self.terms.iter().map(slope).collect()
    }
}

#[cfg(test)]
mod tests {
    use nalgebra::dmatrix;

    use super::*;

    #[test]
    fn evenness_counts_the_parts_whatever_their_total() {
        let x =
            dmatrix![0.0, 0.0, 0.0; 0.7, 0.0, 0.0; 0.1, 0.0, 0.1; 2.0, 2.0, 2.0; 0.64, 0.36, 0.0];
        let mut seen = [0.0; 5];
        Term::Evenness(vec![0, 1, 2], 1.0).write(&x, &mut seen);
        for (seen, parts) in seen.into_iter().zip([1.0, 1.0, 2.0, 3.0, 1.96]) {
            assert!((seen.exp() - parts).abs() < 1e-12, "{seen}");
        }
    }
}
