//! One likelihood-and-gradient step, and prediction, beside the bare faer calls that bound them.

use criterion::{Criterion, criterion_group, criterion_main};
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::cholesky::llt::{factor, inverse};
use faer::{Accum, Mat, Par};
use gp_core::{Gp, Kernel, Likelihood, Profile, Scales};
use nalgebra::{DMatrix, DVector};
use rand::{Rng, SeedableRng};

const POINTS: usize = 1000;
const INPUTS: usize = 50;

fn step(criterion: &mut Criterion) {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let x = DMatrix::from_fn(POINTS, INPUTS, |_, _| rng.random::<f64>());
    let y = DVector::from_fn(POINTS, |i, _| x.row(i).sum().sin());
    let scales = Scales::per_input(vec![2.0; INPUTS]);
    let gp = Gp::new(Kernel::radial(Profile::Matern52, scales), 0.01);
    let k = gp.kernel.among(&x) + DMatrix::identity(POINTS, POINTS) * gp.noise_variance;
    let k = Mat::from_fn(POINTS, POINTS, |i, j| k[(i, j)]);
    let (mut lower, mut out) = (k.clone(), k.clone());
    let mut memory = MemBuffer::new(inverse::inverse_scratch::<f64>(POINTS, Par::Seq));

    let mut group = criterion.benchmark_group("1000 points, 50 inputs");
    group.sample_size(20);
    group.bench_function("faer product", |bench| {
        bench.iter(|| faer::linalg::matmul::matmul(&mut out, Accum::Replace, &k, &k, 1.0, Par::Seq))
    });
    group.bench_function("faer factorisation and inverse", |bench| {
        bench.iter(|| {
            let stack = MemStack::new(&mut memory);
            lower.copy_from_triangular_lower(&k);
            factor::cholesky_in_place(
                lower.as_mut(),
                Default::default(),
                Par::Seq,
                stack,
                Default::default(),
            )
            .unwrap();
            inverse::inverse(out.as_mut(), lower.as_ref(), Par::Seq, stack);
        })
    });
    let mut likelihood = Likelihood::new(&gp, &x, &y).unwrap();
    group.bench_function("likelihood and gradient", |bench| {
        bench.iter(|| likelihood.with_gradient(&gp).unwrap())
    });
    let fitted = gp.condition(&x, &y).unwrap();
    group.bench_function("prediction of 1000", |bench| bench.iter(|| fitted.predict(&x)));
}

criterion_group!(benches, step);
criterion_main!(benches);
