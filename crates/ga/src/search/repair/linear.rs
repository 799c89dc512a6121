//! Mends a linear comparison:
//! by trades within the polyhedron, and failing that by other components.

use rand::Rng;
use rand::seq::{IndexedRandom, SliceRandom};
use smallvec::SmallVec;

use super::Repair;
use crate::search::lattice::Patch;
use crate::search::line::{Columns, Line};
use crate::space::OFF;
use crate::space::formula::{Linear, Reads, Term};

impl<'a, R: Rng> Repair<'a, R> {
    pub(super) fn mend_linear(&mut self, linear: &'a Linear) {
        let holds_equalities = self.space.ties.has_equalities && linear.exact.is_none();
        for _ in 0..3 {
            if (holds_equalities && self.push_along_lattice(linear))
                || self.push_terms(linear)
                || self.close_gap(linear)
            {
                return;
            }
            self.change_components(linear);
        }
    }

    /// How far the sum has to fall, or `None` if the comparison holds.
    fn gap(&self, linear: &Linear) -> Option<f64> {
        let excess = || linear.excess(&self.space.grids, self.steps);
        match linear.exact {
            _ if linear.holds(&self.space.grids, self.steps) => None,
            Some(_) if !linear.is_equality => Some(excess().max(0.0) + linear.noise),
            Some(_) => Some(excess()),
            None => Some(excess().round()),
        }
    }

    fn seeds(&self, linear: &Linear) -> Columns {
        let stepped = linear.terms.iter().filter(|term| term.reads == Reads::Steps);
        stepped
            .map(|term| term.column)
            .filter(|&column| self.space.is_free(column, self.steps))
            .collect()
    }

    /// Moves that keep the other equalities.
    /// Like the next two, it says whether the comparison holds now.
    fn push_along_lattice(&mut self, linear: &'a Linear) -> bool {
        let seeds = self.seeds(linear);
        for _ in 0..2 * seeds.len() {
            let (Some(gap), Some(&seed)) = (self.gap(linear), seeds.choose(self.rng)) else {
                return true;
            };
            if let Some(line) =
                Patch::new(self.space, 0.0, Some(linear)).line(seed, self.steps, self.rng)
            {
                self.push(linear, &line, gap);
            }
        }
        self.gap(linear).is_none() || self.close_gap(linear)
    }

    /// Takes the terms in random order, each as far as it helps.
    fn push_terms(&mut self, linear: &Linear) -> bool {
        let can_move = |term: &&Term| {
            matches!(term.reads, Reads::From(_)) || self.space.is_free(term.column, self.steps)
        };
        let mut terms: SmallVec<[&Term; 16]> = linear.terms.iter().filter(can_move).collect();
        terms.shuffle(self.rng);
        terms.sort_by_key(|term| self.spared.contains(&term.column));
        let mut gap = self.gap(linear);
        for term in terms {
            let Some(wanted) = gap else { break };
            let (column, step) = (term.column, self.steps[term.column]);
            match term.reads {
                Reads::From(first) if (step >= first) != (term.weight * wanted > 0.0) => continue,
                Reads::From(first) if step >= first => self.move_within(column, OFF, first - 1),
                Reads::From(first) => self.move_within(column, first, i64::MAX),
                _ if !self.space.is_free(column, self.steps) => continue,
                Reads::Value => self.push_value(linear, term, wanted),
                Reads::Steps => self.push_amount(linear, column, wanted),
            }
            self.work += linear.terms.len();
            gap = self.gap(linear);
        }
        gap.is_none()
    }

    /// Solves for the remainder that single trades leave of an equality,
    /// since it is no multiple of theirs.
    fn close_gap(&mut self, linear: &'a Linear) -> bool {
        if !linear.is_equality || linear.exact.is_some() {
            return false;
        }
        let Some(gap) = self.gap(linear) else {
            return true;
        };
        let seeds = self.seeds(linear);
        let found = (0..2).find_map(|_| {
            let seed = *seeds.choose(self.rng)?;
            Patch::new(self.space, 0.0, Some(linear)).closing_move(seed, gap, self.steps, self.rng)
        });
        found.inspect(|line| line.advance(self.steps, 1)).is_some()
    }

    fn push_value(&mut self, linear: &Linear, term: &Term, gap: f64) {
        let grid = &self.space.grids[term.column];
        let wanted = grid.value(self.steps[term.column]) - gap / term.weight;
        let limits = &self.space.limits[term.column];
        self.steps[term.column] = limits.clamp(grid.nearest(wanted));
        if !linear.is_equality && self.gap(linear).is_some() {
            self.steps[term.column] =
                limits.clamp(self.steps[term.column] - term.weight.signum() as i64);
        }
    }

    /// Moves a column alone, then in trade with others of its mixture.
    fn push_amount(&mut self, linear: &Linear, column: usize, mut gap: f64) {
        let mixture = self.space.mixture_of(column);
        if mixture.is_none_or(|mixture| !mixture.has_fixed_total()) {
            gap = self.push(linear, &Line::trade(column, None), gap);
        }
        let Some(mixture) = mixture else { return };
        for _ in 0..8 {
            let partner = mixture.pick(
                |other| {
                    self.steps[other] != 0
                        && other != column
                        && self.space.is_free(other, self.steps)
                },
                self.rng,
            );
            if gap == 0.0 || partner.is_none() {
                return;
            }
            gap = self.push(linear, &Line::trade(column, partner), gap);
        }
    }

    /// Goes along a line until the gap is closed or a limit is met. Returns the gap that is left.
    fn push(&mut self, linear: &Linear, line: &Line, gap: f64) -> f64 {
        let rise: f64 =
            line.0.iter().map(|&(column, pace)| linear.slope(column) * pace as f64).sum();
        if rise == 0.0 {
            return gap;
        }
        let wanted = -gap / rise;
        let rounded =
            if linear.is_equality { wanted.round() } else { wanted.abs().ceil().copysign(wanted) };
        let (back, forth) = self.space.chord(line, self.steps);
        let moves = (rounded as i64).clamp(back, forth);
        line.advance(self.steps, moves);
        let left = gap + rise * moves as f64;
        if linear.is_equality { left } else { left.max(0.0) }
    }

    /// Adds a component that helps, or drops or replaces one that harms.
    fn change_components(&mut self, linear: &Linear) {
        let (space, Some(gap)) = (self.space, self.gap(linear)) else {
            return;
        };
        let harm = |column: usize| linear.slope(column) * gap;
        let amounts = linear.terms.iter().filter(|term| term.reads == Reads::Steps);
        let mixtures: SmallVec<[_; 16]> =
            amounts.filter_map(|term| space.mixture_of(term.column)).collect();
        let Some(&mixture) = mixtures.choose(self.rng) else {
            return;
        };

        let optional = |column: usize| self.steps[column] != 0 && !space.limits[column].required;
        let leaving = (0..3)
            .filter_map(|_| mixture.pick(optional, self.rng))
            .max_by(|&a, &b| harm(a).total_cmp(&harm(b)));
        // An equality can also be out of reach because its components are too coarse.
        let bar = leaving
            .filter(|_| !linear.is_equality || self.rng.random())
            .map_or(f64::INFINITY, harm);
        let absent = |column: usize| self.steps[column] == 0 && space.limits[column].have_room();
        let joining = mixture.pick(|column| absent(column) && harm(column) < bar, self.rng);

        let is_full = mixture.tally(self.steps).1 >= mixture.count.1;
        let leaving = leaving.filter(|_| is_full || joining.is_none() || self.rng.random());
        let freed = leaving.map_or(0, |column| std::mem::take(&mut self.steps[column]));
        match (joining, leaving) {
            (Some(column), _) => self.set(column, freed.max(1)),
            (None, Some(column)) => self.set(column, 0),
            (None, None) => {}
        }
    }
}
