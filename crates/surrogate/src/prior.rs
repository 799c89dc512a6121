//! What is expected of a problem before it has results. `experiments/examples/priors` fits these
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
    /// The multiple of a prediction's sd that the search counts on.
    pub reach: f64,
    /// The power of a model's variance inflation by which the search divides its variances.
    pub thrift: f64,
    /// The loss that the search expects at a typical distance from every result.
    pub wariness: f64,
}

impl Default for Prior {
    fn default() -> Self {
        Self {
            number_length: 0.66,
            label_length: 1.2,
            share_length: 2.0,
            descriptor_length: 2.2,
            common_sd: 1.0,
            own_sd: 0.4,
            local_variance: 1.1,
            additive_variance: 0.11,
            variance_sd: 0.56,
            noise_variance: 0.015,
            noise_sd: 2.6,
            label_weight: 1.6,
            share_weight: 0.43,
            presence_weight: 0.33,
            descriptor_weight: 1.6,
            curve_weight: 2.4,
            curvature_weight: 0.77,
            evenness_weight: 0.53,
            synergy: 0.7,
            edge_loss: 0.87,
            root_odds: 3.9,
            stretch: -0.1,
            stretch_sd: 2.0,
            reach: 1.6,
            thrift: 2.0,
            wariness: 0.66,
        }
    }
}
