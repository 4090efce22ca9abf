use fastrand::Rng;

use super::{generate, json, to_serde};
use crate::{MAX_NESTING, Quantity, Value};

/// Builds every collection, so that writing cannot fall back on the source text.
fn rebuilt(value: &Value) -> Value {
    match value {
        Value::List(list) => Value::List(list.iter().map(rebuilt).collect()),
        Value::Map(map) => Value::Map(
            map.iter()
                .map(|(key, value)| (key.clone(), rebuilt(value)))
                .collect(),
        ),
        scalar => scalar.clone(),
    }
}

#[test]
fn damaged_text_is_accepted_and_read_exactly_as_serde_json_does() {
    let mut accepted = 0;
    for seed in 0..20_000 {
        let rng = &mut Rng::with_seed(seed);
        let value = generate::value(rng, 3);
        let mut text: Vec<char> = if rng.bool() {
            format!("{value}")
        } else {
            format!("{value:#}")
        }
        .chars()
        .collect();
        for _ in 0..rng.usize(..3) {
            let at = rng.usize(..=text.len());
            let end = (at + rng.usize(..2)).min(text.len());
            text.splice(
                at..end,
                rng.choice([
                    "", "{", "}", "[", "]", ",", ":", "\"", "\\", "\\u00e9", "0", "-", ".", " ",
                    "\t",
                ])
                .unwrap()
                .chars(),
            );
        }
        let text: String = text.into_iter().collect();
        let ours = Value::parse(&text)
            .ok()
            .map(|value| to_serde(&rebuilt(&value)));
        accepted += usize::from(ours.is_some());
        assert_eq!(ours, serde_json::from_str(&text).ok(), "{text}");
    }
    assert!((5_000..15_000).contains(&accepted));
}

#[test]
fn numbers_keep_their_digits() {
    let text = "[18446744073709551615,9007199254740993,1.10,-0,1E+400]";
    assert_eq!(rebuilt(&json(text)).to_json(), text);
    assert_eq!(json("[1,100]"), json("[1.0,1e2]"));
    assert_ne!(json("9007199254740993"), json("9007199254740992"));
}

#[test]
fn escapes_and_duplicate_keys_mean_what_they_mean_to_the_api_server() {
    let object = json(r#"{"a":1,"\u0061":2,"pair":"\ud83d\ude00\n","lone":"\ud83dx\ude00"}"#);
    assert_eq!(object.get("a"), Some(&json("2")));
    assert_eq!(object.get("pair").unwrap().as_str(), Some("😀\n"));
    assert_eq!(
        object.get("lone").unwrap().as_str(),
        Some("\u{fffd}x\u{fffd}")
    );
}

#[test]
fn an_error_names_the_cause_and_the_place() {
    let error = |text: &str| Value::parse(text).unwrap_err().to_string();
    assert_eq!(
        error("{\n  \"é\": 1,\n  \"b\" 2}"),
        "expected : at line 3, column 7"
    );
    assert_eq!(error(""), "the text ends too early at line 1, column 1");
    assert_eq!(
        error("{} x"),
        "more text follows the value at line 1, column 4"
    );
    assert!(error(&"[".repeat(MAX_NESTING + 1)).starts_with("values nest more than 10,000 deep"));
}

#[test]
fn quantities_compare_exactly() {
    let amount = |text| Quantity::parse(text).unwrap();
    for (left, right) in [
        ("1000m", "1"),
        ("1Ki", "1024"),
        ("1.5Gi", "1536Mi"),
        ("1e3", "1k"),
        (".5", "500m"),
        ("0.1n", "1n"),
        ("1E", "1e18"),
    ] {
        assert_eq!(amount(left), amount(right), "{left} and {right}");
    }
    assert!(amount("-1") < amount("0") && amount("1G") < amount("1Gi"));
    assert_eq!(amount("250m").to_f64(), 0.25);
    for text in ["", ".", "m", "1K", "1 Gi", "1.2.3", "--1", "1e", "1e99"] {
        assert_eq!(Quantity::parse(text), None, "{text}");
    }
}
