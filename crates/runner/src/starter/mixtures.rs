//! Finding the columns whose amounts add up to a total.

use std::ops::Range;

use rand::{Rng, SeedableRng};

use super::survey::Column;
use control::statistics::ends;
use diagnostic::wording::rounded;

/// Runs of columns are tried on this many rows.
const SAMPLE: usize = 200;

#[derive(Default)]
pub(super) struct Mixture {
    pub components: Vec<Column>,
    pub total: (f64, f64),
    /// The titles of the columns that name the components and give their amounts, if any do.
    pub slots: Vec<String>,
    pub amounts: Vec<String>,
}

impl Mixture {
    /// A mixture with the totals that these components had. One or two rows that miss the
    /// `usual` total are slips, and rows with no component are blank runs.
    pub fn of(components: Vec<Column>, usual: Option<f64>) -> Self {
        let mixture = Self { components, ..Self::default() };
        let sums: Vec<f64> = mixture.sums().collect();
        let holds =
            |&total: &f64| sums.iter().filter(|&&it| it > 0.0 && !is_near(it, total)).count() < 3;
        let exact = |sum: f64| format!("{sum:.11e}").parse().unwrap_or(sum);
        let (least, most) = usual
            .or_else(|| common_total(&sums))
            .filter(holds)
            .map_or(ends(sums.iter().copied()), |it| (it, it));
        Self { total: (exact(least), exact(most)), ..mixture }
    }

    /// What each row's amounts add up to.
    pub fn sums(&self) -> impl Iterator<Item = f64> {
        let rows = 0..self.components[0].numbers().len();
        rows.map(|row| self.components.iter().map(|column| column.amount(row)).sum())
    }

    /// The fewest and the most components that a row has.
    pub fn present(&self) -> (usize, usize) {
        let count = |row| self.components.iter().filter(|column| column.amount(row) > 0.0).count();
        let counts = (0..self.components[0].numbers().len()).map(count);
        let counts = counts.filter(|&count| count > 0 || self.total.0 == 0.0);
        (counts.clone().min().unwrap_or(1), counts.max().unwrap_or(1))
    }
}

fn is_amounts(column: &&Column) -> bool {
    column.range().is_some_and(|(min, max)| min >= 0.0 && (min < max || column.blanks > 0))
}

/// Takes out amounts without a fixed total: neighbours whose sum kept under a ceiling, and those
/// whose cells are empty where they are absent.
pub(super) fn take_loose(columns: &mut Vec<Column>) -> Vec<Mixture> {
    let mut groups = Vec::new();
    while let Some(members) = capped_run(&columns.iter().filter(is_amounts).collect::<Vec<_>>()) {
        groups.push(columns.extract_if(.., |it| members.contains(&it.index)).collect());
    }
    groups.push(columns.extract_if(.., |it| it.blanks > 0 && is_amounts(&&*it)).collect());
    groups
        .into_iter()
        .filter(|it: &Vec<_>| !it.is_empty())
        .map(|it| Mixture::of(it, None))
        .collect()
}

/// If the columns varied on their own, a share p of their shuffled sums would pass the largest real
/// one, and n real rows would all stay under it with the chance (1 − p)ⁿ.
fn capped_run(columns: &[&Column]) -> Option<Vec<usize>> {
    let rows = columns.first()?.numbers().len();
    let sample: Vec<usize> = (0..rows).step_by(rows.div_ceil(SAMPLE)).collect();
    let rng = &mut rand_chacha::ChaCha8Rng::seed_from_u64(0);
    let shuffle = |column: &&Column| {
        (0..2 * SAMPLE).map(|_| column.amount(rng.random_range(0..rows))).collect()
    };
    let shuffled: Vec<Vec<f64>> = columns.iter().map(shuffle).collect();
    // A chance of one in fifty, shared among all the runs that are tried.
    let mut best = (None, (25.0 * columns.len().pow(2) as f64).ln());
    for start in 0..columns.len() {
        let (mut real, mut free) = (vec![0.0; sample.len()], vec![1e-9; 2 * SAMPLE]);
        for end in start..columns.len() {
            real.iter_mut().zip(&sample).for_each(|(sum, &row)| *sum += columns[end].amount(row));
            free.iter_mut().zip(&shuffled[end]).for_each(|(sum, amount)| *sum += amount);
            let ceiling = real.iter().copied().fold(0.0, f64::max) * 1.000_001 + 2e-9;
            let share =
                free.iter().filter(|&&sum| sum > ceiling).count() as f64 / free.len() as f64;
            let surprise = -(sample.len() as f64) * (1.0 - share).ln();
            if end > start && surprise > best.1 {
                best = (Some(start..=end), surprise);
            }
        }
    }
    Some(columns[best.0?].iter().map(|column| column.index).collect())
}

/// Takes out each set of columns that has the same sum in nearly all rows.
pub(super) fn take_fixed(columns: &mut Vec<Column>) -> Vec<Mixture> {
    let mut mixtures = Vec::new();
    loop {
        let amounts: Vec<&Column> = columns.iter().filter(is_amounts).collect();
        let Some((run, total)) = best_run(&amounts) else {
            return mixtures;
        };
        let members = with_strays(&amounts, run, total);
        let components = columns.extract_if(.., |it| members.contains(&it.index)).collect();
        mixtures.push(Mixture::of(components, Some(total)));
    }
}

fn is_exact(sum: f64, total: f64) -> bool {
    (sum - total).abs() <= 1e-6 * total
}

/// Shares and percentages are often rounded, as in 0.33 three times.
fn is_near(sum: f64, total: f64) -> bool {
    is_exact(sum, total) || (is_whole(total) && (sum - total).abs() <= 0.0201 * total)
}

fn is_whole(total: f64) -> bool {
    total == 1.0 || total == 100.0
}

/// The neighbouring columns that best add up to one total.
fn best_run(columns: &[&Column]) -> Option<(Range<usize>, f64)> {
    let rows = columns.first()?.numbers().len();
    let sample: Vec<usize> = (0..rows).step_by(rows.div_ceil(SAMPLE)).collect();
    let mut best: Option<((u64, usize), Range<usize>, f64)> = None;
    for start in 0..columns.len() {
        let mut sums = vec![0.0; sample.len()];
        for end in start..columns.len() {
            sums.iter_mut().zip(&sample).for_each(|(sum, &row)| *sum += columns[end].amount(row));
            let Some(total) = common_total(&sums) else {
                continue;
            };
            // A column that is nearly always the same makes a constant sum with any that is nearly
            // always 0.
            let is_alone = |column: &&Column| {
                4 * sample.iter().filter(|&&row| is_near(column.amount(row), total)).count()
                    > 3 * sample.len()
            };
            if end == start || columns[start..=end].iter().any(is_alone) {
                continue;
            }
            // Rounded shares miss their total either way; a column too many makes them miss by
            // more.
            let miss: f64 = sums.iter().map(|sum| ((sum - total).abs() / total).min(0.03)).sum();
            let rank = ((miss * 1e6) as u64, end - start);
            if best.as_ref().is_none_or(|(known, ..)| rank < *known) {
                best = Some((rank, start..end + 1, total));
            }
        }
    }
    best.map(|(_, run, total)| (run, total))
}

/// The total that nine in ten of the sums are, apart from some blank runs with no component.
/// An odd one could be chance, and needs more rows.
fn common_total(sums: &[f64]) -> Option<f64> {
    let holds = |&total: &f64| {
        let mut misses = sums.iter().filter(|&&sum| sum > 0.0 && !is_near(sum, total));
        total > 0.0
            && misses.nth(sums.len() / 10).is_none()
            && sums.len() >= if is_whole(total) { 3 } else { 6 }
            && sums.iter().filter(|&&sum| sum == 0.0).nth(sums.len() / 4).is_none()
    };
    let total = [1.0, 100.0, sums[0], sums[sums.len() / 2]].into_iter().find(holds)?;
    rounded(total).parse().ok()
}

/// The run's columns, by their place in the sheet, and rare ones that the sample missed.
fn with_strays(columns: &[&Column], run: Range<usize>, total: f64) -> Vec<usize> {
    let rows = 0..columns[0].numbers().len();
    let mut sums: Vec<f64> =
        rows.map(|row| columns[run.clone()].iter().map(|it| it.amount(row)).sum()).collect();
    let mut members: Vec<usize> = run.clone().collect();
    for at in (run.end..columns.len()).chain((0..run.start).rev()) {
        let more: Vec<f64> =
            sums.iter().enumerate().map(|(row, sum)| sum + columns[at].amount(row)).collect();
        let exact = |sums: &[f64]| sums.iter().filter(|&&sum| is_exact(sum, total)).count();
        let is_neighbour = members.iter().any(|member| member.abs_diff(at) == 1);
        let fills_gaps = sums.iter().zip(&more).all(|(sum, more)| sum == more || *more <= total);
        if exact(&more) > exact(&sums) || (is_neighbour && fills_gaps) {
            members.push(at);
            sums = more;
        }
    }
    members.into_iter().map(|at| columns[at].index).collect()
}
