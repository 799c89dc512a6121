//! What the columns of the inputs mean.

use std::collections::BTreeMap;

/// The columns of the inputs, in groups. A group is one input of the problem, such as a label with
/// its one-hot columns, and has one length scale. Columns should span about 0 to 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    groups: Vec<usize>,
    names: Vec<String>,
    /// For each group that is a share, its mixture.
    mixtures: Vec<Option<usize>>,
    pub(crate) synergy: f64,
    /// The expected slope along each column that follows the groups.
    pub(crate) priors: Vec<f64>,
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
        self.mixtures.push(None);
    }

    /// Appends a column that is a component's share of the mixture with this number: 0 means absent.
    pub fn push_share(&mut self, name: &str, mixture: usize) {
        self.push(name, 1);
        self.mixtures[self.names.len() - 1] = Some(mixture);
    }

    /// Until the data say otherwise, the additive kernel expects blends to give higher results than
    /// their components if `direction` is 1, and lower ones if it is −1.
    pub fn with_synergy(&self, direction: f64) -> Self {
        Self { synergy: direction, ..self.clone() }
    }

    /// Appends, after all groups, a column of which the prior mean has `slope` times. The mean is in
    /// standard deviations of the results, and the additive kernel lets the data correct the slope.
    pub fn push_prior(&mut self, slope: f64) {
        self.priors.push(slope);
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

    /// Whether the column is the only one of its group.
    pub(crate) fn stands_alone(&self, column: usize) -> bool {
        let joins = |other: usize| self.groups.get(other) == Some(&self.groups[column]);
        !joins(column + 1) && !joins(column.wrapping_sub(1))
    }

    pub(crate) fn is_share(&self, column: usize) -> bool {
        self.mixtures[self.groups[column]].is_some()
    }

    /// The columns of each mixture.
    pub(crate) fn mixtures(&self) -> Vec<Vec<usize>> {
        let mut columns = BTreeMap::<usize, Vec<usize>>::new();
        for (column, &group) in self.groups.iter().enumerate() {
            if let Some(mixture) = self.mixtures[group] {
                columns.entry(mixture).or_default().push(column);
            }
        }
        columns.into_values().collect()
    }
}
