//! Rule 7.

use serde_json::json;

use super::catalog::*;
use super::support::*;

fn update(old: &Json, new: &Json) -> Json {
    json!({"operation": "UPDATE", "oldObject": old, "object": new})
}

fn plans() -> Vec<Plan> {
    vec![
        container_default("user", "securityContext.runAsUser", json!(1)),
        registry_rewrite("mirror"),
        declared_sidecar("logger"),
        forcing("label", "metadata.labels.seen", json!("yes")),
    ]
}

fn changed_fields(outcome: &crate::Outcome) -> Vec<String> {
    outcome
        .changes
        .iter()
        .map(|change| change.field.to_string())
        .collect()
}

#[test]
fn an_old_pod_can_shed_its_finalizer() {
    let old = merged(
        pod(),
        json!({"metadata": {"finalizers": ["example.com/hold"]}}),
    );
    let outcome = review(&plans(), &request(&pod(), update(&old, &pod())));
    assert_eq!(changed_fields(&outcome), ["metadata.labels.seen"]);
    assert!(outcome.warnings.is_empty());
}

#[test]
fn only_the_image_that_the_request_changes_is_rewritten() {
    let with_images = |second| {
        merged(
            pod(),
            json!({"spec": {"containers": [{"name": "a", "image": "x"}, {"name": "b", "image": second}]}}),
        )
    };
    let outcome = review(
        &plans(),
        &request(&pod(), update(&with_images("y"), &with_images("z"))),
    );
    assert_eq!(
        changed_fields(&outcome),
        ["metadata.labels.seen", "spec.containers[name=b].image"]
    );
}

#[test]
fn a_new_debug_container_gets_everything() {
    let outcome = review(&plans(), &recorded("pod-ephemeral-containers-update"));
    let expected = [
        "metadata.labels.seen",
        "spec.ephemeralContainers[name=debug].image",
        "spec.ephemeralContainers[name=debug].securityContext.runAsUser",
    ];
    assert_eq!(changed_fields(&outcome), expected);
}

#[test]
fn a_scheduling_gate_that_the_request_lifts_stays_lifted() {
    let gates = json!([{"name": "quota"}]);
    let gated = merged(pod(), json!({"spec": {"schedulingGates": gates}}));
    let outcome = review(
        &[forcing("gate", "spec.schedulingGates", gates)],
        &request(&pod(), update(&gated, &pod())),
    );
    assert!(outcome.patch.is_empty());
}

#[test]
fn templates_are_left_alone_where_a_change_would_be_rejected_or_fought() {
    let workload = |api_version: &str, kind: &str, owners: Json| json!({"apiVersion": api_version, "kind": kind, "metadata": {"ownerReferences": owners}, "spec": {"template": pod()}});
    let is_changed = |object: Json, group: &str, resource: &str, operation: &str| {
        let fields = json!({"operation": operation, "oldObject": object, "resource": {"group": group, "resource": resource}});
        !review(&[registry_rewrite("mirror")], &request(&object, fields))
            .patch
            .is_empty()
    };
    let deployment = json!([{"kind": "Deployment", "controller": true}]);
    assert!(is_changed(
        workload("batch/v1", "Job", json!([])),
        "batch",
        "jobs",
        "CREATE"
    ));
    assert!(!is_changed(
        workload("batch/v1", "Job", json!([])),
        "batch",
        "jobs",
        "UPDATE"
    ));
    assert!(is_changed(
        workload("apps/v1", "Deployment", json!([])),
        "apps",
        "deployments",
        "UPDATE"
    ));
    assert!(is_changed(
        workload("apps/v1", "ReplicaSet", json!([])),
        "apps",
        "replicasets",
        "CREATE"
    ));
    assert!(!is_changed(
        workload("apps/v1", "ReplicaSet", deployment),
        "apps",
        "replicasets",
        "CREATE"
    ));
}

#[test]
fn managed_fields_stay_out_of_the_patch() {
    assert!(
        review(
            &[remover("a", "metadata.managedFields")],
            &recorded("pod-typical-create")
        )
        .patch
        .is_empty()
    );
}

#[test]
fn a_mirror_pod_is_left_alone_only_when_a_node_sends_it() {
    let mirror = merged(
        pod(),
        json!({"metadata": {"annotations": {"kubernetes.io/config.mirror": "1"}}}),
    );
    let is_changed = |group: &str| {
        !review(
            &plans(),
            &request(&mirror, json!({"userInfo": {"groups": [group]}})),
        )
        .patch
        .is_empty()
    };
    assert!(!is_changed("system:nodes"));
    assert!(is_changed("developers"));
}
