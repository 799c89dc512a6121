//! What the experiments in `examples/` share. docs/findings.md says what they show.

use std::path::Path;

use runner::plot::Chart;

/// The result of an experiment.
pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Where the plots are kept.
pub const PLOTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/plots");

/// Saves charts as one picture, in rows of `columns`.
pub fn save_panels(path: &Path, columns: usize, panels: impl IntoIterator<Item = Chart>) -> Result {
    const WIDTH: usize = 360;
    /// A chart of 260 pixels, and two lines of legend.
    const HEIGHT: usize = 300;
    let placed = |(index, panel): (usize, Chart)| {
        let (x, y) = (index % columns * WIDTH, index / columns * HEIGHT);
        let svg = panel.sized(WIDTH as u32 - 10, 260).svg();
        format!("<g transform=\"translate({x} {y})\">\n{svg}</g>\n")
    };
    let panels: Vec<String> = panels.into_iter().enumerate().map(placed).collect();
    let (width, height) = (columns * WIDTH, panels.len().div_ceil(columns) * HEIGHT);
    let svg = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
         viewBox=\"0 0 {width} {height}\">\n\
         <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n{}</svg>\n",
        panels.concat()
    );
    Ok(std::fs::write(path, svg)?)
}
