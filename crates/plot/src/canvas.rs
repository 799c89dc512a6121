//! A sheet of SVG to draw on, and text that fits it.

use plotters::coord::Shift;
use plotters::prelude::*;
use plotters::style::text_anchor::{HPos, Pos, VPos};

use super::Colour;

pub type Canvas<'a> = DrawingArea<SVGBackend<'a>, Shift>;
pub type Drawn = Result<(), DrawingAreaErrorKind<std::io::Error>>;
pub type Pixel = (i32, i32);

/// The room that a title takes at the top.
pub const TITLE_HEIGHT: i32 = 26;
/// A generous mean width of a letter, since the reader's font is not known.
const LETTER_WIDTH: f64 = 6.8;
/// Plotters takes a line's height for the size, and divides it by this.
const LINE_HEIGHT: f64 = 1.24;
const FAMILY: &str = "Helvetica, Arial, sans-serif";

/// A white sheet with a title and whatever `draw` adds.
pub fn sheet(title: &str, size: (u32, u32), draw: impl FnOnce(&Canvas) -> Drawn) -> String {
    let mut svg = String::new();
    let all = |canvas: Canvas| {
        canvas.fill(&WHITE)?;
        let bold = (FAMILY, 13.0 * LINE_HEIGHT, FontStyle::Bold).into_font();
        let title = fitted(title, size.0 as i32 * 19 / 20);
        canvas.draw_text(&title, &bold.color(&rgb(Colour::BLACK)), (4, 6))?;
        draw(&canvas)?;
        canvas.present()
    };
    all(SVGBackend::with_string(&mut svg, size).into_drawing_area())
        .expect("writing to a string cannot fail");
    svg
}

pub fn rgb(Colour(red, green, blue): Colour) -> RGBColor {
    RGBColor(red, green, blue)
}

/// The style of all text but the title.
pub fn font() -> TextStyle<'static> {
    let font = (FAMILY, 12.0 * LINE_HEIGHT).into_font();
    font.color(&rgb(Colour::BLACK))
}

/// Writes text with its left end, middle or right end at a pixel.
pub fn write(canvas: &Canvas, text: &str, at: Pixel, anchor: HPos) -> Drawn {
    canvas.draw_text(text, &font().pos(Pos::new(anchor, VPos::Center)), at)
}

pub fn width_of(text: &str) -> i32 {
    (text.chars().count() as f64 * LETTER_WIDTH).ceil() as i32
}

/// The text within so many pixels. A long one loses its middle, as like names differ at their ends.
pub fn fitted(text: &str, width: i32) -> String {
    // XML has no spelling for control characters.
    let mut letters: Vec<char> = text.replace(char::is_control, " ").chars().collect();
    let room = ((f64::from(width) / LETTER_WIDTH) as usize).max(3);
    if letters.len() > room {
        letters.splice(room / 2..letters.len() - (room - 1) / 2, ['…']);
    }
    letters.into_iter().collect()
}

/// The dots to draw of very many, each with the number that it stands for: one in each square of
/// the finest grid that leaves few enough. Unlike a random sample, this keeps every stray one.
pub fn thinned(all: &[Pixel]) -> Vec<(Pixel, usize)> {
    const MOST: usize = 1200;
    let mut dots: Vec<_> = all.iter().map(|&dot| (dot, 1)).collect();
    let mut side = 1;
    while dots.len() > MOST {
        let mut squares = indexmap::IndexMap::new();
        for &(x, y) in all {
            squares.entry((x / side, y / side)).or_insert(((x, y), 0)).1 += 1;
        }
        dots = squares.into_values().collect();
        side += 1;
    }
    dots
}

macro_rules! render_as_figure {
    ($($kind:ident),*) => {$(
        impl maud::Render for crate::$kind {
            fn render(&self) -> maud::Markup {
                let svg = maud::PreEscaped(self.svg());
                maud::html! { figure role="img" aria-label=(self.title) { (svg) } }
            }
        }
    )*};
}

render_as_figure!(Chart, Contour, Ternary);
