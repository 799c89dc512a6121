//! A comparison as plots, and the folder that holds them with the CSV.

use std::fs;
use std::path::{Path, PathBuf};

use super::{Comparison, Entrant, Step, quartiles};
use crate::{Error, Result};
use plot::{Axis, Chart, Series};
use sheet::{self, Draft, Overwrite};

/// What a curve follows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    /// The best of all results so far, against real evaluations.
    Evaluations,
    /// The best of each really evaluated generation alone, against its number.
    Generations,
}

impl Comparison {
    /// A chart with this view's axes, and no curve yet.
    pub fn axes(&self, title: &str, view: View) -> Chart {
        let name = self.measure.name();
        let (x, y) = match view {
            View::Evaluations => ("real evaluations", format!("best {name} so far")),
            View::Generations => ("generation", format!("generation's best {name}")),
        };
        Chart::new(title, Axis::counting(x), Axis::linear(y))
    }

    /// The band between an entrant's quartiles, and the line of its medians.
    pub fn curve(&self, entrant: &Entrant, name: &str, view: View) -> [Series; 2] {
        let point = |generation: usize| {
            let over_seeds = |of: fn(Step) -> f64| quartiles(entrant.after(generation).map(of));
            let (x, merits) = match view {
                View::Evaluations => {
                    (over_seeds(|step| step.evaluations as f64)[1], over_seeds(|step| step.so_far))
                }
                View::Generations => (generation as f64, over_seeds(|step| step.alone)),
            };
            (x, merits.map(|merit| self.measure.score(merit)))
        };
        let points: Vec<_> = (1..=entrant.generations()).map(point).collect();
        [
            Series::band(name, points.iter().map(|&(x, [worse, _, better])| (x, worse, better))),
            Series::line(name, points.iter().map(|&(x, [_, median, _])| (x, median))),
        ]
    }

    /// Every entrant's median, with the quartiles too while few enough bands overlap.
    pub fn chart(&self, view: View) -> Chart {
        let has_bands = self.entrants.len() <= 3;
        let what = if has_bands { "medians and quartiles" } else { "medians" };
        let mut chart = self.axes(&format!("{}: {what} over seeds", self.name), view);
        for entrant in &self.entrants {
            let curve = self.curve(entrant, &entrant.contender.to_string(), view);
            chart.series.extend(curve.into_iter().skip(usize::from(!has_bands)));
        }
        chart
    }

    /// Each entrant's median and quartiles at the end.
    pub fn final_chart(&self) -> Chart {
        let names = self.entrants.iter().map(|entrant| entrant.contender.to_string());
        let interval = |(entrant, place): (&Entrant, u32)| {
            let [worse, median, better] =
                quartiles(entrant.ends()).map(|merit| self.measure.score(merit));
            (place.into(), median, worse, better)
        };
        let title = format!("{}: at the end of the budget", self.name);
        Chart::new(title, Axis::names(names), Axis::linear(format!("best {}", self.measure.name())))
            .with(Series::intervals(
                "median and quartiles over seeds",
                self.entrants.iter().zip(0..).map(interval),
            ))
            .sized(640, 100 + 24 * self.entrants.len() as u32)
            .sideways()
    }
}

/// A folder that can take a benchmark's files.
pub struct Folder {
    path: PathBuf,
    overwrite: Overwrite,
}

impl Folder {
    /// What it gets.
    pub const FILES: [&str; 4] =
        ["benchmark.csv", "evaluations.svg", "generations.svg", "final.svg"];

    /// Makes the folder, and refuses now what writing would refuse after all the work.
    pub fn new(path: &Path, overwrite: Overwrite) -> Result<Self> {
        if path.is_file() {
            return Err(Error::input(format!(
                "{} is a file; give the name of a folder",
                path.display()
            )));
        }
        fs::create_dir_all(path).map_err(|error| Error::file("make", path, &error))?;
        for name in Self::FILES {
            Draft::new(&path.join(name), overwrite)?;
        }
        Ok(Self { path: path.to_owned(), overwrite })
    }

    /// Writes the CSV and the plots.
    pub fn write(&self, comparison: &Comparison) -> Result<()> {
        let [table, plots @ ..] = Self::FILES.map(|name| self.path.join(name));
        sheet::write(&comparison.table(), &table, self.overwrite)?;
        let charts = [
            comparison.chart(View::Evaluations),
            comparison.chart(View::Generations),
            comparison.final_chart(),
        ];
        plots.iter().zip(charts).try_for_each(|(path, chart)| {
            Draft::new(path, self.overwrite)?.finish(chart.svg().as_bytes())
        })
    }
}
