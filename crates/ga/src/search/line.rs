//! Straight lines of grid points through a recipe.

use smallvec::{SmallVec, smallvec};

use crate::Space;
use crate::space::ledger::Ledger;

/// A short list of columns, kept off the heap.
pub type Columns = SmallVec<[usize; 24]>;

/// A direction: how many steps each column takes per move along the line. None is 0.
#[derive(Clone, Debug)]
pub struct Line(pub SmallVec<[(usize, i64); 4]>);

impl Line {
    /// One column rises and its partner, if it has one, falls as much.
    pub fn trade(column: usize, partner: Option<usize>) -> Self {
        match partner {
            Some(partner) => Self(smallvec![(column, 1), (partner, -1)]),
            None => Self(smallvec![(column, 1)]),
        }
    }

    /// The direction with a whole pace for each of these columns; those at 0 are left out.
    pub fn with_paces(columns: &[usize], paces: &[f64]) -> Self {
        let moving = columns.iter().zip(paces).filter(|(_, pace)| **pace != 0.0);
        Self(moving.map(|(&column, &pace)| (column, pace as i64)).collect())
    }

    #[inline]
    pub fn advance(&self, steps: &mut [i64], moves: i64) {
        for &(column, pace) in &self.0 {
            steps[column] += pace * moves;
        }
    }
}

impl Space {
    /// Whether a column is a coordinate of the recipe's polyhedron.
    #[inline]
    pub(crate) fn is_free(&self, column: usize, steps: &[i64]) -> bool {
        let limits = &self.limits[column];
        steps[column] != limits.away && limits.low < limits.high && !self.grids[column].is_labels()
    }

    pub(crate) fn free_columns(&self, steps: &[i64]) -> Columns {
        (0..steps.len()).filter(|&column| self.is_free(column, steps)).collect()
    }

    /// How many moves back (≤ 0) and forth stay within the columns' limits and the mixtures'
    /// totals.
    pub(super) fn chord(&self, line: &Line, steps: &[i64]) -> (i64, i64) {
        let (mut back, mut forth) = (i64::MIN, i64::MAX);
        let mut confine = |at: i64, pace: i64, (low, high): (i64, i64)| {
            let (behind, ahead) =
                if pace > 0 { (at - low, high - at) } else { (high - at, at - low) };
            let moves = |room: i64| {
                if pace.abs() == 1 { room.max(0) } else { room.max(0) / pace.abs() }
            };
            (back, forth) = (back.max(-moves(behind)), forth.min(moves(ahead)));
        };
        for &(column, pace) in &line.0 {
            confine(steps[column], pace, (self.limits[column].low, self.limits[column].high));
            if let Some(mixture) = self.mixture_of(column) {
                let inside = line.0.iter().filter(|(other, _)| mixture.columns.contains(other));
                let net: i64 = inside.map(|(_, pace)| pace).sum();
                if net != 0 {
                    confine(mixture.tally(steps).0, net, mixture.total);
                }
            }
        }
        (back, forth)
    }

    /// Makes the moves if every rule that they touch holds afterwards.
    pub(super) fn try_moves(
        &self,
        line: &Line,
        steps: &mut [i64],
        ledger: &mut Ledger,
        moves: i64,
    ) -> bool {
        let advance = |steps: &mut [i64], ledger: &mut Ledger, moves: i64| {
            line.advance(steps, moves);
            line.0.iter().for_each(|&(column, pace)| ledger.add(column, pace * moves));
        };
        advance(steps, ledger, moves);
        let mut touched = line.0.iter().flat_map(|&(column, _)| &self.ties.formulas[column]);
        let holds = touched.all(|&formula| ledger.holds(formula, steps));
        if !holds {
            advance(steps, ledger, -moves);
        }
        holds
    }
}
