//! A merge keeps what is there, changes nothing when repeated, and on maps alone is RFC 7386.

#![no_main]

use serde_json::Value as Json;
use wasmit_document::{Field, Intent, Value, changes};
use wasmit_fuzz::{Choices, assert_patch_leads_there, draft, parsed, to_serde};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut choices = Choices::new(bytes);
    let intent = [Intent::Explicit, Intent::Default][choices.up_to(1)];
    let (object, addition) = (choices.object(4), choices.object(4));
    let (before, top) = (parsed(&object), Field::default());
    let context = || format!("{intent:?} {addition} into {object}");
    let mut draft = draft(&before);
    if draft.merge(&top, &[], &parsed(&addition), intent).is_err() {
        assert_eq!(draft.unrecorded(), &before, "{}", context());
        return;
    }
    let after = draft.unrecorded().clone();
    assert_patch_leads_there(&before, &after);

    for change in changes(&before, &after) {
        // An `env` item's new source replaces the old one.
        let is_in_env = change.field.ancestors().any(|it| it.key() == Some("env"));
        let is_kept = match intent {
            Intent::Default => change.before.as_ref().is_none_or(Value::is_null),
            Intent::Explicit => is_in_env || (change.after.is_some() && !change.is_reordering),
        };
        assert!(is_kept, "{change:?} in {}", context());
    }
    if intent == Intent::Explicit && !has_list(&addition) {
        let mut expected = object.clone();
        json_patch::merge(&mut expected, &addition);
        assert_eq!(to_serde(&after), expected, "{}", context());
    }

    if changes_a_ports_key(&addition) {
        return;
    }
    let again = draft.merge(&top, &[], &parsed(&addition), intent);
    assert_eq!(again, Ok(()), "{}", context());
    assert_eq!(draft.unrecorded(), &after, "{}", context());
});

/// A port that is found by its name can get another protocol, which makes it another port to the
/// other items of the same merge.
fn changes_a_ports_key(json: &Json) -> bool {
    let is_by_name = |port: &Json| {
        let has = |key| {
            port.get(key)
                .is_some_and(|it| !it.is_array() && !it.is_object())
        };
        port.get("protocol").is_some() && !has("port") && !has("containerPort")
    };
    let ports = json.get("ports").and_then(Json::as_array);
    let values = json.as_object().into_iter().flat_map(|map| map.values());
    let mut parts = values.chain(json.as_array().into_iter().flatten());
    ports.is_some_and(|ports| ports.iter().any(is_by_name)) || parts.any(changes_a_ports_key)
}

fn has_list(json: &Json) -> bool {
    let mut values = json.as_object().into_iter().flat_map(|map| map.values());
    json.is_array() || values.any(has_list)
}
