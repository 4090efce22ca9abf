//! An RFC 6902 patch has the result that json-patch gives it, or fails where that does.

#![no_main]

use serde_json::{Value as Json, json};
use wasmit_document::{Field, Step, Value};
use wasmit_fuzz::{Choices, assert_patch_leads_there, draft, parsed, to_serde};

const OPERATIONS: [&str; 6] = ["add", "remove", "replace", "move", "copy", "test"];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut choices = Choices::new(bytes);
    let mut model = choices.object(4);
    let before = parsed(&model);
    let mut draft = draft(&before);
    for _ in 0..=choices.up_to(4) {
        let root = draft.unrecorded().clone();
        let operations = (0..=choices.up_to(2)).map(|_| operation(&mut choices, &root));
        let patch: Json = operations.collect();
        let result = draft.json_patch(&Field::default(), &[], &parsed(&patch));

        let operations: json_patch::Patch = serde_json::from_value(patch.clone()).unwrap();
        let mut patched = model.clone();
        let applies = json_patch::patch(&mut patched, &operations).is_ok() && patched.is_object();
        assert_eq!(result.is_ok(), applies, "{patch} on {model}: {result:?}");
        if applies {
            model = patched;
        }
        assert_eq!(to_serde(draft.unrecorded()), model, "{patch} on {root}");
    }
    assert_patch_leads_there(&before, draft.unrecorded());
});

fn operation(choices: &mut Choices<'_>, root: &Value) -> Json {
    let name = OPERATIONS[choices.up_to(OPERATIONS.len() - 1)];
    let (path, from) = (pointer(choices, root), pointer(choices, root));
    json!({"op": name, "path": path, "from": from, "value": choices.value(2)})
}

fn pointer(choices: &mut Choices<'_>, root: &Value) -> String {
    let token = |step: &Step| match step {
        Step::Key(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
        Step::Index(index) => format!("/{index}"),
        Step::Item(_) => "/-".to_owned(),
    };
    choices.path(root).iter().map(token).collect()
}
