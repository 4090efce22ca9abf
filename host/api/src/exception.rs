//! `WasmPolicyException`: requests that some policies leave alone.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Match, WasmPolicyExceptionStatus, is_default};

/// Exempts requests from policies, without editing the policies.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "wasmit.dev",
    version = "v1alpha1",
    kind = "WasmPolicyException"
)]
#[kube(derive = "PartialEq", status = "WasmPolicyExceptionStatus")]
#[kube(category = "wasmit", shortname = "wpex")]
#[kube(doc = "Exempts requests from policies, without editing the policies.")]
#[kube(
    printcolumn(name = "Policies", type_ = "string", json_path = ".spec.policies"),
    printcolumn(name = "Expires", type_ = "string", json_path = ".spec.expires"),
    printcolumn(name = "Reason", type_ = "string", json_path = ".spec.reason"),
    printcolumn(
        name = "Ready",
        type_ = "string",
        json_path = ".status.conditions[?(@.type==\"Ready\")].status"
    ),
    printcolumn(
        name = "Status",
        type_ = "string",
        json_path = ".status.conditions[?(@.type==\"Ready\")].reason"
    ),
    printcolumn(
        name = "Age",
        type_ = "date",
        json_path = ".metadata.creationTimestamp"
    ),
    printcolumn(
        name = "Message",
        type_ = "string",
        json_path = ".status.conditions[?(@.type==\"Ready\")].message",
        priority = "1"
    )
)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct WasmPolicyExceptionSpec {
    /// Names of policies, or globs. `*` is all of them.
    pub policies: Vec<String>,

    /// The requests to exempt. Without it, all of them; an empty one is refused.
    #[serde(default, rename = "match", skip_serializing_if = "is_default")]
    pub matching: Match,

    /// Why the exception exists, for whoever finds it later.
    pub reason: String,

    /// When it stops applying, in RFC 3339 form. Without it, never.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(with = "Option<String>", extend("format" = "date-time"))]
    #[schemars(example = &"2030-01-31T18:00:00Z")]
    pub expires: Option<Time>,
}
