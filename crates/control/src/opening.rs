//! A first batch where sources point somewhere. Part of it follows them. The rest is spread over
//! the space, which judges the sources and keeps a wrong one from trapping the search.

use surrogate::{Prior, Scale, SurrogateSettings};

use crate::blocks::{Picks, Selector};
use crate::design::Design;
use crate::guides::Guides;
use crate::improvement::Improvement;
use crate::region::{Region, Taken};
use crate::{
    ControlError, ControlKind, Evidence, Goal, GuideKind, Objective, Observation, Random, Search,
    Strategy,
};

/// The made-up results that the models stand on.
const PHANTOMS: usize = 48;
/// Their sd, which is too large for them to teach anything.
const PHANTOM_ERROR: f64 = 100.0;

/// A search whose models keep their priors, and so expect just what the sources do.
pub(crate) struct Prospect {
    pub objectives: Vec<Objective>,
    pub strategy: Strategy,
    pub evidence: Evidence,
    /// The share of the batch that ignores the sources.
    pub hedge: f64,
}

impl Prospect {
    /// `None` if no source expects anything of a goal.
    pub fn of(
        search: &Search,
        design: &Design,
        region: &Region,
        rng: &mut Random,
    ) -> Result<Option<Self>, ControlError> {
        if search.evidence.sources.is_empty() || search.strategy.control.kind == ControlKind::None {
            return Ok(None);
        }
        let drawn = region.draw(PHANTOMS, &Taken::default(), rng)?;
        let rows = Vec::from_iter(drawn.iter().map(|it| design.features.row(search.space, it)));
        let guides = Guides::fit(search);
        let count = |at: usize, kind| {
            guides.opinions(at, &[&rows[0]]).iter().filter(|it| it.1 == kind).count()
        };
        let unscaled = |(at, objective): (usize, &Objective)| {
            let has_opinion = count(at, GuideKind::Related) + count(at, GuideKind::Screen) > 0;
            let goal = objective.goal.filter(|goal| has_opinion && !matches!(goal, Goal::Match(_)));
            Objective { goal, scale: Some(Scale::Linear), ..Objective::default() }
        };
        let objectives = Vec::from_iter(search.objectives.iter().enumerate().map(unscaled));
        let Some(goal) = objectives.iter().position(|it| it.goal.is_some()) else {
            return Ok(None);
        };
        // A screen has been spread over our own space already.
        let hedge = match count(goal, GuideKind::Screen) {
            0 => search.strategy.trust.hedge / (count(goal, GuideKind::Related) as f64).sqrt(),
            _ => 0.0,
        };
        let phantom = |(at, row): (usize, Vec<f64>)| Observation {
            row,
            outcomes: vec![[1.0, -1.0][at % 2]; objectives.len()],
            errors: vec![Some(PHANTOM_ERROR); objectives.len()],
            outside: true,
            ..Observation::default()
        };
        let mut evidence = search.evidence.clone();
        evidence.pending.extend(evidence.results.drain(..).map(|result| result.row));
        evidence.results.extend(rows.into_iter().enumerate().map(phantom));
        Ok(Some(Self {
            objectives,
            strategy: credulous(search.strategy),
            evidence,
            hedge: hedge.min(0.5),
        }))
    }
}

/// Without a result, the search keeps to where the sources point, and spreads out there.
fn credulous(strategy: &Strategy) -> Strategy {
    let mut strategy = strategy.clone();
    strategy.surrogate = SurrogateSettings { warp: false, roots: false, ..Default::default() };
    strategy.control.optimism = 0.0;
    strategy.prior = Prior {
        wariness: 0.0,
        thrift: 0.0,
        edge_loss: 0.3,
        noise_variance: 0.2,
        reach: strategy.trust.first_reach,
        local_variance: strategy.trust.first_variance,
        ..strategy.prior
    };
    strategy
}

#[derive(Clone)]
pub(crate) struct Opening<'a> {
    pub guided: Improvement<'a>,
    pub spread: Design<'a>,
    pub hedge: f64,
}

impl Selector for Opening<'_> {
    fn pick(
        &mut self,
        region: &Region,
        count: usize,
        taken: &Taken,
        rng: &mut Random,
    ) -> Result<Picks, ControlError> {
        // Counted over all picks so far, so that single recipes take turns. A half is rounded down.
        let hedges = |picks: usize| (self.hedge * picks as f64 - 0.5).ceil() as usize;
        let before = self.spread.known.len();
        let guided = count - (hedges(before + count) - hedges(before));
        let mut picks = self.guided.pick(region, guided, taken, rng)?;
        self.spread.note(region, &picks.recipes);
        if picks.recipes.len() < count {
            let taken = Taken::from_iter(taken.iter().chain(&picks.recipes).cloned());
            let rest = self.spread.pick(region, count - picks.recipes.len(), &taken, rng)?;
            picks.recipes.extend(rest.recipes);
        }
        Ok(picks)
    }
}
