//! Random changes: of amounts within a polyhedron, and of the discrete part.

use rand::Rng;
use rand::seq::IndexedRandom;

use super::Mutation;
use crate::Space;
use crate::space::ledger::Ledger;
use crate::space::mixture::Mixture;

/// Multiscale steps run from this share of the range down over so many powers of ten.
const WIDEST: f64 = 0.5;
const DECADES: f64 = 4.0;

impl Mutation {
    /// Changes amounts of a feasible recipe and keeps it feasible. False if none changed.
    pub(super) fn apply(
        self,
        space: &Space,
        steps: &mut [i64],
        size: f64,
        rng: &mut impl Rng,
    ) -> bool {
        match self {
            Self::Multiscale => {
                // Squaring favours wide steps: the narrow ones are mostly crossover's job.
                let depth = DECADES * rng.random::<f64>().powi(2);
                space.shift_some(steps, WIDEST * (-depth * std::f64::consts::LN_10).exp(), rng)
            }
            Self::Gaussian => space.shift_some(steps, size, rng),
            Self::Uniform => {
                let (free, ledger) = (space.free_columns(steps), &mut Ledger::new(space, steps));
                (0..4).any(|_| {
                    free.choose(rng)
                        .is_some_and(|&column| space.scatter(column, steps, ledger, rng))
                })
            }
        }
    }
}

/// Where a discrete mutation can strike, each as often as it is likely to.
pub struct Sites(Vec<Site>);

#[derive(Clone, Copy)]
enum Site {
    Variable(usize),
    Mixture(usize),
}

impl Sites {
    pub fn new(space: &Space) -> Self {
        let mut sites = Vec::new();
        for (column, limits) in space.limits[..space.variable_count()].iter().enumerate() {
            let weight = if space.grids[column].is_labels() {
                3
            } else {
                usize::from(space.ties.is_pivotal[column])
            };
            sites.extend(std::iter::repeat_n(
                Site::Variable(column),
                if limits.low < limits.high { weight } else { 0 },
            ));
        }
        for (index, mixture) in space.mixtures.iter().enumerate() {
            let optional = space.limits[mixture.columns.clone()]
                .iter()
                .filter(|limits| !limits.required && limits.have_room());
            let changeable = optional.count().min(mixture.count.1 as usize).min(8);
            sites.extend(std::iter::repeat_n(Site::Mixture(index), 3 * changeable));
        }
        Self(sites)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Makes one change, which may break rules, and returns the column that repair should keep.
    pub fn mutate(&self, space: &Space, steps: &mut [i64], rng: &mut impl Rng) -> Option<usize> {
        match *self.0.choose(rng)? {
            Site::Variable(column) => {
                let limits = &space.limits[column];
                let drawn = space.grids[column].draw(limits.low, limits.high - 1, rng);
                steps[column] =
                    drawn + i64::from(drawn >= steps[column] && steps[column] != limits.away);
                Some(column)
            }
            Site::Mixture(index) => {
                let mixture = &space.mixtures[index];
                let column = change_components(space, mixture, steps, rng)?;
                space.balance(mixture, steps, &[column], rng);
                Some(column)
            }
        }
    }
}

/// Swaps, adds or drops a component, and returns the one that joined, or else the one that left.
fn change_components(
    space: &Space,
    mixture: &Mixture,
    steps: &mut [i64],
    rng: &mut impl Rng,
) -> Option<usize> {
    let (sum, count) = mixture.tally(steps);
    let joining = space.absent_component(mixture, steps, &[], rng);
    let optional = |column: usize| steps[column] != 0 && !space.limits[column].required;
    let mut leaving = mixture.pick(optional, rng);
    // A small component is more often the one that does nothing.
    if rng.random() {
        leaving = leaving
            .into_iter()
            .chain(mixture.pick(optional, rng))
            .min_by_key(|&column| steps[column]);
    }
    let lot = rng.random_range(0..6_u32);
    let adds = count < mixture.count.1 && (leaving.is_none() || lot < 2);
    let drops = count > mixture.count.0 && (joining.is_none() || lot == 2);
    let mut fresh_amount = |column: usize| {
        let limits = &space.limits[column];
        let typical = sum.max(mixture.total.1 / 2) as f64 / (count + 1) as f64;
        limits.clamp((2.0 * typical * rng.random::<f64>().powi(2)) as i64)
    };
    match (joining, leaving) {
        (Some(joining), _) if adds => {
            steps[joining] = fresh_amount(joining);
            Some(joining)
        }
        (_, Some(leaving)) if drops => {
            steps[leaving] = 0;
            Some(leaving)
        }
        (Some(joining), Some(leaving)) => {
            let freed = std::mem::take(&mut steps[leaving]);
            steps[joining] = if lot == 3 { fresh_amount(joining) } else { freed };
            Some(joining)
        }
        _ => None,
    }
}
