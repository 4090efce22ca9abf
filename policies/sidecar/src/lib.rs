//! `builtin:sidecar`: one more container in a pod, once.

use builtin_common::{Fields, refuse_null};
use wasmit_sdk::prelude::*;
use wasmit_sdk::serde_json;

const KEY_PREFIX: &str = "sidecar.wasmit.dev/";

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Sidecar {
    /// The container to add, with at least its name and image.
    container: Fields,
    /// Volumes that it needs. Each is added unless the pod has one of that name.
    #[serde(default)]
    volumes: Vec<Fields>,
    /// Whether it is a native sidecar: an init container with `restartPolicy: Always`.
    #[serde(default)]
    native: bool,
    /// Where in its list it goes. If unset, first when native and otherwise last.
    position: Option<Position>,
    /// Which pods get it: those that do not opt out (the default), those that opt in, or all.
    #[serde(default)]
    inject: Inject,
    /// The label or annotation, "true" or "false", by which a pod opts in or out. If unset,
    /// sidecar.wasmit.dev/ and the container's name.
    key: Option<String>,
    /// The container's fields that a pod may override, as JSON in the annotation KEY.overrides.
    #[serde(default)]
    allow_overrides: Vec<String>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Position {
    First,
    Last,
}

#[derive(Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
enum Inject {
    #[default]
    OptOut,
    OptIn,
    Always,
}

impl Policy for Sidecar {
    const RULES: &[Rule] = &[Rule::NEW_PODS];

    fn check(&self) -> Result<()> {
        self.name()?;
        if !self.container.contains_key("image") {
            return Err("container has no image".into());
        }
        if let Some(index) = self
            .volumes
            .iter()
            .position(|volume| !volume.contains_key("name"))
        {
            return Err(format!("volumes[{index}] has no name").into());
        }
        if self.allow_overrides.iter().any(|field| field == "name") {
            return Err(
                "allowOverrides cannot have `name`, by which the sidecar is recognized".into(),
            );
        }
        refuse_null("container", &self.container)?;
        refuse_null("volumes", &self.volumes)
    }

    fn mutate(&self) -> Result<Verdict> {
        let Some(template) = object().pod_template() else {
            return Ok(Verdict::Allow);
        };
        let (metadata, spec) = (template.key("metadata"), template.key("spec"));
        let name = self.name()?;
        let key = self
            .key
            .clone()
            .unwrap_or_else(|| format!("{KEY_PREFIX}{name}"));
        if !self.is_wanted(&metadata, &key) {
            return Ok(Verdict::Allow);
        }
        if !object()
            .containers()
            .iter()
            .any(|container| container.name == name)
        {
            let key = format!("{key}.overrides");
            let annotation = metadata.at(["annotations", &key]);
            if let Err(fault) = self.override_fields(&self.add(&spec, &name)?, &annotation) {
                return Ok(Verdict::deny_at(
                    annotation,
                    format!("the annotation {key} {fault}"),
                ));
            }
        }
        if !self.volumes.is_empty() {
            spec.key("volumes").merge_if_unset(&self.volumes)?;
        }
        Ok(Verdict::Allow)
    }
}

impl Sidecar {
    fn name(&self) -> Result<String> {
        let name = self
            .container
            .get("name")
            .and_then(|name| name.parse().ok());
        name.ok_or_else(|| "container has no name".into())
    }

    fn is_wanted(&self, metadata: &Path, key: &str) -> bool {
        if self.inject == Inject::Always {
            return true;
        }
        let choice = metadata
            .at(["labels", key])
            .text()
            .or_else(|| metadata.at(["annotations", key]).text());
        match choice.as_deref() {
            Some("true") => return true,
            Some("false") => return false,
            Some(other) => warn(&format!(
                "{key} is {other:?}, and only \"true\" or \"false\" counts"
            )),
            None => {}
        }
        self.inject == Inject::OptOut
    }

    /// The path of the new container.
    fn add(&self, spec: &Path, name: &str) -> Result<Path> {
        let mut container = self.container.clone();
        let (list, usual_position) = if self.native {
            container.insert("restartPolicy", Json::new("Always")?);
            (spec.key("initContainers"), Position::First)
        } else {
            (spec.key("containers"), Position::Last)
        };
        match self.position.unwrap_or(usual_position) {
            Position::First => list.insert(0, &container)?,
            Position::Last => list.append(&container)?,
        }
        Ok(list.named(name))
    }

    /// An error is the pod author's, and so a denial.
    fn override_fields(&self, container: &Path, annotation: &Path) -> Result<()> {
        let Some(text) = annotation.text() else {
            return Ok(());
        };
        let overrides: Fields =
            serde_json::from_str(&text).map_err(|error| format!("is not a JSON map: {error}"))?;
        if let Some(field) = overrides
            .keys()
            .find(|field| !self.allow_overrides.iter().any(|allowed| allowed == field))
        {
            let allowed = self.allow_overrides.join(", ");
            return Err(format!("may not override {field}; the policy allows [{allowed}]").into());
        }
        container
            .merge(&overrides)
            .map_err(|error| format!("cannot be merged: {error}").into())
    }
}

export!(Sidecar: mutate);
