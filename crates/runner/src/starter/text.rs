//! The lines of a drafted campaign file.

use super::mixtures::Mixture;
use super::slots::Flags;
use super::survey::Column;
use control::statistics::ends;
use sheet::shifted;

/// Amounts with more decimals than this were not dosed in steps.
const MOST_DECIMALS: i32 = 4;
/// A range whose ends differ by this factor is searched by ratios.
const LOG_FROM: f64 = 1000.0;

/// A campaign file, table by table.
#[derive(Default)]
pub(super) struct Lines {
    objectives: String,
    variables: String,
    mixtures: Vec<String>,
    constraints: String,
}

impl Lines {
    pub fn objective(&mut self, name: &str, goal: &str) {
        self.objectives += &format!("{} = {{ goal = \"{goal}\" }}\n", key(name));
    }

    pub fn variable(&mut self, column: &Column, descriptors: Option<&str>) {
        let file = descriptors.map(|file| format!(", descriptors = {}", string(file)));
        let (name, domain) = (key(&column.name), domain(column));
        self.variables += &format!("{name} = {{ {domain}{} }}\n", file.unwrap_or_default());
    }

    pub fn flags(&mut self, Flags { name, choices, titles }: &Flags) {
        let (name, choices, titles) = (key(name), list(choices), list(titles));
        self.variables += &format!("{name} = {{ choices = {choices}, flags = {titles} }}\n");
    }

    pub fn left_out(&mut self, name: &str, reason: &str) {
        self.variables += &format!("# Not an input: `{name}` {reason}.\n");
    }

    /// `labels` are the variables, some of whose labels may occur only without this mixture.
    pub fn mixture(&mut self, mixture: &Mixture, labels: &[Column]) {
        let Mixture { components, total: (least, most), slots, amounts } = mixture;
        let number = if self.mixtures.is_empty() {
            String::new()
        } else {
            (self.mixtures.len() + 1).to_string()
        };
        let names = list(components.iter().map(|column| &column.name));
        let total = if least == most {
            literal(*most)
        } else {
            format!("[{}, {}]", literal(*least), literal(*most))
        };
        let (fewest, many) = mixture.present();
        let mut text = format!(
            "\n[mixtures.composition{number}]\ncomponents = {names}\ntotal = {total}\n\
             present = [{fewest}, {many}]  # how many of them a recipe has\n"
        );
        let bounds = |end: fn((f64, f64)) -> f64| {
            let bound = |column: &Column| {
                let bound = end(ends(column.numbers().iter().copied().filter(|&it| it > 0.0)));
                (!bound.is_nan()).then(|| format!("{} = {}", key(&column.name), literal(bound)))
            };
            components.iter().filter_map(bound).collect::<Vec<_>>().join(", ")
        };
        text += &format!("min = {{ {} }}  # where it is present\n", bounds(|ends| ends.0));
        text += &format!("max = {{ {} }}\n", bounds(|ends| ends.1));
        if let Some(step) = step(components.iter().flat_map(Column::numbers).chain([most]), 0.0) {
            text += &format!("step = {step}  # how finely you can dose\n");
        }
        for (name, titles) in
            [("slots", slots), ("amounts", amounts)].iter().filter(|it| !it.1.is_empty())
        {
            text += &format!("{name} = {}\n", list(*titles));
        }
        self.mixtures.push(text);
        self.rules_of(mixture, labels, &number);
    }

    /// Rules that keep the components which every row has, and shut out the labels of blank runs.
    fn rules_of(&mut self, mixture: &Mixture, labels: &[Column], number: &str) {
        let Mixture { components, total: (least, _), .. } = mixture;
        let (fewest, _) = mixture.present();
        let is_made: Vec<bool> = mixture.sums().map(|sum| sum > 0.0 || *least == 0.0).collect();
        let made = || (0..is_made.len()).filter(|&row| is_made[row]);
        let always = components.iter().filter(|it| made().all(|row| it.amount(row) > 0.0));
        for column in always.filter(|_| fewest < components.len()) {
            self.rule(&format!("always {}", column.name), &format!("has(`{}`)", column.name));
        }
        for column in labels {
            for (level, label) in column.labels().into_iter().flatten().enumerate() {
                if !label.contains('\'') && made().all(|row| column.levels[row] != level) {
                    let name = format!("no blank{number} {} {label}", column.name);
                    self.rule(&name, &format!("`{}` != '{label}'", column.name));
                }
            }
        }
    }

    fn rule(&mut self, name: &str, rule: &str) {
        self.constraints += &format!("{} = {}\n", key(name), string(rule));
    }

    pub fn finish(self) -> String {
        let Self { objectives, variables, constraints, .. } = &self;
        let mixtures = self.mixtures.concat();
        format!(
            "# Drawn from a sheet of results. Ranges, steps and choices are those that it has:\n\
             # widen them to all that you could make, then run `runner check`.\n\n\
             seed = 1\n\n\
             [objectives]  # \"maximize\" or \"minimize\"; `at_least` and `at_most` set limits\n\
             {objectives}\n\
             [variables]  # `shared = true` gives all wells of a block one value\n\
             {variables}{mixtures}\n\
             [constraints]  # rules for new recipes, such as: cost = \"3*a + 5*b <= 20\"\n\
             {constraints}\n\
             [budget]\nbatch = 12  # recipes in one round\n"
        )
    }
}

fn domain(column: &Column) -> String {
    if let Some(labels) = column.labels() {
        let mut labels: Vec<&String> = labels.iter().filter(|label| !label.is_empty()).collect();
        labels.sort();
        return format!("choices = {}", list(labels));
    }
    let (min, max) = column.range().unwrap_or_default();
    // Against a range that ends by 1, `tell` reads 0.5% as a share.
    let places = if column.percent && max <= 1.0 { -2 } else { 0 };
    let literal = |number| literal(shifted(number, places));
    // Two values show no step, so some are left between them.
    let fine = |step: f64| {
        if column.distinct < 3 { shifted(1.0, step.log10().floor() as i32 - 1) } else { step }
    };
    let step = step(column.numbers().iter(), min).map(fine);
    let grid = match step.filter(|step| (max - min) / step <= 1e6) {
        _ if min > 0.0 && max / min >= LOG_FROM => ", scale = \"log\"".to_owned(),
        Some(step) => format!(", step = {}", literal(step)),
        None => String::new(),
    };
    format!("min = {}, max = {}{grid}", literal(min), literal(max))
}

/// The largest step from `origin` on which all the numbers lie.
fn step<'a>(numbers: impl Iterator<Item = &'a f64> + Clone, origin: f64) -> Option<f64> {
    let numbers = numbers.filter(|number| !number.is_nan());
    let is_enough = |power: &f64| numbers.clone().all(|it| (it * power).round() / power == *it);
    let power = (0..=MOST_DECIMALS).map(|places| 10f64.powi(places)).find(is_enough)?;
    let divisor = |mut a: f64, mut b: f64| {
        while b > 0.0 {
            (a, b) = (b, a % b);
        }
        a
    };
    let step = numbers.map(|it| ((it - origin) * power).round()).fold(0.0, divisor) / power;
    (step > 0.0).then_some(step)
}

/// TOML's whole numbers end at 2⁶³.
fn literal(number: f64) -> String {
    if number.abs() < 1e15 { number.to_string() } else { format!("{number:e}") }
}

fn key(name: &str) -> String {
    let is_bare =
        name.chars().all(|letter| letter.is_ascii_alphanumeric() || "_-".contains(letter));
    if is_bare { name.to_owned() } else { string(name) }
}

fn string(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn list<'a>(texts: impl IntoIterator<Item = &'a String>) -> String {
    format!("[{}]", texts.into_iter().map(|text| string(text)).collect::<Vec<_>>().join(", "))
}
