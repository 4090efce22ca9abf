//! Everything that a replica knows of the cluster, bar what policies read.

mod cache;
mod target;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use anyhow::{Context, Result};
use k8s_openapi::api::admissionregistration::v1::{
    MutatingWebhookConfiguration, ValidatingWebhookConfiguration,
};
use k8s_openapi::api::coordination::v1::Lease;
use k8s_openapi::api::core::v1::{Namespace, Secret};
use k8s_openapi::api::rbac::v1::ClusterRole;
use kube::Client;
use serde_json::json;
use wasmit_admission::Phase;
use wasmit_api::{WasmPolicy, WasmPolicyException, WasmPolicyStatus};

pub(crate) use self::cache::{Announce, Cache, Changes, Health};
pub(crate) use self::target::Target;
use crate::Config;
use crate::config::NAME;
use crate::keyring::SECRET;
use crate::object::Object;
use crate::report::REPLICA_LABEL;

pub(crate) struct Watches {
    pub exceptions: Cache,
    pub namespaces: Cache,
    pub leases: Cache,
    policies: Cache,
    /// By uid, so that a change to one policy does not have every status parsed again.
    parsed: Mutex<HashMap<String, StoredPolicy>>,
    secret: Cache,
    owner: Cache,
    mutating: Cache,
    validating: Cache,
}

#[derive(Clone)]
pub(crate) struct StoredPolicy {
    pub object: Arc<Object>,
    pub status: Arc<WasmPolicyStatus>,
}

impl Watches {
    pub fn start(client: &Client, config: &Config, changes: &Changes) -> Self {
        let watch = |target| Cache::start(client, target, changes, Announce::Everything);
        let namespace = Some(config.namespace.clone());
        Self {
            policies: watch(Target::all::<WasmPolicy>()),
            parsed: Mutex::default(),
            exceptions: watch(Target::all::<WasmPolicyException>()),
            namespaces: Cache::start(
                client,
                Target::all::<Namespace>(),
                changes,
                Announce::Health,
            ),
            leases: watch(Target {
                namespace: namespace.clone(),
                label_selector: Some(REPLICA_LABEL.to_owned()),
                ..Target::all::<Lease>()
            }),
            secret: watch(Target {
                namespace,
                ..Target::named::<Secret>(SECRET)
            }),
            owner: watch(match &config.owner {
                Some(role) => Target::named::<ClusterRole>(role),
                None => Target::named::<Namespace>(&config.namespace),
            }),
            mutating: watch(Target::named::<MutatingWebhookConfiguration>(NAME)),
            validating: watch(Target::named::<ValidatingWebhookConfiguration>(NAME)),
        }
    }

    pub fn are_synced(&self) -> bool {
        [
            &self.policies,
            &self.exceptions,
            &self.namespaces,
            &self.leases,
            &self.secret,
            &self.owner,
            &self.mutating,
            &self.validating,
        ]
        .iter()
        .all(|cache| cache.health() == Health::Synced)
    }

    pub fn policies(&self) -> Vec<StoredPolicy> {
        let mut parsed = self.parsed.lock().unwrap_or_else(PoisonError::into_inner);
        let stored = |object: Arc<Object>| match parsed.remove(object.uid()) {
            Some(known) if Arc::ptr_eq(&known.object, &object) => known,
            _ => StoredPolicy {
                status: Arc::new(object.part(&["status"]).unwrap_or_default()),
                object,
            },
        };
        let policies: Vec<_> = self.policies.list(None).into_iter().map(stored).collect();
        *parsed = (policies.iter())
            .map(|it| (it.object.uid().to_owned(), it.clone()))
            .collect();
        policies
    }

    pub fn secret(&self) -> Option<Arc<Object>> {
        self.secret.list(None).pop()
    }

    pub fn webhook_configuration(&self, phase: Phase) -> Option<Arc<Object>> {
        match phase {
            Phase::Mutate => self.mutating.get("", NAME),
            Phase::Validate => self.validating.get("", NAME),
        }
    }

    /// The `ownerReferences` of all that wasmit makes. Once the owner is gone, it makes nothing.
    pub fn owner_references(&self) -> Result<serde_json::Value> {
        let owner = self.owner.list(None).pop().with_context(|| {
            let Target { resource, name, .. } = self.owner.target();
            let name = name.as_deref().unwrap_or_default();
            format!("the owner of wasmit's objects, {resource}/{name}, does not exist")
        })?;
        Ok(json!([{
            "apiVersion": owner.value.get("apiVersion"),
            "kind": owner.value.get("kind"),
            "name": owner.name(),
            "uid": owner.uid(),
        }]))
    }
}
