//! Other objects of the cluster, as far as the policy's `spec.reads` grants them.
//!
//! `api_group` is empty for the core group, `resource` is a plural such as `configmaps`, and
//! `namespace` is none for cluster-scoped objects. A read that was not granted is an error.

use crate::bindings::wasmit::policy::cluster;
use crate::{Path, Result};

/// One object, or none if there is no such object.
pub fn find(
    api_group: &str,
    resource: &str,
    namespace: Option<&str>,
    name: &str,
) -> Result<Option<Path>> {
    Ok(cluster::find(api_group, resource, namespace, name)?.map(Path::place))
}

/// All such objects, by namespace and name. With no `namespace`, those of every granted one.
pub fn find_all(api_group: &str, resource: &str, namespace: Option<&str>) -> Result<Vec<Path>> {
    let places = cluster::find_all(api_group, resource, namespace)?;
    Ok(places.into_iter().map(Path::place).collect())
}
