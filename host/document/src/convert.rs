//! To and from serde, for configuration and output. Reviews never pass through here.

use serde::ser::{Error, Serialize, Serializer};
use serde_json::value::RawValue;

use crate::{MAX_FIELD_DEPTH, Value};

impl From<&serde_json::Value> for Value {
    fn from(value: &serde_json::Value) -> Self {
        match value {
            serde_json::Value::Null => Self::Null,
            serde_json::Value::Bool(flag) => Self::Bool(*flag),
            serde_json::Value::Number(number) => Self::Number(number.to_string().into()),
            serde_json::Value::String(text) => text.as_str().into(),
            serde_json::Value::Array(items) => Self::List(items.iter().map(Self::from).collect()),
            serde_json::Value::Object(entries) => Self::Map(
                entries
                    .iter()
                    .map(|(key, value)| (key.into(), value.into()))
                    .collect(),
            ),
        }
    }
}

/// For serde_json. Serializers recurse, so what lies deeper than [`MAX_FIELD_DEPTH`] is handed over
/// as text, and so is a number, which keeps its digits.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Nested {
            value: self,
            depth: 0,
        }
        .serialize(serializer)
    }
}

struct Nested<'a> {
    value: &'a Value,
    depth: usize,
}

impl Serialize for Nested<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let as_text = || RawValue::from_string(self.value.to_json()).map_err(S::Error::custom);
        let nested = |value| Nested {
            value,
            depth: self.depth + 1,
        };
        match self.value {
            _ if self.depth > MAX_FIELD_DEPTH => as_text()?.serialize(serializer),
            Value::Null => serializer.serialize_unit(),
            Value::Bool(flag) => serializer.serialize_bool(*flag),
            Value::Number(_) => as_text()?.serialize(serializer),
            Value::String(text) => serializer.serialize_str(text),
            Value::List(list) => serializer.collect_seq(list.iter().map(nested)),
            Value::Map(map) => {
                serializer.collect_map(map.iter().map(|(key, value)| (key.as_str(), nested(value))))
            }
        }
    }
}
