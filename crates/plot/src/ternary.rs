//! A map of a value over the blends of three components.

use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::Colour;
use super::canvas::{self, Pixel, fitted, rgb, write};
use super::shades::{draw_key, shade};

const SIZE: (u32, u32) = (420, 400);
/// Top, left and right.
const CORNERS: [(f64, f64); 3] = [(210.0, 50.0), (45.0, 336.0), (375.0, 336.0)];
const BLANK: RGBColor = RGBColor(228, 228, 228);

/// A triangle of coloured cells. A place in it is three shares that add up to 1.
#[derive(Clone, Debug)]
pub struct Ternary {
    /// Stands above the map.
    pub title: String,
    /// The components at the top, left and right corner.
    pub corners: [String; 3],
    /// How many steps a side has.
    pub steps: usize,
    /// A value for each of [`Self::lattice`]; NaN leaves its cell grey.
    pub values: Vec<f64>,
    /// Places to mark with a dot.
    pub dots: Vec<[f64; 3]>,
    /// A place to mark with a ring.
    pub ring: [f64; 3],
}

impl Ternary {
    /// The places whose shares are whole steps.
    pub fn lattice(steps: usize) -> impl Iterator<Item = [f64; 3]> {
        (0..=steps)
            .flat_map(move |a| (0..=steps - a).map(move |b| [a, b, steps - a - b]))
            .map(move |place| place.map(|count| count as f64 / steps as f64))
    }

    /// An `<svg>` element, for a page or a file.
    pub fn svg(&self) -> String {
        let known = || self.values.iter().copied();
        let low = known().fold(f64::NAN, f64::min);
        let high = known().fold(f64::NAN, f64::max);
        canvas::sheet(&self.title, SIZE, |canvas| {
            for (place, &value) in Self::lattice(self.steps).zip(&self.values) {
                let colour = match value.is_nan() {
                    true => BLANK,
                    false => shade((value - low) / (high - low).max(f64::MIN_POSITIVE)),
                };
                canvas.draw(&Polygon::new(self.cell(place), colour))?;
            }
            let dots: Vec<_> = self.dots.iter().copied().map(pixel).collect();
            for (dot, _) in canvas::thinned(&dots) {
                canvas.draw(&Circle::new(dot, 2, WHITE.filled()))?;
                canvas.draw(&Circle::new(dot, 2, rgb(Colour::BLACK)))?;
            }
            let ring = rgb(Colour::RED).stroke_width(3);
            canvas.draw(&Circle::new(pixel(self.ring), 7, ring))?;
            let [top, left, right] = self.corners.each_ref().map(|name| fitted(name, 180));
            write(canvas, &top, (210, 36), HPos::Center)?;
            write(canvas, &left, (30, 351), HPos::Left)?;
            write(canvas, &right, (390, 351), HPos::Right)?;
            draw_key(canvas, low, high)
        })
    }

    /// The hexagon of places nearest to this one, cut off at the triangle's sides.
    fn cell(&self, centre: [f64; 3]) -> Vec<Pixel> {
        // In sixths of a step: a third of the way round, by corners and the middles of sides.
        const THIRD: [[f64; 3]; 4] =
            [[4.0, -2.0, -2.0], [3.0, 0.0, -3.0], [2.0, 2.0, -4.0], [0.0, 3.0, -3.0]];
        let sixth = 1.0 / (6 * self.steps) as f64;
        let vertex = |offset: [f64; 3], turn: usize| {
            let place = [0, 1, 2].map(|i| centre[i] + sixth * offset[(i + 3 - turn) % 3]);
            let outside = place.iter().any(|&share| share < 0.0);
            pixel(if outside { centre } else { place })
        };
        (0..3).flat_map(|turn| THIRD.map(|offset| vertex(offset, turn))).collect()
    }
}

fn pixel(place: [f64; 3]) -> Pixel {
    let (x, y) = (place.iter().zip(CORNERS)).fold((0.0, 0.0), |sum, (share, corner)| {
        (sum.0 + share * corner.0, sum.1 + share * corner.1)
    });
    (x.round() as i32, y.round() as i32)
}
