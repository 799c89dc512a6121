//! The campaign file: typed loosely, typed wrongly, and too large.

use runner::config::Settings;
use serde_json::{Value, json};

use crate::lab::{CONFIG, Lab, MAXIMIZE_YIELD};

const CLEAN: &str = r#"seed = 3
[objectives]
yield = { goal = "maximize" }
[variables]
"Träger" = { choices = ["1", "2.50"] }
T = { min = 300, max = 800, scale = "log" }
[mixtures.metals]
components = ["Pt", "Ir", "Au"]
total = [1, 1]
present = [2, 2]
[budget]
batch = 5
"#;

fn first_batch(config: impl AsRef<[u8]>) -> String {
    let lab = Lab::empty();
    lab.write(CONFIG, config);
    lab.ask("");
    lab.read("batch.csv")
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    let utf16 = format!("\u{feff}{CLEAN}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let windows = encoding_rs::WINDOWS_1252.encode(CLEAN).0.into_owned();
    let expected = first_batch(CLEAN);
    for saved in [
        format!("\u{feff}{CLEAN}").into_bytes(),
        CLEAN.replace('\n', "\r\n").into_bytes(),
        utf16,
        windows,
    ] {
        assert_eq!(first_batch(saved), expected);
    }
}

#[test]
fn a_file_reads_the_same_however_it_was_typed() {
    let respellings = [
        ("maximize", "Maximise"),
        ("[objectives]", "[Objectives]"),
        ("min = 300", "MIN = \"300\""),
        ("\"log\"", "\"LOG\""),
        (r#"["1", "2.50"]"#, "[1, 2.50]"),
        ("total = [1, 1]", "total = 1.0"),
        ("[2, 2]", "2"),
        ("batch = 5", "batch = 5.0"),
    ];
    let typed = respellings
        .iter()
        .fold(CLEAN.to_owned(), |text, (clean, typed)| text.replace(clean, typed));
    assert_eq!(first_batch(typed), first_batch(CLEAN));
}

#[test]
fn each_mistake_is_shown_at_its_line_with_what_to_do() {
    let mistakes = [
        ("batch = 5", "bacth = 5", "did you mean `batch`?", 12),
        ("[budget]", "[budgets]", "did you mean `budget`?", 11),
        ("batch = 5", "xyz = 5", "known here: batch, evaluations", 12),
        ("batch = 5", "seed = 5", "above the first table", 12),
        ("[mixtures.metals]", "[mixtures]", "such as [mixtures.metals]", 8),
        ("seed = 3", "oracle = \"valero\"", "keys from builtin", 1),
        ("\"2.50\"", "\"1 \"", "the space at an end", 5),
        ("min = 300", "min = .5", "a digit before it", 6),
        ("batch = 5", "batch = 0", "at least 1", 12),
        ("batch = 5", "batch = 2.5", "a whole number", 12),
        ("batch = 5", "target = { yeild = 1 }", "those are yield", 12),
        ("maximize", "maxmize", "did you mean `maximize`?", 3),
        ("\"maximize\"", "\"match\"", "needs a `target`", 3),
        ("\"maximize\"", "\"maximize\", target = 9", "under [budget]", 3),
        ("\"maximize\"", "\"maximize\", at_least = 9, at_most = 1", "no result could count", 3),
        ("\"maximize\"", "“maximize”", "straight quotes", 3),
        ("{ goal = \"maximize\" }", "\"maximize\"", "such as { goal = ", 3),
        ("goal = \"maximize\"", "at_least = 1", "no objective has a goal", 2),
        ("yield =", "Pt =", "also the name of a variable or component", 3),
        ("yield =", "yield (%) =", "goes in quotes", 3),
        ("T =", "batch =", "choose another name", 6),
        ("min = 300", "min = 900", "900", 6),
        ("min = 300", "min = nan", "expected a number", 6),
        ("min = 300", "min = 300,5", "with a point", 6),
        ("min = 300, ", "", "both `min` and `max`", 6),
        ("min = 300", "values = [1]", "does not go with `values`", 6),
        ("min = 300", "min = 300, earlier = \"hot\"", "expected a number", 6),
        ("\"2.50\"]", "\"2.50\"], descriptors = \"gone.csv\"", "gone.csv", 5),
        ("[2, 2]", "[1, 2, 3]", "one number, or two", 10),
        ("[budget]", "[constraints]\ncost = \"Pt + Irr <= 1\"\n[budget]", "Irr", 12),
        ("[budget]", "[references]\nold = { Pt = 1 }\n[budget]", "needs a value for Träger, T", 12),
        (
            "[budget]",
            "[references]\nold = { \"Träger\" = 1, T = 300, Pt = 1 }\n[budget]",
            "not a legal recipe",
            12,
        ),
        ("[budget]", "[control]\npopulaton = 9\n[budget]", "did you mean `population`?", 12),
        ("[budget]", "[surrogate]\nfolds = 1\n[budget]", "`folds`", 12),
        ("[budget]", "[ga]\nelitism = 2\n[budget]", "`elitism`: must be a share", 12),
        ("[budget]", "[oracle]\ncommand = []\n[budget]", "start with the program", 12),
    ];
    for (right, wrong, advice, line) in mistakes {
        let lab = Lab::new(CLEAN);
        lab.edit(right, wrong);
        lab.run("check").refuses(advice).warns(&format!("lab.toml:{line}:"));
    }
}

#[test]
fn a_missing_or_empty_file_says_what_is_needed() {
    Lab::empty().run("check").refuses("cannot read lab.toml");
    Lab::new("").run("check").refuses("nothing to vary");
}

#[test]
fn limits_are_refused_in_little_time_and_memory() {
    let numbered = |count: usize, line: &str| {
        (0..count).map(|at| format!("v{at} = {line}\n")).collect::<String>()
    };
    let x = "[variables]\nx = { min = 0, max = 1 }\n";
    let cases = [
        (format!("[variables]\n{}", numbered(1_996, "{ min = 0, max = 1 }")), "2,000 columns"),
        (format!("{x}[constraints]\n{}", numbered(10_001, "\"x <= 1\"")), "10,000 rules"),
        (
            format!(
                "{x}[constraints]\ndeep = \"{}x <= 1{}\"",
                "(".repeat(100_000),
                ")".repeat(100_000)
            ),
            "64",
        ),
        (format!("{x}[budget]\nbatch = 10001"), "10,000 recipes"),
        (format!("{x}y = {}", "[".repeat(100_000)), "recursion"),
        ("#".repeat(10_000_001), "10 MB"),
    ];
    for (rest, limit) in cases {
        let refusal = Lab::maximizing(&rest).run_capped("ask").refuses(limit);
        assert!(refusal.stderr.len() < 2_000, "the message for {limit} floods the screen");
    }
    Lab::maximizing(x).run_capped("ask --count 99999999999").refuses("10,000 recipes");
}

#[test]
fn the_largest_batch_is_given_in_little_memory() {
    let lab = Lab::maximizing("[variables]\nx = { min = 0, max = 1 }\ny = { min = 0, max = 1 }");
    lab.run_capped("ask --count 10000").succeeds().prints("10000 recipes");
}

#[test]
fn a_preset_gives_defaults_that_keys_override_one_by_one() {
    let strategy = |text: &str| {
        let lab = Lab::new(&format!(
            "preset = \"genacat\"\n{MAXIMIZE_YIELD}[variables]\nx = {{ min = 0, max = 1 }}\n{text}"
        ));
        let strategy = Settings::load(&lab.path(CONFIG)).unwrap().strategy;
        json!([strategy.surrogate, strategy.control, strategy.ga])
    };
    let mut expected = strategy("");
    assert_eq!((&expected[0]["folds"], &expected[1]["select"]), (&json!(15), &json!("best")));
    expected[0]["folds"] = json!(4);
    assert_eq!(strategy("[surrogate]\nFolds = 4\n[control]\n[ga]"), expected);
}

#[test]
fn settings_from_memory_keep_their_order_and_get_the_same_checks() {
    let lab = Lab::empty();
    let settings = |budget: Value| {
        let variables =
            json!({ "z": { "min": 0, "max": 1, "step": null }, "a b": { "choices": ["x", 2] } });
        let value = json!({ "objectives": { "yield": { "goal": "maximize" } }, "variables": variables, "budget": budget, "name": "hcn" });
        Settings::from_json(value, lab.folder())
    };
    let good = settings(json!({ "batch": 3 })).unwrap();
    assert!(good.space.columns().iter().map(|column| &column.name).eq(["z", "a b"]));
    assert_eq!((good.budget.batch, good.state), (3, lab.path("hcn.run")));
    assert!(
        settings(json!({ "bacth": 3 }))
            .err()
            .unwrap()
            .to_string()
            .contains("did you mean `batch`?")
    );
}

#[test]
fn schema_and_completions_come_from_the_parsers() {
    let lab = Lab::empty();
    let schema: Value = serde_json::from_str(&lab.run("schema").succeeds().stdout).unwrap();
    assert_eq!(schema["additionalProperties"], false);
    assert!(schema["$defs"]["Variable"]["properties"]["earlier"]["description"].is_string());
    lab.run("completions bash").succeeds().prints("--keep-results");
}
