//! A function that is a line on the left and a wave on the right gets other kernels on each side:
//! `cargo run --example clusters`.

use nalgebra::{DMatrix, DVector};
use rand::{Rng, SeedableRng};
use surrogate::{ClusterSize, KernelList, Layout, SurrogateSettings};

fn main() -> surrogate::Result<()> {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(1);
    let truth = |x: f64| {
        if x < 0.5 { 2.0 * x } else { (40.0 * (x - 0.5)).cos() }
    };
    let x = DMatrix::from_fn(200, 1, |_, _| rng.random());
    let y = DVector::from_fn(200, |i, _| truth(x[i]) + rng.random_range(-0.05..0.05));

    let settings = SurrogateSettings {
        kernels: KernelList::Several(["poly1", "se-iso", "matern1-iso"].map(String::from).into()),
        min_cluster_size: ClusterSize::AtLeast(30),
        ..SurrogateSettings::default()
    };
    let model = settings.fit(&Layout::plain(1), &x, &y, 0)?;
    for cluster in model.clusters() {
        let (inputs, best) = (x.select_rows(&cluster.rows), &cluster.ranking[0]);
        println!(
            "{:.2} to {:.2}: {}, error {:.3}",
            inputs.min(),
            inputs.max(),
            best.name,
            best.mse.sqrt()
        );
    }
    Ok(())
}
