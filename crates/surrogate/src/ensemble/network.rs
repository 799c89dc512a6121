//! The neural network: five perceptrons ŷ = vᵀ max(Wx, 0) with one hidden layer.
//!
//! Each is trained by Adam on four fifths of the rows, and keeps the weights that did best on its
//! own other fifth. An input and a hidden unit that are always 1 stand for the biases.

use gp_core::product;
use nalgebra::{DMatrix, DVector};
use rand::Rng;
use rand::seq::SliceRandom;

use super::{Ensemble, Member};
use crate::model::{Learner, Model, Sample};
use crate::{Result, folds};

const MEMBERS: usize = 5;
const HIDDEN: usize = 48;
const BATCH: usize = 64;
const RATE: f64 = 0.01;
const WEIGHT_DECAY: f64 = 0.02;
/// Steps between two looks at the rows left out.
const ROUND: usize = 25;
const MOST_ROUNDS: usize = 100;
/// Rounds without gain after which the rate is lowered; at the third time, training ends.
const PATIENCE: usize = 5;

pub(crate) struct Networks;

impl Learner for Networks {
    fn name(&self) -> String {
        "network".into()
    }

    fn fit(&self, sample: &Sample, seed: u64) -> Result<Box<dyn Model>> {
        let fifths = folds::deal(&sample.x, &sample.sources, MEMBERS, seed);
        Ok(Box::new(Ensemble::fit(sample, MEMBERS as u64, seed, |member, rng| {
            let (left_out, trained): (Vec<usize>, Vec<usize>) =
                (0..fifths.len()).partition(|&row| fifths[row] == member);
            let or_all = |rows: &[usize]| {
                if rows.is_empty() { sample.clone() } else { sample.select(rows) }
            };
            (
                Network::new(&sample.x, rng).trained(&or_all(&trained), &or_all(&left_out), rng),
                left_out,
            )
        })))
    }
}

#[derive(Clone)]
struct Network {
    centre: DVector<f64>,
    scale: DVector<f64>,
    /// W, then v.
    weights: [DMatrix<f64>; 2],
}

/// The running means of a gradient and of its square (Kingma & Ba).
struct Adam(Vec<(f64, f64)>);

impl Adam {
    fn step(&mut self, weights: &mut [f64], gradient: &[f64], rate: f64) {
        for ((weight, slope), (mean, square)) in weights.iter_mut().zip(gradient).zip(&mut self.0) {
            // The small terms keep a dead unit's means clear of the slow subnormal numbers.
            *mean = 0.9 * *mean + 0.1 * slope + 1e-30;
            *square = 0.99 * *square + 0.01 * slope * slope + 1e-18;
            *weight -= rate * (*mean / square.sqrt() + WEIGHT_DECAY * *weight);
        }
    }
}

impl Network {
    fn new(x: &DMatrix<f64>, rng: &mut impl Rng) -> Self {
        let mut random = |rows, columns: usize| {
            DMatrix::from_fn(rows, columns, |_, _| {
                rng.random_range(-1.0..1.0) / (columns as f64).sqrt()
            })
        };
        // The floor keeps a rare component from becoming a huge input.
        let scale = x.row_variance_tr().map(|variance| variance.sqrt().max(0.1).recip());
        Self {
            centre: x.row_mean_tr(),
            scale,
            weights: [random(HIDDEN, x.ncols() + 1), random(1, HIDDEN)],
        }
    }

    fn inputs(&self, points: &DMatrix<f64>) -> DMatrix<f64> {
        DMatrix::from_fn(points.nrows() + 1, points.ncols(), |i, j| {
            if i < points.nrows() { (points[(i, j)] - self.centre[i]) * self.scale[i] } else { 1.0 }
        })
    }

    /// The hidden layer and the output.
    fn forward(&self, inputs: &DMatrix<f64>) -> (DMatrix<f64>, DMatrix<f64>) {
        let mut hidden = product(&self.weights[0], inputs);
        hidden.as_mut_slice().iter_mut().for_each(|unit| *unit = unit.max(0.0));
        hidden.row_mut(0).fill(1.0);
        let output = product(&self.weights[1], &hidden);
        (hidden, output)
    }

    /// The gradient of half the mean squared error.
    fn gradient(&self, batch: &Batch) -> [DMatrix<f64>; 2] {
        let (mut hidden, output) = self.forward(&batch.inputs);
        let errors = (output.transpose() - &batch.y) / batch.y.len() as f64;
        let by_output =
            product(&hidden, &DMatrix::from_column_slice(errors.len(), 1, errors.as_slice()));
        for (units, error) in hidden.as_mut_slice().chunks_exact_mut(HIDDEN).zip(&errors) {
            for (unit, weight) in units.iter_mut().zip(self.weights[1].as_slice()) {
                *unit = if *unit > 0.0 { error * weight } else { 0.0 };
            }
            units[0] = 0.0;
        }
        [product(&hidden, &batch.transposed), by_output]
    }

    fn batch(&self, sample: &Sample) -> Batch {
        let inputs = self.inputs(&sample.x.transpose());
        Batch { transposed: inputs.transpose(), inputs, y: sample.y.clone() }
    }

    fn error(&self, batch: &Batch) -> f64 {
        (self.forward(&batch.inputs).1.transpose() - &batch.y).norm_squared()
    }

    fn trained(mut self, training: &Sample, test: &Sample, rng: &mut impl Rng) -> Self {
        let mut order: Vec<usize> = (0..training.y.len()).collect();
        order.shuffle(rng);
        let size = order.len().div_ceil(order.len().div_ceil(BATCH));
        let batches: Vec<Batch> =
            order.chunks(size).map(|rows| self.batch(&training.select(rows))).collect();
        let (test, mut batches) = (self.batch(test), batches.iter().cycle());
        let mut adams = self.weights.each_ref().map(|layer| Adam(vec![(0.0, 0.0); layer.len()]));
        let (mut best, mut least, mut stale, mut rate) = (self.clone(), f64::INFINITY, 0, RATE);
        for _ in 0..MOST_ROUNDS {
            for batch in batches.by_ref().take(ROUND) {
                for ((gradient, layer), adam) in
                    self.gradient(batch).iter().zip(&mut self.weights).zip(&mut adams)
                {
                    adam.step(layer.as_mut_slice(), gradient.as_slice(), rate);
                }
            }
            let error = self.error(&test);
            stale += 1;
            if error < least {
                (best, least, stale) = (self.clone(), error, 0);
            } else if stale == PATIENCE && rate < 0.1 * RATE {
                break;
            } else if stale == PATIENCE {
                (rate, stale) = (0.3 * rate, 0);
            }
        }
        best
    }
}

struct Batch {
    inputs: DMatrix<f64>,
    transposed: DMatrix<f64>,
    y: DVector<f64>,
}

impl Member for Network {
    fn predict(&self, points: &DMatrix<f64>) -> Vec<f64> {
        self.forward(&self.inputs(points)).1.data.into()
    }
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;

    use super::*;

    #[test]
    fn the_gradient_matches_finite_differences() {
        let rng = &mut rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let x = DMatrix::from_fn(7, 3, |_, _| rng.random());
        let network = Network::new(&x, rng);
        let data = crate::Data::new(crate::Layout::plain(3), x.clone(), x.column_sum());
        let batch = network.batch(&Sample::of(&data, &crate::Warp::new(&data.y, None, 0.0)));
        for (layer, gradient) in network.gradient(&batch).iter().enumerate() {
            for (index, slope) in gradient.iter().enumerate() {
                let at = |shift: f64| {
                    let mut moved = network.clone();
                    moved.weights[layer][index] += shift;
                    0.5 * moved.error(&batch) / 7.0
                };
                assert!((slope - (at(1e-6) - at(-1e-6)) / 2e-6).abs() < 1e-7);
            }
        }
    }
}
