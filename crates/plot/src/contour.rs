//! Filled contours of a value over two amounts.

use diagnostic::wording::rounded;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::Colour;
use super::canvas::{self, fitted, rgb, write};
use super::ternary::{draw_key, shade};

/// The map's left and lower edge, and its side, in pixels.
const FRAME: (i32, i32, i32) = (90, 326, 280);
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
        let (left, bottom, side) = FRAME;
        let known = || self.values.iter().flatten().flatten().copied();
        let (low, high) = (known().fold(f64::MAX, f64::min), known().fold(f64::MIN, f64::max));
        let offset = |axis: usize, level: f64| {
            (level / (self.levels[axis].len() - 1) as f64 * f64::from(side)) as i32
        };
        canvas::sheet(&self.title, (420, 400), |canvas| {
            for y in (0..side).step_by(CELL as usize) {
                let band = |x: i32| {
                    let value =
                        self.at([x, y].map(|it| f64::from(it + CELL / 2) / f64::from(side)))?;
                    Some((BANDS * (value - low) / (high - low)).floor().min(BANDS - 1.0))
                };
                let cells = Vec::from_iter((0..side).step_by(CELL as usize).map(|x| (x, band(x))));
                for run in cells.chunk_by(|a, b| a.1 == b.1) {
                    let corners = [
                        (left + run[0].0, bottom - y),
                        (left + run[run.len() - 1].0 + CELL, bottom - y - CELL),
                    ];
                    run[0].1.iter().try_for_each(|band| {
                        canvas.draw(&Rectangle::new(corners, shade(band / (BANDS - 1.0)).filled()))
                    })?;
                }
            }
            for (axis, levels) in self.levels.iter().enumerate() {
                for at in [0, levels.len() / 2, levels.len() - 1] {
                    let along = offset(axis, at as f64);
                    let (pixel, anchor) = [
                        ((left + along, bottom + 10), HPos::Center),
                        ((left - 4, bottom - along), HPos::Right),
                    ][axis];
                    write(canvas, &rounded(levels[at]), pixel, anchor)?;
                }
            }
            let [x, y] = [0, 1].map(|axis| {
                let (levels, value) = (&self.levels[axis], self.ring[axis]);
                let below =
                    levels.partition_point(|&level| level <= value).clamp(1, levels.len() - 1) - 1;
                offset(
                    axis,
                    below as f64
                        + ((value - levels[below]) / (levels[below + 1] - levels[below]))
                            .clamp(0.0, 1.0),
                )
            });
            canvas.draw(&Circle::new(
                (left + x, bottom - y),
                7,
                rgb(Colour::RED).stroke_width(3),
            ))?;
            write(
                canvas,
                &fitted(&self.names[0], side),
                (left + side / 2, bottom + 28),
                HPos::Center,
            )?;
            write(canvas, &fitted(&self.names[1], side), (4, 33), HPos::Left)?;
            draw_key(canvas, low, high)
        })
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
