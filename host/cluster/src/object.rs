//! An API object of any kind, read in a way that no content can make fail.
//!
//! One object that a typed client cannot parse, for an unknown field or for its depth, fails the
//! whole list that it is in, and so would stop a watch for good.

use std::borrow::Cow;
use std::fmt;
use std::time::Instant;

use kube::core::{ApiResource, DynamicResourceScope, ObjectMeta};
use kube::{Api, Client, Resource};
use serde::de::{Deserialize, DeserializeOwned, Deserializer, Error};
use serde_json::value::RawValue;
use wasmit_document::Value;

#[derive(Clone)]
pub(crate) struct Object {
    /// Without `managedFields`, which no policy reads.
    pub value: Value,
    /// By this process's clock, which is the only one that it can trust.
    pub received: Instant,
    /// Only the fields that identify it.
    metadata: ObjectMeta,
}

impl Object {
    /// Without a namespace, for a cluster-scoped resource or across all namespaces.
    pub fn api(client: &Client, resource: &ApiResource, namespace: Option<&str>) -> Api<Self> {
        match namespace {
            Some(namespace) => Api::namespaced_with(client.clone(), namespace, resource),
            None => Api::all_with(client.clone(), resource),
        }
    }

    pub fn name(&self) -> &str {
        self.metadata.name.as_deref().unwrap_or_default()
    }

    pub fn uid(&self) -> &str {
        self.metadata.uid.as_deref().unwrap_or_default()
    }

    pub fn generation(&self) -> i64 {
        self.metadata.generation.unwrap_or_default()
    }

    pub fn annotation(&self, key: &str) -> Option<&str> {
        self.value.at(&["metadata", "annotations", key])?.as_str()
    }

    /// The part under a row of keys, if it is there and is a `T`.
    pub fn part<T: DeserializeOwned>(&self, keys: &[&str]) -> Option<T> {
        serde_json::from_str(&self.value.at(keys)?.to_json()).ok()
    }
}

impl<'de> Deserialize<'de> for Object {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let text = Box::<RawValue>::deserialize(deserializer)?;
        let mut value = Value::parse(text.get()).map_err(D::Error::custom)?;
        (value.as_map_mut()).and_then(|object| {
            object
                .get_mut("metadata")?
                .as_map_mut()?
                .remove("managedFields")
        });
        let field = |key| value.at(&["metadata", key]);
        let text = |key| field(key).and_then(Value::as_str).map(str::to_owned);
        let metadata = ObjectMeta {
            name: text("name"),
            namespace: text("namespace"),
            uid: text("uid"),
            resource_version: text("resourceVersion"),
            generation: field("generation").and_then(|number| number.to_json().parse().ok()),
            ..ObjectMeta::default()
        };
        Ok(Self {
            value,
            received: Instant::now(),
            metadata,
        })
    }
}

/// It may be a Secret, so only its name shows.
impl fmt::Debug for Object {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

impl Resource for Object {
    type DynamicType = ApiResource;
    type Scope = DynamicResourceScope;

    fn kind(resource: &ApiResource) -> Cow<'_, str> {
        Cow::from(&resource.kind)
    }

    fn group(resource: &ApiResource) -> Cow<'_, str> {
        Cow::from(&resource.group)
    }

    fn version(resource: &ApiResource) -> Cow<'_, str> {
        Cow::from(&resource.version)
    }

    fn plural(resource: &ApiResource) -> Cow<'_, str> {
        Cow::from(&resource.plural)
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}

/// The items of a built-in list come without their type.
pub(crate) fn with_type(mut object: Value, resource: &ApiResource) -> Value {
    if let Some(fields) = object.as_map_mut() {
        fields.insert("apiVersion", resource.api_version.as_str().into());
        fields.insert("kind", resource.kind.as_str().into());
    }
    object
}
