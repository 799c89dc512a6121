//! Cross-validation without refitting (Rasmussen & Williams, eq. 5.12, for whole folds).
//!
//! With A the block of K⁻¹ that belongs to a fold, the other points predict that fold's
//! measurements with covariance A⁻¹ and mean y − A⁻¹α.

use nalgebra::DVector;

use crate::likelihood::Solution;
use crate::linalg::{self, Full, Matrix, view};
use crate::{FittedGp, Mean, Prediction, Result, require};

impl FittedGp {
    /// Leave-one-out predictions for other values at the same points, about their most likely
    /// constant mean and with the covariance scaled to suit them best. Costs no factorisation.
    pub fn leave_one_out(&self, y: &DVector<f64>) -> Prediction {
        // A constant mean reads only the number of rows of its x, so L⁻¹ can stand in for that.
        let solution = Solution::new(&self.whitener, &Mean::Fitted, &self.whitener, y);
        let variances =
            linalg::lower(&self.whitener).map(|column| crate::vector::dot(column, column).recip());
        let variance = DVector::from_iterator(y.len(), variances);
        let scale = solution.white.norm_squared() / y.len() as f64;
        Prediction { mean: y - solution.alpha.component_mul(&variance), variance: variance * scale }
    }

    /// Predicts each measurement, noise included, from those outside its fold, at the present
    /// hyperparameters and mean. Point i lies in fold `folds[i]`.
    pub fn cross_validate(&self, folds: &[usize]) -> Result<Prediction> {
        let n = self.y.len();
        require(folds.len() == n, "every point needs a fold")?;
        let mut order: Vec<usize> = (0..n).collect();
        order.sort_by_key(|&point| folds[point]);
        let mut held_out = Prediction { mean: self.y.clone(), variance: DVector::zeros(n) };
        for fold in order.chunk_by(|&a, &b| folds[a] == folds[b]) {
            let mut columns = Matrix::zeros(n, fold.len());
            for (mut column, &point) in columns.column_iter_mut().zip(fold) {
                column.rows_range_mut(point..).copy_from(&self.whitener.view_range(point.., point));
            }
            let block = linalg::times((view(&columns).transpose(), Full), view(&columns));
            let root = linalg::whitener(&block)?;
            let alpha: Vec<f64> = fold.iter().map(|&point| self.solution.alpha[point]).collect();
            let errors = linalg::upper_times(&root, linalg::lower_times(&root, &alpha).as_slice());
            for ((&point, error), column) in fold.iter().zip(&errors).zip(linalg::lower(&root)) {
                held_out.mean[point] -= error;
                held_out.variance[point] = crate::vector::dot(column, column);
            }
        }
        Ok(held_out)
    }
}
