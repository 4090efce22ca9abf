//! A setting that holds part of an object, on its way to the host's merge.

use std::borrow::Cow;
use std::fmt;

use schemars::{Schema, SchemaGenerator, json_schema};
use serde::de::{MapAccess, Visitor};
use serde::{Deserializer, Serialize, Serializer};
use wasmit_sdk::prelude::*;

/// A small map that keeps its order, and whose values stay text: passing it on costs little more
/// than a copy.
#[derive(Clone, Default)]
pub struct Fields(Vec<(String, Json)>);

impl Fields {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &Json)> {
        self.0.iter().map(|(key, value)| (key.as_str(), value))
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.iter().map(|(key, _)| key)
    }

    pub fn get(&self, wanted: &str) -> Option<&Json> {
        self.iter()
            .find(|(key, _)| *key == wanted)
            .map(|(_, value)| value)
    }

    pub fn contains_key(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn insert(&mut self, key: &str, value: Json) {
        self.retain(|other| other != key);
        self.0.push((key.into(), value));
    }

    pub fn retain(&mut self, keep: impl Fn(&str) -> bool) {
        self.0.retain(|(key, _)| keep(key));
    }

    /// As `retain`, in the map under `key`, which goes too if that leaves it empty.
    pub fn retain_within(&mut self, key: &str, keep: impl Fn(&str) -> bool) -> Result<()> {
        let mut inner: Self = self
            .get(key)
            .map(Json::parse)
            .transpose()?
            .unwrap_or_default();
        inner.retain(keep);
        match inner.is_empty() {
            true => self.retain(|other| other != key),
            false => self.insert(key, Json::new(&inner)?),
        }
        Ok(())
    }
}

impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Fields {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("a map")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(entry) = map.next_entry()? {
            self.0.push(entry);
        }
        Ok(self)
    }
}

impl JsonSchema for Fields {
    fn schema_name() -> Cow<'static, str> {
        "Fields".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": "object" })
    }
}

/// Refuses `null` anywhere in a setting that is merged.
pub fn refuse_null(setting: &str, value: &impl Serialize) -> Result<()> {
    match find_null(&Json::new(value)?.parse()?) {
        Some(place) => Err(format!(
            "{setting}{place} is null. A merge cannot remove a field, and kubectl apply strips \
             null from a policy: list the field under `remove` of builtin:patch instead"
        )
        .into()),
        None => Ok(()),
    }
}

fn find_null(value: &Value) -> Option<String> {
    match value {
        Value::Null => Some(String::new()),
        Value::Object(map) => map
            .iter()
            .find_map(|(key, value)| Some(format!(".{key}{}", find_null(value)?))),
        Value::Array(items) => {
            let mut items = items.iter().enumerate();
            items.find_map(|(index, item)| Some(format!("[{index}]{}", find_null(item)?)))
        }
        _ => None,
    }
}
