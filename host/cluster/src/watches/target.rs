//! Which objects a cache holds, and what to tell an operator when they cannot be had.

use std::fmt;

use anyhow::Result;
use kube::api::WatchParams;
use kube::core::ApiResource;
use kube::discovery::{self, Scope};
use kube::error::DiscoveryError;
use kube::runtime::watcher;
use kube::{Api, Client, Resource};
use wasmit_api::{ReadGrant, is_glob};

use crate::failure::api_status;
use crate::labels::Requirement;
use crate::object::Object;

/// Also how long a dead connection or a withdrawn permission can go unnoticed.
const WATCH_SECONDS: u32 = 60;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Target {
    pub group: String,
    pub resource: String,
    /// None for all of them.
    pub namespace: Option<String>,
    /// RBAC can confine a watch to one name.
    pub name: Option<String>,
    pub label_selector: Option<String>,
}

impl Target {
    pub fn all<K: Resource<DynamicType = ()>>() -> Self {
        Self {
            group: K::group(&()).into(),
            resource: K::plural(&()).into(),
            ..Self::default()
        }
    }

    pub fn named<K: Resource<DynamicType = ()>>(name: &str) -> Self {
        Self {
            name: Some(name.to_owned()),
            ..Self::all::<K>()
        }
    }

    /// A grant for namespaces by name needs only Roles there, and holds only their objects in memory.
    pub fn granted_by(grant: &ReadGrant) -> Vec<Self> {
        let requirements = Requirement::all_of(&grant.selector);
        let requirements: Vec<_> = requirements.iter().map(Requirement::to_string).collect();
        let target = |namespace: Option<&String>| Self {
            group: grant.api_group.clone(),
            resource: grant.resource.clone(),
            namespace: namespace.cloned(),
            name: None,
            label_selector: (!requirements.is_empty()).then(|| requirements.join(",")),
        };
        let has_globs = (grant.namespaces.iter()).any(|name| is_glob(name));
        if grant.namespaces.is_empty() || has_globs {
            return vec![target(None)];
        }
        grant.namespaces.iter().map(Some).map(target).collect()
    }

    /// Finds the resource's most stable version, and checks that it may be watched: a cache that
    /// could only list would look sound and then go stale.
    pub async fn open(&self, client: &Client) -> Result<(Api<Object>, ApiResource)> {
        let served = discovery::group(client, &self.group).await?;
        let (resource, capabilities) = (served.resources_by_stability().into_iter())
            .find(|(resource, _)| resource.plural == self.resource)
            .ok_or_else(|| DiscoveryError::MissingResource(self.resource.clone()))
            .map_err(kube::Error::Discovery)?;
        let is_namespaced = capabilities.scope == Scope::Namespaced;
        let namespace = self.namespace.as_deref().filter(|_| is_namespaced);
        let api = Object::api(client, &resource, namespace);
        let config = self.watcher_config();
        let trial = WatchParams {
            field_selector: config.field_selector,
            label_selector: config.label_selector,
            ..WatchParams::default()
        };
        drop(api.watch(&trial, "0").await?);
        Ok((api, resource))
    }

    pub fn watcher_config(&self) -> watcher::Config {
        watcher::Config {
            label_selector: self.label_selector.clone(),
            field_selector: (self.name.as_ref()).map(|name| format!("metadata.name={name}")),
            timeout: Some(WATCH_SECONDS),
            ..watcher::Config::default()
        }
    }

    /// The cure, if the API server answered and said no.
    pub fn explain_refusal(&self, error: &anyhow::Error) -> Option<String> {
        let Self {
            group, resource, ..
        } = self;
        if let Some(kube::Error::Discovery(_)) = error.downcast_ref() {
            return Some(format!(
                "the cluster has no resource {resource:?} in the API group {group:?}"
            ));
        }
        let role = match self.namespace {
            Some(_) => "a Role there",
            None => "a ClusterRole",
        };
        api_status(error)?.is_forbidden().then(|| {
            format!(
                "wasmit may not watch {self}: bind its ServiceAccount to {role} with the rule \
                 {{apiGroups: [{group:?}], resources: [{resource:?}], verbs: [list, watch]}}"
            )
        })
    }
}

impl fmt::Display for Target {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.resource)?;
        match &self.namespace {
            Some(namespace) => write!(formatter, " in the namespace {namespace}"),
            None => Ok(()),
        }
    }
}
