//! Any text is accepted, read and written as serde_json would.

#![no_main]

use serde_json::Value as Json;
use serde_json::value::RawValue;
use wasmit_document::Value;

libfuzzer_sys::fuzz_target!(|text: &str| {
    // Skipping a value checks its syntax alone: like the API server, it takes any escape or number.
    let is_json = serde_json::from_str::<&RawValue>(text).is_ok();
    let parsed = Value::parse(text);
    assert_eq!(parsed.is_ok(), is_json, "{parsed:?}");
    let Ok(value) = parsed else { return };

    // What a guest gets has one meaning in every parser: no key twice, and no half of a character.
    let written = value.to_json();
    let rebuilt = rebuild(&value).to_json();
    assert_eq!(Value::parse(&written).as_ref(), Ok(&value));
    assert_eq!(Value::parse(&rebuilt).as_ref(), Ok(&value));
    assert_eq!(separators(&written), separators(&rebuilt), "{written}");
    let read = |text: &str| serde_json::from_str::<Json>(text).ok();
    assert_eq!(read(&written), read(&rebuilt));
    if let Some(expected) = read(text) {
        assert_eq!(read(&rebuilt), Some(expected));
    }
});

/// From what the reader finds, with none of the source's text.
fn rebuild(value: &Value) -> Value {
    match value {
        Value::List(list) => Value::List(list.iter().map(rebuild).collect()),
        Value::Map(map) => {
            let entries = map.iter().map(|(key, value)| (key.clone(), rebuild(value)));
            Value::Map(entries.collect())
        }
        scalar => scalar.clone(),
    }
}

/// The commas outside strings.
fn separators(json: &str) -> usize {
    let unescaped = json.replace(r"\\", "").replace(r#"\""#, "");
    let outside = unescaped.split('"').step_by(2);
    outside.map(|part| part.matches(',').count()).sum()
}
