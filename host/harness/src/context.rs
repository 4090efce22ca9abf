//! The rest of the cluster, made of objects from files.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use futures::future::{self, BoxFuture, FutureExt};
use wasmit_admission::object::{metadata, set};
use wasmit_admission::{Context, NamespaceLookup, with_defaults};
use wasmit_document::Value;

use crate::{Catalog, DEFAULT_NAMESPACE, Resource, read_objects};

/// A [`Context`] that holds a fixed set of objects, as the API server would store them.
#[derive(Clone, Debug, Default)]
pub struct FileContext {
    pub(crate) catalog: Catalog,
    /// By group and resource, then by namespace and name.
    resources: BTreeMap<(String, String), BTreeMap<(String, String), Value>>,
    /// Why the objects of a resource are not to be had.
    withheld: BTreeMap<(String, String), String>,
}

impl FileContext {
    /// Reads files and folders of manifests.
    pub fn load(paths: &[PathBuf]) -> Result<Self> {
        Ok(Self::new(&read_objects(paths)?, DEFAULT_NAMESPACE))
    }

    /// An object that names no namespace goes into `namespace`. Of two with one identity, the
    /// later one stays.
    pub fn new(objects: &[Value], namespace: &str) -> Self {
        let mut context = Self::default();
        context.extend(objects, namespace);
        context
    }

    /// An empty one that knows what a cluster's discovery said.
    pub fn serving(resources: impl IntoIterator<Item = Resource>) -> Self {
        let mut context = Self::default();
        resources.into_iter().for_each(|it| context.catalog.add(it));
        context
    }

    pub fn extend(&mut self, objects: &[Value], namespace: &str) {
        objects.iter().for_each(|object| self.catalog.learn(object));
        (objects.iter()).for_each(|object| self.insert(object, namespace));
    }

    /// Makes a policy's reads of a resource fail, where finding nothing would be a wrong answer.
    pub fn withhold(&mut self, group: &str, resource: &str, reason: String) {
        (self.withheld).insert((group.to_owned(), resource.to_owned()), reason);
    }

    pub fn insert(&mut self, manifest: &Value, namespace: &str) {
        let (resource, key) = self.identify(manifest, namespace);
        let mut object = with_defaults(manifest);
        if !key.0.is_empty() {
            set(&mut object, &["metadata", "namespace"], key.0.as_str());
        }
        self.resources
            .entry(resource)
            .or_default()
            .insert(key, object);
    }

    /// The object with the same group, kind, namespace and name as a manifest.
    pub fn counterpart(&self, manifest: &Value, namespace: &str) -> Option<&Value> {
        let (resource, key) = self.identify(manifest, namespace);
        self.resources.get(&resource)?.get(&key)
    }

    fn identify(&self, manifest: &Value, namespace: &str) -> ((String, String), (String, String)) {
        let resource = self.catalog.resource_of(manifest);
        let namespace = match metadata(manifest, "namespace") {
            _ if !resource.is_namespaced => "",
            "" => namespace,
            own => own,
        };
        let name = metadata(manifest, "name");
        (
            (resource.group, resource.plural),
            (namespace.to_owned(), name.to_owned()),
        )
    }
}

impl Context for FileContext {
    fn namespace<'a>(&'a self, name: &'a str) -> BoxFuture<'a, NamespaceLookup> {
        let namespaces = self
            .resources
            .get(&(String::new(), "namespaces".to_owned()));
        let found = namespaces.and_then(|all| all.get(&(String::new(), name.to_owned())));
        future::ready(
            found
                .cloned()
                .ok_or_else(|| "it was not supplied".to_owned()),
        )
        .boxed()
    }

    fn objects(
        &self,
        api_group: &str,
        resource: &str,
        namespace: Option<&str>,
        name: Option<&str>,
    ) -> Result<Vec<Value>, String> {
        let key = (api_group.to_owned(), resource.to_owned());
        if let Some(reason) = self.withheld.get(&key) {
            return Err(reason.clone());
        }
        let Some(objects) = self.resources.get(&key) else {
            return Ok(Vec::new());
        };
        if let (Some(namespace), Some(name)) = (namespace, name) {
            return Ok(Vec::from_iter(
                objects
                    .get(&(namespace.to_owned(), name.to_owned()))
                    .cloned(),
            ));
        }
        let wanted = objects.iter().filter(|((its_namespace, its_name), _)| {
            namespace.is_none_or(|it| it == its_namespace) && name.is_none_or(|it| it == its_name)
        });
        Ok(wanted.map(|(_, object)| object.clone()).collect())
    }
}
