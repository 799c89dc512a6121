//! The rule language: text in, a [`Condition`] on a row's values out.

mod expression;
mod lexer;
mod names;
mod operand;
mod parser;

use std::cmp::Ordering;
use std::collections::BTreeMap;

use dashu_ratio::RBig;

use crate::decimal::exact;
pub use expression::{Expression, Node, substitute};
pub use names::Names;
pub use parser::{parse, parse_formula};

#[derive(Clone, Debug, PartialEq)]
pub enum Condition {
    All(Vec<Condition>),
    Any(Vec<Condition>),
    Not(Box<Condition>),
    /// A sum against 0. False if it reads the amount of a variable that is off.
    Compare(Sum, Relation),
    /// A comparison that is not linear. False if either side has no value.
    Curve(Node, Relation, Node),
    /// A label is among the rising `picks`, or is not. Both are false if the variable is off.
    Among {
        column: usize,
        picks: Vec<usize>,
        inside: bool,
    },
}

impl Condition {
    /// The columns that it reads, perhaps several times.
    pub fn columns(&self) -> Vec<usize> {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().flat_map(Self::columns).collect(),
            Self::Not(inner) => inner.columns(),
            Self::Compare(sum, _) => sum.terms.keys().map(|&(column, _)| column).collect(),
            Self::Curve(left, _, right) => [left.columns(), right.columns()].concat(),
            Self::Among { column, .. } => vec![*column],
        }
    }

    /// Whether some comparison in it is not linear.
    pub fn is_curved(&self) -> bool {
        match self {
            Self::All(parts) | Self::Any(parts) => parts.iter().any(Self::is_curved),
            Self::Not(inner) => inner.is_curved(),
            other => matches!(other, Self::Curve(..)),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Below,
    AtMost,
    Equal,
    Unequal,
    AtLeast,
    Above,
}

impl Relation {
    pub fn accepts(self, order: Ordering) -> bool {
        match self {
            Self::Below => order.is_lt(),
            Self::AtMost => order.is_le(),
            Self::Equal => order.is_eq(),
            Self::Unequal => order.is_ne(),
            Self::AtLeast => order.is_ge(),
            Self::Above => order.is_gt(),
        }
    }

    pub fn opposite(self) -> Self {
        match self {
            Self::Below => Self::AtLeast,
            Self::AtMost => Self::Above,
            Self::Equal => Self::Unequal,
            Self::Unequal => Self::Equal,
            Self::AtLeast => Self::Below,
            Self::Above => Self::AtMost,
        }
    }
}

/// What a sum takes from a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Measure {
    Amount,
    /// 1 if the amount is above zero, else 0.
    Presence,
}

impl Measure {
    pub fn of(self, value: f64) -> f64 {
        match self {
            Self::Amount => value,
            Self::Presence => f64::from(value > 0.0),
        }
    }
}

/// `constant` + Σ factor·measure(column), in exact fractions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Sum {
    pub terms: BTreeMap<(usize, Measure), RBig>,
    pub constant: RBig,
}

impl Sum {
    fn of(columns: impl IntoIterator<Item = usize>, measure: Measure) -> Self {
        let terms = columns.into_iter().map(|column| ((column, measure), RBig::ONE));
        Self { terms: terms.collect(), constant: RBig::ZERO }
    }

    fn plus(mut self, other: Self) -> Self {
        for (key, factor) in other.terms {
            *self.terms.entry(key).or_default() += factor;
        }
        self.constant += other.constant;
        self
    }

    fn times(mut self, scale: &RBig) -> Self {
        self.terms.values_mut().chain([&mut self.constant]).for_each(|factor| *factor *= scale);
        self
    }

    pub fn negated(self) -> Self {
        self.times(&RBig::NEG_ONE)
    }

    /// The exact sign at the printed decimals of `value`. An amount that is NaN adds nothing.
    pub fn sign(&self, value: impl Fn(usize) -> f64) -> Ordering {
        let mut total = self.constant.clone();
        for (&(column, measure), factor) in &self.terms {
            let amount = measure.of(value(column));
            if amount != 0.0 && amount.is_finite() {
                total += factor * exact(amount);
            }
        }
        total.cmp(&RBig::ZERO)
    }
}
