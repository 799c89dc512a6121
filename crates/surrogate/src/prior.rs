//! What is expected of a problem before it has results. `experiments/examples/priors.rs` fits these
//! numbers to measured tables, and docs/method.md has the equations that they stand in.

use serde::{Deserialize, Serialize};

/// The constants of the default model. Results are standardised, and inputs span about 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Prior {
    /// A number's length scale, in typical distances between results.
    pub number_length: f64,
    /// The same for a label.
    pub label_length: f64,
    /// The same for a share.
    pub share_length: f64,
    /// The same for a group of descriptors.
    pub descriptor_length: f64,
    /// The sd of the logarithm of what all length scales have in common.
    pub common_sd: f64,
    /// The sd of each one's logarithm about that.
    pub own_sd: f64,
    /// The variance of the Matérn term.
    pub local_variance: f64,
    /// The variance of the additive term.
    pub additive_variance: f64,
    /// The sd of the logarithms of those two.
    pub variance_sd: f64,
    /// The variance of the noise.
    pub noise_variance: f64,
    /// The sd of its logarithm.
    pub noise_sd: f64,
    /// In the additive term, where a number has the weight 1: a label's weight.
    pub label_weight: f64,
    /// A share's weight.
    pub share_weight: f64,
    /// The weight of whether a component is present at all.
    pub presence_weight: f64,
    /// A descriptor's weight.
    pub descriptor_weight: f64,
    /// The weight of a number's own curves.
    pub curve_weight: f64,
    /// The weight of the curvature that numbers share.
    pub curvature_weight: f64,
    /// The weight of a mixture's evenness.
    pub evenness_weight: f64,
    /// The gain that a unit of evenness is expected to bring.
    pub synergy: f64,
    /// The loss that is expected at both ends of the numbers' ranges.
    pub edge_loss: f64,
    /// The log odds that shares act by their square roots.
    pub root_odds: f64,
    /// How far the warp is expected to stretch the good end of the results.
    pub stretch: f64,
    /// The sd of the warp's strength.
    pub stretch_sd: f64,
    /// The share of a prediction's sd that the search counts on.
    pub reach: f64,
    /// The loss that the search expects at a typical distance from every result.
    pub wariness: f64,
}

/// Temporary.
pub fn knob(name: &str, default: f64) -> f64 {
    static ALL: std::sync::OnceLock<std::collections::HashMap<String, f64>> =
        std::sync::OnceLock::new();
    let all = ALL.get_or_init(|| {
        std::env::var("KNOBS")
            .unwrap_or_default()
            .split(',')
            .filter_map(|it| it.split_once('='))
            .map(|(a, b)| (a.to_owned(), b.parse().unwrap()))
            .collect()
    });
    all.get(name).copied().unwrap_or(default)
}

impl Default for Prior {
    fn default() -> Self {
        Self {
            number_length: knob("number_length", 0.76),
            label_length: knob("label_length", 1.4),
            share_length: knob("share_length", 1.8),
            descriptor_length: knob("descriptor_length", 2.8),
            common_sd: knob("common_sd", 1.1),
            own_sd: knob("own_sd", 0.55),
            local_variance: knob("local_variance", 1.2),
            additive_variance: knob("additive_variance", 0.2),
            variance_sd: knob("variance_sd", 0.62),
            noise_variance: knob("noise_variance", 0.008),
            noise_sd: knob("noise_sd", 2.1),
            label_weight: knob("label_weight", 1.4),
            share_weight: knob("share_weight", 0.47),
            presence_weight: knob("presence_weight", 0.22),
            descriptor_weight: knob("descriptor_weight", 1.1),
            curve_weight: knob("curve_weight", 1.4),
            curvature_weight: knob("curvature_weight", 0.88),
            evenness_weight: knob("evenness_weight", 0.61),
            synergy: knob("synergy", 0.73),
            edge_loss: knob("edge_loss", 0.52),
            root_odds: knob("root_odds", 2.2),
            stretch: knob("stretch", -0.035),
            stretch_sd: knob("stretch_sd", 1.9),
            reach: knob("reach", 0.69),
            wariness: knob("wariness", 0.68),
        }
    }
}
