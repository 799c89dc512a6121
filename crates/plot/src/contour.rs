//! Filled contours of a value over two amounts.

use diagnostic::wording::rounded;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::Colour;
use super::canvas::{self, Canvas, Drawn, fitted, rgb, write};
use super::shades::{draw_key, shade};

/// The map's left and lower edge, and its side, in pixels.
const LEFT: i32 = 90;
const BOTTOM: i32 = 326;
const SIDE: i32 = 280;
const CELL: i32 = 4;
const BANDS: f64 = 10.0;

/// Values on a grid, drawn as bands of equal height.
#[derive(Clone, Debug)]
pub struct Contour {
    /// Stands above the map.
    pub title: String,
    /// What goes across, and what goes up.
    pub names: [String; 2],
    /// Their rising levels, at least two each, which are drawn equally far apart.
    pub levels: [Vec<f64>; 2],
    /// By level across, then up. A gap is left white.
    pub values: Vec<Vec<Option<f64>>>,
    /// A place to mark with a ring.
    pub ring: [f64; 2],
}

impl Contour {
    /// An `<svg>` element, for a page or a file.
    pub fn svg(&self) -> String {
        let known = || self.values.iter().flatten().flatten().copied();
        let (low, high) = (known().fold(f64::MAX, f64::min), known().fold(f64::MIN, f64::max));
        canvas::sheet(&self.title, (420, 400), |canvas| {
            self.draw_bands(canvas, low, high)?;
            self.draw_ticks(canvas)?;
            let [x, y] = [0, 1].map(|axis| self.offset(axis, self.level(axis, self.ring[axis])));
            let ring = rgb(Colour::RED).stroke_width(3);
            canvas.draw(&Circle::new((LEFT + x, BOTTOM - y), 7, ring))?;
            let [across, up] = self.names.each_ref().map(|name| fitted(name, SIDE));
            write(canvas, &across, (LEFT + SIDE / 2, BOTTOM + 28), HPos::Center)?;
            write(canvas, &up, (4, 33), HPos::Left)?;
            draw_key(canvas, low, high)
        })
    }

    /// Neighbouring cells of one band make one rectangle, which keeps the file small.
    fn draw_bands(&self, canvas: &Canvas, low: f64, high: f64) -> Drawn {
        for y in (0..SIDE).step_by(CELL as usize) {
            let band = |x: i32| {
                let value = self.at([x, y].map(|it| f64::from(it + CELL / 2) / f64::from(SIDE)))?;
                Some((BANDS * (value - low) / (high - low)).floor().min(BANDS - 1.0))
            };
            let cells = Vec::from_iter((0..SIDE).step_by(CELL as usize).map(|x| (x, band(x))));
            for run in cells.chunk_by(|a, b| a.1 == b.1) {
                let (from, Some(band)) = run[0] else { continue };
                let to = run[run.len() - 1].0 + CELL;
                let corners = [(LEFT + from, BOTTOM - y), (LEFT + to, BOTTOM - y - CELL)];
                canvas.draw(&Rectangle::new(corners, shade(band / (BANDS - 1.0)).filled()))?;
            }
        }
        Ok(())
    }

    fn draw_ticks(&self, canvas: &Canvas) -> Drawn {
        for (axis, levels) in self.levels.iter().enumerate() {
            for at in [0, levels.len() / 2, levels.len() - 1] {
                let along = self.offset(axis, at as f64);
                let (pixel, anchor) = match axis {
                    0 => ((LEFT + along, BOTTOM + 10), HPos::Center),
                    _ => ((LEFT - 4, BOTTOM - along), HPos::Right),
                };
                write(canvas, &rounded(levels[at]), pixel, anchor)?;
            }
        }
        Ok(())
    }

    /// Where a value lies among an axis's levels: 1.5 is midway from the second to the third.
    fn level(&self, axis: usize, value: f64) -> f64 {
        let levels = &self.levels[axis];
        let below = levels.partition_point(|&level| level <= value).clamp(1, levels.len() - 1) - 1;
        let share = (value - levels[below]) / (levels[below + 1] - levels[below]);
        below as f64 + share.clamp(0.0, 1.0)
    }

    /// The pixels from the start of an axis to a level.
    fn offset(&self, axis: usize, level: f64) -> i32 {
        (level / (self.levels[axis].len() - 1) as f64 * f64::from(SIDE)) as i32
    }

    /// Bilinear between the four levels around a place, whose shares run from 0 to 1.
    fn at(&self, shares: [f64; 2]) -> Option<f64> {
        let [x, y] = [0, 1].map(|axis| shares[axis] * (self.levels[axis].len() - 1) as f64);
        let line = |at: usize| {
            Some(
                self.values[at][y as usize]? * (1.0 - y.fract())
                    + self.values[at][y as usize + 1]? * y.fract(),
            )
        };
        Some(line(x as usize)? * (1.0 - x.fract()) + line(x as usize + 1)? * x.fract())
    }
}
