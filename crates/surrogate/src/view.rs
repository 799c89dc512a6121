//! How a kernel sees the columns: centred, shares perhaps by their square roots, and followed by
//! the further functions that the additive kernel is linear in.

use nalgebra::{DMatrix, DVector};

use crate::Layout;
use crate::layout::Kind;
use crate::model::Sample;

/// A function of one column.
#[derive(Clone, Copy, Debug)]
enum Basis {
    Plain,
    /// A trace of a component often does much of what more of it does.
    Root,
    /// Whether there is any of it.
    Presence,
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
            Self::Presence => x / (x.abs() + 1e-3),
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
    /// Rényi's entropy of these shares, 2 ln Σ √pᵢ: ln k for k equal parts.
    Evenness(Vec<usize>),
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
            Self::Curvature(columns) => add(seen, columns, Basis::Curve(2)),
            Self::Evenness(columns) => {
                let mut totals = vec![0.0; x.nrows()];
                add(&mut totals, columns, Basis::Plain);
                add(seen, columns, Basis::Root);
                for (roots, total) in seen.iter_mut().zip(totals) {
                    let parts = if total > 0.0 { *roots * *roots / total } else { 1.0 };
                    *roots = parts.min(columns.len() as f64).ln();
                }
            }
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct View {
    /// Each column seen, its weight, and its mean in the data.
    terms: Vec<(Term, f64, f64)>,
}

impl View {
    pub fn new(sample: &Sample, roots: bool, additive: bool) -> Self {
        let layout = sample.layout;
        let (prior, count) = (&layout.prior, layout.groups().len());
        let (first, other) =
            if roots { (Basis::Root, Basis::Plain) } else { (Basis::Plain, Basis::Root) };
        let weight = |column: usize| {
            if additive { layout.expectation(layout.groups()[column]).1 } else { 1.0 }
        };
        let basis = |column| {
            if matches!(layout.kind(column), Kind::Share(_)) { first } else { Basis::Plain }
        };
        let mut terms = Vec::from_iter(
            (0..count).map(|column| (Term::One(column, basis(column)), weight(column))),
        );
        if additive {
            let numbers =
                Vec::from_iter((0..count).filter(|&column| layout.kind(column) == Kind::Number));
            terms.extend(numbers.iter().flat_map(|&column| {
                (2..=4).map(move |degree| {
                    (Term::One(column, Basis::Curve(degree)), prior.curve_weight)
                })
            }));
            terms.extend(
                (numbers.len() > 1).then_some((Term::Curvature(numbers), prior.curvature_weight)),
            );
            let mixtures = layout.mixtures();
            for &column in mixtures.iter().flatten() {
                terms.extend([
                    (Term::One(column, other), prior.share_weight),
                    (Term::One(column, Basis::Presence), prior.presence_weight),
                ]);
            }
            let weight = prior.evenness_weight / (mixtures.len() as f64).sqrt();
            terms.extend(mixtures.into_iter().map(|columns| (Term::Evenness(columns), weight)));
        }
        terms.extend(
            (count..)
                .zip(&layout.priors)
                .map(|(column, (_, sd))| (Term::One(column, Basis::Plain), *sd)),
        );
        let with_mean = |(term, weight): (Term, f64)| {
            let mut values = DVector::zeros(sample.x.nrows());
            term.write(&sample.x, values.as_mut_slice());
            (term, weight, values.mean())
        };
        Self { terms: terms.into_iter().map(with_mean).collect() }
    }

    /// The weight of a column seen.
    pub fn weight(&self, column: usize) -> f64 {
        self.terms[column].1
    }

    pub fn apply(&self, x: &DMatrix<f64>) -> DMatrix<f64> {
        let mut seen = DMatrix::zeros(x.nrows(), self.terms.len());
        let columns = seen.as_mut_slice().chunks_exact_mut(x.nrows().max(1));
        for ((term, weight, mean), column) in self.terms.iter().zip(columns) {
            term.write(x, column);
            column.iter_mut().for_each(|value| *value = weight * (*value - mean));
        }
        seen
    }

    /// The prior mean's slope along each column seen.
    pub fn slopes(&self, layout: &Layout) -> Vec<f64> {
        let (prior, direction) = (&layout.prior, layout.direction);
        let slope = |(term, weight, _): &(Term, f64, f64)| match term {
            Term::Evenness(_) => direction * prior.synergy / prior.evenness_weight,
            Term::One(column, _) => column
                .checked_sub(layout.groups().len())
                .map_or(0.0, |at| layout.priors[at].0 / weight),
            Term::Curvature(numbers) => {
                -direction * prior.edge_loss / (weight * (numbers.len() as f64).sqrt())
            }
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
        Term::Evenness(vec![0, 1, 2]).write(&x, &mut seen);
        for (seen, parts) in seen.into_iter().zip([1.0, 1.0, 2.0, 3.0, 1.96]) {
            assert!((seen.exp() - parts).abs() < 1e-12, "{seen}");
        }
    }
}
