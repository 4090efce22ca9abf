//! `builtin:required-metadata`: labels and annotations that an object must have.

use builtin_common::{Target, Violations, judge, matches_any};
use wasmit_sdk::prelude::*;

#[derive(Deserialize, JsonSchema)]
struct RequiredMetadata {
    /// Whose metadata counts. If unset, a workload's pod template, or any other object's own.
    target: Option<Target>,
    /// The labels that must be there.
    #[serde(default)]
    labels: Vec<Requirement>,
    /// The annotations that must be there.
    #[serde(default)]
    annotations: Vec<Requirement>,
}

#[derive(Deserialize, JsonSchema)]
struct Requirement {
    /// The key, as it is: nothing is escaped.
    #[schemars(length(min = 1))]
    key: String,
    /// The values allowed; `*` is a wildcard. If empty, any value but the empty one.
    #[serde(default)]
    values: Vec<String>,
    /// A hint to add to the denial.
    hint: Option<String>,
}

impl Policy for RequiredMetadata {
    const RULES: &[Rule] = Rule::PODS_AND_WORKLOADS;

    fn rules(&self) -> Vec<Rule> {
        // Controllers copy only a template's metadata, so their objects would be denied.
        match self.target {
            Some(Target::Object) => Vec::new(),
            _ => Self::RULES.to_vec(),
        }
    }

    fn check(&self) -> Result<()> {
        if self.labels.is_empty() && self.annotations.is_empty() {
            return Err("nothing is required: set labels or annotations".into());
        }
        Ok(())
    }

    fn validate(&self) -> Result<Verdict> {
        judge(|object, violations| {
            let owner = match self.target {
                Some(target) => target.find(object),
                None => Target::PodTemplate
                    .find(object)
                    .or_else(|| Target::Object.find(object)),
            };
            let Some(metadata) = owner.map(|owner| owner.key("metadata")) else {
                return Ok(());
            };
            for (kind, map, requirements) in [
                ("label", "labels", &self.labels),
                ("annotation", "annotations", &self.annotations),
            ] {
                for requirement in requirements {
                    requirement.inspect(kind, &metadata.key(map), violations);
                }
            }
            Ok(())
        })
    }
}

impl Requirement {
    fn inspect(&self, kind: &str, map: &Path, violations: &mut Violations) {
        let field = map.key(&self.key);
        let fault = match field.text() {
            None => "is required".into(),
            Some(value) if self.values.is_empty() && value.is_empty() => "must not be empty".into(),
            Some(value) if self.values.is_empty() || matches_any(&self.values, &value) => return,
            Some(value) => format!(
                "is {value:?}, and must be one of [{}]",
                self.values.join(", ")
            ),
        };
        let hint = self
            .hint
            .as_ref()
            .map(|hint| format!(" ({hint})"))
            .unwrap_or_default();
        violations.add(field, format!("the {kind} {} {fault}{hint}", self.key));
    }
}

export!(RequiredMetadata: validate);
