//! Filling the free wells of a batch from the search, and the last check on what it returns.

use ga::{Recipe, Space};
use rand::seq::SliceRandom;
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHashSet;

use super::blocks::{Block, Well};
use crate::campaign::{Campaign, Origin, RowKey, Status, describe};
use crate::{Error, Result};
use control::{Evidence, ModelSummary, Request, Search, Shortfall};

/// The searches for one batch. Each takes the picks of those before it as pending.
pub(super) struct Searches<'a> {
    campaign: &'a Campaign,
    space: &'a Space,
    evidence: Evidence,
    /// Fitted to that evidence, if they are at hand.
    fitted: Option<&'a control::Models>,
    menu: Option<&'a [Recipe]>,
    pub shortfall: Option<Shortfall>,
    pub models: Vec<ModelSummary>,
}

impl<'a> Searches<'a> {
    pub fn new(
        campaign: &'a Campaign,
        space: &'a Space,
        fidelity: usize,
        conditions: &control::Conditions,
        menu: Option<&'a [Recipe]>,
    ) -> Self {
        let evidence =
            Evidence { conditions: conditions.clone(), ..campaign.evidence_at(fidelity) };
        let fitted = campaign.models_at_hand().filter(|_| fidelity == 0);
        Self { campaign, space, evidence, fitted, menu, shortfall: None, models: Vec::new() }
    }

    pub fn fill(&mut self, blocks: &mut [Block], rng: &mut impl Rng) -> Result<()> {
        let (space, shared) = (self.space, &self.campaign.settings().shared[..]);
        for block in blocks.iter() {
            block.repeats.iter().for_each(|well| self.expect(&well.row));
        }
        if shared.is_empty() {
            for reference in &self.campaign.settings().references {
                self.expect(&reference.row);
            }
            let wanted = blocks.iter().map(|block| block.wanted(shared)).sum();
            let mut rows = self.search(space, self.menu, shared, vec![wanted])?.concat();
            // Otherwise the first block would get the most promising recipes.
            rows.shuffle(rng);
            let mut rows = rows.into_iter();
            for block in blocks {
                block.picks = rows.by_ref().take(block.wanted(shared)).collect();
            }
            return Ok(());
        }
        let (pinned, free) =
            blocks.split_at_mut(blocks.partition_point(|block| !block.repeats.is_empty()));
        pinned.iter_mut().try_for_each(|block| self.fill_beside_repeats(block))?;
        let wanted = free.iter().map(|block| block.wanted(shared)).collect();
        for (rows, block) in self.search(space, self.menu, shared, wanted)?.into_iter().zip(free) {
            block.picks = rows;
        }
        Ok(())
    }

    /// A block with replicates has their shared values, so only the rest is searched.
    fn fill_beside_repeats(&mut self, block: &mut Block) -> Result<()> {
        let (space, shared) = (self.space, &self.campaign.settings().shared[..]);
        let Some(like) = space.recipe(&block.repeats[0].row) else {
            return Ok(());
        };
        let shared_values = |recipe: &Recipe| {
            let row = space.row(recipe);
            shared.iter().map(|&column| row[column]).collect::<Vec<_>>()
        };
        let values = shared_values(&like);
        let fits = |recipe: &&Recipe| RowKey(&shared_values(recipe)) == RowKey(&values);
        let menu: Option<Vec<_>> =
            self.menu.map(|menu| menu.iter().filter(fits).cloned().collect());
        block.picks = self
            .search(&space.pin(shared, &like), menu.as_deref(), &[], vec![block.wanted(shared)])?
            .concat();
        // That these shared values are used up says nothing of the whole space.
        self.shortfall = None;
        Ok(())
    }

    fn search(
        &mut self,
        space: &Space,
        menu: Option<&[Recipe]>,
        shared: &[usize],
        blocks: Vec<usize>,
    ) -> Result<Vec<Vec<Vec<f64>>>> {
        if blocks.iter().all(|&wanted| wanted == 0) {
            return Ok(Vec::new());
        }
        let request =
            Request { blocks, shared, menu, round: self.campaign.round(), models: self.fitted };
        let search = Search { space, ..self.campaign.search(&self.evidence) };
        let proposal =
            search.propose(&request).map_err(|error| self.campaign.control_error(error))?;
        self.shortfall = proposal.shortfall;
        self.models = proposal.models;
        let rows = |block: &Vec<Recipe>| block.iter().map(|recipe| space.row(recipe)).collect();
        let blocks: Vec<Vec<Vec<f64>>> = proposal.blocks.iter().map(rows).collect();
        blocks.iter().flatten().for_each(|row| self.expect(row));
        if blocks.iter().all(Vec::is_empty) {
            // An empty list of recipes does not say why it is empty; the sampler does.
            let rng = &mut ChaCha8Rng::seed_from_u64(self.campaign.settings().seed);
            space.sample(1, rng).map_err(|error| self.campaign.settings().space_error(error))?;
        }
        Ok(blocks)
    }

    fn expect(&mut self, row: &[f64]) {
        self.evidence.pending.push(self.campaign.history().widen(row.to_vec()));
    }
}

/// Trusts nothing that came before: each recipe is legal as it will be printed, each pick is
/// new, and each block has one value of every shared variable.
pub(super) fn check_as_printed(
    campaign: &Campaign,
    blocks: &[Vec<Well>],
    fidelity: usize,
    conditions: &control::Conditions,
) -> Result<()> {
    let (settings, history) = (campaign.settings(), campaign.history());
    let space = &settings.space;
    let width = space.columns().len();
    let could_recur = |row: &[f64]| {
        let mut dropped = row[width..].iter().zip(history.dropped_values());
        dropped.all(|(had, has)| had == has || has.is_nan())
    };
    let tried: Vec<_> = (history.records().iter())
        .filter(|record| record.status() != Status::Cancelled && record.fidelity == fidelity)
        .filter(|record| could_recur(&record.row))
        .map(|record| conditions.recipe(&record.row[..width]))
        .collect();
    let mut tried: FxHashSet<RowKey> = tried.iter().map(|row| RowKey(row)).collect();
    // A reference may keep shared values of its own.
    let is_bound = |well: &Well| !matches!(well.origin, Origin::Reference(_));
    for block in blocks {
        let leader = block.iter().find(|well| is_bound(well));
        for well in block {
            settings.check_formulas(&well.row)?;
            let mut faults = space.violations(&well.row);
            if well.origin == Origin::Search && !tried.insert(RowKey(&well.row)) {
                faults.push("it has been proposed before".into());
            }
            let leader = leader.filter(|_| is_bound(well)).unwrap_or(well);
            let differs = |&at: &usize| RowKey(&well.row[at..=at]) != RowKey(&leader.row[at..=at]);
            if settings.shared.iter().any(differs) {
                faults.push("its shared values are not its block's".into());
            }
            if !faults.is_empty() {
                let recipe = describe(settings, space.columns(), &well.row);
                return Err(Error::other(format!(
                    "the last check stopped the recipe {recipe}: {}. Nothing was recorded. \
                     This is a fault in runner; another `seed` may get past it.",
                    faults.join("; ")
                )));
            }
        }
    }
    Ok(())
}
