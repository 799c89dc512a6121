//! Which related work and hunches have held, and how well a screen predicts the real thing.

use control::GuideKind;
use control::statistics::{correlation, mean};
use diagnostic::wording::listed;
use rustc_hash::FxHashMap;
use serde::Serialize;

use super::Analysis;
use crate::campaign::{Campaign, RowKey, Status};

/// With fewer results, nothing is judged.
const FEWEST: usize = 6;

/// How one guide has fared.
#[derive(Clone, Debug, Serialize)]
pub struct Guidance {
    /// What the user calls it.
    pub name: String,
    /// What it is.
    pub kind: GuideKind,
    /// The correlation of what it expects with our results, if there are enough that differ in
    /// that.
    pub correlation: Option<f64>,
    /// `held`, `failed`, `open`, or `silent` if it does not even predict its own results.
    pub verdict: &'static str,
}

/// The screen's reading and the full one, for each recipe that has both.
pub(crate) fn agreement(campaign: &Campaign, fidelity: usize, objective: usize) -> Vec<(f64, f64)> {
    let conditions = &campaign.settings().conditions;
    let is_chosen =
        |at: usize| Some(at) != conditions.fidelity && !conditions.observed.contains(&at);
    let mut readings = indexmap::IndexMap::<Vec<u64>, [Vec<f64>; 2]>::new();
    let results = campaign.history().with_status(Status::Done);
    for record in results.filter(|it| [0, fidelity].contains(&it.fidelity)) {
        let chosen = record.row.iter().enumerate().filter(|(at, _)| is_chosen(*at));
        let recipe = chosen.map(|(_, value)| value.to_bits()).collect();
        let [screened, full] = readings.entry(recipe).or_default();
        let side = if record.fidelity == 0 { full } else { screened };
        side.extend(record.outcome(objective));
    }
    readings
        .into_values()
        .filter(|both| both.iter().all(|it| !it.is_empty()))
        .map(|both| both.map(mean).into())
        .collect()
}

impl Analysis<'_> {
    /// Every guide, judged by the first goal that is measured.
    pub fn guidance(&self) -> Vec<Guidance> {
        let settings = self.campaign.settings();
        if settings.related.is_empty()
            && settings.hunches.is_empty()
            && settings.conditions.fidelity.is_none()
        {
            return Vec::new();
        }
        let evidence = self.evidence();
        let at =
            settings.goals().into_iter().find(|&at| at < settings.measured().len()).unwrap_or(0);
        let mut readings = FxHashMap::<_, Vec<f64>>::default();
        for result in evidence.results.iter().filter(|it| !it.outcomes[at].is_nan()) {
            readings.entry(RowKey(&result.row)).or_default().push(result.outcomes[at]);
        }
        let (rows, values): (Vec<&[f64]>, Vec<f64>) =
            readings.into_iter().map(|(row, values)| (row.0, mean(values))).unzip();
        let opinions = self
            .beliefs()
            .models
            .iter()
            .filter(|_| !rows.is_empty())
            .flat_map(|models| models.opinions(at, &rows));
        let mut pairs = FxHashMap::from_iter(opinions.map(|(name, kind, said)| {
            ((name, kind as u8), Vec::from_iter(said.into_iter().zip(values.iter().copied())))
        }));
        let related = evidence
            .sources
            .iter()
            .filter(|it| !it.is_screen)
            .map(|it| (&*it.name, GuideKind::Related));
        let hunches = settings.hunches.iter().map(|it| (&*it.0, GuideKind::Hunch));
        let screens = settings.conditions.fidelities.iter().enumerate().skip(1);
        pairs.extend(screens.clone().map(|(fidelity, it)| {
            ((&*it.name, GuideKind::Screen as u8), agreement(self.campaign, fidelity, at))
        }));
        let judge = |(name, kind): (&str, GuideKind)| {
            let known = pairs.get(&(name, kind as u8)).map(Vec::as_slice);
            Guidance::judged(name, kind, known, !rows.is_empty())
        };
        let screens = screens.map(|(_, it)| (&*it.name, GuideKind::Screen));
        related.chain(hunches).chain(screens).map(judge).collect()
    }
}

impl Guidance {
    /// `pairs` are what the guide expects and what was measured, if it expects anything.
    fn judged(
        name: &str,
        kind: GuideKind,
        pairs: Option<&[(f64, f64)]>,
        has_results: bool,
    ) -> Self {
        let is_silent = pairs.is_none() && kind == GuideKind::Related && has_results;
        let fewest = if kind == GuideKind::Screen { 4 } else { FEWEST };
        let varies = |pairs: &[(f64, f64)]| pairs.iter().any(|it| it.0 != pairs[0].0);
        let enough = pairs.filter(|pairs| pairs.len() >= fewest && varies(pairs));
        // The standard error of r is about 1/√n.
        let fit = enough.map(|pairs| (correlation(pairs), (pairs.len() as f64).sqrt().recip()));
        let verdict = match fit {
            None if is_silent => "silent",
            Some((r, error)) if r > 1.5 * error => "held",
            Some((r, error)) if r + 1.5 * error < 0.35 => "failed",
            _ => "open",
        };
        Self { name: name.into(), kind, correlation: fit.map(|(r, _)| r), verdict }
    }
}

/// The same in words: a sentence for each kind of guide and verdict.
pub(crate) fn sentences(all: &[Guidance]) -> Vec<String> {
    let openings = [
        (
            GuideKind::Related,
            [
                "Related work that has held",
                "Related work that has not held",
                "Related work that our results cannot judge yet",
                "Related work that shows no pattern in our inputs, and is not used",
            ],
        ),
        (
            GuideKind::Hunch,
            [
                "Hunches that have held",
                "Hunches that have not held",
                "Hunches that our results cannot judge yet",
                "",
            ],
        ),
        (
            GuideKind::Screen,
            [
                "A screen that predicts the full measurement",
                "A screen that does not predict the full measurement",
                "A screen that the full results cannot judge yet",
                "",
            ],
        ),
    ];
    let verdicts = openings.into_iter().flat_map(|(kind, openings)| {
        ["held", "failed", "open", "silent"].into_iter().zip(openings).map(move |it| (kind, it))
    });
    let sentence = |(kind, (verdict, opening))| {
        let mut these =
            Vec::from_iter(all.iter().filter(|it| (it.kind, it.verdict) == (kind, verdict)));
        these.sort_by(|a, b| b.correlation.unwrap_or(0.0).total_cmp(&a.correlation.unwrap_or(0.0)));
        let names = listed(these.iter().map(|it| {
            let strength = it.correlation.map_or(String::new(), |r| format!(" (r = {r:.2})"));
            format!("`{}`{strength}", it.name)
        }));
        (!these.is_empty()).then(|| format!("{opening}: {names}."))
    };
    verdicts.filter_map(sentence).collect()
}
