//! Finds what a template left blank in an exception. Taken as absent, it would exempt more.

use wasmit_admission::SpecError;
use wasmit_document::Value;
use wasmit_document::pointer::tokens;

use crate::pointer::pointer_to;

/// Where `kubectl apply` keeps the manifest as it was written. It sends no nulls to the API server.
pub const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// How many levels of maps and lists a match has.
const DEPTH: usize = 4;

pub(crate) fn blank_limit(exception: &Value) -> Option<SpecError> {
    (empty_match(exception))
        .or_else(|| null_limit(exception))
        .or_else(|| dropped_limit(exception))
}

/// A template that loops over nothing leaves an empty list, which would exempt every request.
fn empty_match(exception: &Value) -> Option<SpecError> {
    let matching = exception.at(&["spec", "match"])?;
    let says_nothing = |value| says_nothing(value, DEPTH);
    let (pointer, everything) = if matching.get("namespaces").is_some_and(says_nothing) {
        ("/spec/match/namespaces", "every namespace")
    } else if says_nothing(matching) {
        ("/spec/match", "every request")
    } else {
        return None;
    };
    let message = format!("it is empty, and would exempt {everything}; to mean that, leave it out");
    Some(SpecError::new(pointer, message))
}

/// Whether it is null, empty, or a map of such values.
fn says_nothing(value: &Value, levels: usize) -> bool {
    match value {
        Value::List(list) => list.is_empty(),
        Value::Map(map) => levels > 0 && map.iter().all(|(_, part)| says_nothing(part, levels - 1)),
        other => other.is_null(),
    }
}

fn null_limit(exception: &Value) -> Option<SpecError> {
    let message = "it has no value, which would widen the exception; to mean that, leave it out";
    Some(SpecError::new(null_limits(exception).next()?, message))
}

/// A null that kubectl dropped, unless the field has been given a value since.
fn dropped_limit(exception: &Value) -> Option<SpecError> {
    let applied = exception.at(&["metadata", "annotations", LAST_APPLIED])?;
    let applied = Value::parse(applied.as_str()?).ok()?;
    let pointer = null_limits(&applied).find(|pointer| {
        (tokens(pointer).try_fold(exception, |value, key| value.get(&key))).is_none()
    })?;
    let message = "it had no value in the last `kubectl apply`, which would widen the exception; \
        to mean that, leave it out and apply again";
    Some(SpecError::new(pointer, message))
}

/// Pointers to the nulls in the fields that say what is exempt, and for how long.
fn null_limits(exception: &Value) -> impl Iterator<Item = String> {
    let nulls_in = |key| {
        Some(nulls(
            exception.at(&["spec", key])?,
            pointer_to("/spec", key),
            DEPTH,
        ))
    };
    ["match", "expires"]
        .into_iter()
        .filter_map(nulls_in)
        .flatten()
}

fn nulls(value: &Value, pointer: String, levels: usize) -> Vec<String> {
    let below = |key: &str, part| nulls(part, pointer_to(&pointer, key), levels - 1);
    match value {
        Value::Null => vec![pointer],
        _ if levels == 0 => Vec::new(),
        Value::Map(map) => map
            .iter()
            .flat_map(|(key, part)| below(key.as_str(), part))
            .collect(),
        Value::List(list) => (list.iter().enumerate())
            .flat_map(|(index, part)| below(&index.to_string(), part))
            .collect(),
        _ => Vec::new(),
    }
}
