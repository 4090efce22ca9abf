//! The difference between two objects, as people read it.

use similar::{Algorithm, TextDiff};
use wasmit_admission::object::{entries, set, text_at};
use wasmit_document::Value;
use wasmit_modules::manifest::to_yaml;

/// A unified diff of the objects' YAML, with no file header. It never shows a Secret's values.
pub fn yaml_diff(before: &Value, after: &Value) -> String {
    let before_text = to_yaml(&hide_secret(before, after, "(hidden, before)"));
    let after_text = to_yaml(&hide_secret(after, before, "(hidden, after)"));
    let diff = TextDiff::configure()
        .algorithm(Algorithm::Patience)
        .diff_lines(&before_text, &after_text);
    diff.unified_diff().to_string()
}

/// Masks a Secret's values, with `changed` for those that `other` has differently.
pub(crate) fn hide_secret(object: &Value, other: &Value, changed: &str) -> Value {
    let mut hidden = object.clone();
    if text_at(object, &["kind"]) != "Secret" {
        return hidden;
    }
    // Annotations count because `kubectl apply` keeps a copy of the data in one.
    for map in [&["data"][..], &["stringData"], &["metadata", "annotations"]] {
        for (key, value) in entries(object, map) {
            let keys = [map, &[key]].concat();
            let is_changed = other.at(&keys).is_some_and(|other| other != value);
            set(
                &mut hidden,
                &keys,
                if is_changed { changed } else { "(hidden)" },
            );
        }
    }
    hidden
}
