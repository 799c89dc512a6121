//! Finding the columns whose amounts add up to a total.

use std::ops::Range;

use super::survey::Column;
use crate::wording::rounded;

/// Runs of columns are tried on this many rows.
const SAMPLE: usize = 200;

pub(super) struct Mixture {
    pub components: Vec<Column>,
    pub total: f64,
}

impl Mixture {
    /// The fewest and the most components that a row has.
    pub fn present(&self) -> (usize, usize) {
        let count = |row| self.components.iter().filter(|column| amount(column, row) > 0.0).count();
        let counts = (0..self.components[0].numbers().len()).map(count).filter(|&count| count > 0);
        (counts.clone().min().unwrap_or(1), counts.max().unwrap_or(1))
    }
}

/// An empty cell is an absent component.
fn amount(column: &Column, row: usize) -> f64 {
    column.numbers()[row].max(0.0)
}

/// Takes out each set of columns that has the same sum in nearly all rows.
pub(super) fn take_mixtures(columns: &mut Vec<Column>) -> Vec<Mixture> {
    let mut mixtures = Vec::new();
    loop {
        let is_amounts = |column: &&Column| {
            column.range().is_some_and(|(min, max)| min >= 0.0 && (min < max || column.blanks > 0))
        };
        let amounts: Vec<&Column> = columns.iter().filter(is_amounts).collect();
        let Some((run, total)) = best_run(&amounts) else {
            return mixtures;
        };
        let members = with_strays(&amounts, run, total);
        mixtures.push(Mixture {
            components: columns.extract_if(.., |it| members.contains(&it.index)).collect(),
            total,
        });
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
            sums.iter_mut().zip(&sample).for_each(|(sum, &row)| *sum += amount(columns[end], row));
            let Some(total) = common_total(&sums) else {
                continue;
            };
            // A column that is nearly always the same makes a constant sum with any that is nearly always 0.
            let is_alone = |column: &&Column| {
                4 * sample.iter().filter(|&&row| is_near(amount(column, row), total)).count()
                    > 3 * sample.len()
            };
            if columns[start..=end].iter().any(is_alone) {
                continue;
            }
            // Rounded shares miss their total either way; a column too many makes them miss by more.
            let miss: f64 = sums.iter().map(|sum| ((sum - total).abs() / total).min(0.03)).sum();
            let rank = ((miss * 1e6) as u64, end - start);
            if best.as_ref().is_none_or(|(known, ..)| rank < *known) {
                best = Some((rank, start..end + 1, total));
            }
        }
    }
    best.map(|(_, run, total)| (run, total))
}

/// The total that nine in ten of the sums are. An odd one could be chance, and needs more rows.
fn common_total(sums: &[f64]) -> Option<f64> {
    let holds = |&total: &f64| {
        let misses = sums.iter().filter(|&&sum| !is_near(sum, total));
        total > 0.0
            && sums.len() >= if is_whole(total) { 3 } else { 6 }
            && misses.into_iter().nth(sums.len() / 10).is_none()
    };
    let total = [1.0, 100.0, sums[0], sums[sums.len() / 2]].into_iter().find(holds)?;
    rounded(total).parse().ok()
}

/// The run's columns, by their place in the sheet, and rare ones that the sample missed.
fn with_strays(columns: &[&Column], run: Range<usize>, total: f64) -> Vec<usize> {
    let rows = 0..columns[0].numbers().len();
    let mut sums: Vec<f64> =
        rows.map(|row| columns[run.clone()].iter().map(|it| amount(it, row)).sum()).collect();
    let mut members: Vec<usize> = run.clone().collect();
    for at in (run.end..columns.len()).chain((0..run.start).rev()) {
        let more: Vec<f64> =
            sums.iter().enumerate().map(|(row, sum)| sum + amount(columns[at], row)).collect();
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
