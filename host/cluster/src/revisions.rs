//! The revisions that one replica holds: each a loaded module and the caches for its reads.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};

use wasmit_admission::Policy;
use wasmit_api::{ReadGrant, Revision};

use crate::cache::{Announce, Cache, Health};
use crate::installation::Installation;
use crate::labels::Requirement;
use crate::load::{Load, Progress};
use crate::problem::{Problem, Reason};
use crate::target::Target;

#[derive(Default)]
pub(crate) struct Revisions {
    by_id: HashMap<String, Held>,
    /// Policies that read the same objects share one watch.
    caches: HashMap<Target, Weak<Cache>>,
}

struct Held {
    load: Load,
    reads: Vec<Arc<Cache>>,
}

#[derive(Clone)]
pub(crate) struct Runnable {
    pub policy: Arc<Policy>,
    pub reads: Vec<Arc<Cache>>,
}

impl Revisions {
    /// How far a revision has come. The first call starts it.
    pub fn prepare(
        &mut self,
        installation: &Installation,
        name: &str,
        revision: &Revision,
    ) -> Progress<Runnable> {
        let Self { by_id, caches } = self;
        let shared_cache = |target: Target| {
            let slot = caches.entry(target.clone()).or_default();
            slot.upgrade().unwrap_or_else(|| {
                let Installation {
                    client, changes, ..
                } = installation;
                let cache = Arc::new(Cache::start(client, target, changes, Announce::Health));
                *slot = Arc::downgrade(&cache);
                cache
            })
        };
        let held = by_id.entry(revision.id.clone()).or_insert_with(|| Held {
            load: Load::start(installation, name, &revision.spec, Some(&revision.digest)),
            reads: (revision.spec.reads.iter())
                .flat_map(targets)
                .map(shared_cache)
                .collect(),
        });
        held.progress()
    }

    pub fn keep_only(&mut self, ids: &HashSet<&str>) {
        self.by_id.retain(|id, _| ids.contains(id.as_str()));
        self.caches.retain(|_, cache| cache.strong_count() > 0);
    }
}

impl Held {
    fn progress(&self) -> Progress<Runnable> {
        let policy = match self.load.progress() {
            Progress::Done(loaded) => loaded.policy,
            Progress::Loading => return Progress::Loading,
            Progress::Failed(problem) => return Progress::Failed(problem),
        };
        let unsynced = (self.reads.iter())
            .map(|cache| cache.health())
            .find(|health| *health != Health::Synced);
        match unsynced {
            Some(Health::Failed(cause)) => {
                Progress::Failed(Problem::new(Reason::ReadFailed, cause))
            }
            Some(_) => Progress::Loading,
            None => Progress::Done(Runnable {
                policy,
                reads: self.reads.clone(),
            }),
        }
    }
}

/// A grant for namespaces by name needs only Roles there, and holds only their objects in memory.
pub(crate) fn targets(grant: &ReadGrant) -> Vec<Target> {
    let requirements = Requirement::all_of(&grant.selector);
    let requirements: Vec<_> = requirements.iter().map(Requirement::to_string).collect();
    let target = |namespace: Option<&String>| Target {
        group: grant.api_group.clone(),
        resource: grant.resource.clone(),
        namespace: namespace.cloned(),
        name: None,
        label_selector: (!requirements.is_empty()).then(|| requirements.join(",")),
    };
    let has_globs = (grant.namespaces.iter()).any(|name| name.contains(['*', '?']));
    if grant.namespaces.is_empty() || has_globs {
        return vec![target(None)];
    }
    grant.namespaces.iter().map(Some).map(target).collect()
}
