//! Branch-free scalar functions that the compiler turns into vector code.

/// eˣ for x ≤ 0, to about 1e-15: 2ᵏ·eʳ with |r| ≤ ½ ln 2 and a Taylor series for eʳ.
#[inline(always)]
pub fn decay(x: f64) -> f64 {
    // Adding 1.5·2⁵² rounds to a whole number and leaves it in the low bits.
    const ROUND: f64 = (3u64 << 51) as f64;
    const LN_2_HIGH: f64 = f64::from_bits(std::f64::consts::LN_2.to_bits() & !0xffff_ffff);
    const LN_2_LOW: f64 = 4.749_325_039_031_672_6e-7;
    // The floor keeps products of these values clear of the slow subnormal numbers.
    let x = if x < -100.0 { -100.0 } else { x };
    let shifted = x * std::f64::consts::LOG2_E + ROUND;
    let k = shifted - ROUND;
    let r = x - k * LN_2_HIGH - k * LN_2_LOW;
    let (r2, r4) = (r * r, (r * r) * (r * r));
    let low = (1.0 + r) + r2 * (1.0 / 2.0 + r * (1.0 / 6.0));
    let middle = (1.0 / 24.0 + r * (1.0 / 120.0)) + r2 * (1.0 / 720.0 + r * (1.0 / 5040.0));
    let high = (1.0 / 40320.0 + r * (1.0 / 362880.0))
        + r2 * (1.0 / 3628800.0 + r * (1.0 / 39916800.0))
        + r4 * (1.0 / 479001600.0);
    (low + r4 * (middle + r4 * high)) * f64::from_bits(shifted.to_bits().wrapping_add(1023) << 52)
}

/// Σ aᵢbᵢ, in eight running sums.
#[inline(always)]
pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<8>(), b.as_chunks::<8>());
    let mut sums = [0.0; 8];
    for (a, b) in a.iter().zip(b) {
        for lane in 0..8 {
            sums[lane] += a[lane] * b[lane];
        }
    }
    sums.iter().sum::<f64>() + a_rest.iter().zip(b_rest).map(|(a, b)| a * b).sum::<f64>()
}

/// Compiles a function once for each instruction set, and chooses among them at run time.
macro_rules! vectorised {
    ($function:item) => {
        #[multiversion::multiversion(targets("x86_64+avx512f+avx512dq", "x86_64+avx2+fma"))]
        $function
    };
}
pub(crate) use vectorised;

#[cfg(test)]
mod tests {
    #[test]
    fn decay_agrees_with_the_standard_exponential() {
        for step in 0..10_000 {
            let x = -0.00997 * f64::from(step);
            assert!((super::decay(x) / x.exp() - 1.0).abs() < 2e-15, "at {x}");
        }
    }
}
