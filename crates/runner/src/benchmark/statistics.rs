//! Summaries over seeds.

use control::statistics::quantiles;
use statrs::distribution::{Binomial, DiscreteCDF};

/// The lower quartile, median and upper quartile, interpolated between neighbours.
/// Infinite values take part by their rank. NaN if there are no values.
pub fn quartiles(values: impl IntoIterator<Item = f64>) -> [f64; 3] {
    quantiles(values, [0.25, 0.5, 0.75]).unwrap_or([f64::NAN; 3])
}

/// Two contenders compared seed by seed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Paired {
    /// Seeds on which the first is better.
    pub won: usize,
    /// Seeds on which the second is.
    pub lost: usize,
}

impl Paired {
    /// Counts pairs of merits; ties count for neither.
    pub fn of(pairs: impl IntoIterator<Item = (f64, f64)>) -> Self {
        pairs.into_iter().fold(Self::default(), |count, (first, second)| Self {
            won: count.won + usize::from(first > second),
            lost: count.lost + usize::from(first < second),
        })
    }

    /// The two-sided sign test: the chance of so uneven a count between equals, 2 Σₖ C(n, k)/2ⁿ.
    pub fn p_value(self) -> f64 {
        let tosses =
            Binomial::new(0.5, (self.won + self.lost) as u64).expect("one half is a chance");
        (2.0 * tosses.cdf(self.won.min(self.lost) as u64)).min(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quartiles_interpolate_and_rank_infinities() {
        assert_eq!(quartiles([4.0, 1.0, 3.0, 2.0]), [1.75, 2.5, 3.25]);
        let never = f64::INFINITY;
        assert_eq!(quartiles([never, 1.0, never, 3.0, 2.0]), [2.0, 3.0, never]);
    }

    #[test]
    fn the_sign_test_sums_the_binomial_tails() {
        assert!((Paired { won: 8, lost: 2 }.p_value() - 112.0 / 1024.0).abs() < 1e-12);
        assert_eq!(Paired::of([(1.0, 1.0)]).p_value(), 1.0);
    }
}
