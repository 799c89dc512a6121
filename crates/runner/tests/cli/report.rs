//! What the report says of campaigns whose truth is known.

use rand::{Rng, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::lab::Lab;

const SPACE: &str = r#"
[variables]
support = { choices = ["<script>alert(1)</script>", "<img src=x>"] }
T = { min = 0, max = 100, step = 1 }
"<b>idle</b>" = { min = 0, max = 100, step = 1 }
[mixtures.metals]
components = ["Pt", "Co", "Ni"]
step = 0.05
"#;

/// Tells 60 random recipes, with the cells that `outcome` makes of their number, T and some noise.
fn told(objectives: &str, header: &str, outcome: impl Fn(usize, f64, f64) -> String) -> Lab {
    let lab = Lab::new(&format!("[objectives]\n{objectives}\n{SPACE}"));
    let rng = &mut ChaCha8Rng::seed_from_u64(1);
    let mut sheet = format!("support,T,<b>idle</b>,Pt,Co,Ni,{header}\n");
    for number in 1..=60 {
        let support = ["<script>alert(1)</script>", "<img src=x>"][number % 2];
        let (t, idle) = (number * 37 % 101, rng.random_range(0..=100));
        let (pt, co) = (rng.random_range(0..=10), rng.random_range(0..=10));
        let [pt, co, ni] = [pt, co, 20 - pt - co].map(|steps| f64::from(steps) / 20.0);
        let cells = outcome(number, t as f64, rng.random_range(-1.0..1.0));
        sheet += &format!("{support},{t},{idle},{pt},{co},{ni},{cells}\n");
    }
    lab.tell(&sheet).succeeds();
    lab
}

fn yielding(outcome: impl Fn(usize, f64, f64) -> String) -> Lab {
    told("yield = { goal = \"maximize\" }", "yield", outcome)
}

/// Has every kind of section and chart, and markup in its names.
pub fn rich_campaign() -> Lab {
    let objectives =
        "yield = { goal = \"maximize\" }\n\"<i>cost</i>\" = { goal = \"minimize\", at_most = 80 }";
    told(objectives, "yield,<i>cost</i>", |_, t, noise| match t {
        90.0.. => "failed,".to_owned(),
        _ => format!("{},{t}", t + noise / 10.0),
    })
}

pub struct Page(pub String);

impl Page {
    pub fn of(lab: &Lab) -> Self {
        lab.run("report --out page.html").succeeds().prints("page.html");
        Self(lab.read("page.html"))
    }

    /// The words without their tags.
    fn text(&self) -> String {
        let body = self.0.split_once("<body>").unwrap().1;
        let pieces = body.split('<').filter_map(|piece| piece.split_once('>'));
        let text: String = pieces.map(|(_, text)| text).collect();
        text.replace('\u{a0}', " ")
    }

    #[track_caller]
    fn says(&self, words: &str) -> &Self {
        let text = self.text();
        assert!(text.contains(words), "no `{words}` in {}", text.replace('\n', ""));
        self
    }

    #[track_caller]
    fn omits(&self, words: &str) -> &Self {
        assert!(!self.text().contains(words), "`{words}` is in the page");
        self
    }
}

#[test]
fn before_there_is_much_to_say_it_claims_nothing() {
    let lab = Lab::maximizing(SPACE);
    let page = Page::of(&lab);
    page.says("Nothing has been measured yet");
    let questions = ["best recipes", "improving", "trusted", "matters", "trade-offs", "drift"];
    let headings: Vec<_> = page.0.split("<h2>").skip(1).collect();
    assert_eq!(headings.len(), questions.len());
    for (section, question) in headings.into_iter().zip(questions) {
        assert!(section.split("</h2>").next().unwrap().contains(question));
    }

    let batch = lab.ask("--count 5");
    lab.answer(&batch, |row| if *row == batch[2] { 7.5 } else { 1.0 });
    Page::of(&lab)
        .says("lab-0003 is the best so far, with yield = 7.5.")
        .says("too early to say")
        .says("A model is shown once")
        .omits("NaN");
}

#[test]
fn it_finds_the_one_variable_that_matters() {
    Page::of(&yielding(|_, t, noise| (t + noise).to_string()))
        .says("Yes, among recipes like those tried.")
        .says("Most important for yield: T.")
        .says("Predicted yield over metals")
        .says("The blend hardly matters")
        .says("No result is suspect");
}

#[test]
fn noise_is_not_explained() {
    Page::of(&yielding(|_, _, noise| noise.to_string()))
        .says("Not yet.")
        .says("does not predict well enough")
        .omits("Most important");
}

#[test]
fn a_mistyped_result_is_suspect_until_it_is_excluded() {
    let slip = |number| if number == 7 { -40.0 } else { 0.0 };
    let lab = yielding(|number, t, noise| (t + noise + slip(number)).to_string());
    Page::of(&lab).says("1 suspect result").says("recipelab-0007");
    lab.run("exclude lab-0007").succeeds();
    Page::of(&lab).says("No result is suspect").says("left out of this page: lab-0007.");
}

#[test]
fn fronts_limits_and_failures_are_shown_and_markup_stays_text() {
    let lab = rich_campaign();
    let front = lab.status()["best"].as_array().unwrap().len();
    let page = Page::of(&lab);
    page.says(&format!("The front has {front} recipes."))
        .says("outside the limits")
        .says("against 0 of")
        .says("Where T is at least 9")
        .omits("Of the rest")
        .says("&lt;script&gt;alert(1)&lt;/script&gt;")
        .omits("NaN");
    for tag in ["<script", "<img", "<b>", "<i>"] {
        assert!(!page.0.contains(tag), "{tag}");
    }
    lab.edit("at_most = 80", "at_most = -1");
    Page::of(&lab).says("No recipe qualifies").omits("on the front");
}

#[test]
fn a_match_is_judged_by_its_distance() {
    let lab = told("size = { goal = \"match\", target = 37 }", "size", |_, t, _| t.to_string());
    Page::of(&lab).says("lab-0001 is the best so far, with size = 37.");
}

#[test]
fn progress_and_drift_follow_the_results() {
    for (slope, progress, drift) in [
        (0.0, "worth making", "No steady drift"),
        (2.0, "Drift was corrected", "Drift in yield of standard."),
    ] {
        let lab = Lab::maximizing(
            "[variables]\nT = { min = 0, max = 100, step = 1 }\n[references]\nstandard = { T = 50 }\n\
             [budget]\nbatch = 3",
        );
        for (batch, noise) in (0..).zip([0.2, -0.1, -0.2, 0.1, 0.1]) {
            lab.answer(&lab.ask(""), |row| {
                10.0 + slope * f64::from(batch) + noise * (0.1 * row.number("T")).cos()
            });
        }
        Page::of(&lab).says(progress).says(drift);
    }
}

#[test]
fn references_at_other_shared_values_are_not_compared() {
    let lab = Lab::maximizing(
        "[variables]\nT = { min = 0, max = 100, shared = true }\nx = { min = 0, max = 1 }\n\
         [references]\nstandard = { x = 0.5 }\n[budget]\nbatch = 6\nblock = 2",
    );
    lab.answer(&lab.ask(""), |row| row.number("T"));
    Page::of(&lab).says("different values of the shared variables").says("3, 0 comparable");
}

#[test]
fn a_run_leaves_a_report_and_only_reports_are_replaced() {
    let lab = Lab::maximizing(
        "[variables]\nT = { min = 300, max = 700 }\n[budget]\nevaluations = 4\n[oracle]\nbuiltin = \"catalyst\"",
    );
    lab.run("").succeeds().prints("report.html");
    let first = lab.read("lab.run/report.html");
    lab.run("report").succeeds().prints("report.html");
    assert_eq!(lab.read("lab.run/report.html"), first);

    lab.write("notes.html", "<!DOCTYPE html><p>A week of notes, and no copy of them.");
    lab.run("report --out notes.html").refuses("--force");
    assert!(lab.read("notes.html").contains("A week"));
    lab.run("report --out notes.html --force").succeeds();
    assert_eq!(lab.read("notes.html"), first);
}
