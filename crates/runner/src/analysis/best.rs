//! The recipes that we would advise making.

use control::front;
use control::statistics::ends;

use super::statistics::evenly;
use super::{Analysis, Estimate};
use crate::campaign::{Campaign, Id};

/// A recipe with all its measurements.
#[derive(Clone, Debug)]
pub struct Best {
    /// Each time that it was made, oldest first.
    pub ids: Vec<Id>,
    /// In the order of [`History::columns`](crate::campaign::History::columns).
    pub row: Vec<f64>,
    /// By objective: the mean of its measurements, or NaN if there is none.
    pub means: Vec<f64>,
    /// By objective: how many measurements there are.
    pub counts: Vec<usize>,
    /// By objective: what it is believed to be worth, and the standard error of that if it is
    /// known.
    pub estimates: Vec<Option<(f64, Option<f64>)>>,
}

impl Campaign {
    /// The best recipe or, with several goals, the Pareto front. Empty while none is within the
    /// limits.
    pub fn best(&self) -> Vec<Best> {
        Analysis::of(self).leaders(1)
    }
}

impl Analysis<'_> {
    /// Whether there are several goals.
    pub fn is_front(&self) -> bool {
        self.campaign.settings().goals().len() > 1
    }

    /// With one goal, the best `count` recipes in order; with several, the whole front.
    pub fn leaders(&self, count: usize) -> Vec<Best> {
        let (ranked, count) = if self.is_front() {
            (self.by_readings(), usize::MAX)
        } else {
            (self.by_belief(), count)
        };
        ranked.into_iter().take(count).map(|recipe| self.to_best(recipe)).collect()
    }

    pub(super) fn by_readings(&self) -> Vec<usize> {
        self.ranked(true, |recipe, at| Some(self.estimate(recipe, at)?.reading))
    }

    pub(crate) fn by_belief(&self) -> Vec<usize> {
        self.ranked(true, |recipe, at| self.estimate(recipe, at)?.standing)
    }

    /// The recipes of today's space that keep every limit: in order, or with several goals their
    /// front.
    pub(super) fn ranked(
        &self,
        is_corrected: bool,
        value: impl Fn(usize, usize) -> Option<f64>,
    ) -> Vec<usize> {
        let goals = self.campaign.settings().goals();
        let values = |recipe: usize| {
            let known = goals.iter().map(|&at| value(recipe, at).filter(|it| !it.is_nan()));
            Some((recipe, known.collect::<Option<Vec<_>>>()?))
        };
        let mut valued: Vec<_> = self.qualified(is_corrected).filter_map(values).collect();
        let unlimited = |&at: &usize| control::Objective {
            goal: self.objectives[at].goal,
            ..Default::default()
        };
        let goals: Vec<_> = goals.iter().map(unlimited).collect();
        if let [goal] = &goals[..] {
            valued.sort_by(|a, b| {
                goal.gain(b.1[0]).partial_cmp(&goal.gain(a.1[0])).expect("they are numbers")
            });
            return valued.into_iter().map(|(recipe, _)| recipe).collect();
        }
        let points = Vec::from_iter(valued.iter().map(|it| &it.1[..]));
        front(&goals, &points).into_iter().map(|at| valued[at].0).collect()
    }

    /// The recipes of today's space whose means are known to be within every limit, oldest first.
    pub(crate) fn qualified(&self, is_corrected: bool) -> impl Iterator<Item = usize> {
        (0..self.recipes.len()).filter(move |&recipe| {
            let mean = |at: usize| {
                let objective = &self.objectives[at];
                if is_corrected && objective.at_least.or(objective.at_most).is_some() {
                    self.estimate(recipe, at).map_or(f64::NAN, |it| it.reading)
                } else {
                    self.recipes[recipe].means[at]
                }
            };
            !self.recipes[recipe].records[0].outside
                && self.objectives.iter().enumerate().all(|(at, it)| it.allows(mean(at)))
        })
    }

    /// How many of the best recipes were first made from this id on, and whether one of those beats
    /// every earlier recipe in some goal by more than chance would.
    pub(crate) fn gain_since(&self, id: Id) -> (usize, bool) {
        let is_new = |recipe: usize| self.recipes[recipe].records[0].id >= id;
        let best = if self.is_front() {
            self.by_readings()
        } else {
            self.by_belief().into_iter().take(1).collect()
        };
        let new = Vec::from_iter(best.into_iter().filter(|&it| is_new(it)));
        let goals = self.campaign.settings().goals();
        let earlier = self.ranked(true, |recipe, at| {
            self.estimate(recipe, at).filter(|_| !is_new(recipe)).map(|it| it.value)
        });
        let beats = |new: usize, old: usize| goals.iter().any(|&at| self.beats(new, old, at));
        let is_gain = evenly(&new, 100).any(|&new| earlier.iter().all(|&old| beats(new, old)));
        (new.len(), is_gain)
    }

    /// Whether one recipe leads another in this goal by more than their doubts together.
    fn beats(&self, new: usize, old: usize, at: usize) -> bool {
        let Some((new, old)) = self.estimate(new, at).zip(self.estimate(old, at)) else {
            return false;
        };
        // Where no model is believed, all that cannot be predicted may be noise.
        let doubt = |it: Estimate| {
            if it.standing == Some(it.reading) { 2.0 * it.most_noise } else { it.error }
        };
        let (goal, margin) = (&self.objectives[at], doubt(new).hypot(doubt(old)));
        goal.gain(new.value) > goal.gain(old.value).map(|gain| gain + margin)
    }

    /// The recipe with the best readings, where that is not the one that we advise.
    pub fn highest(&self) -> Option<Best> {
        self.passed_over().map(|recipe| self.to_best(recipe))
    }

    fn passed_over(&self) -> Option<usize> {
        let highest =
            *self.ranked(false, |recipe, at| Some(self.recipes[recipe].means[at])).first()?;
        (!self.is_front() && self.by_belief().first() != Some(&highest)).then_some(highest)
    }

    /// Whether the best reading is so unlike the rest that the models' hopes hang on it alone.
    pub(super) fn awaits_repeat(&self) -> bool {
        self.passed_over().is_some_and(|recipe| {
            (0..self.objectives.len())
                .any(|at| self.estimate(recipe, at).is_some_and(|it| it.is_startling))
        })
    }

    /// The recipe that lacks the fewest outcomes and then misses the limits by least, each miss
    /// taken as a share of that outcome's span.
    pub(super) fn nearest_to_limits(&self) -> Option<Best> {
        let inside =
            || self.recipes.iter().enumerate().filter(|(_, recipe)| !recipe.records[0].outside);
        let span = |(low, high): (f64, f64)| if high > low { high - low } else { 1.0 };
        let spans = Vec::from_iter(
            (0..self.objectives.len()).map(|at| span(ends(inside().map(|(_, it)| it.means[at])))),
        );
        let distances = inside().map(|(place, recipe)| {
            let terms = || {
                self.objectives
                    .iter()
                    .zip(&recipe.means)
                    .zip(&spans)
                    .filter(|((it, _), _)| it.steers())
            };
            let breach: f64 =
                terms().map(|((objective, &mean), span)| objective.breach(mean) / span).sum();
            (terms().filter(|((_, mean), _)| mean.is_nan()).count(), breach, place)
        });
        distances
            .min_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))
            .map(|(.., recipe)| self.to_best(recipe))
    }

    /// The best result outside today's space, if no recipe inside it is as good.
    pub(super) fn best_outside(&self) -> Option<Best> {
        let is_outside = |&recipe: &usize| self.recipes[recipe].records[0].outside;
        (0..self.recipes.len()).find(is_outside)?;
        let unbeaten =
            front(self.objectives, &Vec::from_iter(self.recipes.iter().map(|it| &it.means[..])));
        unbeaten.into_iter().find(is_outside).map(|recipe| self.to_best(recipe))
    }

    fn to_best(&self, place: usize) -> Best {
        let (recipe, objectives) = (&self.recipes[place], 0..self.objectives.len());
        let estimate = |at| {
            self.estimate(place, at)
                .map(|it| (it.value, Some(it.error).filter(|&error| error > 0.0 && error < 1e150)))
        };
        let count = |at: usize| {
            if recipe.means[at].is_nan() { 0 } else { recipe.measurements(at).count().max(1) }
        };
        Best {
            ids: recipe.makings().map(|record| record.head.unwrap_or(record.id)).collect(),
            row: recipe.row.to_vec(),
            means: recipe.means.clone(),
            counts: objectives.clone().map(count).collect(),
            estimates: objectives.map(estimate).collect(),
        }
    }
}
