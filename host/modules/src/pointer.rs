//! JSON pointers, which is how a fault names its field.

use serde_path_to_error::{Path, Segment};
use wasmit_document::pointer::push_escaped;

/// The pointer to a key of the map at `parent`.
pub(crate) fn pointer_to(parent: &str, key: &str) -> String {
    let mut pointer = format!("{parent}/");
    push_escaped(key, &mut pointer);
    pointer
}

/// The pointer to where deserializing failed.
pub fn pointer_of(path: &Path) -> String {
    path.iter()
        .fold(String::new(), |parent, segment| match segment {
            Segment::Seq { index } => format!("{parent}/{index}"),
            other => pointer_to(&parent, &other.to_string()),
        })
}
