//! Fits a noisy curve and prints the posterior beside the truth: `cargo run --example regression`.

use gp_core::{FitSettings, Gp, Kernel, Mean, Profile, Scales};
use nalgebra::{DMatrix, DVector};
use rand::{Rng, SeedableRng};

fn main() -> gp_core::Result<()> {
    let truth = |x: f64| 3.0 + 0.5 * x + x.sin();
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let x = DMatrix::from_fn(40, 1, |_, _| rng.random_range(0.0..10.0));
    let y = DVector::from_fn(40, |i, _| truth(x[i]) + rng.random_range(-0.2..0.2));

    let kernel = Kernel::radial(Profile::Matern52, Scales::shared(1.0)) + Kernel::linear();
    let gp = Gp { kernel, mean: Mean::Fitted, noise_variance: 0.1 };
    let fitted = gp.fit(&x, &y, &FitSettings::default())?;
    println!("{:.3?}", fitted.gp().hyperparameters());

    let grid = DMatrix::from_fn(7, 1, |i, _| 2.0 * i as f64);
    let posterior = fitted.posterior(&grid);
    let draws = posterior.draw(1, &mut rng)?;
    println!("    x  truth   mean     sd   draw");
    for (i, &x) in grid.iter().enumerate() {
        let (mean, sd) = (posterior.mean[i], posterior.covariance[(i, i)].sqrt());
        println!("{x:5} {:6.2} {mean:6.2} {sd:6.2} {:6.2}", truth(x), draws[i]);
    }
    Ok(())
}
