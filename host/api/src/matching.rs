//! Which requests a policy or an exception applies to. The fields mean what they do in a webhook.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::is_default;

/// A request matches if it passes every field that is given.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Match {
    /// Resources and operations. One rule has to match.
    #[serde(default, skip_serializing_if = "is_default")]
    pub rules: Vec<Rule>,

    /// Only these namespaces, by name or glob. Objects outside any namespace do not match.
    #[serde(default, skip_serializing_if = "is_default")]
    pub namespaces: Vec<String>,

    /// Never these namespaces, by name or glob.
    #[serde(default, skip_serializing_if = "is_default")]
    pub exclude_namespaces: Vec<String>,

    /// Labels of the request's Namespace. Other cluster-scoped objects always pass.
    #[serde(default, skip_serializing_if = "is_default")]
    pub namespace_selector: LabelSelector,

    /// Labels of the object or the old object. Whoever writes the object controls them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub object_selector: LabelSelector,

    /// CEL expressions that all have to be true.
    #[serde(default, skip_serializing_if = "is_default")]
    pub match_conditions: Vec<MatchCondition>,
}

#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct Rule {
    /// `""` is the core group and `*` is every group.
    pub api_groups: Vec<String>,

    /// `*` is every version.
    pub api_versions: Vec<String>,

    /// Plural names. `pods/exec` is a subresource, `pods/*` is pods and all their subresources,
    /// `*` is every resource without its subresources, and `*/*` is everything.
    pub resources: Vec<String>,

    /// `*` is every operation.
    pub operations: Vec<Operation>,

    /// Whether the rule covers cluster-scoped objects, namespaced ones, or both.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scope: Scope,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "UPPERCASE")]
pub enum Operation {
    Create,
    Update,
    Delete,
    Connect,
    #[serde(rename = "*")]
    All,
}

impl Operation {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Create => "CREATE",
            Self::Update => "UPDATE",
            Self::Delete => "DELETE",
            Self::Connect => "CONNECT",
            Self::All => "*",
        }
    }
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
pub enum Scope {
    Cluster,
    Namespaced,
    #[default]
    #[serde(rename = "*")]
    All,
}

/// Kubernetes' label selector. An empty one matches everything.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
pub struct LabelSelector {
    /// Labels that have to be there with these values.
    #[serde(default, skip_serializing_if = "is_default")]
    pub match_labels: BTreeMap<String, String>,

    /// Requirements that all have to hold.
    #[serde(default, skip_serializing_if = "is_default")]
    pub match_expressions: Vec<SelectorRequirement>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct SelectorRequirement {
    /// The key of the label.
    pub key: String,

    /// How the label relates to `values`.
    pub operator: SelectorOperator,

    /// Needed for `In` and `NotIn`, and empty otherwise.
    #[serde(default, skip_serializing_if = "is_default")]
    pub values: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum SelectorOperator {
    In,
    NotIn,
    Exists,
    DoesNotExist,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MatchCondition {
    /// Names the condition in errors and in `wasmit explain`.
    pub name: String,

    /// CEL that gives a boolean. It sees `object`, `oldObject`, `request` and `namespaceObject`.
    pub expression: String,
}

/// Whether a name in a list is a pattern, in which `*` is any text and `?` is one character.
pub fn is_glob(name: &str) -> bool {
    name.contains(['*', '?'])
}
