//! `builtin:require-resources`: every container says what it needs.

use builtin_common::resources::{Amounts, limit_of, request_of};
use builtin_common::{Selection, Violations, accepts, judge, subject};
use wasmit_sdk::prelude::*;

const RESIZES: Rule = Rule::new("", "v1", &["pods/resize"]).on(&[Operation::Update]);

#[derive(Deserialize, JsonSchema)]
struct RequireResources {
    /// The resources that each container must request.
    #[serde(default = "usual_requests")]
    requests: Vec<String>,
    /// The resources for which each container must have a limit.
    #[serde(default = "usual_limits")]
    limits: Vec<String>,
    /// The most that a container, or the resources of the pod as a whole, may request or limit.
    #[serde(default)]
    max: Amounts,
    #[serde(flatten)]
    selection: Selection,
}

fn usual_requests() -> Vec<String> {
    vec!["cpu".into(), "memory".into()]
}

fn usual_limits() -> Vec<String> {
    vec!["memory".into()]
}

impl Policy for RequireResources {
    const RULES: &[Rule] = Rule::PODS_AND_WORKLOADS;

    fn rules(&self) -> Vec<Rule> {
        [Self::RULES, &[RESIZES]].concat()
    }

    fn check(&self) -> Result<()> {
        let is_resource = |name: &str| {
            matches!(name, "cpu" | "memory" | "ephemeral-storage")
                || name.starts_with("hugepages-")
                || name.contains('/')
        };
        if let Some(name) = self
            .requests
            .iter()
            .chain(&self.limits)
            .find(|name| !is_resource(name))
        {
            return Err(format!(
                "{name:?} is not a resource, such as cpu, memory or ephemeral-storage"
            )
            .into());
        }
        self.max.check("max")?;
        self.selection.check()
    }

    fn validate(&self) -> Result<Verdict> {
        judge(|object, violations| {
            let Some(spec) = object.pod_spec() else {
                return Ok(());
            };
            for container in self.selection.containers(object) {
                if accepts::field(&container, "resources") {
                    self.inspect_presence(&spec, &container, violations)?;
                    self.inspect_size(&container, &subject(&container), violations)?;
                }
            }
            self.inspect_size(&spec, "the pod", violations)
        })
    }
}

impl RequireResources {
    fn inspect_presence(
        &self,
        spec: &Path,
        container: &Container,
        violations: &mut Violations,
    ) -> Result<()> {
        for resource in &self.requests {
            // Kubernetes takes the limit for a request that is unset.
            let requested = |owner| {
                Ok(request_of(owner, resource)
                    .get()?
                    .or(limit_of(owner, resource).get()?))
            };
            if !is_positive(requested(container))? && !is_positive(requested(spec))? {
                let message = format!("{} must request {resource}", subject(container));
                violations.add(request_of(container, resource), message);
            }
        }
        for resource in &self.limits {
            if !is_positive(limit_of(container, resource).get())?
                && !is_positive(limit_of(spec, resource).get())?
            {
                let message = format!("{} must have a limit for {resource}", subject(container));
                violations.add(limit_of(container, resource), message);
            }
        }
        Ok(())
    }

    fn inspect_size(&self, owner: &Path, name: &str, violations: &mut Violations) -> Result<()> {
        for (resource, max) in self.max.iter() {
            for (kind, field) in [
                ("request", request_of(owner, resource)),
                ("limit", limit_of(owner, resource)),
            ] {
                if let Some(amount) = field.get::<Quantity>()?.filter(|amount| amount > max) {
                    violations.add(
                        field,
                        format!(
                            "{name} has a {resource} {kind} of {amount}, above the maximum of {max}"
                        ),
                    );
                }
            }
        }
        Ok(())
    }
}

/// Zero reserves nothing and limits nothing.
fn is_positive(amount: Result<Option<Quantity>>) -> Result<bool> {
    Ok(amount?
        .and_then(|amount| amount.value())
        .is_some_and(|value| value > 0.0))
}

export!(RequireResources: validate);
