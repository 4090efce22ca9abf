//! A copy of some objects of one resource, kept current by a watch.

use std::collections::BTreeMap;
use std::pin::pin;
use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard, RwLockWriteGuard};
use std::time::{Duration, Instant};

use anyhow::Result;
use futures::TryStreamExt;
use kube::core::ApiResource;
use kube::runtime::watcher::{Event, watcher};
use kube::{Client, ResourceExt};
use tokio::sync::watch;
use tokio::task::JoinSet;
use wasmit_document::Value;

use super::target::Target;
use crate::failure::{FailureLog, describe};
use crate::object::{Object, with_type};

const FIRST_RETRY: Duration = Duration::from_millis(250);
const LONGEST_RETRY: Duration = Duration::from_secs(5);

/// An API server that has just started refuses requests until it has read its roles and CRDs.
const REFUSAL_PATIENCE: Duration = Duration::from_secs(30);

/// Wakes whatever acts on the caches and the loads.
pub(crate) type Changes = watch::Sender<()>;

/// The watch ends when this is dropped. While the API server is away, the objects stay.
pub(crate) struct Cache {
    shared: Arc<Shared>,
    _watch: JoinSet<()>,
}

#[derive(Clone, Default, PartialEq)]
pub(crate) enum Health {
    #[default]
    Starting,
    Synced,
    /// It has never listed the objects, or is no longer allowed to.
    Failed(String),
}

/// What is announced on [`Changes`].
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Announce {
    Everything,
    Health,
}

struct Shared {
    target: Target,
    contents: RwLock<Contents>,
    changes: Changes,
    announce: Announce,
}

/// By namespace and name.
type Objects = BTreeMap<(String, String), Arc<Object>>;

#[derive(Default)]
struct Contents {
    objects: Objects,
    health: Health,
}

impl Cache {
    pub fn start(client: &Client, target: Target, changes: &Changes, announce: Announce) -> Self {
        let shared = Arc::new(Shared {
            target,
            contents: RwLock::default(),
            changes: changes.clone(),
            announce,
        });
        let mut watch = JoinSet::new();
        watch.spawn(shared.clone().follow(client.clone()));
        Self {
            shared,
            _watch: watch,
        }
    }

    pub fn target(&self) -> &Target {
        &self.shared.target
    }

    pub fn health(&self) -> Health {
        self.shared.read().health.clone()
    }

    /// The namespace of a cluster-scoped object is empty.
    pub fn get(&self, namespace: &str, name: &str) -> Option<Arc<Object>> {
        let key = (namespace.to_owned(), name.to_owned());
        self.shared.read().objects.get(&key).cloned()
    }

    /// In order of namespace and name.
    pub fn list(&self, namespace: Option<&str>) -> Vec<Arc<Object>> {
        let first = (namespace.unwrap_or_default().to_owned(), String::new());
        (self.shared.read().objects.range(first..))
            .take_while(|((its, _), _)| namespace.is_none_or(|wanted| wanted == its))
            .map(|(_, object)| object.clone())
            .collect()
    }
}

impl Shared {
    /// Starts afresh after any error, since kube's watcher would resume in silence and so could
    /// not show that a refusal is over, nor find a resource that has moved to another version.
    async fn follow(self: Arc<Self>, client: Client) {
        let work = format!("watch {}", self.target);
        let mut log = FailureLog::default();
        let mut wait = FIRST_RETRY;
        let mut refused_since = None;
        loop {
            let listed = || {
                log.record(&work, &Ok(()));
                (wait, refused_since) = (FIRST_RETRY, None);
            };
            let result = self.list_and_watch(&client, listed).await;
            log.record(&work, &result);
            if let Err(error) = result {
                let refusal = self.target.explain_refusal(&error);
                refused_since = (refusal.as_ref()).map(|_| refused_since.unwrap_or(Instant::now()));
                let is_lasting =
                    refused_since.is_some_and(|since| since.elapsed() > REFUSAL_PATIENCE);
                if is_lasting || self.read().health != Health::Synced {
                    let cause = || format!("cannot {work}: {}", describe(&error));
                    self.set_health(Health::Failed(refusal.unwrap_or_else(cause)));
                }
            }
            tokio::time::sleep(wait).await;
            wait = (wait * 2).min(LONGEST_RETRY);
        }
    }

    async fn list_and_watch(&self, client: &Client, mut listed: impl FnMut()) -> Result<()> {
        let (api, resource) = self.target.open(client).await?;
        let mut events = pin!(watcher(api, self.target.watcher_config()));
        let mut listing = Objects::new();
        while let Some(event) = events.try_next().await? {
            match event {
                Event::Init => continue,
                Event::InitApply(object) => {
                    listing.insert(key(&object), compact(object, &resource)?);
                    continue;
                }
                Event::InitDone => {
                    let _freed_after_unlocking =
                        std::mem::replace(&mut self.write().objects, std::mem::take(&mut listing));
                    self.set_health(Health::Synced);
                    listed();
                }
                Event::Apply(object) => {
                    let object = compact(object, &resource)?;
                    self.write().objects.insert(key(&object), object);
                }
                Event::Delete(object) => drop(self.write().objects.remove(&key(&object))),
            }
            if self.announce == Announce::Everything {
                self.changes.send_replace(());
            }
        }
        Ok(())
    }

    fn set_health(&self, health: Health) {
        self.write().health = health;
        self.changes.send_replace(());
    }

    fn read(&self) -> RwLockReadGuard<'_, Contents> {
        self.contents.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn write(&self) -> RwLockWriteGuard<'_, Contents> {
        self.contents
            .write()
            .unwrap_or_else(PoisonError::into_inner)
    }
}

fn key(object: &Object) -> (String, String) {
    (object.namespace().unwrap_or_default(), object.name_any())
}

/// Parses it anew, to let go of the text with `managedFields`.
fn compact(mut object: Object, resource: &ApiResource) -> Result<Arc<Object>> {
    object.value = Value::parse(&with_type(object.value, resource).to_json())?;
    Ok(Arc::new(object))
}
