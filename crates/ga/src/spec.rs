//! A space as its user describes it, not yet checked.

use std::collections::BTreeMap;

/// The inputs of a problem and the rules that tie them together.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SpaceSpec {
    /// The first columns of a row, in this order.
    pub variables: Vec<VariableSpec>,
    /// Their components are the remaining columns.
    pub mixtures: Vec<MixtureSpec>,
    /// What every recipe has to obey.
    pub rules: Vec<RuleSpec>,
}

/// One input that is not part of a mixture.
#[derive(Clone, Debug, PartialEq)]
pub struct VariableSpec {
    /// The name of its column.
    pub name: String,
    /// The values it can take.
    pub domain: Domain,
    /// A condition in the rule language. Where it is false, the variable has no value.
    pub when: Option<String>,
}

/// The values of a variable.
#[derive(Clone, Debug, PartialEq)]
pub enum Domain {
    /// Numbers between two bounds.
    Range {
        /// The lowest value, from which steps count.
        min: f64,
        /// The upper bound.
        max: f64,
        /// The distance between values; about a millionth of the range if left out.
        step: Option<f64>,
        /// Whether the search works on the logarithm.
        log: bool,
    },
    /// These numbers and no others.
    Values(Vec<f64>),
    /// Labels, which have no order.
    Choices(Vec<String>),
}

/// Components whose amounts add up to a total. An absent component has the amount 0.
#[derive(Clone, Debug, PartialEq)]
pub struct MixtureSpec {
    /// In a rule, this name stands for the sum of the components.
    pub name: String,
    /// The names of its columns.
    pub components: Vec<String>,
    /// The lowest and the highest total; equal for a fixed one.
    pub total: (f64, f64),
    /// The fewest and the most components that are present.
    pub present: Option<(usize, usize)>,
    /// The smallest amount of a component that is present.
    pub min: Option<f64>,
    /// The largest amount of a component.
    pub max: Option<f64>,
    /// By component, a smallest amount of its own, for when it is present.
    pub own_min: BTreeMap<String, f64>,
    /// By component, a largest amount of its own.
    pub own_max: BTreeMap<String, f64>,
    /// The dosing resolution; about a millionth of the total if left out.
    pub step: Option<f64>,
}

/// A condition that every recipe meets.
#[derive(Clone, Debug, PartialEq)]
pub struct RuleSpec {
    /// What messages call it.
    pub name: String,
    /// The condition, such as `if support == 'TiO2' then temperature <= 650`.
    pub text: String,
}

impl VariableSpec {
    /// A variable that always has a value.
    pub fn new(name: &str, domain: Domain) -> Self {
        Self { name: name.into(), domain, when: None }
    }
}

impl Domain {
    /// Any number from `min` to `max`.
    pub fn continuous(min: f64, max: f64) -> Self {
        Self::Range { min, max, step: None, log: false }
    }

    /// `min`, `min + step`, and so on up to `max`.
    pub fn stepped(min: f64, max: f64, step: f64) -> Self {
        Self::Range { min, max, step: Some(step), log: false }
    }

    /// One of these labels.
    pub fn choices(labels: &[impl ToString]) -> Self {
        Self::Choices(labels.iter().map(ToString::to_string).collect())
    }
}

impl MixtureSpec {
    /// A mixture with a fixed total and no other limit.
    pub fn new(name: &str, components: &[impl ToString], total: f64) -> Self {
        Self {
            name: name.into(),
            components: components.iter().map(ToString::to_string).collect(),
            total: (total, total),
            present: None,
            min: None,
            own_min: BTreeMap::new(),
            own_max: BTreeMap::new(),
            max: None,
            step: None,
        }
    }

    /// The smallest and the largest amount of a component that is present, where they are given.
    pub fn bounds(&self, component: &str) -> (Option<f64>, Option<f64>) {
        let least = self.own_min.get(component).copied().into_iter().chain(self.min);
        let most = self.own_max.get(component).copied().into_iter().chain(self.max);
        (least.reduce(f64::max), most.reduce(f64::min))
    }
}

impl RuleSpec {
    /// A named rule.
    pub fn new(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.into() }
    }
}
