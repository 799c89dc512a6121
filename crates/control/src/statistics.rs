//! Summaries of a list of numbers.

/// A running mean, so that equal measurements average to exactly their value. NaN for none.
pub fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let step = |mean: f64, (seen, value): (usize, f64)| {
        if seen == 0 { value } else { mean + (value - mean) / (seen + 1) as f64 }
    };
    values.into_iter().enumerate().fold(f64::NAN, step)
}

/// The lowest and the highest; NaN for no values.
pub fn ends(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::NAN, f64::NAN), |(low, high), value| (low.min(value), high.max(value)))
}

/// The values below which these shares lie, interpolated between neighbours; `None` for no values.
/// NaN is passed over, and infinite values take part by their rank.
pub fn quantiles<const N: usize>(
    values: impl IntoIterator<Item = f64>,
    shares: [f64; N],
) -> Option<[f64; N]> {
    let mut sorted: Vec<f64> = values.into_iter().filter(|value| !value.is_nan()).collect();
    sorted.sort_by(f64::total_cmp);
    let last = sorted.len().checked_sub(1)? as f64;
    Some(shares.map(|share| {
        let place = share * last;
        let (below, above) = (sorted[place as usize], sorted[place.ceil() as usize]);
        match below == above {
            true => below,
            false => (1.0 - place.fract()) * below + place.fract() * above,
        }
    }))
}

/// Pearson's correlation; 0 if either side does not vary.
pub fn correlation(pairs: &[(f64, f64)]) -> f64 {
    let centre = (mean(pairs.iter().map(|it| it.0)), mean(pairs.iter().map(|it| it.1)));
    let sum = |of: fn(f64, f64) -> f64| {
        pairs.iter().map(|it| of(it.0 - centre.0, it.1 - centre.1)).sum::<f64>()
    };
    Some(sum(|x, y| x * y) / (sum(|x, _| x * x) * sum(|_, y| y * y)).sqrt())
        .filter(|it| it.is_finite())
        .unwrap_or(0.0)
}
