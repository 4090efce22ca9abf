//! Which policy set which field, as JSON text for an audit annotation or one on the object.

use std::collections::BTreeMap;

use wasmit_document::{Draft, Field, Value};

use crate::FieldChange;

const OBJECT_ANNOTATION: &str = "wasmit.dev/changed-by";

/// An object's annotations share 256 KiB, and an audit event should stay small too.
const MAX_BYTES: usize = 16 << 10;

type FieldsByPolicy = BTreeMap<String, Vec<String>>;

/// Such as `{"team-label":["metadata.labels.team"]}`. A list that was cut short ends in `…`.
pub(crate) fn summarize(changes: &[FieldChange]) -> String {
    to_json(&by_policy(changes))
}

/// Adds to the object's annotation, since the API server may call a second time for one request.
pub(crate) fn record(object: &mut Value, changes: &[FieldChange]) {
    if changes.is_empty() || object.get("metadata").is_none() {
        return;
    }
    let keys = ["metadata", "annotations", OBJECT_ANNOTATION];
    let earlier = object
        .at(&keys)
        .and_then(Value::as_str)
        .filter(|text| text.len() <= MAX_BYTES);
    let mut fields: FieldsByPolicy = earlier
        .and_then(|text| serde_json::from_str(text).ok())
        .unwrap_or_default();
    for (policy, changed) in by_policy(changes) {
        let known = fields.entry(policy).or_default();
        known.extend(changed);
        known.sort();
        known.dedup();
    }
    let mut draft = Draft::new(object.clone(), object.clone());
    // It fails only if `annotations` is not a map, and then the API server refuses the object.
    if draft
        .set(
            &Field::from_keys(&keys),
            &[],
            &to_json(&fields).as_str().into(),
        )
        .is_ok()
    {
        *object = draft.finish().0;
    }
}

pub(crate) fn by_policy(changes: &[FieldChange]) -> FieldsByPolicy {
    let groups = || changes.chunk_by(|left, right| left.policy == right.policy);
    let share = MAX_BYTES / groups().count().max(1);
    let list_fields = |changes: &[FieldChange]| {
        let mut bytes = 0;
        let names = changes.iter().map(|change| change.field.name());
        let mut fields: Vec<_> = names
            .take_while(|name| {
                bytes += name.len() + 3;
                bytes <= share
            })
            .collect();
        if fields.len() < changes.len() {
            fields.push("…".to_owned());
        }
        (changes[0].policy.to_string(), fields)
    };
    groups().map(list_fields).collect()
}

fn to_json(fields: &FieldsByPolicy) -> String {
    serde_json::to_string(fields).expect("a map of strings always serializes")
}
