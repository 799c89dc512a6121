//! Arithmetic that need not be linear.

use super::{Condition, Measure, Sum};

/// A parsed formula. [`Space::value`](crate::Space::value) works it out for a row.
#[derive(Clone, Debug, PartialEq)]
pub struct Expression(pub(crate) Node);

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    /// A constant, and the factor of each measure of a column.
    Linear(f64, Vec<(usize, Measure, f64)>),
    Apply(Function, Vec<Node>),
    /// 1 where it holds, else 0.
    Test(Box<Condition>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Function {
    Add,
    Negate,
    Multiply,
    Divide,
    Power,
    Min,
    Max,
    Abs,
    Sqrt,
    Ln,
    Exp,
}

impl Function {
    pub fn named(word: &str) -> Option<Self> {
        let all = [
            ("min", Self::Min),
            ("max", Self::Max),
            ("abs", Self::Abs),
            ("sqrt", Self::Sqrt),
            ("ln", Self::Ln),
            ("exp", Self::Exp),
        ];
        all.into_iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(word))
            .map(|(_, function)| function)
    }
}

impl From<Sum> for Node {
    fn from(sum: Sum) -> Self {
        let terms = sum
            .terms
            .iter()
            .map(|(&(column, measure), factor)| (column, measure, factor.to_f64().value()));
        Self::Linear(sum.constant.to_f64().value(), terms.collect())
    }
}

impl Node {
    /// NaN where it has no value: a variable is off, or a step is undefined.
    pub fn value(&self, row: &[f64], is_true: &dyn Fn(&Condition) -> bool) -> f64 {
        let (function, parts) = match self {
            Self::Linear(constant, terms) => {
                return terms.iter().fold(*constant, |sum, &(column, measure, factor)| {
                    sum + factor * measure.of(row[column])
                });
            }
            Self::Test(condition) => return f64::from(is_true(condition)),
            Self::Apply(function, parts) => (function, parts),
        };
        let join = |a: f64, b: f64| match function {
            _ if a.is_nan() || b.is_nan() => f64::NAN,
            Function::Add => a + b,
            Function::Multiply => a * b,
            Function::Divide => a / b,
            Function::Power => a.powf(b),
            Function::Min => a.min(b),
            _ => a.max(b),
        };
        let value =
            parts.iter().map(|part| part.value(row, is_true)).reduce(join).unwrap_or(f64::NAN);
        let value = match function {
            Function::Negate => -value,
            Function::Abs => value.abs(),
            Function::Sqrt => value.sqrt(),
            Function::Ln => value.ln(),
            Function::Exp => value.exp(),
            _ => value,
        };
        if value.is_finite() { value } else { f64::NAN }
    }

    pub fn columns(&self) -> Vec<usize> {
        match self {
            Self::Linear(_, terms) => terms.iter().map(|term| term.0).collect(),
            Self::Apply(_, parts) => parts.iter().flat_map(Self::columns).collect(),
            Self::Test(condition) => condition.columns(),
        }
    }
}

impl Expression {
    /// The columns that it reads, in rising order.
    pub fn columns(&self) -> Vec<usize> {
        std::collections::BTreeSet::from_iter(self.0.columns()).into_iter().collect()
    }

    /// Whether it is true or false, rather than a number.
    pub fn is_test(&self) -> bool {
        matches!(self.0, Node::Test(_))
    }
}

/// The text with each name that `meaning` knows replaced by that formula, in brackets.
pub fn substitute<E>(
    text: &str,
    mut meaning: impl FnMut(&str) -> Result<Option<String>, E>,
) -> Result<String, E> {
    let (mut done, mut end) = (String::new(), 0);
    for (token, span) in super::lexer::tokens(text).unwrap_or_default() {
        if let super::lexer::Token::Word(name) | super::lexer::Token::Name(name) = token
            && let Some(formula) = meaning(name)?
        {
            done.extend([&text[end..span.start], "(", &formula, ")"]);
            end = span.end;
        }
    }
    Ok(done + &text[end..])
}
