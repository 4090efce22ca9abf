//! What wasmit reports about its resources in a cluster.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};

use crate::{Match, WasmPolicySpec, is_default};

/// The condition that is true while the current spec is in force.
pub const READY: &str = "Ready";

/// The condition that is false if a policy matches requests that never get to it.
pub const REACHABLE: &str = "Reachable";

/// Which revision of the policy is in force, and why it is not the current spec if it is not.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WasmPolicyStatus {
    /// The `metadata.generation` that the conditions describe.
    #[serde(default, skip_serializing_if = "is_default")]
    pub observed_generation: Option<i64>,

    /// `Ready` is true once the current spec is in force on every ready replica. `Reachable` is
    /// false if the policy matches requests that are never sent to it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub conditions: Vec<Condition>,

    /// The revision in force. It stays while a newer spec is broken.
    #[serde(default, skip_serializing_if = "is_default")]
    pub active: Option<Revision>,

    /// The revision that becomes active once every ready replica has loaded it.
    #[serde(default, skip_serializing_if = "is_default")]
    pub pending: Option<Revision>,
}

/// One version of a policy: all that a replica needs to load it again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Revision {
    /// Differs between any two revisions.
    pub id: String,

    /// The `metadata.generation` that it was made from.
    pub generation: i64,

    /// The digest of the module.
    pub digest: String,

    /// Whether the module mutates, validates or both.
    pub phases: Vec<Phase>,

    /// What it matches, with the module's rules filled in if the spec gave none.
    #[serde(rename = "match")]
    #[schemars(schema_with = "copied_object")]
    pub matching: Match,

    /// The spec of that generation.
    #[schemars(schema_with = "copied_object")]
    pub spec: WasmPolicySpec,
}

/// Whether the exception applies.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct WasmPolicyExceptionStatus {
    /// The `metadata.generation` that the conditions describe.
    #[serde(default, skip_serializing_if = "is_default")]
    pub observed_generation: Option<i64>,

    /// `Ready` is false if the exception is invalid or has expired.
    #[serde(default, skip_serializing_if = "is_default")]
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Phase {
    Mutate,
    Validate,
}

impl Phase {
    pub const ALL: [Self; 2] = [Self::Mutate, Self::Validate];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Mutate => "mutate",
            Self::Validate => "validate",
        }
    }
}

/// The spec's schema already describes these fields.
fn copied_object(_: &mut SchemaGenerator) -> Schema {
    json_schema!({
        "type": "object",
        "x-kubernetes-map-type": "atomic",
        "x-kubernetes-preserve-unknown-fields": true,
    })
}
