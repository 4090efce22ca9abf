//! Joins manifests to their modules.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::{StreamExt, stream};
use wasmit_admission::{Description, Policy, PolicySet};
use wasmit_api::WasmPolicySpec;
use wasmit_sandbox::{Sandbox, StartError};

use crate::fault::spec_error;
use crate::manifest::Document;
use crate::roster::{Declared, Roster};
use crate::source::Source;
use crate::store::Store;
use crate::{Fault, LoadError, LoaderOptions};

/// Bounds how many modules' bytes are in memory at once.
const PARALLEL_LOADS: usize = 16;

/// Keep one for the life of the process: it owns the sandbox, and a module that some live policy
/// uses is not compiled again. It needs a tokio runtime with timers. Cheap to clone.
#[derive(Clone)]
pub struct Loader {
    store: Arc<Store>,
}

pub struct Loaded {
    pub set: PolicySet,
    /// The manifests and modules that the set was made from.
    pub files: Vec<PathBuf>,
}

impl Loader {
    pub fn new(options: LoaderOptions) -> Result<Self, StartError> {
        Ok(Self {
            store: Arc::new(Store::new(Sandbox::new(options)?)),
        })
    }

    /// Loads the policies and exceptions in files and folders: all of them, or none.
    pub async fn load_paths(&self, paths: &[PathBuf]) -> Result<Loaded, LoadError> {
        let paths = paths.to_vec();
        let roster = tokio::task::spawn_blocking(move || Roster::read(&paths));
        self.load(roster.await.expect("reading manifests does not panic"))
            .await
    }

    /// As [`Self::load_paths`]. A module's path is relative to the file of its document.
    pub async fn load_documents(&self, documents: &[Document]) -> Result<Loaded, LoadError> {
        let mut roster = Roster::default();
        documents
            .iter()
            .for_each(|document| roster.add(document.clone()));
        self.load(roster).await
    }

    /// Loads one policy. A module's path is relative to `base`, and refused without one.
    pub async fn load_policy(
        &self,
        name: &str,
        spec: &WasmPolicySpec,
        base: Option<&Path>,
    ) -> Result<Policy, LoadError> {
        let policy = async {
            let module = async { self.store.load(&Source::parse(&spec.module, base)?).await };
            module
                .await
                .map_err(|message| vec![spec_error("/spec/module", message)])?
                .policy(name, spec)
                .await
        };
        policy.await.map_err(|errors| {
            let faults = errors.into_iter().map(|error| Fault {
                name: Some(name.to_owned()),
                ..error.into()
            });
            LoadError {
                faults: faults.collect(),
                files: Vec::new(),
            }
        })
    }

    /// What a module says about itself. A path is relative to the working directory.
    pub async fn describe(&self, reference: &str) -> Result<Description, LoadError> {
        let module = async {
            self.store
                .load(&Source::parse(reference, Some(Path::new("")))?)
                .await
        };
        module
            .await
            .map(|module| module.description.clone())
            .map_err(|message| LoadError {
                faults: vec![Fault {
                    name: Some(reference.to_owned()),
                    message,
                    ..Fault::default()
                }],
                files: Vec::new(),
            })
    }

    /// How many compiled modules are in memory.
    pub fn module_count(&self) -> usize {
        self.store.len()
    }

    async fn load(&self, mut roster: Roster) -> Result<Loaded, LoadError> {
        let exceptions = roster.exceptions();
        let Roster {
            policies: declared,
            mut faults,
            mut files,
            ..
        } = roster;
        let sources: Vec<_> = declared
            .list
            .iter()
            .map(|policy| Source::parse(&policy.spec.module, policy.document.file().parent()))
            .collect();
        let distinct: HashSet<_> = sources.iter().flatten().cloned().collect();
        files.extend(distinct.iter().filter_map(Source::file).map(Path::to_owned));
        files.sort();
        let loads = stream::iter(distinct).map(|source| {
            let store = self.store.clone();
            tokio::spawn(async move { (source.clone(), store.load(&source).await) })
        });
        let loads = loads
            .buffer_unordered(PARALLEL_LOADS)
            .map(|load| load.expect("loading a module does not panic"));
        let modules: HashMap<_, _> = loads.collect().await;

        let mut policies = Vec::new();
        for (
            Declared {
                name,
                spec,
                document,
            },
            source,
        ) in declared.list.into_iter().zip(sources)
        {
            let policy = match source.and_then(|source| modules[&source].clone()) {
                Ok(module) => module.policy(&name, &spec).await,
                Err(message) => Err(vec![spec_error("/spec/module", message)]),
            };
            match policy {
                Ok(policy) => policies.push(Arc::new(policy)),
                Err(errors) => faults.extend(
                    errors
                        .into_iter()
                        .map(|error| Fault::in_document(&document, error)),
                ),
            }
            // A reload must not keep reviews from this thread.
            tokio::task::yield_now().await;
        }
        if faults.is_empty() {
            return Ok(Loaded {
                set: PolicySet::new(policies, exceptions),
                files,
            });
        }
        faults.sort_by(|left, right| left.location.cmp(&right.location));
        Err(LoadError { faults, files })
    }
}
