//! Readings that drift from block to block: y = f(x)·(1 + δ_b) + a_b + ε.
//!
//! δ and a are random walks that start at 0 in the first block with a repeated recipe. Without such
//! anchors drift cannot be told from progress, so it counts only where it brings them together.

use std::collections::BTreeSet;

use nalgebra::DMatrix;

use crate::gp::GpLearner;
use crate::model::{Model, Sample};
use crate::pilot::TOLERANCE;
use crate::{Data, Result, SurrogateSettings, folds, outliers};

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

    pub(crate) fn estimate(data: &Data, seed: u64) -> Result<Option<Self>> {
        let block = |row: usize| data.circumstances[row].block;
        if (1..data.y.len()).all(|row| block(row) == block(0)) {
            return Ok(None);
        }
        let mut anchors = folds::replicates(&data.x);
        anchors.retain(|rows| rows.iter().any(|&row| block(row) != block(rows[0])));
        let anchored: BTreeSet<usize> = anchors.iter().flatten().map(|&row| block(row)).collect();
        let later = (0..data.y.len())
            .map(block)
            .filter(|it| anchored.first().is_some_and(|first| it > first));
        let blocks = Vec::from_iter(later.collect::<BTreeSet<_>>());
        if blocks.is_empty() || 2 * anchored.len() <= blocks.len() + 1 || blocks.len() > 2 * ROWS {
            return Ok(None);
        }
        let mut rows: Vec<usize> = anchors.concat();
        rows = rows.iter().copied().step_by(rows.len().div_ceil(ROWS * 2 / 3)).collect();
        rows.extend((0..data.y.len()).step_by(data.y.len().div_ceil(ROWS - rows.len())));
        rows.sort_unstable();
        rows.dedup();

        let ((data, warp), settings) = (outliers::tamed(data, None), SurrogateSettings::default());
        let (sample, learner) =
            (Sample::of(&data, &warp).select(&rows), GpLearner::standard(&settings, false));
        let (mut model, steady) = learner.search(&sample, &[], TOLERANCE, seed)?;
        let (mut drift, mut widths) = (Self { steps: Vec::new() }, vec![STEP; blocks.len()]);
        for round in 0..2 {
            let levels = model.predict(&sample.x).mean.add_scalar(-warp.apply(0.0));
            let walk = |kind: usize| {
                DMatrix::from_fn(rows.len(), blocks.len(), |row, step| {
                    f64::from(block(rows[row]) >= blocks[step])
                        * widths[step][kind]
                        * [levels[row], 1.0][kind]
                })
            };
            let drifting;
            (model, drifting) =
                learner.search(&sample, &[walk(0), walk(1)], 0.1 * TOLERANCE, seed)?;
            if round == 0 && drifting < steady + EVIDENCE {
                return Ok(None);
            }
            let slopes = model.effects(&sample, 2 * blocks.len());
            let sizes = |kind: usize| -> Vec<f64> {
                widths
                    .iter()
                    .zip(&slopes[kind * blocks.len()..])
                    .map(|(width, slope)| width[kind] * slope)
                    .collect()
            };
            let (sizes, mut sums) = ([sizes(0), sizes(1)], [1.0, 0.0]);
            drift.steps.clear();
            for (step, &block) in blocks.iter().enumerate() {
                sums = [0, 1].map(|kind| sums[kind] + sizes[kind][step]);
                drift.steps.push((
                    block,
                    sums[0].max(0.05),
                    sums[1] * (warp.undo(1.0) - warp.undo(0.0)),
                ));
                // The second round expects each step to be about as large as it was, which sharpens a jump.
                widths[step] = sizes.each_ref().map(|sizes| {
                    let mean_square =
                        sizes.iter().map(|size| size * size).sum::<f64>() / sizes.len() as f64;
                    (sizes[step].powi(2) + 0.05 * mean_square).sqrt()
                });
            }
        }
        let scatter = |reading: &dyn Fn(usize) -> f64| -> f64 {
            let of = |rows: &Vec<usize>| {
                nalgebra::DVector::from_iterator(rows.len(), rows.iter().map(|&row| reading(row)))
            };
            anchors.iter().map(|rows| of(rows).variance() * rows.len() as f64).sum()
        };
        let helps = scatter(&|row| drift.corrected(data.y[row], block(row)))
            < 0.6 * scatter(&|row| data.y[row]);
        Ok(helps.then_some(drift))
    }
}
