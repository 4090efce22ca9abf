//! Joins manifests to their modules.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use futures::{StreamExt, stream};
use tokio::task::JoinHandle;
use wasmit_admission::{Description, Policy, PolicySet, SpecError};
use wasmit_api::WasmPolicySpec;
use wasmit_registry::{Registries, Settings};
use wasmit_sandbox::{Sandbox, StartError};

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

/// Files and folders of policies that another thread is reading, perhaps while the loader starts.
pub struct Reading(JoinHandle<Roster>);

impl Reading {
    pub fn start(paths: &[PathBuf]) -> Self {
        let paths = paths.to_vec();
        Self(tokio::task::spawn_blocking(move || Roster::read(&paths)))
    }
}

pub struct Loaded {
    pub set: PolicySet,
    /// The manifests and modules that the set was made from.
    pub files: Vec<PathBuf>,
}

impl Loaded {
    /// The files that a load read, even one that failed.
    pub fn files_of(result: &Result<Self, LoadError>) -> &[PathBuf] {
        match result {
            Ok(loaded) => &loaded.files,
            Err(error) => &error.files,
        }
    }
}

/// A policy, and the digest with which [`Loader::load_pinned`] gives the same module again.
pub struct Pinned {
    pub policy: Policy,
    pub digest: String,
}

impl Loader {
    pub fn new(options: LoaderOptions) -> Result<Self, StartError> {
        Self::with_registries(options, Settings::default())
    }

    pub fn with_registries(options: LoaderOptions, settings: Settings) -> Result<Self, StartError> {
        let registries = Registries::new(settings, options.cache_dir.as_deref());
        Ok(Self {
            store: Arc::new(Store::new(Sandbox::new(options)?, registries)),
        })
    }

    pub fn registries(&self) -> &Registries {
        &self.store.registries
    }

    /// Loads the policies and exceptions in files and folders: all of them, or none.
    pub async fn load_paths(&self, paths: &[PathBuf]) -> Result<Loaded, LoadError> {
        self.load_reading(Reading::start(paths)).await
    }

    pub async fn load_reading(&self, reading: Reading) -> Result<Loaded, LoadError> {
        let roster = reading.0.await;
        self.load(roster.expect("reading manifests does not panic"))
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

    /// Loads one policy of a cluster, with the module of `digest` if one is given. A built-in is
    /// always this binary's own, or no replica of a new version could load an older revision.
    pub async fn load_pinned(
        &self,
        name: &str,
        spec: &WasmPolicySpec,
        digest: Option<&str>,
    ) -> Result<Pinned, LoadError> {
        let at_module = |message| vec![SpecError::new(SpecError::MODULE, message)];
        let mut source = Source::parse(&spec.module, None).map_err(at_module)?;
        let manifest = source
            .pin(digest, self.registries())
            .await
            .map_err(at_module)?;
        let module = self.store.load(&source).await.map_err(at_module)?;
        let found = manifest.unwrap_or_else(|| format!("sha256:{}", module.digest));
        Ok(Pinned {
            policy: module.policy(name, spec).await?,
            digest: found,
        })
    }

    /// What a module says about itself. A path is relative to the working directory.
    pub async fn describe(&self, reference: &str) -> Result<Description, LoadError> {
        Ok(self.read(reference).await?.1)
    }

    /// As [`Self::describe`], with the module's bytes.
    pub async fn read(&self, reference: &str) -> Result<(Vec<u8>, Description), LoadError> {
        let module = async {
            let source = Source::parse(reference, Some(Path::new("")))?;
            let binary = source.fetch(self.registries()).await?;
            let bytes = binary.bytes().to_vec();
            Ok((bytes, self.store.compile(binary).await?.description.clone()))
        };
        module.await.map_err(|message| LoadError {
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
        for (declared, source) in declared.list.into_iter().zip(sources) {
            let Declared {
                name,
                spec,
                document,
            } = declared;
            let policy = match source.and_then(|source| modules[&source].clone()) {
                Ok(module) => module.policy(&name, &spec).await,
                Err(message) => Err(vec![SpecError::new(SpecError::MODULE, message)]),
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
