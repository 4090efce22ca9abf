//! `builtin:resources`: default requests and limits that leave a pod valid.

use builtin_common::resources::{Amounts, limit_of, request_of};
use builtin_common::{Selection, accepts};
use wasmit_sdk::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct Resources {
    /// Default requests. Each is lowered to the container's limit if that is less.
    #[serde(default)]
    requests: Amounts,
    /// Default limits. Each is raised to the container's request if that is more.
    #[serde(default)]
    limits: Amounts,
    #[serde(flatten)]
    selection: Selection,
}

impl Policy for Resources {
    const RULES: &[Rule] = &[Rule::NEW_PODS];

    fn check(&self) -> Result<()> {
        if self.requests.is_empty() && self.limits.is_empty() {
            return Err("there is nothing to do: set requests or limits".into());
        }
        self.requests.check("requests")?;
        self.limits.check("limits")?;
        for (resource, request) in self.requests.iter() {
            if let Some((_, limit)) = self
                .limits
                .iter()
                .find(|(limited, limit)| *limited == resource && request > limit)
            {
                return Err(format!(
                    "requests.{resource} ({request}) is above limits.{resource} ({limit})"
                )
                .into());
            }
        }
        self.selection.check()
    }

    fn mutate(&self) -> Result<Verdict> {
        let Some(spec) = object().pod_spec() else {
            return Ok(Verdict::Allow);
        };
        let mut containers = self.selection.containers(&object());
        containers.retain(|container| accepts::field(container, "resources"));
        // Containers have to fit within what the pod as a whole sets, which defaults might not.
        let is_open = |(resource, _): &(&str, &Quantity)| {
            !request_of(&spec, resource).is_set() && !limit_of(&spec, resource).is_set()
        };
        for (resource, default) in self.requests.iter().filter(is_open) {
            for container in &containers {
                let limit: Option<Quantity> = limit_of(container, resource).get()?;
                let request = limit
                    .as_ref()
                    .filter(|limit| *limit < default)
                    .unwrap_or(default);
                request_of(container, resource).set_if_unset(request)?;
            }
        }
        for (resource, default) in self.limits.iter().filter(is_open) {
            for container in &containers {
                let request: Option<Quantity> = request_of(container, resource).get()?;
                let limit = request
                    .as_ref()
                    .filter(|request| *request > default)
                    .unwrap_or(default);
                limit_of(container, resource).set_if_unset(limit)?;
            }
        }
        Ok(Verdict::Allow)
    }
}

export!(Resources: mutate);
