//! Readings that drift from block to block: y = f(x)·(1 + δ_b) + a_b + ε.
//!
//! δ and a are random walks that start at 0 in the first block with a repeated recipe. Without such
//! anchors drift cannot be told from progress, so it counts only where it brings them together.

use std::collections::BTreeSet;

use nalgebra::{DMatrix, DVector};

use crate::gp::GpLearner;
use crate::model::{Model, Sample};
use crate::pilot::TOLERANCE;
use crate::{Data, Result, SurrogateSettings, Warp, folds, outliers};

/// The most rows that drift is estimated from: anchors, then others evenly.
const ROWS: usize = 250;
/// The prior sd of one step of the factor, and of the offset in standard deviations of the results.
const STEP: [f64; 2] = [0.05, 0.03];
/// The gain in log posterior from which drift counts.
const EVIDENCE: f64 = 2.0;

/// How the readings of each block differ from those of the first.
#[derive(Clone, Debug, PartialEq)]
pub struct Drift {
    /// From each of these blocks on, readings are this factor times the value, plus this offset.
    steps: Vec<(usize, f64, f64)>,
}

impl Drift {
    /// What a reading in a block would have been in the first.
    pub fn corrected(&self, reading: f64, block: usize) -> f64 {
        let step = self.steps.iter().rfind(|step| step.0 <= block);
        step.map_or(reading, |(_, factor, offset)| (reading - offset) / factor)
    }

    /// What the last block reads for a value.
    pub fn latest(&self, value: f64) -> f64 {
        self.steps.last().map_or(value, |(_, factor, offset)| factor * value + offset)
    }

    /// Puts every result on the first block's footing.
    pub(crate) fn correct(&self, data: &mut Data) {
        for (y, about) in data.y.iter_mut().zip(&data.circumstances) {
            *y = self.corrected(*y, about.block);
        }
    }

    /// `None` unless the data show drift, and correcting it brings the anchors together.
    pub(crate) fn estimate(data: &Data, seed: u64) -> Result<Option<Self>> {
        let Some(anchors) = Anchors::of(data) else { return Ok(None) };
        let (data, warp) = outliers::tamed(data, None);
        let Some(drift) = Self::fit(&data, &warp, &anchors, seed)? else { return Ok(None) };
        let before = anchors.scatter(|row| data.y[row]);
        let after =
            anchors.scatter(|row| drift.corrected(data.y[row], data.circumstances[row].block));
        Ok((after < 0.6 * before).then_some(drift))
    }

    /// Fits both walks as effects of a Gaussian process, in two rounds. `None` if the process does
    /// about as well without them.
    fn fit(data: &Data, warp: &Warp, anchors: &Anchors, seed: u64) -> Result<Option<Self>> {
        let blocks = &anchors.later_blocks;
        let rows = anchors.rows_to_fit(data.y.len());
        let sample = Sample::of(data, warp).select(&rows);
        let settings = SurrogateSettings::default();
        let learner = GpLearner::standard(&settings, false);
        let (mut model, steady) = learner.search(&sample, &[], TOLERANCE, seed)?;
        // Each pair has the factor first, then the offset.
        let mut widths = vec![STEP; blocks.len()];
        let mut sizes = [Vec::new(), Vec::new()];
        for round in 0..2 {
            let levels = model.predict(&sample.x).mean.add_scalar(-warp.apply(0.0));
            let walks = [0, 1].map(|kind| {
                DMatrix::from_fn(rows.len(), blocks.len(), |row, step| {
                    let has_stepped = data.circumstances[rows[row]].block >= blocks[step];
                    f64::from(has_stepped) * widths[step][kind] * [levels[row], 1.0][kind]
                })
            });
            let drifting;
            (model, drifting) = learner.search(&sample, &walks, 0.1 * TOLERANCE, seed)?;
            if round == 0 && drifting < steady + EVIDENCE {
                return Ok(None);
            }
            let slopes = model.effects(&sample, 2 * blocks.len());
            sizes = [0, 1].map(|kind| {
                let steps = widths.iter().zip(&slopes[kind * blocks.len()..]);
                Vec::from_iter(steps.map(|(width, slope)| width[kind] * slope))
            });
            for (step, width) in widths.iter_mut().enumerate() {
                *width = sizes.each_ref().map(|sizes| sharpened(sizes, step));
            }
        }
        Ok(Some(Self::from_steps(blocks, &sizes, warp.undo(1.0) - warp.undo(0.0))))
    }

    /// Adds up the steps of the factor, and those of the offset, which come in units of `sd`.
    fn from_steps(blocks: &[usize], [factors, offsets]: &[Vec<f64>; 2], sd: f64) -> Self {
        let (mut factor, mut offset) = (1.0_f64, 0.0);
        let mut steps = Vec::new();
        for (step, &block) in blocks.iter().enumerate() {
            factor += factors[step];
            offset += offsets[step];
            steps.push((block, factor.max(0.05), offset * sd));
        }
        Self { steps }
    }
}

/// A step's prior sd for the next round: about as large as the step was, which sharpens a jump.
fn sharpened(sizes: &[f64], step: usize) -> f64 {
    let mean_square = sizes.iter().map(|size| size * size).sum::<f64>() / sizes.len() as f64;
    (sizes[step].powi(2) + 0.05 * mean_square).sqrt()
}

/// The recipes that were measured in several blocks.
struct Anchors {
    /// The rows of each.
    recipes: Vec<Vec<usize>>,
    /// Every block after the first that has an anchor. The walks take a step at each.
    later_blocks: Vec<usize>,
}

impl Anchors {
    /// `None` unless most blocks have an anchor, and there are not too many blocks to fit.
    fn of(data: &Data) -> Option<Self> {
        let block = |row: usize| data.circumstances[row].block;
        if (1..data.y.len()).all(|row| block(row) == block(0)) {
            return None;
        }
        let mut recipes = folds::replicates(&data.x);
        recipes.retain(|rows| rows.iter().any(|&row| block(row) != block(rows[0])));
        let anchored = BTreeSet::from_iter(recipes.iter().flatten().map(|&row| block(row)));
        let first = anchored.first()?;
        let later = BTreeSet::from_iter((0..data.y.len()).map(block).filter(|it| it > first));
        let suffice = 2 * anchored.len() > later.len() + 1 && later.len() <= 2 * ROWS;
        suffice.then(|| Self { recipes, later_blocks: later.into_iter().collect() })
    }

    /// At most [`ROWS`] of `count` rows: anchors for up to two thirds, then others evenly.
    fn rows_to_fit(&self, count: usize) -> Vec<usize> {
        let all = self.recipes.concat();
        let mut rows =
            Vec::from_iter(all.iter().copied().step_by(all.len().div_ceil(ROWS * 2 / 3)));
        rows.extend((0..count).step_by(count.div_ceil(ROWS - rows.len())));
        rows.sort_unstable();
        rows.dedup();
        rows
    }

    /// The sum of the squared distances of the readings from their recipe's mean.
    fn scatter(&self, reading: impl Fn(usize) -> f64) -> f64 {
        let of_recipe = |rows: &Vec<usize>| {
            let readings = DVector::from_iterator(rows.len(), rows.iter().map(|&row| reading(row)));
            readings.variance() * rows.len() as f64
        };
        self.recipes.iter().map(of_recipe).sum()
    }
}
