//! What the API server does to a manifest before a webhook sees it: decoding, defaults, and the
//! admission plugins that are on in every cluster. A policy that sets a field only where it is
//! unset behaves differently without them.

mod pod;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use wasmit_document::{EditError, Text, Value, apply_difference};

use self::pod::without_token;
use crate::object::{
    at_mut, entries, group_and_version, items_mut, remove, set, set_if_unset, text_at, value,
};
use crate::{is_built_in_group, pod_template_keys};

/// No built-in type nests deeper, and the walk has to end on any input.
const DECODED_DEPTH: usize = 16;

/// An object that a cluster sent as `before`, with defaults only for what has changed since. The
/// rest has those of the real API server, which may not be the common ones.
pub(crate) fn with_defaults_since(before: &Value, after: &Value) -> Value {
    // It fails only for an object that is no longer a map, which no edit can bring about.
    with_difference(before, &with_defaults(before), &with_defaults(after))
        .unwrap_or_else(|_| after.clone())
}

/// An object that lacks the common defaults, with what changed between two versions that have them.
pub fn with_difference(object: &Value, from: &Value, to: &Value) -> Result<Value, EditError> {
    apply_difference(object, &without_token(from), &without_token(to))
}

/// An object with the API server's common defaults. Applying it again changes nothing.
pub fn with_defaults(manifest: &Value) -> Value {
    let mut object = manifest.clone();
    let group = group_and_version(manifest).0;
    if !is_built_in_group(group) {
        // Of a custom resource, only the metadata is decoded into a type.
        if let Some(metadata) = at_mut(&mut object, &["metadata"]) {
            drop_empty(metadata, DECODED_DEPTH);
        }
        return object;
    }
    drop_empty(&mut object, DECODED_DEPTH);
    let kind = text_at(manifest, &["kind"]);
    if let Some(template) = pod_template_keys(manifest).and_then(|keys| at_mut(&mut object, keys)) {
        pod::default_template(template);
    }
    match kind {
        "Pod" => pod::default_pod(&mut object),
        "Service" => default_service(&mut object),
        "Secret" => default_secret(&mut object),
        "DaemonSet" => {
            let generation = [
                "metadata",
                "annotations",
                "deprecated.daemonset.template.generation",
            ];
            set_if_unset(&mut object, &generation, "0");
            default_spec(kind, &mut object);
        }
        "Namespace" => {
            let name = text_at(manifest, &["metadata", "name"]);
            set(
                &mut object,
                &["metadata", "labels", "kubernetes.io/metadata.name"],
                name,
            );
        }
        _ => default_spec(kind, &mut object),
    }
    object
}

/// Decoding into a Go type forgets nulls, empty lists and empty string maps.
fn drop_empty(value: &mut Value, depth: usize) {
    let Some(depth) = depth.checked_sub(1) else {
        return;
    };
    items_mut(value, &[]).for_each(|item| drop_empty(item, depth));
    let Some(map) = value.as_map_mut() else {
        return;
    };
    let keys: Vec<Text> = map.iter().map(|(key, _)| key.clone()).collect();
    for key in keys {
        let Some(child) = map.get_mut(&key) else {
            continue;
        };
        let is_string_map = matches!(&*key, "labels" | "annotations" | "nodeSelector");
        drop_empty(child, depth);
        let is_empty = match child {
            Value::Null => true,
            Value::List(list) => list.is_empty(),
            Value::Map(map) => is_string_map && map.is_empty(),
            _ => false,
        };
        if is_empty {
            map.remove(&key);
        }
    }
}

/// Adds to the map at a path, if one is there, each field of a JSON map that it lacks.
fn fill(value: &mut Value, keys: &[&str], defaults: &'static str) {
    let Some(target) = at_mut(value, keys) else {
        return;
    };
    let defaults = Value::parse(defaults).expect("the defaults in this module are JSON");
    for (key, default) in entries(&defaults, &[]) {
        set_if_unset(target, &[key], default.clone());
    }
}

fn default_spec(kind: &str, object: &mut Value) {
    let Some(spec) = at_mut(object, &["spec"]) else {
        return;
    };
    match kind {
        "Deployment" => {
            fill(
                spec,
                &[],
                r#"{"replicas":1,"revisionHistoryLimit":10,"progressDeadlineSeconds":600}"#,
            );
            default_rollout(
                spec,
                "strategy",
                r#"{"maxUnavailable":"25%","maxSurge":"25%"}"#,
            );
        }
        "DaemonSet" => {
            fill(spec, &[], r#"{"revisionHistoryLimit":10}"#);
            default_rollout(
                spec,
                "updateStrategy",
                r#"{"maxUnavailable":1,"maxSurge":0}"#,
            );
        }
        "StatefulSet" => {
            let defaults = r#"{"replicas":1,"revisionHistoryLimit":10,"podManagementPolicy":"OrderedReady",
                "persistentVolumeClaimRetentionPolicy":{"whenDeleted":"Retain","whenScaled":"Retain"},
                "updateStrategy":{"type":"RollingUpdate","rollingUpdate":{"partition":0}}}"#;
            fill(spec, &[], defaults);
            items_mut(spec, &["volumeClaimTemplates"])
                .for_each(|claim| default_spec("PersistentVolumeClaim", claim));
        }
        "ReplicaSet" | "ReplicationController" => fill(spec, &[], r#"{"replicas":1}"#),
        "Job" => {
            if spec.get("parallelism").is_none() {
                fill(spec, &[], r#"{"completions":1,"parallelism":1}"#);
            }
            let defaults = r#"{"backoffLimit":6,"completionMode":"NonIndexed","suspend":false,
                "manualSelector":false}"#;
            fill(spec, &[], defaults);
            let replace_when = if spec.get("podFailurePolicy").is_some() {
                "Failed"
            } else {
                "TerminatingOrFailed"
            };
            set_if_unset(spec, &["podReplacementPolicy"], replace_when);
        }
        "CronJob" => {
            fill(spec, &["jobTemplate"], r#"{"metadata":{}}"#);
            let defaults = r#"{"concurrencyPolicy":"Allow","suspend":false,
                "successfulJobsHistoryLimit":3,"failedJobsHistoryLimit":1}"#;
            fill(spec, &[], defaults);
        }
        "PersistentVolumeClaim" => fill(spec, &[], r#"{"volumeMode":"Filesystem"}"#),
        "HorizontalPodAutoscaler" => fill(spec, &[], r#"{"minReplicas":1}"#),
        _ => {}
    }
}

fn default_rollout(spec: &mut Value, key: &str, rolling_update: &'static str) {
    set_if_unset(spec, &[key, "type"], "RollingUpdate");
    if text_at(spec, &[key, "type"]) == "RollingUpdate" {
        set_if_unset(spec, &[key, "rollingUpdate"], value!({}));
        fill(spec, &[key, "rollingUpdate"], rolling_update);
    }
}

fn default_service(service: &mut Value) {
    let Some(spec) = at_mut(service, &["spec"]) else {
        return;
    };
    fill(
        spec,
        &[],
        r#"{"type":"ClusterIP","sessionAffinity":"None"}"#,
    );
    let service_type = text_at(spec, &["type"]).to_owned();
    if service_type != "ExternalName" {
        set_if_unset(spec, &["internalTrafficPolicy"], "Cluster");
    }
    if matches!(&*service_type, "NodePort" | "LoadBalancer") {
        set_if_unset(spec, &["externalTrafficPolicy"], "Cluster");
    }
    if service_type == "LoadBalancer" {
        set_if_unset(spec, &["allocateLoadBalancerNodePorts"], true);
    }
    for port in items_mut(spec, &["ports"]) {
        set_if_unset(port, &["protocol"], "TCP");
        if let Some(number) = port.get("port").cloned() {
            set_if_unset(port, &["targetPort"], number);
        }
    }
}

fn default_secret(secret: &mut Value) {
    set_if_unset(secret, &["type"], "Opaque");
    let Some(plain) = remove(secret, &["stringData"]) else {
        return;
    };
    for (key, text) in entries(&plain, &[]) {
        let encoded = STANDARD.encode(text.as_str().unwrap_or_default());
        set(secret, &["data", key], encoded.as_str());
    }
}
