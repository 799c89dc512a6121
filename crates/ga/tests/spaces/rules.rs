//! The rule language: its spellings, its messages, and any text at all.

use ga::{Domain, MixtureSpec, Recipe, Space, SpaceError};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::{rng, spec};

fn with_rule(text: &str) -> Result<Space, SpaceError> {
    let variables = [
        ("support", Domain::choices(&["TiO2", "SiO2", "X-Phos"])),
        ("binder", Domain::choices(&["none", "SiO2"])),
        ("feed ratio", Domain::Values(vec![1.0, 2.5, 4.0])),
        ("température", Domain::stepped(300.0, 500.0, 100.0)),
    ];
    let metals = MixtureSpec {
        total: (0.5, 1.0),
        step: Some(0.25),
        ..MixtureSpec::new("metals", &["Pt", "In", "Co"], 1.0)
    };
    Space::new(spec(&variables, &[metals], &[text]))
}

fn recipes(text: &str) -> Vec<Recipe> {
    with_rule(text).unwrap().list(10_000).unwrap()
}

#[test]
fn spellings_of_one_rule_agree() {
    let groups: &[&[&str]] = &[
        &[
            "2*Pt + In <= 1",
            "1 ≥ In + Pt×2",
            "Pt <= (1 - In)/2",
            "-(Pt + In/2) >= -.5",
            "not 2e0*Pt + `In` > 1.",
            "2*Pt+In-1<=0",
        ],
        &["Pt >= 0.25 and Pt < In", "0.25 <= Pt < In", "In > Pt > 0"],
        &[
            "if support == 'TiO2' then température <= 400",
            "IF \"TiO2\" = support THEN température In (300, 400)",
            "support != ‘TiO2’ Or\n température < 500",
        ],
        &["support in ['TiO2', 'X-Phos',]", "support not in ['SiO2']", "NOT support == “SiO2”"],
        &["support == binder", "support == 'SiO2' and binder == 'SiO2'", "not support != binder"],
        &[
            "not (has(Pt) and has(In))",
            "COUNT(Pt, In) <= 1",
            "Pt == 0 or In == 0",
            "if Has(Pt) then not has(In)",
        ],
        &[
            "metals == 0.75 and count(metals) == 2",
            "Pt + In + Co == 3/4 and count(Pt, In, Co) == 2",
        ],
        &["has(Pt) or has(In) and has(Co)", "has(Pt) or (has(In) and has(Co))"],
        &[
            "`feed ratio` * 100 <= température - 100",
            "`feed ratio` == 1 or `feed ratio` == 2.5 and température > 300 or température == 500",
        ],
    ];
    let everything = recipes("Pt >= 0").len();
    for group in groups {
        let first = recipes(group[0]);
        assert!(!first.is_empty() && first.len() < everything, "{}", group[0]);
        group.iter().for_each(|text| assert!(recipes(text) == first, "{text}"));
    }
}

#[test]
fn a_fault_is_pointed_at_and_explained() {
    let cases = [
        ("Pt + CO <= 1", "CO", "did you mean `Co`?"),
        ("temperature <= 400", "temperature", "did you mean `température`?"),
        ("feed ratio <= 2", "feed", "put `feed ratio` in backticks"),
        ("support == TiO2", "TiO2", "a label goes in quotes"),
        ("support == 'Ti02'", "'Ti02'", "did you mean 'TiO2'?"),
        ("support == 'TiO2", "'", "never closed"),
        ("support <= 3", "support", "has labels"),
        ("sqrt(Pt, In) <= 2", "sqrt", "takes one number"),
        ("Pt / (1 - 1) <= 2", "Pt / (1 - 1)", "divides by zero"),
        ("30Pt <= 2", "Pt", "needs `*`"),
        ("Pt <= 0,5", ",", "decimal point"),
        ("Pt <= 50%", "%", "units of the column"),
        ("Pt =< 1", "<", "the comparisons are"),
        ("Pt + In", "Pt + In", "neither true nor false"),
        ("if has(Pt) has(In)", "has", "expected `then`"),
        ("most(Pt, In) <= 1", "most", "no function"),
        ("(Pt <= 1", "", "ends where `)`"),
        ("Pt <= 1e999", "1e999", "too large"),
    ];
    for (text, culprit, words) in cases {
        let Err(SpaceError::Invalid { message, span: Some(span), .. }) = with_rule(text) else {
            panic!("accepted: {text}")
        };
        assert!(
            &text[span.clone()] == culprit && message.contains(words),
            "{text}: {span:?} {message}"
        );
    }
}

#[test]
fn nesting_and_length_have_limits() {
    let nested = |levels: usize| {
        format!("{}has(Pt){}", "(has(In) or has(Co) and ".repeat(levels), ")".repeat(levels))
    };
    assert!(with_rule(&nested(64)).unwrap().sample(3, &mut rng(0)).is_ok());
    for text in [
        nested(65),
        "(".repeat(100_000),
        "not ".repeat(100_000),
        "-".repeat(100_000),
        "if ".repeat(100_000),
        "Pt in [".repeat(100_000),
    ] {
        assert!(with_rule(&text).is_err());
    }
    assert!(with_rule(&nested(65)).unwrap_err().to_string().contains("64 levels"));
    assert!(with_rule(&format!("{}In <= 1", "Pt + ".repeat(10_000))).is_ok());
    assert!(
        with_rule(&format!("{}In <= 1", "metals + ".repeat(60_000)))
            .unwrap_err()
            .to_string()
            .contains("200,000 terms")
    );
    assert!(
        with_rule(&format!("Pt{} <= 1", "*1.1/1.1000001".repeat(10_000)))
            .unwrap_err()
            .to_string()
            .contains("too many digits")
    );
}

fn survives(text: &str) {
    match with_rule(text) {
        Ok(space) => {
            for recipe in space.sample(2, &mut rng(0)).unwrap_or_default() {
                assert_eq!(space.violations(&space.row(&recipe)), [""; 0]);
            }
        }
        Err(SpaceError::Invalid { span, .. }) => {
            assert!(span.is_none_or(|span| text.get(span).is_some()))
        }
        Err(other) => panic!("{other}"),
    }
}

const NUMBER: &str =
    r"(Pt|In|metals|température|`feed ratio`|count\(Pt, support\)|0|0\.25|1e99|1e-99|[0-9]{1,20})";
const TOKENS: &str = concat!(
    "((Pt|In|support|binder|metals|'SiO2'|has|count|if|then|not|and|or|in|",
    r"<=|==|!=|[-+*/<>,()\[\]`']|0|2\.5) ?){0,12}"
);

fn arithmetic() -> impl Strategy<Value = String> {
    let side = |signs: usize| format!("{NUMBER}([-+*/]{NUMBER}){{0,{signs}}}");
    proptest::string::string_regex(&format!("{}(<|<=|==|!=){}", side(4), side(2))).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gets_an_answer(text in any::<String>()) {
        survives(&text);
    }

    #[test]
    fn any_string_of_tokens_gets_an_answer(text in TOKENS) {
        survives(&text);
    }

    #[test]
    fn any_arithmetic_gets_an_answer(text in arithmetic()) {
        survives(&text);
    }
}

#[test]
fn all_rules_together_have_a_limit() {
    let rules = vec!["m <= 1"; 2_501];
    let error =
        Space::new(crate::spec(&[], &[crate::mixture(2_000, 1.0, None)], &rules)).unwrap_err();
    let message = error.to_string();
    assert!(message.contains("`r2500`") && message.contains("5,000,000 terms"), "{message}");
}
