//! `wasmit serve --cluster` and its chart, against a real control plane.
//!
//! A control plane takes a while to start, so each test is a row of named steps on one of them.

mod audit;
mod chart;
mod context;
pub mod installation;
mod laptop;
mod registration;
mod registries;
mod rendering;
mod rollout;
mod service;
mod volumes;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use wasmit_testkit::{Cluster, Method, eventually};

const POLICIES: &str = "/apis/wasmit.dev/v1alpha1/wasmpolicies";
const EXCEPTIONS: &str = "/apis/wasmit.dev/v1alpha1/wasmpolicyexceptions";
const WEBHOOKS: [&str; 2] = [
    "/apis/admissionregistration.k8s.io/v1/mutatingwebhookconfigurations/wasmit",
    "/apis/admissionregistration.k8s.io/v1/validatingwebhookconfigurations/wasmit",
];

fn resource(kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": "wasmit.dev/v1alpha1", "kind": kind, "metadata": {"name": name}, "spec": spec})
}

fn creating(group: &str, version: &str, resource: &str) -> Value {
    json!({"apiGroups": [group], "apiVersions": [version], "resources": [resource], "operations": ["CREATE"]})
}

/// A policy for new pods, unless `more` says otherwise. Its time limit allows for a busy machine.
fn policy(name: &str, module: &str, settings: Value, more: Value) -> Value {
    let mut spec = json!({
        "module": format!("builtin:{module}"),
        "settings": settings,
        "match": {"rules": [creating("", "v1", "pods")]},
        "limits": {"timeout": "20s"},
    });
    json_patch::merge(&mut spec, &more);
    resource("WasmPolicy", name, spec)
}

/// Sets the label that has the policy's name.
fn labeller(name: &str, value: &str, more: Value) -> Value {
    policy(name, "patch", labelling(name, value), more)
}

fn labelling(key: &str, value: &str) -> Value {
    json!({"merge": {"metadata": {"labels": {key: value}}}})
}

fn pod() -> Value {
    let spec = json!({"containers": [{"name": "web", "image": "nginx"}]});
    json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"generateName": "web-"}, "spec": spec})
}

fn config_map(name: &str, labels: Value) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name, "labels": labels}})
}

/// Creates policies and waits until they are ready.
async fn activate(cluster: &Cluster, policies: &[Value]) {
    for policy in policies {
        cluster.create("", policy).await.object();
    }
    for policy in policies {
        reaches(
            cluster,
            policy["metadata"]["name"].as_str().unwrap(),
            "Active",
        )
        .await;
    }
}

async fn edit(cluster: &Cluster, policy: &str, spec: Value) {
    patch(
        cluster,
        &format!("{POLICIES}/{policy}"),
        json!({"spec": spec}),
    )
    .await;
}

async fn patch(cluster: &Cluster, path: &str, patch: Value) {
    cluster
        .send(Method::PATCH, path, patch.to_string())
        .await
        .object();
}

async fn delete(cluster: &Cluster, path: &str) {
    let response = cluster.send(Method::DELETE, path, "").await;
    assert!(response.is_success(), "{}", response.text());
}

/// Waits until a policy's current spec has a condition with this reason, and gives its message.
async fn reaches(cluster: &Cluster, policy: &str, reason: &str) -> String {
    condition(cluster, &format!("{POLICIES}/{policy}"), reason).await
}

async fn condition(cluster: &Cluster, path: &str, reason: &str) -> String {
    let mut message = None;
    let mut shown = Value::Null;
    eventually(&format!("{path} is {reason}"), async || {
        let object = cluster.get(path).await.object();
        let conditions = &object["status"]["conditions"];
        if *conditions != shown {
            println!("{path}: {conditions}");
            shown = conditions.clone();
        }
        message = (conditions.as_array().into_iter().flatten())
            .filter(|it| it["observedGeneration"] == object["metadata"]["generation"])
            .find(|it| it["reason"] == reason)
            .map(|it| it["message"].as_str().unwrap().to_owned());
        message.is_some()
    })
    .await;
    message.unwrap()
}

/// The API server never says when it has taken in a webhook, so the first effect is waited for.
async fn gets_label(cluster: &Cluster, namespace: &str, object: &Value, key: &str, value: Value) {
    eventually(&format!("the label {key} is {value}"), async || {
        let response = cluster.dry_run(namespace, object).await;
        response.is_success() && response.object()["metadata"]["labels"][key] == value
    })
    .await;
}

/// Waits until the object is refused with a message that has this text.
async fn gets_refused(cluster: &Cluster, namespace: &str, object: &Value, text: &str) {
    eventually(&format!("a refusal says {text}"), async || {
        let response = cluster.dry_run(namespace, object).await;
        !response.is_success() && response.refusal().contains(text)
    })
    .await;
}

async fn ca_bundle(cluster: &Cluster) -> String {
    let configuration = cluster.get(WEBHOOKS[0]).await.object();
    let bundle = configuration["webhooks"][0]["clientConfig"]["caBundle"]
        .as_str()
        .unwrap();
    String::from_utf8(BASE64_STANDARD.decode(bundle).unwrap()).unwrap()
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in: {text}");
}
