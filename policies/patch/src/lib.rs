//! `builtin:patch`: fixed changes to any object, safe to make twice.

mod additions;
mod json_patch;
mod operation;

use builtin_common::{Fields, Pointer, Target, refuse_null};
use wasmit_sdk::prelude::*;

use crate::operation::Operation;

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Patch {
    /// What the other settings apply to: the object, or the pod template of any workload.
    #[serde(default)]
    target: Target,
    /// JSON pointers to fields to remove, if they are there. Applied first.
    #[serde(default)]
    remove: Vec<Pointer>,
    /// Part of an object, merged into it. Its values replace what is there. Applied second.
    #[serde(default)]
    merge: Fields,
    /// Part of an object, merged into it where the fields are unset. Applied third.
    #[serde(default)]
    defaults: Fields,
    /// RFC 6902 operations, made safe to repeat. Applied last.
    #[serde(default)]
    json_patch: Vec<Operation>,
}

impl Policy for Patch {
    const RULES: &[Rule] = &[];

    fn check(&self) -> Result<()> {
        if self.remove.is_empty()
            && self.merge.is_empty()
            && self.defaults.is_empty()
            && self.json_patch.is_empty()
        {
            return Err("there is nothing to do: set merge, defaults, remove or jsonPatch".into());
        }
        if let Some(index) = self
            .remove
            .iter()
            .position(|pointer| pointer.tokens().is_empty())
        {
            return Err(format!(
                "remove[{index}] is empty, and the whole object cannot be removed"
            )
            .into());
        }
        for (index, operation) in self.json_patch.iter().enumerate() {
            operation
                .check()
                .map_err(|error| format!("jsonPatch[{index}]: {error}"))?;
        }
        refuse_null("merge", &self.merge)?;
        refuse_null("defaults", &self.defaults)
    }

    fn mutate(&self) -> Result<Verdict> {
        let Some(root) = self.target.find(&object()) else {
            return Ok(Verdict::Allow);
        };
        for pointer in &self.remove {
            pointer.resolve(&root).remove()?;
        }
        if !self.merge.is_empty() {
            root.merge(&self.merge)?;
        }
        if !self.defaults.is_empty() {
            root.merge_if_unset(&self.defaults)?;
        }
        json_patch::apply(&self.json_patch, &root)?;
        Ok(Verdict::Allow)
    }
}

export!(Patch: mutate);
