//! What the built-in policies share.

pub mod accepts;
mod fields;
mod image_pattern;
#[cfg(target_os = "wasi")]
mod no_wasi;
mod pointer;
pub mod references;
pub mod resources;
mod selection;
mod violations;

pub use fields::{Fields, refuse_null};
pub use image_pattern::{ImagePattern, Match, image_volumes};
pub use pointer::Pointer;
pub use selection::Selection;
pub use violations::{Violations, judge, subject};

use wasmit_sdk::prelude::*;

/// Which part of a workload a policy's settings speak of.
#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Target {
    #[default]
    Object,
    PodTemplate,
}

impl Target {
    /// None if the object has no such part.
    pub fn find(self, object: &Object) -> Option<Path> {
        match self {
            Self::Object => Some(Path::clone(object)),
            Self::PodTemplate => object.pod_template(),
        }
    }
}

/// Whether a text matches any of the patterns, in which `*` is any run of characters.
pub fn matches_any(patterns: &[String], text: &str) -> bool {
    patterns.iter().any(|pattern| glob(pattern, text))
}

fn glob(pattern: &str, text: &str) -> bool {
    match pattern.contains(['*', '?']) {
        true => wildmatch::WildMatch::new(pattern).matches(text),
        false => pattern == text,
    }
}
