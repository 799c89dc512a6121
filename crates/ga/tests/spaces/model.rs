//! Random small spaces, and their recipes by brute force. It shares no code with the crate: rules
//! are closures on whole tenths, built side by side with their text.

use ga::{Domain, MixtureSpec, RuleSpec, SpaceSpec, VariableSpec};
use rand::Rng;
use rand::seq::IndexedRandom;

/// Tenths, or a label's index; `None` where a variable is off.
pub type Point = Vec<Option<i64>>;
type Test = Box<dyn Fn(&Point) -> bool>;

struct Column {
    name: String,
    is_label: bool,
    cells: Vec<Option<i64>>,
}

#[derive(Default)]
pub struct Model {
    pub spec: SpaceSpec,
    columns: Vec<Column>,
    structure: Vec<Test>,
    rules: Vec<Test>,
}

fn tenths(number: i64) -> f64 {
    number as f64 / 10.0
}

impl Model {
    pub fn random(rng: &mut impl Rng) -> Self {
        let mut model = Self::default();
        for _ in 0..rng.random_range(0..=3) {
            model.add_variable(rng);
        }
        for _ in 0..rng.random_range(usize::from(model.columns.is_empty())..=2) {
            model.add_mixture(rng);
        }
        for index in 0..rng.random_range(0..=3) {
            let (text, test) = model.condition(2, rng);
            model.spec.rules.push(RuleSpec { name: format!("r{index}"), text });
            model.rules.push(test);
        }
        let points: usize = model.columns.iter().map(|column| column.cells.len()).product();
        if points <= 20_000 { model } else { Self::random(rng) }
    }

    /// Every combination of cells, feasible or not.
    pub fn points(&self) -> Vec<Point> {
        self.columns.iter().fold(vec![Point::new()], |points, column| {
            points
                .iter()
                .flat_map(|point| column.cells.iter().map(|cell| [&point[..], &[*cell]].concat()))
                .collect()
        })
    }

    pub fn is_feasible(&self, point: &Point) -> bool {
        self.obeys(point, |_| true)
    }

    /// Feasibility with only some of the rules.
    pub fn obeys(&self, point: &Point, counts: impl Fn(usize) -> bool) -> bool {
        self.structure.iter().all(|test| test(point))
            && self.rules.iter().enumerate().all(|(i, test)| !counts(i) || test(point))
    }

    pub fn row(&self, point: &Point) -> Vec<f64> {
        let cells = point.iter().zip(&self.columns);
        cells
            .map(|(cell, column)| {
                cell.map_or(f64::NAN, |n| if column.is_label { n as f64 } else { tenths(n) })
            })
            .collect()
    }

    fn add_variable(&mut self, rng: &mut impl Rng) {
        let (index, count) = (self.columns.len(), rng.random_range(2..=5_i64));
        let (min, step) = (rng.random_range(-3..=3_i64), rng.random_range(1..=3_i64));
        let (domain, cells): (_, Vec<i64>) = match rng.random_range(0..3) {
            0 => (
                Domain::Choices((0..count).map(|i| format!("l{i}")).collect()),
                (0..count).collect(),
            ),
            1 => (
                Domain::stepped(tenths(min), tenths(min + step * count - 1), tenths(step)),
                (0..count).map(|i| min + step * i).collect(),
            ),
            _ => (
                Domain::Values((0..count).map(|i| tenths(min + i * i)).collect()),
                (0..count).map(|i| min + i * i).collect(),
            ),
        };
        let mut cells: Vec<_> = cells.into_iter().map(Some).collect();
        let when = (index > 0 && rng.random_bool(0.4)).then(|| {
            let (text, test) = self.condition(1, rng);
            cells.push(None);
            self.structure.push(Box::new(move |point| point[index].is_some() == test(point)));
            text
        });
        let name = format!("v{index}");
        self.columns.push(Column {
            name: name.clone(),
            is_label: matches!(domain, Domain::Choices(_)),
            cells,
        });
        self.spec.variables.push(VariableSpec { name, domain, when });
    }

    fn add_mixture(&mut self, rng: &mut impl Rng) {
        let (start, size, step) =
            (self.columns.len(), rng.random_range(2..=4), rng.random_range(1..=2_i64));
        let high = step * rng.random_range(2..=8) + i64::from(rng.random_bool(0.05));
        let low = if rng.random_bool(0.3) { rng.random_range(0..=high) } else { high };
        let fewest = rng.random_range(0..=2);
        let present =
            rng.random_bool(0.5).then(|| (fewest, rng.random_range(fewest.max(1)..=size)));
        let min = rng.random_bool(0.4).then(|| rng.random_range(1..=3));
        let max = rng.random_bool(0.4).then(|| rng.random_range(3..=high.max(3)));
        let components: Vec<String> = (start..start + size).map(|i| format!("c{i}")).collect();
        for name in &components {
            self.columns.push(Column {
                name: name.clone(),
                is_label: false,
                cells: (0..=high / step).map(|i| Some(i * step)).collect(),
            });
        }
        self.structure.push(Box::new(move |point| {
            let amounts =
                || point[start..start + size].iter().flatten().filter(|&&amount| amount != 0);
            (low..=high).contains(&amounts().sum())
                && present.is_none_or(|(fewest, most)| (fewest..=most).contains(&amounts().count()))
                && amounts().all(|amount| (min.unwrap_or(0)..=max.unwrap_or(high)).contains(amount))
        }));
        self.spec.mixtures.push(MixtureSpec {
            name: format!("m{start}"),
            own_min: Default::default(),
            own_max: Default::default(),
            components,
            total: (tenths(low), tenths(high)),
            present,
            min: min.map(tenths),
            max: max.map(tenths),
            step: Some(tenths(step)),
        });
    }

    fn condition(&self, depth: usize, rng: &mut impl Rng) -> (String, Test) {
        if depth == 0 || rng.random_bool(0.45) {
            return self.comparison(rng);
        }
        let ((a, first), (b, second)) =
            (self.condition(depth - 1, rng), self.condition(depth - 1, rng));
        match rng.random_range(0..4) {
            0 => (format!("not ({a})"), Box::new(move |point| !first(point))),
            1 => (format!("({a}) and ({b})"), Box::new(move |point| first(point) && second(point))),
            2 => (format!("({a}) or ({b})"), Box::new(move |point| first(point) || second(point))),
            _ => (
                format!("if ({a}) then ({b})"),
                Box::new(move |point| !first(point) || second(point)),
            ),
        }
    }

    fn comparison(&self, rng: &mut impl Rng) -> (String, Test) {
        let index = rng.random_range(0..self.columns.len());
        let Column { name, is_label, cells } = &self.columns[index];
        if *is_label {
            let known: Vec<i64> = cells.iter().flatten().copied().collect();
            let (a, b, inside) =
                (*known.choose(rng).unwrap(), *known.choose(rng).unwrap(), rng.random());
            let text = format!("{name} {} ['l{a}', 'l{b}']", if inside { "in" } else { "not in" });
            return (
                text,
                Box::new(move |point| {
                    point[index].is_some_and(|label| (label == a || label == b) == inside)
                }),
            );
        }
        if rng.random_bool(0.2) {
            return (
                format!("has({name})"),
                Box::new(move |point| point[index].is_some_and(|amount| amount > 0)),
            );
        }
        // Each term is factor·amount/3, or factor·count(…); the sum is in thirtieths.
        let numeric: Vec<usize> =
            (0..self.columns.len()).filter(|&i| !self.columns[i].is_label).collect();
        let counts = rng.random_bool(0.25);
        let terms: Vec<(usize, i64, bool)> = (0..rng.random_range(1..=3))
            .map(|_| {
                (
                    *numeric.choose(rng).unwrap(),
                    rng.random_range(-3..=6),
                    counts && rng.random_bool(0.8),
                )
            })
            .collect();
        let bound =
            if counts { 10 * rng.random_range(0..=5) } else { rng.random_range(-1..=8_i64) };
        let relation = *["<", "<=", "==", "!=", ">=", ">"].choose(rng).unwrap();
        let written: Vec<String> = terms
            .iter()
            .map(|&(i, factor, counts)| match &self.columns[i].name {
                name if counts => format!("{factor}*count({name})"),
                name => format!("{name}*{factor}/3"),
            })
            .collect();
        let test = move |point: &Point| {
            let value = |&(i, factor, counts): &(usize, i64, bool)| match point[i] {
                cell if counts => {
                    Some(30 * factor * i64::from(cell.is_some_and(|amount| amount > 0)))
                }
                cell => cell.map(|amount| factor * amount),
            };
            terms.iter().map(value).sum::<Option<i64>>().is_some_and(|sum| match relation {
                "<" => sum < 3 * bound,
                "<=" => sum <= 3 * bound,
                "==" => sum == 3 * bound,
                "!=" => sum != 3 * bound,
                ">=" => sum >= 3 * bound,
                _ => sum > 3 * bound,
            })
        };
        (format!("{} {relation} {}", written.join(" + "), tenths(bound)), Box::new(test))
    }
}
