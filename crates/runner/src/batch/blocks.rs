//! Laying out a batch: which wells go to references, to replicates and to new recipes.

use indexmap::IndexMap;

use crate::campaign::{Origin, RowKey};
use crate::config::Reference;

/// A recipe that has a place in a batch but no id yet. Its row is a row of the space.
#[derive(Clone, Debug)]
pub(super) struct Well {
    pub origin: Origin,
    pub row: Vec<f64>,
}

/// Wells that share the values of the shared variables.
#[derive(Debug)]
pub(super) struct Block {
    pub size: usize,
    /// The replicates, which fix the block's shared values.
    pub repeats: Vec<Well>,
    /// The references that it has room for.
    pub references: Vec<Reference>,
    /// The search's picks, most promising first.
    pub picks: Vec<Vec<f64>>,
}

/// What a batch is to hold.
pub(super) struct Seating<'a> {
    pub wells: usize,
    pub block_size: usize,
    pub shared: &'a [usize],
    pub references: &'a [Reference],
    /// The batch is built a few wells at a time, so these wells may be references alone.
    pub piecemeal: bool,
}

impl Seating<'_> {
    /// Blocks of `wells` wells in all, which must be at least as many as there are repeats.
    pub fn blocks(&self, repeats: &[Well]) -> Vec<Block> {
        let shared_values: Vec<Vec<f64>> = repeats
            .iter()
            .map(|well| self.shared.iter().map(|&column| well.row[column]).collect())
            .collect();
        let mut alike: IndexMap<RowKey, Vec<Well>> = IndexMap::new();
        for (values, well) in shared_values.iter().zip(repeats) {
            alike.entry(RowKey(values)).or_default().push(well.clone());
        }
        let room = self.block_size.saturating_sub(self.references.len()).max(1);
        let mut groups = alike.values().flat_map(|wells| wells.chunks(room));
        let (mut left, mut unplaced, mut blocks) = (self.wells, repeats.len(), Vec::new());
        while left > 0 {
            let repeats = groups.next().unwrap_or_default().to_vec();
            unplaced -= repeats.len();
            let size = self.block_size.min(left - unplaced);
            left -= size;
            let others = repeats.len().max(usize::from(!self.piecemeal));
            let references = self.references.iter().take(size - others).cloned().collect();
            blocks.push(Block { size, repeats, references, picks: Vec::new() });
        }
        blocks
    }
}

impl Block {
    /// How many picks to ask for. With shared variables, a reference may turn out to be illegal at
    /// the block's values or to equal a pick, so there is a spare pick for each.
    pub fn wanted(&self, shared: &[usize]) -> usize {
        let certain = if shared.is_empty() { self.references.len() } else { 0 };
        self.size - self.repeats.len() - certain
    }

    /// The block's wells. `admit` is asked about each reference, at the block's shared values.
    pub fn fill(self, shared: &[usize], mut admit: impl FnMut(&Reference) -> bool) -> Vec<Well> {
        let leader = self.repeats.first().map(|well| &well.row).or(self.picks.first()).cloned();
        if leader.is_none() && self.references.len() < self.size {
            // There is nothing new to compare the references with.
            return Vec::new();
        }
        let mut wells = self.repeats;
        for mut reference in self.references {
            if let Some(leader) = &leader {
                reference = reference.beside(leader, shared);
            }
            if admit(&reference) {
                wells.push(Well { origin: Origin::Reference(reference.name), row: reference.row });
            }
        }
        let fixed = wells.len();
        for row in self.picks {
            if wells.len() < self.size
                && !wells[..fixed].iter().any(|well| RowKey(&well.row) == RowKey(&row))
            {
                wells.push(Well { origin: Origin::Search, row });
            }
        }
        wells
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn every_well_and_repeat_has_one_place(
            temperatures in prop::collection::vec(0..3u8, 0..12),
            spare in 0..20usize,
            block_size in 1..9usize,
            references in 0..4usize,
        ) {
            let repeat = |&temperature: &u8| Well {
                origin: Origin::Repeat(1),
                row: vec![temperature.into()],
            };
            let repeats: Vec<_> = temperatures.iter().map(repeat).collect();
            let reference = Reference { name: "standard".into(), row: vec![0.0] };
            let references = &vec![reference; references];
            let wells = repeats.len() + spare;
            let seating = Seating { wells, block_size, shared: &[0], references, piecemeal: false };
            let blocks = seating.blocks(&repeats);
            prop_assert_eq!(blocks.iter().map(|block| block.size).sum::<usize>(), wells);
            let seated: usize = blocks.iter().map(|block| block.repeats.len()).sum();
            prop_assert_eq!(seated, repeats.len());
            for block in &blocks {
                prop_assert!((1..=block_size).contains(&block.size));
                prop_assert!(block.repeats.len() + block.references.len() <= block.size);
                prop_assert!(block.references.len() < block.size);
                prop_assert!(block.repeats.iter().all(|well| well.row == block.repeats[0].row));
            }
        }
    }
}
