//! Settles whether a space has a recipe, where repair could not find one.

use std::ops::ControlFlow;

use rand::Rng;

use super::program::{Answer, Program};
use crate::count::Region;
use crate::{Recipe, Space};

/// Rounds in which the program gets only the rules that were seen broken. A small program is
/// solved sooner, and a clash usually lies among those rules.
const LAZY_ROUNDS: usize = 6;
/// The solver's budget, in entries of the program's matrix times nodes of its search. Unlike a
/// time limit, it gives the same answer on every machine.
pub const WORK: usize = 100_000_000;
/// A repair reads so many terms in the time that the solver takes for one entry.
const TERMS_PER_ENTRY: usize = 4;

pub enum Verdict {
    Found(Recipe),
    Impossible,
    Unknown,
}

impl Space {
    /// Looks for a feasible recipe near `target`, and takes what that costs from `work`.
    pub(super) fn solve(&self, target: &[i64], work: &mut usize, rng: &mut impl Rng) -> Verdict {
        if *work == 0 {
            return Verdict::Unknown;
        }
        let last_resort = *work / 4;
        let Some(mut region) = Region::whole(self) else {
            return Verdict::Impossible;
        };
        let mut steps: Box<[i64]> = target.into();
        let mut included = vec![false; self.formulas.len()];
        let mut whole_steps = false;
        for round in 0.. {
            let mut has_grown = false;
            for (included, formula) in
                included.iter_mut().zip(&self.formulas).filter(|(included, _)| !**included)
            {
                *included = round >= LAZY_ROUNDS || !formula.holds(&self.grids, &steps);
                has_grown |= *included;
            }
            // With no new rule to blame, rounding was at fault.
            if round > 0 && !has_grown && std::mem::replace(&mut whole_steps, true) {
                break;
            }
            let formulas = self.formulas.iter().zip(&included).filter(|(_, included)| **included);
            match Program::new(self, target, formulas.map(|(formula, _)| formula), whole_steps)
                .solve(work)
            {
                Answer::Point(point) => steps = point,
                Answer::Infeasible => return Verdict::Impossible,
                Answer::Unknown => break,
            }
            let (mut repaired, mut spent) = (steps.clone(), 0);
            // Early points may just break rules that the program has yet to learn.
            let is_feasible = if has_grown && round < 2 {
                self.repair(&mut repaired, None, rng)
            } else {
                self.repair_patiently(&mut repaired, &mut spent, rng)
            };
            *work = work.saturating_sub(spent / TERMS_PER_ENTRY);
            if is_feasible {
                return Verdict::Found(Recipe(repaired));
            }
        }

        *work = work.saturating_sub(last_resort);
        for group in &self.ties.groups {
            let mut is_found = false;
            let is_complete = region.visit(group, last_resort, |point| {
                group.iter().for_each(|&column| steps[column] = point[column]);
                is_found = true;
                ControlFlow::Break(())
            });
            if !is_found {
                return if is_complete { Verdict::Impossible } else { Verdict::Unknown };
            }
        }
        Verdict::Found(Recipe(steps))
    }
}
