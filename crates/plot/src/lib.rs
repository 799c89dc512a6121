//! Charts as SVG text, for the report and as files of their own.
//!
//! ```
//! use plot::{Axis, Chart, Series};
//!
//! let svg = Chart::new("Progress", Axis::counting("evaluations"), Axis::log("regret"))
//!     .with(Series::band("ours", [(1.0, 4.0, 9.0), (50.0, 0.1, 0.3)]))
//!     .with(Series::line("ours", [(1.0, 6.0), (50.0, 0.2)]))
//!     .svg();
//! assert!(svg.starts_with("<svg"));
//! ```

mod canvas;
mod contour;
mod draw;
mod scale;
mod shades;
mod ternary;

pub use contour::Contour;
pub use ternary::Ternary;

/// A chart with two axes. Values that are not finite, or not above 0 on a log axis, are left out.
#[derive(Clone, Debug)]
pub struct Chart {
    /// Stands above the chart.
    pub title: String,
    /// The axis of each point's first number.
    pub x: Axis,
    /// The axis of its other numbers.
    pub y: Axis,
    /// Drawn in order, so that the last lies on top.
    pub series: Vec<Series>,
    /// Whether `x` runs down the page and `y` across it, which leaves room for long names.
    pub sideways: bool,
    /// Width and height in pixels. The legend adds to the height.
    pub size: (u32, u32),
}

/// One side of a chart.
#[derive(Clone, Debug)]
pub struct Axis {
    /// What it measures.
    pub label: String,
    /// Where values and ticks go.
    pub spacing: Spacing,
    /// The least and largest value to show; without it, those of the data.
    pub range: Option<(f64, f64)>,
}

/// Where an axis puts values and ticks.
#[derive(Clone, Debug, PartialEq)]
pub enum Spacing {
    /// Evenly.
    Linear,
    /// Evenly, with ticks at whole numbers only.
    Counting,
    /// Evenly in the logarithm.
    Log,
    /// Name `i` stands at the value `i`.
    Names(Vec<String>),
}

/// Marks of one colour. Series of one name share their colour and their entry in the legend.
#[derive(Clone, Debug)]
pub struct Series {
    /// Its entry in the legend; empty for none.
    pub name: String,
    /// Without one, each name takes the next colour of [`Colour::PALETTE`].
    pub colour: Option<Colour>,
    /// What is drawn.
    pub marks: Marks,
    /// Whether points have their numbers beside them, from 1, where there is room.
    pub is_numbered: bool,
}

/// What a series draws.
#[derive(Clone, Debug)]
pub enum Marks {
    /// A line through each (x, y).
    Line(Vec<(f64, f64)>),
    /// A dot at each (x, y). Of very many, crowded ones merge into darker ones.
    Points(Vec<(f64, f64)>),
    /// A dot and an error bar at each (x, y, low, high).
    Intervals(Vec<(f64, f64, f64, f64)>),
    /// A pale area through each (x, low, high).
    Band(Vec<(f64, f64, f64)>),
    /// A bar up to each (x, y), where x is a whole number. Several such series stand side by side.
    Bars(Vec<(f64, f64)>),
    /// A dashed line across the chart at this y.
    Level(f64),
    /// A dashed line up the chart at this x.
    Upright(f64),
}

/// Red, green and blue. The constants are Okabe and Ito's,
/// which colour-blind readers can tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colour(pub u8, pub u8, pub u8);

impl Colour {
    /// For the main thing.
    pub const BLUE: Self = Self(0, 114, 178);
    /// For what should catch the eye.
    pub const RED: Self = Self(213, 94, 0);
    /// For what is aimed at.
    pub const GREEN: Self = Self(0, 158, 115);
    /// For what stands behind the main thing.
    pub const SKY: Self = Self(86, 180, 233);
    /// For the background.
    pub const GREY: Self = Self(150, 150, 150);
    /// For text and limits.
    pub const BLACK: Self = Self(34, 34, 34);
    /// The colours that series take in turn.
    pub const PALETTE: [Self; 8] = [
        Self::BLUE,
        Self::RED,
        Self::GREEN,
        Self(204, 121, 167),
        Self(230, 159, 0),
        Self::SKY,
        Self::BLACK,
        Self::GREY,
    ];
}

impl Chart {
    /// A chart without data.
    pub fn new(title: impl Into<String>, x: Axis, y: Axis) -> Self {
        Self { title: title.into(), x, y, series: Vec::new(), sideways: false, size: (640, 400) }
    }

    /// The chart with one more series, unless that is empty.
    pub fn with(mut self, series: Series) -> Self {
        if !series.marks.extent().is_empty() {
            self.series.push(series);
        }
        self
    }

    /// The chart at this width and height.
    pub fn sized(self, width: u32, height: u32) -> Self {
        let size = (width, height);
        Self { size, ..self }
    }

    /// The chart with `x` running down the page.
    pub fn sideways(self) -> Self {
        let sideways = true;
        Self { sideways, ..self }
    }

    /// An `<svg>` element, for a page or a file.
    pub fn svg(&self) -> String {
        draw::svg(self)
    }
}

impl Axis {
    /// An axis with this spacing that spans the data.
    pub fn new(label: impl Into<String>, spacing: Spacing) -> Self {
        Self { label: label.into(), spacing, range: None }
    }

    /// An ordinary axis.
    pub fn linear(label: impl Into<String>) -> Self {
        Self::new(label, Spacing::Linear)
    }

    /// An axis of whole numbers.
    pub fn counting(label: impl Into<String>) -> Self {
        Self::new(label, Spacing::Counting)
    }

    /// A logarithmic axis.
    pub fn log(label: impl Into<String>) -> Self {
        Self::new(label, Spacing::Log)
    }

    /// An axis with name `i` at the value `i`.
    pub fn names(names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let names = names.into_iter().map(Into::into).collect();
        Self::new("", Spacing::Names(names))
    }

    /// The axis from `low` to `high`, whatever the data.
    pub fn spanning(self, low: f64, high: f64) -> Self {
        let range = Some((low, high));
        Self { range, ..self }
    }
}

impl Series {
    fn new(name: impl Into<String>, marks: Marks) -> Self {
        Self { name: name.into(), colour: None, marks, is_numbered: false }
    }

    /// The same, with or without a number beside each point.
    pub fn numbered(self, is_numbered: bool) -> Self {
        Self { is_numbered, ..self }
    }

    /// See [`Marks::Line`].
    pub fn line(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(name, Marks::Line(points.into_iter().collect()))
    }

    /// See [`Marks::Points`].
    pub fn points(name: impl Into<String>, points: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(name, Marks::Points(points.into_iter().collect()))
    }

    /// See [`Marks::Intervals`].
    pub fn intervals(
        name: impl Into<String>,
        points: impl IntoIterator<Item = (f64, f64, f64, f64)>,
    ) -> Self {
        Self::new(name, Marks::Intervals(points.into_iter().collect()))
    }

    /// See [`Marks::Band`].
    pub fn band(name: impl Into<String>, edges: impl IntoIterator<Item = (f64, f64, f64)>) -> Self {
        Self::new(name, Marks::Band(edges.into_iter().collect()))
    }

    /// See [`Marks::Bars`].
    pub fn bars(name: impl Into<String>, tops: impl IntoIterator<Item = (f64, f64)>) -> Self {
        Self::new(name, Marks::Bars(tops.into_iter().collect()))
    }

    /// See [`Marks::Level`].
    pub fn level(name: impl Into<String>, y: f64) -> Self {
        Self::new(name, Marks::Level(y))
    }

    /// See [`Marks::Upright`].
    pub fn upright(name: impl Into<String>, x: f64) -> Self {
        Self::new(name, Marks::Upright(x))
    }

    /// The series in this colour.
    pub fn coloured(self, colour: Colour) -> Self {
        let colour = Some(colour);
        Self { colour, ..self }
    }
}

impl Marks {
    /// Each (x, y) that the axes must reach; NaN where any will do.
    fn extent(&self) -> Vec<(f64, f64)> {
        match self {
            Self::Line(points) | Self::Points(points) => points.clone(),
            Self::Intervals(points) => {
                points.iter().flat_map(|&(x, y, low, high)| [(x, y), (x, low), (x, high)]).collect()
            }
            Self::Band(edges) => {
                edges.iter().flat_map(|&(x, low, high)| [(x, low), (x, high)]).collect()
            }
            Self::Bars(tops) => {
                tops.iter().flat_map(|&(x, y)| [(x - 0.5, 0.0), (x + 0.5, y)]).collect()
            }
            &Self::Level(y) => vec![(f64::NAN, y)],
            &Self::Upright(x) => vec![(x, f64::NAN)],
        }
    }
}
