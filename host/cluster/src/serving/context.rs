//! The rest of the cluster as a review sees it: watch caches, and the API server for a Namespace
//! that is too new for them.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use futures::FutureExt;
use futures::future::BoxFuture;
use k8s_openapi::api::core::v1::Namespace;
use kube::ResourceExt;
use wasmit_admission::{Context, NamespaceLookup};
use wasmit_document::Value;

use crate::failure::describe;
use crate::installation::Installation;
use crate::watches::Cache;

/// Well within a review's deadline, so that a policy's `failurePolicy` gets to decide.
const LOOKUP_TIMEOUT: Duration = Duration::from_secs(3);

pub(crate) struct CachedContext {
    pub installation: Arc<Installation>,
    /// Those of every policy in force. The caller confines each policy to its own grants.
    pub reads: Vec<Arc<Cache>>,
}

impl Context for CachedContext {
    fn namespace<'a>(&'a self, name: &'a str) -> BoxFuture<'a, NamespaceLookup> {
        async move {
            if let Some(cached) = self.installation.watches.namespaces.get("", name) {
                return Ok(cached.value.clone());
            }
            let api = self.installation.api::<Namespace>(None);
            match tokio::time::timeout(LOOKUP_TIMEOUT, api.get(name)).await {
                Ok(Ok(namespace)) => Ok(namespace.value),
                Ok(Err(error)) => Err(describe(&error.into())),
                Err(_) => Err("the API server did not send it in time".to_owned()),
            }
        }
        .boxed()
    }

    fn objects(
        &self,
        api_group: &str,
        resource: &str,
        namespace: Option<&str>,
        name: Option<&str>,
    ) -> Result<Vec<Value>, String> {
        let caches = self.reads.iter().filter(|cache| {
            cache.target().group == api_group && cache.target().resource == resource
        });
        let found = caches.flat_map(|cache| match name {
            Some(name) => Vec::from_iter(cache.get(namespace.unwrap_or_default(), name)),
            None => cache.list(namespace),
        });
        // Grants may overlap.
        let distinct: BTreeMap<_, _> = found
            .map(|object| {
                (
                    (object.namespace(), object.name_any()),
                    object.value.clone(),
                )
            })
            .collect();
        Ok(distinct.into_values().collect())
    }
}
