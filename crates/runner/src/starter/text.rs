//! The campaign file for a surveyed sheet.

use super::mixtures::Mixture;
use super::roles::LeftOut;
use super::survey::{Cells, Column};
use crate::sheet::shifted;

/// Amounts with more decimals than this were not dosed in steps.
const MOST_DECIMALS: i32 = 4;
/// A range whose ends differ by this factor is searched by ratios.
const LOG_FROM: f64 = 1000.0;

pub(super) fn campaign_file(
    objectives: &[(String, &str)],
    variables: &[Column],
    mixtures: &[Mixture],
    left_out: &[LeftOut],
) -> String {
    let mut lines = vec![
        "# Drawn from a sheet of results. Ranges, steps and choices are those that it has:"
            .to_owned(),
        "# widen them to all that you could make, then run `runner check`.\n".to_owned(),
        "seed = 1\n".to_owned(),
        "[objectives]  # \"maximize\" or \"minimize\"; `at_least` and `at_most` set limits"
            .to_owned(),
    ];
    lines.extend(
        objectives.iter().map(|(name, goal)| format!("{} = {{ goal = \"{goal}\" }}", key(name))),
    );
    lines.push("\n[variables]  # `shared = true` gives all wells of a block one value".to_owned());
    lines.extend(
        variables.iter().map(|column| format!("{} = {{ {} }}", key(&column.name), domain(column))),
    );
    lines.extend(
        left_out.iter().map(|(name, reason)| format!("# Not an input: `{name}` {reason}.")),
    );
    for (count, mixture) in (1..).zip(mixtures) {
        let number = if count == 1 { String::new() } else { count.to_string() };
        lines.push(format!("\n[mixtures.composition{number}]"));
        lines.push(format!(
            "components = {}",
            list(mixture.components.iter().map(|column| &column.name))
        ));
        lines.push(format!("total = {}", literal(mixture.total)));
        let (fewest, most) = mixture.present();
        lines.push(format!("present = [{fewest}, {most}]  # how many of them a recipe has"));
        let amounts = mixture.components.iter().flat_map(Column::numbers).chain([&mixture.total]);
        lines.extend(
            resolution(amounts).map(|step| format!("step = {step}  # how finely you can dose")),
        );
    }
    lines.push(
        "\n[constraints]  # rules for new recipes, such as: cost = \"3*a + 5*b <= 20\"\n"
            .to_owned(),
    );
    lines.push("[budget]\nbatch = 12  # recipes in one round\n".to_owned());
    lines.join("\n")
}

fn domain(column: &Column) -> String {
    if let Cells::Labels(labels, _) = &column.cells {
        let mut labels: Vec<&String> = labels.iter().collect();
        labels.sort();
        return format!("choices = {}", list(labels.into_iter()));
    }
    let (min, max) = column.range().unwrap_or_default();
    // Against a range that ends by 1, `tell` reads 0.5% as a share.
    let places = if column.percent && max <= 1.0 { -2 } else { 0 };
    let literal = |number| literal(shifted(number, places));
    let step = resolution(column.numbers().iter()).filter(|step| (max - min) / step <= 1e6);
    let grid = match step {
        _ if min > 0.0 && max / min >= LOG_FROM => ", scale = \"log\"".to_owned(),
        Some(step) => format!(", step = {}", literal(step)),
        None => String::new(),
    };
    format!("min = {}, max = {}{grid}", literal(min), literal(max))
}

/// The last decimal place that any of the numbers uses.
fn resolution<'a>(numbers: impl Iterator<Item = &'a f64> + Clone) -> Option<f64> {
    let is_enough =
        |power: &f64| numbers.clone().all(|it| it.is_nan() || (it * power).round() / power == *it);
    (0..=MOST_DECIMALS).map(|places| 10f64.powi(places)).find(is_enough).map(f64::recip)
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

fn list<'a>(texts: impl Iterator<Item = &'a String>) -> String {
    format!("[{}]", texts.map(|text| string(text)).collect::<Vec<_>>().join(", "))
}
