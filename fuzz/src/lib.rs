//! What the targets share: documents and edits made from a fuzzer's bytes, and checks of a result.

mod choices;

use serde_json::Value as Json;
use wasmit_document::{Draft, Patch, Value};

pub use crate::choices::Choices;

/// Through its text, so that the value is as lazy as a review's.
pub fn parsed(json: &Json) -> Value {
    Value::parse(&json.to_string()).expect("serde_json writes JSON")
}

pub fn to_serde(value: &Value) -> Json {
    serde_json::from_str(&value.to_json()).expect("a value is written as JSON")
}

pub fn draft(object: &Value) -> Draft {
    Draft::new(object.clone(), object.clone())
}

/// json-patch has to get from one value to the other with the patch between them.
pub fn assert_patch_leads_there(before: &Value, after: &Value) {
    let patch = Patch::between(before, after);
    let text = patch.to_json();
    let operations: json_patch::Patch = serde_json::from_str(&text).expect("RFC 6902");
    let mut patched = to_serde(before);
    json_patch::patch(&mut patched, &operations)
        .unwrap_or_else(|error| panic!("{text} on {before}: {error}"));
    assert_eq!(patched, to_serde(after), "{text} on {before}");
    assert_eq!(patch.is_empty(), before == after, "{text} on {before}");
}
