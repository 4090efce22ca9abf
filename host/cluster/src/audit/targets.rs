//! Which resources to list: those whose creation some policy has a rule for.

use std::collections::HashSet;
use std::sync::Arc;

use kube::api::ApiResource;
use serde_json::json;
use wasmit_admission::object::metadata;
use wasmit_admission::{Policy, PolicySet, Request, covers};
use wasmit_document::Value;

use super::reports;
use crate::inventory::{Served, qualified_name};
use crate::registration::EXEMPT_GROUPS;

/// Who an object was created by is not stored, so policies see this user.
const USER: &str = "wasmit:audit";

pub(super) struct Target {
    pub resource: ApiResource,
    pub is_namespaced: bool,
    pub policies: PolicySet,
}

/// Each policy meets a resource once, in the most preferred version that its rules name.
pub(super) fn covered(set: &PolicySet, served: Vec<Served>) -> Vec<Arc<Target>> {
    let mut met = HashSet::new();
    let mut targets = Vec::new();
    for served in served.into_iter().filter(is_auditable) {
        let mut target = Target {
            resource: served.resource,
            is_namespaced: served.is_namespaced,
            policies: PolicySet::default(),
        };
        let namespace = if target.is_namespaced { "any" } else { "" };
        let probe = target.request(Value::from(&json!({"metadata": {"namespace": namespace}})));
        let meets = |policy: &&Arc<Policy>| {
            let mut rules = policy.resolved_match().rules.iter();
            rules.any(|rule| covers(rule, &probe))
                && met.insert((qualified_name(&target.resource), policy.name.clone()))
        };
        let policies: Vec<_> = set.policies().iter().filter(meets).cloned().collect();
        if !policies.is_empty() {
            target.policies = PolicySet::new(policies, set.exceptions().to_vec());
            targets.push(Arc::new(target));
        }
    }
    targets
}

/// Admission never sees the exempt groups, and reports on reports would grow with every audit.
fn is_auditable(served: &Served) -> bool {
    let group = served.resource.group.as_str();
    (served.can_list && served.can_create)
        && (group != reports::GROUP && !EXEMPT_GROUPS.contains(&group))
}

impl Target {
    /// As a request has it: a Namespace is inside itself.
    pub fn namespace_of<'a>(&self, object: &'a Value) -> &'a str {
        let is_namespace = self.resource.group.is_empty() && self.resource.plural == "namespaces";
        metadata(object, if is_namespace { "name" } else { "namespace" })
    }

    /// The dry run that would create a stored object.
    pub fn request(&self, object: Value) -> Request {
        let ApiResource {
            group,
            version,
            kind,
            plural,
            ..
        } = &self.resource;
        let kind = json!({"group": group, "version": version, "kind": kind});
        let resource = json!({"group": group, "version": version, "resource": plural});
        let request = json!({
            "uid": metadata(&object, "uid"),
            "kind": kind,
            "resource": resource,
            "requestKind": kind,
            "requestResource": resource,
            "name": metadata(&object, "name"),
            "namespace": self.namespace_of(&object),
            "operation": "CREATE",
            "userInfo": creator(&object),
            "dryRun": true,
            "object": {},
        });
        let request = Request::from_value(&Value::from(&request));
        Request {
            object: Some(object),
            ..request.expect("the request has every required field")
        }
    }
}

/// Only a kubelet makes a mirror pod, and mutators leave its requests alone.
fn creator(object: &Value) -> serde_json::Value {
    let mirror = object.at(&["metadata", "annotations", "kubernetes.io/config.mirror"]);
    let node = object.at(&["spec", "nodeName"]).and_then(Value::as_str);
    match mirror.and(node) {
        Some(node) => json!({
            "username": format!("system:node:{node}"),
            "groups": ["system:nodes", "system:authenticated"],
        }),
        None => json!({"username": USER, "groups": ["system:authenticated"]}),
    }
}
