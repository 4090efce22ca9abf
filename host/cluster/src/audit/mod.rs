//! What policies would deny or change among the objects that a cluster already has.
//!
//! `targets` finds the resources to list, `examine` admits one object, and `reports` stores the
//! findings in the cluster. Only one page of objects is in memory at a time.

mod examine;
mod finding;
pub(crate) mod periodic;
mod reports;
mod targets;

use std::collections::BTreeMap;
use std::num::NonZero;
use std::sync::Arc;
use std::time::Instant;

use anyhow::Result;
use futures::{StreamExt, TryStreamExt, stream};
use kube::api::ListParams;
use serde::Serialize;
use wasmit_admission::{Context, Name, PolicySet};
use wasmit_document::Value;

use self::examine::{Examined, examine};
pub use self::finding::{Effect, Finding, Subject, Tally};
pub use self::reports::Reports;
use self::targets::Target;
use crate::gap::Gap;
use crate::inventory::{Pages, discover, qualified_name};

pub struct Audit {
    pub client: kube::Client,
    pub policies: Arc<PolicySet>,
    pub context: Arc<dyn Context>,
    pub reach: Reach,
    pub page_size: NonZero<u32>,
    pub pace: Pace,
}

/// Which objects are audited.
pub enum Reach {
    /// Those inside these namespaces.
    Only(Vec<String>),
    /// All but these namespaces and what is inside them.
    AllBut(Vec<String>),
}

#[derive(Clone, Copy)]
pub enum Pace {
    /// This many objects at once.
    Parallel(NonZero<usize>),
    /// One object at a time, and after each page a rest as long as it took: half a core at most.
    Background,
}

/// One page's worth of an audit.
pub struct Progress<'a> {
    /// Such as `deployments.apps`.
    pub resource: &'a str,
    /// How many of its objects have been listed so far, and how many follow, if that is known.
    pub listed: usize,
    pub remaining: Option<usize>,
    pub findings: Vec<&'a Finding>,
}

#[derive(Debug, Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Summary {
    /// How many objects were admitted.
    pub objects: usize,
    /// For each policy that covers some resource, how many objects had each result.
    pub policies: BTreeMap<Name, Tally>,
    /// The policies with no rule for creating anything that can be listed.
    pub not_audited: Vec<Name>,
    /// The audit is complete only if there are none.
    pub gaps: Vec<Gap>,
}

impl Audit {
    /// A resource that cannot be listed is a gap in the summary, and the audit goes on. It ends
    /// early if `observe` fails or a report cannot be written.
    pub async fn run(
        &self,
        mut reports: Option<Reports>,
        mut observe: impl FnMut(Progress<'_>) -> Result<()>,
    ) -> Result<Summary> {
        let targets = targets::covered(&self.policies, discover(&self.client).await?);
        let mut summary = Summary::new(&self.policies, &targets);
        for target in &targets {
            for namespace in self.reach.lists(target) {
                let parameters = ListParams::default().limit(self.page_size.get());
                let pages = Pages::new(&self.client, &target.resource, namespace, parameters);
                self.go_through(pages, target, &mut summary, &mut reports, &mut observe)
                    .await?;
            }
        }
        if let Some(reports) = reports {
            reports.finish(&self.reach, &summary.gaps).await?;
        }
        Ok(summary)
    }

    async fn go_through(
        &self,
        mut pages: Pages,
        target: &Arc<Target>,
        summary: &mut Summary,
        reports: &mut Option<Reports>,
        observe: &mut impl FnMut(Progress<'_>) -> Result<()>,
    ) -> Result<()> {
        let resource = qualified_name(&target.resource);
        let mut listed = 0;
        while let Some(page) = summary.unless_gap(pages.next().await) {
            listed += page.objects.len();
            let examined = self.examine_all(target, page.objects).await?;
            observe(Progress {
                resource: &resource,
                listed,
                remaining: page.remaining,
                findings: examined.iter().flat_map(|it| &it.findings).collect(),
            })?;
            for object in &examined {
                summary.add(object);
                if let Some(reports) = reports {
                    reports.add(&resource, object).await?;
                }
            }
        }
        Ok(())
    }

    async fn examine_all(
        &self,
        target: &Arc<Target>,
        mut objects: Vec<Value>,
    ) -> Result<Vec<Examined>> {
        objects.retain(|object| self.reach.includes(target.namespace_of(object)));
        let started = Instant::now();
        let at_once = match self.pace {
            Pace::Parallel(count) => count.get(),
            Pace::Background => 1,
        };
        let (target, context) = (target.clone(), self.context.clone());
        let tasks = stream::iter(objects)
            .map(move |object| tokio::spawn(examine(target.clone(), object, context.clone())));
        let examined = tasks.buffered(at_once).try_collect().await?;
        if matches!(self.pace, Pace::Background) {
            tokio::time::sleep(started.elapsed()).await;
        }
        Ok(examined)
    }
}

impl Reach {
    /// The namespace of each list to make, or none for the whole cluster.
    fn lists(&self, target: &Target) -> Vec<Option<&str>> {
        match self {
            Self::Only(_) if !target.is_namespaced => Vec::new(),
            _ => self.namespaces(),
        }
    }

    fn namespaces(&self) -> Vec<Option<&str>> {
        match self {
            Self::Only(names) => names.iter().map(|name| Some(name.as_str())).collect(),
            Self::AllBut(_) => vec![None],
        }
    }

    fn includes(&self, namespace: &str) -> bool {
        match self {
            Self::Only(names) => names.iter().any(|name| name == namespace),
            Self::AllBut(names) => names.iter().all(|name| name != namespace),
        }
    }
}

impl Summary {
    fn new(policies: &PolicySet, targets: &[Arc<Target>]) -> Self {
        let covering = targets.iter().flat_map(|it| it.policies.policies());
        let tallies: BTreeMap<_, _> = covering
            .map(|policy| (policy.name.clone(), Tally::default()))
            .collect();
        let names = policies.policies().iter().map(|policy| policy.name.clone());
        Self {
            not_audited: names.filter(|name| !tallies.contains_key(name)).collect(),
            policies: tallies,
            ..Self::default()
        }
    }

    fn unless_gap<T>(&mut self, result: Result<Option<T>, Gap>) -> Option<T> {
        result.map_err(|gap| self.gaps.push(gap)).ok().flatten()
    }

    fn add(&mut self, object: &Examined) {
        self.objects += 1;
        for policy in &object.passed {
            self.tally(policy).passed += 1;
        }
        for policy in &object.exempted {
            self.tally(policy).exempted += 1;
        }
        for finding in &object.findings {
            self.tally(&finding.policy).add(finding.effect);
        }
    }

    fn tally(&mut self, policy: &Name) -> &mut Tally {
        self.policies.entry(policy.clone()).or_default()
    }
}
