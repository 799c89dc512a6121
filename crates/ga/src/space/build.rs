//! Checks a description and turns it into a [`Space`].

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::compile::Compiler;
use super::domain::read_domain;
use super::formula::Formula;
use super::grid::Grid;
use super::mixture::Mixture;
use super::ties::Ties;
use super::{Column, Kind, Limits, OFF, Source, Space, Switch};
use crate::error::Fault;
use crate::rule::{self, Condition, Names};
use crate::{Part, SpaceError, SpaceSpec};

const MOST_COLUMNS: usize = 2_000;
const MOST_RULES: usize = 10_000;
/// In all rules and `when`s together: a short text can name a large mixture.
const MOST_TERMS: usize = 5_000_000;

impl Space {
    /// Checks a description and parses its rules. Whether any recipe exists shows only in
    /// [`sample`](Self::sample).
    pub fn new(spec: SpaceSpec) -> Result<Space, SpaceError> {
        let Layout { columns, grids, mut limits, mixtures, .. } = Layout::new(&spec)?;
        if let Some(rule) = spec.rules.get(MOST_RULES) {
            let message = format!("there are {} rules, and the limit is 10,000", spec.rules.len());
            return Err(Fault::new(message).of(Part::Rule(rule.name.clone())));
        }
        let (whens, rules) = parse_conditions(&spec, &names(&columns, &spec, &mixtures))?;
        let compiler = Compiler::new(&columns, &grids);

        let mut switches = Vec::new();
        let mut demands = Vec::new();
        for (column, when) in in_order_of_need(&whens, &columns)? {
            let (on, off) = (compiler.formula(when, true), compiler.formula(when, false));
            demands.push(Formula::any([
                Formula::all([compiler.is_on(column, true), on.clone()]),
                Formula::all([compiler.is_on(column, false), off]),
            ]));
            switches.push(Switch { column, on });
        }
        demands.extend(rules.iter().map(|rule| compiler.formula(rule, true)));

        let mut formulas = Vec::new();
        for demand in Formula::all(demands).into_conjuncts() {
            match demand {
                Formula::Within { column, low, high } => limits[column].narrow(low, high),
                formula => formulas.push(formula),
            }
        }
        let ties = Ties::new(grids.len(), &mixtures, &formulas);
        let source = Arc::new(Source {
            curved: rules.iter().filter(|rule| rule.is_curved()).cloned().collect(),
            spec,
            columns,
            rules,
            whens,
        });
        Ok(Space {
            source,
            grids,
            limits,
            mixtures,
            switches,
            formulas,
            ties,
            lattice: Arc::default(),
        })
    }

    /// Parses a formula or a condition.
    /// It may read `more` numbers, which follow the columns in a row.
    pub fn parse(
        &self,
        name: &str,
        text: &str,
        more: &[&str],
    ) -> Result<crate::Expression, SpaceError> {
        let number = |name: &&str| Column {
            name: name.to_string(),
            kind: Kind::Number { min: 0.0, max: 0.0, log: false },
            conditional: false,
        };
        let columns = Vec::from_iter(self.columns().iter().cloned().chain(more.iter().map(number)));
        let names = names(&columns, self.spec(), &self.mixtures);
        rule::parse_formula(text, &names)
            .map(crate::Expression)
            .map_err(|fault| fault.of(Part::Rule(name.into())))
    }
}

fn names<'a>(columns: &'a [Column], spec: &'a SpaceSpec, mixtures: &[Mixture]) -> Names<'a> {
    let places = mixtures.iter().map(|mixture| mixture.columns.clone());
    Names::new(columns, spec.mixtures.iter().map(|mixture| &*mixture.name).zip(places))
}

/// Each variable's `when`, and the rules.
fn parse_conditions(
    spec: &SpaceSpec,
    names: &Names,
) -> Result<(Vec<Option<Condition>>, Vec<Condition>), SpaceError> {
    let mut terms = 0;
    let mut parse = |text: &str| {
        let condition = rule::parse(text, names)?;
        terms += condition.columns().len();
        let advice = "with mixtures written out, the rules up to here pass the limit of \
                      5,000,000 terms in all";
        if terms > MOST_TERMS { Err(Fault::new(advice)) } else { Ok(condition) }
    };
    let mut whens = Vec::new();
    for variable in &spec.variables {
        let blame = |fault: Fault| fault.of(Part::When(variable.name.clone()));
        let when = variable.when.as_deref().map(&mut parse).transpose().map_err(blame)?;
        if when.as_ref().is_some_and(Condition::is_curved) {
            let message = "a `when` must be linear, with no product or function of variables";
            return Err(blame(Fault::new(message)));
        }
        whens.push(when);
    }
    let mut rules = Vec::new();
    for rule in &spec.rules {
        rules.push(parse(&rule.text).map_err(|fault| fault.of(Part::Rule(rule.name.clone())))?);
    }
    Ok((whens, rules))
}

/// The columns of a space, before any rule is read.
#[derive(Default)]
struct Layout {
    columns: Vec<Column>,
    grids: Vec<Grid>,
    limits: Vec<Limits>,
    mixtures: Vec<Mixture>,
    taken: FxHashSet<String>,
}

impl Layout {
    fn new(spec: &SpaceSpec) -> Result<Self, SpaceError> {
        let mut layout = Self::default();
        for variable in &spec.variables {
            let blame = |fault: Fault| fault.of(Part::Variable(variable.name.clone()));
            let (kind, grid) = read_domain(&variable.domain).map_err(blame)?;
            let conditional = variable.when.is_some();
            let limits = Limits { low: 0, high: grid.top, away: OFF, required: !conditional };
            let column = Column { name: variable.name.clone(), kind, conditional };
            layout.add(column, grid, limits).map_err(|message| blame(Fault::new(message)))?;
        }
        for (index, spec) in spec.mixtures.iter().enumerate() {
            let blame = |fault: Fault| fault.of(Part::Mixture(spec.name.clone()));
            let (mixture, grid) = Mixture::new(spec, layout.columns.len()).map_err(blame)?;
            let required = mixture.count.0 >= spec.components.len() as i64;
            for name in &spec.components {
                let (low, high) = super::mixture::amounts(spec, name, &grid);
                let limits = Limits { low, high, away: 0, required };
                let kind = Kind::Component { mixture: index, total: spec.total.1 };
                let column = Column { name: name.clone(), kind, conditional: false };
                layout
                    .add(column, grid.clone(), limits)
                    .map_err(|message| blame(Fault::key("components", message)))?;
            }
            layout.mixtures.push(mixture);
        }
        Ok(layout)
    }

    fn add(&mut self, column: Column, grid: Grid, limits: Limits) -> Result<(), String> {
        if self.columns.len() == MOST_COLUMNS {
            return Err(
                "there are more variables and components than the limit of 2,000 columns".into()
            );
        }
        if column.name.trim().is_empty() {
            return Err("a name is empty; every column needs one".into());
        }
        if !self.taken.insert(column.name.clone()) {
            return Err(format!(
                "`{}` is there twice; every variable and component needs a name of its own",
                column.name
            ));
        }
        self.columns.push(column);
        self.grids.push(grid);
        self.limits.push(limits);
        Ok(())
    }
}

/// The `when`s, each after those of the variables that it reads.
fn in_order_of_need<'a>(
    whens: &'a [Option<Condition>],
    columns: &[Column],
) -> Result<Vec<(usize, &'a Condition)>, SpaceError> {
    let needs: Vec<Vec<usize>> =
        whens.iter().map(|when| when.as_ref().map_or(Vec::new(), Condition::columns)).collect();
    let mut waiting: Vec<bool> = columns.iter().map(|column| column.conditional).collect();
    let mut order = Vec::new();
    while let Some(first) = waiting.iter().position(|&waits| waits) {
        // A chain of unmet needs ends at a variable that is ready, or runs in a circle.
        let mut chain = vec![first];
        while let Some(&column) = chain.last() {
            match needs[column].iter().find(|&&need| waiting[need]) {
                Some(need) if chain.contains(need) => {
                    let message = format!(
                        "it reads `{}`, whose own `when` depends on `{}`; \
                         a variable cannot switch itself on",
                        columns[*need].name, columns[column].name
                    );
                    return Err(Fault::new(message).of(Part::When(columns[column].name.clone())));
                }
                Some(&need) => chain.push(need),
                None => {
                    waiting[column] = false;
                    order.extend(whens[column].as_ref().map(|when| (column, when)));
                    chain.pop();
                }
            }
        }
    }
    Ok(order)
}
