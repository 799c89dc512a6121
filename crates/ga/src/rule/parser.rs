//! Recursive descent over this grammar, loosest first:
//!
//! ```text
//! either     = both {"or" both}
//! both       = negation {"and" negation}
//! negation   = "not" negation | "if" either "then" either | comparison
//! comparison = sum {relation sum} | sum ["not"] "in" "[" sum {"," sum} "]"
//! sum        = product {("+" | "-") product}
//! product    = power {("*" | "/") power}
//! power      = atom ["^" power]
//! atom       = ("+" | "-") power | "(" either ")" | ("has" | "count") "(" name {"," name} ")"
//!            | function "(" sum {"," sum} ")" | number | name | label
//! ```

use std::ops::Range;

use dashu_ratio::RBig;

use super::expression::{Function, Node};
use super::lexer::{Token, tokens};
use super::operand::{self, Operand, Value};
use super::{Condition, Measure, Names, Relation, Sum};
use crate::decimal::exact;
use crate::error::Fault;

const MOST_LEVELS: usize = 64;
/// Bounds the work: a short text can name a large mixture many times.
const MOST_TERMS: usize = 200_000;

type Parsed<'a> = Result<Operand<'a>, Fault>;

pub fn parse(text: &str, names: &Names) -> Result<Condition, Fault> {
    whole(text, names)?.truth()
}

/// A number, or a condition as 1 and 0.
pub fn parse_formula(text: &str, names: &Names) -> Result<Node, Fault> {
    match whole(text, names)? {
        Operand { value: Value::Truth(condition), .. } => Ok(Node::Test(condition.into())),
        number => number.node(),
    }
}

fn whole<'a>(text: &'a str, names: &'a Names) -> Parsed<'a> {
    if text.trim().is_empty() {
        return Err(Fault::new(
            "it is empty; write a condition such as `a + b <= 10`, or remove it",
        ));
    }
    let mut parser = Parser { text, names, tokens: tokens(text)?, next: 0, level: 0, terms: 0 };
    let whole = parser.either()?;
    if parser.peek() != Token::End {
        return Err(parser.expected("`and`, `or` or the end of the rule"));
    }
    Ok(whole)
}

struct Parser<'a> {
    text: &'a str,
    names: &'a Names<'a>,
    tokens: Vec<(Token<'a>, Range<usize>)>,
    next: usize,
    level: usize,
    terms: usize,
}

impl<'a> Parser<'a> {
    fn either(&mut self) -> Parsed<'a> {
        self.joined("or", Self::both, Condition::Any)
    }

    fn both(&mut self) -> Parsed<'a> {
        self.joined("and", Self::negation, Condition::All)
    }

    fn joined(
        &mut self,
        word: &str,
        part: fn(&mut Self) -> Parsed<'a>,
        join: fn(Vec<Condition>) -> Condition,
    ) -> Parsed<'a> {
        let (start, first) = (self.span().start, part(self)?);
        if !self.at_word(word) {
            return Ok(first);
        }
        let mut parts = vec![first.truth()?];
        while self.take_word(word) {
            parts.push(part(self)?.truth()?);
        }
        Ok(self.since(start, Value::Truth(join(parts))))
    }

    fn negation(&mut self) -> Parsed<'a> {
        let start = self.span().start;
        let is_name = matches!(self.peek(), Token::Word(word) if self.names.find(word).is_some());
        let condition = if !is_name && self.take_word("not") {
            Condition::Not(Box::new(self.nested(Self::negation)?.truth()?))
        } else if !is_name && self.take_word("if") {
            let premise = self.nested(Self::either)?;
            if !self.take_word("then") {
                return Err(self.expected("`then`"));
            }
            Condition::Any(vec![
                Condition::Not(Box::new(premise.truth()?)),
                self.nested(Self::either)?.truth()?,
            ])
        } else {
            return self.comparison();
        };
        Ok(self.since(start, Value::Truth(condition)))
    }

    fn comparison(&mut self) -> Parsed<'a> {
        let (start, mut left) = (self.span().start, self.sum()?);
        if self.at_word("in") || self.at_word("not") {
            let condition = self.membership(left)?;
            return Ok(self.since(start, Value::Truth(condition)));
        }
        let mut links = Vec::new();
        while let Token::Relation(relation) = self.peek() {
            self.next += 1;
            let right = self.sum()?;
            links.push(operand::comparison(left, relation, right.clone(), self.names)?);
            left = right;
        }
        Ok(if links.is_empty() {
            left
        } else {
            self.since(start, Value::Truth(Condition::All(links)))
        })
    }

    fn membership(&mut self, left: Operand<'a>) -> Result<Condition, Fault> {
        let inside = !self.take_word("not");
        if !self.take_word("in") {
            return Err(self.expected("`in`"));
        }
        let (open, close) = if self.peek() == Token::Sign('(') { ('(', ')') } else { ('[', ']') };
        let items = self.list(open, Self::sum, close)?;
        if let Value::Labelled(column) = left.value {
            return operand::among(column, &items, inside, self.names);
        }
        self.spend(left.size(self.names) * items.len())?;
        let relation = if inside { Relation::Equal } else { Relation::Unequal };
        let cases = items
            .into_iter()
            .map(|item| operand::comparison(left.clone(), relation, item, self.names));
        let cases = cases.collect::<Result<_, _>>()?;
        Ok(if inside { Condition::Any(cases) } else { Condition::All(cases) })
    }

    fn sum(&mut self) -> Parsed<'a> {
        let (start, mut left) = (self.span().start, self.product()?);
        let mut operations = 0;
        while let Token::Sign(sign @ ('+' | '-')) = self.peek() {
            self.next += 1;
            let mut right = self.product()?;
            if sign == '-' {
                right = Operand { span: right.span.clone(), value: right.negated()? };
            }
            if left.is_curve() || right.is_curve() {
                left = self.since(start, operand::apply(Function::Add, [left, right])?);
                continue;
            }
            let mut sum = left.number()?.plus(right.number()?);
            // Now and then, since the check reads every term.
            operations += 1;
            if operations % 64 == 0 {
                sum = operand::moderate(sum, start..self.span().start)?;
            }
            left = self.since(start, Value::Number(sum));
        }
        Ok(left)
    }

    fn product(&mut self) -> Parsed<'a> {
        let (start, mut left) = (self.span().start, self.power()?);
        while let Token::Sign(sign @ ('*' | '/')) = self.peek() {
            self.next += 1;
            // Each change between `*` and `/` deepens the tree.
            self.spend(if left.is_curve() { MOST_TERMS / 1000 } else { left.size(self.names) })?;
            let product = operand::product(left, self.power()?, sign == '/')?;
            left = self.since(start, product);
        }
        Ok(left)
    }

    fn power(&mut self) -> Parsed<'a> {
        let (start, base) = (self.span().start, self.atom()?);
        if self.peek() != Token::Sign('^') {
            return Ok(base);
        }
        self.next += 1;
        let power = operand::apply(Function::Power, [base, self.nested(Self::power)?])?;
        Ok(self.since(start, power))
    }

    fn atom(&mut self) -> Parsed<'a> {
        let (token, span) = self.tokens[self.next].clone();
        if matches!(
            token,
            Token::End | Token::Relation(_) | Token::Sign('*' | '/' | '^' | ')' | '[' | ']' | ',')
        ) {
            return Err(self.expected("a number, a name or a label"));
        }
        self.next += 1;
        let value = match token {
            Token::Sign('(') => {
                let inner = self.nested(Self::either)?;
                self.expect(')')?;
                inner.value
            }
            Token::Sign('-') => self.nested(Self::power)?.negated()?,
            Token::Sign(_) => self.nested(Self::power)?.value,
            Token::Number(number) if number.is_finite() => Value::Number(operand::moderate(
                Sum { constant: exact(number), ..Sum::default() },
                span.clone(),
            )?),
            Token::Text(text) => Value::Text(text),
            Token::Word(word)
                if self.peek() == Token::Sign('(')
                    && self.names.find(word).is_none_or(|_| is_function(word)) =>
            {
                self.call(word, span.clone())?
            }
            Token::Word(name) | Token::Name(name) => {
                let columns = self.columns(name, span.clone())?;
                match self.names.choices(columns.start) {
                    [] => Value::Number(Sum::of(columns, Measure::Amount)),
                    _ => Value::Labelled(columns.start),
                }
            }
            _ => return Err(Fault::at(span, "this number is too large")),
        };
        let operand = self.since(span.start, value);
        self.spend(1 + operand.size(self.names))?;
        Ok(operand)
    }

    fn call(&mut self, function: &str, span: Range<usize>) -> Result<Value<'a>, Fault> {
        if let Some(known) = Function::named(function) {
            let arguments = self.list('(', |parser| parser.nested(Self::sum), ')')?;
            return match (matches!(known, Function::Min | Function::Max), arguments.len()) {
                (true, 1) => {
                    Err(Fault::at(span, format!("{function}(…) takes two numbers or more")))
                }
                (false, 2..) => Err(Fault::at(span, format!("{function}(…) takes one number"))),
                _ => operand::apply(known, arguments),
            };
        }
        if !is_function(function) {
            return Err(Fault::at(
                span,
                format!(
                    "there is no function `{function}`; \
                     there are has, count, min, max, abs, sqrt, ln and exp"
                ),
            ));
        }
        let arguments = self.list('(', Self::argument, ')')?;
        let is_count = function.eq_ignore_ascii_case("count");
        if !is_count && arguments.len() > 1 {
            return Err(Fault::at(
                span,
                "has(…) takes one name; join several with `and` or `or`, or use count(…)",
            ));
        }
        let count = Sum::of(arguments.into_iter().flatten(), Measure::Presence);
        self.spend(count.terms.len())?;
        Ok(if is_count {
            Value::Number(count)
        } else {
            Value::Truth(Condition::Compare(
                Sum { constant: RBig::NEG_ONE, ..count },
                Relation::AtLeast,
            ))
        })
    }

    fn argument(&mut self) -> Result<Range<usize>, Fault> {
        let (Token::Word(name) | Token::Name(name) | Token::Text(name)) = self.peek() else {
            return Err(self.expected("the name of a component"));
        };
        let columns = self.columns(name, self.span())?;
        self.next += 1;
        self.spend(columns.len())?;
        Ok(columns)
    }

    fn columns(&self, name: &str, span: Range<usize>) -> Result<Range<usize>, Fault> {
        let onwards = &self.text[span.start..];
        self.names.find(name).ok_or_else(|| Fault::at(span, self.names.unknown_name(name, onwards)))
    }

    fn list<T>(
        &mut self,
        open: char,
        item: fn(&mut Self) -> Result<T, Fault>,
        close: char,
    ) -> Result<Vec<T>, Fault> {
        self.expect(open)?;
        let mut items = vec![item(self)?];
        while self.peek() == Token::Sign(',') {
            self.next += 1;
            if self.peek() != Token::Sign(close) {
                items.push(item(self)?);
            }
        }
        self.expect(close)?;
        Ok(items)
    }

    /// Every way back into the grammar leads through here, which bounds the stack.
    fn nested(&mut self, part: fn(&mut Self) -> Parsed<'a>) -> Parsed<'a> {
        if self.level == MOST_LEVELS {
            return Err(Fault::at(
                self.span(),
                "this is nested deeper than the limit of 64 levels",
            ));
        }
        self.level += 1;
        let parsed = part(self);
        self.level -= 1;
        parsed
    }

    fn spend(&mut self, terms: usize) -> Result<(), Fault> {
        self.terms += terms;
        if self.terms > MOST_TERMS {
            return Err(Fault::at(
                self.span(),
                "written out, this rule passes the limit of 200,000 terms; split it",
            ));
        }
        Ok(())
    }

    fn peek(&self) -> Token<'a> {
        self.tokens[self.next].0
    }

    fn span(&self) -> Range<usize> {
        self.tokens[self.next].1.clone()
    }

    fn since(&self, start: usize, value: Value<'a>) -> Operand<'a> {
        Operand { value, span: start..self.tokens[self.next - 1].1.end }
    }

    fn at_word(&self, keyword: &str) -> bool {
        matches!(self.peek(), Token::Word(word) if word.eq_ignore_ascii_case(keyword))
    }

    fn take_word(&mut self, keyword: &str) -> bool {
        let found = self.at_word(keyword);
        self.next += usize::from(found);
        found
    }

    fn expect(&mut self, sign: char) -> Result<(), Fault> {
        if self.peek() != Token::Sign(sign) {
            return Err(self.expected(&format!("`{sign}`")));
        }
        self.next += 1;
        Ok(())
    }

    fn expected(&self, wanted: &str) -> Fault {
        let before = self.next.checked_sub(1).map(|last| self.tokens[last].0);
        let advice = match (before, self.peek()) {
            (_, Token::End) => {
                return Fault::at(
                    self.span(),
                    format!("the rule ends where {wanted} should follow"),
                );
            }
            _ if self.at_word("else") => "; write the other case as a rule of its own",
            _ if self.at_word("then") => "; `then` needs an `if` before it",
            (Some(Token::Number(_)), Token::Sign(',')) => {
                "; numbers take a decimal point, as in 0.5"
            }
            (Some(Token::Number(_)), Token::Word(_) | Token::Name(_) | Token::Sign('(')) => {
                "; a product needs `*`, a number takes no unit, and a name that starts with a \
                 digit goes in backticks"
            }
            (Some(Token::Relation(_)), Token::Relation(_)) => {
                "; the comparisons are <=, >=, ==, !=, < and >"
            }
            _ => "",
        };
        Fault::at(
            self.span(),
            format!("expected {wanted}, but found `{}`{advice}", &self.text[self.span()]),
        )
    }
}

fn is_function(word: &str) -> bool {
    word.eq_ignore_ascii_case("has") || word.eq_ignore_ascii_case("count")
}
