//! What a module says about itself through its `describe` export.

use serde::{Deserialize, Serialize};
use wasmit_api::{Operation, Rule};

use crate::Phase;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Description {
    #[serde(default)]
    pub name: String,
    #[serde(default)]
    pub summary: String,
    pub phases: Vec<Phase>,
    /// What it matches unless the manifest says otherwise.
    #[serde(default)]
    pub rules: Vec<Rule>,
    /// None if it takes no settings.
    #[serde(default)]
    pub settings_schema: Option<serde_json::Value>,
}

impl Description {
    /// What the default rules ask for that only a manifest may grant, if anything.
    pub(crate) fn overreach(&self) -> Option<&'static str> {
        self.rules.iter().find_map(|rule| {
            let mut names = rule
                .api_groups
                .iter()
                .chain(&rule.api_versions)
                .chain(&rule.resources);
            let in_group = |group: &str| rule.api_groups.iter().any(|listed| listed == group);
            let is_secret = |resource: &String| resource.split('/').next() == Some("secrets");
            if names.any(|name| name.contains('*')) || rule.operations.contains(&Operation::All) {
                Some("a wildcard")
            } else if in_group("") && rule.resources.iter().any(is_secret) {
                Some("Secrets")
            } else if in_group("rbac.authorization.k8s.io") {
                Some("RBAC objects")
            } else {
                None
            }
        })
    }
}
