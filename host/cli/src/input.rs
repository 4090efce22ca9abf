//! The options that `run`, `explain` and `check` share, and loading what they name.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use wasmit_harness::{Batch, Client, DEFAULT_NAMESPACE, DEFAULT_USER, Manifests, read_objects};
use wasmit_modules::{Loader, LoaderOptions};

use crate::registries;

/// A pool of instances takes time to set up, which only a run of many objects earns back.
const POOL_THRESHOLD: usize = 50;

#[derive(clap::Args)]
pub struct Setting {
    /// A file or folder of WasmPolicy and WasmPolicyException manifests; repeatable
    #[arg(short, long = "policies", value_name = "PATH", required = true)]
    policies: Vec<PathBuf>,

    /// A file or folder of Namespaces, CRDs and objects that policies read; repeatable
    #[arg(long, value_name = "PATH")]
    context: Vec<PathBuf>,

    /// The namespace of objects that name none
    #[arg(short, long, default_value = DEFAULT_NAMESPACE)]
    namespace: String,

    /// Who sends the requests
    #[arg(long, default_value = DEFAULT_USER)]
    user: String,

    /// A group of that user; repeatable
    #[arg(long = "group", value_name = "GROUP")]
    groups: Vec<String>,

    #[command(flatten)]
    registries: registries::Args,
}

#[derive(clap::Args)]
pub struct Input {
    /// Manifests, an AdmissionReview or a bare request: files, folders, or - for standard input
    #[arg(value_name = "FILE", required = true)]
    files: Vec<PathBuf>,

    #[command(flatten)]
    setting: Setting,

    /// The stored objects. Each input with the same kind, namespace and name is an UPDATE
    #[arg(long, value_name = "FILE")]
    old: Vec<PathBuf>,

    /// Note in an annotation on each object which policies changed it
    #[arg(long)]
    annotate: bool,
}

impl Setting {
    pub async fn load(&self, files: &[PathBuf]) -> Result<Batch> {
        let manifests = Manifests::read(files)?;
        ensure!(
            files.is_empty() || !manifests.is_empty(),
            "the input holds no objects"
        );
        let options = LoaderOptions {
            pooled: manifests.len() > POOL_THRESHOLD,
            ..Default::default()
        };
        let loader = self.registries.loader(options)?;
        let policies = loader.load_paths(&self.policies).await?.set;
        ensure!(
            !policies.policies().is_empty(),
            "--policies holds no WasmPolicy"
        );
        let client = Client {
            namespace: self.namespace.clone(),
            user: self.user.clone(),
            groups: self.groups.clone(),
        };
        Batch::new(
            Arc::new(policies),
            manifests,
            Default::default(),
            read_objects(&self.context)?,
            client,
        )
        .await
    }
}

impl Input {
    pub async fn load(&self) -> Result<Batch> {
        let mut batch = self.setting.load(&self.files).await?;
        batch.simulator.annotate = self.annotate;
        if !self.old.is_empty() {
            batch.update_from(&read_objects(&self.old)?)?;
        }
        Ok(batch)
    }
}

/// A loader for a command that runs few instances.
pub fn loader() -> Result<Loader> {
    Ok(Loader::new(LoaderOptions {
        pooled: false,
        ..Default::default()
    })?)
}
