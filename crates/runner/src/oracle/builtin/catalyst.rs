//! A synthetic catalyst for trying out a campaign. It has no chemistry in it: every property of
//! a component, a label or a condition is a random number drawn from its name.
//!
//! ```text
//! E = Σ sᵢ eᵢ + Σ labels' shifts                      binding energy; s are the shares
//! S = Σ sᵢ aᵢ + Σ labels' merits + Σᵢ<ⱼ 4 sᵢ sⱼ pᵢⱼ   merit; a few pairs promote each other
//! W = mean of exp(−((u − u* − 0.15 E) / 0.45)²)       window of each condition u in 0..1
//! f = 100 · sech(1.5 (E − E*)) · W / (1 + exp(0.5 − S))
//! ```

use std::hash::{Hash, Hasher};

use ga::{Column, Kind};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rustc_hash::FxHasher;

const PROMOTING_PAIRS: f64 = 0.25;

/// The response of one objective.
#[derive(Clone, Debug)]
pub struct Catalyst {
    columns: Vec<Role>,
    /// Columns i and j of two components, and pᵢⱼ.
    promotions: Vec<(usize, usize, f64)>,
    ideal_energy: f64,
}

#[derive(Clone, Debug)]
enum Role {
    Component { total: f64, material: Material },
    Label(Vec<Material>),
    Condition { min: f64, max: f64, log: bool, ideal: f64 },
}

#[derive(Clone, Copy, Debug)]
struct Material {
    energy: f64,
    merit: f64,
}

impl Catalyst {
    /// Each `objective` has a response of its own, so several of them conflict.
    pub fn new(columns: &[Column], objective: usize) -> Self {
        let draws = |names: &[&str]| {
            let mut hasher = FxHasher::default();
            (objective, names).hash(&mut hasher);
            ChaCha8Rng::seed_from_u64(hasher.finish())
        };
        let material = |names: &[&str], spread: f64| {
            let mut rng = draws(names);
            Material {
                energy: rng.random_range(-spread..spread),
                merit: rng.random_range(-spread..spread),
            }
        };
        let role = |column: &Column| match column.kind {
            Kind::Component { total, .. } => {
                Role::Component { total, material: material(&[&column.name], 1.5) }
            }
            Kind::Label { ref choices } => {
                let of_choice = |choice: &String| material(&[&column.name, choice], 0.6);
                Role::Label(choices.iter().map(of_choice).collect())
            }
            Kind::Number { min, max, log } => Role::Condition {
                min,
                max,
                log,
                ideal: draws(&[&column.name]).random_range(0.25..0.75),
            },
        };
        let is_component = |i: &usize| matches!(columns[*i].kind, Kind::Component { .. });
        let mut promotions = Vec::new();
        for i in (0..columns.len()).filter(is_component) {
            for j in (0..columns.len()).filter(is_component) {
                if columns[i].name < columns[j].name {
                    let mut rng = draws(&[&columns[i].name, &columns[j].name]);
                    if rng.random_bool(PROMOTING_PAIRS) {
                        promotions.push((i, j, rng.random_range(0.3..1.8)));
                    }
                }
            }
        }
        Self {
            columns: columns.iter().map(role).collect(),
            promotions,
            ideal_energy: draws(&[]).random_range(-0.4..0.4),
        }
    }

    /// From 0 to 100. A variable that is switched off has no effect.
    pub fn value(&self, row: &[f64]) -> f64 {
        let (mut energy, mut merit) = (0.0, 0.0);
        let mut shares = vec![0.0; row.len()];
        let mut offsets = Vec::new();
        for (column, (role, &value)) in self.columns.iter().zip(row).enumerate() {
            let (weight, material) = match *role {
                _ if value.is_nan() => continue,
                Role::Component { total, material } => {
                    shares[column] = value / total;
                    (shares[column], material)
                }
                Role::Label(ref materials) => (1.0, materials[value as usize]),
                Role::Condition { min, max, log, ideal } => {
                    let [value, min, max] = [value, min, max].map(|x| if log { x.ln() } else { x });
                    if max > min {
                        offsets.push((value - min) / (max - min) - ideal);
                    }
                    continue;
                }
            };
            energy += weight * material.energy;
            merit += weight * material.merit;
        }
        for &(i, j, promotion) in &self.promotions {
            merit += 4.0 * shares[i] * shares[j] * promotion;
        }
        let within = |offset: &f64| (-((offset - 0.15 * energy) / 0.45).powi(2)).exp();
        let window = match offsets.len() {
            0 => 1.0,
            count => offsets.iter().map(within).sum::<f64>() / count as f64,
        };
        let volcano = 1.0 / (1.5 * (energy - self.ideal_energy)).cosh();
        100.0 * volcano * window / (1.0 + (0.5 - merit).exp())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn column(name: &str, kind: Kind) -> Column {
        Column { name: name.into(), kind, conditional: true }
    }

    #[test]
    fn depends_on_names_and_values_but_not_on_the_order_of_columns() {
        let metal = |name| column(name, Kind::Component { mixture: 0, total: 100.0 });
        let mut columns = vec![
            column("support", Kind::Label { choices: vec!["a".into(), "b".into()] }),
            column("p", Kind::Number { min: 0.1, max: 10.0, log: true }),
        ];
        columns.extend(["Pt", "Ir", "Ni", "Ag"].map(metal));
        let forward = Catalyst::new(&columns, 0);
        let other_objective = Catalyst::new(&columns, 1);
        columns.reverse();
        let backward = Catalyst::new(&columns, 0);

        let mut seen = Vec::new();
        for mut row in [
            [0.0, 1.0, 40.0, 30.0, 20.0, 10.0],
            [1.0, 1.0, 40.0, 30.0, 20.0, 10.0],
            [1.0, f64::NAN, 40.0, 30.0, 20.0, 10.0],
            [1.0, 1.0, 0.0, 0.0, 0.0, 100.0],
        ] {
            let value = forward.value(&row);
            assert!(value > 0.0 && value < 100.0 && !seen.contains(&value));
            assert_ne!(value, other_objective.value(&row));
            seen.push(value);
            row.reverse();
            assert!((value - backward.value(&row)).abs() < 1e-9);
        }
    }
}
