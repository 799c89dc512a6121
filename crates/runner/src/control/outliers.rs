//! One wild result, such as a slip of the finger or a simulator's −1e6, would make all others look
//! alike to a model. It keeps its rank, but is drawn in.

use nalgebra::DVector;

/// A result is wild if it lies this many times the range of the others away from them.
const GAP: f64 = 10.0;

/// Moves up to one result in twenty at each end, if wild, to one range beyond the others.
pub(super) fn tame(y: &mut DVector<f64>) {
    let mut sorted: Vec<f64> = y.iter().copied().collect();
    sorted.sort_by(f64::total_cmp);
    let (count, last) = (sorted.len(), sorted.len() - 1);
    // Where most results are equal, the few others are all that there is to learn from.
    if count < 10 || sorted[count / 4] == sorted[3 * count / 4] {
        return;
    }
    for cut in 1..=count.div_ceil(20) {
        let (low, high) = (sorted[cut], sorted[last - cut]);
        let range = high - low;
        if low - sorted[cut - 1] > GAP * range {
            y.apply(|value| *value = value.max(low - range));
        }
        if sorted[last - cut + 1] - high > GAP * range {
            y.apply(|value| *value = value.min(high + range));
        }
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
