//! The Hartmann function on the unit cube in six dimensions, to be minimised:
//! f = −Σᵢ αᵢ exp(−Σⱼ Aᵢⱼ (xⱼ − Pᵢⱼ)²).

pub const INPUTS: usize = 6;

const ALPHA: [f64; 4] = [1.0, 1.2, 3.0, 3.2];
const A: [[f64; INPUTS]; 4] = [
    [10.0, 3.0, 17.0, 3.5, 1.7, 8.0],
    [0.05, 10.0, 17.0, 0.1, 8.0, 14.0],
    [3.0, 3.5, 1.7, 10.0, 17.0, 8.0],
    [17.0, 8.0, 0.05, 10.0, 0.1, 14.0],
];
const P: [[f64; INPUTS]; 4] = [
    [0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886],
    [0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991],
    [0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.6650],
    [0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381],
];

pub fn value(x: &[f64]) -> f64 {
    let well = |i: usize| {
        let distance2: f64 = (0..INPUTS).map(|j| A[i][j] * (x[j] - P[i][j]).powi(2)).sum();
        ALPHA[i] * (-distance2).exp()
    };
    -(0..ALPHA.len()).map(well).sum::<f64>()
}

#[cfg(test)]
mod tests {
    #[test]
    fn has_its_known_minimum() {
        let minimum = [0.20169, 0.150011, 0.476874, 0.275332, 0.311652, 0.6573];
        assert!((super::value(&minimum) + 3.32237).abs() < 1e-5);
    }
}
