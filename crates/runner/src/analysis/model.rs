//! `model`: what was learned in each cluster, as text and as JSON.

use std::fmt;

use serde_json::{Map, Value, json};
use surrogate::{Cluster, Standing};

use crate::campaign::{Campaign, Status};
use crate::{Code, Diagnostic, Error, Result};
use control::{ControlKind, OutcomeModel};
use diagnostic::wording::{counted, rounded};

/// How many of a cluster's competitors the text shows.
const SHOWN: usize = 10;

/// The models of a campaign. It displays as the text of `runner model`.
pub struct Fitted {
    /// A model for each objective that has a result.
    pub models: Vec<OutcomeModel>,
    /// Which objectives have none, and where proposals rest on other models than these.
    pub notices: Vec<Diagnostic>,
}

/// Fits the models to all results, as `predict` does.
pub fn model(campaign: &Campaign) -> Result<Fitted> {
    campaign.guard_reading()?;
    if campaign.history().with_status(Status::Done).next().is_none() {
        return Err(Error::input("there are no results to fit a model to")
            .remedy("run the campaign, or record some with <tell>"));
    }
    let models = campaign.models()?.outcomes.clone();
    let mut notices: Vec<String> = (campaign.settings().outcomes.iter().zip(&models))
        .filter(|(_, model)| model.is_none())
        .map(|(objective, _)| format!("`{}` has no result yet, and so no model.", objective.name))
        .collect();
    let control = &campaign.settings().strategy.control;
    if control.kind == ControlKind::None {
        notices.push("With kind = \"none\", proposals use no model.".into());
    } else if !control.retrain {
        notices.push(
            "With retrain = false, proposals use the first model; this one has seen all results."
                .into(),
        );
    }
    let models: Vec<OutcomeModel> =
        models.into_iter().take(campaign.settings().measured().len()).flatten().collect();
    let failures = models
        .iter()
        .flat_map(|model| model.surrogate.clusters())
        .flat_map(|cluster| &cluster.failures);
    notices.extend(
        failures.map(|(name, why)| {
            format!("`{name}` could not be fitted, and did not compete: {why}.")
        }),
    );
    Ok(Fitted {
        models,
        notices: notices.into_iter().map(|notice| Code::Model.says(notice)).collect(),
    })
}

impl Fitted {
    /// The object of `model`: by objective, its clusters with all their competitors.
    pub fn to_json(&self) -> Value {
        let standing = |standing: &Standing| json!({ "name": standing.name, "mse": standing.mse });
        let cluster = |cluster: &Cluster| {
            let hyperparameters = (cluster.hyperparameters.iter())
                .map(|(name, value)| json!({ "name": name, "value": value }));
            json!({
                "size": cluster.rows.len(),
                "hyperparameters": Value::from_iter(hyperparameters),
                "ranking": Value::from_iter(cluster.ranking.iter().map(standing)),
            })
        };
        let objective = |model: &OutcomeModel| {
            let clusters = model.surrogate.clusters().iter().map(cluster);
            (model.objective.clone(), clusters.collect())
        };
        Map::from_iter(self.models.iter().map(objective)).into()
    }
}

impl fmt::Display for Fitted {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for model in &self.models {
            let clusters = model.surrogate.clusters();
            let results = counted(model.results.len(), "result");
            let count = counted(clusters.len(), "cluster");
            writeln!(f, "{}: {results} in {count}\n", model.objective)?;
            for (cluster, number) in clusters.iter().zip(1..) {
                write_cluster(f, cluster, number)?;
            }
        }
        write!(
            f,
            "Errors are cross-validated, in the objective's units.\n\
             Hyperparameters are for scaled inputs and standardised results."
        )
    }
}

fn write_cluster(f: &mut fmt::Formatter, cluster: &Cluster, number: usize) -> fmt::Result {
    let (size, winner) = (counted(cluster.rows.len(), "result"), &cluster.ranking[0].name);
    writeln!(f, "Cluster {number}: {size}, modelled by {winner}")?;
    let ranking = &cluster.ranking[..cluster.ranking.len().min(SHOWN)];
    let names = (cluster.hyperparameters.iter().map(|(name, _)| name))
        .chain(ranking.iter().map(|standing| &standing.name));
    let width = names.map(|name| name.chars().count()).fold(14, usize::max);
    for (name, value) in &cluster.hyperparameters {
        writeln!(f, "      {name:width$}  {:>12}", rounded(*value))?;
    }
    if ranking[0].mse.is_nan() {
        return writeln!(f, "      One recipe is too few to cross-validate.\n");
    }
    writeln!(f, "\n      {:width$}  {:>12}  {:>12}", "kernel or type", "MSE", "RMSE")?;
    for (Standing { name, mse }, place) in ranking.iter().zip(1..) {
        let [mse, root] = [*mse, mse.sqrt()].map(rounded);
        writeln!(f, "  {place:2}  {name:width$}  {mse:>12}  {root:>12}")?;
    }
    writeln!(f)
}
