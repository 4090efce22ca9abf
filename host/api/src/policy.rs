//! `WasmPolicy`: a module, its settings, and the requests that it applies to.

use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{LabelSelector, Match, WasmPolicyStatus, is_default};

/// A WebAssembly module that mutates or validates admission requests.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(group = "wasmit.dev", version = "v1alpha1", kind = "WasmPolicy")]
#[kube(derive = "PartialEq", status = "WasmPolicyStatus")]
#[kube(category = "wasmit", shortname = "wpol")]
#[kube(doc = "A WebAssembly module that mutates or validates admission requests.")]
#[kube(
    printcolumn(name = "Module", type_ = "string", json_path = ".spec.module"),
    printcolumn(
        name = "Mode",
        type_ = "string",
        json_path = ".status.active.spec.mode"
    ),
    printcolumn(name = "Priority", type_ = "integer", json_path = ".spec.priority"),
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
pub struct WasmPolicySpec {
    /// `builtin:NAME`, `oci://host/repository:tag[@digest]`, or, outside a cluster, the path of a
    /// `.wasm` file relative to this manifest.
    pub module: String,

    /// The module's settings, checked against its schema.
    #[serde(default, skip_serializing_if = "is_default")]
    pub settings: serde_json::Map<String, serde_json::Value>,

    /// Lower runs first; higher has the last word. Equal priorities run in order of name.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(extend("default" = 0))]
    pub priority: i32,

    /// Whether the policy acts, or only reports what it would do.
    // Always written, so that the status has it for kubectl's column.
    #[serde(default)]
    pub mode: Mode,

    /// What a trap, a timeout or a passed limit does to the request.
    #[serde(default, skip_serializing_if = "is_default")]
    pub failure_policy: FailurePolicy,

    /// The requests that the policy applies to. Without `rules`, the module's own apply.
    #[serde(default, rename = "match", skip_serializing_if = "is_default")]
    pub matching: Match,

    /// What one run may use.
    #[serde(default, skip_serializing_if = "is_default")]
    pub limits: Limits,

    /// The cluster objects that the module may look up.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reads: Vec<ReadGrant>,
}

#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    /// Change and deny requests.
    #[default]
    Enforce,
    /// Change and deny nothing; tell the client, the log and the metrics what would have happened.
    Warn,
    /// As `warn`, without telling the client.
    Audit,
}

impl Mode {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Enforce => "enforce",
            Self::Warn => "warn",
            Self::Audit => "audit",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub enum FailurePolicy {
    /// Deny the request.
    #[default]
    Fail,
    /// Go on as if the policy did not exist, with a warning.
    Ignore,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Limits {
    /// A duration such as `250ms`, at most `30s`. The default is `1s`.
    #[serde(default, skip_serializing_if = "is_default")]
    #[schemars(example = &"500ms")]
    pub timeout: Option<String>,

    /// A quantity such as `128Mi`, at most `1Gi`. The default is `64Mi`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub memory: Option<IntOrString>,
}

/// Permission to look up objects of one resource.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct ReadGrant {
    /// Empty for the core group.
    #[serde(default)]
    pub api_group: String,

    /// The plural name, such as `configmaps`.
    pub resource: String,

    /// Names or globs. Empty means every namespace.
    #[serde(default, skip_serializing_if = "is_default")]
    pub namespaces: Vec<String>,

    /// Only objects with these labels are found.
    #[serde(default, skip_serializing_if = "is_default")]
    pub selector: LabelSelector,
}
