//! Custom resources for a cluster to serve.

use serde_json::{Value, json};

use crate::{Cluster, eventually};

impl Cluster {
    /// Creates a CustomResourceDefinition, and waits until both forms of discovery show it.
    pub async fn define(&self, definition: &Value) {
        let spec = &self.create("", definition).await.object()["spec"];
        let (group, kind) = (spec["group"].as_str(), spec["names"]["kind"].as_str());
        let (group, kind) = group.zip(kind).expect("a group and a kind");
        eventually(&format!("{kind} is served"), async || {
            let discovery = || kube::Discovery::new(self.client()).filter(&[group]);
            let found = [discovery().run().await, discovery().run_aggregated().await];
            found.iter().all(|found| {
                let group = found.as_ref().ok().and_then(|found| found.get(group));
                group.is_some_and(|group| group.recommended_kind(kind).is_some())
            })
        })
        .await;
    }

    /// The fields of OpenReports that wasmit uses. Server-side apply refuses any other.
    pub async fn define_reports(&self) {
        let [text, number, flag] = ["string", "integer", "boolean"].map(|it| json!({"type": it}));
        let list = |items: Value| json!({"type": "array", "items": items});
        let map = |properties: Value, required: &[&str]| json!({"type": "object", "properties": properties, "required": required});
        let result = json!({"type": "string", "enum": ["pass", "fail", "warn", "error", "skip"]});
        let reference =
            json!({"apiVersion": text, "kind": text, "namespace": text, "name": text, "uid": text});
        let entry = json!({
            "source": text, "policy": text, "result": result, "scored": flag, "message": text,
            "timestamp": map(json!({"seconds": number, "nanos": number}), &["seconds", "nanos"]),
            "resources": list(map(reference, &[])),
            "properties": {"type": "object", "additionalProperties": text},
        });
        let limits = map(json!({"statusFilter": list(result)}), &[]);
        let counts = json!({"pass": number, "fail": number, "warn": number, "error": number, "skip": number});
        let fields = json!({
            "source": text,
            "configuration": map(json!({"limits": limits}), &["limits"]),
            "summary": map(counts, &[]),
            "results": list(map(entry, &["policy"])),
        });
        let schema = json!({"openAPIV3Schema": map(fields, &[])});
        for (kind, scope) in [("Report", "Namespaced"), ("ClusterReport", "Cluster")] {
            let plural = kind.to_lowercase() + "s";
            let definition = json!({
                "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
                "metadata": {"name": format!("{plural}.openreports.io")},
                "spec": {
                    "group": "openreports.io", "scope": scope, "names": {"kind": kind, "plural": plural},
                    "versions": [{"name": "v1alpha1", "served": true, "storage": true, "schema": schema}],
                },
            });
            self.define(&definition).await;
        }
    }
}
