//! The gains that would be an improvement, as disjoint boxes.
//!
//! For independent goals, the expected gain in hypervolume is a sum over these boxes of
//! Πⱼ (ψⱼ(lowⱼ) − ψⱼ(highⱼ)), where ψⱼ(t) = E[max(gainⱼ − t, 0)]. With one goal there is one box,
//! from the best gain up, and the sum is the ordinary expected improvement.

/// Past this many boxes, the smallest are forgotten.
const MOST_BOXES: usize = 400;

#[derive(Clone)]
pub(crate) struct Frontier {
    /// For each goal, the gains at which some box ends; the first is +∞.
    edges: Vec<Vec<f64>>,
    /// For each box and goal, its low and high end as indices into `edges`.
    boxes: Vec<Vec<(usize, usize)>>,
}

impl Frontier {
    /// Everything above `reference` is an improvement.
    pub fn new(reference: &[f64]) -> Self {
        let edges = reference.iter().map(|&gain| vec![f64::INFINITY, gain]).collect();
        Self { edges, boxes: vec![vec![(1, 0); reference.len()]] }
    }

    /// Takes out all that `gains` beats.
    pub fn reach(&mut self, gains: &[f64]) {
        let edges = &mut self.edges;
        let is_cut =
            |sides: &Vec<(usize, usize)>| (0..gains.len()).all(|j| edges[j][sides[j].0] < gains[j]);
        let cut: Vec<_>;
        (cut, self.boxes) = std::mem::take(&mut self.boxes).into_iter().partition(is_cut);
        if cut.is_empty() {
            return;
        }
        edges.iter_mut().zip(gains).for_each(|(edges, &gain)| edges.push(gain));
        for mut rest in cut {
            for (j, edges) in edges.iter().enumerate() {
                if gains[j] < edges[rest[j].1] {
                    let mut above = rest.clone();
                    (above[j].0, rest[j].1) = (edges.len() - 1, edges.len() - 1);
                    self.boxes.push(above);
                }
            }
        }
        self.tidy();
    }

    /// Forgets the smallest boxes if there are too many, and the edges that no box has.
    fn tidy(&mut self) {
        if self.boxes.len() > MOST_BOXES {
            // Gains are in standard deviations, and an open end counts as one.
            let volume = |sides: &Vec<(usize, usize)>| -> f64 {
                sides
                    .iter()
                    .zip(&self.edges)
                    .map(|(&(low, high), edges)| (edges[high] - edges[low]).min(1.0))
                    .product()
            };
            self.boxes.sort_by_cached_key(|sides| std::cmp::Reverse(volume(sides).to_bits()));
            self.boxes.truncate(MOST_BOXES);
        }
        for (j, edges) in self.edges.iter_mut().enumerate() {
            let old = std::mem::replace(edges, vec![f64::INFINITY]);
            let mut moved_to = vec![0; old.len()];
            for (low, high) in self.boxes.iter_mut().map(|sides| &mut sides[j]) {
                for end in [low, high].into_iter().filter(|end| **end > 0) {
                    if moved_to[*end] == 0 {
                        moved_to[*end] = edges.len();
                        edges.push(old[*end]);
                    }
                    *end = moved_to[*end];
                }
            }
        }
    }

    /// The log of the expected gain in hypervolume, given ln ψ for a goal and a gain.
    pub fn log_improvement(&self, log_excess: impl Fn(usize, f64) -> f64) -> f64 {
        if let [edges] = self.edges.as_slice() {
            return log_excess(0, edges[1]);
        }
        // ψ at each edge, relative to its largest value so that it cannot all underflow.
        let mut log_scale = 0.0;
        let mut relative = |(j, edges): (usize, &Vec<f64>)| -> Vec<f64> {
            let mut values = vec![f64::NEG_INFINITY];
            values.extend(edges[1..].iter().map(|&edge| log_excess(j, edge)));
            let largest = values.iter().copied().fold(f64::MIN, f64::max);
            log_scale += largest;
            values.iter_mut().for_each(|value| *value = (*value - largest).exp());
            values
        };
        let excess: Vec<Vec<f64>> = self.edges.iter().enumerate().map(&mut relative).collect();
        let volume = |sides: &Vec<(usize, usize)>| -> f64 {
            sides
                .iter()
                .zip(&excess)
                .map(|(&(low, high), excess)| excess[low] - excess[high])
                .product()
        };
        log_scale + self.boxes.iter().map(volume).sum::<f64>().max(f64::MIN_POSITIVE).ln()
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    #[test]
    fn a_sure_gain_adds_the_cells_that_counting_finds() {
        let mut rng = rand_chacha::ChaCha8Rng::seed_from_u64(0);
        for goals in 1..=3 {
            let mut frontier = Frontier::new(&vec![0.0; goals]);
            let mut beaten = vec![false; 12_usize.pow(goals as u32)];
            for _ in 0..40 {
                let point: Vec<usize> = (0..goals).map(|_| rng.random_range(1..=12)).collect();
                let below =
                    |cell: usize| (0..goals).all(|j| cell / 12_usize.pow(j as u32) % 12 < point[j]);
                let added = (0..beaten.len())
                    .filter(|&cell| below(cell) && !std::mem::replace(&mut beaten[cell], true))
                    .count();
                let gains: Vec<f64> = point.iter().map(|&gain| gain as f64).collect();
                let expected =
                    frontier.log_improvement(|j, edge| (gains[j] - edge).max(0.0).ln()).exp();
                assert!((expected - added as f64).abs() < 1e-9, "{expected} for {added}");
                frontier.reach(&gains);
            }
        }
    }
}
