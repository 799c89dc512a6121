//! An axis fitted to its data: where values go, and which get a tick.

use std::ops::Range;

use plotters::coord::ranged1d::{KeyPointHint, NoDefaultFormatting, Ranged, ValueFormatter};
use plotters::coord::types::RangedCoordf64;

use super::canvas::{fitted, width_of};
use super::{Axis, Spacing};

/// The share of the data's range that is left free at each end.
const MARGIN: f64 = 0.04;

#[derive(Clone)]
pub struct Scale {
    log: bool,
    /// The values at the two ends, or their logarithms.
    ends: (f64, f64),
    ticks: Vec<(f64, String)>,
}

impl Scale {
    /// A scale with at most `most` ticks, but for names, which all get one.
    pub fn new(axis: &Axis, data: impl Iterator<Item = f64>, most: usize) -> Self {
        let mut scale =
            Self { log: axis.spacing == Spacing::Log, ends: (0.0, 1.0), ticks: Vec::new() };
        if let Spacing::Names(names) = &axis.spacing {
            scale.ends = (-0.5, names.len().max(1) as f64 - 0.5);
            scale.ticks = (0..).map(f64::from).zip(names.iter().cloned()).collect();
            return scale;
        }
        let values: Vec<f64> = match axis.range {
            Some((low, high)) => vec![low, high],
            None => data.collect(),
        };
        let places = values.iter().filter(|&&value| scale.shows(value));
        let (low, high) = places
            .map(|&value| (scale.straighten(value), scale.straighten(value)))
            .reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))
            .unwrap_or(scale.ends);
        let margin = match high - low {
            width if width > 1e-10 * high.abs() && width > 1e-300 => MARGIN * width,
            _ if low.abs() > 1e-300 => 0.1 * low.abs(),
            _ => 1.0,
        };
        scale.ends = (low - margin, high + margin);
        let Range { start, end } = scale.range();
        let mut ticks = match scale.log && end / start > 5.0 {
            true => log_ticks(scale.ends, most),
            false => even_ticks(start, end, most),
        };
        ticks.retain(|tick| axis.spacing != Spacing::Counting || tick.fract() == 0.0);
        scale.ticks = ticks.into_iter().map(|at| (at, label(at))).collect();
        scale
    }

    /// The scale from its other end.
    pub fn reversed(self) -> Self {
        let ends = (self.ends.1, self.ends.0);
        Self { ends, ..self }
    }

    /// Shortens the ticks' labels to so many pixels, and gives the width of the widest.
    pub fn fit_labels(&mut self, width: i32) -> i32 {
        let widths = self.ticks.iter_mut().map(|(_, label)| {
            *label = fitted(label, width);
            width_of(label)
        });
        widths.max().unwrap_or(0)
    }

    pub fn tick_count(&self) -> usize {
        self.ticks.len()
    }

    /// Whether the value has a place on such a scale. Larger ones would overflow its length.
    pub fn shows(&self, value: f64) -> bool {
        self.straighten(value).abs() < 1e300
    }

    /// Where bars start: at 0, or at the foot of a log scale.
    pub fn base(&self) -> f64 {
        if self.log { self.range().start } else { 0.0 }
    }

    fn straighten(&self, value: f64) -> f64 {
        if self.log { value.log10() } else { value }
    }
}

impl Ranged for Scale {
    type FormatOption = NoDefaultFormatting;
    type ValueType = f64;

    fn map(&self, &value: &f64, (from, to): (i32, i32)) -> i32 {
        let share = (self.straighten(value) - self.ends.0) / (self.ends.1 - self.ends.0);
        from + (share.clamp(0.0, 1.0) * f64::from(to - from)).round() as i32
    }

    fn key_points<Hint: KeyPointHint>(&self, hint: Hint) -> Vec<f64> {
        match hint.weight().allow_light_points() {
            true => Vec::new(),
            false => self.ticks.iter().map(|tick| tick.0).collect(),
        }
    }

    fn range(&self) -> Range<f64> {
        let value = |end: f64| if self.log { 10f64.powf(end) } else { end };
        value(self.ends.0)..value(self.ends.1)
    }
}

impl ValueFormatter<f64> for Scale {
    fn format_ext(&self, value: &f64) -> String {
        let tick = self.ticks.iter().find(|tick| tick.0 == *value);
        tick.map(|tick| tick.1.clone()).unwrap_or_default()
    }
}

fn even_ticks(low: f64, high: f64, most: usize) -> Vec<f64> {
    // Plotters compares with an absolute epsilon, so it is given a range of ordinary size.
    let power = (high - low).log10().floor() as i32 - 2;
    let unit = 10f64.powi(power);
    let ticks = RangedCoordf64::from(low / unit..high / unit).key_points(most);
    let exact = |tick: f64| format!("{:.0}e{power}", tick).parse().ok();
    ticks.into_iter().filter_map(exact).collect()
}

/// Powers of ten between two logarithms, with 2 and 5 times them if there is room.
fn log_ticks((low, high): (f64, f64), most: usize) -> Vec<f64> {
    let ticks = |factors: &[i32]| -> Vec<f64> {
        (low.floor() as i32..=high.ceil() as i32)
            .flat_map(|power| factors.iter().map(move |by| format!("{by}e{power}")))
            .filter_map(|text| text.parse().ok())
            .filter(|tick: &f64| (low..=high).contains(&tick.log10()))
            .collect()
    };
    let fine = ticks(&[1, 2, 5]);
    if fine.len() <= most.max(6) {
        return fine;
    }
    let powers = ticks(&[1]);
    let stride = powers.len().div_ceil(most);
    powers.into_iter().step_by(stride).collect()
}

fn label(tick: f64) -> String {
    match tick == 0.0 || (1e-3..1e6).contains(&tick.abs()) {
        true => (tick + 0.0).to_string(),
        false => format!("{tick:e}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn labels(axis: Axis, data: &[f64]) -> Vec<String> {
        let ticks = Scale::new(&axis, data.iter().copied(), 6).ticks;
        ticks.into_iter().map(|tick| tick.1).collect()
    }

    #[test]
    fn ticks_are_round_at_any_size() {
        let linear = |data| labels(Axis::linear(""), data);
        assert_eq!(linear(&[-0.1, 0.3]), ["-0.1", "0", "0.1", "0.2", "0.3"]);
        assert_eq!(linear(&[0.0, 3e-20]), ["0", "1e-20", "2e-20", "3e-20"]);
        assert_eq!(labels(Axis::counting(""), &[1.0, 2.0]), ["1", "2"]);
        assert_eq!(labels(Axis::log(""), &[0.0, 0.01, 10.0]), ["0.01", "0.1", "1", "10"]);
    }

    #[test]
    fn odd_data_still_gets_ticks() {
        let cases: [&[f64]; 5] = [
            &[],
            &[7.0],
            &[0.0, f64::NAN],
            &[1.0, 1.0 + f64::EPSILON],
            &[f64::MAX, f64::MIN, 1e200],
        ];
        for data in cases {
            assert!(labels(Axis::linear(""), data).len() > 1, "{data:?}");
            assert!(!labels(Axis::log(""), data).is_empty(), "{data:?}");
        }
    }
}
