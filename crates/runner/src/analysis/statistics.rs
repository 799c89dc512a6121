//! The few statistics that the analyses share.

use control::statistics::quantiles;
pub use control::statistics::{correlation, ends, mean};
use statrs::distribution::{ContinuousCDF, StudentsT};

/// 95 % of a normal distribution lies within so many standard deviations.
pub const Z95: f64 = 1.96;

/// The 10th, 50th and 90th percentile, interpolated; `None` for no values.
pub fn spread(values: impl IntoIterator<Item = f64>) -> Option<[f64; 3]> {
    quantiles(values, [0.1, 0.5, 0.9])
}

/// Student's t for a 95 % interval.
pub fn t95(freedom: usize) -> f64 {
    StudentsT::new(0.0, 1.0, freedom as f64).map_or(f64::MAX, |t| t.inverse_cdf(0.975))
}

/// At most `count` of the items, evenly spaced from the first to the last.
pub fn evenly<T>(items: &[T], count: usize) -> impl Iterator<Item = &T> {
    let count = count.min(items.len());
    (0..count).map(move |i| &items[i * (items.len() - 1) / (count - 1).max(1)])
}

/// A whole percentage, which is 0 or 100 only for none or all.
pub fn percent(share: f64) -> String {
    match 100.0 * share {
        part if part > 0.0 && part < 1.0 => "under 1\u{a0}%".to_owned(),
        part if part > 99.0 && part < 100.0 => "over 99\u{a0}%".to_owned(),
        part => format!("{part:.0}\u{a0}%"),
    }
}
