//! Lays a chart out, and draws its axes, marks and legend.

use plotters::element::DashedPathElement;
use plotters::prelude::*;
use plotters::style::text_anchor::HPos;

use super::canvas::{self, Canvas, Drawn, Pixel, TITLE_HEIGHT, fitted, rgb, width_of};
use super::scale::Scale;
use super::{Chart, Colour, Marks, Series, Spacing};

const LEGEND_LINE: i32 = 18;
/// The room of a legend entry's sample, before its name.
const SAMPLE_WIDTH: i32 = 22;
/// The room of an axis's label.
const LABEL_ROOM: i32 = 18;
const BAND_OPACITY: f64 = 0.2;

pub fn svg(chart: &Chart) -> String {
    let (width, height) = chart.size;
    let legend = legend(chart);
    let top = legend.last().map_or(TITLE_HEIGHT, |(_, at)| at.1 + 12);
    let size = (width, height + (top - TITLE_HEIGHT) as u32);
    canvas::sheet(&chart.title, size, |canvas| {
        for (name, at) in &legend {
            draw_entry(canvas, chart, name, *at)?;
        }
        draw_plot(canvas, chart, top)
    })
}

/// Each name once, in the order of the series.
fn names(chart: &Chart) -> indexmap::IndexSet<&str> {
    chart.series.iter().map(|series| &*series.name).collect()
}

fn colour(chart: &Chart, series: &Series) -> RGBColor {
    let place = names(chart).get_index_of(&*series.name).unwrap_or(0);
    let own = Colour::PALETTE[place % Colour::PALETTE.len()];
    rgb(series.colour.unwrap_or(own))
}

/// The legend's entries and where each starts.
/// They flow in lines under the title, clear of the data.
fn legend(chart: &Chart) -> Vec<(&str, Pixel)> {
    let mut at = (4, TITLE_HEIGHT + 7);
    let named = names(chart).into_iter().filter(|name| !name.is_empty());
    let entries = named.map(|name| {
        let width = SAMPLE_WIDTH + width_of(name);
        if at.0 > 4 && at.0 + width > chart.size.0 as i32 {
            at = (4, at.1 + LEGEND_LINE);
        }
        let start = at;
        at.0 += width + 6;
        (name, start)
    });
    entries.collect()
}

fn draw_entry(canvas: &Canvas, chart: &Chart, name: &str, (x, y): Pixel) -> Drawn {
    for series in chart.series.iter().filter(|series| series.name == name) {
        let colour = colour(chart, series);
        let (ends, corners) = (vec![(x, y), (x + 16, y)], [(x, y - 5), (x + 16, y + 5)]);
        match series.marks {
            Marks::Line(_) => canvas.draw(&PathElement::new(ends, colour.stroke_width(2))),
            Marks::Level(_) | Marks::Upright(_) => {
                canvas.draw(&DashedPathElement::new(ends, 6, 4, colour))
            }
            Marks::Bars(_) => canvas.draw(&Rectangle::new(corners, colour.filled())),
            Marks::Band(_) => {
                canvas.draw(&Rectangle::new(corners, colour.mix(BAND_OPACITY).filled()))
            }
            Marks::Points(_) | Marks::Intervals(_) => {
                canvas.draw(&Circle::new((x + 10, y), 3, colour.filled()))
            }
        }?;
    }
    let name = fitted(name, chart.size.0 as i32 - x - SAMPLE_WIDTH);
    canvas::write(canvas, &name, (x + SAMPLE_WIDTH - 2, y), HPos::Left)
}

fn draw_plot(canvas: &Canvas, chart: &Chart, top: i32) -> Drawn {
    let (width, height) = (chart.size.0 as i32, chart.size.1 as i32);
    let extent = || chart.series.iter().flat_map(|series| series.marks.extent());
    let room = turned(chart, (width / 60, height / 40));
    let x = Scale::new(&chart.x, extent().map(|at| at.0), room.0.max(5) as usize);
    let y = Scale::new(&chart.y, extent().map(|at| at.1), room.1.max(5) as usize);
    let (mut across, mut up) = match chart.sideways {
        true => (y.clone(), x.clone().reversed()),
        false => (x.clone(), y.clone()),
    };
    let (bottom_axis, left_axis) = turned(chart, (&chart.x, &chart.y));
    let label_room = |label: &str| if label.is_empty() { 0 } else { LABEL_ROOM };
    let left = up.fit_labels(width * 2 / 5) + 12 + label_room(&left_axis.label);
    let widest = across.fit_labels(match bottom_axis.spacing {
        Spacing::Names(_) => (width - left) / across.tick_count().max(1) as i32,
        _ => width,
    });
    let mut axes = ChartBuilder::on(canvas)
        .margin_top(top + 2)
        .margin_left(2)
        .margin_right((widest / 2).clamp(8, 24))
        .x_label_area_size(24 + label_room(&bottom_axis.label))
        .y_label_area_size(left)
        .build_cartesian_2d(across, up)?;
    axes.configure_mesh()
        .bold_line_style(RGBColor(232, 232, 232))
        .axis_style(rgb(Colour::GREY))
        .set_all_tick_mark_size(3)
        .label_style(canvas::font())
        .x_desc(fitted(&bottom_axis.label, width - left))
        .y_desc(fitted(&left_axis.label, height - 60))
        .draw()?;
    let pixel = |at: (f64, f64)| {
        (x.shows(at.0) && y.shows(at.1)).then(|| axes.backend_coord(&turned(chart, at)))
    };
    draw_marks(canvas, chart, (&x, &y), &pixel)
}

/// A pair of x and y as one of across and up.
fn turned<T>(chart: &Chart, (x, y): (T, T)) -> (T, T) {
    if chart.sideways { (y, x) } else { (x, y) }
}

fn draw_marks(
    canvas: &Canvas,
    chart: &Chart,
    (x, y): (&Scale, &Scale),
    pixel: &dyn Fn((f64, f64)) -> Option<Pixel>,
) -> Drawn {
    let pixels = |points: &[(f64, f64)]| -> Vec<Pixel> {
        let mut pixels: Vec<_> = points.iter().copied().filter_map(pixel).collect();
        pixels.dedup();
        pixels
    };
    // On a log scale, a range that reaches down to 0 runs off the foot of the chart.
    let floored = |low: f64| {
        if low <= 0.0 && !y.shows(low) { y.base() } else { low }
    };
    let is_bars = |series: &&Series| matches!(series.marks, Marks::Bars(_));
    let bar_width = 0.8 / chart.series.iter().filter(is_bars).count() as f64;
    let mut bar_start = -0.4;
    for series in &chart.series {
        let colour = colour(chart, series);
        match &series.marks {
            Marks::Line(points) => {
                canvas.draw(&PathElement::new(pixels(points), colour.stroke_width(2)))?;
            }
            Marks::Points(points) => {
                let dots = pixels(points);
                if series.is_numbered {
                    draw_numbers(canvas, &dots)?;
                }
                draw_dots(canvas, &dots, points.len(), colour)?;
            }
            Marks::Intervals(points) => {
                for &(at, middle, low, high) in points {
                    let bar = pixels(&[(at, floored(low)), (at, high)]);
                    canvas.draw(&PathElement::new(bar, colour.mix(0.6).stroke_width(2)))?;
                    if let Some(dot) = pixel((at, middle)) {
                        canvas.draw(&Circle::new(dot, 3, colour.filled()))?;
                    }
                }
            }
            Marks::Band(edges) => {
                let out = edges.iter().map(|&(at, low, _)| (at, floored(low)));
                let back = edges.iter().rev().map(|&(at, _, high)| (at, high));
                let outline = pixels(&out.chain(back).collect::<Vec<_>>());
                canvas.draw(&Polygon::new(outline, colour.mix(BAND_OPACITY)))?;
            }
            Marks::Bars(tops) => {
                for &(at, top) in tops {
                    let from = at + bar_start;
                    if let [a, b] = pixels(&[(from, y.base()), (from + bar_width, top)])[..] {
                        canvas.draw(&Rectangle::new([a, b], colour.filled()))?;
                    }
                }
                bar_start += bar_width;
            }
            &Marks::Upright(at) => {
                let ends = pixels(&[(at, y.range().start), (at, y.range().end)]);
                canvas.draw(&DashedPathElement::new(ends, 6, 4, colour))?;
            }
            &Marks::Level(level) => {
                let ends = pixels(&[(x.range().start, level), (x.range().end, level)]);
                canvas.draw(&DashedPathElement::new(ends, 6, 4, colour))?;
            }
        }
    }
    Ok(())
}

/// Writes each dot's number beside it, unless an earlier number is in the way.
fn draw_numbers(canvas: &Canvas, dots: &[Pixel]) -> Drawn {
    let mut written: Vec<Pixel> = Vec::new();
    for (&(x, y), number) in dots.iter().zip(1..=500) {
        if written.iter().all(|it| (it.0 - x).abs() > 18 || (it.1 - y).abs() > 11) {
            written.push((x, y));
            canvas::write(canvas, &number.to_string(), (x - 4, y + 8), HPos::Right)?;
        }
    }
    Ok(())
}

/// The dots of a series of so many `points`.
fn draw_dots(canvas: &Canvas, dots: &[Pixel], points: usize, colour: RGBColor) -> Drawn {
    let dots = canvas::thinned(dots);
    let most = dots.iter().map(|dot| dot.1).max().unwrap_or(1);
    for (dot, count) in dots {
        // A dot that stands for more is darker, so that crowds still show.
        let (radius, opacity) = match points {
            ..=150 => (3, 85),
            _ if most == 1 => (2, 55),
            _ => (2, 25 + 75 * count / most),
        };
        canvas.draw(&Circle::new(dot, radius, colour.mix(opacity as f64 / 100.0).filled()))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::super::Axis;
    use super::*;

    #[test]
    fn a_crowd_is_thinned_and_its_stray_is_kept() {
        let crowd = (0..20_000).map(|i| (f64::from(i % 141), f64::from(i / 141)));
        let svg = Chart::new("", Axis::linear(""), Axis::linear(""))
            .with(Series::points("", crowd.chain([(70.0, 300.0), (f64::NAN, 1.0)])))
            .svg();
        let height = |dot: &str| dot.split('"').next().unwrap().parse::<i32>().unwrap();
        let heights: Vec<_> = svg.split("cy=\"").skip(1).map(height).collect();
        assert!((300..=1200).contains(&heights.len()));
        assert_eq!(heights.iter().filter(|&&y| y < 100).count(), 1);
    }
}
