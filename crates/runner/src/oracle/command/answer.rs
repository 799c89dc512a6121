//! Reading what a command answered.

use control::{Objective, Role};
use serde_json::{Map, Value};

use crate::campaign::Verdict;
use crate::oracle::{AnswerFormat, verdict_of};
use diagnostic::wording::shortened;

/// How much of an answer or a reason a message repeats, in characters.
const EXCERPT: usize = 300;

/// The answer that some output ends with: its last line, or an object that was printed on several.
pub fn ending_of(output: &str) -> &str {
    let output = output.trim_end();
    let line_starts = output.rmatch_indices(['\n', '\r']).map(|(at, _)| at + 1).chain([0]);
    let mut endings = line_starts.map(|start| &output[start..]);
    let last_line = endings.clone().next().unwrap_or(output);
    // Inner objects are indented.
    let object = endings.find(|ending| ending.starts_with('{'));
    object.filter(|text| as_object(text).is_some()).unwrap_or(last_line)
}

fn as_object(text: &str) -> Option<Map<String, Value>> {
    serde_json::from_str(&quote_non_finite(text)).ok()
}

/// Reads the results by objective, or says why the text is not an answer.
pub fn parse(
    text: &str,
    format: AnswerFormat,
    objectives: &[Objective],
) -> Result<Verdict, String> {
    let text = text.trim_start_matches('\u{feff}').trim();
    if let Some(object) = as_object(text) {
        return from_object(&object, objectives);
    }
    let shown = excerpt(text);
    match (format, number(text)) {
        (AnswerFormat::Number, Some(value)) => Ok(verdict_of(vec![value])),
        (AnswerFormat::Json, Some(value)) if value.is_nan() => Ok(verdict_of(vec![value])),
        (AnswerFormat::Number, None) => Err(format!("is not a number: {shown}")),
        (AnswerFormat::Json, Some(_)) if objectives.len() == 1 => Err(format!(
            "is the bare number {shown}; to accept that, set `answer = \"number\"` in [oracle]"
        )),
        (AnswerFormat::Json, _) => {
            let example: Value = objectives.iter().map(|it| (&it.name, 1.5)).collect();
            Err(format!("is not a JSON object such as {example}: {shown}"))
        }
    }
}

fn from_object(object: &Map<String, Value>, objectives: &[Objective]) -> Result<Verdict, String> {
    let is_number = |it: &Objective| object.get(&it.name).is_some_and(Value::is_number);
    match object.get("failed").map(unboxed) {
        _ if objectives.iter().any(|it| it.name == "failed") => {}
        None | Some(Value::Null | Value::Bool(false)) => {}
        Some(Value::Number(flag)) if flag.as_f64() == Some(0.0) => {}
        Some(Value::String(why)) if why.is_empty() && objectives.iter().all(is_number) => {}
        Some(Value::String(why)) => return Ok(Verdict::Failed(excerpt(why))),
        Some(_) => return Ok(Verdict::Failed("no reason given".into())),
    }
    let value_of = |Objective { name, role, .. }: &Objective| {
        let is_test = *role == Role::Pass;
        let Some(value) = object.get(name) else {
            let keys = object.keys().cloned().collect::<Vec<_>>().join("`, `");
            return Err(format!("lacks the objective `{name}`; it has `{}`", excerpt(&keys)));
        };
        match unboxed(value) {
            // JavaScript and Julia write NaN as null.
            Value::Null => Some(f64::NAN),
            Value::Bool(passed) if is_test => Some(f64::from(*passed)),
            Value::String(text) => number(text).or_else(|| {
                let at = ["no", "yes", "fail", "pass", "false", "true"]
                    .iter()
                    .position(|it| it.eq_ignore_ascii_case(text));
                at.filter(|_| is_test).map(|at| (at % 2) as f64)
            }),
            other => other.as_f64(),
        }
        .ok_or_else(|| format!("gives `{name}` as {}, not a number", excerpt(&value.to_string())))
    };
    objectives.iter().map(value_of).collect::<Result<_, _>>().map(verdict_of)
}

/// R and NumPy write a single value as a list of one.
fn unboxed(value: &Value) -> &Value {
    match value.as_array().map(Vec::as_slice) {
        Some([only]) => only,
        _ => value,
    }
}

/// Also reads Fortran's `1.5D+03`.
fn number(text: &str) -> Option<f64> {
    text.trim().replace(['D', 'd'], "e").parse().ok()
}

/// Python writes `NaN` and `-Infinity` into JSON, and C's printf `-nan` and `inf`. JSON has no
/// such words, so they are put in quotes.
fn quote_non_finite(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len());
    let (mut in_string, mut escaped) = (false, false);
    for piece in text.split_inclusive(['"', '\\', ':', ',', '[', ']', '}']) {
        let word = piece.trim_end_matches([',', ']', '}']);
        if !in_string && word.trim().parse().is_ok_and(|value: f64| !value.is_finite()) {
            quoted.extend(["\"", word.trim(), "\"", &piece[word.len()..]]);
        } else {
            quoted.push_str(piece);
        }
        let is_escaped = escaped && piece.len() == 1;
        in_string ^= piece.ends_with('"') && !is_escaped;
        escaped = piece.ends_with('\\') && !is_escaped;
    }
    quoted
}

/// As much of a command's output as a message repeats.
pub fn excerpt(text: &str) -> String {
    shortened(text, EXCERPT)
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use serde_json::json;

    fn read(text: &str, format: AnswerFormat) -> Result<Value, String> {
        parse(text, format, &[Objective { name: "y".into(), ..Objective::default() }])
            .map(|verdict| json!(verdict))
    }

    #[test]
    fn reads_answers_as_programs_write_them() {
        for text in [
            r#"{"y": 1500}"#,
            r#"{"y": [1500], "failed": [false]}"#,
            r#"{"y": 1500, "failed": ""}"#,
            "\u{feff}{\r\n  \"y\": 1.5e3\r\n}\r\n",
            r#"{"y": "1.5D+03", "failed": false}"#,
            r#"{"note": "a \"b\": NaN, \\", "other": [NaN, -Infinity], "y": 1500, "failed": null}"#,
        ] {
            assert_eq!(read(text, AnswerFormat::Json), Ok(json!({"done": [1500]})), "{text}");
        }
        assert_eq!(read("  0.15D+04 ", AnswerFormat::Number), Ok(json!({"done": [1500]})));
    }

    #[test]
    fn what_is_not_finite_has_failed() {
        for text in
            [r#"{"y": NaN}"#, r#"{"y":-nan }"#, r#"{"y": -Infinity}"#, r#"{"y": null}"#, "NaN"]
        {
            for format in [AnswerFormat::Json, AnswerFormat::Number] {
                assert!(read(text, format).unwrap()["failed"].is_string(), "{text}");
            }
        }
    }

    #[test]
    fn an_unreadable_answer_names_its_fault() {
        for (text, fault) in [
            ("42", "answer = \"number\""),
            (r#"{"Y": 1}"#, "lacks the objective `y`; it has `Y`"),
            (r#"{"y": true}"#, "not a number"),
            (r#"{"y": "fail"}"#, "not a number"),
            (r#"{"y": [1, 2]}"#, "not a number"),
            ("{'y': 1}", r#"such as {"y":1.5}"#),
        ] {
            assert!(read(text, AnswerFormat::Json).unwrap_err().contains(fault), "{text}");
        }
        assert!(read("1,5", AnswerFormat::Number).is_err());
    }

    proptest! {
        #[test]
        fn a_reason_comes_through_unchanged(why in r#"(NaN|inf|[:,"\\}\] é]){0,12}"#) {
            let text = format!(r#"{{"failed": {}, "y": NaN}}"#, Value::from(why.as_str()));
            prop_assert_eq!(read(&text, AnswerFormat::Json), Ok(json!({"failed": why})));
        }
    }
}
