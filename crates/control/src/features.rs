//! Rows as the models see them: numbers scaled to their range, shares to their largest amount,
//! labels one-hot. Any one variable can move a recipe by a distance of about 1.

use std::f64::consts::FRAC_1_SQRT_2;

use ga::{Kind, Recipe, Space};
use nalgebra::DMatrix;
use rand::{Rng, SeedableRng};
use surrogate::Layout;

use crate::elements::likeness;
use crate::{Descriptors, Evidence};

/// A label with more choices than this has a column only for those that have a result.
const FEW_CHOICES: usize = 64;
/// The most columns of single choices.
const MOST_COLUMNS: usize = 512;
/// The other choices get a random code of this length, which sets any two about as far apart.
const CODE: usize = 32;

#[derive(Clone)]
enum Feature {
    /// The place in the range; the middle where there is no value.
    Scaled { column: usize, log: bool, low: f64, width: f64 },
    /// `height` where the column has this value, which may be NaN.
    Is { column: usize, value: f64, height: f64 },
    /// A descriptor of the chosen label.
    OfChoice { column: usize, values: Vec<f64> },
    /// A descriptor's mean over the components, weighted by their amounts.
    OfMixture { parts: Vec<(usize, f64)> },
    /// The sum of each component's weight times the root of its amount.
    OfElements { parts: Vec<(usize, f64)> },
}

impl Feature {
    fn of(&self, row: &[f64]) -> f64 {
        match self {
            &Self::Scaled { column, log, low, width } => {
                let place = (if log { row[column].ln() } else { row[column] } - low) / width;
                if place.is_nan() { 0.5 } else { place.clamp(-1e3, 1e3) }
            }
            &Self::Is { column, value, height } => {
                let same = row[column] == value || row[column].is_nan() && value.is_nan();
                if same { height } else { 0.0 }
            }
            Self::OfChoice { column, .. } if row[*column].is_nan() => 0.0,
            Self::OfChoice { column, values } => {
                values.get(row[*column] as usize).copied().unwrap_or(0.0)
            }
            Self::OfElements { parts } => parts
                .iter()
                .filter(|it| row[it.0] > 0.0)
                .map(|&(column, weight)| weight * row[column].sqrt())
                .sum(),
            Self::OfMixture { parts } => {
                let total: f64 = parts.iter().map(|&(column, _)| row[column]).sum();
                let weighted: f64 = parts.iter().map(|&(column, value)| row[column] * value).sum();
                if total > 0.0 { weighted / total } else { 0.0 }
            }
        }
    }
}

/// Turns rows and recipes into the models' inputs.
#[derive(Clone)]
pub(crate) struct Features {
    pub layout: Layout,
    features: Vec<Feature>,
    /// A new recipe's row, but for the space's own columns.
    blank_row: Vec<f64>,
}

/// Each descriptor over the items, about its mean, scaled so that all together span about 1.
fn standardised(items: &[Vec<f64>]) -> Vec<Vec<f64>> {
    let count = items.iter().map(Vec::len).max().unwrap_or(0);
    let one = |descriptor: usize| {
        let known: Vec<f64> =
            items.iter().filter_map(|item| item.get(descriptor).copied()).collect();
        let known = nalgebra::DVector::from_vec(known);
        let (mean, scale) = (known.mean(), (2.0 * count as f64 * known.variance()).sqrt());
        let place =
            |item: &Vec<f64>| item.get(descriptor).map_or(0.0, |value| (value - mean) / scale);
        scale.is_normal().then(|| items.iter().map(place).collect())
    };
    (0..count).filter_map(one).collect()
}

fn one_hot(column: usize, choices: usize, evidence: &Evidence) -> Vec<Feature> {
    let mut own: indexmap::IndexSet<usize> =
        (0..choices).filter(|_| choices <= FEW_CHOICES).collect();
    let tried =
        evidence.results.iter().map(|result| result.row[column]).filter(|value| !value.is_nan());
    own.extend(tried.map(|value| value as usize));
    own.truncate(MOST_COLUMNS);
    let mut rng = crate::Random::seed_from_u64(0);
    let size = FRAC_1_SQRT_2 / (CODE as f64).sqrt();
    let mut digit = |choice| {
        if own.contains(&choice) {
            0.0
        } else if rng.random() {
            size
        } else {
            -size
        }
    };
    let length = if own.len() < choices { CODE } else { 0 };
    let code = (0..length)
        .map(|_| Feature::OfChoice { column, values: (0..choices).map(&mut digit).collect() });
    own.iter()
        .map(|&choice| Feature::Is { column, value: choice as f64, height: FRAC_1_SQRT_2 })
        .chain(code)
        .collect()
}

impl Features {
    pub fn new(space: &Space, evidence: &Evidence, strategy: &crate::Strategy) -> Self {
        let mut mixtures = std::collections::BTreeMap::<usize, Vec<(usize, f64)>>::new();
        let mut blank_row = vec![0.0; space.columns().len()];
        blank_row.extend(&evidence.dropped_values);
        let mut all = Self { layout: Layout::default(), features: Vec::new(), blank_row };
        for (column, about) in evidence.columns.iter().enumerate() {
            let mut group = match about.kind {
                Kind::Number { min, max, log } => {
                    let (low, high) = if log { (min.ln(), max.ln()) } else { (min, max) };
                    let width = if high > low { high - low } else { low.abs().max(1.0) };
                    vec![Feature::Scaled { column, log, low, width }]
                }
                Kind::Label { ref choices } => one_hot(column, choices.len(), evidence),
                Kind::Component { mixture, total } => {
                    let spec = space
                        .spec()
                        .mixtures
                        .get(mixture)
                        .filter(|_| column < space.columns().len());
                    let most = spec
                        .and_then(|spec| spec.bounds(&about.name).1)
                        .map_or(total, |max| max.min(total));
                    let width = if most > 0.0 { most } else { 1.0 };
                    all.features.push(Feature::Scaled { column, log: false, low: 0.0, width });
                    all.layout.push_share(&about.name, mixture);
                    mixtures.entry(mixture).or_default().push((column, width));
                    continue;
                }
            };
            group.extend(about.conditional.then_some(Feature::Is {
                column,
                value: f64::NAN,
                height: FRAC_1_SQRT_2,
            }));
            all.layout.push(&about.name, group.len());
            all.features.extend(group);
        }
        all.layout.prior = strategy.prior;
        all.layout.prior.synergy *= f64::from(strategy.control.synergy);
        if strategy.control.chemistry {
            all.push_elements(evidence, mixtures.into_values());
        }
        for descriptors in &evidence.descriptors {
            match descriptors {
                &Descriptors::Choices { column, ref values } => {
                    let group = standardised(values)
                        .into_iter()
                        .map(|values| Feature::OfChoice { column, values });
                    all.push(
                        &format!("{} descriptors", evidence.columns[column].name),
                        group.collect(),
                    );
                }
                Descriptors::Components { columns, values } => {
                    let feature = |values: Vec<f64>| Feature::OfMixture {
                        parts: columns.iter().copied().zip(values).collect(),
                    };
                    all.push(
                        "component descriptors",
                        standardised(values).into_iter().map(feature).collect(),
                    );
                }
            }
        }
        all
    }

    /// The periodic table's descriptors, for labels and mixtures that have none of the user's.
    fn push_elements(
        &mut self,
        evidence: &Evidence,
        mixtures: impl Iterator<Item = Vec<(usize, f64)>>,
    ) {
        let is_described = |at: usize| {
            evidence.descriptors.iter().any(|it| match it {
                Descriptors::Choices { column, .. } => *column == at,
                Descriptors::Components { columns, .. } => columns.contains(&at),
            })
        };
        for (column, about) in
            evidence.columns.iter().enumerate().filter(|(at, _)| !is_described(*at))
        {
            let axes =
                likeness(&Vec::from_iter(about.choices().iter().map(String::as_str))).into_iter();
            let scaled = |axis: Vec<f64>| Feature::OfChoice {
                column,
                values: axis.iter().map(|it| it * FRAC_1_SQRT_2).collect(),
            };
            self.push(&format!("{}'s elements", about.name), axes.map(scaled).collect());
        }
        for parts in mixtures.filter(|parts| !is_described(parts[0].0)) {
            let axes =
                likeness(&Vec::from_iter(parts.iter().map(|it| &*evidence.columns[it.0].name)))
                    .into_iter();
            let feature = |axis: Vec<f64>| Feature::OfElements {
                parts: parts
                    .iter()
                    .zip(axis)
                    .map(|(&(column, width), it)| (column, it / width.sqrt()))
                    .collect(),
            };
            self.push("the components' elements", axes.map(feature).collect());
        }
    }

    fn push(&mut self, name: &str, group: Vec<Feature>) {
        if !group.is_empty() {
            self.layout.push_descriptors(name, group.len());
            self.features.extend(group);
        }
    }

    pub fn of_rows<Row: AsRef<[f64]>>(&self, rows: &[Row]) -> DMatrix<f64> {
        let mut x = Vec::with_capacity(rows.len() * self.features.len());
        for feature in &self.features {
            x.extend(rows.iter().map(|row| feature.of(row.as_ref())));
        }
        DMatrix::from_vec(rows.len(), self.features.len(), x)
    }

    pub fn row(&self, space: &Space, recipe: &Recipe) -> Vec<f64> {
        let mut row = self.blank_row.clone();
        space.write_row(recipe, &mut row[..space.columns().len()]);
        row
    }

    pub fn of_recipes<'r>(
        &self,
        space: &Space,
        recipes: impl IntoIterator<Item = &'r Recipe>,
    ) -> DMatrix<f64> {
        self.of_rows(&recipes.into_iter().map(|recipe| self.row(space, recipe)).collect::<Vec<_>>())
    }
}
