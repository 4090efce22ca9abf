//! What all the tasks of a replica share.

use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use kube::api::{Patch, PatchParams};
use kube::core::ApiResource;
use kube::{Api, Client, Resource};
use serde_json::Value;
use tokio::sync::watch;
use wasmit_modules::Loader;
use wasmit_server::State;

use crate::Config;
use crate::config::NAME;
use crate::object::Object;
use crate::watches::{Changes, Watches};

/// For what time alone brings about: a silent replica, an expiry, a retry.
const TICK: Duration = Duration::from_secs(1);

pub(crate) struct Installation {
    pub client: Client,
    pub config: Config,
    pub loader: Loader,
    pub state: Arc<State>,
    pub watches: Watches,
    pub changes: Changes,
}

impl Installation {
    pub fn new(client: Client, config: Config, loader: Loader, state: Arc<State>) -> Self {
        let changes = Changes::default();
        Self {
            watches: Watches::start(&client, &config, &changes),
            client,
            config,
            loader,
            state,
            changes,
        }
    }

    pub fn api<K: Resource<DynamicType = ()>>(&self, namespace: Option<&str>) -> Api<Object> {
        Object::api(&self.client, &ApiResource::erase::<K>(&()), namespace)
    }

    /// Creates or updates one of wasmit's own objects, given all of it but its type and its owner.
    pub async fn apply<K: Resource<DynamicType = ()>>(&self, mut object: Value) -> Result<Object> {
        object["apiVersion"] = K::api_version(&()).into();
        object["kind"] = K::kind(&()).into();
        object["metadata"]["ownerReferences"] = self.watches.owner_references()?;
        let metadata = &object["metadata"];
        let api = self.api::<K>(metadata["namespace"].as_str());
        let name = metadata["name"].as_str().unwrap_or_default();
        let parameters = PatchParams::apply(NAME).force();
        Ok(api.patch(name, &parameters, &Patch::Apply(&object)).await?)
    }
}

/// Waits until there may be something new to act on.
pub(crate) async fn next_turn(changes: &mut watch::Receiver<()>) {
    let _ = tokio::time::timeout(TICK, changes.changed()).await;
}
