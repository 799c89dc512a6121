//! One wild result, such as a slip of the finger or a simulator's −1e6, would make all others look
//! alike to a model. It keeps its rank, but is drawn in.

use nalgebra::DVector;

/// The model draws in a result that lies this many times the range of the others away from them.
const GAP: f64 = 10.0;
/// Among fewer results, the model takes each as it is.
const FEWEST: usize = 10;

/// The wild results of a list: those outside these bounds.
pub(crate) struct Outliers {
    floor: f64,
    ceiling: f64,
}

impl Outliers {
    /// Up to one result in twenty at each end is wild, if `gap` times the range of the others
    /// parts it from them. There must be at least three results.
    pub fn among(mut results: Vec<f64>, gap: f64) -> Self {
        results.sort_by(f64::total_cmp);
        let (count, last) = (results.len(), results.len() - 1);
        let mut bounds = Self { floor: f64::NEG_INFINITY, ceiling: f64::INFINITY };
        // Where most results are equal, the few others are all that there is to learn from.
        if results[count / 4] == results[3 * count / 4] {
            return bounds;
        }
        for cut in 1..=count.div_ceil(20) {
            let (low, high) = (results[cut], results[last - cut]);
            let range = high - low;
            if low - results[cut - 1] > gap * range {
                bounds.floor = low - range;
            }
            if results[last - cut + 1] - high > gap * range {
                bounds.ceiling = high + range;
            }
        }
        bounds
    }

    /// A wild result, moved to one range beyond the others; any other as it is.
    pub fn drawn_in(&self, result: f64) -> f64 {
        result.max(self.floor).min(self.ceiling)
    }
}

/// Draws in the wild results.
pub(super) fn tame(y: &mut DVector<f64>) {
    if y.len() >= FEWEST {
        let outliers = Outliers::among(y.iter().copied().collect(), GAP);
        y.apply(|value| *value = outliers.drawn_in(*value));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_isolated_extremes_move() {
        let mut y = DVector::from_fn(12, |row, _| row as f64);
        (y[0], y[11]) = (-1e6, 50.0);
        tame(&mut y);
        assert_eq!((y[0], y[5], y[11]), (-8.0, 5.0, 50.0));

        let steep = DVector::from_fn(40, |row, _| 3_f64.powi(row as i32));
        let mut y = steep.clone();
        tame(&mut y);
        assert_eq!(y, steep);
    }
}
