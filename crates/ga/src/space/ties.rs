//! Which columns affect which: indexes that keep a move's cost to the rules that it touches.

use std::sync::Arc;

use super::formula::{Formula, Linear, Reads};
use super::mixture::Mixture;

/// A sum that is not whole gathers rounding errors in a ledger: so many times those of one reading.
const DRIFT: f64 = 1e6;

/// The lists with "by column" have one entry for each column.
#[derive(Clone, Debug)]
pub struct Ties {
    /// By column, the mixture that it is a component of.
    pub mixture: Vec<Option<usize>>,
    /// By column, the formulas that read it.
    pub formulas: Vec<Vec<usize>>,
    /// By column, the comparisons with whole weights to which its steps add.
    pub planes: Vec<Vec<Arc<Linear>>>,
    /// By column, the formulas that are planes and read it, in order, each with its weight.
    pub weights: Vec<Vec<(usize, f64)>>,
    /// One for each formula.
    pub gauges: Vec<Gauge>,
    /// By column, the terms that are read to check a move.
    pub costs: Vec<usize>,
    /// The columns and terms that are read to check a whole recipe.
    pub weight: usize,
    /// By column, whether it can decide between polyhedra, or cannot move alone: an `or`, a count
    /// or an equality reads it.
    pub is_pivotal: Vec<bool>,
    /// Whether any of the planes is an equality.
    pub has_equalities: bool,
    /// Whether any is an inequality.
    pub has_slants: bool,
    /// Sets of columns that no rule or mixture ties to any other.
    pub groups: Vec<Vec<usize>>,
}

/// How a [`Ledger`](super::ledger::Ledger) judges a formula.
#[derive(Clone, Debug)]
pub struct Gauge {
    pub bound: f64,
    pub is_equality: bool,
    /// Within this of the bound, the formula itself has to be read.
    pub margin: f64,
}

impl Gauge {
    fn of(formula: &Formula) -> Self {
        let unused = Self { bound: 0.0, is_equality: false, margin: f64::INFINITY };
        formula.as_plane().map_or(unused, |plane| Self {
            bound: plane.bound,
            is_equality: plane.is_equality,
            margin: if plane.exact.is_some() { DRIFT * plane.noise } else { plane.noise },
        })
    }
}

impl Ties {
    pub fn new(size: usize, mixtures: &[Mixture], formulas: &[Formula]) -> Self {
        let mut ties = Self {
            mixture: vec![None; size],
            formulas: vec![Vec::new(); size],
            planes: vec![Vec::new(); size],
            weights: vec![Vec::new(); size],
            gauges: formulas.iter().map(Gauge::of).collect(),
            costs: vec![0; size],
            weight: size,
            is_pivotal: vec![false; size],
            has_equalities: false,
            has_slants: false,
            groups: Vec::new(),
        };
        let mut leaders: Vec<usize> = (0..size).collect();
        for (index, mixture) in mixtures.iter().enumerate() {
            ties.mixture[mixture.columns.clone()].fill(Some(index));
            leaders[mixture.columns.clone()].fill(mixture.columns.start);
        }
        for (index, formula) in formulas.iter().enumerate() {
            let columns = formula.columns();
            let (plane, is_pivotal) = (formula.as_plane(), !is_plain(formula));
            for term in plane.iter().flat_map(|plane| &plane.terms) {
                ties.weights[term.column].push((index, term.weight));
            }
            ties.weight += columns.len();
            for &column in &columns {
                ties.costs[column] += if plane.is_some() { 1 } else { columns.len() };
                ties.is_pivotal[column] |= is_pivotal;
                ties.formulas[column].push(index);
                let (a, b) = (leader(&mut leaders, column), leader(&mut leaders, columns[0]));
                leaders[a.max(b)] = a.min(b);
            }
            formula.for_each_leaf(&mut |leaf| {
                if let Formula::Linear(linear) = leaf
                    && linear.exact.is_none()
                {
                    for term in linear.terms.iter().filter(|term| term.reads == Reads::Steps) {
                        ties.planes[term.column].push(linear.clone());
                        ties.has_equalities |= linear.is_equality;
                        ties.has_slants |= !linear.is_equality;
                    }
                }
            });
        }
        ties.groups = vec![Vec::new(); size];
        for column in 0..size {
            ties.groups[leader(&mut leaders, column)].push(column);
        }
        ties.groups.retain(|group| !group.is_empty());
        ties
    }
}

/// Whether a formula is one inequality of amounts, with no count in it.
fn is_plain(formula: &Formula) -> bool {
    let Formula::Linear(linear) = formula else { return false };
    !linear.is_equality && !linear.terms.iter().any(|term| matches!(term.reads, Reads::From(_)))
}

/// The root of a union-find tree, halving the path on the way.
fn leader(leaders: &mut [usize], mut column: usize) -> usize {
    while leaders[column] != column {
        leaders[column] = leaders[leaders[column]];
        column = leaders[column];
    }
    column
}
