//! The pipeline on data whose right model is known.

use std::collections::BTreeMap;

use nalgebra::{DMatrix, DVector};
use rand::{Rng, SeedableRng};
use rand_distr::StandardNormal;
use surrogate::{
    ClusterSize, KernelList, KernelName, Layout, ModelKind, Surrogate, SurrogateSettings,
};

type Data = (DMatrix<f64>, DVector<f64>);

/// Random points in the unit square; `truth` also gets a standard normal number for its noise.
fn data(count: usize, seed: u64, truth: fn(f64, f64, f64) -> f64) -> Data {
    let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(seed);
    let x = DMatrix::from_fn(count, 2, |_, _| rng.random());
    let y = DVector::from_fn(count, |i, _| truth(x[(i, 0)], x[(i, 1)], rng.sample(StandardNormal)));
    (x, y)
}

fn wave(a: f64, b: f64, noise: f64) -> f64 {
    20.0 + (7.0 * a).sin() + b + 0.1 * noise
}

fn kernels(names: &[&str]) -> KernelList {
    KernelList::Several(names.iter().map(|&name| name.into()).collect())
}

fn fit(settings: &SurrogateSettings, (x, y): &Data) -> Surrogate {
    settings.fit(&Layout::plain(2), x, y, 1).unwrap()
}

/// The root mean squared error, and the share of values inside the 95 % interval.
fn test(model: &Surrogate, (x, y): &Data) -> (f64, f64) {
    let forecast = model.predict(x);
    let errors = y - DVector::from_vec(forecast.mean);
    let inside =
        errors.iter().zip(forecast.sd).filter(|(error, sd)| error.abs() <= 1.96 * sd).count();
    (errors.norm() / (y.len() as f64).sqrt(), inside as f64 / y.len() as f64)
}

#[test]
fn clusters_keep_their_sizes_and_predict_down_to_the_noise() {
    let least = SurrogateSettings {
        min_cluster_size: ClusterSize::AtLeast(29),
        folds: 15,
        ..Default::default()
    };
    let most = SurrogateSettings { max_cluster_size: 90, ..Default::default() };
    for (settings, sizes) in [(least, 32..=400), (most, 45..=90)] {
        let model = fit(&settings, &data(400, 0, wave));
        assert!(model.clusters().len() >= 5);
        assert!(model.clusters().iter().all(|cluster| sizes.contains(&cluster.rows.len())));
        let mut rows: Vec<usize> =
            model.clusters().iter().flat_map(|cluster| cluster.rows.clone()).collect();
        rows.sort_unstable();
        assert_eq!(rows, (0..400).collect::<Vec<_>>());
        let (error, inside) = test(&model, &data(1000, 9, wave));
        assert!(error < 0.125 && (0.9..0.99).contains(&inside), "{error}, {inside}");
    }
}

#[test]
fn cross_validation_finds_the_kernel_that_made_the_data() {
    for refit_folds in [false, true] {
        let settings = SurrogateSettings {
            kernels: kernels(&["const", "lin", "se-iso"]),
            refit_folds,
            ..Default::default()
        };
        let model = fit(&settings, &data(80, 0, wave));
        let ranking = &model.clusters()[0].ranking;
        assert_eq!(
            ranking.iter().map(|standing| &*standing.name).collect::<Vec<_>>(),
            ["se-iso", "lin", "const"]
        );
        assert!((0.005..0.02).contains(&ranking[0].mse), "{ranking:?}");
    }
}

#[test]
fn a_cluster_can_have_kernels_of_its_own() {
    let settings = SurrogateSettings {
        kernels: kernels(&["covSEiso"]),
        cluster_kernels: BTreeMap::from([("2".into(), kernels(&["covPoly,2 + Matern3_ISO"]))]),
        max_cluster_size: 30,
        ..Default::default()
    };
    let model = fit(&settings, &data(90, 0, wave));
    let names: Vec<&str> =
        model.clusters().iter().map(|cluster| &*cluster.ranking[0].name).collect();
    assert_eq!(names, ["se-iso", "poly2 + matern3-iso", "se-iso"]);
}

#[test]
fn every_kernel_fits_with_and_without_priors_even_on_replicates() {
    let (x, y) = data(15, 0, wave);
    let twice: Vec<usize> = (0..30).map(|row| row % 15).collect();
    for priors in [true, false] {
        let settings = SurrogateSettings {
            kernels: KernelList::One("all".into()),
            priors,
            ..Default::default()
        };
        let model = fit(&settings, &(x.select_rows(&twice), y.select_rows(&twice)));
        let ranking = &model.clusters()[0].ranking;
        assert_eq!(ranking.len(), KernelName::all().len());
        assert!(ranking.iter().all(|standing| standing.mse.is_finite()));
    }
}

#[test]
fn skewed_results_are_straightened_and_others_left() {
    let strength =
        |truth| fit(&SurrogateSettings::default(), &data(120, 0, truth)).warp().strength();
    assert!(strength(|a, b, noise| (1.5 * wave(a, b, noise)).exp()) >= 1.5);
    assert!(strength(|a, b, noise| -(1.5 * wave(a, b, noise)).exp()) <= -1.5);
    assert!(strength(wave).abs() <= 0.5);
}

#[test]
fn an_expected_measurement_reaches_across_cluster_borders() {
    let settings = SurrogateSettings { max_cluster_size: 10, ..Default::default() };
    let (mut model, (x, _)) = (fit(&settings, &data(20, 0, wave)), data(50, 5, wave));
    let before = model.beliefs(&x);
    model.condition_on_pending(&[0.5, 0.5]);
    for (before, after) in before.iter().zip(model.beliefs(&x)) {
        assert!(after.variance < before.variance && (after.mean - before.mean).abs() < 1e-9);
    }
}

#[test]
fn one_result_or_equal_results_give_finite_forecasts() {
    for count in [1, 2, 12] {
        let forecast = fit(&SurrogateSettings::default(), &data(count, 0, |_, _, _| 3.0))
            .predict(&data(5, 1, wave).0);
        assert!(forecast.mean.iter().all(|mean| (mean - 3.0).abs() < 1e-6));
        assert!(forecast.sd.iter().all(|sd| sd.is_normal()));
    }
}

#[test]
fn the_number_of_threads_changes_nothing() {
    let settings = SurrogateSettings { max_cluster_size: 300, starts: 2, ..Default::default() };
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| fit(&settings, &data(550, 0, wave)).predict(&data(600, 1, wave).0))
    };
    assert_eq!(on(1), on(3));
}

#[test]
fn networks_and_forests_learn_with_honest_error_bars() {
    for kind in [ModelKind::Network, ModelKind::Forest] {
        let settings = SurrogateSettings { models: vec![kind], folds: 2, ..Default::default() };
        let mut model = fit(&settings, &data(300, 0, wave));
        let new = data(1000, 9, wave);
        let (error, inside) = test(&model, &new);
        assert!(error < 0.15 && (0.9..0.99).contains(&inside), "{kind:?}: {error}, {inside}");
        model.condition_on_pending(&[new.0[(0, 0)], new.0[(0, 1)]]);
        let beliefs = model.beliefs(&new.0);
        assert!(beliefs[0].variance == 0.0 && beliefs[1].variance > 0.0);
    }
}

#[test]
fn the_type_of_model_follows_the_data() {
    let settings = SurrogateSettings {
        models: vec![ModelKind::Forest, ModelKind::Gp],
        folds: 3,
        ..Default::default()
    };
    let winner = |truth| fit(&settings, &data(200, 0, truth)).clusters()[0].ranking[0].name.clone();
    assert_eq!(
        winner(|a, b, _| f64::from(u8::from(a > 0.3) + 2 * u8::from(b > 0.5) * u8::from(a < 0.8))),
        "forest"
    );
    assert_ne!(winner(wave), "forest");
}
