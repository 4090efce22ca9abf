//! Findings as OpenReports resources: for each resource, a Report in each namespace, or a
//! ClusterReport. They are written as the objects go by, so that memory holds only one.

mod part;

use std::collections::HashSet;

use anyhow::Result;
use kube::api::{ApiResource, ListParams, Patch, PatchParams};
use kube::core::GroupVersionKind;
use kube::{Client, ResourceExt};

use self::part::{AUDITED, MANAGED_BY, Part};
use super::Reach;
use super::examine::Examined;
use crate::gap::Gap;
use crate::inventory::discover;
use crate::object::Object;

pub(super) const GROUP: &str = "openreports.io";
const VERSION: &str = "v1alpha1";
const VERBS: [&str; 4] = ["create", "patch", "list", "delete"];

/// Of one resource in one namespace. Further findings are only counted, to spare etcd.
const MAX_PARTS: usize = 10;
const LISTED_AT_ONCE: u32 = 500;

/// The reports of one audit.
pub struct Reports {
    client: Client,
    open: Option<Part>,
    /// By namespace and name.
    written: HashSet<(String, String)>,
}

impl Reports {
    /// What to say when [`Self::begin`] gives none.
    pub const NOT_INSTALLED: &str = "cannot write reports: the cluster has no Report and \
        ClusterReport of openreports.io/v1alpha1; install their CRDs from \
        https://github.com/openreports/reports-api";

    /// None if the cluster has nowhere to keep them.
    pub async fn begin(client: &Client) -> Result<Option<Self>> {
        let served = discover(client).await?;
        let is_served = |kind| served.iter().any(|it| it.resource == kind);
        Ok(
            (is_served(kind(true)) && is_served(kind(false))).then(|| Self {
                client: client.clone(),
                open: None,
                written: HashSet::new(),
            }),
        )
    }

    pub(super) async fn add(&mut self, resource: &str, object: &Examined) -> Result<()> {
        let namespace = &object.subject.namespace;
        let is_done = |part: &mut Part| {
            (part.resource != resource || part.namespace != *namespace)
                || (part.is_full() && part.number < MAX_PARTS)
        };
        if let Some(part) = self.open.take_if(is_done) {
            self.write(part).await?;
        }
        let part = self.open.get_or_insert_with(|| {
            let mut part = Part::new(resource, namespace);
            while self.written.contains(&part.key()) {
                part.number += 1;
            }
            part
        });
        part.add(object);
        Ok(())
    }

    /// Also records the gaps, and removes the reports of earlier audits that this one outdates.
    pub(super) async fn finish(mut self, reach: &Reach, gaps: &[Gap]) -> Result<()> {
        if let Some(part) = self.open.take() {
            self.write(part).await?;
        }
        if let Reach::AllBut(_) = reach {
            self.write(Part::of_gaps(gaps)).await?;
            self.remove_stale(&kind(false), None, gaps).await?;
        }
        for namespace in reach.namespaces() {
            self.remove_stale(&kind(true), namespace, gaps).await?;
        }
        Ok(())
    }

    async fn write(&mut self, part: Part) -> Result<(), Gap> {
        if part.is_empty() {
            return Ok(());
        }
        let (namespace, name) = part.key();
        let kind = kind(!namespace.is_empty());
        let api = Object::api(
            &self.client,
            &kind,
            Some(&*namespace).filter(|it| !it.is_empty()),
        );
        let report = Patch::Apply(part.into_report(&kind));
        let parameters = PatchParams::apply("wasmit").force();
        match api.patch_metadata(&name, &parameters, &report).await {
            Ok(_) => {}
            Err(error) if is_gone(&error) => {}
            Err(error) => return Err(Gap::new(&kind, &VERBS, error)),
        }
        self.written.insert((namespace, name));
        Ok(())
    }

    /// A resource that could not be listed keeps its last reports.
    async fn remove_stale(
        &self,
        kind: &ApiResource,
        namespace: Option<&str>,
        gaps: &[Gap],
    ) -> Result<(), Gap> {
        let refused = |error| Gap::new(kind, &VERBS, error);
        let mut parameters = ListParams::default()
            .labels(&format!("{MANAGED_BY}=wasmit"))
            .limit(LISTED_AT_ONCE);
        let api = Object::api(&self.client, kind, namespace);
        let mut stale = Vec::new();
        loop {
            let page = api.list_metadata(&parameters).await.map_err(refused)?;
            for report in &page.items {
                let audited = report.annotations().get(AUDITED);
                let key = (report.namespace().unwrap_or_default(), report.name_any());
                if !self.written.contains(&key)
                    && !gaps.iter().any(|gap| Some(&gap.resource) == audited)
                {
                    stale.push((report.namespace(), key.1));
                }
            }
            parameters.continue_token = page.metadata.continue_.filter(|it| !it.is_empty());
            if parameters.continue_token.is_none() {
                break;
            }
        }
        for (namespace, name) in stale {
            let api = Object::api(&self.client, kind, namespace.as_deref());
            match api.delete(&name, &Default::default()).await {
                Err(error) if !is_gone(&error) => return Err(refused(error)),
                _ => {}
            }
        }
        Ok(())
    }
}

fn kind(is_namespaced: bool) -> ApiResource {
    let kind = if is_namespaced {
        "Report"
    } else {
        "ClusterReport"
    };
    ApiResource::from_gvk(&GroupVersionKind::gvk(GROUP, VERSION, kind))
}

/// The report or its namespace has been deleted, or is being deleted.
fn is_gone(error: &kube::Error) -> bool {
    let kube::Error::Api(status) = error else {
        return false;
    };
    let mut causes = status.details.iter().flat_map(|details| &details.causes);
    status.is_not_found() || causes.any(|cause| cause.reason == "NamespaceTerminating")
}
