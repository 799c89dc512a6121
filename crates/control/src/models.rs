//! A surrogate for each measured outcome.

use std::fmt;

use nalgebra::DVector;
use rayon::prelude::*;
use surrogate::{Circumstances, Data, Forecast, Surrogate};

use crate::features::Features;
use crate::{ControlError, Observation, Search};

/// The fitted models of a campaign.
#[derive(Clone)]
pub struct Models {
    pub(crate) features: Features,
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
    /// The results that it was trained on, as indices into [`Evidence::results`](crate::Evidence::results).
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

impl Models {
    /// Fits to the results that `admit` accepts.
    pub(crate) fn fit(
        search: &Search,
        features: Features,
        admit: impl Fn(&Observation) -> bool + Sync,
    ) -> Result<Self, ControlError> {
        let all = &search.evidence.results;
        let fit_one = |(index, objective): (usize, &crate::Objective)| -> Result<_, ControlError> {
            let has_value =
                |&result: &usize| admit(&all[result]) && !all[result].outcomes[index].is_nan();
            let results: Vec<usize> = (0..all.len()).filter(has_value).collect();
            if results.is_empty() {
                return Ok(None);
            }
            let known = || results.iter().map(|&result| &all[result]);
            let about = |result: &Observation| Circumstances {
                noise_variance: result
                    .errors
                    .get(index)
                    .copied()
                    .flatten()
                    .map_or(0.0, |sd| sd * sd),
                block: result.block,
                source: result.source,
            };
            let (specification, synergy) = search.strategy.specify(objective, search.objectives);
            let data = Data {
                layout: features.layout.with_synergy(synergy),
                x: features.of_rows(&Vec::from_iter(known().map(|result| &result.row))),
                y: DVector::from_iterator(
                    results.len(),
                    known().map(|result| result.outcomes[index]),
                ),
                circumstances: known().map(about).collect(),
            };
            let surrogate = specification.fit(&data, search.seed)?;
            Ok(Some(OutcomeModel { objective: objective.name.clone(), surrogate, results }))
        };
        let outcomes =
            search.objectives.par_iter().enumerate().map(fit_one).collect::<Result<_, _>>()?;
        Ok(Self { features, outcomes })
    }

    /// Rows as the surrogates take them.
    pub fn inputs(&self, rows: &[impl AsRef<[f64]>]) -> nalgebra::DMatrix<f64> {
        self.features.of_rows(rows)
    }

    /// For each objective that has a model, what a measurement of each row would give.
    pub fn predict(&self, rows: &[Vec<f64>]) -> Vec<Option<Forecast>> {
        let x = self.features.of_rows(rows);
        self.outcomes.iter().map(|model| Some(model.as_ref()?.surrogate.predict(&x))).collect()
    }

    pub(crate) fn summaries(&self) -> Vec<ModelSummary> {
        let mut summaries = Vec::new();
        for model in self.outcomes.iter().flatten() {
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
