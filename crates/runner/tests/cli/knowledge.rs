//! Related work, hunches and cheaper fidelities.

use crate::advice::{PLANE, grid, height, hill};
use crate::lab::{Lab, Row};

fn mean_height(rows: &[Row]) -> f64 {
    rows.iter().map(height).sum::<f64>() / rows.len() as f64
}

fn with_sheet(sign: f64) -> Lab {
    let lab = Lab::maximizing(&format!(
        "{PLANE}[budget]\nbatch = 4\n[related.old]\nsheet = \"old.csv\"\ncolumns = {{ yield = \"rate\", z = \"Z value\" }}\n"
    ));
    let rows = grid(|x, z| format!("{},someone", 5.0 + sign * 0.01 * hill(x + 0.05, z)));
    lab.write(
        "old.csv",
        format!("Results of 2025\n\nX,Z value,rate,operator\n{rows}0.5,0.5,n.d.,\n"),
    );
    lab
}

/// With one source, half of a first batch follows it. The rest are spread out, to test it.
#[track_caller]
fn assert_half_follows(rows: &[Row]) {
    let mut heights = Vec::from_iter(rows.iter().map(height));
    heights.sort_by(|a, b| b.total_cmp(a));
    let (following, spread) = heights.split_at(rows.len() / 2);
    assert!(
        following.iter().all(|&it| it > 70.0) && spread[spread.len() - 1] < 50.0,
        "{heights:?}"
    );
}

#[test]
fn related_work_guides_the_first_batch_and_is_never_a_result() {
    let lab = with_sheet(1.0);
    let before = lab.read("old.csv");
    lab.run("check")
        .succeeds()
        .warns("49 results in 1 source")
        .warns("yield as `rate`")
        .warns("left out: operator")
        .warns("or a number: 1");
    let first = lab.ask("");
    assert_half_follows(&first);
    assert_eq!(lab.status()["best"], serde_json::json!([]));
    lab.run("export --out old.csv --force").refuses("never replaced");
    assert_eq!(lab.read("old.csv"), before);
    lab.write("old.csv", before + "0.1,0.1,5,\n");
    lab.run("status").succeeds().warns("`old` has changed");
    std::fs::remove_file(lab.path("old.csv")).unwrap();
    lab.answer(&first, height);
    lab.run("ask --force").refuses("the related work `old`: cannot read");
}

#[test]
fn results_overrule_a_source_that_misleads() {
    let lab = with_sheet(-1.0);
    (0..5).for_each(|_| lab.answer(&lab.ask(""), height));
    assert!(lab.status()["best"][0]["yield"].as_f64().unwrap() > 95.0);
    lab.run("status").succeeds().prints("Related work that has not held: `old`");
}

#[test]
fn another_campaign_is_a_source_and_this_one_is_not() {
    let lab = Lab::maximizing(&format!(
        "{PLANE}w = {{ choices = [\"a\", \"b\"] }}\n[related.last]\ncampaign = \"last.toml\"\n"
    ));
    lab.write("last.toml", format!("[objectives]\nyield = {{ goal = \"maximize\" }}\n{PLANE}"));
    lab.write("last.csv", format!("x,z,yield\n{}", grid(|x, z| hill(x, z).to_string())));
    let mut tell = std::process::Command::new(crate::lab::RUNNER);
    crate::lab::Outcome::of(tell.current_dir(lab.folder()).args([
        "tell",
        "-c",
        "last.toml",
        "last.csv",
    ]))
    .succeeds();
    lab.run("check").succeeds().warns("It lacks: w");
    assert_half_follows(&lab.ask(""));
    lab.edit("last.toml", "lab.toml");
    lab.run("check").refuses("circular");
}

#[test]
fn every_second_recipe_follows_all_hunches_even_one_at_a_time() {
    let hunches = "[hunches]\na = \"x >= 0.97\"\nb = \"z <= 0.03\"";
    let lab = Lab::maximizing(&format!("{PLANE}{hunches}"));
    let follows = |row: &Row| row.number("x") >= 0.97 && row.number("z") <= 0.03;
    let singles = Vec::from_iter((0..4).map(|_| follows(&lab.ask("--count 1")[0])));
    assert_eq!(singles, [true, false, true, false]);
}

#[test]
fn hunches_lead_until_results_judge_them() {
    let lab =
        Lab::maximizing(&format!("{PLANE}[hunches]\nright = \"x > 0.5\"\nwrong = \"z > 0.95\"\n"));
    let first = lab.ask("");
    assert!(first.iter().filter(|row| row.number("z") > 0.95).count() >= 2, "{first:?}");
    lab.tell(&format!("x,z,yield\n{}", grid(|x, z| hill(x, z).to_string()))).succeeds();
    lab.run("status").succeeds().prints("have held: `right`").prints("have not held: `wrong`");
    lab.edit("z > 0.95", "zz > 0.7");
    lab.run("check").refuses("wrong = \"zz > 0.7\"");
}

#[test]
fn a_screen_comes_first_costs_less_and_is_never_the_best() {
    let lab = Lab::maximizing(&format!(
        "{PLANE}[budget]\nbatch = 4\nevaluations = 12\n[fidelities]\nscreen = {{ cost = 0.1, batch = 30 }}\n"
    ));
    let screens = lab.ask("");
    assert!(screens.len() == 30 && screens.iter().all(|row| row.text("fidelity") == "screen"));
    lab.answer(&screens, |row| 500.0 + 3.0 * height(row));
    let status = lab.status();
    assert_eq!(
        (status["spent"].as_f64(), status["best"].as_array().map(Vec::len)),
        (Some(3.0), Some(0))
    );
    let full = lab.ask("");
    assert!(
        full.iter().all(|row| row.text("fidelity") == "full") && mean_height(&full) > 85.0,
        "{full:?}"
    );
    lab.answer(&full, height);
    let promoted = lab.ask(&format!("-n 1 --repeat {} --at fidelity=full", screens[0].text("id")));
    assert_eq!(promoted[0].cells(&["x", "fidelity"]), format!("{},full", screens[0].text("x")));
    lab.edit("[fidelities]\nscreen = { cost = 0.1, batch = 30 }", "");
    assert!(lab.status()["best"][0]["yield"].as_f64().unwrap() <= 100.0);
}

#[test]
fn a_run_with_a_screen_keeps_its_budget() {
    let lab = Lab::maximizing(&format!(
        "{PLANE}[budget]\nbatch = 4\nevaluations = 16\n[fidelities]\nscreen = {{ cost = 0.25 }}\n[oracle]\nbuiltin = \"catalyst\""
    ));
    lab.run("").succeeds().warns("measured by `screen`");
    let costs = Vec::from_iter(
        lab.export().iter().map(|row| if row.text("fidelity") == "full" { 1.0 } else { 0.25 }),
    );
    assert!(
        costs.contains(&0.25) && (15.0..=16.0).contains(&costs.iter().sum::<f64>()),
        "{costs:?}"
    );
}

#[test]
fn elements_that_are_alike_are_predicted_alike() {
    let lab = Lab::maximizing(
        "[variables]\nM = { choices = [\"Li\", \"Na\", \"K\", \"Rb\", \"Cs\", \"Pd\", \"Pt\", \"Rh\", \"Ir\", \"Ru\"] }\n",
    );
    lab.tell("M,yield\nLi,70\nNa,80\nK,85\nCs,82\nPd,10\nPt,12\nRh,8\nRu,15\n").succeeds();
    lab.write("ideas.csv", "M\nRb\nIr\n");
    lab.run("predict ideas.csv --out predicted.csv").succeeds();
    let rows = lab.rows("predicted.csv");
    assert!(rows[0].number("yield_mean") > rows[1].number("yield_mean") + 30.0);
}

#[test]
fn a_first_batch_has_every_label() {
    let labels = Vec::from_iter((0..48).map(|it| format!("L{it}")));
    let lab = Lab::maximizing(&format!(
        "{PLANE}ligand = {{ choices = {labels:?} }}\nbase = {{ choices = [1, 2, 3] }}\n[budget]\nbatch = 48"
    ));
    assert_eq!(
        std::collections::BTreeSet::from_iter(
            lab.ask("").iter().map(|row| row.text("ligand").to_owned())
        )
        .len(),
        48
    );
}
