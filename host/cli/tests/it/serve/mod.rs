//! `wasmit serve`, over TLS and behind a real API server.

mod api_server;
mod composition;
mod connections;
mod guests;
mod observability;
mod overload;
mod reloading;
mod reviews;
mod sizes;
mod starting;

use std::fs;

use serde_json::{Value, json};
use wasmit_testkit::{Reply, Server, recorded_review, test_guest};

use crate::support::{Project, binary};

/// Serves the project's `policies` folder.
async fn serve(project: &Project, arguments: &[&str]) -> Server {
    let folder = project.path("policies");
    fs::create_dir_all(&folder).unwrap();
    Server::start(
        binary(),
        ["-p", folder.to_str().unwrap()].iter().chain(arguments),
    )
    .await
}

async fn serve_standard_set(arguments: &[&str]) -> Server {
    Server::start(
        binary(),
        ["-p", "examples/standard-set"].iter().chain(arguments),
    )
    .await
}

fn project(manifests: &[Value]) -> Project {
    let documents: Vec<_> = manifests.iter().map(Value::to_string).collect();
    Project::new(&[("policies/all.yaml", &documents.join("\n---\n"))])
}

/// A policy for new pods. Its time limit leaves room for a busy machine, unless `more` says otherwise.
fn policy(name: &str, module: &str, settings: Value, more: Value) -> Value {
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE"]});
    let mut spec = json!({"module": module, "settings": settings, "match": {"rules": [rule]}, "limits": {"timeout": "20s"}});
    json_patch::merge(&mut spec, &more);
    json!({"apiVersion": "wasmit.dev/v1alpha1", "kind": "WasmPolicy", "metadata": {"name": name}, "spec": spec})
}

/// Forces the label `team`.
fn labeller(name: &str, team: &str, more: Value) -> Value {
    policy(
        name,
        "builtin:patch",
        json!({"merge": {"metadata": {"labels": {"team": team}}}}),
        more,
    )
}

/// The test guest, for the namespace of its own name.
fn guest(name: &str, settings: Value, mut more: Value) -> Value {
    more["match"]["namespaces"] = json!([name]);
    policy(name, test_guest().to_str().unwrap(), settings, more)
}

fn pod_in(namespace: &str) -> Value {
    let mut review = recorded_review("pod-small-create");
    review["request"]["namespace"] = namespace.into();
    review["request"]["object"]["metadata"]["namespace"] = namespace.into();
    review
}

/// A review of about this many bytes.
fn pod_of_size(bytes: usize) -> (Value, String) {
    let review = pod_in("shop");
    let padding = format!(r#""status":{{"message":"{}"}}"#, "x".repeat(bytes));
    let text = review.to_string().replace(r#""status":{}"#, &padding);
    (review, text)
}

async fn mutate(server: &Server, review: &Value) -> Reply {
    server
        .connect()
        .await
        .review("/mutate?timeout=30s", review)
        .await
}

fn team(reply: &Reply) -> &Value {
    &reply.object["metadata"]["labels"]["team"]
}

/// Gives a pod's spec what the standard set's mutators should, where it has none of those fields.
fn with_standard_defaults(mut pod: Value) -> Value {
    let spec = &mut pod["spec"];
    spec["securityContext"] =
        json!({"runAsUser": 1000, "fsGroup": 2000, "seLinuxOptions": selinux()});
    spec["dnsConfig"] = json!({"options": [{"name": "ndots", "value": "2"}]});
    for list in ["initContainers", "containers"] {
        spec.get_mut(list)
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
            .for_each(give_container_defaults);
    }
    pod
}

fn give_container_defaults(container: &mut Value) {
    let defaults = json!({"securityContext": {
        "allowPrivilegeEscalation": false,
        "capabilities": {"drop": ["ALL"]},
        "runAsUser": 1000,
        "seLinuxOptions": selinux(),
    }});
    json_patch::merge(container, &defaults);
}

fn selinux() -> Value {
    json!({"user": "system_u", "role": "system_r", "type": "container_t", "level": "s0:c1,c6"})
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in:\n{text}");
}
