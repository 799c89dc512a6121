//! How a column appears in the program.

use microlp::Variable;

use super::{Program, Terms};
use crate::space::formula::Reads;
use crate::space::grid::Shape;

/// Grids with more steps are first solved as continuous, and rounded afterwards.
const COARSE: i64 = 1_000;
/// The cost of moving a column across its range,
/// large enough that one step is above the solver's tolerance.
const FULL_RANGE: f64 = 1e3;

#[derive(Clone)]
pub enum Encoding {
    /// One binary for each step number.
    Picks(Vec<(i64, Variable)>),
    /// A number that is 0 when the column is away, and a binary that is 1 when it is not.
    Level { level: Variable, here: Variable },
}

impl Program<'_> {
    /// What a term reads of a column, in the program's variables.
    pub(super) fn read(&mut self, column: usize, reads: Reads) -> Terms {
        let (grid, limits) = (&self.space.grids[column], self.space.limits[column]);
        match (self.encoding(column), reads) {
            (Encoding::Picks(picks), Reads::From(first)) => {
                picks.iter().filter(|pick| pick.0 >= first).map(|pick| (pick.1, 1.0)).collect()
            }
            (Encoding::Picks(picks), _) => {
                picks.iter().map(|pick| (pick.1, grid.value(pick.0.max(0)))).collect()
            }
            (Encoding::Level { level, here }, Reads::Steps) => {
                vec![(level, 1.0), (here, limits.away as f64)]
            }
            (Encoding::Level { level, .. }, Reads::Value) => vec![(level, self.unit(column))],
            (Encoding::Level { here, .. }, Reads::From(first)) if first <= limits.low => {
                vec![(here, 1.0)]
            }
            (Encoding::Level { .. }, Reads::From(first)) if first > limits.high => Terms::new(),
            (Encoding::Level { .. }, Reads::From(first)) => {
                let [above, below] = [(); 2].map(|()| self.variable(0.0, 1.0, true));
                self.between(&vec![(above, 1.0), (below, 1.0)], 1.0, 1.0, None);
                self.require_within(column, first, limits.high, Some(above));
                self.require_within(column, limits.away, first - 1, Some(below));
                vec![(above, 1.0)]
            }
        }
    }

    pub(super) fn encoding(&mut self, column: usize) -> Encoding {
        if let Some(known) = self.encodings.get(&column) {
            return known.clone();
        }
        let encoding = match self.space.grids[column].shape {
            Shape::Labels | Shape::Listed(_) => self.encode_picks(column),
            Shape::Even { .. } | Shape::SixDigits { .. } => self.encode_level(column),
        };
        self.encodings.insert(column, encoding.clone());
        encoding
    }

    fn encode_picks(&mut self, column: usize) -> Encoding {
        let (grid, limits, aim) =
            (&self.space.grids[column], self.space.limits[column], self.target[column]);
        let mut picks = Vec::new();
        for step in (limits.away..=limits.high).filter(|&step| limits.allow(step)) {
            let distance = if grid.is_labels() {
                f64::from(step != aim)
            } else {
                (step - aim).abs() as f64 / (grid.top + 1) as f64
            };
            picks.push((step, self.variable(FULL_RANGE * distance, 1.0, true)));
        }
        self.between(&picks.iter().map(|pick| (pick.1, 1.0)).collect(), 1.0, 1.0, None);
        Encoding::Picks(picks)
    }

    fn encode_level(&mut self, column: usize) -> Encoding {
        let (grid, limits) = (&self.space.grids[column], self.space.limits[column]);
        let (low, high) = if limits.have_room() {
            (self.level(column, limits.low), self.level(column, limits.high))
        } else {
            (1.0, 0.0)
        };
        let (aim, cost) = (
            self.level(column, self.target[column]),
            FULL_RANGE / self.level(column, grid.top).max(1.0),
        );
        let is_whole = grid.is_even() && (self.whole_steps || grid.top <= COARSE);
        let level = self.variable(if aim == 0.0 { cost } else { 0.0 }, high, is_whole);
        let here = self.variable(0.0, 1.0, true);
        self.between(&vec![(here, 1.0)], f64::from(limits.required), 1.0, None);
        self.between(&vec![(level, 1.0), (here, -low)], 0.0, f64::INFINITY, None);
        self.between(&vec![(level, 1.0), (here, -high)], f64::NEG_INFINITY, 0.0, None);
        if aim > 0.0 {
            let [over, under] = [high, aim].map(|top| self.variable(cost, top, false));
            self.between(&vec![(level, 1.0), (over, -1.0), (under, 1.0)], aim, aim, None);
        }
        Encoding::Level { level, here }
    }

    pub(super) fn level(&self, column: usize, step: i64) -> f64 {
        let (grid, away) = (&self.space.grids[column], self.space.limits[column].away);
        if grid.is_even() || step == away {
            (step - away) as f64
        } else {
            grid.value(step) / self.unit(column)
        }
    }

    /// On a log scale, levels are values in units of the lowest.
    pub(super) fn unit(&self, column: usize) -> f64 {
        self.space.grids[column].value(0)
    }
}
