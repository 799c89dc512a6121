//! Checks a description and turns it into a [`Space`].

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::compile::Compiler;
use super::formula::Formula;
use super::grid::Grid;
use super::mixture::Mixture;
use super::ties::Ties;
use super::{Column, Kind, Limits, OFF, Source, Space, Switch};
use crate::error::Fault;
use crate::rule::{self, Condition, Names};
use crate::{Domain, Part, SpaceError, SpaceSpec};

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
        let names = Names::new(
            &columns,
            spec.mixtures.iter().zip(&mixtures).map(|(s, m)| (&*s.name, m.columns.clone())),
        );
        let compiler = Compiler::new(&columns, &grids);

        let mut terms = 0;
        let mut parse = |text: &str| {
            let condition = rule::parse(text, &names)?;
            terms += condition.columns().len();
            let advice = "with mixtures written out, the rules up to here pass the limit of 5,000,000 terms in all";
            if terms > MOST_TERMS { Err(Fault::new(advice)) } else { Ok(condition) }
        };
        let mut whens = Vec::new();
        for variable in &spec.variables {
            let when = variable.when.as_deref().map(&mut parse).transpose();
            let when =
                when.and_then(|when| match when.as_ref().is_some_and(Condition::is_curved) {
                    true => Err(Fault::new(
                        "a `when` must be linear, with no product or function of variables",
                    )),
                    false => Ok(when),
                });
            whens.push(when.map_err(|fault| fault.of(Part::When(variable.name.clone())))?);
        }
        let mut rules = Vec::new();
        for rule in &spec.rules {
            rules.push(parse(&rule.text).map_err(|fault| fault.of(Part::Rule(rule.name.clone())))?);
        }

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
}

impl Space {
    /// Parses a formula or a condition. It may read `more` numbers, which follow the columns in a row.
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
        let names = Names::new(
            &columns,
            self.spec()
                .mixtures
                .iter()
                .zip(&self.mixtures)
                .map(|(s, m)| (&*s.name, m.columns.clone())),
        );
        rule::parse_formula(text, &names)
            .map(crate::Expression)
            .map_err(|fault| fault.of(Part::Rule(name.into())))
    }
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

/// Keeps products of a space's numbers and a rule's well inside what an `f64` holds.
pub(super) fn check_number(key: &'static str, value: f64) -> Result<(), Fault> {
    if value == 0.0 || (1e-100..=1e100).contains(&value.abs()) {
        return Ok(());
    }
    Err(Fault::key(
        key,
        format!("`{key}` is {value:e}; it must be 0 or between 1e-100 and 1e100 in size"),
    ))
}

fn read_domain(domain: &Domain) -> Result<(Kind, Grid), Fault> {
    match *domain {
        Domain::Range { min, max, step, log } => {
            Ok((Kind::Number { min, max, log }, read_range(min, max, step, log)?))
        }
        Domain::Values(ref values) => {
            values.iter().try_for_each(|&value| check_number("values", value))?;
            // Adding zero turns -0 into 0.
            let mut rising: Vec<f64> = values.iter().map(|value| value + 0.0).collect();
            rising.sort_by(f64::total_cmp);
            if let Some(pair) = rising.windows(2).find(|pair| pair[0] == pair[1]) {
                return Err(Fault::key("values", format!("{} is listed twice", pair[0])));
            }
            let (Some(&min), Some(&max)) = (rising.first(), rising.last()) else {
                return Err(Fault::key("values", "`values` is empty; list at least one number"));
            };
            Ok((Kind::Number { min, max, log: false }, Grid::listed(rising)))
        }
        Domain::Choices(ref choices) => {
            let mut seen = FxHashSet::default();
            if let Some(choice) = choices.iter().find(|choice| !seen.insert(*choice)) {
                return Err(Fault::key("choices", format!("'{choice}' is listed twice")));
            }
            if choices.is_empty() {
                return Err(Fault::key("choices", "`choices` is empty; list at least one label"));
            }
            if choices.iter().any(|choice| choice.trim().is_empty()) {
                return Err(Fault::key(
                    "choices",
                    "a label is blank, which a sheet cannot show; call it 'none', say",
                ));
            }
            Ok((Kind::Label { choices: choices.clone() }, Grid::labels(choices.len())))
        }
    }
}

fn read_range(min: f64, max: f64, step: Option<f64>, log: bool) -> Result<Grid, Fault> {
    check_number("min", min)?;
    check_number("max", max)?;
    if min > max {
        return Err(Fault::key("min", format!("lower bound {min} is above upper bound {max}")));
    }
    if log && min <= 0.0 {
        return Err(Fault::key("min", format!("a log scale needs `min` above 0, and it is {min}")));
    }
    let Some(step) = step else {
        return if log { Grid::six_digits(min, max) } else { Grid::fine(min, max) };
    };
    check_number("step", step)?;
    if step <= 0.0 {
        return Err(Fault::key("step", "`step` must be above 0"));
    }
    let grid = Grid::stepped(min, max, step)?;
    if grid.top == 0 && min < max {
        return Err(Fault::key(
            "step",
            format!("`step` {step} is wider than the range from {min} to {max}"),
        ));
    }
    Ok(Grid { log, ..grid })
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
                        "it reads `{}`, whose own `when` depends on `{}`; a variable cannot switch itself on",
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
