//! What a replica would answer from, read once, for a command that runs outside the cluster.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Context, Result};
use k8s_openapi::api::core::v1::Namespace;
use kube::api::{ApiResource, ListParams};
use kube::{Client, Resource};
use wasmit_admission::PolicySet;
use wasmit_admission::object::metadata;
use wasmit_api::{WasmPolicy, WasmPolicyException, WasmPolicyStatus};
use wasmit_document::Value;
use wasmit_harness::FileContext;
use wasmit_modules::{Loader, read_exception};

use crate::gap::Gap;
use crate::inventory::{Pages, Served, discover};
use crate::object::Object;
use crate::watches::Target;

const PAGE_SIZE: u32 = 500;

pub struct Snapshot {
    client: Client,
    served: Vec<Served>,
    /// Where the cluster may not be as the user expects.
    pub notes: Vec<String>,
    /// What policies may read and this user may not. A policy that tries to fails.
    pub gaps: Vec<Gap>,
}

impl Snapshot {
    pub async fn new(client: Client) -> Result<Self> {
        Ok(Self {
            served: discover(&client).await?,
            client,
            notes: Vec::new(),
            gaps: Vec::new(),
        })
    }

    /// The active revisions and the valid exceptions. `local` adds to them, and replaces those of
    /// the same name.
    pub async fn policies(&mut self, loader: &Loader, local: PolicySet) -> Result<PolicySet> {
        let mut policies = local.policies().to_vec();
        for object in self.installed::<WasmPolicy>().await? {
            let name = metadata(&object, "name");
            if local.policies().iter().any(|it| *it.name == *name) {
                continue;
            }
            let stored: Object = serde_json::from_str(&object.to_json())?;
            let status: WasmPolicyStatus = stored.part(&["status"]).unwrap_or_default();
            let Some(active) = status.active else {
                (self.notes).push(format!("{name} is not in force, so it is left out"));
                continue;
            };
            if active.generation != stored.generation() {
                (self.notes).push(format!(
                    "{name} is in force at an older spec, which is used"
                ));
            }
            let pinned = loader.load_pinned(name, &active.spec, Some(&active.digest));
            let pinned =
                (pinned.await).with_context(|| format!("cannot load the policy {name}"))?;
            policies.push(Arc::new(pinned.policy));
        }

        let mut exceptions = local.exceptions().to_vec();
        for object in self.installed::<WasmPolicyException>().await? {
            let name = metadata(&object, "name");
            match read_exception(&object) {
                _ if local.exceptions().iter().any(|it| *it.name == *name) => {}
                Ok((exception, _)) => exceptions.push(Arc::new(exception)),
                Err(error) => {
                    (self.notes).push(format!("the exception {name} is left out: {error}"))
                }
            }
        }
        Ok(PolicySet::new(policies, exceptions))
    }

    /// The cluster's kinds, what the policies may read, and these Namespaces, or with none, all.
    pub async fn context(&mut self, set: &PolicySet, namespaces: &[String]) -> Result<FileContext> {
        let mut context = FileContext::serving(self.served.iter().map(|served| {
            let resource = served.resource.clone();
            wasmit_harness::Resource {
                group: resource.group,
                kind: resource.kind,
                plural: resource.plural,
                is_namespaced: served.is_namespaced,
            }
        }));
        match self.namespaces(namespaces).await? {
            Ok(found) => context.extend(&found, ""),
            // Most policies never look at one, and those that do say so by failing.
            Err(gap) => self.notes.push(gap.to_string()),
        }
        let grants = set.policies().iter().flat_map(|policy| policy.reads());
        let mut done = HashSet::new();
        for target in grants.flat_map(Target::granted_by) {
            if !done.insert(target.clone()) {
                continue;
            }
            match self.list(&target).await {
                Ok(objects) => context.extend(&objects, ""),
                Err(gap) => {
                    context.withhold(&target.group, &target.resource, gap.message.clone());
                    self.gaps.push(gap);
                }
            }
        }
        Ok(context)
    }

    /// Only a name that no Namespace has is an error.
    async fn namespaces(&self, names: &[String]) -> Result<Result<Vec<Value>, Gap>> {
        if names.is_empty() {
            return Ok(self.list(&Target::all::<Namespace>()).await);
        }
        let resource = ApiResource::erase::<Namespace>(&());
        let api = Object::api(&self.client, &resource, None);
        let mut found = Vec::new();
        for name in names {
            let namespace = match api.get_opt(name).await {
                Ok(namespace) => namespace,
                Err(error) => return Ok(Err(Gap::new(&resource, &["get"], error))),
            };
            let missing = || format!("the cluster has no namespace named {name:?}");
            found.push(namespace.with_context(missing)?.value);
        }
        Ok(Ok(found))
    }

    async fn installed<K: Resource<DynamicType = ()>>(&self) -> Result<Vec<Value>> {
        let target = Target::all::<K>();
        self.find(&target)
            .context("wasmit is not installed in this cluster")?;
        Ok(self.list(&target).await?)
    }

    async fn list(&self, target: &Target) -> Result<Vec<Value>, Gap> {
        let served = self.find(target)?;
        let namespace = (target.namespace.as_deref()).filter(|_| served.is_namespaced);
        let parameters = ListParams {
            label_selector: target.label_selector.clone(),
            ..ListParams::default().limit(PAGE_SIZE)
        };
        let pages = Pages::new(&self.client, &served.resource, namespace, parameters);
        pages.collect().await
    }

    fn find(&self, target: &Target) -> Result<&Served, Gap> {
        let (group, plural) = (&target.group, &target.resource);
        let is_it = |it: &&Served| it.resource.group == *group && it.resource.plural == *plural;
        self.served.iter().find(is_it).ok_or_else(|| Gap {
            resource: plural.clone(),
            message: format!("there is no resource {plural:?} in the API group {group:?}"),
            rule: None,
        })
    }
}
