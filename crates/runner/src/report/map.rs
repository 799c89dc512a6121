//! A ternary map for each mixture: the best recipe, with its three main components blended anew.

use ga::Kind;
use maud::{Markup, html};
use rand::SeedableRng;

use super::study::Study;
use crate::analysis::statistics::ends;
use control::Models;
use diagnostic::wording::rounded;
use plot::Ternary;

const STEPS: usize = 20;
const MOST_MAPS: usize = 4;
/// A tried recipe gets a dot if the three make up this share of its mixture.
const DOTTED_SHARE: f64 = 0.8;
/// A map is called flat if it spans less than this share of the results' range.
const FLAT: f64 = 0.05;

/// The maps of one objective, each with its caption.
pub fn all(study: &Study, models: &Models, objective: usize) -> Vec<Markup> {
    let mixtures = study.campaign.settings().space.spec().mixtures.len();
    let maps = (0..mixtures).filter_map(|mixture| one(study, models, objective, mixture));
    maps.take(MOST_MAPS).collect()
}

fn one(study: &Study, models: &Models, objective: usize, mixture: usize) -> Option<Markup> {
    let (settings, history) = (study.campaign.settings(), study.campaign.history());
    let (space, goal) = (&settings.space, &study.objectives[objective]);
    let best = study.best_in(objective)?;
    let rng = &mut rand_chacha::ChaCha8Rng::seed_from_u64(settings.seed);
    let centre = space.row(&space.nearest(&best.row, rng)?);

    let parts = components(study, mixture, &centre);
    let main: [usize; 3] = *parts.first_chunk()?;
    let sum = |row: &[f64], columns: &[usize]| columns.iter().map(|&at| row[at]).sum::<f64>();
    let place = |row: &[f64]| main.map(|at| row[at] / sum(row, &main));

    let (total, step) = (sum(&centre, &main), space.step(main[0]));
    let units = (total / step).round();
    if space.spec().mixtures[mixture].present.is_some_and(|(_, most)| most < 3) {
        return None;
    }
    let steps = Some(STEPS.min(units as usize)).filter(|&steps| steps >= 2)?;
    let blend = |shares: [f64; 3]| {
        // Rounding the running sum keeps the total, and keeps an absent component at 0.
        let [first, both] = [shares[0], shares[0] + shares[1]].map(|share| (share * units).round());
        let mut row = centre.clone();
        for (at, count) in main.into_iter().zip([first, both - first, units - both]) {
            row[at] = count * step;
        }
        Some(history.widen(space.row(&space.recipe(&row)?)))
    };
    let blends: Vec<Option<Vec<f64>>> = Ternary::lattice(steps).map(blend).collect();
    let rows: Vec<Vec<f64>> = blends.iter().flatten().cloned().collect();
    // A map that is grey but for its edges says nothing.
    if rows.len() <= (3 * steps).min(blends.len() / 2) {
        return None;
    }
    let predicted = models.predict(&rows)[objective].take()?.mean;
    let measured = study.measured(objective).map(|(_, value)| value);
    let ((low, high), (least, most)) = (ends(predicted.iter().copied()), ends(measured));
    let is_flat = high - low < FLAT * (most - least);
    let mut predicted = predicted.into_iter();
    let values = (blends.iter()).map(|blend| blend.as_ref().and_then(|_| predicted.next()));
    let tried = study.measured(objective).map(|(result, _)| &result.row);
    let tried = tried.filter(|row| sum(row, &main) > DOTTED_SHARE * sum(row, &parts));
    let map = Ternary {
        title: format!("Predicted {} over {}", goal.name, space.spec().mixtures[mixture].name),
        corners: main.map(|at| space.columns()[at].name.clone()),
        steps,
        values: values.map(|value| value.unwrap_or(f64::NAN)).collect(),
        dots: tried.map(|row| place(row)).collect(),
        ring: place(&centre),
    };
    Some(html! { div {
        (map)
        p.note {
            @if is_flat {
                strong {
                    "The blend hardly matters: the colours span under a twentieth of the "
                    "results' range. "
                }
            }
            "The three add up to " (rounded(total)) ", and all else is as in "
            (study.label(best.ids[0])) " (the ring). "
            @if rows.len() < blends.len() { "A grey blend would break a rule. " }
            "Dots are tried recipes made mostly of these three, under any conditions; "
            "far from them the map is a guess."
        }
    } })
}

/// A mixture's columns, the largest in `centre` first. Their amounts in the leaders break ties.
fn components(study: &Study, mixture: usize, centre: &[f64]) -> Vec<usize> {
    let columns = study.campaign.settings().space.columns();
    let is_part = |&at: &usize| match columns[at].kind {
        Kind::Component { mixture: its, .. } => its == mixture,
        _ => false,
    };
    let among_leaders = |at: usize| study.leaders.iter().map(|one| one.row[at]).sum::<f64>();
    let mut parts: Vec<usize> = (0..centre.len()).filter(is_part).collect();
    parts.sort_by(|&a, &b| {
        centre[b].total_cmp(&centre[a]).then(among_leaders(b).total_cmp(&among_leaders(a)))
    });
    parts
}
