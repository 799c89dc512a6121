//! Made-up chemistry: catalysts, plates of mixtures, blends and reaction tables.

use ga::SpaceSpec;
use rand::Rng;
use rand_distr::{Exp1, StandardNormal};

use crate::problem::{Problem, Random, Response, labels, mixture, numbers, space};

pub fn all() -> Vec<Problem> {
    vec![
        Problem::new("volcano9", 12, 144, 1.0, |rng| volcano(rng, &[6], 1, &[(7, 4)])),
        Problem::new("volcano16", 24, 240, 1.0, |rng| volcano(rng, &[10], 2, &[(13, 5)])),
        Problem::new("volcano36", 40, 360, 1.0, |rng| {
            volcano(rng, &[6, 3], 4, &[(18, 4), (12, 2)])
        }),
        Problem::new("plate6", 10, 120, 0.0, |rng| plate(rng, 6, 4, 0.1)),
        Problem::new("blend4", 4, 60, 0.03, |rng| blend(rng, 4, 1.0)),
        Problem::new("clash7", 6, 90, 0.03, |rng| blend(rng, 7, -3.0)),
        Problem::new("funnel5", 10, 150, 0.0, |rng| funnel(rng, 5)),
        Problem::new("reaction5", 8, 120, 0.0, |rng| reaction(rng, &[10, 5, 4], 2)),
        Problem::new("volcano24", 96, 480, 3.0, |rng| volcano(rng, &[8], 3, &[(20, 3)])).held_out(),
        Problem::new("volcano6", 4, 80, 2.0, |rng| volcano(rng, &[], 1, &[(5, 5)])).held_out(),
        Problem::new("plate8", 16, 160, 0.0, |rng| plate(rng, 8, 3, 0.1)).held_out(),
        Problem::new("blend8", 12, 120, 0.1, |rng| blend(rng, 8, 1.0)).held_out(),
        Problem::new("reaction4", 5, 100, 2.0, |rng| reaction(rng, &[14, 4, 6, 3], 0)).held_out(),
    ]
}

fn normals(rng: &mut Random, count: usize, sd: f64) -> Vec<f64> {
    (0..count).map(|_| sd * rng.sample::<f64, _>(StandardNormal)).collect()
}

fn shares(rng: &mut Random, count: usize) -> Vec<f64> {
    let weights: Vec<f64> = (0..count).map(|_| rng.sample(Exp1)).collect();
    weights.iter().map(|weight| weight / weights.iter().sum::<f64>()).collect()
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum::<f64>().sqrt()
}

fn percent(logit: f64) -> f64 {
    100.0 / (1.0 + (-logit).exp())
}

/// A repeatable number from −1 to 1 for each row, which stands for the error in a measured table.
fn scatter(row: &[f64]) -> f64 {
    (row.iter().zip(1..).map(|(x, i)| x * f64::from(i * i + 7).sqrt()).sum::<f64>() * 1e4).sin()
}

/// Sabatier's principle: activity peaks at certain binding energies, which components and labels
/// shift. Some pairs of components help or harm each other, and each condition has an optimum.
fn volcano(
    rng: &mut Random,
    sizes: &[usize],
    knobs: usize,
    mixtures: &[(usize, usize)],
) -> (SpaceSpec, Response) {
    let weights: Vec<f64> = mixtures
        .iter()
        .zip([1.0, 0.4])
        .flat_map(|(&(size, _), weight)| vec![weight; size])
        .collect();
    let parts = weights.len();
    let mut property = || -> Vec<f64> {
        normals(rng, parts, 1.0).iter().zip(&weights).map(|(z, w)| z * w).collect()
    };
    let properties = [property(), property(), property()];
    let shifts: Vec<Vec<f64>> = sizes.iter().map(|size| normals(rng, 3 * size, 0.3)).collect();
    let pairs: Vec<_> = (0..parts * parts / 10)
        .map(|_| {
            (rng.random_range(0..parts), rng.random_range(0..parts), 0.4 + normals(rng, 1, 1.5)[0])
        })
        .filter(|pair| pair.0 != pair.1)
        .collect();
    let peak = normals(rng, 2, 0.4);
    let optima: Vec<_> =
        (0..knobs).map(|_| (rng.random_range(0.2..0.8), rng.random_range(0.35..1.0))).collect();
    let response = move |row: &[f64]| {
        let (conditions, x) = row[shifts.len()..].split_at(knobs);
        let shift = |k: usize| {
            shifts.iter().zip(row).map(|(shift, &label)| shift[3 * label as usize + k]).sum::<f64>()
        };
        let [first, second, activity] = [0, 1, 2].map(|k| dot(x, &properties[k]) + shift(k));
        let synergy: f64 = pairs
            .iter()
            .map(|&(a, b, gain)| gain * (x[a] * weights[a] * x[b] * weights[b]).sqrt())
            .sum();
        let off: f64 = conditions
            .iter()
            .zip(&optima)
            .map(|(x, (at, width))| ((x - at - 0.1 * first) / width).powi(2))
            .sum();
        percent(activity + synergy - 1.2 * distance(&[first, second], &peak) - off - 1.5)
    };
    let mixtures = mixtures
        .iter()
        .zip(["metal", "promoter"])
        .map(|(&(size, most), name)| mixture(name, size, most, Some(0.04), Some(0.01)));
    (space([labels(sizes), numbers(knobs, None)].concat(), mixtures.collect()), Box::new(response))
}

/// A printed plate: each element's effect saturates, two compositions stand out, and a few spots are bad.
fn plate(rng: &mut Random, size: usize, most: usize, step: f64) -> (SpaceSpec, Response) {
    let (effects, rates) = (normals(rng, size, 0.6), normals(rng, size, 1.0));
    let phases = [shares(rng, size), shares(rng, size)]
        .map(|at| at.iter().map(|x| 2.5 * x * x).collect::<Vec<_>>());
    let response = move |x: &[f64]| {
        let own: f64 = (0..size).map(|i| effects[i] * (x[i] * 3.0 * rates[i].exp()).tanh()).sum();
        let phase: f64 = phases.iter().map(|at| (-8.0 * distance(x, at).powi(2)).exp()).sum();
        own + phase + 0.1 * scatter(x) - 1.5 * scatter(&x[1..]).max(0.0).powi(200)
    };
    (space(Vec::new(), vec![mixture("element", size, most, None, Some(step))]), Box::new(response))
}

/// Scheffé's special cubic model of a blend; `synergy` is the mean effect of a pair.
fn blend(rng: &mut Random, size: usize, synergy: f64) -> (SpaceSpec, Response) {
    let (single, double, triple) =
        (normals(rng, size, 0.5), normals(rng, size * size, 3.0), normals(rng, size, 12.0));
    let response = move |x: &[f64]| {
        let pairs: f64 = (0..size)
            .map(|i| (0..i).map(|j| (synergy + double[i * size + j]) * x[i] * x[j]).sum::<f64>())
            .sum();
        let triples: f64 =
            (0..size).map(|i| triple[i] * x[i] * x[(i + 1) % size] * x[(i + 2) % size]).sum();
        dot(x, &single) + pairs + triples
    };
    (space(Vec::new(), vec![mixture("part", size, size, None, None)]), Box::new(response))
}

/// A broad rise toward one composition, with a narrow peak near its top and ripples around that.
fn funnel(rng: &mut Random, size: usize) -> (SpaceSpec, Response) {
    let top: Vec<f64> =
        shares(rng, size).iter().map(|share| 0.7 * share + 0.3 / size as f64).collect();
    let peak: Vec<f64> =
        top.iter().zip(normals(rng, 3, 0.03)).map(|(top, shift)| top + shift).collect();
    let response = move |x: &[f64]| {
        let r = 60.0 * distance(x, &peak) + 1e-9;
        0.4 * r.sin() / r - distance(&x[..size - 1], &top)
    };
    (space(Vec::new(), vec![mixture("part", size, size, None, None)]), Box::new(response))
}

/// A full table of yields: main effects, of which the first label's are largest, and interactions of pairs.
fn reaction(rng: &mut Random, sizes: &[usize], knobs: usize) -> (SpaceSpec, Response) {
    let (count, factors) = (sizes.len(), sizes.len() + knobs);
    let main: Vec<Vec<f64>> =
        (0..factors).map(|factor| normals(rng, 16, if factor == 0 { 1.5 } else { 0.5 })).collect();
    let pairs = normals(rng, factors * factors * 256, 0.35);
    let response = move |row: &[f64]| {
        let level = |factor: usize| (row[factor] * if factor < count { 1.0 } else { 2.0 }) as usize;
        let pair = |a: usize, b: usize| pairs[(a * factors + b) * 256 + 16 * level(a) + level(b)];
        let effects: f64 = (0..factors)
            .map(|a| main[a][level(a)] + (0..a.min(2)).map(|b| pair(a, b)).sum::<f64>())
            .sum();
        percent(effects + 0.3 * scatter(row) - 3.0)
    };
    (space([labels(sizes), numbers(knobs, Some(0.5))].concat(), Vec::new()), Box::new(response))
}
