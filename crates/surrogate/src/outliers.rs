//! A wild result, such as a slip of the finger or a simulator's −9999, would make all others look
//! alike to a model. It keeps its rank, but is drawn in.

use crate::warp::Logarithm;
use crate::{Data, Warp};

/// The model draws in a result that lies this many times the range of the others away from them.
pub(crate) const GAP: f64 = 10.0;
/// Among fewer results, the model takes each as it is.
const FEWEST: usize = 6;

/// The bounds of the results that are not wild.
#[derive(Clone, Copy, Debug)]
pub struct Outliers {
    low: f64,
    high: f64,
}

impl Outliers {
    /// Results at either end are wild if `gap` times the range of the others parts them from those:
    /// up to one in twenty, or up to half if they are all one number, as an error code is.
    pub fn among(mut results: Vec<f64>, gap: f64) -> Self {
        results.sort_by(f64::total_cmp);
        let (count, last) = (results.len(), results.len().saturating_sub(1));
        let mut bounds = Self { low: f64::MIN, high: f64::MAX };
        // Where most results are equal, the few others are all that there is to learn from.
        if count < FEWEST || results[count / 4] == results[3 * count / 4] {
            return bounds;
        }
        let few = 1..=count.div_ceil(20);
        let equal = |end: f64| {
            Some(results.iter().filter(|&&it| it == end).count()).filter(|it| 2 * it <= count)
        };
        let [below, above] = [results[0], results[last]].map(equal);
        for (below, above) in
            few.map(|cut| (cut, cut)).chain(below.map(|it| (it, 1))).chain(above.map(|it| (1, it)))
        {
            let (low, high) = (results[below], results[last - above]);
            if high > low && low - results[below - 1] > gap * (high - low) {
                bounds.low = bounds.low.max(low);
            }
            if high > low && results[last - above + 1] - high > gap * (high - low) {
                bounds.high = bounds.high.min(high);
            }
        }
        bounds
    }

    /// Whether a result is wild.
    pub fn has(&self, result: f64) -> bool {
        result < self.low || result > self.high
    }
}

/// The data with each wild result just beyond the others, and the unwarped scale for them. A wild
/// result is trusted little, so that only several together move the model.
pub(crate) fn tamed(data: &Data, logarithm: Option<Logarithm>) -> (Data, Warp) {
    let scaled: Vec<f64> = data.y.iter().map(|&y| logarithm.map_or(y, |it| it.apply(y))).collect();
    let (outliers, mut data) = (Outliers::among(scaled.clone(), GAP), data.clone());
    let is_wild =
        |row: usize, y: f64| outliers.has(scaled[row]) || logarithm.is_some_and(|it| !it.takes(y));
    let usual =
        || data.y.iter().enumerate().filter(|(row, y)| !is_wild(*row, **y)).map(|(_, y)| *y);
    if let Some((low, high)) = usual().reduce(f64::min).zip(usual().reduce(f64::max)) {
        let usual = Warp::new(&nalgebra::dvector![low, high], logarithm, 0.0);
        for (row, (y, about)) in data.y.iter_mut().zip(&mut data.circumstances).enumerate() {
            if is_wild(row, *y) {
                // The usual results span −1 to 1 here.
                let place = if *y < low { -1.2 } else { 1.2 };
                (*y, about.noise_variance) =
                    (usual.undo(place), (usual.undo(place) - usual.undo(place - 0.6)).powi(2));
            }
        }
    }
    let warp = Warp::new(&data.y, logarithm, 0.0);
    (data, warp)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_isolated_extremes_and_error_codes_are_wild() {
        let wild = |results: Vec<f64>| {
            let outliers = Outliers::among(results.clone(), GAP);
            results.into_iter().filter(|&it| outliers.has(it)).collect::<Vec<_>>()
        };
        assert_eq!(wild((1..11).map(f64::from).chain([-1e6, 50.0]).collect()), [-1e6]);
        assert_eq!(wild((1..11).map(f64::from).chain([-9999.0; 4]).collect()), [-9999.0; 4]);
        assert_eq!(wild((0..40).map(|power| 3_f64.powi(power)).collect()), [0.0; 0]);
    }
}
