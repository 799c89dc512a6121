//! A surrogate for each measured outcome.

use std::fmt;

use nalgebra::{DMatrix, DVector};
use rayon::prelude::*;
use surrogate::{Belief, Circumstances, Data, Forecast, Surrogate};

use crate::features::Features;
use crate::guides::Guides;
use crate::statistics::mean;
use crate::{Conditions, ControlError, GuideKind, Objective, Observation, Role, Search};

/// The fitted models of a campaign.
#[derive(Clone)]
pub struct Models {
    pub(crate) features: Features,
    guides: Guides,
    space: ga::Space,
    objectives: Vec<Objective>,
    pub(crate) conditions: Conditions,
    /// For each objective that has a result, its model.
    pub outcomes: Vec<Option<OutcomeModel>>,
}

/// The model of one objective.
#[derive(Clone)]
pub struct OutcomeModel {
    /// The objective's name.
    pub objective: String,
    /// The model; its row i is `results[i]`.
    pub surrogate: Surrogate,
    /// The results that it was trained on, as indices into
    /// [`Evidence::results`](crate::Evidence::results).
    pub results: Vec<usize>,
}

/// One cluster of one objective's model, for showing progress.
#[derive(Clone, Debug, PartialEq)]
pub struct ModelSummary {
    /// The objective's name.
    pub objective: String,
    /// The cluster's number, from 1.
    pub cluster: usize,
    /// How many results it holds.
    pub size: usize,
    /// Its kernel, or type of model.
    pub kernel: String,
    /// The root of its cross-validated mean squared error.
    pub error: f64,
}

impl fmt::Display for ModelSummary {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { objective, cluster, size, kernel, error } = self;
        let results = diagnostic::wording::counted(*size, "result");
        let error = diagnostic::wording::rounded_beside(*error, *error);
        write!(
            f,
            "{objective}, cluster {cluster}: {results}, {kernel}, cross-validated error {error}"
        )
    }
}

/// Fits one objective to the results that `admit` accepts, if any of them has it.
pub(crate) fn fit_outcome(
    search: &Search,
    features: &Features,
    guides: &Guides,
    at: usize,
    admit: impl Fn(&Observation) -> bool,
) -> Result<Option<OutcomeModel>, ControlError> {
    let (all, objective) = (&search.evidence.results, &search.objectives[at]);
    let results: Vec<usize> = (0..all.len())
        .filter(|&result| admit(&all[result]) && !all[result].outcomes[at].is_nan())
        .collect();
    if results.is_empty() {
        return Ok(None);
    }
    let known = || results.iter().map(|&result| &all[result]);
    let about = |result: &Observation| Circumstances {
        noise_variance: result.errors.get(at).copied().flatten().map_or(0.0, |sd| sd * sd),
        block: result.block * usize::from(objective.role != Role::Exact),
        source: result.source,
    };
    let y = DVector::from_iterator(results.len(), known().map(|result| result.outcomes[at]));
    let (specification, direction) =
        search.strategy.specify(objective, search.objectives, y.as_slice());
    let rows = Vec::from_iter(known().map(|result| &result.row[..]));
    let mut layout = features.layout.with_synergy(direction);
    let x = guides.extend(at, &rows, &features.of_rows(&rows), &mut layout);
    let surrogate = specification
        .fit(&Data { layout, x, y, circumstances: known().map(about).collect() }, search.seed)?;
    Ok(Some(OutcomeModel { objective: objective.name.clone(), surrogate, results }))
}

fn slices(rows: &[impl AsRef<[f64]>]) -> Vec<&[f64]> {
    rows.iter().map(AsRef::as_ref).collect()
}

impl Models {
    /// Fits to the results that `admit` accepts.
    pub(crate) fn fit(
        search: &Search,
        features: Features,
        admit: impl Fn(&Observation) -> bool + Sync,
    ) -> Result<Self, ControlError> {
        let guides = Guides::fit(search);
        let fits = (0..search.objectives.len())
            .into_par_iter()
            .map(|at| fit_outcome(search, &features, &guides, at, &admit));
        let outcomes = fits.collect::<Result<_, _>>()?;
        Ok(Self {
            features,
            guides,
            space: search.space.clone(),
            objectives: search.objectives.to_vec(),
            conditions: search.evidence.conditions.clone(),
            outcomes,
        })
    }

    /// Rows as an objective's surrogate takes them.
    pub fn inputs(&self, objective: usize, rows: &[impl AsRef<[f64]>]) -> DMatrix<f64> {
        self.guides.extend(
            objective,
            &slices(rows),
            &self.features.of_rows(rows),
            &mut Default::default(),
        )
    }

    /// Whether a source has anything to say of some objective.
    pub fn heeds(&self, source: &str, row: &[f64]) -> bool {
        (0..self.objectives.len())
            .any(|at| self.opinions(at, &[row]).iter().any(|it| it.0 == source))
    }

    /// What each source, screen and hunch expects of an objective at these rows.
    pub fn opinions(
        &self,
        objective: usize,
        rows: &[impl AsRef<[f64]>],
    ) -> Vec<(&str, GuideKind, Vec<f64>)> {
        self.guides.opinions(objective, &slices(rows))
    }

    /// By objective, the belief about each row as it stands. `x` has the rows' features.
    fn at_points(&self, rows: &[&[f64]], x: &DMatrix<f64>) -> Vec<Option<Vec<Belief>>> {
        let direct = |(at, model): (usize, &Option<OutcomeModel>)| {
            Some(model.as_ref()?.surrogate.beliefs(&self.guides.extend(
                at,
                rows,
                x,
                &mut Default::default(),
            )))
        };
        let mut all = Vec::from_iter(self.outcomes.iter().enumerate().map(direct));
        for at in (0..all.len()).filter(|&at| self.objectives[at].formula.is_some()) {
            let Some(mut beliefs) = all[at].take() else { continue };
            let parts = self.objectives[at]
                .formula
                .iter()
                .flat_map(ga::Expression::columns)
                .filter_map(|it| it.checked_sub(self.space.columns().len()));
            let parts = Vec::from_iter(parts);
            for (place, (belief, row)) in beliefs.iter_mut().zip(rows).enumerate() {
                let parts = parts
                    .iter()
                    .map(|&part| Some((part, all[part].as_ref()?[place])))
                    .collect::<Option<Vec<_>>>();
                *belief = parts.and_then(|parts| self.composed(at, row, &parts)).unwrap_or(*belief);
            }
            all[at] = Some(beliefs);
        }
        all
    }

    /// A formula's belief from those of its parts, by moving each a standard deviation either way.
    fn composed(&self, at: usize, row: &[f64], parts: &[(usize, Belief)]) -> Option<Belief> {
        let width = self.space.columns().len();
        let surrogate = |at: usize| self.outcomes[at].as_ref().map(|it| &it.surrogate);
        let mut values = [&row[..width], &vec![0.0; self.objectives.len()]].concat();
        let mut value = |moved: usize, shift: f64| {
            for &(part, belief) in parts {
                values[width + part] = surrogate(part)?
                    .forecast(belief.mean + f64::from(part == moved) * shift, 0.0)
                    .0;
            }
            Some(
                surrogate(at)?
                    .warp()
                    .apply(self.space.value(self.objectives[at].formula.as_ref()?, &values)?),
            )
        };
        let centre = value(at, 0.0)?;
        let mut whole = Belief { mean: centre, variance: 0.0, noise_variance: 0.0 };
        for &(part, belief) in parts {
            let total = belief.variance + belief.noise_variance;
            let (up, down) = (value(part, total.sqrt())?, value(part, -total.sqrt())?);
            let gain = (0.5 * (up - down)).powi(2) / total;
            whole.mean += (0.5 * (up + down) - centre) * belief.variance / total;
            whole.variance += gain * belief.variance;
            whole.noise_variance += gain * belief.noise_variance;
        }
        Some(whole)
    }

    /// By objective, the belief about each row as a recipe: over the whole sweep, if there is one.
    pub fn beliefs(&self, rows: &[impl AsRef<[f64]>]) -> Vec<Option<Vec<Belief>>> {
        self.beliefs_at(&slices(rows), &self.features.of_rows(rows))
    }

    pub(crate) fn beliefs_at(&self, rows: &[&[f64]], x: &DMatrix<f64>) -> Vec<Option<Vec<Belief>>> {
        let Some((_, levels)) = &self.conditions.sweep else { return self.at_points(rows, x) };
        let points = Vec::from_iter(rows.iter().flat_map(|row| self.conditions.swept(row)));
        let of = |(at, beliefs): (usize, Option<Vec<Belief>>)| {
            let objective = &self.objectives[at];
            let warp = self.outcomes[at].as_ref()?.surrogate.warp();
            let joined = |curve: &[Belief]| {
                let values = Vec::from_iter(curve.iter().map(|it| warp.undo(it.mean)));
                let places = objective.counting(&values);
                let average = |of: &dyn Fn(usize) -> f64| mean(places.iter().map(|&at| of(at)));
                let noise_variance = average(&|at| curve[at].noise_variance) / places.len() as f64;
                Belief {
                    mean: warp.apply(average(&|at| values[at])),
                    variance: average(&|at| curve[at].variance),
                    noise_variance,
                }
            };
            Some(beliefs?.chunks(levels.len()).map(joined).collect())
        };
        let beliefs = self.at_points(&slices(&points), &self.features.of_rows(&points));
        beliefs.into_iter().enumerate().map(of).collect()
    }

    /// Counts on a recipe being measured.
    pub(crate) fn condition_on_pending(&mut self, row: &[f64]) {
        for at in 0..self.outcomes.len() {
            let x = self.inputs(at, &self.conditions.swept(row)).transpose();
            if let Some(model) = &mut self.outcomes[at] {
                x.as_slice()
                    .chunks(x.nrows())
                    .for_each(|point| model.surrogate.condition_on_pending(point));
            }
        }
    }

    /// For each objective that has a model, what a measurement of each row would give.
    pub fn predict(&self, rows: &[Vec<f64>]) -> Vec<Option<Forecast>> {
        self.forecasts(self.at_points(&slices(rows), &self.features.of_rows(rows)), rows)
    }

    /// The same for each row as a recipe.
    pub fn predict_recipes(&self, rows: &[Vec<f64>]) -> Vec<Option<Forecast>> {
        self.forecasts(self.beliefs(rows), rows)
    }

    fn forecasts(
        &self,
        beliefs: Vec<Option<Vec<Belief>>>,
        rows: &[Vec<f64>],
    ) -> Vec<Option<Forecast>> {
        let of = |(at, beliefs): (usize, Option<Vec<Belief>>)| {
            let objective = &self.objectives[at];
            let surrogate = &self.outcomes[at].as_ref()?.surrogate;
            let exact = objective.formula.as_ref().filter(|_| objective.role == Role::Exact);
            let forecast = |(belief, row): (Belief, &Vec<f64>)| match exact
                .and_then(|formula| self.space.value(formula, row))
            {
                Some(value) => (value, 0.0),
                None => surrogate.forecast(belief.mean, belief.variance + belief.noise_variance),
            };
            let (mean, sd) =
                beliefs?.into_par_iter().zip(rows).with_min_len(256).map(forecast).unzip();
            Some(Forecast { mean, sd })
        };
        beliefs.into_iter().enumerate().map(of).collect()
    }

    pub(crate) fn summaries(&self) -> Vec<ModelSummary> {
        let mut summaries = Vec::new();
        for model in self
            .outcomes
            .iter()
            .zip(&self.objectives)
            .filter(|(_, it)| it.formula.is_none())
            .flat_map(|(model, _)| model)
        {
            summaries.extend(model.surrogate.clusters().iter().zip(1..).map(
                |(cluster, number)| ModelSummary {
                    objective: model.objective.clone(),
                    cluster: number,
                    size: cluster.rows.len(),
                    kernel: cluster.ranking[0].name.clone(),
                    error: cluster.ranking[0].mse.sqrt(),
                },
            ));
        }
        summaries
    }
}
