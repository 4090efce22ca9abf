//! The rest of the cluster, as far as a review needs it.

use futures::future::{self, BoxFuture, FutureExt};
use wasmit_document::Value;

/// The Namespace object, or why it is not to be had. A miss never means "no labels".
pub type NamespaceLookup = Result<Value, String>;

/// A source of cluster objects: files on the command line, watch caches in a cluster.
///
/// The caller has already checked a policy's `reads`, so an implementation only looks things up.
pub trait Context: Send + Sync {
    /// Asked at most once a review, and only if some policy could match the request.
    fn namespace<'a>(&'a self, name: &'a str) -> BoxFuture<'a, NamespaceLookup>;

    /// The objects of a resource, in any order, narrowed to a namespace and a name where given.
    /// An error says why the resource cannot be read. It must not block.
    fn objects(
        &self,
        api_group: &str,
        resource: &str,
        namespace: Option<&str>,
        name: Option<&str>,
    ) -> Result<Vec<Value>, String>;
}

/// A context that holds nothing.
pub struct NoContext;

impl Context for NoContext {
    fn namespace<'a>(&'a self, _name: &'a str) -> BoxFuture<'a, NamespaceLookup> {
        future::ready(Err("no Namespaces were supplied".to_owned())).boxed()
    }

    fn objects(
        &self,
        _api_group: &str,
        _resource: &str,
        _namespace: Option<&str>,
        _name: Option<&str>,
    ) -> Result<Vec<Value>, String> {
        Ok(Vec::new())
    }
}
