//! What a piece of a rule stands for, and how two pieces combine.

use std::ops::Range;

use dashu_ratio::RBig;

use super::expression::{Function, Node};
use super::{Condition, Names, Relation, Sum};
use crate::error::Fault;

#[derive(Clone)]
pub enum Value<'a> {
    Truth(Condition),
    Number(Sum),
    /// A number that is not linear in the columns.
    Curve(Node),
    /// A variable with choices.
    Labelled(usize),
    Text(&'a str),
}

#[derive(Clone)]
pub struct Operand<'a> {
    pub value: Value<'a>,
    pub span: Range<usize>,
}

impl Operand<'_> {
    pub fn truth(self) -> Result<Condition, Fault> {
        match self.value {
            Value::Truth(condition) => Ok(condition),
            _ => Err(Fault::at(
                self.span,
                "this is neither true nor false; compare it with something, or use has(…)",
            )),
        }
    }

    pub fn number(self) -> Result<Sum, Fault> {
        let message = match self.value {
            Value::Number(sum) => return Ok(sum),
            Value::Curve(_) => "a list takes only linear sums",
            Value::Truth(_) => {
                "a number is needed here, and this is true or false; count(…) gives a number"
            }
            Value::Labelled(_) => {
                "a number is needed here, and this has labels; compare it with one in quotes, \
                 by == or !="
            }
            Value::Text(_) => {
                "a number is needed here, and this is text; a name with odd signs goes in backticks"
            }
        };
        Err(Fault::at(self.span, message))
    }

    pub fn node(self) -> Result<Node, Fault> {
        if let Value::Curve(node) = self.value { Ok(node) } else { self.number().map(Node::from) }
    }

    pub fn is_curve(&self) -> bool {
        matches!(self.value, Value::Curve(_))
    }

    pub fn negated<'b>(self) -> Result<Value<'b>, Fault> {
        if self.is_curve() {
            apply(Function::Negate, [self])
        } else {
            Ok(Value::Number(self.number()?.negated()))
        }
    }

    /// How many terms or labels it takes to use this once.
    pub fn size(&self, names: &Names) -> usize {
        match &self.value {
            Value::Number(sum) => sum.terms.len(),
            Value::Labelled(column) => names.choices(*column).len().min(100),
            Value::Truth(_) | Value::Text(_) | Value::Curve(_) => 0,
        }
    }
}

/// A chain of one operation stays one node, which keeps the tree as shallow as the brackets.
pub fn apply<'a, 'b>(
    function: Function,
    operands: impl IntoIterator<Item = Operand<'a>>,
) -> Result<Value<'b>, Fault> {
    let mut parts = Vec::new();
    for operand in operands {
        match operand.node()? {
            Node::Apply(inner, first)
                if inner == function
                    && parts.is_empty()
                    && matches!(inner, Function::Add | Function::Multiply | Function::Divide) =>
            {
                parts = first
            }
            node => parts.push(node),
        }
    }
    Ok(Value::Curve(Node::Apply(function, parts)))
}

/// `left` times `right`, or divided by it.
pub fn product<'b>(left: Operand, right: Operand, divide: bool) -> Result<Value<'b>, Fault> {
    let span = left.span.start..right.span.end;
    let constant = |it: &Operand| {
        if let Value::Number(sum) = &it.value {
            sum.terms.is_empty().then(|| sum.constant.clone())
        } else {
            None
        }
    };
    let scaled = |it: Operand, factor: RBig| {
        moderate(it.number()?.times(&factor), span.clone()).map(Value::Number)
    };
    match (constant(&left), constant(&right)) {
        (_, Some(divisor)) if divide && divisor.is_zero() => {
            Err(Fault::at(span, "this divides by zero"))
        }
        (_, Some(factor)) if !left.is_curve() => {
            scaled(left, if divide { RBig::ONE / factor } else { factor })
        }
        (Some(factor), _) if !divide && !right.is_curve() => scaled(right, factor),
        _ => apply(if divide { Function::Divide } else { Function::Multiply }, [left, right]),
    }
}

/// Refuses numbers that would overflow a float, or make exact arithmetic slow.
pub fn moderate(sum: Sum, span: Range<usize>) -> Result<Sum, Fault> {
    if sum.terms.values().chain([&sum.constant]).all(is_moderate) {
        return Ok(sum);
    }
    Err(Fault::at(span, "the numbers here are too large, too small or have too many digits"))
}

fn is_moderate(number: &RBig) -> bool {
    let size = number.to_f64_fast().abs();
    number.is_zero()
        || ((1e-100..=1e100).contains(&size) && number.denominator().as_words().len() <= 16)
}

pub fn comparison(
    left: Operand,
    relation: Relation,
    right: Operand,
    names: &Names,
) -> Result<Condition, Fault> {
    let span = left.span.start..right.span.end;
    let inside = relation == Relation::Equal;
    let is_identity = inside || relation == Relation::Unequal;
    match (&left.value, &right.value) {
        (&Value::Labelled(a), &Value::Labelled(b)) if is_identity => {
            let cases = names.choices(a).iter().enumerate().map(|(index, label)| {
                let first = Condition::Among { column: a, picks: vec![index], inside: true };
                let picks = names.find_label(b, label).into_iter().collect();
                Condition::All(vec![first, Condition::Among { column: b, picks, inside }])
            });
            Ok(Condition::Any(cases.collect()))
        }
        (&Value::Labelled(column), _) if is_identity => among(column, &[right], inside, names),
        (_, &Value::Labelled(column)) if is_identity => among(column, &[left], inside, names),
        (Value::Truth(_), Value::Truth(_)) => Err(Fault::at(
            span,
            "conditions cannot be compared; write `(if a then b) and (if b then a)`",
        )),
        _ if left.is_curve() || right.is_curve() => {
            Ok(Condition::Curve(left.node()?, relation, right.node()?))
        }
        _ => Ok(Condition::Compare(
            moderate(left.number()?.plus(right.number()?.negated()), span)?,
            relation,
        )),
    }
}

/// Whether a variable's label is one of `labels`, or none of them.
pub fn among(
    column: usize,
    labels: &[Operand],
    inside: bool,
    names: &Names,
) -> Result<Condition, Fault> {
    let mut picks = Vec::new();
    for Operand { value, span } in labels {
        let Value::Text(label) = value else {
            let (name, example) = (names.name(column), &names.choices(column)[0]);
            return Err(Fault::at(
                span.clone(),
                format!("`{name}` has labels; write one in quotes, such as '{example}'"),
            ));
        };
        picks.push(
            names
                .find_label(column, label)
                .ok_or_else(|| Fault::at(span.clone(), names.unknown_label(column, label)))?,
        );
    }
    picks.sort_unstable();
    picks.dedup();
    Ok(Condition::Among { column, picks, inside })
}
