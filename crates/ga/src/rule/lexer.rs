//! Splits a rule's text into tokens.

use std::ops::Range;

use winnow::ascii::{digit0, digit1};
use winnow::combinator::{alt, delimited, opt};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::token::{one_of, take_till, take_while};

use super::Relation;
use crate::error::Fault;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Token<'a> {
    Number(f64),
    /// A name or a keyword: only its place tells indium from `in`.
    Word(&'a str),
    /// A name in backticks.
    Name(&'a str),
    Text(&'a str),
    Relation(Relation),
    Sign(char),
    End,
}

/// The tokens with their places in the text. The last is [`Token::End`].
pub fn tokens(text: &str) -> Result<Vec<(Token<'_>, Range<usize>)>, Fault> {
    let mut found = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let token = token(&mut rest)
            .map_err(|_| Fault::at(start..start + first.len_utf8(), complaint(first)))?;
        found.push((token, start..text.len() - rest.len()));
        rest = rest.trim_start();
    }
    let end = text.trim_end().len();
    found.push((Token::End, end..end));
    Ok(found)
}

fn complaint(sign: char) -> String {
    match sign {
        '\'' | '"' | '`' | '‘' | '“' => format!("this {sign} is never closed"),
        '%' => "`%` has no meaning in a rule; write the number in the units of the column, \
                or put a name that contains it in backticks"
            .into(),
        _ => format!(
            "`{}` has no meaning in a rule; put a name that contains it in backticks",
            sign.escape_debug()
        ),
    }
}

fn token<'a>(input: &mut &'a str) -> Result<Token<'a>, EmptyError> {
    let quoted = |open: char, close: char| delimited(open, take_till(0.., close), close);
    alt((
        number.map(Token::Number),
        take_while(1.., |c: char| c.is_alphanumeric() || c == '_').map(Token::Word),
        quoted('`', '`').map(Token::Name),
        alt((quoted('\'', '\''), quoted('"', '"'), quoted('‘', '’'), quoted('“', '”')))
            .map(Token::Text),
        relation.map(Token::Relation),
        one_of(['+', '-', '*', '/', '^', '(', ')', '[', ']', ',']).map(Token::Sign),
        '−'.value(Token::Sign('-')),
        one_of(['×', '·']).value(Token::Sign('*')),
    ))
    .parse_next(input)
}

fn number(input: &mut &str) -> Result<f64, EmptyError> {
    let digits = alt(((digit1, opt(('.', digit0))).void(), ('.', digit1).void()));
    let exponent = opt((one_of(['e', 'E']), opt(one_of(['+', '-'])), digit1));
    (digits, exponent).take().parse_to().parse_next(input)
}

fn relation(input: &mut &str) -> Result<Relation, EmptyError> {
    alt((
        alt(("<=", "≤")).value(Relation::AtMost),
        alt((">=", "≥")).value(Relation::AtLeast),
        alt(("!=", "<>", "≠")).value(Relation::Unequal),
        alt(("==", "=")).value(Relation::Equal),
        '<'.value(Relation::Below),
        '>'.value(Relation::Above),
    ))
    .parse_next(input)
}
