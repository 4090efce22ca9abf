//! Made-up objects of any kind, from the barest that the API server accepts to a full one.

use std::collections::BTreeMap;

use wasmit_admission::object::{remove, set, value};
use wasmit_document::Value;

use super::unknown;
use crate::Resource;

/// Bare, full, full with unknown fields, and named by `generateName`.
pub(super) fn variants(
    resource: &Resource,
    version: &str,
    namespace: &str,
    labels: &BTreeMap<String, String>,
) -> [Value; 4] {
    let make = |is_full: bool| {
        let api_version = [&resource.group, "/", version].concat();
        let mut object = value!({
            "apiVersion": api_version.trim_start_matches('/'),
            "kind": resource.kind,
            "metadata": {"name": "example"},
        });
        if !namespace.is_empty() {
            set(&mut object, &["metadata", "namespace"], namespace);
        }
        add_metadata(&mut object, labels, is_full);
        let mut template =
            value!({"metadata": {"labels": {"app": "example"}}, "spec": pod_spec(is_full)});
        add_metadata(&mut template, labels, is_full);
        if let Some((key, body)) = body(resource, template, is_full) {
            set(&mut object, &[key], body);
        }
        object
    };
    let (bare, full) = (make(false), make(true));
    let mut unnamed = bare.clone();
    remove(&mut unnamed, &["metadata", "name"]);
    set(&mut unnamed, &["metadata", "generateName"], "example-");
    [bare, full.clone(), unknown::add_to(&full), unnamed]
}

fn add_metadata(object: &mut Value, labels: &BTreeMap<String, String>, is_full: bool) {
    if is_full {
        set(
            object,
            &["metadata", "labels", "app.kubernetes.io/name"],
            "example",
        );
        set(
            object,
            &["metadata", "annotations", "example.com/owner"],
            "team@example.com",
        );
    }
    labels
        .iter()
        .for_each(|(key, label)| set(object, &["metadata", "labels", key], label.as_str()));
}

/// The field beside `metadata`, if the kind has one.
fn body(resource: &Resource, mut template: Value, is_full: bool) -> Option<(&'static str, Value)> {
    let labels = value!({"app": "example"});
    if matches!(&*resource.kind, "Job" | "CronJob") {
        set(&mut template, &["spec", "restartPolicy"], "Never");
    }
    let spec = match (&*resource.group, &*resource.kind) {
        ("", "Pod") => template.get("spec")?.clone(),
        ("", "PodTemplate") => return Some(("template", template)),
        ("", "ReplicationController") => value!({"selector": labels, "template": template}),
        ("apps", "Deployment" | "ReplicaSet" | "DaemonSet" | "StatefulSet") => {
            value!({"selector": {"matchLabels": labels}, "template": template})
        }
        ("batch", "Job") => value!({"template": template}),
        ("batch", "CronJob") => {
            value!({"schedule": "@daily", "jobTemplate": {"spec": {"template": template}}})
        }
        ("", "Service") if is_full => {
            value!({"type": "LoadBalancer", "selector": labels, "ports": [{"name": "http", "port": 80}]})
        }
        ("", "Service") => value!({"ports": [{"port": 80}]}),
        ("", "PersistentVolumeClaim") => {
            value!({"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Gi"}}})
        }
        ("networking.k8s.io", "Ingress") => {
            let backend = value!({"service": {"name": "example", "port": {"number": 80}}});
            let paths = value!([{"path": "/", "pathType": "Prefix", "backend": backend}]);
            match is_full {
                true => value!({"rules": [{"host": "www.example.com", "http": {"paths": paths}}]}),
                false => value!({"defaultBackend": backend}),
            }
        }
        ("", "ConfigMap" | "Secret") if is_full => {
            return Some(("data", value!({"key": "dmFsdWU="})));
        }
        (group, _) if is_full && !group.is_empty() => value!({}),
        _ => return None,
    };
    Some(("spec", spec))
}

fn pod_spec(is_full: bool) -> Value {
    if !is_full {
        return value!({"containers": [{"name": "app", "image": "nginx"}]});
    }
    let app = value!({
        "name": "app",
        "image": "registry.example.com:5000/shop/app:1.2.3",
        "args": ["--listen", ":8080"],
        "env": [
            {"name": "MODE", "value": "fast"},
            {"name": "POD", "valueFrom": {"fieldRef": {"fieldPath": "metadata.name"}}},
        ],
        "envFrom": [{"configMapRef": {"name": "settings", "optional": true}}],
        "ports": [{"name": "http", "containerPort": 8080, "hostPort": 8080}],
        "resources": {"requests": {"cpu": "250m", "memory": "64Mi"}, "limits": {"memory": "128Mi"}},
        "readinessProbe": {"httpGet": {"path": "/ready", "port": "http"}},
        "securityContext": {"runAsUser": 2000, "capabilities": {"drop": ["NET_RAW"]}},
        "volumeMounts": [{"name": "scratch", "mountPath": "/tmp"}],
    });
    value!({
        "initContainers": [
            {"name": "setup", "image": "busybox:1.36", "command": ["true"]},
            {"name": "helper", "image": "docker.io/library/redis:7", "restartPolicy": "Always"},
        ],
        "containers": [
            app,
            {"name": "pinned", "image": format!("ghcr.io/example/agent@sha256:{}", "0".repeat(64)),
             "resources": {"limits": {"cpu": "10m"}}},
        ],
        "volumes": [{"name": "scratch", "emptyDir": {}}],
        "securityContext": {"runAsNonRoot": true},
        "serviceAccountName": "example",
        "imagePullSecrets": [{"name": "example"}],
        "nodeSelector": {"kubernetes.io/os": "linux"},
        "tolerations": [{"key": "example.com/dedicated", "operator": "Exists"}],
        "dnsConfig": {"options": [{"name": "edns0"}]},
    })
}
