//! What failed, and what the failures have in common.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use ga::{Column, Kind};
use indexmap::IndexMap;
use maud::{Markup, html};

use super::page::{self, WIDTH};
use super::study::Study;
use crate::analysis::statistics::{mean, percent};
use crate::campaign::{Record, Status};
use diagnostic::wording::{counted, listed, shortened};
use plot::{Axis, Chart, Colour, Series};

/// A program's last words can be long.
const REASON_LENGTH: usize = 200;
const PATTERNS: usize = 3;
/// Many splits are tried, so one counts only with a likelihood ratio statistic above this (z ≈ 4).
const LEAST_EVIDENCE: f64 = 16.0;

pub fn section(study: &Study) -> Markup {
    let with = |status| -> Vec<&Record> { study.campaign.history().with_status(status).collect() };
    let [failed, errors, excluded] = [Status::Failed, Status::Error, Status::Excluded].map(with);
    let share = failed.len() as f64 / study.results.len() as f64;
    html! {
        @if failed.is_empty() {
            p { "No recipe has failed." }
        } @else {
            p {
                strong {
                    (failed.len()) " of " (counted(study.results.len(), "recipe"))
                    " failed (" (percent(share)) ")."
                }
                @for pattern in patterns(study) { " " (pattern) }
            }
            (reasons(study, &failed, |record| &record.failed))
            (page::charts(by_batch(study)))
        }
        @if !errors.is_empty() {
            p {
                (counted(errors.len(), "evaluation")) " ended in an error of the oracle. "
                "That spends no budget, and the model learns nothing from it."
            }
            (reasons(study, &errors, |record| &record.error))
        }
        @if !excluded.is_empty() {
            @let ids = excluded.iter().map(|record| study.label(record.id));
            p { "Excluded, and left out of this page: " (listed(ids)) "." }
        }
    }
}

fn reasons(study: &Study, records: &[&Record], reason: fn(&Record) -> &Option<String>) -> Markup {
    let mut groups: IndexMap<String, Vec<String>> = IndexMap::new();
    for record in records {
        let reason = reason(record).as_deref().filter(|text| !text.is_empty());
        let reason = shortened(reason.unwrap_or("none given"), REASON_LENGTH);
        groups.entry(reason).or_default().push(study.label(record.id));
    }
    groups.sort_by(|_, a, _, b| b.len().cmp(&a.len()));
    let rows =
        (groups.into_iter()).map(|(reason, ids)| [reason, ids.len().to_string(), listed(ids)]);
    page::table(["reason", "count", "ids"], rows)
}

fn by_batch(study: &Study) -> Option<Chart> {
    let mut batches: BTreeMap<usize, Vec<f64>> = BTreeMap::new();
    for result in &study.results {
        let failed = 100.0 * f64::from(result.failed.is_some());
        batches.entry(result.batch).or_default().push(failed);
    }
    let is_worth_it = (2..=100).contains(&batches.len());
    let bars = (batches.into_iter()).map(|(batch, failed)| (batch as f64, mean(failed)));
    let chart =
        Chart::new("Failures by batch", Axis::counting("batch"), Axis::linear("failed (%)"));
    is_worth_it.then(|| chart.sized(WIDTH, 200).with(Series::bars("", bars).coloured(Colour::RED)))
}

/// How many recipes there are, and how many of them failed.
#[derive(Clone, Copy, Default)]
struct Tally {
    all: usize,
    failed: usize,
}

impl Tally {
    fn plus(self, cells: &[(f64, bool)]) -> Self {
        Self {
            all: self.all + cells.len(),
            failed: self.failed + cells.iter().filter(|cell| cell.1).count(),
        }
    }

    fn minus(self, other: Self) -> Self {
        Self { all: self.all - other.all, failed: self.failed - other.failed }
    }

    fn rate(self) -> f64 {
        self.failed as f64 / self.all as f64
    }

    /// At the tally's own rate.
    fn log_likelihood(self) -> f64 {
        let counts = [self.failed, self.all - self.failed].into_iter();
        let term = |count: usize| count as f64 * (count as f64 / self.all as f64).ln();
        counts.filter(|&count| count > 0).map(term).sum()
    }
}

/// Sentences on the conditions that best separate failures from the rest. Each is looked for among
/// the recipes that the earlier ones leave,
/// or whatever went along with the first would be blamed too.
fn patterns(study: &Study) -> Vec<String> {
    let columns = study.campaign.history().columns();
    let mut left = study.results.clone();
    let mut sentences = Vec::new();
    while sentences.len() < PATTERNS {
        let splits =
            (columns.iter().enumerate()).filter_map(|(at, one)| best_split(&left, at, one));
        let Some(split) = splits.max_by(|a, b| a.evidence.total_cmp(&b.evidence)) else {
            break;
        };
        left.retain(|result| !split.values.contains(&result.row[split.column]));
        let start = if sentences.is_empty() { "Where" } else { "Of the rest, where" };
        sentences.push(format!("{start} {}.", split.finding));
    }
    sentences
}

/// The values of a column at which failures are common.
struct Split {
    column: usize,
    values: RangeInclusive<f64>,
    evidence: f64,
    finding: String,
}

fn best_split(results: &[&Record], at: usize, column: &Column) -> Option<Split> {
    let cells = (results.iter()).map(|result| (result.row[at], result.failed.is_some()));
    let mut cells: Vec<_> = cells.filter(|cell| !cell.0.is_nan()).collect();
    cells.sort_by(|a, b| a.0.total_cmp(&b.0));
    let whole = Tally::default().plus(&cells);
    let mut below = Tally::default();
    let sides = cells.chunk_by(|a, b| a.0 == b.0).flat_map(|run| {
        let from_here = whole.minus(below);
        below = below.plus(run);
        let value = run[0].0;
        match column.kind {
            Kind::Label { .. } => vec![(value..=value, Tally::default().plus(run))],
            _ => vec![(f64::MIN..=value, below), (value..=f64::MAX, from_here)],
        }
    });
    let evidence = |side: Tally| {
        2.0 * (side.log_likelihood() + whole.minus(side).log_likelihood() - whole.log_likelihood())
    };
    let (values, side) = sides
        .filter(|&(_, side)| side.rate() > whole.rate() && evidence(side) > LEAST_EVIDENCE)
        .max_by(|a, b| evidence(a.1).total_cmp(&evidence(b.1)))?;
    let condition = match (&column.kind, *values.start(), *values.end()) {
        (Kind::Label { choices }, choice, _) => choices[choice as usize].clone(),
        (_, f64::MIN, most) => format!("at most {most}"),
        (_, least, _) => format!("at least {least}"),
    };
    let rest = whole.minus(side);
    Some(Split {
        column: at,
        values,
        evidence: evidence(side),
        finding: format!(
            "{} is {condition}, {} of {} failed, against {} of {} elsewhere",
            column.name, side.failed, side.all, rest.failed, rest.all
        ),
    })
}
