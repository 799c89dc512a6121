//! Every kernel against its formula, finite differences and the eigenvalues of its matrix.

use std::f64::consts::PI;

use gp_core::{Dot, Gp, Hyper, Kernel, Likelihood, Mean, Periodic, Profile, Radial, Scales};
use nalgebra::{DMatrix, DVector, dmatrix};
use rand::{Rng, SeedableRng};

/// Each kernel with its value between (0.1, 0.2, 0.3) and (0.4, 0.6, 0.3), which lie 0.5 apart.
fn cases() -> Vec<(Kernel, f64)> {
    use Hyper::{Fixed, Free};
    let radial = |profile, scales| Kernel::Radial(Radial { profile, scales, variance: Free(2.0) });
    let dot =
        |degree, scales, offset, variance| Kernel::Dot(Dot { degree, scales, offset, variance });
    // Each of these puts the two points at r = 0.5.
    let scales = [
        Scales::shared(1.0),
        Scales::per_input(vec![0.75, 4.0 / 3.0, 0.8]),
        Scales::per_group(vec![1.0, 3.0], vec![0, 0, 1]),
    ];
    let (t3, t5) = (0.75_f64.sqrt(), 1.25_f64.sqrt());
    let profiles = [
        (Profile::SquaredExponential, (-0.125_f64).exp()),
        (Profile::Matern12, (-0.5_f64).exp()),
        (Profile::Matern32, (1.0 + t3) * (-t3).exp()),
        (Profile::Matern52, (1.0 + t5 + t5 * t5 / 3.0) * (-t5).exp()),
        // Wendland's functions for three dimensions.
        (Profile::Piecewise(0), 0.25),
        (Profile::Piecewise(1), 3.0 / 16.0),
        (Profile::Piecewise(2), (35.0 / 4.0 + 9.0 + 3.0) / 3.0 / 64.0),
        (Profile::Piecewise(3), (4.0 + 6.25 + 4.0 + 1.0) / 256.0),
    ];
    let sines = (PI * 0.3 / 0.9).sin().powi(2) + (PI * 0.4 / 0.9).sin().powi(2);
    let unit = Radial {
        profile: Profile::SquaredExponential,
        scales: Scales::shared(1.0),
        variance: Fixed(1.0),
    };
    let rough = radial(Profile::Matern12, Scales::shared(1.0));
    let mut cases = vec![
        (Kernel::Constant(2.0), 2.0),
        (Kernel::White(2.0), 0.0),
        (Kernel::linear(), 0.25),
        (dot(1, Scales::none(), Fixed(1.0), Free(0.5)), 0.625),
        (dot(1, Scales::per_input(vec![0.5, 2.0, 1.0]), Fixed(0.0), Fixed(1.0)), 0.28),
        (dot(2, Scales::shared(0.5), Free(1.0), Free(0.5)), 2.0),
        (Kernel::Radial(unit), (-0.125_f64).exp()),
        (
            Kernel::Periodic(Periodic { period: 0.9, length: 2.0, variance: 2.0 }),
            2.0 * (-0.5 * sines).exp(),
        ),
        (rough.clone().on(1..3), 2.0 * (-0.4_f64).exp()),
        ((rough.clone() + Kernel::White(0.3)) * Kernel::linear(), 0.5 * (-0.5_f64).exp()),
        (rough.clone() * rough + Kernel::Constant(0.5), 4.0 * (-1.0_f64).exp() + 0.5),
    ];
    for degree in 1..=5 {
        cases.push((
            dot(degree, Scales::none(), Free(0.5), Free(2.0)),
            2.0 * 0.75_f64.powi(degree.into()),
        ));
    }
    for (profile, correlation) in profiles {
        cases.extend(
            scales.iter().map(|scales| (radial(profile, scales.clone()), 2.0 * correlation)),
        );
    }
    cases
}

/// Random points, three of them equal.
fn data() -> (DMatrix<f64>, DVector<f64>) {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(3);
    let mut x = DMatrix::from_fn(25, 3, |_, _| rng.random::<f64>());
    let repeated = x.row(4).into_owned();
    x.set_row(9, &repeated);
    x.set_row(24, &repeated);
    (x, DVector::from_fn(25, |_, _| rng.random()))
}

#[test]
fn values_follow_the_formulas() {
    let pair = dmatrix![0.1, 0.2, 0.3; 0.4, 0.6, 0.3];
    for (kernel, expected) in cases() {
        let among = kernel.among(&pair);
        assert!((kernel.between(&pair, &pair)[(0, 1)] - expected).abs() < 1e-12, "{kernel:?}");
        assert!((among[(0, 1)] - expected).abs() < 1e-12, "{kernel:?}");
        assert!((among.diagonal() - kernel.diagonal(&pair)).amax() < 1e-12, "{kernel:?}");
    }
}

#[test]
fn gradients_match_finite_differences() {
    let (x, y) = data();
    for (kernel, _) in cases() {
        for mean in [Mean::Constant(0.2), Mean::Fitted] {
            let gp = Gp { kernel: kernel.clone(), mean, noise_variance: 0.05 };
            let logs: Vec<f64> = gp.hyperparameters().iter().map(|(_, value)| value.ln()).collect();
            let mut likelihood = Likelihood::new(&gp, &x, &y).unwrap();
            let (_, gradient) = likelihood.with_gradient(&gp).unwrap();
            assert_eq!(gradient.len(), logs.len());
            for (index, slope) in gradient.into_iter().enumerate() {
                let mut at = |shift: f64| {
                    let mut moved = logs.clone();
                    moved[index] += shift;
                    likelihood.with_gradient(&gp.with_log_hyperparameters(&moved)).unwrap().0
                };
                let expected = (at(1e-5) - at(-1e-5)) / 2e-5;
                assert!(
                    (slope - expected).abs() < 1e-6 * expected.abs().max(1.0),
                    "{index} of {gp:?}"
                );
            }
        }
    }
}

#[test]
fn matrices_have_no_negative_eigenvalue() {
    let (x, _) = data();
    for (kernel, _) in cases() {
        for stretch in [0.1, 1.0, 5.0] {
            let eigenvalues = kernel.among(&(&x * stretch)).symmetric_eigenvalues();
            assert!(eigenvalues.min() > -1e-12 * eigenvalues.max(), "{kernel:?}");
        }
    }
}
