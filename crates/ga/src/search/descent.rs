//! Repair for linear rules that pull against each other,
//! where mending one at a time goes in circles.
//!
//! It lowers E = Σ vᵢ², with vᵢ the distance beyond rule i's plane. A move is a random trade, which
//! may bring a component in or take one out, and its length is a Newton step on E.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::line::Line;
use crate::Space;
use crate::decimal::MOST_UNITS;
use crate::space::formula::Term;
use crate::space::ledger::Ledger;

/// Moves tried for each column, and the most weights that they may read in all.
const TRIES: usize = 400;
const WORK: usize = 4_000_000;
/// The work of choosing a move, in weights read.
const TRY: usize = 30;
/// A move that changes the components may raise E by up to this share, to get out of a dip.
const UPHILL: f64 = 0.4;

struct Plane {
    is_equality: bool,
    /// 1 over the squared length of its normal; 0 for a formula that is no plane.
    scale: f64,
    excess: f64,
}

impl Plane {
    fn beyond(&self, excess: f64) -> f64 {
        if self.is_equality || excess > 0.0 { excess } else { 0.0 }
    }

    fn energy(&self, excess: f64) -> f64 {
        self.beyond(excess).powi(2) * self.scale
    }
}

struct Descent<'a> {
    space: &'a Space,
    /// One for each formula.
    planes: Vec<Plane>,
    /// What one move of the present trade adds to each plane that it touches.
    rises: Vec<(usize, f64)>,
}

impl Space {
    /// Brings a recipe with sound mixtures nearer to its linear rules,
    /// and breaks no other rule on balance.
    /// Gives the work that it took.
    pub(super) fn descend(&self, steps: &mut [i64], rng: &mut impl Rng) -> usize {
        let mut descent = Descent::new(self, steps);
        let is_tied = |column: usize| {
            !self.ties.weights[column].is_empty() || self.ties.mixture[column].is_some()
        };
        let columns: Vec<usize> = (0..steps.len()).filter(|&column| is_tied(column)).collect();
        let mut exact = descent.energy();
        let (mut energy, mut work) = (exact, 0);
        for _ in 0..TRIES * columns.len() {
            let Some(&column) = columns.choose(rng).filter(|_| energy > 0.0 && work < WORK) else {
                break;
            };
            let mixture =
                self.mixture_of(column).filter(|mixture| mixture.has_fixed_total() || rng.random());
            let partner = mixture.and_then(|mixture| {
                mixture.pick(|other| steps[other] != 0 && other != column, rng)
            });
            energy += descent.trade(column, partner, energy, steps, rng).unwrap_or(0.0);
            // Summed changes would never come to exactly 0.
            if energy < 1e-6 * exact {
                exact = descent.energy();
                energy = exact;
            }
            work +=
                TRY + descent.rises.len() + mixture.map_or(1, |mixture| mixture.columns.len() / 4);
        }
        work
    }
}

impl<'a> Descent<'a> {
    fn new(space: &'a Space, steps: &[i64]) -> Self {
        let ledger = Ledger::new(space, steps);
        let planes = space.ties.gauges.iter().enumerate().map(|(index, gauge)| Plane {
            is_equality: gauge.is_equality,
            scale: space.formulas[index].as_plane().map_or(0.0, |linear| {
                let reach = |term: &Term| term.weight * space.grids[term.column].top.max(1) as f64;
                1.0 / linear.terms.iter().map(|term| reach(term).powi(2)).sum::<f64>()
            }),
            excess: ledger.excess(index),
        });
        Self { space, planes: planes.collect(), rises: Vec::new() }
    }

    fn energy(&self) -> f64 {
        self.planes.iter().map(|plane| plane.energy(plane.excess)).sum()
    }

    /// The change in E, if steps went between `column` and its partner.
    fn trade(
        &mut self,
        column: usize,
        partner: Option<usize>,
        energy: f64,
        steps: &mut [i64],
        rng: &mut impl Rng,
    ) -> Option<f64> {
        self.find_rises(column, partner);
        let (mut slope, mut curvature) = (0.0, 0.0);
        for &(index, rise) in &self.rises {
            let plane = &self.planes[index];
            let beyond = plane.beyond(plane.excess);
            slope += beyond * rise * plane.scale;
            curvature += f64::from(beyond != 0.0 || plane.is_equality) * rise * rise * plane.scale;
        }
        if slope == 0.0 {
            return None;
        }
        let newton = -slope / curvature * rng.random_range(0.5..1.5);
        let line = Line::trade(column, partner);
        let wanted = newton.abs().ceil().min(MOST_UNITS as f64).copysign(newton) as i64;
        let (moves, is_leap) = self.allowed_moves(&line, wanted, steps, rng)?;

        let change_of = |&(index, rise): &(usize, f64)| {
            let plane = &self.planes[index];
            plane.energy(plane.excess + rise * moves as f64) - plane.energy(plane.excess)
        };
        let change: f64 = self.rises.iter().map(change_of).sum();
        if change >= if is_leap { energy * UPHILL * rng.random::<f64>().powi(2) } else { 0.0 } {
            return None;
        }
        let before = self.others_broken(&line, steps);
        line.advance(steps, moves);
        if self.others_broken(&line, steps) > before {
            line.advance(steps, -moves);
            return None;
        }
        self.rises
            .iter()
            .for_each(|&(index, rise)| self.planes[index].excess += rise * moves as f64);
        Some(change)
    }

    /// Merges the two columns' weights, the partner's with the opposite sign.
    fn find_rises(&mut self, column: usize, partner: Option<usize>) {
        let weights = &self.space.ties.weights;
        self.rises.clear();
        let mut falling = partner.map_or(&[][..], |partner| &weights[partner]).iter().peekable();
        for &(index, weight) in &weights[column] {
            while let Some(&(earlier, weight)) = falling.next_if(|other| other.0 < index) {
                self.rises.push((earlier, -weight));
            }
            self.rises.push((
                index,
                weight - falling.next_if(|other| other.0 == index).map_or(0.0, |other| other.1),
            ));
        }
        self.rises.extend(falling.map(|&(index, weight)| (index, -weight)));
    }

    /// A number of moves near `wanted` that keeps limits and mixtures,
    /// and whether it changes the components.
    fn allowed_moves(
        &self,
        line: &Line,
        wanted: i64,
        steps: &mut [i64],
        rng: &mut impl Rng,
    ) -> Option<(i64, bool)> {
        let (space, column) = (self.space, line.0[0].0);
        let limits = &space.limits[column];
        let mixture = space.mixture_of(column);
        let is_away = steps[column] == limits.away;
        let candidates = match (mixture, line.0.get(1)) {
            (None, _) if is_away => return None,
            (Some(_), partner) if is_away => {
                let all = partner.map_or(0, |&(partner, _)| steps[partner]);
                [if wanted > 0 && rng.random() { wanted.max(limits.low) } else { 0 }, all]
            }
            _ => {
                let (back, forth) = space.chord(line, steps);
                let leaves = mixture.is_some() && wanted < back;
                [if leaves { -steps[column] } else { 0 }, wanted.clamp(back, forth)]
            }
        };
        let moves = candidates.into_iter().find(|&moves| {
            line.advance(steps, moves);
            let is_sound = moves != 0
                && line.0.iter().all(|&(column, _)| space.limits[column].allow(steps[column]))
                && mixture.is_none_or(|mixture| mixture.holds(steps));
            line.advance(steps, -moves);
            is_sound
        })?;
        Some((moves, is_away || steps[column] + moves == limits.away))
    }

    fn others_broken(&self, line: &Line, steps: &[i64]) -> usize {
        let touched = line.0.iter().flat_map(|&(column, _)| &self.space.ties.formulas[column]);
        let others = touched
            .map(|&index| &self.space.formulas[index])
            .filter(|formula| formula.as_plane().is_none());
        others.filter(|formula| !formula.holds(&self.space.grids, steps)).count()
    }
}
