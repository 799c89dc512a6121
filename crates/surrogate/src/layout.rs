//! What the columns of the inputs mean.

/// The columns of the inputs, in groups. A group is one input of the problem, such as a label with
/// its one-hot columns, and has one length scale. Columns should span about 0 to 1.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Layout {
    groups: Vec<usize>,
    names: Vec<String>,
    shares: Vec<bool>,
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
        self.shares.push(false);
    }

    /// Appends a column that is a component's share of a mixture: 0 means absent.
    pub fn push_share(&mut self, name: &str) {
        self.push(name, 1);
        self.shares[self.names.len() - 1] = true;
    }

    /// Each column's group.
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
        self.shares[self.groups[column]]
    }
}
