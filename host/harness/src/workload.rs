//! The Pod that a workload's controller would create.

use wasmit_admission::object::{items, metadata, push, set, text_at, value};
use wasmit_admission::{Request, pod_template_keys};
use wasmit_document::Value;

use crate::{Client, Submission};

/// Stands for the hash or time that a controller puts in names and labels.
const HASH: &str = "0000000000";

/// None for an object that makes no pods. `workload` is the object as it was admitted.
pub(crate) fn pod_of(request: &Request, workload: &Value) -> Option<Submission> {
    let kind = request.kind.as_str();
    if matches!(kind, "Pod" | "PodTemplate") || !request.sub_resource.is_empty() {
        return None;
    }
    let template = workload.at(pod_template_keys(workload)?)?;
    let name = match request.name.as_str() {
        "" => metadata(workload, "generateName"),
        name => name,
    };
    let hashed = format!("{name}-{HASH}");
    let own_version = text_at(workload, &["apiVersion"]);
    let (api_version, owner_kind, owner, controller) = match kind {
        "DaemonSet" => (own_version, kind, name, "daemon-set-controller"),
        "StatefulSet" => (own_version, kind, name, "statefulset-controller"),
        "ReplicaSet" => (own_version, kind, name, "replicaset-controller"),
        "ReplicationController" => (own_version, kind, name, "replication-controller"),
        "Job" => (own_version, kind, name, "job-controller"),
        "CronJob" => (own_version, "Job", &*hashed, "job-controller"),
        _ => ("apps/v1", "ReplicaSet", &*hashed, "replicaset-controller"),
    };
    let mut pod = value!({"apiVersion": "v1", "kind": "Pod", "metadata": {"generateName": format!("{owner}-")}});
    for key in ["labels", "annotations", "finalizers"] {
        if let Some(inherited) = template.at(&["metadata", key]) {
            set(&mut pod, &["metadata", key], inherited.clone());
        }
    }
    let reference =
        value!({"apiVersion": api_version, "kind": owner_kind, "name": owner, "controller": true});
    push(&mut pod, &["metadata", "ownerReferences"], reference);
    set(&mut pod, &["spec"], template.get("spec")?.clone());
    match kind {
        "Deployment" => set(&mut pod, &["metadata", "labels", "pod-template-hash"], HASH),
        "Job" | "CronJob" => set(
            &mut pod,
            &["metadata", "labels", "batch.kubernetes.io/job-name"],
            owner,
        ),
        "StatefulSet" => add_identity(&mut pod, workload, &format!("{name}-0")),
        _ => {}
    }
    let client = Client {
        namespace: request.namespace.to_string(),
        user: format!("system:serviceaccount:kube-system:{controller}"),
        groups: Vec::new(),
    };
    Some(Submission::create(pod, client))
}

fn add_identity(pod: &mut Value, stateful_set: &Value, pod_name: &str) {
    set(pod, &["metadata", "name"], pod_name);
    set(
        pod,
        &["metadata", "labels", "statefulset.kubernetes.io/pod-name"],
        pod_name,
    );
    for claim in items(stateful_set, &["spec", "volumeClaimTemplates"]) {
        let name = metadata(claim, "name");
        let volume = value!({"name": name, "persistentVolumeClaim": {"claimName": format!("{name}-{pod_name}")}});
        push(pod, &["spec", "volumes"], volume);
    }
}
