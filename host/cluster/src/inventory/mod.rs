//! Reading a cluster once, without watches: which resources it serves, and their objects.

mod pages;

use anyhow::{Context, Result};
use kube::discovery::{ApiResource, Discovery, Scope, verbs};

pub(crate) use self::pages::Pages;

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
