//! The revisions that one replica holds: each a loaded module and the caches for its reads.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};

use wasmit_admission::Policy;
use wasmit_api::Revision;

use crate::installation::Installation;
use crate::load::{Load, Progress};
use crate::problem::{Problem, Reason};
use crate::watches::{Announce, Cache, Health, Target};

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
                .flat_map(Target::granted_by)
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
