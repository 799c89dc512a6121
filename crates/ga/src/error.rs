//! Why a space is refused, or yields no recipe.

use std::fmt;
use std::ops::Range;

/// The part of a [`SpaceSpec`](crate::SpaceSpec) that an error is about, by name.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part {
    /// A variable's name or domain.
    Variable(String),
    /// A variable's `when` condition.
    When(String),
    /// A mixture.
    Mixture(String),
    /// A rule.
    Rule(String),
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Variable(name) => write!(f, "variable `{name}`"),
            Self::When(name) => write!(f, "the `when` of `{name}`"),
            Self::Mixture(name) => write!(f, "mixture `{name}`"),
            Self::Rule(name) => write!(f, "rule `{name}`"),
        }
    }
}

const EXACTNESS: &str = " An equality of amounts must hold exactly for the decimals as printed, \
    with or without a `step`; a narrow range in its place may be all that is needed.";

/// What can go wrong with a space.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum SpaceError {
    /// The description has a fault.
    #[error("{part}: {message}")]
    Invalid {
        /// Where the fault is.
        part: Part,
        /// The key within that part, such as `min`.
        key: Option<&'static str>,
        /// What is wrong and what to do.
        message: String,
        /// The bytes at fault in the text of a rule or a `when`.
        span: Option<Range<usize>>,
    },
    /// It is proved that no recipe exists.
    #[error(
        "the space is impossible: within the variables' ranges, no recipe meets all of\n  \
         - {}\nLoosen or remove one of them.{}",
        clash.join("\n  - "),
        if clash.iter().any(|demand| demand.contains("==")) { EXACTNESS } else { "" }
    )]
    Impossible {
        /// Demands that cannot hold together, none of which can be left out of the clash.
        clash: Vec<String>,
    },
    /// No recipe was found, and no proof that there is none.
    #[error(
        "the search gave up: it found no recipe that obeys every rule, and no proof that there \
         is none. Try a narrow range in place of an equality, or rounder numbers in the rules."
    )]
    GaveUp,
}

/// A fault whose [`Part`] the caller knows.
#[derive(Debug)]
pub(crate) struct Fault {
    key: Option<&'static str>,
    message: String,
    span: Option<Range<usize>>,
}

impl Fault {
    pub fn new(message: impl Into<String>) -> Self {
        Self { key: None, message: message.into(), span: None }
    }

    pub fn key(key: &'static str, message: impl Into<String>) -> Self {
        Self { key: Some(key), ..Self::new(message) }
    }

    pub fn at(span: Range<usize>, message: impl Into<String>) -> Self {
        Self { span: Some(span), ..Self::new(message) }
    }

    pub fn of(self, part: Part) -> SpaceError {
        let key = if matches!(part, Part::When(_)) { Some("when") } else { self.key };
        SpaceError::Invalid { part, key, message: self.message, span: self.span }
    }
}
