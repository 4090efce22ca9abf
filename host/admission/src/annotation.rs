//! Which policy set which field, as JSON text for an audit annotation or one on the object.

use std::collections::BTreeMap;

use wasmit_document::{Draft, Field, Value, write_string};

use crate::FieldChange;

const OBJECT_ANNOTATION: &str = "wasmit.dev/changed-by";

/// An object's annotations share 256 KiB, and an audit event should stay small too.
const MAX_BYTES: usize = 16 << 10;
const USUAL_NAME_BYTES: usize = 80;

type FieldsByPolicy = BTreeMap<String, Vec<String>>;

/// Such as `{"team-label":["metadata.labels.team"]}`. A list that was cut short ends in `…`.
pub(crate) fn summarize(changes: &[FieldChange]) -> String {
    let mut groups: Vec<_> =
        (changes.chunk_by(|left, right| left.policy == right.policy)).collect();
    groups.sort_by_key(|changes| &changes[0].policy);
    let share = MAX_BYTES / groups.len().max(1);
    let mut json = String::with_capacity(MAX_BYTES.min(changes.len() * USUAL_NAME_BYTES));
    let mut name = String::with_capacity(2 * USUAL_NAME_BYTES);
    json.push('{');
    for changes in groups {
        write_string(&changes[0].policy, &mut json);
        json.push_str(":[");
        let end = json.len() + share;
        for change in changes {
            change.field.name_into(&mut name);
            let is_cut = json.len() + name.len() + r#""","#.len() > end;
            write_string(if is_cut { "…" } else { &name }, &mut json);
            json.push(',');
            if is_cut {
                break;
            }
        }
        close(&mut json, "],");
    }
    close(&mut json, "}");
    json
}

fn close(json: &mut String, closer: &str) {
    json.truncate(json.trim_end_matches(',').len());
    json.push_str(closer);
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
    serde_json::from_str(&summarize(changes)).expect("a summary is a map of lists")
}

fn to_json(fields: &FieldsByPolicy) -> String {
    serde_json::to_string(fields).expect("a map of strings always serializes")
}
