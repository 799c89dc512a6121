//! Can the model be trusted?

use maud::{Markup, html};
use surrogate::Cluster;

use super::page::{self, HEIGHT, WIDTH};
use super::study::Study;
use crate::analysis::FEWEST_RECIPES;
use crate::analysis::statistics::{Z95, ends, mean, percent};
use crate::analysis::validation::{Trial, Trust, Validation};
use diagnostic::wording::{counted, listed, rounded, rounded_beside};
use plot::{Axis, Chart, Colour, Series};
use statrs::function::erf::erf;

pub fn section(study: &Study) -> Markup {
    let models = match &study.models {
        Ok(models) => models,
        Err(why) => return html! { p { (why) } (guidance(study)) },
    };
    let is_hopeful = (study.validations.iter().flatten()).any(|one| !one.is_refitted);
    let outcomes = models.outcomes.iter().zip(&study.validations).enumerate();
    html! {
        @for (at, (model, validation)) in outcomes {
            @let objective = &study.objectives[at];
            (study.heading(at))
            @if let (Some(model), Some(validation)) = (model, validation) {
                (verdict(validation))
                (page::charts([parity(&objective.name, validation), coverage(validation)]))
                details { summary { "The kernels" } (clusters(model.surrogate.clusters())) }
                (suspect_table(study, &validation.suspects))
            } @else if objective.role == control::Role::Exact {
                p { "It follows exactly from the inputs, and needs no model." }
            } @else {
                p {
                    "Fewer than " (FEWEST_RECIPES)
                    " different recipes have this outcome, which is too few to judge a model."
                }
            }
        }
        (guidance(study))
        p.note {
            "Each result is predicted by a model that was trained without it. "
            @if is_hopeful {
                "The kernel's settings were chosen on all results, which flatters these figures "
                "a little. "
            }
            "Far from the recipes tried, expect larger errors."
        }
    }
}

fn guidance(study: &Study) -> Markup {
    let sentences = crate::analysis::sentences(&study.summary.guidance);
    html! { @for sentence in sentences { p { (sentence) } } }
}

fn verdict(validation: &Validation) -> Markup {
    let &Validation { error, explained, coverage, .. } = validation;
    // Twice the standard error of a share of 95 %, and a little grace.
    let slack = 0.03 + 2.0 * (0.95 * 0.05 / validation.trials.len() as f64).sqrt();
    html! {
        p.warning[validation.trust() == Trust::None] {
            strong { @match validation.trust() {
                Trust::Good => "Yes, among recipes like those tried.",
                Trust::Rough => "Only for the broad trends.",
                Trust::None => "Not yet.",
            } }
            " It predicts " (percent(explained.clamp(0.0, 1.0))) " of the variation in "
            (counted(validation.trials.len(), "result"))
            ", with a typical miss of " (rounded_beside(error, error))
            ". Its 95\u{a0}% intervals hold " (percent(coverage)) " of them"
            @if coverage < 0.95 - slack { ", so it is surer than it should be" } "."
            @for (name, grouped) in &validation.grouped {
                " The results come in groups. With each " (name) " held out whole, it predicts "
                (percent(grouped.explained.clamp(0.0, 1.0)))
                " (R² = " (format!("{:.2}", grouped.explained))
                "), and that is what to expect of a new one."
            }
        }
    }
}

fn parity(name: &str, validation: &Validation) -> Chart {
    let is_suspect =
        |trial: &&Trial| validation.suspects.iter().any(|one| one.result == trial.result);
    let point = |trial: &Trial| (trial.measured, trial.predicted);
    let (low, high) =
        ends(validation.trials.iter().flat_map(|trial| [trial.measured, trial.predicted]));
    let x = Axis::linear(format!("measured {name}"));
    Chart::new("Predicted against measured", x, Axis::linear("predicted"))
        .sized(WIDTH, HEIGHT)
        .with(Series::line("perfect", [(low, low), (high, high)]).coloured(Colour::GREY))
        .with(Series::points("result", validation.trials.iter().map(point)).coloured(Colour::BLUE))
        .with(
            Series::points("suspect", validation.trials.iter().filter(is_suspect).map(point))
                .coloured(Colour::RED),
        )
}

fn coverage(validation: &Validation) -> Chart {
    let held = (0..=16).map(|step| {
        let reach = 0.2 * f64::from(step);
        let inside = (validation.trials.iter()).map(|trial| f64::from(trial.surprise() <= reach));
        let claimed = erf(reach / std::f64::consts::SQRT_2);
        (100.0 * claimed, 100.0 * mean(inside))
    });
    let (x, y) = ("interval (%)", "results inside it (%)");
    Chart::new("Coverage: below the line is too sure", Axis::linear(x), Axis::linear(y))
        .sized(WIDTH, HEIGHT)
        .with(Series::line("perfect", [(0.0, 0.0), (100.0, 100.0)]).coloured(Colour::GREY))
        .with(Series::line("model", held).coloured(Colour::BLUE))
}

fn clusters(clusters: &[Cluster]) -> Markup {
    let rows = clusters.iter().enumerate().map(|(index, cluster)| {
        let error = |mse: f64| rounded_beside(mse.sqrt(), mse.sqrt());
        let (winner, others) = (&cluster.ranking[0], &cluster.ranking[1..]);
        let others = others.iter().map(|one| format!("{} ({})", one.name, error(one.mse)));
        let others = Some(listed(others)).filter(|text| !text.is_empty());
        [
            (index + 1).to_string(),
            cluster.rows.len().to_string(),
            winner.name.clone(),
            error(winner.mse),
            others.unwrap_or("–".to_owned()),
        ]
    });
    page::table(["cluster", "results", "kernel", "its miss", "kernels that it beat"], rows)
}

fn suspect_table(study: &Study, suspects: &[Trial]) -> Markup {
    let rows = suspects.iter().map(|trial| {
        let (result, reach) = (study.results[trial.result], Z95 * trial.sd);
        let [predicted, reach] = [trial.predicted, reach].map(|value| rounded_beside(value, reach));
        let expected = format!("{predicted} ± {reach}");
        let cells = vec![study.label(result.id), rounded(trial.measured), expected];
        (cells, &result.row[..])
    });
    html! {
        @if suspects.is_empty() {
            p { "No result is suspect: none is far from what the others predict for it." }
        } @else {
            p {
                strong { (counted(suspects.len(), "suspect result")) }
                ", far from what the others predict. A surprise may be a slip or a discovery: "
                "check the notebook or repeat the recipe before you exclude it."
            }
            (study.recipe_table(["id", "measured", "predicted"], rows))
        }
    }
}
