//! What the columns of the inputs mean.

use std::collections::BTreeMap;

use crate::Prior;

/// The columns of the inputs, in groups. A group is one input of the problem, such as a label with
/// its one-hot columns, and has one length scale. Columns should span about 0 to 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    groups: Vec<usize>,
    names: Vec<String>,
    kinds: Vec<Kind>,
    /// What is expected of the problem.
    pub prior: Prior,
    /// 1 if higher results are the good ones, −1 if lower ones are, and otherwise 0.
    pub direction: f64,
    /// The expected slope along each column that follows the groups, and its standard deviation.
    pub(crate) priors: Vec<(f64, f64)>,
}

/// What a group of columns stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Kind {
    Number,
    Label,
    /// Of this mixture.
    Share(usize),
    Descriptors,
}

impl Layout {
    /// A group for each of this many columns, named x0, x1, …
    pub fn plain(columns: usize) -> Self {
        let mut layout = Self::default();
        (0..columns).for_each(|column| layout.push(&format!("x{column}"), 1));
        layout
    }

    /// Appends a group of this many columns, at least one.
    pub fn push(&mut self, name: &str, columns: usize) {
        self.groups.extend(std::iter::repeat_n(self.names.len(), columns));
        self.names.push(name.into());
        self.kinds.push(if columns == 1 { Kind::Number } else { Kind::Label });
    }

    /// Appends a group of columns that describe other inputs.
    pub fn push_descriptors(&mut self, name: &str, columns: usize) {
        self.push(name, columns);
        self.kinds[self.names.len() - 1] = Kind::Descriptors;
    }

    /// Appends a column that is a component's share of the mixture with this number: 0 means
    /// absent.
    pub fn push_share(&mut self, name: &str, mixture: usize) {
        self.push(name, 1);
        self.kinds[self.names.len() - 1] = Kind::Share(mixture);
    }

    /// Until the data say otherwise, the additive kernel expects blends to give higher results than
    /// their components if `direction` is 1, and lower ones if it is −1.
    pub fn with_synergy(&self, direction: f64) -> Self {
        Self { direction, ..self.clone() }
    }

    /// Appends, after all groups, a column of which the prior mean has `slope` times. The mean is
    /// in standard deviations of the results, and the data correct the slope by about `sd`, which
    /// is above 0.
    pub fn push_prior(&mut self, slope: f64, sd: f64) {
        self.priors.push((slope, sd));
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.groups.len() + self.priors.len()
    }

    /// The group of each column that has one.
    pub fn groups(&self) -> &[usize] {
        &self.groups
    }

    pub(crate) fn name(&self, group: usize) -> &str {
        &self.names[group]
    }

    pub(crate) fn kind(&self, column: usize) -> Kind {
        self.kinds[self.groups[column]]
    }

    /// By group, its length scale in typical distances and its weight in the additive term.
    pub(crate) fn expectation(&self, group: usize) -> (f64, f64) {
        let prior = &self.prior;
        match self.kinds[group] {
            Kind::Number => (prior.number_length, 1.0),
            Kind::Label => (prior.label_length, prior.label_weight),
            Kind::Share(_) => (prior.share_length, prior.share_weight),
            Kind::Descriptors => (prior.descriptor_length, prior.descriptor_weight),
        }
    }

    /// The columns of each mixture.
    pub(crate) fn mixtures(&self) -> Vec<Vec<usize>> {
        let mut columns = BTreeMap::<usize, Vec<usize>>::new();
        for (column, &group) in self.groups.iter().enumerate() {
            if let Kind::Share(mixture) = self.kinds[group] {
                columns.entry(mixture).or_default().push(column);
            }
        }
        columns.into_values().collect()
    }
}
