//! The deepest and widest objects that the API server accepts, on a small stack.

use super::{draft, json, steps, top};
use crate::{Intent, Patch, Value, apply_difference, changes};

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
