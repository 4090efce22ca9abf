//! Audits, suspensions, and `run` and `explain` with `--cluster`.

mod findings;
mod installed;
mod reports;

use std::path::Path;

use serde_json::{Value, json};
use wasmit_testkit::{Cluster, Method};

use super::{assert_has, creating, delete, resource};
use crate::support::{Output, Project};

const RBAC: &str = "rbac.authorization.k8s.io";

/// Runs in the project's folder. An inherited kubeconfig would lead nowhere.
fn run_as(kubeconfig: &Path, project: &Project, arguments: &str) -> Output {
    let mut command = project.command(arguments);
    command.env("KUBECONFIG", project.path("no-kubeconfig"));
    Output::of(command.arg("--kubeconfig").arg(kubeconfig))
}

fn documents(manifests: &[Value]) -> String {
    let documents: Vec<_> = manifests.iter().map(Value::to_string).collect();
    documents.join("\n---\n")
}

/// A policy for new objects of a core resource, with time to spare on a busy machine.
fn policy(name: &str, plural: &str, more: Value) -> Value {
    let rule = creating("", "v1", plural);
    let mut spec = json!({"match": {"rules": [rule]}, "limits": {"timeout": "20s"}});
    json_patch::merge(&mut spec, &more);
    resource("WasmPolicy", name, spec)
}

/// The spec of a policy that gives the label `key` a default.
fn labelling(key: &str) -> Value {
    json!({"module": "builtin:patch", "settings": {"defaults": {"metadata": {"labels": {key: "unowned"}}}}})
}

/// The spec of a policy that denies whatever fails an expression.
fn requiring(expression: &str, message: &str) -> Value {
    json!({"module": "builtin:cel", "settings": {"validations": [{"expression": expression, "message": message}]}})
}

fn no_latest() -> Value {
    requiring("containers.all(c, !c.image.endsWith(':latest'))", "pin it")
}

fn pod(name: &str, image: &str, labels: Value) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Pod", "metadata": {"name": name, "labels": labels},
        "spec": {"containers": [{"name": "app", "image": image}]},
    })
}

/// Gives the default ServiceAccount of a namespace these rules in the whole cluster.
async fn grant(cluster: &Cluster, namespace: &str, role: &str, rules: &[Value]) {
    let (version, metadata) = (format!("{RBAC}/v1"), json!({"name": role}));
    let objects = [
        json!({"apiVersion": version, "kind": "ClusterRole", "metadata": metadata, "rules": rules}),
        json!({
            "apiVersion": version, "kind": "ClusterRoleBinding", "metadata": metadata,
            "roleRef": {"apiGroup": RBAC, "kind": "ClusterRole", "name": role},
            "subjects": [{"kind": "ServiceAccount", "name": "default", "namespace": namespace}],
        }),
    ];
    for object in &objects {
        cluster.create("", object).await.object();
    }
    let rule = &rules[0];
    let action = json!({"verb": rule["verbs"][0], "group": rule["apiGroups"][0], "resource": rule["resources"][0]});
    (cluster.wait_until_allowed(namespace, "default", action)).await;
}

fn listing(resources: &[&str]) -> Value {
    json!({"apiGroups": [""], "resources": resources, "verbs": ["list"]})
}
