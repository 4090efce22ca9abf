//! Reading and changing the fields of Kubernetes objects.

use wasmit_document::{Map, Value};

/// The string at a path, or an empty one.
pub fn text_at<'a>(value: &'a Value, keys: &[&str]) -> &'a str {
    value.at(keys).and_then(Value::as_str).unwrap_or_default()
}

/// A string of an object's metadata, or an empty one.
pub fn metadata<'a>(object: &'a Value, key: &str) -> &'a str {
    text_at(object, &["metadata", key])
}

pub fn group_and_version(object: &Value) -> (&str, &str) {
    let api_version = text_at(object, &["apiVersion"]);
    api_version.split_once('/').unwrap_or(("", api_version))
}

pub fn at_mut<'a>(value: &'a mut Value, keys: &[&str]) -> Option<&'a mut Value> {
    keys.iter()
        .try_fold(value, |value, key| value.as_map_mut()?.get_mut(key))
}

/// The items of the list at a path, if one is there.
pub fn items<'a>(value: &'a Value, keys: &[&str]) -> impl Iterator<Item = &'a Value> + use<'a> {
    value
        .at(keys)
        .and_then(Value::as_list)
        .into_iter()
        .flat_map(|list| list.iter())
}

pub fn items_mut<'a>(
    value: &'a mut Value,
    keys: &[&str],
) -> impl Iterator<Item = &'a mut Value> + use<'a> {
    at_mut(value, keys)
        .and_then(Value::as_list_mut)
        .into_iter()
        .flat_map(|list| list.iter_mut())
}

/// The entries of the map at a path, if one is there.
pub fn entries<'a>(
    value: &'a Value,
    keys: &[&str],
) -> impl Iterator<Item = (&'a str, &'a Value)> + use<'a> {
    let map = value.at(keys).and_then(Value::as_map).into_iter();
    map.flat_map(|map| map.iter())
        .map(|(key, value)| (key.as_str(), value))
}

/// Creates missing parents. It does nothing where a parent is not a map.
pub fn set(value: &mut Value, keys: &[&str], new: impl Into<Value>) {
    let Some((key, rest)) = keys.split_first() else {
        *value = new.into();
        return;
    };
    if *value == Value::Null {
        *value = Value::Map(Map::default());
    }
    let Some(map) = value.as_map_mut() else {
        return;
    };
    if map.get(key).is_none() {
        map.insert(*key, Value::Null);
    }
    if let Some(child) = map.get_mut(key) {
        set(child, rest, new);
    }
}

pub fn set_if_unset(value: &mut Value, keys: &[&str], new: impl Into<Value>) {
    if value.at(keys).is_none() {
        set(value, keys, new);
    }
}

pub fn remove(value: &mut Value, keys: &[&str]) -> Option<Value> {
    let (key, parents) = keys.split_last()?;
    at_mut(value, parents)?.as_map_mut()?.remove(key)
}

/// Adds an item to the list at a path, which it creates if need be.
pub fn push(value: &mut Value, keys: &[&str], item: Value) {
    let list = items(value, keys).cloned().chain([item]).collect();
    set(value, keys, Value::List(list));
}

/// Builds a [`Value`] from the syntax of [`serde_json::json`].
#[macro_export]
macro_rules! value {
    ($($json:tt)+) => { wasmit_document::Value::from(&serde_json::json!($($json)+)) };
}
pub use value;
