//! Draws from the prior and the posterior of three kernels, with and without noise.
//!
//! `cargo run --release --example draws`

use std::path::PathBuf;

use clap::Parser;
use experiments::{PLOTS, Result, save_panels};
use gp_core::{Gaussian, Gp, Kernel, Periodic, Profile, Scales};
use nalgebra::DMatrix;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use runner::plot::{Axis, Chart, Colour, Series};

const NOISE_VARIANCE: f64 = 0.09;
const MEASURED_AT: [f64; 5] = [-2.4, -1.5, -0.2, 0.3, 1.4];
const DRAWS: usize = 3;

#[derive(Parser)]
struct Arguments {
    /// The folder for the plot.
    #[arg(long, default_value = PLOTS)]
    out: PathBuf,
}

fn main() -> Result {
    let Arguments { out } = Arguments::parse();
    std::fs::create_dir_all(&out)?;
    let kernels = [
        ("SE", Kernel::radial(Profile::SquaredExponential, Scales::shared(0.7))),
        ("linear", Kernel::linear() * Kernel::Constant(0.1) + Kernel::Constant(0.5)),
        ("periodic", Kernel::Periodic(Periodic { period: 2.0, length: 1.0, variance: 1.0 })),
    ];
    let grid = DMatrix::from_fn(121, 1, |i, _| i as f64 / 20.0 - 3.0);
    let x = DMatrix::from_column_slice(MEASURED_AT.len(), 1, &MEASURED_AT);
    let mut panels = Vec::new();
    for (noise, noise_variance) in [("no noise", 0.0), ("noise sd 0.3", NOISE_VARIANCE)] {
        let (mut priors, mut posteriors) = (Vec::new(), Vec::new());
        for (name, kernel) in &kernels {
            let rng = &mut ChaCha8Rng::seed_from_u64(1);
            let gp = Gp::new(kernel.clone(), noise_variance);
            let measurements = |x| noisy(gp.prior(x), noise_variance);
            let y = measurements(&x).draw(1, rng)?.column(0).into_owned();
            priors.push(panel(format!("{name} prior, {noise}"), &grid, &measurements(&grid), rng)?);
            let posterior = gp.condition(&x, &y)?.posterior(&grid);
            let data = Series::points("data", MEASURED_AT.into_iter().zip(y.iter().copied()));
            let chart = panel(format!("{name} posterior, {noise}"), &grid, &posterior, rng)?;
            posteriors.push(chart.with(data.coloured(Colour::RED)));
        }
        panels.extend(priors.into_iter().chain(posteriors));
    }
    save_panels(&out.join("draws.svg"), kernels.len(), panels)
}

fn noisy(mut function: Gaussian, noise_variance: f64) -> Gaussian {
    let variances = function.covariance.diagonal().add_scalar(noise_variance);
    function.covariance.set_diagonal(&variances);
    function
}

fn panel(
    title: String,
    grid: &DMatrix<f64>,
    belief: &Gaussian,
    rng: &mut ChaCha8Rng,
) -> Result<Chart> {
    let edges = grid.iter().enumerate().map(|(i, &x)| {
        let reach = 2.0 * belief.covariance[(i, i)].max(0.0).sqrt();
        (x, belief.mean[i] - reach, belief.mean[i] + reach)
    });
    let mut chart = Chart::new(
        title,
        Axis::linear("x").spanning(-3.0, 3.0),
        Axis::linear("y").spanning(-3.5, 3.5),
    )
    .with(Series::band("mean ± 2 sd", edges).coloured(Colour::GREY));
    for draw in belief.draw(DRAWS, rng)?.column_iter() {
        let points = grid.iter().copied().zip(draw.iter().copied());
        chart = chart.with(Series::line("draws", points).coloured(Colour::BLUE));
    }
    Ok(chart)
}
