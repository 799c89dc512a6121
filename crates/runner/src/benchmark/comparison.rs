//! The outcome of a benchmark, as numbers, as a table for people and as one for programs.

use std::fmt;

use rayon::prelude::*;

use super::measure::Evaluation;
use super::{Contender, Measure, Paired, quartiles};
use crate::config::Settings;
use crate::{Error, Result};
use diagnostic::wording::{counted, rounded};
use sheet::{Cell, Style, Table};

/// How every contender did. It displays as the table of `runner benchmark`.
pub struct Comparison {
    /// The campaign's name.
    pub name: String,
    /// What merits mean.
    pub measure: Measure,
    /// In the order in which they were given. The table measures the others against the first.
    pub entrants: Vec<Entrant>,
    first_seed: u64,
}

/// One contender's campaigns.
pub struct Entrant {
    /// Who it is.
    pub contender: Contender,
    /// For each seed, a step per generation; at least one.
    pub campaigns: Vec<Vec<Step>>,
}

/// A campaign after one really evaluated generation. [`Measure::score`] gives merits their units.
#[derive(Clone, Copy, Debug)]
pub struct Step {
    /// Real evaluations so far.
    pub evaluations: usize,
    /// The merit of all results so far. Larger is better, and −∞ means that none qualifies.
    pub so_far: f64,
    /// The merit of this generation alone.
    pub alone: f64,
}

impl Entrant {
    /// The most generations that any seed had.
    pub fn generations(&self) -> usize {
        self.campaigns.iter().map(Vec::len).max().unwrap_or(0)
    }

    /// Each seed after this generation, counted from 1, or after its last.
    pub fn after(&self, generation: usize) -> impl Iterator<Item = Step> {
        self.campaigns.iter().map(move |steps| steps[generation.clamp(1, steps.len()) - 1])
    }

    /// Each seed's merit at the end.
    pub fn ends(&self) -> impl Iterator<Item = f64> {
        self.after(usize::MAX).map(|step| step.so_far)
    }

    /// For each seed, the evaluations after which it had this merit; ∞ if it never did.
    fn evaluations_to(&self, merit: f64) -> impl Iterator<Item = f64> {
        let reaches = move |step: &&Step| step.so_far.is_finite() && step.so_far >= merit;
        let first = self.campaigns.iter().map(move |steps| steps.iter().find(reaches));
        first.map(|step| step.map_or(f64::INFINITY, |step| step.evaluations as f64))
    }
}

impl Comparison {
    /// `campaigns` has every contender's for the first seed, then those for the next.
    pub(super) fn new(
        settings: &Settings,
        contenders: &[Contender],
        campaigns: &[Vec<Evaluation>],
    ) -> Result<Self> {
        if campaigns.iter().any(Vec::is_empty) {
            return Err(Error::input(
                "a campaign ended with no evaluation; `runner check` shows what the file allows",
            ));
        }
        let measure = Measure::new(&settings.outcomes, campaigns.iter().flatten());
        let steps = |campaign: &Vec<Evaluation>| {
            let mut evaluations = 0;
            let step = |generation: &[Evaluation]| {
                evaluations += generation.len();
                let [so_far, alone] =
                    [&campaign[..evaluations], generation].map(|part| measure.merit(part));
                Step { evaluations, so_far, alone }
            };
            campaign.chunk_by(|a, b| a.batch == b.batch).map(step).collect()
        };
        let entrant = |(index, &contender)| Entrant {
            contender,
            campaigns: campaigns
                .par_iter()
                .skip(index)
                .step_by(contenders.len())
                .map(steps)
                .collect(),
        };
        Ok(Self {
            name: settings.name.clone(),
            entrants: contenders.iter().enumerate().map(entrant).collect(),
            measure,
            first_seed: settings.seed,
        })
    }

    /// A row for each contender, seed and generation.
    pub fn table(&self) -> Table {
        let columns = [
            "control",
            "retrain",
            "seed",
            "generation",
            "evaluations",
            "best_so_far",
            "best_of_generation",
        ];
        let mut table = Table::new(columns.map(|name| (name.to_owned(), Style::Plain)));
        for Entrant { contender, campaigns } in &self.entrants {
            for (steps, number) in campaigns.iter().zip(0..) {
                let seed = self.first_seed.wrapping_add(number);
                let names = [
                    contender.control.to_string(),
                    contender.retrain.to_string(),
                    seed.to_string(),
                ]
                .map(Cell::from);
                for (step, generation) in steps.iter().zip(1_u32..) {
                    let [so_far, alone] =
                        [step.so_far, step.alone].map(|merit| self.measure.score(merit));
                    let numbers = [generation.into(), step.evaluations as f64, so_far, alone];
                    table.rows.push(names.iter().cloned().chain(numbers.map(Cell::from)).collect());
                }
            }
        }
        table
    }

    fn shown(&self, merit: f64) -> String {
        shown(self.measure.score(merit))
    }
}

fn shown(value: f64) -> String {
    if value.is_finite() { rounded(value) } else { "-".into() }
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let first = &self.entrants[0];
        let mark = quartiles(first.ends())[1];
        let row = |entrant: &Entrant| {
            let [worse, median, better] = quartiles(entrant.ends()).map(|merit| self.shown(merit));
            let paired = Paired::of(entrant.ends().zip(first.ends()));
            let [count, p] = match entrant.contender == first.contender {
                true => Default::default(),
                false => {
                    [format!("{}:{}", paired.won, paired.lost), format!("{:.3}", paired.p_value())]
                }
            };
            let cost = shown(quartiles(entrant.evaluations_to(mark))[1]);
            [entrant.contender.to_string(), median, worse, better, cost, count, p]
        };
        let header = [
            "control",
            "median",
            "worse quartile",
            "better quartile",
            "evaluations",
            "won:lost",
            "p",
        ];
        let rows: Vec<_> =
            [header.map(String::from)].into_iter().chain(self.entrants.iter().map(row)).collect();
        let width = |column: usize| rows.iter().map(|row| row[column].len()).fold(0, usize::max);

        let steps = self.entrants.iter().flat_map(|entrant| entrant.after(usize::MAX));
        let spent = counted(steps.map(|step| step.evaluations).fold(0, usize::max), "evaluation");
        let seeds = counted(first.campaigns.len(), "seed");
        writeln!(f, "{}: best {} after {spent}, over {seeds}\n", self.name, self.measure.name())?;
        for row in &rows {
            let figures: String =
                (1..row.len()).map(|at| format!("  {:>1$}", row[at], width(at))).collect();
            writeln!(f, "{:2$}{}", row[0], figures.trim_end(), width(0))?;
        }
        write!(
            f,
            "\nevaluations: the median number that it takes to reach the first line's median; \
             - if half the seeds fail.\n\
             won:lost: seeds that end better and worse than in the first line; \
             p is the sign test's."
        )
    }
}
