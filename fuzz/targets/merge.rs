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

    let again = draft.merge(&top, &[], &parsed(&addition), intent);
    assert_eq!(again, Ok(()), "{}", context());
    assert_eq!(draft.unrecorded(), &after, "{}", context());
});

fn has_list(json: &Json) -> bool {
    let mut values = json.as_object().into_iter().flat_map(|map| map.values());
    json.is_array() || values.any(has_list)
}
