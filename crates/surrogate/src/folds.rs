//! Dealing rows into the folds of a cross-validation.

use std::collections::HashMap;

use nalgebra::DMatrix;
use rand::SeedableRng;
use rand::seq::SliceRandom;

fn bits(x: &DMatrix<f64>, row: usize) -> Vec<u64> {
    x.row(row).iter().map(|value| (value + 0.0).to_bits()).collect()
}

/// The rows of each different point, in order of appearance.
pub(crate) fn replicates(x: &DMatrix<f64>) -> Vec<Vec<usize>> {
    let mut groups: HashMap<_, Vec<usize>> = HashMap::new();
    (0..x.nrows()).for_each(|row| groups.entry(bits(x, row)).or_default().push(row));
    let mut groups = Vec::from_iter(groups.into_values());
    groups.sort_unstable();
    groups
}

/// Each row's fold. Rows of one source share one, and so do equal rows without a source: either
/// would give the held-out value away.
pub fn deal(x: &DMatrix<f64>, sources: &[Option<usize>], folds: usize, seed: u64) -> Vec<usize> {
    let mut order: Vec<usize> = (0..x.nrows()).collect();
    order.shuffle(&mut rand_chacha::ChaCha8Rng::seed_from_u64(seed));
    let (mut known, mut dealt) = (HashMap::new(), vec![0; x.nrows()]);
    for row in order {
        let next = known.len() % folds;
        let source = sources.get(row).copied().flatten();
        dealt[row] = *known.entry(source.ok_or_else(|| bits(x, row))).or_insert(next);
    }
    dealt
}
