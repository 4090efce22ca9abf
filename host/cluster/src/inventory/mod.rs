//! Reading a cluster once, without watches: which resources it serves, and their objects.

mod pages;

use std::fmt;

use anyhow::{Context, Result};
use kube::discovery::{ApiResource, Discovery, Scope, verbs};
use serde::Serialize;
use serde_json::json;
use wasmit_document::Value;

pub(crate) use self::pages::Pages;
use crate::problem::describe;

/// One version of a resource.
#[derive(Clone, Debug)]
pub(crate) struct Served {
    pub resource: ApiResource,
    pub is_namespaced: bool,
    pub can_list: bool,
    pub can_create: bool,
}

/// Every version of every resource, by group, with the preferred version of each group first.
pub(crate) async fn discover(client: &kube::Client) -> Result<Vec<Served>> {
    // The aggregated form takes two requests, and survives an extension server that is down.
    let discovery = Discovery::new(client.clone()).run_aggregated().await;
    let discovery = discovery.context("cannot ask the cluster which resources it serves")?;
    let mut served = Vec::new();
    for group in discovery.groups_alphabetical() {
        let mut versions: Vec<_> = group.versions().collect();
        versions.sort_by_key(|version| *version != group.preferred_version_or_latest());
        let resources = (versions.iter()).flat_map(|version| group.versioned_resources(version));
        served.extend(resources.map(|(resource, capabilities)| Served {
            resource,
            is_namespaced: capabilities.scope == Scope::Namespaced,
            can_list: capabilities.supports_operation(verbs::LIST),
            can_create: capabilities.supports_operation(verbs::CREATE),
        }));
    }
    Ok(served)
}

/// As kubectl writes it: `pods`, `deployments.apps`.
pub(crate) fn qualified_name(resource: &ApiResource) -> String {
    match resource.group.as_str() {
        "" => resource.plural.clone(),
        group => format!("{}.{group}", resource.plural),
    }
}

/// A string of an object's metadata, or an empty one.
pub(crate) fn metadata<'a>(object: &'a Value, key: &str) -> &'a str {
    let value = object.at(&["metadata", key]);
    value.and_then(Value::as_str).unwrap_or_default()
}

/// Something that could not be done to a resource, so that a result is incomplete.
#[derive(Clone, Debug, PartialEq, Serialize, thiserror::Error)]
pub struct Gap {
    pub resource: String,
    pub message: String,
    /// The RBAC rule that would allow it, if permission is what it lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rule: Option<serde_json::Value>,
}

impl Gap {
    /// `verbs` are all that the job needs; the first names it.
    pub(crate) fn new(resource: &ApiResource, verbs: &[&str], error: kube::Error) -> Self {
        let rule =
            json!({"apiGroups": [resource.group], "resources": [resource.plural], "verbs": verbs});
        let (cause, rule) = match error {
            kube::Error::Api(status) if status.code == 404 && status.details.is_none() => (
                "the cluster does not serve them; is their CRD installed?".to_owned(),
                None,
            ),
            kube::Error::Api(status) => {
                // A webhook's denial is a 403 too, and names no resource.
                let names_it = (status.details.as_ref()).is_some_and(|it| !it.kind.is_empty());
                let rule = (status.is_forbidden() && names_it).then_some(rule);
                (status.message, rule)
            }
            other => (describe(&other.into()), None),
        };
        let resource = qualified_name(resource);
        Self {
            message: format!("cannot {} {resource}: {cause}", verbs[0]),
            resource,
            rule,
        }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        let mut rule = self.rule.iter();
        rule.try_for_each(|rule| write!(f, ". Add this RBAC rule: {rule}"))
    }
}
