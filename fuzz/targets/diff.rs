//! After any edits, json-patch reaches the same object by the patch, and the changes can be undone.

#![no_main]

use wasmit_document::{apply_difference, changes};
use wasmit_fuzz::{Choices, assert_patch_leads_there, draft, parsed, to_serde};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut choices = Choices::new(bytes);
    let object = choices.object(4);
    let before = parsed(&object);
    let mut draft = draft(&before);
    for _ in 0..=choices.up_to(7) {
        let earlier = draft.unrecorded().to_json();
        if choices.edit(&mut draft).is_err() {
            assert_eq!(draft.unrecorded().to_json(), earlier, "a failed edit stays");
        }
    }
    let (after, _) = draft.finish();
    assert_eq!(to_serde(&before), object, "an edit reached an old version");
    assert_patch_leads_there(&before, &after);

    // The same object with no history: its list items are not known to be the old ones.
    let unrelated = parsed(&to_serde(&after));
    assert_patch_leads_there(&before, &unrelated);
    let carried = apply_difference(&before, &before, &unrelated);
    assert_eq!(carried.as_ref(), Ok(&after), "from {before}");

    let mut undone = after.clone();
    for change in changes(&before, &after).iter().rev() {
        change.revert(&mut undone, &before);
    }
    assert_eq!(undone, before, "from {after}");
});
