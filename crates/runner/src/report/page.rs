//! The page around the sections, and the pieces that they are made of. `html!` escapes all text.

use maud::{Markup, PreEscaped, Render, html};

use crate::analysis::{Summary, aim};
use control::{Goal, Objective};
use plot::{Colour, Series};

/// How every report starts, and no other file.
pub const START: &str = "<!DOCTYPE html><!-- evocat report -->";
/// The page needs nothing from elsewhere, and a browser is told to hold it to that.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";
/// The rows of a table that are in view, and those that unfold.
const ROWS: usize = 20;
const FOLDED_ROWS: usize = 480;
/// The size of a chart: two fit across the page, and one fits a phone.
pub const WIDTH: u32 = 420;
pub const HEIGHT: u32 = 300;

pub fn whole(summary: &Summary, sections: &[(&str, Markup)]) -> String {
    let settings = summary.analysis.campaign.settings();
    let aims = Vec::from_iter(settings.outcomes.iter().map(aim)).join("; ");
    let page = html! {
        (PreEscaped(START))
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                link rel="icon" href="data:,";
                title { (settings.name) ": report" }
                style { (PreEscaped(include_str!("style.css"))) }
            }
            body {
                header {
                    h1 { (settings.name) }
                    p { "Aims: " (aims) "." }
                    p {
                        (summary.standing())
                        @if summary.stop.is_some() { " No more recipes will be proposed." }
                    }
                    @for notice in &summary.notices { p.note { (notice.to_string()) } }
                    nav { ol { @for (number, (question, _)) in (1..).zip(sections) {
                        li { a href={ "#q" (number) } { (question) } }
                    } } }
                }
                @for (number, (question, answer)) in (1..).zip(sections) {
                    section id={ "q" (number) } { h2 { (number) ". " (question) } (answer) }
                }
                footer.note { "Made by evocat " (env!("CARGO_PKG_VERSION")) "." }
            }
        }
    };
    page.into_string()
}

/// An objective's limits and target, each as a line that `line` makes.
pub fn marks(objective: &Objective, line: fn(&'static str, f64) -> Series) -> Vec<Series> {
    let limits = [objective.at_least, objective.at_most].into_iter().flatten();
    let limits = limits.map(|limit| line("limit", limit).coloured(Colour::BLACK));
    let target = match objective.goal {
        Some(Goal::Match(target)) => Some(line("target", target)),
        _ => None,
    };
    let target = target.map(|target| target.coloured(Colour::GREEN));
    limits.chain(target).collect()
}

/// A table of the first few of these rows, which says how many more there are.
pub fn table<Cell: Render>(
    headings: impl IntoIterator<Item = impl Render>,
    mut rows: impl ExactSizeIterator<Item = impl IntoIterator<Item = Cell>>,
) -> Markup {
    let head = html! { thead { tr { @for heading in headings { th { (heading) } } } } };
    let mut next = |count| {
        html! { div.table { table {
            (head)
            tbody { @for row in rows.by_ref().take(count) {
                tr { @for cell in row { td { (cell) } } }
            } }
        } } }
    };
    let (open, folded) = (next(ROWS), next(FOLDED_ROWS));
    html! {
        (open)
        @if folded.0.contains("<td>") { details { summary { "More rows" } (folded) } }
        @if rows.len() > 0 { p.note { "And " (rows.len()) " more." } }
    }
}

/// Charts in as many columns as fit.
pub fn charts(charts: impl IntoIterator<Item = impl Render>) -> Markup {
    html! { div.charts { @for chart in charts { (chart) } } }
}
