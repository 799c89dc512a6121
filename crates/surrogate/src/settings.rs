//! The `[surrogate]` table of a campaign file.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::KernelName;

pub(crate) const DEFAULT_KERNEL: &str = "matern3-ard + additive";
/// The kernels that are chosen for the user.
const AUTO: &str = "auto";

/// How models are learned.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct SurrogateSettings {
    /// The types of model that compete in each cluster.
    pub models: Vec<ModelKind>,
    /// The kernels that compete in each cluster, or "all" or "auto".
    pub kernels: KernelList,
    /// Other kernels for single clusters, by the cluster's number from 1.
    pub cluster_kernels: BTreeMap<String, KernelList>,
    /// The fewest results that a cluster's model is trained on; "none" for one cluster; "auto"
    /// splits only past `max_cluster_size`.
    pub min_cluster_size: ClusterSize,
    /// Larger clusters are split, which keeps the time linear in the number of results.
    pub max_cluster_size: usize,
    /// The number of folds of cross-validation.
    pub folds: usize,
    /// Whether each fold has a fit of its own, or all keep the whole cluster's hyperparameters.
    pub refit_folds: bool,
    /// Starting points of each likelihood search.
    pub starts: usize,
    /// Whether hyperparameters have priors; false is plain maximum likelihood.
    pub priors: bool,
    /// Whether skewed results are straightened, as far as that lowers the cross-validated error.
    pub warp: bool,
    /// Whether kernels see the square roots of a mixture's shares where the likelihood prefers them.
    pub roots: bool,
}

/// A type of model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ModelKind {
    /// A Gaussian process for each kernel.
    Gp,
    /// A small ensemble of neural networks.
    Network,
    /// A random forest.
    Forest,
}

/// Kernels by name.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a list of kernels, such as [\"se-iso\", \"matern5-ard\"], or \"all\""
)]
pub enum KernelList {
    /// One name, or "all".
    One(String),
    /// Several names.
    Several(Vec<String>),
}

impl KernelList {
    pub(crate) fn parse(&self) -> Result<Vec<KernelName>, String> {
        match self {
            Self::One(word) if word.eq_ignore_ascii_case("all") => Ok(KernelName::all()),
            Self::One(word) if word.eq_ignore_ascii_case(AUTO) => Ok(vec![DEFAULT_KERNEL.parse()?]),
            Self::One(name) => Ok(vec![name.parse()?]),
            Self::Several(names) if names.is_empty() => Err("name at least one kernel".into()),
            Self::Several(names) => names.iter().map(|name| name.parse()).collect(),
        }
    }
}

/// How small a cluster may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase", expecting = "expected a whole number, \"auto\" or \"none\"")]
pub enum ClusterSize {
    /// One cluster while an exact fit is quick.
    #[serde(alias = "Auto", alias = "AUTO")]
    Auto,
    /// One cluster, however large.
    #[serde(alias = "None", alias = "NONE")]
    None,
    /// As many clusters as leave each this many results to train on in every fold.
    #[serde(untagged)]
    AtLeast(usize),
}

impl Default for SurrogateSettings {
    fn default() -> Self {
        Self {
            models: vec![ModelKind::Gp],
            kernels: KernelList::One(AUTO.into()),
            cluster_kernels: BTreeMap::new(),
            min_cluster_size: ClusterSize::Auto,
            max_cluster_size: 1500,
            folds: 10,
            refit_folds: false,
            starts: 1,
            priors: true,
            warp: true,
            roots: true,
        }
    }
}

impl SurrogateSettings {
    /// The published method's settings.
    pub fn genacat() -> Self {
        Self {
            kernels: KernelList::Several(KernelName::genacat().map(String::from).into()),
            min_cluster_size: ClusterSize::AtLeast(29),
            folds: 15,
            refit_folds: true,
            starts: 10,
            priors: false,
            warp: false,
            roots: false,
            ..Self::default()
        }
    }

    /// Whether the choice of kernels is left open.
    pub fn has_automatic_kernels(&self) -> bool {
        matches!(&self.kernels, KernelList::One(word) if word.eq_ignore_ascii_case(AUTO))
    }

    /// The first key whose value makes no sense, and why.
    pub fn check(&self) -> Result<(), (&'static str, String)> {
        let within =
            |key, value: usize, least: usize, most: usize| match (least..=most).contains(&value) {
                true => Ok(()),
                false => Err((key, format!("must be from {least} to {most}, not {value}"))),
            };
        if self.models.is_empty() {
            return Err(("models", "name at least one type of model".into()));
        }
        self.kernels.parse().map_err(|why| ("kernels", why))?;
        for (cluster, list) in &self.cluster_kernels {
            if !cluster
                .parse()
                .is_ok_and(|number: usize| number > 0 && number.to_string() == *cluster)
            {
                return Err((
                    "cluster_kernels",
                    format!("`{cluster}` is no cluster: they count 1, 2, 3, …"),
                ));
            }
            list.parse().map_err(|why| ("cluster_kernels", why))?;
        }
        if let ClusterSize::AtLeast(size) = self.min_cluster_size {
            within("min_cluster_size", size, 2, crate::LARGEST_CLUSTER / 5)?;
        }
        within("max_cluster_size", self.max_cluster_size, 10, crate::LARGEST_CLUSTER)?;
        within("folds", self.folds, 2, 1000)?;
        within("starts", self.starts, 1, 1000)
    }

    /// The kernels of the cluster with this index from 0.
    pub(crate) fn kernels_of(&self, cluster: usize) -> Result<Vec<KernelName>, String> {
        self.cluster_kernels.get(&(cluster + 1).to_string()).unwrap_or(&self.kernels).parse()
    }
}
