//! Optimises a made-up catalyst with a closure as its fitness:
//! `cargo run -p ga --example formulation`.

use ga::{
    Domain, GaSettings, Kind, MixtureSpec, RuleSpec, Space, SpaceError, SpaceSpec, VariableSpec,
};
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;

fn main() -> Result<(), SpaceError> {
    let space = Space::new(SpaceSpec {
        variables: vec![
            VariableSpec::new("support", Domain::choices(&["Al2O3", "TiO2", "CeO2"])),
            VariableSpec::new("temperature", Domain::stepped(300.0, 800.0, 5.0)),
        ],
        mixtures: vec![MixtureSpec {
            present: Some((1, 3)),
            min: Some(0.05),
            step: Some(0.01),
            ..MixtureSpec::new("metals", &["Pt", "Pd", "Ni", "Cu", "Fe"], 1.0)
        }],
        rules: vec![
            RuleSpec::new("price", "30*Pt + 35*Pd <= 12"),
            RuleSpec::new("sintering", "if has(Cu) then temperature <= 550"),
        ],
    })?;

    let activity = |row: &[f64]| {
        let &[support, temperature, pt, pd, ni, cu, _fe] = row else {
            unreachable!("the space has seven columns")
        };
        let metals = 3.0 * pt + 2.0 * pd + 4.0 * (ni * cu).sqrt();
        [1.0, 0.8, 1.2][support as usize]
            * metals
            * (-((temperature - 600.0) / 250.0).powi(2)).exp()
    };
    let population = GaSettings::default().evolve(
        &space,
        50,
        40,
        activity,
        &mut ChaCha8Rng::seed_from_u64(1),
    )?;

    println!("activity = {:.4}", population[0].fitness);
    for (column, value) in space.columns().iter().zip(space.row(&population[0].recipe)) {
        match &column.kind {
            Kind::Label { choices } => println!("{} = {}", column.name, choices[value as usize]),
            _ => println!("{} = {value}", column.name),
        }
    }
    Ok(())
}
