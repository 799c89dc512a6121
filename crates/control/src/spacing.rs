//! Whether a recipe lies too near any of some others.
//!
//! Two points are no nearer than their shadows on a line, so only neighbours along it are compared.

use nalgebra::{DMatrix, DVector};

/// Items in the order of their shadows on a line.
#[derive(Clone)]
pub struct Shadows<T>(Vec<(f64, T)>);

impl<T> Shadows<T> {
    /// Items, each after its shadow.
    pub fn new(mut items: Vec<(f64, T)>) -> Self {
        items.sort_by(|a, b| a.0.total_cmp(&b.0));
        Self(items)
    }

    /// The items whose shadows are within `reach` of this one.
    pub fn near(&self, shadow: f64, reach: f64) -> impl Iterator<Item = &T> {
        let rest = &self.0[self.0.partition_point(|(other, _)| *other < shadow - reach)..];
        rest.iter().take_while(move |(other, _)| *other <= shadow + reach).map(|(_, item)| item)
    }
}

/// Points in the models' inputs, each with a zone around it.
#[derive(Clone)]
pub(crate) struct Zones {
    radius: f64,
    /// A unit vector, crooked so that points of a grid have different shadows.
    line: DVector<f64>,
    points: Shadows<DVector<f64>>,
}

impl Zones {
    pub fn new(columns: usize, radius: f64) -> Self {
        let line = DVector::from_fn(columns, |column, _| ((column + 1) as f64).powi(2).sin());
        Self { radius, line: line.normalize(), points: Shadows(Vec::new()) }
    }

    /// Adds a zone around each row.
    pub fn add(&mut self, x: &DMatrix<f64>) {
        let points = x.row_iter().map(|row| row.transpose());
        let points = points.map(|point| (point.dot(&self.line), point));
        self.points = Shadows::new(self.points.0.drain(..).chain(points).collect());
    }

    /// Whether each row lies in a zone.
    pub fn hold(&self, x: &DMatrix<f64>) -> Vec<bool> {
        let is_inside = |(row, shadow): (usize, &f64)| {
            self.points.near(*shadow, self.radius).any(|point| {
                let square = |(column, at): (usize, &f64)| (x[(row, column)] - at).powi(2);
                point.iter().enumerate().map(square).sum::<f64>() < self.radius.powi(2)
            })
        };
        (x * &self.line).iter().enumerate().map(is_inside).collect()
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn zones_hold_what_brute_force_finds() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        let [first, second, x] =
            [20, 20, 500].map(|rows| DMatrix::from_fn(rows, 3, |_, _| rng.random::<f64>()));
        let mut zones = Zones::new(3, 0.15);
        zones.add(&first);
        zones.add(&second);
        let points = || first.row_iter().chain(second.row_iter());
        let expected: Vec<bool> =
            x.row_iter().map(|row| points().any(|point| (row - point).norm() < 0.15)).collect();
        assert!(expected.contains(&true) && expected.contains(&false));
        assert_eq!(zones.hold(&x), expected);
    }
}
