//! The deepest, widest and longest pods that wasmit takes, and policies that work on all of them.

use serde_json::{Value, json};

/// A pod with something large in `spec.extra`.
pub struct LargePod {
    /// JSON text, which may be too deep for `serde_json`.
    pub extra: String,
    /// A CEL value made from `spec.extra`.
    pub copied: &'static str,
    /// A CEL condition that reads it, and holds.
    pub check: String,
}

impl LargePod {
    /// `levels` counts the pod's own.
    pub fn deep(levels: usize) -> Self {
        let pairs = (levels.saturating_sub(4) / 2).max(1);
        let (open, close) = (r#"{"a":["#.repeat(pairs), "]}".repeat(pairs));
        Self {
            extra: format!("{open}7{close}"),
            copied: "object.spec.extra",
            check: "object.spec.extra == object.spec.copy".to_owned(),
        }
    }

    pub fn wide(keys: usize) -> Self {
        let map: Value = (0..keys).map(|key| (format!("k{key}"), "v")).collect();
        Self {
            extra: map.to_string(),
            copied: "size(object.spec.extra)",
            check: "object.spec.extra.all(key, key != '')".to_owned(),
        }
    }

    /// One string, escaped as the API server escapes it.
    pub fn long(bytes: usize) -> Self {
        Self {
            extra: format!(r#"{{"text":"{}"}}"#, r"\u003c".repeat(bytes.div_ceil(6))),
            copied: "size(object.spec.extra.text)",
            check: "object.spec.extra.text.endsWith('<')".to_owned(),
        }
    }

    pub fn manifest(&self) -> String {
        pod_with(&json!([{"name": "app", "image": "nginx"}]), &self.extra)
    }

    /// A policy that merges into `spec.extra`.
    pub fn merging() -> String {
        let merge = json!({"merge": {"spec": {"extra": {"merged": true}}}});
        patient_policy("a-merge", "builtin:patch", merge, "enforce")
    }

    /// Policies that put `copied` in `spec.copy`, and deny unless `check` holds.
    pub fn evaluating(&self) -> String {
        let copy = json!({"path": "/spec/copy", "value": self.copied});
        let validations = json!({"validations": [{"expression": self.check}]});
        patient_policy("b-copy", "builtin:set", copy, "enforce")
            + &patient_policy("c-check", "builtin:cel", validations, "enforce")
    }
}

/// One line of JSON: a policy on pods, with limits that a large pod stays within.
pub fn patient_policy(name: &str, module: &str, settings: Value, mode: &str) -> String {
    let rule = json!({"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["CREATE", "UPDATE"]});
    let limits = json!({"timeout": "30s", "memory": "256Mi"});
    let spec = json!({"module": module, "settings": settings, "match": {"rules": [rule]}, "limits": limits, "mode": mode});
    let manifest = json!({"apiVersion": "wasmit.dev/v1alpha1", "kind": "WasmPolicy", "metadata": {"name": name}, "spec": spec});
    format!("{manifest}\n")
}

/// `extra` is JSON text.
pub fn pod_with(containers: &Value, extra: &str) -> String {
    let spec = format!(r#"{{"containers":{containers},"extra":{extra}}}"#);
    format!(r#"{{"apiVersion":"v1","kind":"Pod","metadata":{{"name":"web"}},"spec":{spec}}}"#)
}
