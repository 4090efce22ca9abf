//! The documents of a review, and the pod inside a workload.

use std::ops::Deref;

use crate::bindings::wasmit::policy::read;
use crate::bindings::wasmit::policy::types::Origin;
use crate::{ContainerType, Path};

/// The object under review or its stored form: a [`Path`] that can also find its pod.
#[derive(Clone, Debug)]
pub struct Object(Path);

/// The object under review, with every edit so far. Unset on DELETE.
pub fn object() -> Object {
    Object(Path::root(Origin::Object))
}

/// The stored object. Set on UPDATE and DELETE.
pub fn old_object() -> Object {
    Object(Path::root(Origin::OldObject))
}

/// The AdmissionRequest without its objects: `operation`, `namespace`, `userInfo` and so on.
pub fn request() -> Path {
    Path::root(Origin::Request)
}

/// The request's Namespace object. Reading it fails the run if the host was not given it.
pub fn namespace() -> Path {
    Path::root(Origin::NamespaceObject)
}

/// The policy's settings as they were written. A [`Policy`](crate::Policy) is made from them.
pub fn settings() -> Path {
    Path::root(Origin::Settings)
}

impl Object {
    /// The pod template (`metadata` and `spec`) of any workload. A Pod is its own template.
    pub fn pod_template(&self) -> Option<Path> {
        read::pod_template(self.origin()).map(Path::place)
    }

    /// The `spec` of the pod template.
    pub fn pod_spec(&self) -> Option<Path> {
        read::pod_spec(self.origin()).map(Path::place)
    }

    /// Every container of the pod: init, then regular, then ephemeral. This reads only which
    /// containers there are.
    pub fn containers(&self) -> Vec<Container> {
        let containers = read::containers(self.origin()).into_iter();
        containers
            .map(|found| Container {
                name: found.name,
                container_type: found.container_type,
                path: Path::place(found.place),
            })
            .collect()
    }

    fn origin(&self) -> Origin {
        self.0.0.origin
    }
}

impl Deref for Object {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.0
    }
}

/// One container of a pod: a [`Path`] that follows it when its index shifts.
#[derive(Clone, Debug)]
pub struct Container {
    pub name: String,
    pub container_type: ContainerType,
    path: Path,
}

impl Deref for Container {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.path
    }
}
