//! The crate as its users see it.

mod evolution;
mod impossible;
mod model;
mod numbers;
mod properties;
mod rules;
mod sampling;

use ga::{Domain, MixtureSpec, RuleSpec, Space, SpaceSpec, VariableSpec};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

fn rng(seed: u64) -> ChaCha8Rng {
    ChaCha8Rng::seed_from_u64(seed)
}

/// Rules are named `r0`, `r1` and so on.
fn spec(variables: &[(&str, Domain)], mixtures: &[MixtureSpec], rules: &[&str]) -> SpaceSpec {
    SpaceSpec {
        variables: variables
            .iter()
            .map(|(name, domain)| VariableSpec::new(name, domain.clone()))
            .collect(),
        mixtures: mixtures.to_vec(),
        rules: rules
            .iter()
            .enumerate()
            .map(|(i, text)| RuleSpec::new(&format!("r{i}"), text))
            .collect(),
    }
}

fn space(variables: &[(&str, Domain)], mixtures: &[MixtureSpec], rules: &[&str]) -> Space {
    Space::new(spec(variables, mixtures, rules)).unwrap()
}

/// A mixture `m` of `c0`, `c1` and so on.
fn mixture(size: usize, total: f64, step: Option<f64>) -> MixtureSpec {
    let components: Vec<String> = (0..size).map(|i| format!("c{i}")).collect();
    MixtureSpec { step, ..MixtureSpec::new("m", &components, total) }
}

fn log_range(min: f64, max: f64) -> Domain {
    Domain::Range { min, max, step: None, log: true }
}

/// Sampled rows, each checked as printed.
fn sample(space: &Space, count: usize) -> Vec<Vec<f64>> {
    let rows: Vec<Vec<f64>> =
        space.sample(count, &mut rng(1)).unwrap().iter().map(|recipe| space.row(recipe)).collect();
    assert_eq!(rows.len(), count);
    for row in &rows {
        assert_eq!(space.violations(row), [""; 0], "{row:?}");
    }
    rows
}
