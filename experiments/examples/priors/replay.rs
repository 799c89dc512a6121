//! One campaign on a table, and what it costs.

use std::collections::BTreeMap;
use std::sync::Arc;

use ga::Recipe;
use rand::SeedableRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand_chacha::ChaCha8Rng;
use runner::control::{Evidence, Observation, Request, Search, Source, Strategy};

use crate::tables::{Table, observed};

/// The most rows that a campaign may pick from.
const ROWS: usize = 400;
const BATCHES: usize = 12;
const WELLS: usize = 4;
/// It looks for a row among each of these shares of the best.
const TOP: [f64; 4] = [0.08, 0.04, 0.02, 0.01];

/// What is known at the start.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum League {
    /// Nothing.
    Cold,
    /// Nothing, and the components' names are dealt anew, so that they only look like elements.
    Scrambled,
    /// Up to twelve other tasks, whole.
    Archive,
    /// 48 rows from each of up to three.
    Related,
    /// The same, with the first reversed and the others shuffled.
    Misled,
}

impl League {
    pub fn has_sources(self) -> bool {
        !matches!(self, Self::Cold | Self::Scrambled)
    }

    fn sources(self, table: &Table, rng: &mut ChaCha8Rng) -> Vec<Arc<Source>> {
        let count = match self {
            Self::Cold | Self::Scrambled => 0,
            Self::Related | Self::Misled => 3,
            Self::Archive => return table.others.choose_multiple(rng, 12).cloned().collect(),
        };
        let chosen = table.others.choose_multiple(rng, count);
        let sample = |(place, whole): (usize, &Arc<Source>)| {
            let results = Vec::from_iter(whole.results.choose_multiple(rng, 48));
            let mut ys = Vec::from_iter(results.iter().map(|it| it.outcomes[0]));
            let (low, high) = runner::control::statistics::ends(ys.iter().copied());
            match (self, place) {
                (Self::Misled, 0) => ys.iter_mut().for_each(|y| *y = low + high - *y),
                (Self::Misled, _) => ys.shuffle(rng),
                _ => {}
            }
            let results = results.iter().zip(ys).map(|(it, y)| observed(it.row.clone(), y));
            Source::new(whole.name.clone(), false, results.collect())
        };
        chosen.enumerate().map(sample).collect()
    }
}

/// A seed's rows, and what is known beside them.
pub struct Deal<'a> {
    table: &'a Table,
    seed: u64,
    rows: BTreeMap<Recipe, f64>,
    known: Evidence,
}

impl<'a> Deal<'a> {
    pub fn new(table: &'a Table, league: League, seed: u64) -> Self {
        let (rng, space) = (&mut ChaCha8Rng::seed_from_u64(seed), &table.settings.space);
        let rows =
            table.rows.choose_multiple(rng, ROWS.min(table.rows.len() * 4 / 5)).cloned().collect();
        let mut columns = space.columns().to_vec();
        if league == League::Scrambled {
            let parts = &mut columns[space.spec().variables.len()..];
            let mut names = Vec::from_iter(parts.iter().map(|it| it.name.clone()));
            names.shuffle(rng);
            parts.iter_mut().zip(names).for_each(|(part, name)| part.name = name);
        }
        let known =
            Evidence { columns, sources: league.sources(table, rng), ..Evidence::default() };
        Self { table, seed, rows, known }
    }

    /// The evaluations to each target, as a share of what random picking needs.
    pub fn cost(&self, strategy: &Strategy) -> f64 {
        let (settings, rows) = (&self.table.settings, &self.rows);
        let (space, objectives) = (&settings.space, &settings.objectives);
        let gain = |y: f64| objectives[0].gain(y).unwrap_or(y);
        let mut gains = Vec::from_iter(rows.values().map(|&y| gain(y)));
        gains.sort_by(|a, b| b.total_cmp(a));
        let goods = TOP.map(|share| (share * gains.len() as f64).ceil() as usize);
        let menu = Vec::from_iter(rows.keys().cloned());
        let (mut evidence, mut found) = (self.known.clone(), Vec::new());
        for batch in 1..=BATCHES.min(rows.len() / (2 * WELLS)) {
            let search =
                Search { space, objectives, strategy, evidence: &evidence, seed: self.seed };
            let (blocks, round) = (vec![WELLS], batch as u64);
            let request = Request { blocks, menu: Some(&menu), round, ..Request::default() };
            let picks = search.propose(&request).expect("the table has rows left").blocks.concat();
            found.push(picks.iter().map(|it| gain(rows[it])).fold(f64::MIN, f64::max));
            let result = |it: &Recipe| Observation { batch, ..observed(space.row(it), rows[it]) };
            evidence.results.extend(picks.iter().map(result));
            if found[batch - 1] >= gains[goods[3] - 1] {
                break;
            }
        }
        let spent = evidence.results.len();
        let by_chance = |rows: usize, good: usize| (rows + 1) as f64 / (good + 1) as f64 + 1.5;
        let share = |good: usize| {
            let cost = match found.iter().position(|&it| it >= gains[good - 1]) {
                Some(batch) => (WELLS * (batch + 1)) as f64,
                None => spent as f64 + by_chance(rows.len() - spent, good),
            };
            cost / by_chance(rows.len(), good)
        };
        goods.map(share).iter().sum::<f64>() / TOP.len() as f64
    }
}
