//! Likelihood, mean and covariance against the values that `scikit_learn.py` computed.

use gp_core::{Dot, Gp, Hyper, Kernel, Profile, Radial, Scales};
use nalgebra::{DMatrix, DVector};
use serde_json::Value;

fn numbers(value: &Value) -> Vec<f64> {
    serde_json::from_value(value.clone()).unwrap()
}

fn kernels() -> Vec<(String, Kernel)> {
    let variance = Hyper::Free(1.7);
    let radial = |profile, scales| Kernel::Radial(Radial { profile, scales, variance });
    let iso = |profile| radial(profile, Scales::shared(0.6));
    let ard = |profile| radial(profile, Scales::per_input(vec![0.4, 1.1, 2.0]));
    let cubic = Dot { degree: 3, scales: Scales::none(), offset: Hyper::Free(0.25), variance };
    let mut kernels = vec![
        ("cubic".into(), Kernel::Dot(cubic)),
        ("sum".into(), iso(Profile::SquaredExponential) + Kernel::linear() + Kernel::Constant(0.3)),
        ("product".into(), ard(Profile::Matern52) * Kernel::linear()),
    ];
    for (name, profile) in [
        ("se", Profile::SquaredExponential),
        ("matern1", Profile::Matern12),
        ("matern3", Profile::Matern32),
        ("matern5", Profile::Matern52),
    ] {
        kernels
            .extend([(format!("{name}-iso"), iso(profile)), (format!("{name}-ard"), ard(profile))]);
    }
    kernels
}

#[test]
fn agrees_to_eight_decimals() {
    let reference: Value = serde_json::from_str(include_str!("scikit_learn.json")).unwrap();
    let x = DMatrix::from_row_slice(14, 3, &numbers(&reference["x"]));
    let new = DMatrix::from_row_slice(4, 3, &numbers(&reference["new"]));
    let y = DVector::from_vec(numbers(&reference["y"]));
    for (name, kernel) in kernels() {
        let expected = &reference[&name];
        let mean = DVector::from_vec(numbers(&expected["mean"]));
        let covariance = DMatrix::from_vec(4, 4, numbers(&expected["covariance"]));
        let fitted = Gp::new(kernel, 0.02).condition(&x, &y).unwrap();
        let (points, joint) = (fitted.predict(&new), fitted.posterior(&new));
        let errors = [
            (fitted.log_likelihood() - expected["likelihood"].as_f64().unwrap()).abs(),
            (points.mean - &mean).amax(),
            (points.variance - covariance.diagonal()).amax(),
            (joint.mean - mean).amax(),
            (joint.covariance - covariance).amax(),
        ];
        assert!(errors.iter().all(|&error| error < 1e-8), "{name}: {errors:?}");
    }
}
