//! The values of one column, numbered from 0 in rising order.

use dashu_ratio::RBig;
use rand::Rng;

use crate::decimal::{self, MOST_UNITS};
use crate::error::Fault;

/// Six-digit numbers in one decade, and the first of them.
const PER_DECADE: i64 = 900_000;
const FIRST_MANTISSA: i64 = 100_000;

#[derive(Clone, Debug)]
pub struct Grid {
    pub shape: Shape,
    /// The number of the last value.
    pub top: i64,
    /// Whether distances are measured between logarithms.
    pub log: bool,
}

#[derive(Clone, Debug)]
pub enum Shape {
    /// (origin + step·i)·10^exponent.
    Even {
        origin: i64,
        step: i64,
        exponent: i32,
    },
    /// Every number of six significant digits, from the `first` one on. Number 0 is 100000.
    SixDigits {
        first: i64,
    },
    Listed(Vec<f64>),
    Labels,
}

impl Grid {
    pub fn labels(count: usize) -> Self {
        Self { shape: Shape::Labels, top: count as i64 - 1, log: false }
    }

    pub fn listed(rising: Vec<f64>) -> Self {
        Self { top: rising.len() as i64 - 1, shape: Shape::Listed(rising), log: false }
    }

    /// `min`, `min + step`, … up to `max`.
    pub fn stepped(min: f64, max: f64, step: f64) -> Result<Self, Fault> {
        let exponent = decimal::last_place(&[min, step]);
        let unit = decimal::power_of_ten(exponent);
        let [origin, last, step] =
            [min, max, step].map(|x| decimal::floor(&(decimal::exact(x) / &unit)));
        if origin.abs().max(last.abs()) >= MOST_UNITS {
            let message = "its values would need more than 15 digits; \
                           use a coarser `step` or rounder numbers";
            return Err(Fault::key("step", message));
        }
        Ok(Self {
            shape: Shape::Even { origin, step, exponent },
            top: (last - origin) / step,
            log: false,
        })
    }

    /// The multiples of the power of ten that is about a millionth of the range.
    pub fn fine(min: f64, max: f64) -> Result<Self, Fault> {
        let exponent = if min < max { fine_place(max - min) } else { decimal::last_place(&[min]) };
        let first = decimal::ceil(&(decimal::exact(min) / decimal::power_of_ten(exponent)));
        Self::stepped(decimal::join(first, exponent), max, decimal::join(1, exponent))
    }

    pub fn six_digits(min: f64, max: f64) -> Result<Self, Fault> {
        let (first, last) =
            (six_digit_number(min, decimal::ceil), six_digit_number(max, decimal::floor));
        if first > last {
            return Err(Fault::key(
                "max",
                "no number of six digits lies in this range; widen it or drop the log scale",
            ));
        }
        Ok(Self { shape: Shape::SixDigits { first }, top: last - first, log: true })
    }

    pub fn is_labels(&self) -> bool {
        matches!(self.shape, Shape::Labels)
    }

    pub fn is_even(&self) -> bool {
        matches!(self.shape, Shape::Even { .. })
    }

    #[inline]
    pub fn value(&self, index: i64) -> f64 {
        match self.shape {
            Shape::Even { origin, step, exponent } => {
                decimal::join(origin + step * index, exponent)
            }
            Shape::SixDigits { first } => {
                let number = first + index;
                decimal::join(
                    FIRST_MANTISSA + number.rem_euclid(PER_DECADE),
                    number.div_euclid(PER_DECADE) as i32,
                )
            }
            Shape::Listed(ref values) => values[index as usize],
            Shape::Labels => index as f64,
        }
    }

    /// The number of the value nearest to any `value` but NaN.
    pub fn nearest(&self, value: f64) -> i64 {
        let index = match self.shape {
            Shape::Even { origin, step, exponent } => {
                (value / decimal::join(1, exponent) - origin as f64) / step as f64
            }
            Shape::SixDigits { first } => {
                let value = value.clamp(self.value(0), self.value(self.top));
                let exponent = value.log10().floor() as i32 - 5;
                let mantissa = value / decimal::join(1, exponent);
                mantissa + (exponent as i64 * PER_DECADE - FIRST_MANTISSA - first) as f64
            }
            Shape::Listed(ref values) => {
                let above = values.partition_point(|&listed| listed < value).min(values.len() - 1);
                let below_is_nearer =
                    above > 0 && value - values[above - 1] < values[above] - value;
                (above - usize::from(below_is_nearer)) as f64
            }
            Shape::Labels => value,
        };
        (index.round() as i64).clamp(0, self.top)
    }

    /// The number of `value`, if it is on the grid but for rounding noise.
    pub fn find(&self, value: f64) -> Option<i64> {
        if !value.is_finite() {
            return None;
        }
        let index = self.nearest(value);
        let found = self.value(index);
        let scale = if self.is_even() {
            found.abs().max(self.value(0).abs()).max(self.step())
        } else {
            found.abs()
        };
        ((found - value).abs() <= 1e-13 * scale).then_some(index)
    }

    /// How many values, from the lowest on, pass a test that small values pass.
    pub fn count_while(&self, is_small: impl Fn(f64) -> bool) -> i64 {
        let (mut low, mut high) = (0, self.top + 1);
        while low < high {
            let middle = low + (high - low) / 2;
            if is_small(self.value(middle)) { low = middle + 1 } else { high = middle }
        }
        low
    }

    /// The smallest distance between two values.
    pub fn step(&self) -> f64 {
        match self.shape {
            Shape::Even { step, exponent, .. } => decimal::join(step, exponent),
            Shape::SixDigits { .. } => decimal::join(1, self.last_place()),
            Shape::Listed(ref values) => {
                let gaps =
                    values.windows(2).map(|pair| decimal::exact(pair[1]) - decimal::exact(pair[0]));
                gaps.min().map_or(decimal::join(1, self.last_place()), |gap| decimal::float(&gap))
            }
            Shape::Labels => 1.0,
        }
    }

    /// The exponent of the last digit that any value has.
    pub fn last_place(&self) -> i32 {
        match self.shape {
            Shape::Even { exponent, .. } => exponent,
            Shape::SixDigits { first } => first.div_euclid(PER_DECADE) as i32,
            Shape::Listed(ref values) => decimal::last_place(values),
            Shape::Labels => 0,
        }
    }

    /// Where a value lies on the scale that the search works on: its number, or its logarithm.
    #[inline]
    pub fn place(&self, index: i64) -> f64 {
        if self.log { self.value(index).ln() } else { index as f64 }
    }

    /// The inverse of [`Self::place`], held within the grid.
    #[inline]
    pub fn at_place(&self, place: f64) -> i64 {
        if self.log { self.nearest(place.exp()) } else { ((place + 0.5) as i64).clamp(0, self.top) }
    }

    /// A value from `low..=high`, uniform on the scale of the search.
    pub fn draw(&self, low: i64, high: i64, rng: &mut impl Rng) -> i64 {
        if !self.log {
            return rng.random_range(low..=high);
        }
        // An end owns as much room outwards as inwards, or coarse steps would starve it.
        let margin =
            |end: i64, inner: i64| (self.place(end) - self.place(inner.clamp(0, self.top))) / 2.0;
        let (from, to) =
            (self.place(low) + margin(low, low + 1), self.place(high) + margin(high, high - 1));
        self.at_place(from + (to - from) * rng.random::<f64>()).clamp(low, high)
    }
}

/// The exponent of the power of ten that is nearest to a millionth of `range`.
pub fn fine_place(range: f64) -> i32 {
    range.log10().round() as i32 - 6
}

fn six_digit_number(value: f64, round: fn(&RBig) -> i64) -> i64 {
    let (units, exponent) = decimal::split(value);
    let exponent = exponent + units.ilog10() as i32 - 5;
    let mantissa = round(&(decimal::exact(value) / decimal::power_of_ten(exponent)));
    exponent as i64 * PER_DECADE + mantissa - FIRST_MANTISSA
}
