//! Editing through k8s-openapi's types. Only the difference is sent, so no field is dropped.

use k8s_openapi::api::core::v1;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;

use crate::{Container, Object, Result};

impl Container {
    /// Edits the container as a typed value.
    ///
    /// ```no_run
    /// for container in wasmit_sdk::object().containers() {
    ///     container.edit(|typed| typed.image_pull_policy = Some("Always".into()))?;
    /// }
    /// # Ok::<(), wasmit_sdk::Error>(())
    /// ```
    pub fn edit<R>(&self, change: impl FnOnce(&mut v1::Container) -> R) -> Result<R> {
        self.update(change)
    }
}

impl Object {
    /// Edits the object's metadata as a typed value.
    pub fn edit_metadata<R>(&self, change: impl FnOnce(&mut ObjectMeta) -> R) -> Result<R> {
        self.key("metadata").update(change)
    }

    /// Edits the pod spec of any workload as a typed value. None if the object makes no pods.
    pub fn edit_pod_spec<R>(
        &self,
        change: impl FnOnce(&mut v1::PodSpec) -> R,
    ) -> Result<Option<R>> {
        self.pod_spec().map(|spec| spec.update(change)).transpose()
    }
}
