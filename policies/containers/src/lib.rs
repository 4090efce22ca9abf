//! `builtin:containers`: the same values or defaults for each container of a pod.

mod fit;

use builtin_common::{Fields, Selection, refuse_null};
use wasmit_sdk::prelude::*;

use crate::fit::Pod;

#[derive(Deserialize, JsonSchema)]
struct Containers {
    /// Fields of a container, merged into each chosen one. They replace what is there.
    #[serde(default)]
    merge: Fields,
    /// Fields of a container, merged into each chosen one where they are unset.
    #[serde(default)]
    defaults: Fields,
    /// Changes to the pod's spec, made if any container is chosen.
    #[serde(default)]
    pod: PodSettings,
    /// Volumes that the containers need. Each is added unless the pod has one of that name.
    #[serde(default)]
    volumes: Vec<Fields>,
    #[serde(flatten)]
    selection: Selection,
}

#[derive(Default, Deserialize, JsonSchema)]
struct PodSettings {
    /// Fields of a pod's spec, merged into it. They replace what is there.
    #[serde(default)]
    merge: Fields,
    /// Fields of a pod's spec, merged into it where they are unset.
    #[serde(default)]
    defaults: Fields,
}

impl Policy for Containers {
    const RULES: &[Rule] = &[Rule::NEW_PODS, Rule::DEBUG_CONTAINERS];

    fn rules(&self) -> Vec<Rule> {
        match self.edits_containers() && self.selection.includes(ContainerType::Ephemeral) {
            true => Self::RULES.to_vec(),
            false => vec![Rule::NEW_PODS],
        }
    }

    fn check(&self) -> Result<()> {
        if !self.edits_containers()
            && self.pod.merge.is_empty()
            && self.pod.defaults.is_empty()
            && self.volumes.is_empty()
        {
            return Err("there is nothing to do: set merge, defaults, pod or volumes".into());
        }
        if self.merge.contains_key("name") {
            return Err(
                "merge.name would rename every container: choose containers with `names`".into(),
            );
        }
        if let Some(index) = self
            .volumes
            .iter()
            .position(|volume| !volume.contains_key("name"))
        {
            return Err(format!("volumes[{index}] has no name").into());
        }
        refuse_null("merge", &self.merge)?;
        refuse_null("defaults", &self.defaults)?;
        refuse_null("pod.merge", &self.pod.merge)?;
        refuse_null("pod.defaults", &self.pod.defaults)?;
        refuse_null("volumes", &self.volumes)?;
        self.selection.check()
    }

    fn mutate(&self) -> Result<Verdict> {
        let Some(pod) = Pod::find() else {
            return Ok(Verdict::Allow);
        };
        // A policy for the pod alone does not read its containers, so a new one causes no rerun.
        if self.edits_containers() || !self.selection.is_everything() {
            let containers = self.selection.containers(&object());
            if containers.is_empty() {
                return Ok(Verdict::Allow);
            }
            for container in &containers {
                self.edit_container(&pod, container)?;
            }
        }
        self.edit_pod(&pod)?;
        Ok(Verdict::Allow)
    }
}

impl Containers {
    fn edits_containers(&self) -> bool {
        !self.merge.is_empty() || !self.defaults.is_empty()
    }

    fn edit_container(&self, pod: &Pod, container: &Container) -> Result<()> {
        let forced = pod.fit_container(&self.merge, container)?;
        let mut defaults = pod.fit_container(&self.defaults, container)?;
        fit::spare_privileged(&mut defaults, container)?;
        merge(container, &forced, &defaults)
    }

    fn edit_pod(&self, pod: &Pod) -> Result<()> {
        merge(
            &pod.spec,
            &*pod.fit_spec(&self.pod.merge)?,
            &*pod.fit_spec(&self.pod.defaults)?,
        )?;
        if !self.volumes.is_empty() {
            pod.spec.key("volumes").merge_if_unset(&self.volumes)?;
        }
        Ok(())
    }
}

fn merge(target: &Path, forced: &Fields, defaults: &Fields) -> Result<()> {
    if !forced.is_empty() {
        target.merge(forced)?;
    }
    if !defaults.is_empty() {
        target.merge_if_unset(defaults)?;
    }
    Ok(())
}

export!(Containers: mutate);
