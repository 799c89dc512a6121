//! Settles whether a space has a recipe, where repair could not find one.

use std::ops::ControlFlow;

use rand::Rng;

use super::program::{Answer, Program};
use super::sample::PATIENT;
use crate::count::Region;
use crate::{Recipe, Space};

/// Rounds in which the program gets only the rules that were seen broken. A small program is
/// solved sooner, and a clash usually lies among those rules.
const LAZY_ROUNDS: usize = 6;
/// The work that exhaustive search gets where the program is inconclusive.
const LAST_RESORT: usize = 50_000;

pub enum Verdict {
    Found(Recipe),
    Impossible,
    Unknown,
}

impl Space {
    /// Looks for a feasible recipe near `target`, with a fixed amount of work.
    pub(super) fn solve(&self, target: &[i64], rng: &mut impl Rng) -> Verdict {
        let Some(mut region) = Region::whole(self) else {
            return Verdict::Impossible;
        };
        let mut steps: Box<[i64]> = target.into();
        let mut included = vec![false; self.formulas.len()];
        let mut whole_steps = false;
        for round in 0.. {
            let mut has_grown = false;
            for (included, formula) in included
                .iter_mut()
                .zip(&self.formulas)
                .filter(|(included, _)| !**included)
            {
                *included = round >= LAZY_ROUNDS || !formula.holds(&self.grids, &steps);
                has_grown |= *included;
            }
            // With no new rule to blame, rounding was at fault.
            if round > 0 && !has_grown && std::mem::replace(&mut whole_steps, true) {
                break;
            }
            let formulas = self
                .formulas
                .iter()
                .zip(&included)
                .filter(|(_, included)| **included);
            match Program::new(
                self,
                target,
                formulas.map(|(formula, _)| formula),
                whole_steps,
            )
            .solve()
            {
                Answer::Point(point) => steps = point,
                Answer::Infeasible => return Verdict::Impossible,
                Answer::Unknown => break,
            }
            let mut repaired = steps.clone();
            if self.repair(&mut repaired, None, PATIENT, rng) {
                return Verdict::Found(Recipe(repaired));
            }
        }

        for group in &self.ties.groups {
            let mut is_found = false;
            let is_complete = region.visit(group, LAST_RESORT, |point| {
                group
                    .iter()
                    .for_each(|&column| steps[column] = point[column]);
                is_found = true;
                ControlFlow::Break(())
            });
            if !is_found {
                return if is_complete {
                    Verdict::Impossible
                } else {
                    Verdict::Unknown
                };
            }
        }
        Verdict::Found(Recipe(steps))
    }
}
