//! Registering webhooks, and knowing when the API server has taken that in.

use std::net::SocketAddr;

use base64::prelude::{BASE64_STANDARD, Engine};
use hyper::Method;
use serde_json::{Value, json};

use crate::{Cluster, Identity, eventually};

const GROUP: &str = "admissionregistration.k8s.io/v1";

/// A webhook configuration with one entry. It starts with `failurePolicy: Fail`, for creates and
/// updates of everything in a namespace that is not the system's, bar what the control plane needs.
#[derive(Clone)]
pub struct Webhook {
    kind: &'static str,
    name: String,
    entry: Value,
}

impl Webhook {
    pub fn mutating(name: &str, address: SocketAddr, path: &str, identity: &Identity) -> Self {
        let webhook = Self::validating(name, address, path, identity);
        Self {
            kind: "MutatingWebhookConfiguration",
            ..webhook
        }
        .with("reinvocationPolicy", "IfNeeded")
    }

    pub fn validating(name: &str, address: SocketAddr, path: &str, identity: &Identity) -> Self {
        let entry = json!({
            "name": format!("{name}.wasmit.dev"),
            "clientConfig": {
                "url": format!("https://{address}{path}"),
                "caBundle": BASE64_STANDARD.encode(&identity.certificate),
            },
            "admissionReviewVersions": ["v1"],
            "sideEffects": "None",
            "failurePolicy": "Fail",
            "timeoutSeconds": 30,
            "rules": [{
                "apiGroups": ["*"], "apiVersions": ["*"], "scope": "Namespaced",
                "resources": ["*", "pods/ephemeralcontainers", "pods/resize"],
                "operations": ["CREATE", "UPDATE"],
            }],
            "namespaceSelector": {"matchExpressions": [{
                "key": "kubernetes.io/metadata.name", "operator": "NotIn",
                "values": ["kube-system", "kube-public", "kube-node-lease"],
            }]},
        });
        Self {
            kind: "ValidatingWebhookConfiguration",
            name: name.to_owned(),
            entry,
        }
    }

    /// Sets a field of the entry, such as `rules`, `failurePolicy` or `namespaceSelector`.
    pub fn with(mut self, field: &str, value: impl Into<Value>) -> Self {
        self.entry[field] = value.into();
        self
    }

    /// A second entry, whose match condition fails for one marked object, so that the API server
    /// refuses it without calling anyone. That refusal shows that the configuration is in force.
    fn marker(&self) -> Value {
        let marker = self
            .clone()
            .with("name", "marker.wasmit.dev")
            .with("failurePolicy", "Fail")
            .with("namespaceSelector", json!({}))
            .with(
                "objectSelector",
                json!({"matchLabels": {self.kind: self.name}}),
            )
            .with(
                "matchConditions",
                json!([{"name": "marker", "expression": "object.marker == 1"}]),
            )
            .with(
                "rules",
                json!([{
                    "apiGroups": [""], "apiVersions": ["v1"], "resources": ["limitranges"],
                    "operations": ["CREATE"],
                }]),
            );
        marker.entry
    }
}

impl Cluster {
    /// Returns once the API server calls the webhook.
    pub async fn register(&self, webhook: &Webhook) {
        let configuration = json!({
            "apiVersion": GROUP,
            "kind": webhook.kind,
            "metadata": {"name": webhook.name},
            "webhooks": [webhook.marker(), webhook.entry],
        });
        self.create("", &configuration).await.object();
        eventually("a webhook is in force", async || {
            self.is_in_force(webhook).await
        })
        .await;
    }

    /// Returns once the API server no longer calls the webhook.
    pub async fn unregister(&self, webhook: &Webhook) {
        let path = format!(
            "/apis/{GROUP}/{}s/{}",
            webhook.kind.to_lowercase(),
            webhook.name
        );
        self.send(Method::DELETE, &path, Vec::new()).await.object();
        eventually("a webhook is gone", async || {
            !self.is_in_force(webhook).await
        })
        .await;
    }

    async fn is_in_force(&self, webhook: &Webhook) -> bool {
        let marked = json!({
            "apiVersion": "v1",
            "kind": "LimitRange",
            "metadata": {"name": "marker", "labels": {webhook.kind: webhook.name}},
        });
        self.dry_run("kube-public", &marked)
            .await
            .text()
            .contains("object.marker")
    }
}
