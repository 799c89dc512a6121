//! The batch for when results say nothing yet: recipes that tell most about the whole space.
//!
//! From a random sample, each pick is the recipe whose measurement would lower the summed variance
//! of the sample most, Σⱼ C²ᵢⱼ/(Cᵢᵢ + σ²), under a Gaussian process that has seen the earlier ones.
//! Recipes with labels that have not been tried come first, those of the longest lists above all.
//! Every second pick follows a hunch, each in turn, so that the others can judge it.

use gp_core::{Kernel, Profile, Scales};
use nalgebra::DMatrix;
use rustc_hash::FxHashSet;

use crate::blocks::{Picks, Selector};
use crate::features::Features;
use crate::region::{Region, Taken};
use crate::{ControlError, FirstBatch, Random};

/// The size of the sample. Half of it at most is picked; a larger batch is filled at random.
const SAMPLE: usize = 300;
const NOISE_VARIANCE: f64 = 0.01;

#[derive(Clone)]
pub(crate) struct Design<'a> {
    pub kind: FirstBatch,
    pub features: &'a Features,
    /// The rows that have been made or picked.
    pub known: Vec<Vec<f64>>,
    pub hunches: &'a [(String, ga::Expression)],
}

/// Conditions the covariance on a measurement of entry `index`.
fn measure(covariance: &mut DMatrix<f64>, index: usize) {
    let column = covariance.column(index).into_owned();
    covariance.ger(-1.0 / (column[index] + NOISE_VARIANCE), &column, &column, 1.0);
}

/// Takes a row's labels off the lists, and says whether any was on them.
fn strike(lists: &mut [FxHashSet<usize>], row: &[f64]) -> bool {
    lists
        .iter_mut()
        .zip(row)
        .filter(|(_, value)| !value.is_nan())
        .fold(false, |any, (labels, &value)| labels.remove(&(value as usize)) | any)
}

impl Selector for Design<'_> {
    fn pick(
        &mut self,
        region: &Region,
        count: usize,
        taken: &Taken,
        rng: &mut Random,
    ) -> Result<Picks, ControlError> {
        if self.kind == FirstBatch::Random {
            return Ok(Picks { recipes: region.draw(count, taken, rng)?, worth: 0.0 });
        }
        let mut sample = region.draw(count + SAMPLE, taken, rng)?;
        let columns = region.space.columns();
        let mut untried =
            Vec::from_iter(columns.iter().map(|it| FxHashSet::from_iter(0..it.choices().len())));
        self.known.iter().for_each(|row| _ = strike(&mut untried, row));
        // A label that the sample lacks takes the place of one of its recipes.
        let mut lacking = untried.clone();
        lacking.iter_mut().filter(|labels| labels.len() > count).for_each(FxHashSet::clear);
        sample
            .iter()
            .take(SAMPLE / 2)
            .for_each(|recipe| _ = strike(&mut lacking, &region.space.row(recipe)));
        if sample.len() > SAMPLE && lacking.iter().any(|labels| !labels.is_empty()) {
            let more = region
                .draw(5 * SAMPLE, taken, rng)?
                .into_iter()
                .filter(|it| strike(&mut lacking, &region.space.row(it)));
            let (kept, rest) = sample.split_at(SAMPLE / 2);
            sample = indexmap::IndexSet::<_>::from_iter(
                kept.iter().cloned().chain(more).chain(rest.iter().cloned()),
            )
            .into_iter()
            .collect();
        }
        let follows = |hunch: usize, row: &[f64]| {
            region.space.value(&self.hunches[hunch].1, row) == Some(1.0)
        };
        if sample.len() > SAMPLE && !self.hunches.is_empty() {
            let more = region.draw(10 * SAMPLE, taken, rng)?;
            let each = (0..self.hunches.len()).flat_map(|hunch| {
                more.iter()
                    .filter(move |it| follows(hunch, &region.space.row(it)))
                    .take((SAMPLE / 3).div_ceil(self.hunches.len()))
            });
            sample = indexmap::IndexSet::<_>::from_iter(each.cloned().chain(sample))
                .into_iter()
                .collect();
        }
        let mut rows: Vec<Vec<f64>> =
            sample.iter().map(|recipe| self.features.row(&region.space, recipe)).collect();
        let mut picked: Vec<usize> =
            (SAMPLE..sample.len()).take(count.saturating_sub(SAMPLE / 2)).collect();
        let size = sample.len().min(SAMPLE);
        rows.truncate(size);
        rows.extend(self.known.iter().rev().take(SAMPLE).cloned());

        let x = self.features.of_rows(&rows);
        let distance = (2.0 * x.row_variance().sum()).sqrt().max(1e-6);
        let mut covariance = Kernel::radial(Profile::Matern52, Scales::shared(distance)).among(&x);
        (size..rows.len()).for_each(|known| measure(&mut covariance, known));
        let mut covariance = covariance.view((0, 0), (size, size)).into_owned();
        let (mut open, mut worth): (Vec<usize>, f64) = ((0..size).collect(), 0.0);
        while picked.len() < count {
            let gain = |&i: &usize| {
                let is_new = |(labels, value): &(&FxHashSet<usize>, &f64)| {
                    !value.is_nan() && labels.contains(&(**value as usize))
                };
                let news: usize = untried
                    .iter()
                    .zip(&rows[i])
                    .filter(is_new)
                    .map(|(labels, _)| labels.len().pow(2))
                    .sum();
                let is_its_turn = !self.hunches.is_empty() && picked.len().is_multiple_of(2);
                (
                    (is_its_turn && follows(picked.len() / 2 % self.hunches.len(), &rows[i]), news),
                    covariance.column(i).norm_squared() / (covariance[(i, i)] + NOISE_VARIANCE),
                )
            };
            let Some((place, (_, gain))) = open
                .iter()
                .map(gain)
                .enumerate()
                .max_by(|(_, a), (_, b)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))
            else {
                break;
            };
            worth += gain / size as f64;
            strike(&mut untried, &rows[open[place]]);
            measure(&mut covariance, open[place]);
            picked.push(open.swap_remove(place));
        }
        let recipes: Vec<_> = picked.into_iter().map(|index| sample[index].clone()).collect();
        self.known.extend(recipes.iter().map(|recipe| self.features.row(&region.space, recipe)));
        Ok(Picks { recipes, worth })
    }
}
