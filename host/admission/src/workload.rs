//! Where each kind of workload keeps its pod template.

use wasmit_document::Value;

/// The keys that lead to the map with the pod's `metadata` and `spec`: none at all for a Pod. The
/// result is none for an object that makes no pods.
pub fn pod_template_keys(object: &Value) -> Option<&'static [&'static str]> {
    known_template_keys(object).or_else(|| {
        object
            .at(CUSTOM_CONTAINERS)?
            .as_list()
            .map(|_| &CUSTOM_CONTAINERS[..2])
    })
}

/// Custom workloads, such as Argo's Rollout, usually copy the layout of a Deployment.
pub(crate) const CUSTOM_CONTAINERS: &[&str] = &["spec", "template", "spec", "containers"];

pub(crate) fn known_template_keys(object: &Value) -> Option<&'static [&'static str]> {
    let api_version = object.get("apiVersion")?.as_str()?;
    let group = api_version.split_once('/').map_or("", |(group, _)| group);
    match (group, object.get("kind")?.as_str()?) {
        ("", "Pod") => Some(&[]),
        ("", "PodTemplate") => Some(&["template"]),
        ("", "ReplicationController")
        | ("apps", "Deployment" | "ReplicaSet" | "StatefulSet" | "DaemonSet")
        | ("batch", "Job") => Some(&["spec", "template"]),
        ("batch", "CronJob") => Some(&["spec", "jobTemplate", "spec", "template"]),
        _ => None,
    }
}
