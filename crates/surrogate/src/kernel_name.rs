//! Kernels by name, ours or GPML's, and the hyperparameters that a search starts from.

use std::fmt;
use std::str::FromStr;

use gp_core::Hyper::{Fixed, Free};
use gp_core::Profile::{Matern12, Matern32, Matern52, Piecewise, SquaredExponential};
use gp_core::{Dot, Kernel, Periodic, Profile, Radial, Scales};
use nalgebra::DMatrix;

use crate::Layout;
use crate::view::View;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Constant,
    Noise,
    Linear,
    LinearOne,
    LinearArd,
    Polynomial(u8),
    Iso(Profile),
    Ard(Profile),
    UnitSe,
    Periodic,
    /// A sum of smooth functions of single inputs, and of what the inputs have in common.
    Additive,
}

/// Our name, GPML's, and the kernel.
const TABLE: [(&str, &str, Form); 25] = [
    ("const", "covConst", Form::Constant),
    ("noise", "covNoise", Form::Noise),
    ("lin", "covLIN", Form::Linear),
    ("lin-one", "covLINone", Form::LinearOne),
    ("lin-ard", "covLINard", Form::LinearArd),
    ("poly1", "covPoly,1", Form::Polynomial(1)),
    ("poly2", "covPoly,2", Form::Polynomial(2)),
    ("poly3", "covPoly,3", Form::Polynomial(3)),
    ("poly4", "covPoly,4", Form::Polynomial(4)),
    ("poly5", "covPoly,5", Form::Polynomial(5)),
    ("se-iso", "covSEiso", Form::Iso(SquaredExponential)),
    ("se-ard", "covSEard", Form::Ard(SquaredExponential)),
    ("se-unit", "covSEisoU", Form::UnitSe),
    ("matern1-iso", "covMaterniso,1", Form::Iso(Matern12)),
    ("matern3-iso", "covMaterniso,3", Form::Iso(Matern32)),
    ("matern5-iso", "covMaterniso,5", Form::Iso(Matern52)),
    ("pp0", "covPPiso,0", Form::Iso(Piecewise(0))),
    ("pp1", "covPPiso,1", Form::Iso(Piecewise(1))),
    ("pp2", "covPPiso,2", Form::Iso(Piecewise(2))),
    ("pp3", "covPPiso,3", Form::Iso(Piecewise(3))),
    ("matern1-ard", "covMaternard,1", Form::Ard(Matern12)),
    ("matern3-ard", "covMaternard,3", Form::Ard(Matern32)),
    ("matern5-ard", "covMaternard,5", Form::Ard(Matern52)),
    ("periodic", "covPeriodic", Form::Periodic),
    ("additive", "additive", Form::Additive),
];

/// A kernel of the table, or a sum of products of them: `"matern5-ard + lin * periodic"`.
#[derive(Clone, Debug, PartialEq)]
pub struct KernelName(Vec<Vec<usize>>);

/// How far apart the rows of the data lie.
pub(crate) struct Spread<'a> {
    /// Each column's group.
    groups: &'a [usize],
    /// A typical length scale: 1.5 times the root mean square distance between two rows.
    distance: f64,
    /// By group, the length scale to start from.
    lengths: Vec<f64>,
    /// The number of columns, those of the additive kernel included.
    seen_columns: usize,
    /// Their summed variance.
    seen_variance: f64,
    /// The variance to start from, for a kernel with a length for each group.
    local_variance: f64,
    /// The same for the additive kernel.
    additive_variance: f64,
}

impl<'a> Spread<'a> {
    /// `x` is as `view` sees it. The layout's prior holds for a kernel with an additive term.
    pub fn of(x: &DMatrix<f64>, view: &View, layout: &'a Layout, is_additive: bool) -> Self {
        let (groups, prior) = (layout.groups(), &layout.prior);
        let variance =
            |sum: f64| Some(sum / x.nrows() as f64).filter(|&it| it > 1e-12).unwrap_or(0.5);
        let own = (0..groups.len())
            .map(|column| x.column(column).norm_squared() / view.weight(column).powi(2));
        let typical = (2.0 * variance(own.sum())).sqrt();
        let length = |group| {
            Some(layout.expectation(group))
                .filter(|_| is_additive)
                .map_or(1.5, |(length, weight)| length * weight)
        };
        Self {
            groups,
            distance: 1.5 * typical,
            lengths: (0..=groups[groups.len() - 1]).map(|group| typical * length(group)).collect(),
            seen_columns: x.ncols(),
            seen_variance: variance(x.norm_squared()),
            local_variance: if is_additive { prior.local_variance } else { 1.0 },
            additive_variance: prior.additive_variance,
        }
    }
}

impl KernelName {
    /// Every kernel of the table.
    pub fn all() -> Vec<Self> {
        (0..TABLE.len()).map(|row| Self(vec![vec![row]])).collect()
    }

    /// The names of the kernels that GENACAT offers.
    pub(crate) fn genacat() -> [&'static str; 20] {
        std::array::from_fn(|row| TABLE[row].0)
    }

    pub(crate) fn is_additive(&self) -> bool {
        self.0.iter().flatten().any(|&row| TABLE[row].2 == Form::Additive)
    }

    /// The kernel, with hyperparameters that suit standardised results on inputs of this spread.
    pub(crate) fn start(&self, spread: &Spread) -> Kernel {
        let inputs = spread.groups.len();
        let factor = |form: Form| match form != Form::Additive && spread.seen_columns > inputs {
            true => form.start(spread).on(0..inputs),
            false => form.start(spread),
        };
        let product =
            |rows: &Vec<usize>| rows.iter().map(|&row| factor(TABLE[row].2)).reduce(|a, b| a * b);
        self.0.iter().filter_map(product).reduce(|a, b| a + b).expect("a name has a term")
    }
}

impl Form {
    fn start(self, spread: &Spread) -> Kernel {
        let &Spread { groups, distance, ref lengths, .. } = spread;
        let each = Scales::per_group(lengths.clone(), groups.to_vec());
        let dot = |degree, scales, offset, variance| {
            Kernel::Dot(Dot { degree, scales, offset, variance })
        };
        let square = distance * distance;
        match self {
            Self::Constant => Kernel::Constant(1.0),
            Self::Noise => Kernel::White(1.0),
            Self::Linear => Kernel::linear(),
            Self::LinearOne => dot(1, Scales::none(), Fixed(1.0), Free(1.0 / square)),
            Self::Additive => dot(
                1,
                Scales::none(),
                Fixed(0.0),
                Free(spread.additive_variance / spread.seen_variance),
            ),
            Self::LinearArd => dot(1, each, Fixed(0.0), Fixed(1.0)),
            Self::Polynomial(degree) => dot(
                degree,
                Scales::none(),
                Free(square),
                Free((1.5 * square).powi(-i32::from(degree))),
            ),
            // Its support ends at one length scale, and it falls the faster the more inputs there
            // are.
            Self::Iso(profile @ Piecewise(_)) => Kernel::radial(
                profile,
                Scales::shared(distance * (3.0 + groups.len() as f64 / 2.0)),
            ),
            Self::Iso(profile) => Kernel::radial(profile, Scales::shared(distance)),
            Self::Ard(profile) => Kernel::Radial(Radial {
                profile,
                scales: each,
                variance: Free(spread.local_variance),
            }),
            Self::UnitSe => Kernel::Radial(Radial {
                profile: SquaredExponential,
                scales: Scales::shared(distance),
                variance: Fixed(1.0),
            }),
            Self::Periodic => {
                Kernel::Periodic(Periodic { period: 2.0, length: 3.0 * distance, variance: 1.0 })
            }
        }
    }
}

fn letters_and_digits(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase()
}

fn row_of(name: &str) -> Result<usize, String> {
    let plain = letters_and_digits(name);
    let is_meant = |&(ours, gpml, _): &(&str, &str, Form)| {
        [ours, gpml].map(letters_and_digits).contains(&plain)
    };
    TABLE.iter().position(is_meant).ok_or_else(|| {
        let known = TABLE.map(|row| row.0).join(", ");
        format!("there is no kernel `{}`; use one of {known}, or its GPML name", name.trim())
    })
}

impl FromStr for KernelName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        if text.matches(['+', '*']).count() >= 16 {
            return Err("a kernel has at most 16 parts".into());
        }
        let terms = text.split('+').map(|term| term.split('*').map(row_of).collect());
        terms.collect::<Result<_, _>>().map(Self)
    }
}

impl fmt::Display for KernelName {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let product = |rows: &Vec<usize>| {
            rows.iter().map(|&row| TABLE[row].0).collect::<Vec<_>>().join(" * ")
        };
        f.write_str(&self.0.iter().map(product).collect::<Vec<_>>().join(" + "))
    }
}
