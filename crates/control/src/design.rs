//! The batch for when results say nothing yet: recipes that tell most about the whole space.
//!
//! From a random sample, each pick is the recipe whose measurement would lower the summed variance
//! of the sample most, Σⱼ C²ᵢⱼ/(Cᵢᵢ + σ²), under a Gaussian process that has seen the earlier ones.
//! Recipes with labels that have not been tried come first, those of the longest lists above all.
//! Every second pick follows a hunch, each in turn, and as many others as it can. The rest judge
//! them.

use ga::{GaSettings, Individual, Recipe, Space, SpaceError};
use gp_core::{Kernel, Profile, Scales};
use indexmap::IndexSet;
use nalgebra::DMatrix;
use rustc_hash::FxHashSet;

use crate::blocks::{Picks, Selector};
use crate::features::Features;
use crate::region::{Region, Taken};
use crate::{ControlError, FirstBatch, Random};

/// The size of the sample. Half of it at most is picked; a larger batch is filled at random.
const SAMPLE: usize = 300;
/// Generations in which recipes that follow one hunch are bred to follow several.
const GENERATIONS: usize = 4;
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

/// The covariance of the first `size` rows of `x`, once the others have been measured.
fn posterior(x: &DMatrix<f64>, size: usize) -> DMatrix<f64> {
    let distance = (2.0 * x.row_variance().sum()).sqrt().max(1e-6);
    let mut covariance = Kernel::radial(Profile::Matern52, Scales::shared(distance)).among(x);
    (size..x.nrows()).for_each(|known| measure(&mut covariance, known));
    covariance.view((0, 0), (size, size)).into_owned()
}

/// By column, the labels that have not been tried.
#[derive(Clone)]
struct Untried(Vec<FxHashSet<usize>>);

impl Untried {
    fn of(space: &Space) -> Self {
        Self(space.columns().iter().map(|it| (0..it.choices().len()).collect()).collect())
    }

    /// Takes a row's labels off the lists, and says whether any was on them.
    fn strike(&mut self, row: &[f64]) -> bool {
        let cells = self.0.iter_mut().zip(row).filter(|(_, value)| !value.is_nan());
        cells.fold(false, |any, (labels, &value)| labels.remove(&(value as usize)) | any)
    }

    /// What a row's new labels are worth: those of long lists most.
    fn news(&self, row: &[f64]) -> usize {
        let cells = self.0.iter().zip(row).filter(|(_, value)| !value.is_nan());
        cells
            .filter(|(labels, value)| labels.contains(&(**value as usize)))
            .map(|it| it.0.len().pow(2))
            .sum()
    }
}

impl Design<'_> {
    /// Counts these as picked.
    pub fn note(&mut self, region: &Region, recipes: &[Recipe]) {
        self.known.extend(recipes.iter().map(|recipe| self.features.row(&region.space, recipe)));
    }
    /// By hunch, whether a row follows it.
    fn followed(&self, space: &Space, row: &[f64]) -> Vec<bool> {
        self.hunches.iter().map(|(_, rule)| space.value(rule, row) == Some(1.0)).collect()
    }

    /// Random recipes, with any label that they lack, and first of all some that follow the
    /// hunches.
    fn sample(
        &self,
        region: &Region,
        count: usize,
        untried: &Untried,
        taken: &Taken,
        rng: &mut Random,
    ) -> Result<Vec<Recipe>, SpaceError> {
        let mut sample = region.draw(count + SAMPLE, taken, rng)?;
        if sample.len() <= SAMPLE {
            return Ok(sample);
        }
        let mut lacking = untried.clone();
        lacking.0.iter_mut().filter(|labels| labels.len() > count).for_each(FxHashSet::clear);
        sample[..SAMPLE / 2]
            .iter()
            .for_each(|recipe| _ = lacking.strike(&region.space.row(recipe)));
        if lacking.0.iter().any(|labels| !labels.is_empty()) {
            let more = region.draw(5 * SAMPLE, taken, rng)?.into_iter();
            sample.splice(
                SAMPLE / 2..SAMPLE / 2,
                more.filter(|it| lacking.strike(&region.space.row(it))),
            );
        }
        let followers =
            if self.hunches.is_empty() { Vec::new() } else { self.followers(region, taken, rng)? };
        Ok(IndexSet::<_>::from_iter(followers.into_iter().chain(sample)).into_iter().collect())
    }

    /// A third of a sample: for each hunch, those of its followers that follow most others too.
    fn followers(
        &self,
        region: &Region,
        taken: &Taken,
        rng: &mut Random,
    ) -> Result<Vec<Recipe>, SpaceError> {
        let (space, each) = (&*region.space, (SAMPLE / 3).div_ceil(self.hunches.len()));
        let select = |recipes: Vec<Recipe>| {
            let judged = recipes.into_iter().map(|it| (self.followed(space, &space.row(&it)), it));
            let mut judged = Vec::from_iter(judged);
            judged.sort_by_key(|it| it.0.iter().filter(|follows| !**follows).count());
            let of = |hunch: usize| judged.iter().filter(move |it| it.0[hunch]).take(each);
            IndexSet::<_>::from_iter((0..self.hunches.len()).flat_map(of).map(|it| it.1.clone()))
        };
        let mut best = select(region.draw(10 * SAMPLE, taken, rng)?);
        let may_breed = region.listed.is_none() && self.hunches.len() > 1 && !best.is_empty();
        for _ in (0..GENERATIONS).filter(|_| may_breed) {
            let parents = Vec::from_iter(
                best.iter().map(|it| Individual { recipe: it.clone(), fitness: 0.0 }),
            );
            let children = GaSettings::default().offspring(space, &parents, SAMPLE, rng);
            best.extend(children.into_iter().filter(|child| !taken.contains(child)));
            best = select(best.into_iter().collect());
        }
        Ok(best.into_iter().collect())
    }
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
            let recipes = region.draw(count, taken, rng)?;
            self.note(region, &recipes);
            return Ok(Picks { recipes, worth: 0.0 });
        }
        let mut untried = Untried::of(&region.space);
        self.known.iter().for_each(|row| _ = untried.strike(row));
        let sample = self.sample(region, count, &untried, taken, rng)?;
        let mut rows: Vec<Vec<f64>> =
            sample.iter().map(|recipe| self.features.row(&region.space, recipe)).collect();
        let mut picked: Vec<usize> =
            (SAMPLE..sample.len()).take(count.saturating_sub(SAMPLE / 2)).collect();
        let size = sample.len().min(SAMPLE);
        rows.truncate(size);
        let followed = Vec::from_iter(rows.iter().map(|row| self.followed(&region.space, row)));
        rows.extend(self.known.iter().rev().take(SAMPLE).cloned());

        let mut covariance = posterior(&self.features.of_rows(&rows), size);
        let (mut open, mut worth): (Vec<usize>, f64) = ((0..size).collect(), 0.0);
        while picked.len() < count {
            let turn = self.known.len() + picked.len();
            let is_hunch_due = !self.hunches.is_empty() && turn.is_multiple_of(2);
            let hunch = is_hunch_due.then(|| turn / 2 % self.hunches.len());
            let gain = |&i: &usize| {
                let is_follower = hunch.is_some_and(|hunch| followed[i][hunch]);
                let hunches = followed[i].iter().filter(|&&follows| follows && is_follower).count();
                let gain =
                    covariance.column(i).norm_squared() / (covariance[(i, i)] + NOISE_VARIANCE);
                ((hunches, untried.news(&rows[i])), gain)
            };
            let gains = open.iter().map(gain).enumerate();
            let best = gains.max_by(|(_, a), (_, b)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
            let Some((place, (_, gain))) = best else { break };
            worth += gain / size as f64;
            untried.strike(&rows[open[place]]);
            measure(&mut covariance, open[place]);
            picked.push(open.swap_remove(place));
        }
        let recipes: Vec<_> = picked.into_iter().map(|index| sample[index].clone()).collect();
        self.note(region, &recipes);
        Ok(Picks { recipes, worth })
    }
}
