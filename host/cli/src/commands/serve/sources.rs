//! Policies and their context, as files for the server to follow.

use std::path::PathBuf;
use std::sync::Arc;

use tracing::{info, warn};
use wasmit_admission::PolicySet;
use wasmit_harness::FileContext;
use wasmit_modules::{LoadError, Loaded, Loader, manifest};
use wasmit_server::State;
use wasmit_server::reload::Source;

pub struct PolicyFiles {
    pub paths: Vec<PathBuf>,
    pub loader: Loader,
}

impl Source for PolicyFiles {
    const NAME: &str = "policies";
    type Loaded = PolicySet;
    type Error = LoadError;

    fn files(&self) -> Vec<PathBuf> {
        manifests_in(&self.paths)
    }

    async fn load(&self) -> (Result<PolicySet, LoadError>, Vec<PathBuf>) {
        match self.loader.load_paths(&self.paths).await {
            Ok(Loaded { set, files }) => (Ok(set), files),
            Err(error) => (Err(error.clone()), error.files),
        }
    }

    fn publish(&self, set: PolicySet, state: &State) {
        match set.policies().len() {
            0 => warn!("there are no policies, so every request is admitted"),
            policies => info!(policies, exceptions = set.exceptions().len(), "loaded"),
        }
        state.set_policies(set);
    }
}

pub struct ContextFiles(pub Vec<PathBuf>);

impl Source for ContextFiles {
    const NAME: &str = "context";
    type Loaded = FileContext;
    type Error = anyhow::Error;

    fn files(&self) -> Vec<PathBuf> {
        manifests_in(&self.0)
    }

    async fn load(&self) -> (anyhow::Result<FileContext>, Vec<PathBuf>) {
        (FileContext::load(&self.0), Vec::new())
    }

    fn publish(&self, context: FileContext, state: &State) {
        state.set_context(Arc::new(context));
    }
}

/// If they cannot be listed, the paths themselves: that is a change, and its load says what is wrong.
fn manifests_in(paths: &[PathBuf]) -> Vec<PathBuf> {
    manifest::files(paths).unwrap_or_else(|_| paths.to_vec())
}
