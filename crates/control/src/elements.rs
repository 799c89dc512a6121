//! Which names are alike, where they are elements or simple formulas.
//!
//! Two elements are alike by exp(−d²/2), for their distance d in group, period, electronegativity
//! and melting point. A formula is the mean of its elements, without the oxygen of an oxide.

use nalgebra::{DMatrix, Vector4};

/// A line for each period. Each element has its group, Pauling's electronegativity, and its melting
/// point in hundreds of kelvin. The lanthanides and actinides count as group 3.
const TABLE: &str = "\
H 1 2.2 0
Li 1 1.0 5,Be 2 1.6 16,B 13 2.0 23,C 14 2.6 38,N 15 3.0 1,O 16 3.4 1,F 17 4.0 1
Na 1 0.9 4,Mg 2 1.3 9,Al 13 1.6 9,Si 14 1.9 17,P 15 2.2 3,S 16 2.6 4,Cl 17 3.2 2
K 1 0.8 3,Ca 2 1.0 11,Sc 3 1.4 18,Ti 4 1.5 19,V 5 1.6 22,Cr 6 1.7 22,Mn 7 1.6 15,Fe 8 1.8 18,\
Co 9 1.9 18,Ni 10 1.9 17,Cu 11 1.9 14,Zn 12 1.7 7,Ga 13 1.8 3,Ge 14 2.0 12,As 15 2.2 11,\
Se 16 2.6 5,Br 17 3.0 3
Rb 1 0.8 3,Sr 2 1.0 11,Y 3 1.2 18,Zr 4 1.3 21,Nb 5 1.6 28,Mo 6 2.2 29,Tc 7 1.9 24,Ru 8 2.2 26,\
Rh 9 2.3 22,Pd 10 2.2 18,Ag 11 1.9 12,Cd 12 1.7 6,In 13 1.8 4,Sn 14 2.0 5,Sb 15 2.1 9,Te 16 2.1 7,\
I 17 2.7 4
Cs 1 0.8 3,Ba 2 0.9 10,La 3 1.1 12,Ce 3 1.1 11,Pr 3 1.1 12,Nd 3 1.1 13,Sm 3 1.2 13,Eu 3 1.2 11,\
Gd 3 1.2 16,Tb 3 1.2 16,Dy 3 1.2 17,Ho 3 1.2 17,Er 3 1.2 18,Tm 3 1.3 18,Yb 3 1.1 11,Lu 3 1.3 19,\
Hf 4 1.3 25,Ta 5 1.5 33,W 6 2.4 37,Re 7 1.9 35,Os 8 2.2 33,Ir 9 2.2 27,Pt 10 2.3 20,Au 11 2.5 13,\
Hg 12 2.0 2,Tl 13 1.6 6,Pb 14 1.9 6,Bi 15 2.0 5
Th 3 1.3 20,U 3 1.4 14";
/// The differences in those four that each make a distance of 1.
const UNITS: [f64; 4] = [2.5, 2.0, 0.5, 12.0];
/// The most axes, and the fewest and most names that get any.
const AXES: usize = 8;
const NAMES: std::ops::RangeInclusive<usize> = 4..=300;

fn element(symbol: &str) -> Option<Vector4<f64>> {
    TABLE.lines().zip(1..).find_map(|(line, period)| {
        let entry =
            line.split(',').find_map(|entry| entry.strip_prefix(symbol)?.strip_prefix(' '))?;
        let mut numbers = entry.split(' ').filter_map(|it| it.parse().ok());
        Some(
            Vector4::new(numbers.next()?, f64::from(period), numbers.next()?, numbers.next()?)
                .component_div(&Vector4::from(UNITS)),
        )
    })
}

/// The elements of a formula with their shares.
fn formula(name: &str) -> Option<Vec<(Vector4<f64>, f64)>> {
    let mut starts =
        Vec::from_iter(name.match_indices(|it: char| it.is_ascii_uppercase()).map(|(at, _)| at));
    starts.first().filter(|&&first| first == 0 && name.len() < 20)?;
    starts.push(name.len());
    let mut atoms = Vec::new();
    for part in starts.windows(2).map(|ends| &name[ends[0]..ends[1]]) {
        let (symbol, count) =
            part.split_at(part.find(|it: char| !it.is_ascii_alphabetic()).unwrap_or(part.len()));
        let count = if count.is_empty() {
            1.0
        } else {
            count.parse().ok().filter(|&it: &f64| it > 0.0 && it < 100.0)?
        };
        atoms.extend(Some((element(symbol)?, count)).filter(|_| symbol != "O" || name == part));
    }
    let total: f64 = atoms.iter().map(|it| it.1).sum();
    Some(atoms.into_iter().map(|(place, count)| (place, count / total)).collect())
}

/// Axes with a value for each name, whose products add up to about the names' likeness. None unless
/// most names are formulas; the others get 0.
pub(crate) fn likeness(names: &[&str]) -> Vec<Vec<f64>> {
    let formulas = Vec::from_iter(
        names.iter().take(*NAMES.end()).map(|name| formula(name).unwrap_or_default()),
    );
    if !NAMES.contains(&names.len())
        || 2 * formulas.iter().filter(|it| !it.is_empty()).count() <= names.len()
    {
        return Vec::new();
    }
    let alike = DMatrix::from_fn(names.len(), names.len(), |i, j| {
        let pairs = formulas[i].iter().flat_map(|a| formulas[j].iter().map(move |b| (a, b)));
        pairs.map(|(a, b)| a.1 * b.1 * (-0.5 * (a.0 - b.0).norm_squared()).exp()).sum::<f64>()
    });
    // Cholesky's factor, each time from the name that explains most of what is left.
    let (mut left, mut axes) = (alike, Vec::new());
    for _ in 0..AXES.min(names.len() / 2) {
        let worth = |&at: &usize| left.column(at).norm_squared() / (left[(at, at)] + 0.01);
        let pivot =
            (0..names.len()).max_by(|a, b| worth(a).total_cmp(&worth(b))).unwrap_or_default();
        let axis = left.column(pivot) / (left[(pivot, pivot)].max(0.0) + 0.01).sqrt();
        left.ger(-1.0, &axis, &axis, 1.0);
        axes.push(axis.as_slice().to_vec());
    }
    axes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_in_the_table_are_alike_and_words_are_not_elements() {
        let axes = likeness(&["K", "Rb", "Pt", "Ir", "CeO2", "La2O3", "carbon"]);
        let alike = |a: usize, b: usize| axes.iter().map(|axis| axis[a] * axis[b]).sum::<f64>();
        assert!([(0, 1), (2, 3), (4, 5)].iter().all(|&(a, b)| alike(a, b) > 0.7));
        assert!(alike(0, 2).abs() < 0.05 && alike(6, 6) == 0.0);
        assert!(
            likeness(&["A", "B", "C", "D", "E"]).is_empty()
                && likeness(&["THF", "DMF", "MeCN", "Water"]).is_empty()
        );
    }
}
