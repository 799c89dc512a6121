//! How far prior knowledge is believed before results judge it. `experiments/examples/priors` fits
//! the numbers for related work to families of tables, and docs/method.md has their equations.

use serde::{Deserialize, Serialize};

/// The constants of related work. Each source and our own results are standardised apart.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Trust {
    /// The expected slope of our results along the sources' mean.
    pub slope: f64,
    /// The sd of that slope.
    pub slope_sd: f64,
    /// √M times the sd of the slope along each of M sources' departures from their mean.
    pub spread: f64,
    /// The share of a source's own miss that counts where it has measured the very recipe.
    pub recall: f64,
    /// κ in (e^κg − 1)/κ, by which a source's good results count for more than its poor ones.
    pub emphasis: f64,
    /// √M times the share of a first batch that ignores M sources, up to a half.
    pub hedge: f64,
    /// In the rest of a first batch, the share of a prediction's sd that the search counts on.
    pub first_reach: f64,
    /// There, the variance of what the sources cannot know.
    pub first_variance: f64,
}

impl Default for Trust {
    fn default() -> Self {
        Self {
            slope: 0.65,
            slope_sd: 0.75,
            spread: 0.75,
            recall: 0.8,
            emphasis: 0.5,
            hedge: 0.6,
            first_reach: 0.8,
            first_variance: 0.4,
        }
    }
}
