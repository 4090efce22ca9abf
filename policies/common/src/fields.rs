//! A setting that holds part of an object, on its way to the host's merge.

use std::collections::BTreeMap;
use std::ops::{Deref, DerefMut};

use serde::Serialize;
use wasmit_sdk::prelude::*;

/// A map whose values stay text, so that passing it on costs little more than a copy.
#[derive(Clone, Default, Deserialize, Serialize, JsonSchema)]
#[serde(transparent)]
pub struct Fields(BTreeMap<String, Json>);

impl Deref for Fields {
    type Target = BTreeMap<String, Json>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

impl DerefMut for Fields {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.0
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
