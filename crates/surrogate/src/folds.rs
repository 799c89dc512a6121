//! Dealing rows into the folds of a cross-validation.

use std::collections::HashMap;

use nalgebra::DMatrix;
use rand::SeedableRng;
use rand::seq::SliceRandom;

/// Each row's fold. Equal rows share one, or a replicate would give the held-out value away.
pub(crate) fn deal(x: &DMatrix<f64>, folds: usize, seed: u64) -> Vec<usize> {
    let mut order: Vec<usize> = (0..x.nrows()).collect();
    order.shuffle(&mut rand_chacha::ChaCha8Rng::seed_from_u64(seed));
    let (mut fold_of, mut dealt) = (vec![0; x.nrows()], HashMap::new());
    for row in order {
        let bits: Vec<u64> = x.row(row).iter().map(|value| value.to_bits()).collect();
        let next = dealt.len() % folds;
        fold_of[row] = *dealt.entry(bits).or_insert(next);
    }
    fold_of
}

#[cfg(test)]
mod tests {
    #[test]
    fn replicates_share_a_fold_and_folds_are_even() {
        let x = nalgebra::DMatrix::from_fn(40, 2, |i, j| (i % 20 + j) as f64);
        let folds = super::deal(&x, 5, 1);
        assert_eq!(folds[..20], folds[20..]);
        assert!((0..5).all(|fold| folds.iter().filter(|&&f| f == fold).count() == 8));
    }
}
