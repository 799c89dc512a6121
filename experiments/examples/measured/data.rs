//! A measured table, dealt into folds, and how well a model predicts each fold from the others.

use std::collections::BTreeMap;
use std::path::Path;

use experiments::Result;
use nalgebra::{DMatrix, DVector};
use rand::SeedableRng;
use rand::seq::SliceRandom;
use rayon::prelude::*;
use surrogate::{Layout, SurrogateSettings};

const FOLDS: usize = 5;

/// Which rows stay together in a fold.
#[derive(Clone, Copy, PartialEq)]
pub enum Split {
    ByRow,
    ByPublication,
}

pub struct Data {
    pub title: &'static str,
    /// The name of the last column, which is predicted.
    pub outcome: String,
    pub y: DVector<f64>,
    /// Each column scaled to its range.
    x: DMatrix<f64>,
    /// Each row and its fold, in the order in which a training set grows.
    order: Vec<(usize, usize)>,
}

pub struct Trial {
    /// Each row, by the model that was trained without its fold.
    pub predicted: DVector<f64>,
    pub mse: f64,
    pub r2: f64,
    /// The models' own estimate of `mse`, by cross-validation within their training rows.
    pub own_mse: f64,
    pub clusters: f64,
}

impl Data {
    pub fn read(title: &'static str, path: &Path, split: Split) -> Result<Self> {
        let mut reader =
            csv::Reader::from_path(path).map_err(|error| format!("{}: {error}", path.display()))?;
        let header = reader.headers()?.clone();
        let labels = usize::from(header.get(0) == Some("publication"));
        let (mut numbers, mut groups) = (Vec::new(), BTreeMap::<String, Vec<usize>>::new());
        for (row, record) in reader.records().enumerate() {
            let record = record?;
            for cell in record.iter().skip(labels) {
                numbers.push(cell.parse::<f64>()?);
            }
            let group = match split {
                Split::ByRow => row.to_string(),
                Split::ByPublication => record[0].to_owned(),
            };
            groups.entry(group).or_default().push(row);
        }
        let width = header.len() - labels;
        let table = DMatrix::from_row_slice(numbers.len() / width, width, &numbers);
        let mut x = table.columns(0, width - 1).into_owned();
        for mut column in x.column_iter_mut() {
            let (low, range) = (column.min(), (column.max() - column.min()).max(f64::MIN_POSITIVE));
            column.apply(|value| *value = (*value - low) / range);
        }
        Ok(Self {
            title,
            outcome: header[header.len() - 1].to_owned(),
            y: table.column(width - 1).into_owned(),
            x,
            order: deal(groups.into_values().collect()),
        })
    }

    /// The most rows that every fold leaves to train on.
    pub fn most_training_rows(&self) -> usize {
        (0..FOLDS).map(|fold| self.rows(|other| other != fold).len()).fold(usize::MAX, usize::min)
    }

    fn rows(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        self.order.iter().filter(|(_, fold)| is_wanted(*fold)).map(|(row, _)| *row).collect()
    }

    /// Predicts each fold from the first `size` rows of the others.
    pub fn trial(&self, settings: &SurrogateSettings, size: usize) -> Result<Trial> {
        let one_fold = |fold: usize| -> Result<_> {
            let (training, test) =
                (&self.rows(|other| other != fold)[..size], self.rows(|other| other == fold));
            let (x, y) = (self.x.select_rows(training), self.y.select_rows(training));
            let model = settings.fit(&Layout::plain(x.ncols()), &x, &y, fold as u64)?;
            let own_mse = mse(&DVector::from_column_slice(&model.held_out().mean), &y);
            Ok((
                model.predict(&self.x.select_rows(&test)).mean,
                test,
                own_mse,
                model.clusters().len(),
            ))
        };
        let folds: Vec<_> = (0..FOLDS).into_par_iter().map(one_fold).collect::<Result<_>>()?;
        let (mut predicted, mut own_mse, mut clusters) = (DVector::zeros(self.y.len()), 0.0, 0.0);
        for (means, rows, error, count) in folds {
            rows.into_iter().zip(means).for_each(|(row, mean)| predicted[row] = mean);
            own_mse += error / FOLDS as f64;
            clusters += count as f64 / FOLDS as f64;
        }
        let mse = mse(&predicted, &self.y);
        Ok(Trial { predicted, mse, r2: 1.0 - mse / self.y.variance(), own_mse, clusters })
    }
}

fn mse(predicted: &DVector<f64>, measured: &DVector<f64>) -> f64 {
    (predicted - measured).norm_squared() / measured.len() as f64
}

/// Groups in random order, each to the fold that has the fewest rows so far.
fn deal(mut groups: Vec<Vec<usize>>) -> Vec<(usize, usize)> {
    groups.shuffle(&mut rand_chacha::ChaCha8Rng::seed_from_u64(1));
    let (mut sizes, mut order) = ([0; FOLDS], Vec::new());
    for rows in groups {
        let fold = (0..FOLDS).min_by_key(|&fold| sizes[fold]).unwrap_or(0);
        sizes[fold] += rows.len();
        order.extend(rows.into_iter().map(|row| (row, fold)));
    }
    order
}
