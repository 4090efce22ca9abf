//! The defaults of pod templates, and the further ones that only a Pod gets.

use wasmit_document::Value;

use super::fill;
use crate::Image;
use crate::object::{at_mut, entries, items, items_mut, push, set, set_if_unset, text_at, value};

/// A cluster ends the name with five random characters.
const TOKEN_VOLUME: &str = "kube-api-access-xxxxx";
const TOKEN_PATH: &str = "/var/run/secrets/kubernetes.io/serviceaccount";

pub(super) fn default_template(template: &mut Value) {
    set_if_unset(template, &["metadata"], value!({}));
    let Some(spec) = at_mut(template, &["spec"]) else {
        return;
    };
    let defaults = r#"{"restartPolicy":"Always","terminationGracePeriodSeconds":30,
        "dnsPolicy":"ClusterFirst","securityContext":{},"schedulerName":"default-scheduler"}"#;
    fill(spec, &[], defaults);
    for list in ["initContainers", "containers", "ephemeralContainers"] {
        items_mut(spec, &[list]).for_each(default_container);
    }
    for volume in items_mut(spec, &["volumes"]) {
        for source in ["configMap", "secret", "projected", "downwardAPI"] {
            fill(volume, &[source], r#"{"defaultMode":420}"#);
        }
        fill(volume, &["hostPath"], r#"{"type":""}"#);
        if entries(volume, &[]).all(|(key, _)| key == "name") {
            set(volume, &["emptyDir"], value!({}));
        }
    }
}

fn default_container(container: &mut Value) {
    let defaults = r#"{"resources":{},"terminationMessagePath":"/dev/termination-log",
        "terminationMessagePolicy":"File"}"#;
    fill(container, &[], defaults);
    let is_latest = Image::parse(text_at(container, &["image"])).is_some_and(|image| {
        image
            .tag
            .map_or(image.digest.is_none(), |tag| tag == "latest")
    });
    set_if_unset(
        container,
        &["imagePullPolicy"],
        if is_latest { "Always" } else { "IfNotPresent" },
    );
    items_mut(container, &["ports"]).for_each(|port| set_if_unset(port, &["protocol"], "TCP"));
    for variable in items_mut(container, &["env"]) {
        fill(
            variable,
            &["valueFrom", "fieldRef"],
            r#"{"apiVersion":"v1"}"#,
        );
    }
    for probe in ["livenessProbe", "readinessProbe", "startupProbe"] {
        let defaults =
            r#"{"timeoutSeconds":1,"periodSeconds":10,"successThreshold":1,"failureThreshold":3}"#;
        fill(container, &[probe], defaults);
        fill(
            container,
            &[probe, "httpGet"],
            r#"{"path":"/","scheme":"HTTP"}"#,
        );
    }
    for side in ["limits", "requests"] {
        let written = container
            .at(&["resources", side])
            .cloned()
            .unwrap_or(Value::Null);
        for (name, quantity) in entries(&written, &[]) {
            if let Value::Number(digits) = quantity {
                set(
                    container,
                    &["resources", side, name],
                    Value::String(digits.clone()),
                );
            }
        }
    }
}

pub(super) fn default_pod(pod: &mut Value) {
    let Some(spec) = at_mut(pod, &["spec"]) else {
        return;
    };
    let is_on_host_network = spec.get("hostNetwork") == Some(&Value::Bool(true));
    for list in ["initContainers", "containers"] {
        for container in items_mut(spec, &[list]) {
            let limits = container
                .at(&["resources", "limits"])
                .cloned()
                .unwrap_or(Value::Null);
            for (name, limit) in entries(&limits, &[]) {
                set_if_unset(container, &["resources", "requests", name], limit.clone());
            }
            for port in items_mut(container, &["ports"]).filter(|_| is_on_host_network) {
                if let Some(number) = port.get("containerPort").cloned() {
                    set_if_unset(port, &["hostPort"], number);
                }
            }
        }
    }
    set_if_unset(spec, &["enableServiceLinks"], true);
    if spec.get("priorityClassName").is_none() {
        fill(
            spec,
            &[],
            r#"{"priority":0,"preemptionPolicy":"PreemptLowerPriority"}"#,
        );
    }
    add_service_account(spec);
    tolerate_failed_nodes(spec);
}

/// The ServiceAccount admission plugin.
fn add_service_account(spec: &mut Value) {
    let named = spec
        .get("serviceAccountName")
        .or(spec.get("serviceAccount"));
    let account = named.cloned().unwrap_or("default".into());
    set(spec, &["serviceAccountName"], account.clone());
    set(spec, &["serviceAccount"], account);
    if spec.get("automountServiceAccountToken") == Some(&Value::Bool(false)) {
        return;
    }
    let mut names = items(spec, &["volumes"]).map(|volume| text_at(volume, &["name"]));
    let existing = names
        .find(|name| name.starts_with("kube-api-access-"))
        .map(str::to_owned);
    drop(names);
    let name = existing.as_deref().unwrap_or(TOKEN_VOLUME);
    let mut is_needed = false;
    for list in ["initContainers", "containers"] {
        for container in items_mut(spec, &[list]) {
            if !items(container, &["volumeMounts"])
                .any(|it| text_at(it, &["mountPath"]) == TOKEN_PATH)
            {
                let mount = value!({"name": name, "readOnly": true, "mountPath": TOKEN_PATH});
                push(container, &["volumeMounts"], mount);
                is_needed = true;
            }
        }
    }
    if is_needed && existing.is_none() {
        let namespace = value!({"apiVersion": "v1", "fieldPath": "metadata.namespace"});
        let sources = value!([
            {"serviceAccountToken": {"expirationSeconds": 3607, "path": "token"}},
            {"configMap": {"name": "kube-root-ca.crt", "items": [{"key": "ca.crt", "path": "ca.crt"}]}},
            {"downwardAPI": {"items": [{"path": "namespace", "fieldRef": namespace}]}},
        ]);
        push(
            spec,
            &["volumes"],
            value!({"name": name, "projected": {"sources": sources, "defaultMode": 420}}),
        );
    }
}

/// Takes the made-up token volume out again. Were a policy's edit to carry one of its mounts into
/// a manifest, the API server would no longer add the volume.
pub(super) fn without_token(pod: &Value) -> Value {
    let strip = |holder: &mut Value, key: &str| {
        if let Some(Value::List(list)) = at_mut(holder, &[key]) {
            *list = list
                .iter()
                .filter(|item| text_at(item, &["name"]) != TOKEN_VOLUME)
                .cloned()
                .collect();
        }
    };
    let mut pod = pod.clone();
    if let Some(spec) = at_mut(&mut pod, &["spec"]) {
        strip(spec, "volumes");
        for list in ["initContainers", "containers"] {
            items_mut(spec, &[list]).for_each(|container| strip(container, "volumeMounts"));
        }
    }
    pod
}

/// The DefaultTolerationSeconds admission plugin.
fn tolerate_failed_nodes(spec: &mut Value) {
    for taint in [
        "node.kubernetes.io/not-ready",
        "node.kubernetes.io/unreachable",
    ] {
        let is_tolerated = items(spec, &["tolerations"]).any(|toleration| {
            ["", taint].contains(&text_at(toleration, &["key"]))
                && ["", "NoExecute"].contains(&text_at(toleration, &["effect"]))
        });
        if !is_tolerated {
            let toleration = value!({"key": taint, "operator": "Exists", "effect": "NoExecute", "tolerationSeconds": 300});
            push(spec, &["tolerations"], toleration);
        }
    }
}
