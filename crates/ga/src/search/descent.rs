//! Repair for linear rules that pull against each other, where mending one at a time goes in circles.
//!
//! It lowers E = Σ vᵢ², with vᵢ the distance beyond rule i's plane. A move is a random trade, which
//! may bring a component in or take one out, and its length is a Newton step on E.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::line::Line;
use crate::Space;
use crate::decimal::MOST_UNITS;
use crate::space::formula::{Formula, Linear};

/// Moves tried for each column, and the most weights that they may read in all.
const TRIES: usize = 400;
const WORK: usize = 4_000_000;
/// A move that changes the components may raise E by up to this share, to get out of a dip.
const UPHILL: f64 = 0.4;

struct Plane<'a> {
    linear: &'a Linear,
    /// 1 over the squared length of its normal.
    scale: f64,
    excess: f64,
}

impl Plane<'_> {
    fn beyond(&self, excess: f64) -> f64 {
        if self.linear.is_equality || excess > 0.0 { excess } else { 0.0 }
    }

    fn energy(&self, excess: f64) -> f64 {
        self.beyond(excess).powi(2) * self.scale
    }
}

struct Descent<'a> {
    space: &'a Space,
    planes: Vec<Plane<'a>>,
    /// By column: the planes that read it, in order, each with its weight.
    weights: Vec<Vec<(usize, f64)>>,
    /// What one move of the present trade adds to each plane that it touches.
    rises: Vec<(usize, f64)>,
}

impl Space {
    /// Brings a recipe with sound mixtures nearer to its linear rules, and breaks no other rule on balance.
    pub(super) fn descend(&self, steps: &mut [i64], rng: &mut impl Rng) {
        let mut descent = Descent::new(self, steps);
        let is_tied = |column: usize| {
            !descent.weights[column].is_empty() || self.ties.mixture[column].is_some()
        };
        let columns: Vec<usize> = (0..steps.len()).filter(|&column| is_tied(column)).collect();
        let (mut energy, mut work) = (descent.energy(), 0);
        for _ in 0..TRIES * columns.len() {
            let Some(&column) = columns.choose(rng).filter(|_| energy > 0.0 && work < WORK) else {
                return;
            };
            let mixture =
                self.mixture_of(column).filter(|mixture| mixture.has_fixed_total() || rng.random());
            let partner = mixture.and_then(|mixture| {
                mixture.pick(|other| steps[other] != 0 && other != column, rng)
            });
            if descent.trade(column, partner, energy, steps, rng) {
                energy = descent.energy();
            }
            work += descent.rises.len() + mixture.map_or(1, |mixture| mixture.columns.len() / 4);
        }
    }
}

impl<'a> Descent<'a> {
    fn new(space: &'a Space, steps: &[i64]) -> Self {
        let mut descent = Self {
            space,
            planes: Vec::new(),
            weights: vec![Vec::new(); steps.len()],
            rises: Vec::new(),
        };
        for linear in space.formulas.iter().filter_map(as_plane) {
            let mut length = 0.0;
            for term in &linear.terms {
                descent.weights[term.column].push((descent.planes.len(), term.weight));
                length += term.at(&space.grids, space.grids[term.column].top.max(1)).powi(2);
            }
            descent.planes.push(Plane {
                linear,
                scale: 1.0 / length,
                excess: linear.excess(&space.grids, steps),
            });
        }
        descent
    }

    fn energy(&self) -> f64 {
        self.planes.iter().map(|plane| plane.energy(plane.excess)).sum()
    }

    /// Whether steps went between `column` and its partner.
    fn trade(
        &mut self,
        column: usize,
        partner: Option<usize>,
        energy: f64,
        steps: &mut [i64],
        rng: &mut impl Rng,
    ) -> bool {
        self.find_rises(column, partner);
        let (mut slope, mut curvature) = (0.0, 0.0);
        for &(index, rise) in &self.rises {
            let plane = &self.planes[index];
            let beyond = plane.beyond(plane.excess);
            slope += beyond * rise * plane.scale;
            curvature +=
                f64::from(beyond != 0.0 || plane.linear.is_equality) * rise * rise * plane.scale;
        }
        if slope == 0.0 {
            return false;
        }
        let newton = -slope / curvature * rng.random_range(0.5..1.5);
        let line = Line::trade(column, partner);
        let Some((moves, is_leap)) = self.allowed_moves(
            &line,
            newton.abs().ceil().min(MOST_UNITS as f64).copysign(newton) as i64,
            steps,
            rng,
        ) else {
            return false;
        };

        let after = |&(index, rise): &(usize, f64)| self.planes[index].excess + rise * moves as f64;
        let change: f64 = self
            .rises
            .iter()
            .map(|rise| {
                self.planes[rise.0].energy(after(rise))
                    - self.planes[rise.0].energy(self.planes[rise.0].excess)
            })
            .sum();
        if change >= if is_leap { energy * UPHILL * rng.random::<f64>().powi(2) } else { 0.0 } {
            return false;
        }
        let before = self.others_broken(&line, steps);
        line.advance(steps, moves);
        if self.others_broken(&line, steps) > before {
            line.advance(steps, -moves);
            return false;
        }
        self.rises
            .iter()
            .for_each(|&(index, rise)| self.planes[index].excess += rise * moves as f64);
        true
    }

    /// Merges the two columns' weights, the partner's with the opposite sign.
    fn find_rises(&mut self, column: usize, partner: Option<usize>) {
        self.rises.clear();
        let mut falling =
            partner.map_or(&[][..], |partner| &self.weights[partner]).iter().peekable();
        for &(index, weight) in &self.weights[column] {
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

    /// A number of moves near `wanted` that keeps limits and mixtures, and whether it changes the components.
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
            .filter(|formula| as_plane(formula).is_none());
        others.filter(|formula| !formula.holds(&self.space.grids, steps)).count()
    }
}

/// The comparison, if the formula is nothing but one on even grids.
fn as_plane(formula: &Formula) -> Option<&Linear> {
    match formula {
        Formula::Linear(linear) if linear.is_even => Some(linear),
        _ => None,
    }
}
