//! From evidence to a batch: which selector is in charge, and what it is given.

use std::borrow::Cow;

use ga::Recipe;
use rand::SeedableRng;
use rayon::prelude::*;

use crate::acquisition::Acquisition;
use crate::blocks::{Selector, fill};
use crate::design::Design;
use crate::evolution::Evolution;
use crate::features::Features;
use crate::improvement::Improvement;
use crate::merit::Merit;
use crate::models::Models;
use crate::opening::{Opening, Prospect};
use crate::region::{Region, Taken};
use crate::viability::Viability;
use crate::{
    ControlError, ControlKind, FEW_RECIPES, Observation, Proposal, Random, Request, Search, Select,
    Shortfall, front,
};

/// With fewer results than this, a model misleads more than it helps.
const FEWEST_RESULTS: usize = 4;
/// The best results, from which the search for improvement starts.
const PARENTS: usize = 24;
/// The best results, among which the best predicted one is looked for.
const CONTENDERS: usize = 300;

impl Search<'_> {
    /// Fits the models to all results.
    pub fn fit(&self) -> Result<Models, ControlError> {
        Models::fit(self, Features::new(self.space, self.evidence, self.strategy), |_| true)
    }

    /// New recipes, none of which is a result, pending or barred. The same search and request give
    /// the same recipes, on any number of threads.
    pub fn propose(&self, request: &Request) -> Result<Proposal, ControlError> {
        let rng = &mut Random::seed_from_u64(self.seed);
        rng.set_stream(request.round);
        let taken = self.taken();
        let wanted: usize = request.blocks.iter().sum();
        let region = self.region(request.menu, FEW_RECIPES.max(2 * (taken.len() + wanted)));
        let left = region.untried(&taken).map(|untried| untried.len());

        let (blocks, models) = match left {
            Some(0) => (vec![Vec::new(); request.blocks.len()], Vec::new()),
            _ => self.pick(request, &region, taken, rng)?,
        };
        let found: usize = blocks.iter().map(Vec::len).sum();
        let shortfall = if left == Some(found) { Shortfall::AllTried } else { Shortfall::GaveUp };
        Ok(Proposal { blocks, shortfall: (found < wanted).then_some(shortfall), models })
    }

    /// The recipe that the models expect most of, tried or not. Several goals weigh alike.
    pub fn optimum(
        &self,
        models: &Models,
        menu: Option<&[Recipe]>,
    ) -> Result<Option<Recipe>, ControlError> {
        let rng = &mut Random::seed_from_u64(self.seed);
        let region = self.region(menu, FEW_RECIPES);
        let ranked = self.ranked(&Merit::new(self.objectives, &self.evidence.results, rng));
        let viability = Viability::fit(self, &models.features)?;
        let mut selector = self.improvement(&models.features, models.clone(), viability, &ranked);
        selector.acquisition.is_greedy = true;
        Ok(selector.pick(&region, 1, &Taken::default(), rng)?.recipes.pop())
    }

    /// The recipes at the standard conditions, listed if there are few.
    fn region(&self, menu: Option<&[Recipe]>, few: usize) -> Region<'_> {
        let (conditions, mut space) = (&self.evidence.conditions, Cow::Borrowed(self.space));
        for &(column, value) in &conditions.standard {
            space = Cow::Owned(space.fix(column, value));
        }
        let standard = |menu: &[Recipe]| match conditions.standard.is_empty() {
            true => menu.to_vec(),
            false => Vec::from_iter(indexmap::IndexSet::<_>::from_iter(
                menu.iter().filter_map(|it| space.recipe(&conditions.recipe(&space.row(it)))),
            )),
        };
        Region { listed: menu.map(standard).or_else(|| space.list(few)), space }
    }

    /// The batch for when our own results say nothing yet.
    fn first_batch(
        &self,
        request: &Request,
        features: &Features,
        region: &Region,
        taken: Taken,
        rng: &mut Random,
    ) -> Result<Vec<Vec<Recipe>>, ControlError> {
        let Self { strategy, evidence, .. } = self;
        let known = evidence
            .results
            .iter()
            .map(|result| &result.row)
            .chain(&evidence.pending)
            .cloned()
            .collect();
        let spread = Design {
            kind: strategy.control.first_batch,
            features,
            known,
            hunches: &evidence.hunches,
        };
        let Some(Prospect { objectives, strategy, evidence, hedge }) =
            &Prospect::of(self, &spread, region, rng)?
        else {
            return fill(spread, region, &request.blocks, request.shared, taken, rng);
        };
        let search = Search { objectives, strategy, evidence, ..*self };
        let models = search.fit()?;
        let features = models.features.clone();
        let ranked = Vec::from_iter(&evidence.results);
        let guided =
            search.improvement(&features, models, None, &ranked).expecting(evidence, request);
        let opening = Opening { guided, spread, hedge: *hedge };
        fill(opening, region, &request.blocks, request.shared, taken, rng)
    }

    fn improvement<'s>(
        &'s self,
        features: &'s Features,
        mut models: Models,
        viability: Option<Viability>,
        ranked: &[&'s Observation],
    ) -> Improvement<'s> {
        models.conditions = self.evidence.conditions.clone();
        let inside = ranked.iter().filter(|result| !result.outside);
        let front = front(
            self.objectives,
            &Vec::from_iter(inside.map(|result| result.outcomes.as_slice())),
        );
        let acquisition = Acquisition::new(
            self.objectives,
            models,
            viability,
            &leaders(ranked, &front, CONTENDERS),
        );
        let leaders = leaders(ranked, &front, PARENTS)
            .into_iter()
            .map(|result| result.row.as_slice())
            .collect();
        Improvement { strategy: self.strategy, features, acquisition, leaders, stride: 1 }
    }

    fn pick(
        &self,
        request: &Request,
        region: &Region,
        taken: Taken,
        rng: &mut Random,
    ) -> Result<(Vec<Vec<Recipe>>, Vec<crate::ModelSummary>), ControlError> {
        let Self { strategy, evidence, .. } = self;
        let Request { blocks, shared, .. } = request;
        let features = &Features::new(self.space, evidence, self.strategy);
        let Some(first_lesson) = self.first_instructive_batch() else {
            return Ok((self.first_batch(request, features, region, taken, rng)?, Vec::new()));
        };

        let (mut models, mut viability) = (None, None);
        if strategy.control.kind != ControlKind::None {
            let admit =
                |result: &Observation| strategy.control.retrain || result.batch <= first_lesson;
            let fitted = request.models.filter(|_| strategy.control.retrain).cloned();
            models = Some(fitted.map_or_else(|| Models::fit(self, features.clone(), admit), Ok)?);
            viability = Viability::fit(self, features)?;
        }
        let summaries = models.as_ref().map(Models::summaries).unwrap_or_default();
        let merit = &Merit::new(self.objectives, &evidence.results, rng);
        let ranked = &self.ranked(merit);
        let batch = blocks.iter().sum();
        let by_improvement = strategy.control.kind == ControlKind::Individual
            && strategy.control.select == Select::Improvement;
        let picked = match models {
            Some(models) if by_improvement => {
                let selector = self
                    .improvement(features, models, viability, ranked)
                    .expecting(evidence, request);
                fill(selector, region, blocks, shared, taken, rng)?
            }
            _ => {
                let (models, viability) = (models.as_ref(), viability.as_ref());
                let selector =
                    Evolution { strategy, features, models, viability, merit, ranked, batch };
                fill(selector, region, blocks, shared, taken, rng)?
            }
        };
        Ok((picked, summaries))
    }

    fn taken(&self) -> Taken {
        let (evidence, own) = (self.evidence, self.space.columns().len());
        let results = evidence.results.par_iter().map(|result| &result.row);
        // A recipe that held a component since dropped is not the same as one without it.
        let possible = |row: &&Vec<f64>| {
            row[own..]
                .iter()
                .zip(&evidence.dropped_values)
                .all(|(had, has)| had == has || has.is_nan())
        };
        let rows = results.chain(&evidence.pending).chain(&evidence.barred);
        rows.filter(possible)
            .filter_map(|row| self.space.recipe(&evidence.conditions.recipe(&row[..own])))
            .collect()
    }

    /// The first batch after which there was something to learn: enough results, and not all alike.
    fn first_instructive_batch(&self) -> Option<usize> {
        let mut results: Vec<&Observation> = self.evidence.results.iter().collect();
        results.sort_by_key(|result| result.batch);
        let first = results.first()?;
        let (mut earlier, mut differ) = (vec![f64::NAN; self.objectives.len()], false);
        for (result, count) in results.iter().zip(1..) {
            differ |= result.failed != first.failed;
            for ((earlier, &value), _) in earlier
                .iter_mut()
                .zip(&result.outcomes)
                .zip(self.objectives)
                .filter(|((_, value), it)| !value.is_nan() && it.formula.is_none())
            {
                differ |= !earlier.is_nan() && *earlier != value;
                *earlier = value;
            }
            if differ && count >= FEWEST_RESULTS {
                return Some(result.batch);
            }
        }
        None
    }

    /// The results, best first, with those outside the space after all others.
    fn ranked(&self, merit: &Merit) -> Vec<&Observation> {
        let mut rated: Vec<_> =
            self.evidence.results.iter().map(|result| (result, merit.of_result(result))).collect();
        rated.sort_by(|a, b| a.0.outside.cmp(&b.0.outside).then(b.1.total_cmp(&a.1)));
        rated.into_iter().map(|(result, _)| result).collect()
    }
}

/// Up to `count` good results: an even share of the front, then the next best.
fn leaders<'r>(ranked: &[&'r Observation], front: &[usize], count: usize) -> Vec<&'r Observation> {
    let mut places: indexmap::IndexSet<usize> =
        front.iter().copied().step_by(front.len().div_ceil(count).max(1)).collect();
    places.extend(0..ranked.len().min(count));
    places.into_iter().map(|place| ranked[place]).take(count).collect()
}
