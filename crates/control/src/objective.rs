//! What makes one result better than another.

use surrogate::Scale;

/// A measured outcome: what is wanted of it, and its limits.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Objective {
    /// The column's name.
    pub name: String,
    /// `None` if it only has to stay within its limits.
    pub goal: Option<Goal>,
    /// The least value that counts.
    pub at_least: Option<f64>,
    /// The largest value that counts.
    pub at_most: Option<f64>,
    /// The least and the largest value that it can have.
    pub range: Option<(f64, f64)>,
    /// `None` lets the data choose.
    pub scale: Option<Scale>,
    /// Shown behind its values.
    pub unit: Option<String>,
    /// What its column holds.
    pub role: Role,
    /// If it is computed: from a row of the space, followed by the measured outcomes.
    pub formula: Option<ga::Expression>,
    /// Which value of a sweep counts.
    pub over: Over,
}

/// What a recipe's values over a sweep come to.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Over {
    /// The best of them.
    #[default]
    Best,
    /// Their mean.
    Mean,
    /// The worst of them.
    Worst,
    /// The one at this place in the sweep.
    At(usize),
}

/// What a column of results holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// A measured number.
    #[default]
    Number,
    /// 1 for a test that was passed, 0 for one that was not.
    Pass,
    /// The standard deviation of the objective at this place.
    ErrorOf(usize),
    /// A formula of the inputs alone.
    Exact,
}

/// Which values of an outcome are the good ones.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    /// High ones.
    Maximize,
    /// Low ones.
    Minimize,
    /// Those near this target.
    Match(f64),
}

impl Goal {
    /// The value on a scale where larger is better.
    pub fn gain(self, value: f64) -> f64 {
        match self {
            Self::Maximize => value,
            Self::Minimize => -value,
            Self::Match(target) => -(value - target).abs(),
        }
    }
}

impl Objective {
    /// The value on a scale where larger is better, if there is a goal.
    pub fn gain(&self, value: f64) -> Option<f64> {
        self.goal.map(|goal| goal.gain(value))
    }

    /// Whether it has a goal or a limit, and is not just recorded.
    pub fn steers(&self) -> bool {
        self.goal.is_some() || self.at_least.or(self.at_most).is_some()
    }

    /// How far a value lies outside the limits.
    pub fn breach(&self, value: f64) -> f64 {
        let below = self.at_least.map_or(0.0, |least| least - value);
        self.at_most.map_or(0.0, |most| value - most).max(below).max(0.0)
    }

    /// The places of the sweep's values that count. With a value missing, only the best is known.
    pub fn counting(&self, values: &[f64]) -> Vec<usize> {
        let margin = |value: f64| {
            self.at_least
                .map_or(f64::MAX, |least| value - least)
                .min(self.at_most.map_or(f64::MAX, |most| most - value))
        };
        let worth = |at: usize| {
            self.gain(values[at]).unwrap_or(if self.steers() {
                margin(values[at])
            } else {
                values[at]
            })
        };
        let known = (0..values.len()).filter(|&at| !values[at].is_nan());
        let order = |a: &usize, b: &usize| worth(*a).total_cmp(&worth(*b));
        match self.over {
            Over::Best => Vec::from_iter(known.max_by(order)),
            Over::At(place) => known.filter(|&at| at == place).collect(),
            _ if known.clone().count() < values.len() => Vec::new(),
            Over::Worst => Vec::from_iter(known.min_by(order)),
            Over::Mean => known.collect(),
        }
    }

    /// The same, with its target and limits on another scale.
    pub fn scaled(&self, scale: impl Fn(f64) -> f64) -> Self {
        let goal = match self.goal {
            Some(Goal::Match(target)) => Some(Goal::Match(scale(target))),
            other => other,
        };
        Self {
            goal,
            at_least: self.at_least.map(&scale),
            at_most: self.at_most.map(&scale),
            ..self.clone()
        }
    }

    /// Whether the value keeps the limits. An unmeasured one (NaN) keeps none.
    pub fn allows(&self, value: f64) -> bool {
        self.at_least.is_none_or(|least| value >= least)
            && self.at_most.is_none_or(|most| value <= most)
    }
}

/// The gain in each goal, if all are measured and every limit holds.
pub(crate) fn gains(objectives: &[Objective], outcomes: &[f64]) -> Option<Vec<f64>> {
    let pairs = || objectives.iter().zip(outcomes.iter().copied());
    let gains: Vec<f64> = pairs().filter_map(|(objective, value)| objective.gain(value)).collect();
    let allowed = pairs().all(|(objective, value)| objective.allows(value));
    (allowed && !gains.iter().any(|gain| gain.is_nan())).then_some(gains)
}
