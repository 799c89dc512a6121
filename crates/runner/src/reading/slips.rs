//! Amounts so far outside the space that they are more likely slips than experiments.

use ga::{Column, Kind, Space};

use diagnostic::wording::rounded;

/// The first such input of a row in `columns`, and what probably happened.
pub fn slip(space: &Space, columns: &[Column], row: &[f64]) -> Option<(usize, String)> {
    let of_cell = |(at, column): (usize, &Column)| match column.kind {
        Kind::Number { min, max, log } => Some((at, far_from_range(row[at], min, max, log)?)),
        Kind::Component { .. } if row[at] < 0.0 => {
            Some((at, format!("{} is a negative amount", row[at])))
        }
        _ => None,
    };
    let of_mixture = |(index, mixture): (usize, &ga::MixtureSpec)| {
        let is_member = |&at: &usize| match columns[at].kind {
            Kind::Component { mixture, .. } => mixture == index,
            _ => false,
        };
        let members = (0..columns.len()).filter(is_member);
        let cause = far_from_total(members.clone().map(|at| row[at]).sum(), mixture)?;
        Some((members.rev().max_by(|&a, &b| row[a].total_cmp(&row[b]))?, cause))
    };
    let by_cell = space.columns().iter().enumerate().find_map(of_cell);
    by_cell.or_else(|| space.spec().mixtures.iter().enumerate().find_map(of_mixture))
}

fn far_from_range(value: f64, min: f64, max: f64, log: bool) -> Option<String> {
    let width = max - min;
    let lowest = if log { min * min / max } else { min - width };
    // The margin keeps a value at exactly one width, such as 0.3 for 0.1 to 0.2, on the near side.
    let margin = 1e-9 * max.abs().max(min.abs()).min(value.abs());
    if value.is_nan() || (lowest - margin..=max + width + margin).contains(&value) {
        return None;
    }
    let fits = |guess: &f64| (min..=max).contains(guess) && *guess != 0.0;
    let guesses = [0.1, 10.0, 0.01, 100.0, 0.001, 1000.0, -1.0].map(|factor| value * factor);
    let cause = match guesses.into_iter().find(fits) {
        _ if max <= 1.0 && fits(&(value / 100.0)) => {
            format!("is it in percent, for {}?", rounded(value / 100.0))
        }
        Some(guess) => format!("is it a slip for {}?", rounded(guess)),
        None => "is it in another unit?".to_owned(),
    };
    Some(format!("{value} is far outside the range {min} to {max}; {cause}"))
}

fn far_from_total(sum: f64, mixture: &ga::MixtureSpec) -> Option<String> {
    let (least, most) = mixture.total;
    if (least / 10.0..=2.000_001 * most).contains(&sum) {
        return None;
    }
    let fits = |guess: f64| (0.9 * least..=1.1 * most).contains(&guess);
    let cause = match sum {
        0.0 => "are its cells missing?",
        _ if sum > most && fits(sum / 100.0) => "are they in percent?",
        _ if sum < least && fits(sum * 100.0) => "are they shares where percent is meant?",
        _ => "is one a typing error, or in another unit?",
    };
    let total = if least == most { least.to_string() } else { format!("{least} to {most}") };
    Some(format!(
        "the components of `{}` add up to {}, where the total is {total}; {cause}",
        mixture.name,
        rounded(sum)
    ))
}
