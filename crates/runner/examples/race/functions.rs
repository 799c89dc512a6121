//! Standard test functions, each moved at random so that the centre of the box is nothing special.

use std::f64::consts::{E, PI, TAU};

use ga::SpaceSpec;
use rand::Rng;

use crate::problem::{Problem, Random, Response, numbers, space};

pub fn all() -> Vec<Problem> {
    vec![
        Problem::new("branin2", 1, 40, 0.0, |rng| moved(rng, 2, 15.0, 0.05, branin)),
        Problem::new("ackley4", 4, 100, 0.0, |rng| moved(rng, 4, 30.0, 0.3, ackley)),
        Problem::new("levy6", 10, 150, 0.0, |rng| moved(rng, 6, 20.0, 0.3, levy)),
        Problem::new("styblinski4", 8, 120, 0.0, |rng| moved(rng, 4, 10.0, 0.1, styblinski_tang)),
        Problem::new("edge7", 8, 120, 0.02, |rng| moved(rng, 7, 2.0, 0.9, valley)),
        Problem::new("hills5", 8, 120, 0.01, |rng| hills(rng, 5)),
        Problem::new("bowl20", 24, 192, 0.05, |rng| moved(rng, 20, 2.0, 0.4, bowl)),
        Problem::new("rosenbrock4", 4, 80, 0.0, |rng| moved(rng, 4, 4.0, 0.1, rosenbrock))
            .held_out(),
        Problem::new("rastrigin3", 6, 120, 0.0, |rng| moved(rng, 3, 6.0, 0.3, rastrigin))
            .held_out(),
        Problem::new("ackley10", 16, 192, 0.1, |rng| moved(rng, 10, 15.0, 0.3, ackley)).held_out(),
        Problem::new("hills3", 1, 50, 0.02, |rng| hills(rng, 3)).held_out(),
    ]
}

/// Minimises `loss` on a box of this width, whose centre lies up to `shift` widths from the origin.
fn moved(
    rng: &mut Random,
    size: usize,
    width: f64,
    shift: f64,
    loss: fn(&[f64]) -> f64,
) -> (SpaceSpec, Response) {
    let origin: Vec<f64> = (0..size).map(|_| 0.5 + rng.random_range(-shift..shift)).collect();
    let response = move |row: &[f64]| {
        -loss(&row.iter().zip(&origin).map(|(x, o)| width * (x - o)).collect::<Vec<_>>())
    };
    (space(numbers(size, None), Vec::new()), Box::new(response))
}

/// Five Gaussian hills of different heights, each narrow along some variables only.
fn hills(rng: &mut Random, size: usize) -> (SpaceSpec, Response) {
    let mut axes = || {
        (0..size)
            .map(|_| (rng.random_range(0.1..0.9), 25.0 * rng.random::<f64>().powi(2)))
            .collect()
    };
    let hills: [(f64, Vec<(f64, f64)>); 5] =
        [1.0, 0.85, 0.7, 0.5, 0.4].map(|height| (height, axes()));
    let response = move |row: &[f64]| {
        let fall = |axes: &[(f64, f64)]| {
            row.iter().zip(axes).map(|(x, (at, steep))| steep * (x - at).powi(2)).sum::<f64>()
        };
        hills.iter().map(|(height, axes)| height * (-fall(axes)).exp()).sum()
    };
    (space(numbers(size, None), Vec::new()), Box::new(response))
}

fn mean(x: &[f64], term: impl Fn(f64) -> f64) -> f64 {
    x.iter().map(|&x| term(x)).sum::<f64>() / x.len() as f64
}

fn branin(x: &[f64]) -> f64 {
    let (a, b) = (x[0] + 2.5, x[1] + 7.5);
    (b - 5.1 * (a / TAU).powi(2) + 5.0 * a / PI - 6.0).powi(2)
        + 10.0 * (1.0 - 1.0 / (8.0 * PI)) * a.cos()
        + 10.0
}

fn ackley(x: &[f64]) -> f64 {
    20.0 + E - 20.0 * (-0.2 * mean(x, |x| x * x).sqrt()).exp() - mean(x, |x| (TAU * x).cos()).exp()
}

fn levy(x: &[f64]) -> f64 {
    let (w, last) = (|i: usize| x[i] / 4.0 + 1.0, x.len() - 1);
    let inner =
        (0..last).map(|i| (w(i) - 1.0).powi(2) * (1.0 + 10.0 * (PI * w(i) + 1.0).sin().powi(2)));
    (PI * w(0)).sin().powi(2)
        + inner.sum::<f64>()
        + (w(last) - 1.0).powi(2) * (1.0 + (TAU * w(last)).sin().powi(2))
}

fn styblinski_tang(x: &[f64]) -> f64 {
    mean(x, |x| x.powi(4) - 16.0 * x * x + 5.0 * x)
}

fn rosenbrock(x: &[f64]) -> f64 {
    x.windows(2)
        .map(|pair| 100.0 * (pair[1] - pair[0].powi(2)).powi(2) + (1.0 - pair[0]).powi(2))
        .sum()
}

fn rastrigin(x: &[f64]) -> f64 {
    mean(x, |x| x * x - 10.0 * (TAU * x).cos())
}

/// Each variable matters less than the one before, and is coupled to it.
fn bowl(x: &[f64]) -> f64 {
    (0..x.len())
        .map(|i| 0.75_f64.powi(i as i32) * (x[i] + 0.5 * x[(i + 1) % x.len()]).powi(2))
        .sum()
}

/// Coupled variables with a slow rise. Moved far, it has its optimum on the edge of the box.
fn valley(x: &[f64]) -> f64 {
    x.windows(2).map(|pair| pair[0] * (pair[0] + 0.5 * pair[1])).sum::<f64>().ln_1p()
}
