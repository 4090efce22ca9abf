//! From a manifest to the request that an API server would send for it.

use anyhow::{Context, Result};
use wasmit_admission::object::{group_and_version, metadata, remove, set, text_at, value};
use wasmit_admission::{Request, with_defaults};
use wasmit_api::Operation;
use wasmit_document::Value;

use crate::Catalog;

pub const DEFAULT_NAMESPACE: &str = "default";
pub const DEFAULT_USER: &str = "kubernetes-admin";

/// Fixed, so that a policy's random numbers are the same on every run.
const UID: &str = "00000000-0000-4000-8000-000000000000";

/// What a client sends. `object` alone is a CREATE, `old` alone a DELETE, and both an UPDATE.
#[derive(Clone, Debug)]
pub struct Submission {
    /// A manifest, or else an AdmissionReview or bare request, which is admitted as it is.
    pub object: Option<Value>,
    pub old: Option<Value>,
    pub sub_resource: String,
    pub client: Client,
}

#[derive(Clone, Debug)]
pub struct Client {
    /// For objects that name none.
    pub namespace: String,
    pub user: String,
    /// Besides those that the user's name implies.
    pub groups: Vec<String>,
}

impl Default for Client {
    fn default() -> Self {
        Self {
            namespace: DEFAULT_NAMESPACE.to_owned(),
            user: DEFAULT_USER.to_owned(),
            groups: Vec::new(),
        }
    }
}

impl Client {
    fn user_info(&self) -> Value {
        let mut groups = self.groups.clone();
        let account = self.user.strip_prefix("system:serviceaccount:");
        if let Some((namespace, _)) = account.and_then(|account| account.split_once(':')) {
            groups.push("system:serviceaccounts".to_owned());
            groups.push(format!("system:serviceaccounts:{namespace}"));
        }
        groups.push("system:authenticated".to_owned());
        value!({"username": self.user, "groups": groups})
    }
}

/// Whether a document is an AdmissionReview or a bare request, and not a manifest.
pub(crate) fn is_request(document: &Value) -> bool {
    match document.get("kind") {
        Some(Value::String(kind)) => kind == "AdmissionReview",
        _ => document.get("operation").is_some(),
    }
}

impl Submission {
    pub fn create(object: Value, client: Client) -> Self {
        Self {
            object: Some(object),
            old: None,
            sub_resource: String::new(),
            client,
        }
    }

    /// The AdmissionReview or bare request that was submitted, if it is one.
    pub(crate) fn ready_made(&self) -> Option<&Value> {
        self.object.as_ref().filter(|object| is_request(object))
    }

    pub(crate) fn request(&self, catalog: &Catalog) -> Result<Request> {
        match self.ready_made() {
            Some(review) if review.get("operation").is_none() => Ok(Request::from_review(review)?),
            Some(request) => Ok(Request::from_value(request)?),
            None => Ok(Request::from_value(&self.build(catalog)?)?),
        }
    }

    fn build(&self, catalog: &Catalog) -> Result<Value> {
        let manifest = self
            .object
            .as_ref()
            .or(self.old.as_ref())
            .context("there is no object")?;
        let (group, version) = group_and_version(manifest);
        let kind = text_at(manifest, &["kind"]);
        let resource = match (&*self.sub_resource, kind) {
            ("scale", "Scale") => catalog.by_kind("apps", "Deployment"),
            ("attach" | "binding" | "eviction" | "exec" | "portforward", _) => {
                catalog.by_kind("", "Pod")
            }
            _ => catalog.by_kind(group, kind),
        };
        let operation = match (&self.object, &self.old) {
            (None, _) => Operation::Delete,
            (_, Some(_)) => Operation::Update,
            _ if matches!(&*self.sub_resource, "attach" | "exec" | "portforward") => {
                Operation::Connect
            }
            _ => Operation::Create,
        };
        let name = metadata(manifest, "name");
        let namespace = match metadata(manifest, "namespace") {
            _ if (group, kind) == ("", "Namespace") => name,
            _ if !resource.is_namespaced => "",
            "" => &self.client.namespace,
            own => own,
        };
        let kind = value!({"group": group, "version": version, "kind": kind});
        let target =
            value!({"group": resource.group, "version": version, "resource": resource.plural});
        let mut request = value!({
            "uid": UID,
            "kind": kind,
            "resource": target,
            "requestKind": kind,
            "requestResource": target,
            "operation": operation,
            "userInfo": self.client.user_info(),
            "dryRun": false,
        });
        let sub_resource = self.sub_resource.as_str();
        let optional = [
            ("name", name),
            ("namespace", namespace),
            ("subResource", sub_resource),
            ("requestSubResource", sub_resource),
        ];
        for (key, text) in optional.into_iter().filter(|(_, text)| !text.is_empty()) {
            set(&mut request, &[key], text);
        }
        for (key, manifest) in [("object", &self.object), ("oldObject", &self.old)] {
            let Some(mut object) = manifest.as_ref().map(with_defaults) else {
                continue;
            };
            if !resource.is_namespaced {
                remove(&mut object, &["metadata", "namespace"]);
            } else if operation != Operation::Connect {
                set(&mut object, &["metadata", "namespace"], namespace);
            }
            set(&mut request, &[key], object);
        }
        Ok(request)
    }
}
