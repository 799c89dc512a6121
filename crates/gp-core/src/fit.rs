//! The search for hyperparameters: L-BFGS-B on their logarithms, from several starts.

use std::cell::RefCell;

use basin::{
    BoxBounds, ConstraintSet, Constraints, CostFunction, Executor, FirstOrderState, Gradient,
    Lbfgsb,
};
use nalgebra::{DMatrix, DVector};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rayon::prelude::*;

use crate::{Error, FittedGp, Gp, Likelihood, Priors, Result, Role, require};

/// How far a log hyperparameter may move from the process's own value.
const REACH: f64 = 11.0;
/// How far from that value the further starts lie.
const SCATTER: f64 = 2.0;

/// How [`Gp::fit`] searches. Each hyperparameter stays within a factor e¹¹ of the process's own.
#[derive(Clone, Debug, PartialEq)]
pub struct FitSettings {
    /// Starting points: the process's own hyperparameters, then random ones around them.
    pub starts: usize,
    /// The most steps from each start.
    pub iterations: u64,
    /// A start ends when a step gains less log likelihood than this.
    pub tolerance: f64,
    /// Priors centred on the process's own hyperparameters; `None` is plain maximum likelihood.
    pub priors: Option<Priors>,
    /// Treats runs of at most this many rows as independent, so that a step's cost is linear in
    /// the rows. Only the search does: the fitted process is exact.
    pub block: Option<usize>,
    /// Takes the place of the first start, such as the result of a similar fit.
    pub warm_start: Option<Gp>,
    /// Decides the random starts.
    pub seed: u64,
}

impl Default for FitSettings {
    fn default() -> Self {
        Self {
            starts: 3,
            iterations: 200,
            tolerance: 1e-6,
            priors: None,
            block: None,
            warm_start: None,
            seed: 0,
        }
    }
}

fn logs(gp: &Gp) -> Vec<f64> {
    gp.hyperparameters().iter().map(|(_, value)| value.ln()).collect()
}

impl Gp {
    /// Finds the hyperparameters under which the data are most probable,
    /// and conditions on the data.
    pub fn fit(
        &self,
        x: &DMatrix<f64>,
        y: &DVector<f64>,
        settings: &FitSettings,
    ) -> Result<FittedGp> {
        self.tune(x, y, settings)?.0.condition(x, y)
    }

    /// The search alone: the best process, and its log likelihood plus log prior.
    pub fn tune(
        &self,
        x: &DMatrix<f64>,
        y: &DVector<f64>,
        settings: &FitSettings,
    ) -> Result<(Gp, f64)> {
        self.check(x, y)?;
        let centre = logs(self);
        let first = logs(settings.warm_start.as_ref().unwrap_or(self));
        require(first.len() == centre.len(), "the warm start is another kind of process")?;
        require(
            settings.starts > 0 && settings.block != Some(0),
            "starts and block must be at least 1",
        )?;

        let count = y.len().div_ceil(settings.block.unwrap_or(y.len()));
        let blocks: Vec<_> = (0..count)
            .map(|block| {
                let (from, to) = (block * y.len() / count, (block + 1) * y.len() / count);
                (x.rows_range(from..to).into_owned(), y.rows_range(from..to).into_owned())
            })
            .collect();
        let mut rng = ChaCha8Rng::seed_from_u64(settings.seed);
        let mut starts = vec![first];
        starts.resize_with(settings.starts, || {
            centre.iter().map(|log| log + rng.random_range(-SCATTER..SCATTER)).collect()
        });
        let ends: Vec<_> =
            starts.into_par_iter().map(|start| self.maximize(&blocks, settings, start)).collect();
        let (logs, log_posterior) = ends
            .into_iter()
            .flatten()
            .max_by(|a, b| a.1.total_cmp(&b.1))
            .ok_or(Error::NotPositiveDefinite)?;
        Ok((self.with_log_hyperparameters(&logs), log_posterior))
    }

    fn maximize(
        &self,
        blocks: &[(DMatrix<f64>, DVector<f64>)],
        settings: &FitSettings,
        start: Vec<f64>,
    ) -> Option<(Vec<f64>, f64)> {
        let centre = logs(self);
        let likelihoods: Result<_> =
            blocks.iter().map(|(x, y)| Likelihood::new(self, x, y)).collect();
        let state = RefCell::new(Progress { blocks: likelihoods.ok()?, latest: None, best: None });
        let problem = Problem {
            gp: self,
            roles: self.hyperparameters().iter().map(|&(role, _)| role).collect(),
            lowest: centre.iter().map(|log| log - REACH).collect(),
            highest: centre.iter().map(|log| log + REACH).collect(),
            centre,
            priors: settings.priors,
            state: &state,
        };
        // L-BFGS-B's first step is the gradient itself, so the cost is scaled to make that short.
        let (log_posterior, gradient) = problem.log_posterior(&start).ok()?;
        let steepness = gradient.iter().map(|g| g * g).sum::<f64>().sqrt().max(1.0);
        if !start.is_empty() {
            let scaled = Scaled { problem, log_posterior, steepness };
            let solver = Lbfgsb::new()
                .with_relative_cost_reduction_tolerance(settings.tolerance / (1e3 * steepness));
            // A search that meets a singular matrix ends there, and its best point stands.
            let _ = Executor::new(scaled, solver, FirstOrderState::new(start))
                .max_iter(settings.iterations)
                .run();
        }
        state.into_inner().best
    }
}

/// Log likelihood plus log prior, and its gradient.
type LogPosterior = (f64, Vec<f64>);

struct Progress<'a> {
    blocks: Vec<Likelihood<'a>>,
    /// The solver asks for value and gradient apart; both come from one factorisation.
    latest: Option<(Vec<f64>, LogPosterior)>,
    best: Option<(Vec<f64>, f64)>,
}

struct Problem<'a, 'data> {
    gp: &'a Gp,
    roles: Vec<Role>,
    centre: Vec<f64>,
    lowest: Vec<f64>,
    highest: Vec<f64>,
    priors: Option<Priors>,
    state: &'a RefCell<Progress<'data>>,
}

impl Problem<'_, '_> {
    fn log_posterior(&self, logs: &[f64]) -> Result<LogPosterior> {
        let state = &mut *self.state.borrow_mut();
        if let Some((_, known)) = state.latest.as_ref().filter(|(at, _)| at == logs) {
            return Ok(known.clone());
        }
        let departures: Vec<f64> =
            logs.iter().zip(&self.centre).map(|(log, centre)| log - centre).collect();
        let mut gradient = self
            .priors
            .map_or(vec![0.0; logs.len()], |priors| priors.gradient(&self.roles, &departures));
        let mut log_posterior = 0.5 * crate::vector::dot(&gradient, &departures);
        let gp = self.gp.with_log_hyperparameters(logs);
        let parts: Result<Vec<_>> =
            state.blocks.par_iter_mut().map(|block| block.with_gradient(&gp)).collect();
        for (value, slopes) in parts? {
            log_posterior += value;
            gradient.iter_mut().zip(slopes).for_each(|(sum, slope)| *sum += slope);
        }
        if state.best.as_ref().is_none_or(|(_, best)| log_posterior > *best) {
            state.best = Some((logs.to_vec(), log_posterior));
        }
        state.latest = Some((logs.to_vec(), (log_posterior, gradient.clone())));
        Ok((log_posterior, gradient))
    }
}

/// The cost that the solver sees: 1000 at the start, so that its relative tolerance is in effect
/// an absolute one, and with a gradient of length 1 there.
struct Scaled<'a, 'data> {
    problem: Problem<'a, 'data>,
    log_posterior: f64,
    steepness: f64,
}

impl CostFunction for Scaled<'_, '_> {
    type Param = Vec<f64>;
    type Output = f64;
    type Error = Error;

    fn cost(&self, logs: &Vec<f64>) -> Result<f64> {
        Ok(1e3 + (self.log_posterior - self.problem.log_posterior(logs)?.0) / self.steepness)
    }
}

impl Gradient for Scaled<'_, '_> {
    type Gradient = Vec<f64>;

    fn gradient(&self, logs: &Vec<f64>) -> Result<Vec<f64>> {
        let (_, gradient) = self.problem.log_posterior(logs)?;
        Ok(gradient.iter().map(|slope| -slope / self.steepness).collect())
    }
}

impl Constraints for Scaled<'_, '_> {
    type Set = ConstraintSet<BoxBounds<Vec<f64>>>;

    fn constraints(&self) -> <Self::Set as basin::ConstraintDescription>::Borrowed<'_> {
        ConstraintSet::new()
            .with_bounds(BoxBounds::new(Some(&self.problem.lowest), Some(&self.problem.highest)))
    }
}
