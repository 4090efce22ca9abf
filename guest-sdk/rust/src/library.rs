//! Logic that the host provides: CEL, image references and quantities.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize};

use crate::bindings::wasmit::policy::library;
pub use crate::bindings::wasmit::policy::library::Image;
use crate::{Json, Result};

/// Evaluates a CEL expression. It sees `object`, `oldObject`, `request`, `namespaceObject`, and
/// one variable for each key of `variables`, a map.
pub fn evaluate<T: DeserializeOwned>(expression: &str, variables: &impl Serialize) -> Result<T> {
    let result = library::evaluate(expression, &serde_json::to_string(variables)?)?;
    crate::json::parse(&result)
        .map_err(|error| format!("`{expression}` gave the wrong kind of value: {error}").into())
}

/// A setting that holds a CEL expression. The host checks and parses it when the policy loads.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[schemars(extend("format" = "cel"), description = "A CEL expression.")]
pub struct Cel(String);

impl Cel {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// See [`evaluate`].
    pub fn evaluate<T: DeserializeOwned>(&self, variables: &impl Serialize) -> Result<T> {
        evaluate(&self.0, variables)
    }
}

impl Image {
    /// Parses a reference as container runtimes do: `nginx` is `docker.io/library/nginx`.
    pub fn parse(reference: &str) -> Option<Self> {
        library::parse_image(reference)
    }
}

impl fmt::Display for Image {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.registry, self.repository)?;
        if let Some(tag) = &self.tag {
            write!(out, ":{tag}")?;
        }
        match &self.digest {
            Some(digest) => write!(out, "@{digest}"),
            None => Ok(()),
        }
    }
}

/// A Kubernetes quantity such as `250m` or `1Gi`, read from a string or a number.
///
/// Comparison is exact, so `1000m` equals `1`. Text that is no quantity compares with nothing.
#[derive(Clone, Debug, Serialize)]
pub struct Quantity(String);

impl Quantity {
    pub fn new(text: impl Into<String>) -> Self {
        Self(text.into())
    }

    /// The nearest float, or none if the text is not a quantity.
    pub fn value(&self) -> Option<f64> {
        library::quantity_value(&self.0)
    }
}

impl PartialEq for Quantity {
    fn eq(&self, other: &Self) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        library::compare_quantities(&self.0, &other.0).map(|sign| sign.cmp(&0))
    }
}

impl fmt::Display for Quantity {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl<'de> Deserialize<'de> for Quantity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Through its text, so that a number keeps its digits.
        let json = Json::deserialize(deserializer)?;
        if json
            .as_str()
            .starts_with(|first: char| first == '-' || first.is_ascii_digit())
        {
            return Ok(Self::new(json.as_str()));
        }
        json.parse().map(Self).map_err(de::Error::custom)
    }
}

impl JsonSchema for Quantity {
    fn schema_name() -> Cow<'static, str> {
        "Quantity".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({ "type": ["string", "number"] })
    }
}
