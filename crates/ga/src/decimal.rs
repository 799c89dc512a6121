//! Numbers as they are printed: an `f64` stands for the shortest decimal that reads back as it.

use dashu_ratio::RBig;

/// Any decimal with fewer units than this survives the way through an `f64`.
pub const MOST_UNITS: i64 = 1_000_000_000_000_000;

/// The powers of ten that an `f64` holds exactly.
const POWERS: [f64; 23] = {
    let mut powers = [1.0; 23];
    let mut i = 1;
    while i < powers.len() {
        powers[i] = powers[i - 1] * 10.0;
        i += 1;
    }
    powers
};

/// The `f64` nearest to `units`·10^`exponent`: one correctly rounded operation on exact operands.
#[inline]
pub fn join(units: i64, exponent: i32) -> f64 {
    match POWERS.get(exponent.unsigned_abs() as usize) {
        Some(power) if exponent < 0 => units as f64 / power,
        Some(power) => units as f64 * power,
        None => join_far(units, exponent),
    }
}

#[cold]
fn join_far(units: i64, exponent: i32) -> f64 {
    format!("{units}e{exponent}").parse().expect("digits and an exponent are a number")
}

/// The units and the exponent of a finite number, with no trailing zero in the units.
pub fn split(value: f64) -> (i64, i32) {
    let text = format!("{value:e}");
    let (digits, exponent) = text.split_once('e').expect("a finite number has an exponent");
    let places = digits.split_once('.').map_or(0, |(_, places)| places.len());
    let units = digits.replace('.', "").parse().expect("at most 17 digits");
    (units, exponent.parse::<i32>().expect("a whole exponent") - places as i32)
}

/// The exponent of the last digit that any of these numbers has.
pub fn last_place(values: &[f64]) -> i32 {
    values.iter().filter(|&&value| value != 0.0).map(|&value| split(value).1).min().unwrap_or(0)
}

/// 10^`exponent`.
pub fn power_of_ten(exponent: i32) -> RBig {
    let power = RBig::from(10).pow(exponent.unsigned_abs() as _);
    if exponent < 0 { RBig::ONE / power } else { power }
}

/// The printed decimal of a finite number, as a fraction.
pub fn exact(value: f64) -> RBig {
    let (units, exponent) = split(value);
    RBig::from(units) * power_of_ten(exponent)
}

/// The nearest `f64`, or infinity.
pub fn float(value: &RBig) -> f64 {
    value.to_f64().value()
}

/// Rounds down, and saturates far beyond the size of any grid.
pub fn floor(value: &RBig) -> i64 {
    let far = 4 * MOST_UNITS;
    i64::try_from(value.floor())
        .unwrap_or(if *value < RBig::ZERO { -far } else { far })
        .clamp(-far, far)
}

/// Rounds up, and saturates like [`floor`].
pub fn ceil(value: &RBig) -> i64 {
    -floor(&-value)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn decimals_come_back_digit_for_digit() {
        for units in [1, -7, 3, 123_456, MOST_UNITS - 1] {
            for exponent in -40..40 {
                assert_eq!(split(join(units, exponent)), (units, exponent));
            }
        }
        assert_eq!(exact(0.1) + exact(0.2), exact(0.3));
    }
}
