//! Rules as the search reads them: `and` and `or` over comparisons of step numbers, with no `not`.

use std::sync::Arc;

use super::grid::Grid;
use crate::rule::{Relation, Sum};

#[derive(Clone, Debug)]
pub enum Formula {
    /// True if empty.
    All(Vec<Formula>),
    /// False if empty.
    Any(Vec<Formula>),
    /// A column's step number lies in `low..=high`.
    Within {
        column: usize,
        low: i64,
        high: i64,
    },
    Linear(Arc<Linear>),
}

/// Σ terms ≤ `bound`, or = `bound`.
#[derive(Clone, Debug)]
pub struct Linear {
    /// In the order of their columns.
    pub terms: Vec<Term>,
    pub bound: f64,
    pub is_equality: bool,
    /// Whether every term reads steps.
    pub is_even: bool,
    /// Sums this close to the bound may be on it.
    pub noise: f64,
    /// Decides such close calls. Without it the sum is a whole number, so that they are ties.
    pub exact: Option<(Sum, Relation)>,
}

#[derive(Clone, Copy, Debug)]
pub struct Term {
    pub column: usize,
    pub weight: f64,
    pub reads: Reads,
}

/// What a term's weight multiplies. None of these falls as the step number rises.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reads {
    /// The step number, on an even grid.
    Steps,
    /// The value, on an uneven grid.
    Value,
    /// 1 from this step number on, else 0.
    From(i64),
}

impl Term {
    /// A variable that is off reads as its lowest value: a `Within` beside the sum decides then.
    #[inline]
    pub fn at(&self, grids: &[Grid], step: i64) -> f64 {
        self.weight
            * match self.reads {
                Reads::Steps => step.max(0) as f64,
                Reads::Value => grids[self.column].value(step.max(0)),
                Reads::From(first) => f64::from(step >= first),
            }
    }
}

impl Linear {
    /// The sum less the bound.
    #[inline]
    pub fn excess(&self, grids: &[Grid], steps: &[i64]) -> f64 {
        self.terms.iter().map(|term| term.at(grids, steps[term.column])).sum::<f64>() - self.bound
    }

    pub fn holds(&self, grids: &[Grid], steps: &[i64]) -> bool {
        let excess = self.excess(grids, steps);
        if excess.abs() > self.noise {
            return excess < 0.0 && !self.is_equality;
        }
        self.exact.as_ref().is_none_or(|(sum, relation)| {
            relation.accepts(sum.sign(|column| {
                if steps[column] < 0 { f64::NAN } else { grids[column].value(steps[column]) }
            }))
        })
    }

    /// What one step of a column on an even grid adds to the sum.
    pub fn slope(&self, column: usize) -> f64 {
        let from = self.terms.partition_point(|term| term.column < column);
        let mut own = self.terms[from..].iter().take_while(|term| term.column == column);
        own.find(|term| term.reads == Reads::Steps).map_or(0.0, |term| term.weight)
    }
}

impl Formula {
    pub fn constant(truth: bool) -> Self {
        if truth { Self::All(Vec::new()) } else { Self::Any(Vec::new()) }
    }

    pub fn all(parts: impl IntoIterator<Item = Self>) -> Self {
        let parts: Vec<Self> = parts.into_iter().flat_map(Self::into_conjuncts).collect();
        if parts.iter().any(|part| matches!(part, Self::Any(branches) if branches.is_empty())) {
            return Self::constant(false);
        }
        <[Self; 1]>::try_from(parts).map_or_else(Self::All, |[only]| only)
    }

    pub fn any(parts: impl IntoIterator<Item = Self>) -> Self {
        let mut branches = Vec::new();
        for part in parts {
            match part {
                Self::All(parts) if parts.is_empty() => return Self::constant(true),
                Self::Any(inner) => branches.extend(inner),
                branch => branches.push(branch),
            }
        }
        <[Self; 1]>::try_from(branches).map_or_else(Self::Any, |[only]| only)
    }

    /// The comparison, if the formula is nothing but one on even grids.
    pub fn as_plane(&self) -> Option<&Linear> {
        match self {
            Self::Linear(linear) if linear.is_even => Some(linear),
            _ => None,
        }
    }

    pub fn into_conjuncts(self) -> Vec<Self> {
        match self {
            Self::All(parts) => parts,
            other => vec![other],
        }
    }

    #[inline]
    pub fn holds(&self, grids: &[Grid], steps: &[i64]) -> bool {
        match *self {
            Self::Within { column, low, high } => low <= steps[column] && steps[column] <= high,
            _ => self.compound_holds(grids, steps),
        }
    }

    fn compound_holds(&self, grids: &[Grid], steps: &[i64]) -> bool {
        match self {
            Self::All(parts) => parts.iter().all(|part| part.holds(grids, steps)),
            Self::Any(branches) => branches.iter().any(|branch| branch.holds(grids, steps)),
            Self::Linear(linear) => linear.holds(grids, steps),
            Self::Within { .. } => self.holds(grids, steps),
        }
    }

    /// Calls `visit` with every `Within` and `Linear`.
    pub fn for_each_leaf<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        match self {
            Self::All(parts) | Self::Any(parts) => {
                parts.iter().for_each(|part| part.for_each_leaf(visit))
            }
            leaf => visit(leaf),
        }
    }

    /// The columns that it reads, each once.
    pub fn columns(&self) -> Vec<usize> {
        let mut columns = Vec::new();
        self.for_each_leaf(&mut |leaf| match leaf {
            Self::Linear(linear) => columns.extend(linear.terms.iter().map(|term| term.column)),
            Self::Within { column, .. } => columns.push(*column),
            Self::All(_) | Self::Any(_) => {}
        });
        columns.sort_unstable();
        columns.dedup();
        columns
    }
}
