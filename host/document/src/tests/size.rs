//! The deepest and widest objects that the API server accepts, on a small stack.

use std::time::Instant;

use super::{draft, json, steps, top};
use crate::{EditError, Intent, Patch, Value, apply_difference, changes};

fn nested(leaf: &str) -> Value {
    json(&format!(
        "{}{leaf}{}",
        r#"{"a": ["#.repeat(5000),
        "]}".repeat(5000)
    ))
}

#[test]
fn ten_thousand_levels_need_no_large_stack() {
    let work = || {
        let (before, after) = (nested("1"), nested("2"));
        assert_ne!(before, after);
        assert_eq!(json(&before.to_json()), before);
        let mut draft = draft(&before);
        draft.set(&top(), &[], &after).unwrap();
        assert_eq!(draft.unrecorded(), &after);
        assert!(!changes(&before, draft.unrecorded()).is_empty());
        assert_eq!(
            Patch::between(&before, draft.unrecorded())
                .apply(&before)
                .as_ref(),
            Ok(&after)
        );
        assert_eq!(apply_difference(&before, &before, &after), Ok(after));
    };
    // What is left of a guest's stack for the host's calls.
    std::thread::Builder::new()
        .stack_size(1 << 20)
        .spawn(work)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn two_hundred_thousand_keys_merge_and_diff() {
    let wide = |from: usize| {
        let entries: Vec<_> = (from..from + 200_000)
            .map(|key| format!(r#""k{key}":"v""#))
            .collect();
        format!("{{{}}}", entries.join(","))
    };
    let object = json(&format!(r#"{{"data":{}}}"#, wide(0)));
    let mut draft = draft(&object);
    draft
        .merge(
            &top(),
            &steps("data"),
            &json(&wide(100_000)),
            Intent::Explicit,
        )
        .unwrap();
    assert_eq!(changes(&object, draft.unrecorded()).len(), 100_000);
    assert_eq!(
        Patch::between(&object, draft.unrecorded())
            .apply(&object)
            .as_ref(),
        Ok(draft.unrecorded())
    );
}

#[test]
fn serde_json_is_given_any_depth_and_every_digit() {
    let value = nested("1.50000000000000000001");
    assert_eq!(serde_json::to_string(&value).unwrap(), value.to_json());
    assert_eq!(serde_json::to_string(&json("[1.50]")).unwrap(), "[1.50]");
}

#[test]
fn a_long_edit_ends_at_its_deadline_and_leaves_nothing() {
    let hundred = |item: &str| format!("[{}]", [item; 100].join(","));
    let object = json(r#"{"a":[]}"#);
    let mut draft = draft(&object).until(Instant::now());
    let patch = json(&hundred(r#"{"op":"add","path":"/a/-","value":1}"#));
    let patched = draft.json_patch(&top(), &[], &patch);
    let merged = draft.merge(&top(), &steps("a"), &json(&hundred("1")), Intent::Explicit);
    assert_eq!([patched, merged], [const { Err(EditError::OutOfTime) }; 2]);
    assert_eq!(draft.unrecorded(), &object);
}

#[test]
fn moving_a_value_to_and_fro_counts_as_copying_it() {
    let object = json(&format!(r#"{{"a":[{}0]}}"#, "0,".repeat(70_000)));
    let twice = r#"{"op":"move","from":"/a","path":"/b"},{"op":"move","from":"/b","path":"/a"}"#;
    let (patch, mut draft) = (json(&format!("[{twice}]")), draft(&object));
    draft.json_patch(&top(), &[], &patch).unwrap();
    let error = draft.json_patch(&top(), &[], &patch).unwrap_err();
    assert!(error.to_string().ends_with("copied more than 8 MiB"));
}
