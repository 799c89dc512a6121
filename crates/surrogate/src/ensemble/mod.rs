//! Models that average several members: the neural networks and the random forest.
//!
//! Each member leaves some rows out. The error on those rows sets the total variance, and the
//! spread between members says where it is larger or smaller.

mod forest;
mod network;

use std::sync::Arc;

use gp_core::Prediction;
use nalgebra::{DMatrix, DVector};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

pub(crate) use self::forest::Forest;
pub(crate) use self::network::Networks;
use crate::Layout;
use crate::model::{Model, Sample};

trait Member: Send + Sync {
    /// A value for each column of `points`.
    fn predict(&self, points: &DMatrix<f64>) -> Vec<f64>;
}

#[derive(Clone)]
struct Ensemble {
    members: Arc<Vec<Box<dyn Member>>>,
    /// What the variance between members is multiplied by.
    spread_factor: f64,
    noise_variance: f64,
    /// Rows that are going to be measured, and the squared distance within which that matters.
    expected: Vec<DVector<f64>>,
    reach: f64,
}

impl Ensemble {
    /// `train` makes the member with a given number, and says which rows it left out.
    fn fit<M: Member + 'static>(
        sample: &Sample,
        size: u64,
        seed: u64,
        train: impl Fn(usize, &mut ChaCha8Rng) -> (M, Vec<usize>) + Sync,
    ) -> Self {
        let points = sample.x.transpose();
        let train_one = |number| {
            let mut rng = ChaCha8Rng::seed_from_u64(seed);
            rng.set_stream(number);
            let (member, left_out) = train(number as usize, &mut rng);
            let tests: Vec<_> = member
                .predict(&points.select_columns(&left_out))
                .into_iter()
                .zip(left_out)
                .collect();
            (Box::new(member) as Box<dyn Member>, tests)
        };
        let (members, tests): (Vec<_>, Vec<_>) = (0..size).into_par_iter().map(train_one).unzip();
        let mut sums = vec![(0.0, 0.0); sample.y.len()];
        for (value, row) in tests.into_iter().flatten() {
            sums[row] = (sums[row].0 + value - sample.y[row], sums[row].1 + 1.0);
        }
        let squares: Vec<f64> = sums
            .iter()
            .filter(|sum| sum.1 > 0.0)
            .map(|(sum, count)| (sum / count).powi(2))
            .collect();
        let error =
            if squares.is_empty() { 1.0 } else { DVector::from_vec(squares).mean().max(1e-6) };

        let reach = 0.25 * sample.x.row_variance().sum().max(1e-12);
        let raw = Self {
            members: Arc::new(members),
            spread_factor: 1.0,
            noise_variance: 0.0,
            expected: Vec::new(),
            reach,
        };
        // Members disagree less on the rows that they have seen, so these stand for half the error
        // at most.
        let spread = raw.predict(&sample.x).variance.mean();
        let spread_factor = (0.5 * error / spread).min(1.0);
        Self { spread_factor, noise_variance: error - spread_factor * spread, ..raw }
    }
}

impl Model for Ensemble {
    fn predict(&self, x: &DMatrix<f64>) -> Prediction {
        let points = x.transpose();
        let values = self.members.iter().flat_map(|member| member.predict(&points));
        let values = DMatrix::from_iterator(x.nrows(), self.members.len(), values);
        let mut variance =
            values.column_variance().map(|spread| self.spread_factor * spread.max(0.0));
        for (variance, point) in variance.iter_mut().zip(points.column_iter()) {
            let left =
                |row: &DVector<f64>| -(-point.metric_distance(row).powi(2) / self.reach).exp_m1();
            *variance *= self.expected.iter().map(left).product::<f64>();
        }
        Prediction { mean: values.column_mean(), variance }
    }

    fn noise_variance(&self) -> f64 {
        self.noise_variance
    }

    fn condition_on_pending(&mut self, row: &[f64]) {
        self.expected.push(DVector::from_column_slice(row));
    }

    fn hyperparameters(&self, _: &Layout) -> Vec<(String, f64)> {
        vec![
            ("members".into(), self.members.len() as f64),
            ("noise variance".into(), self.noise_variance),
        ]
    }

    fn duplicate(&self) -> Box<dyn Model> {
        Box::new(self.clone())
    }
}
