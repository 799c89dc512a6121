//! The random forest: regression trees, each grown to the end on a bootstrap sample.
//!
//! A split maximises S₁²/n₁ + S₂²/n₂ over the sums S and counts n of its sides. Each column is cut
//! into at most 256 bins once, so a node finds its best split in one pass, with no sorting.

use nalgebra::{DMatrix, DVectorView};
use rand::Rng;
use rand::seq::SliceRandom;

use super::{Ensemble, Member};
use crate::Result;
use crate::model::{Learner, Model, Sample};

const TREES: u64 = 100;
const BINS: usize = 256;

pub(crate) struct Forest;

impl Learner for Forest {
    fn name(&self) -> String {
        "forest".into()
    }

    fn fit(&self, sample: &Sample, seed: u64) -> Result<Box<dyn Model>> {
        let columns: Vec<Binned> = sample.x.column_iter().map(Binned::new).collect();
        let count = sample.y.len();
        Ok(Box::new(Ensemble::fit(sample, TREES, seed, |_, rng| {
            let mut weights = vec![0.0; count];
            (0..count).for_each(|_| weights[rng.random_range(0..count)] += 1.0);
            let (drawn, left_out): (Vec<usize>, _) =
                (0..count).partition(|&row| weights[row] > 0.0);
            let rows = drawn
                .into_iter()
                .map(|row| (row, Sums(weights[row], weights[row] * sample.y[row])));
            (Tree::grow(&columns, rows.collect(), rng), left_out)
        })))
    }
}

struct Binned {
    /// Each row's bin.
    bins: Vec<u8>,
    /// The least and largest value in each bin.
    ranges: Vec<(f64, f64)>,
}

impl Binned {
    fn new(column: DVectorView<f64>) -> Self {
        let mut values: Vec<f64> = column.iter().copied().collect();
        values.sort_by(f64::total_cmp);
        values.dedup();
        let ranges: Vec<_> = values
            .chunks(values.len().div_ceil(BINS))
            .map(|bin| (bin[0], bin[bin.len() - 1]))
            .collect();
        let bins = column
            .iter()
            .map(|value| ranges.partition_point(|range| range.1 < *value) as u8)
            .collect();
        Self { bins, ranges }
    }

    /// The merit, last bin on the left, and threshold of the best split, if the rows differ at all.
    /// `histogram` is empty before and after.
    fn best_split(
        &self,
        rows: &[(usize, Sums)],
        all: Sums,
        histogram: &mut [Sums; BINS],
    ) -> Option<(f64, u8, f64)> {
        let first = self.bins[rows[0].0];
        let mut used = [0_u64; BINS / 64];
        let mut in_first = all;
        // Most columns of a mixture are 0 in most rows; skipping one bin's rows makes those quick.
        for &(row, sums) in rows.iter().filter(|(row, _)| self.bins[*row] != first) {
            let bin = usize::from(self.bins[row]);
            (histogram[bin], in_first) =
                (histogram[bin].plus(sums, 1.0), in_first.plus(sums, -1.0));
            used[bin / 64] |= 1 << (bin % 64);
        }
        histogram[usize::from(first)] = in_first;
        used[usize::from(first) / 64] |= 1 << (first % 64);

        let (mut left, mut previous, mut best) = (Sums::default(), 0, None);
        for (word, mut bits) in used.into_iter().enumerate() {
            while bits != 0 {
                let bin = 64 * word + bits.trailing_zeros() as usize;
                bits &= bits - 1;
                let merit = left.merit() + all.plus(left, -1.0).merit();
                if left.0 > 0.0 && best.is_none_or(|(most, _, _)| merit > most) {
                    best = Some((
                        merit,
                        previous as u8,
                        0.5 * (self.ranges[previous].1 + self.ranges[bin].0),
                    ));
                }
                (left, previous) = (left.plus(std::mem::take(&mut histogram[bin]), 1.0), bin);
            }
        }
        best
    }
}

/// A count of rows, and the sum of their results.
#[derive(Clone, Copy, Default)]
struct Sums(f64, f64);

impl Sums {
    fn plus(self, other: Self, sign: f64) -> Self {
        Self(self.0 + sign * other.0, self.1 + sign * other.1)
    }

    fn merit(self) -> f64 {
        self.1 * self.1 / self.0
    }
}

#[derive(Clone, Copy)]
enum Node {
    Leaf(f64),
    /// The right child follows the left one.
    Split {
        column: usize,
        threshold: f64,
        left: usize,
    },
}

struct Tree(Vec<Node>);

impl Tree {
    fn grow(columns: &[Binned], rows: Vec<(usize, Sums)>, rng: &mut impl Rng) -> Self {
        let (mut nodes, mut histogram) = (vec![Node::Leaf(0.0)], [Sums::default(); BINS]);
        let mut open = vec![(0, rows, (0..columns.len()).collect::<Vec<_>>())];
        while let Some((node, rows, mut varying)) = open.pop() {
            let all = rows.iter().fold(Sums::default(), |all, &(_, sums)| all.plus(sums, 1.0));
            nodes[node] = Node::Leaf(all.1 / all.0);
            if rows.iter().all(|(_, sums)| (sums.1 / sums.0 - all.1 / all.0).abs() < 1e-12) {
                continue;
            }
            // Small nodes have many equally good splits, and the order decides among them.
            varying.shuffle(rng);
            let mut best: Option<(usize, (f64, u8, f64))> = None;
            varying.retain(|&column| {
                let split = columns[column].best_split(&rows, all, &mut histogram);
                if let Some(split) =
                    split.filter(|split| best.is_none_or(|best| split.0 > best.1.0 + 1e-12))
                {
                    best = Some((column, split));
                }
                split.is_some()
            });
            let Some((column, (_, last_bin, threshold))) = best else {
                continue;
            };
            let (below, above) =
                rows.into_iter().partition(|&(row, _)| columns[column].bins[row] <= last_bin);
            let left = nodes.len();
            nodes[node] = Node::Split { column, threshold, left };
            nodes.extend([Node::Leaf(0.0); 2]);
            open.extend([(left, below, varying.clone()), (left + 1, above, varying)]);
        }
        Self(nodes)
    }

    fn value(&self, point: &[f64]) -> f64 {
        let mut node = 0;
        loop {
            match self.0[node] {
                Node::Leaf(value) => return value,
                Node::Split { column, threshold, left } => {
                    node = left + usize::from(point[column] > threshold)
                }
            }
        }
    }
}

impl Member for Tree {
    fn predict(&self, points: &DMatrix<f64>) -> Vec<f64> {
        points.as_slice().chunks_exact(points.nrows()).map(|point| self.value(point)).collect()
    }
}
