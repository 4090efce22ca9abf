//! The options that `run`, `explain` and `check` share, and loading what they name.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use wasmit_admission::PolicySet;
use wasmit_cluster::snapshot::Snapshot;
use wasmit_harness::{Batch, Client, DEFAULT_NAMESPACE, DEFAULT_USER, Manifests, read_objects};
use wasmit_modules::{Loaded, Loader, LoaderOptions, Reading};
use wasmit_scaffold::{Project, Staleness};

use crate::{kubeconfig, registries, terminal};

/// A large pool of instances takes time to set up, which only a run of many objects earns back.
const LARGE_POOL_THRESHOLD: usize = 50;

#[derive(clap::Args)]
#[command(mut_group("kubeconfig-options", |group| group.requires("cluster")))]
pub struct Setting {
    /// A file or folder of WasmPolicy and WasmPolicyException manifests; repeatable
    #[arg(short, long = "policies", value_name = "PATH")]
    #[arg(required_unless_present = "cluster")]
    policies: Vec<PathBuf>,

    /// Take policies, exceptions and context from a cluster. Files add to them, or replace by name
    #[arg(long)]
    cluster: bool,

    #[command(flatten)]
    kubeconfig: kubeconfig::Args,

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
        let reading = Reading::start(&self.policies);
        let manifests = Manifests::read(files)?;
        ensure!(
            files.is_empty() || !manifests.is_empty(),
            "the input holds no objects"
        );
        let options = LoaderOptions {
            large_pool: manifests.len() > LARGE_POOL_THRESHOLD,
            ..Default::default()
        };
        let loader = self.registries.loader(options)?;
        let (policies, context) = if self.cluster {
            let mut snapshot = Snapshot::new(self.kubeconfig.connect().await?).await?;
            let policies = policies(&loader, reading, Some(&mut snapshot)).await?;
            let context = snapshot.context(&policies, &[]).await?;
            snapshot.notes.iter().try_for_each(terminal::warn)?;
            snapshot.gaps.iter().try_for_each(terminal::warn)?;
            (policies, context)
        } else {
            let policies = policies(&loader, reading, None).await?;
            (policies, Default::default())
        };
        let objects = read_objects(&self.context)?;
        manifests.check_kinds(&context, &objects)?;
        let client = Client {
            namespace: self.namespace.clone(),
            user: self.user.clone(),
            groups: self.groups.clone(),
        };
        Batch::new(Arc::new(policies), manifests, context, objects, client).await
    }
}

/// The policies in files, on top of those in force in a cluster.
pub async fn policies(
    loader: &Loader,
    files: Reading,
    cluster: Option<&mut Snapshot>,
) -> Result<PolicySet> {
    let loaded = loader.load_reading(files).await;
    warn_if_stale(Loaded::files_of(&loaded))?;
    let mut set = loaded?.set;
    for exception in set.exceptions() {
        if exception.has_expired(jiff::Timestamp::now()) {
            let name = &exception.name;
            terminal::warn(format_args!(
                "the exception {name} has expired, and exempts nothing"
            ))?;
        }
    }
    let mut absence = "--policies holds no WasmPolicy";
    if let Some(cluster) = cluster {
        set = cluster.policies(loader, set).await?;
        absence = "the cluster has no policy in force; see `kubectl get wasmpolicies`";
    }
    ensure!(!set.policies().is_empty(), absence);
    Ok(set)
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

/// A loader for a command that has no registry options.
pub fn loader() -> Result<Loader> {
    Ok(Loader::new(LoaderOptions::default())?)
}

/// Warns of each module among these files that `wasmit build` may have to make again.
pub fn warn_if_stale<'a>(files: impl IntoIterator<Item = &'a PathBuf>) -> io::Result<()> {
    for module in files {
        let state = match Project::staleness(module) {
            None => continue,
            Some(Staleness::OlderThan(source)) => format!(
                "is older than {}, so it may lack your changes",
                source.display()
            ),
            Some(Staleness::NotBuilt) => "has not been built".to_owned(),
        };
        terminal::warn(format_args!(
            "{} {state}: run `wasmit build`",
            module.display()
        ))?;
    }
    Ok(())
}
