//! Splitting the rows into clusters, and finding the cluster of a new row.
//!
//! Rows beyond the largest size are first halved, again and again, across the line between two
//! k-means centres. Within each part, k-means then makes as many clusters as the least size allows.

use linfa::DatasetBase;
use linfa::traits::Fit;
use linfa_clustering::KMeans;
use nalgebra::{DMatrix, DVector};
use ndarray::Array2;
use rand_xoshiro::Xoshiro256Plus;
use rand_xoshiro::rand_core::SeedableRng;

use crate::{Error, Result};

/// Rows enough to find the direction of a split.
const SPLIT_SAMPLE: usize = 300;

/// `count` k-means centres of the rows of `x`, a row each. There must be at least that many rows.
pub fn centres(x: &DMatrix<f64>, count: usize, seed: u64) -> Result<DMatrix<f64>> {
    let rows = DatasetBase::from(Array2::from_shape_fn(x.shape(), |at| x[at]));
    let search = KMeans::params_with_rng(count, Xoshiro256Plus::seed_from_u64(seed));
    let found = search.n_runs(1).max_n_iterations(20).tolerance(1e-3).fit(&rows);
    let found = found.map_err(|error| Error::Clusters(error.to_string()))?;
    Ok(DMatrix::from_fn(count, x.ncols(), |i, j| found.centroids()[(i, j)]))
}

/// For each row of `x`, the index of the nearest row of `centres`.
pub fn nearest(x: &DMatrix<f64>, centres: &DMatrix<f64>) -> Vec<usize> {
    let halves = centres.map(|c| 0.5 * c * c).column_sum();
    let dots = gp_core::product(centres, &x.transpose());
    dots.column_iter().map(|dots| (&halves - dots).argmin().0).collect()
}

/// Says which cluster a row belongs to.
#[derive(Clone, Debug)]
pub(crate) enum Router {
    Split { direction: DVector<f64>, threshold: f64, sides: Box<[Router; 2]> },
    Nearest { centres: DMatrix<f64>, first_cluster: usize },
}

pub(crate) struct Sizes {
    pub least: Option<usize>,
    pub most: usize,
}

impl Router {
    /// Splits these rows of `x`, and appends each new cluster's rows to `clusters`.
    pub fn learn(
        x: &DMatrix<f64>,
        mut rows: Vec<usize>,
        sizes: &Sizes,
        seed: u64,
        clusters: &mut Vec<Vec<usize>>,
    ) -> Result<Self> {
        let parts = rows.len().div_ceil(sizes.most);
        if parts == 1 {
            return Self::by_centres(&x.select_rows(&rows), &rows, sizes.least, seed, clusters);
        }
        let sample: Vec<usize> =
            rows.iter().copied().step_by(rows.len().div_ceil(SPLIT_SAMPLE)).collect();
        let pair = centres(&x.select_rows(&sample), 2, seed)?;
        let direction = (pair.row(1) - pair.row(0)).transpose();
        let along = x.select_rows(&rows) * &direction;
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.sort_by(|&a, &b| along[a].total_cmp(&along[b]));
        // Cutting where the parts come out equal keeps the tree shallow, whatever the outliers.
        let cut = rows.len() * (parts / 2) / parts;
        let threshold = 0.5 * (along[order[cut - 1]] + along[order[cut]]);
        rows = order.into_iter().map(|index| rows[index]).collect();
        let [below, above] = [&rows[..cut], &rows[cut..]]
            .map(|side| Self::learn(x, side.to_vec(), sizes, seed, clusters));
        Ok(Self::Split { direction, threshold, sides: Box::new([below?, above?]) })
    }

    /// Starts with as many centres as could have enough rows, and drops the poorest until all do.
    fn by_centres(
        x: &DMatrix<f64>,
        rows: &[usize],
        least: Option<usize>,
        seed: u64,
        clusters: &mut Vec<Vec<usize>>,
    ) -> Result<Self> {
        let least = least.unwrap_or(rows.len()).min(rows.len());
        let mut centres = match rows.len() / least {
            1 => x.rows(0, 1).into_owned(),
            count => centres(x, count, seed)?,
        };
        loop {
            let mut members = vec![Vec::new(); centres.nrows()];
            nearest(x, &centres)
                .into_iter()
                .zip(rows)
                .for_each(|(centre, &row)| members[centre].push(row));
            let poorest = (0..members.len()).min_by_key(|&centre| members[centre].len());
            match poorest.filter(|&centre| members[centre].len() < least) {
                Some(centre) => centres = centres.remove_row(centre),
                None => {
                    let first_cluster = clusters.len();
                    clusters.append(&mut members);
                    return Ok(Self::Nearest { centres, first_cluster });
                }
            }
        }
    }

    /// Adds each of these rows of `x` to its cluster's list.
    pub fn route(&self, x: &DMatrix<f64>, rows: Vec<usize>, clusters: &mut [Vec<usize>]) {
        match self {
            Self::Split { direction, threshold, sides } => {
                let along = |&row: &usize| x.row(row).tr_dot(direction);
                let (below, above) = rows.into_iter().partition(|row| along(row) <= *threshold);
                sides[0].route(x, below, clusters);
                sides[1].route(x, above, clusters);
            }
            Self::Nearest { centres, first_cluster } if centres.nrows() == 1 => {
                clusters[*first_cluster] = rows
            }
            Self::Nearest { centres, first_cluster } => {
                for (centre, &row) in nearest(&x.select_rows(&rows), centres).into_iter().zip(&rows)
                {
                    clusters[first_cluster + centre].push(row);
                }
            }
        }
    }
}
