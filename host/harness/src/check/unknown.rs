//! Fields that no policy can know, as a later Kubernetes will bring. A policy that loses one has
//! overwritten a whole map or list where it meant to change a part.

use wasmit_admission::object::{at_mut, items_mut, set};
use wasmit_admission::{FieldChange, pod_template_keys};
use wasmit_document::Value;

use super::{Fault, Kind};
use crate::Admission;

/// Also a valid key for a label.
const KEY: &str = "unknownToPolicies";

pub(super) fn add_to(object: &Value) -> Value {
    let mut marked = object.clone();
    mark_metadata_and_spec(&mut marked);
    if let Some(template) = pod_template_keys(object).and_then(|keys| at_mut(&mut marked, keys)) {
        mark_metadata_and_spec(template);
        mark(template, &["spec", "securityContext"]);
        mark(template, &["spec", "nodeSelector"]);
        mark_items(template, &["spec", "tolerations"]);
        mark_items(template, &["spec", "imagePullSecrets"]);
        for list in ["initContainers", "containers"] {
            for container in items_mut(template, &["spec", list]) {
                mark(container, &[]);
                mark(container, &["securityContext"]);
                mark(container, &["resources"]);
                mark_items(container, &["env"]);
                mark_items(container, &["volumeMounts"]);
            }
        }
    }
    marked
}

fn mark_metadata_and_spec(object: &mut Value) {
    set(object, &["metadata", "labels", KEY], "kept");
    set(object, &["metadata", "annotations", KEY], "kept");
    mark(object, &["spec"]);
}

fn mark(value: &mut Value, keys: &[&str]) {
    if let Some(map) = at_mut(value, keys) {
        set(map, &[KEY], "kept");
    }
}

fn mark_items(value: &mut Value, keys: &[&str]) {
    items_mut(value, keys).for_each(|item| mark(item, &[]));
}

/// Removing a whole map or item is taken as meant.
pub(super) fn dropped(admission: &Admission) -> Vec<Fault> {
    const CURE: &str = "merge, or set single fields, instead of replacing the whole value";
    let (Some(before), Some(after)) = (&admission.request.object, &admission.mutation.object)
    else {
        return Vec::new();
    };
    let changes = &admission.mutation.changes;
    let overwritten = |removal: &FieldChange| {
        let parent = removal.field.parent()?;
        let replaces_item = |other: &FieldChange| {
            other.policy == removal.policy
                && other.value.is_some()
                && other.field.parent() == Some(parent)
        };
        let is_overwritten = match removal.field.key() {
            Some(key) => key == KEY && parent.get(after).is_some(),
            None => {
                removal.field.get(before)?.get(KEY).is_some() && changes.iter().any(replaces_item)
            }
        };
        let message = format!("it overwrites {parent}, and what it does not know of is lost");
        is_overwritten.then(|| Fault::error(Kind::DropsFields, &removal.policy, message, CURE))
    };
    changes
        .iter()
        .filter(|change| change.value.is_none())
        .filter_map(overwritten)
        .collect()
}
