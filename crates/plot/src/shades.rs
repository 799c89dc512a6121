//! The colours of a map, and the key below it.

use diagnostic::wording::rounded_beside;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{Canvas, Drawn, write};

/// Viridis, which also reads in grey print.
pub fn shade(share: f64) -> RGBColor {
    ViridisRGB::get_color(share.clamp(0.0, 1.0))
}

pub fn draw_key(canvas: &Canvas, low: f64, high: f64) -> Drawn {
    for step in 0..20 {
        let x = 130 + 8 * step;
        let colour = shade(f64::from(step) / 19.0).filled();
        canvas.draw(&Rectangle::new([(x, 374), (x + 8, 386)], colour))?;
    }
    let label = |value| rounded_beside(value, high - low);
    write(canvas, &label(low), (124, 380), HPos::Right)?;
    write(canvas, &label(high), (296, 380), HPos::Left)
}
