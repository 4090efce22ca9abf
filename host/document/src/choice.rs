//! Where Kubernetes allows only one of several things, so that merging both would be invalid.

use crate::{Field, Map, Value};

const HANDLERS: &[&str] = &["exec", "grpc", "httpGet", "sleep", "tcpSocket"];

/// The keys of this map of which it may have only one.
pub(crate) fn exclusive_keys(map: &Field) -> &'static [&'static str] {
    match map.key() {
        Some("livenessProbe" | "readinessProbe" | "startupProbe" | "postStart" | "preStop") => {
            HANDLERS
        }
        _ => &[],
    }
}

/// Whether this is a profile with a `type`, on which its other field depends.
pub(crate) fn is_whole_profile(field: &Field, value: &Map) -> bool {
    matches!(field.key(), Some("seccompProfile" | "appArmorProfile")) && value.get("type").is_some()
}

/// A list whose items have a name and exactly one source, such as `value` or `valueFrom`.
pub(crate) fn has_exclusive_sources(list: &Field) -> bool {
    matches!(list.key(), Some("env" | "volumes"))
}

pub(crate) fn have_different_sources(current: &Value, addition: &Value) -> bool {
    let mut sources = addition
        .as_map()
        .into_iter()
        .flat_map(Map::iter)
        .filter(|(key, _)| *key != "name")
        .peekable();
    sources.peek().is_some() && sources.all(|(key, _)| current.get(key).is_none())
}
