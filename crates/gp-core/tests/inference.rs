//! The fast formulas against slow ones.

use gp_core::{Error, FitSettings, Gp, Kernel, Mean, Priors, Profile, Role, Scales};
use nalgebra::{DMatrix, DVector, dvector};
use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

fn points(count: usize, seed: u64) -> DMatrix<f64> {
    let mut rng = ChaCha8Rng::seed_from_u64(seed);
    DMatrix::from_fn(count, 2, |_, _| rng.random())
}

/// The last point repeats the first.
fn data(count: usize) -> (DMatrix<f64>, DVector<f64>) {
    let mut x = points(count, 1);
    x.set_row(count - 1, &x.row(0).into_owned());
    let y = DVector::from_fn(count, |i, _| (5.0 * x[(i, 0)]).sin() + 0.01 * (i % 3) as f64);
    (x, y)
}

fn matern(lengths: [f64; 2], noise_variance: f64) -> Gp {
    Gp::new(Kernel::radial(Profile::Matern52, Scales::per_input(lengths.into())), noise_variance)
}

#[test]
fn closed_form_folds_equal_real_refits() {
    let ((x, y), gp) = (data(23), matern([0.4, 0.9], 0.03));
    for count in [4, 23] {
        let folds: Vec<usize> = (0..23).map(|i| i % count).collect();
        let fast = gp.condition(&x, &y).unwrap().cross_validate(&folds).unwrap();
        for point in 0..23 {
            let others: Vec<usize> = (0..23).filter(|&i| folds[i] != folds[point]).collect();
            let slow =
                gp.condition(&x.select_rows(&others), &y.select_rows(&others)).unwrap().predict(&x);
            assert!((fast.mean[point] - slow.mean[point]).abs() < 1e-10);
            assert!((fast.variance[point] - slow.variance[point] - 0.03).abs() < 1e-10);
        }
    }
}

#[test]
fn expected_measurements_lower_variances_as_real_ones_do() {
    let ((x, y), gp, new) = (data(30), matern([0.4, 0.9], 0.03), points(300, 2));
    let mut early = gp.condition(&x.rows(0, 22).into(), &y.rows(0, 22).into()).unwrap();
    let before = early.predict(&new);
    (22..30).for_each(|i| early.condition_on_pending(&[x[(i, 0)], x[(i, 1)]]));
    let (after, real) = (early.predict(&new), gp.condition(&x, &y).unwrap().predict(&new));
    assert!((after.variance - real.variance).amax() < 1e-10);
    assert!((after.mean - before.mean).amax() < 1e-12);
}

#[test]
fn the_posterior_is_the_prior_given_the_data() {
    let (x, y) = data(12);
    let mean = Mean::Linear { intercept: 1.0, slopes: dvector![2.0, -1.0] };
    let gp = Gp { mean, ..matern([0.4, 0.9], 0.0) };
    let (known, values) = (x.rows(0, 8).into_owned(), y.rows(0, 8).into_owned());
    let direct = gp.condition(&known, &values).unwrap().posterior(&x.rows(8, 4).into());
    let given = gp.prior(&x).given(&[0, 1, 2, 3, 4, 5, 6, 7], &values).unwrap();
    assert!((direct.mean - given.mean).amax() < 1e-9);
    assert!((direct.covariance - given.covariance).amax() < 1e-9);
}

#[test]
fn the_mean_is_kernel_ridge_regression() {
    let ((x, y), gp, new) = (data(20), matern([0.4, 0.9], 0.1), points(5, 2));
    let weights = (gp.kernel.among(&x) + DMatrix::identity(20, 20) * 0.1).lu().solve(&y).unwrap();
    let ridge = gp.kernel.between(&new, &x) * weights;
    assert!((gp.condition(&x, &y).unwrap().predict(&new).mean - ridge).amax() < 1e-10);
}

#[test]
fn the_linear_kernel_is_bayesian_linear_regression() {
    let ((x, y), new) = (data(20), points(5, 2));
    let weight_covariance = (x.tr_mul(&x) / 0.1 + DMatrix::identity(2, 2)).try_inverse().unwrap();
    let weights = &weight_covariance * x.tr_mul(&y) / 0.1;
    let posterior = Gp::new(Kernel::linear(), 0.1).condition(&x, &y).unwrap().posterior(&new);
    assert!((posterior.mean - &new * weights).amax() < 1e-10);
    assert!((posterior.covariance - &new * weight_covariance * new.transpose()).amax() < 1e-10);
}

#[test]
fn draws_have_the_stated_moments() {
    let gp = Gp { mean: Mean::Constant(3.0), ..matern([0.4, 0.9], 0.0) };
    let prior = gp.prior(&points(4, 2));
    let draws = prior.draw(40_000, &mut ChaCha8Rng::seed_from_u64(0)).unwrap().add_scalar(-3.0);
    assert!(draws.column_mean().amax() < 0.03);
    assert!((&draws * draws.transpose() / 40_000.0 - prior.covariance).amax() < 0.03);
}

#[test]
fn a_fit_recovers_the_process_that_made_the_data() {
    let (x, truth) = (points(300, 4), matern([0.15, 0.8], 0.01));
    let noisy = Gp::new(truth.kernel.clone() + Kernel::White(0.01), 0.0);
    let y =
        noisy.prior(&x).draw(1, &mut ChaCha8Rng::seed_from_u64(5)).unwrap().column(0).into_owned();
    for (priors, block) in [(None, None), (Some(Priors::default()), Some(100))] {
        let settings = FitSettings { priors, block, ..FitSettings::default() };
        let fitted = matern([1.0, 1.0], 0.1).fit(&x, &y, &settings).unwrap();
        for ((role, found), (_, real)) in
            fitted.gp().hyperparameters().into_iter().zip(truth.hyperparameters())
        {
            assert!(
                role == Role::Variance || (found / real).ln().abs() < 0.5,
                "{role:?} is {found}"
            );
        }
    }
}

#[test]
fn leaving_one_out_of_other_values_equals_conditioning_on_them() {
    let ((x, y), gp) = (data(20), Gp { mean: Mean::Fitted, ..matern([0.4, 0.9], 0.1) });
    let fast = gp.condition(&x, &DVector::zeros(20)).unwrap().leave_one_out(&y);
    let slow = gp.condition(&x, &y).unwrap().cross_validate(&(0..20).collect::<Vec<_>>()).unwrap();
    assert!((fast.mean - slow.mean).amax() < 1e-10);
    assert!((fast.variance.normalize() - slow.variance.normalize()).amax() < 1e-10);
}

#[test]
fn known_slopes_equal_taking_the_plane_out_of_the_data() {
    let ((x, y), slopes) = (data(20), dvector![2.0, -3.0]);
    let predict = |mean, y: &DVector<f64>| {
        Gp { mean, ..matern([0.4, 0.9], 0.1) }.condition(&x, y).unwrap().predict(&(2.0 * &x)).mean
    };
    let expected = predict(Mean::Fitted, &(&y - &x * &slopes)) + 2.0 * &x * &slopes;
    assert!((predict(Mean::Sloped(slopes), &y) - expected).amax() < 1e-10);
}

#[test]
fn equal_points_without_noise_take_a_reported_jitter() {
    let fitted =
        matern([1.0, 1.0], 0.0).condition(&DMatrix::zeros(3, 2), &dvector![1.0, 1.0, 1.0]).unwrap();
    assert!(fitted.jitter() > 0.0 && fitted.jitter() <= 1e-6);
    assert!((fitted.predict(&DMatrix::zeros(1, 2)).mean[0] - 1.0).abs() < 1e-6);
}

#[test]
fn bad_input_is_an_error() {
    let ((x, y), gp) = (data(5), matern([1.0, 1.0], 0.1));
    for result in [
        gp.condition(&x, &dvector![1.0]),
        gp.condition(&x, &(&y * f64::NAN)),
        gp.condition(&DMatrix::zeros(5, 3), &y),
        gp.condition(&DMatrix::zeros(0, 2), &DVector::zeros(0)),
        matern([-1.0, 1.0], 0.1).condition(&x, &y),
        gp.fit(&x, &y, &FitSettings { starts: 0, ..FitSettings::default() }),
    ] {
        assert!(matches!(result, Err(Error::Invalid(_))));
    }
}
