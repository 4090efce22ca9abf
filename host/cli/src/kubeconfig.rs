//! The options that say which cluster a command talks to.

use std::path::PathBuf;

use anyhow::{Context, Result};
use kube::config::{KubeConfigOptions, Kubeconfig};

#[derive(clap::Args)]
#[group(id = "kubeconfig-options")]
pub struct Args {
    /// The kubeconfig file [default: $KUBECONFIG, ~/.kube/config, or the pod's service account]
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,

    /// The context of the kubeconfig [default: its current one]
    #[arg(long, value_name = "NAME")]
    kube_context: Option<String>,
}

impl Args {
    pub async fn connect(&self) -> Result<kube::Client> {
        let kubeconfig = match (&self.kubeconfig, &self.kube_context) {
            (None, None) => return wasmit_cluster::connect().await,
            (Some(file), _) => Kubeconfig::read_from(file),
            (None, Some(_)) => Kubeconfig::read(),
        };
        let options = KubeConfigOptions {
            context: self.kube_context.clone(),
            ..Default::default()
        };
        let config = async { kube::Config::from_custom_kubeconfig(kubeconfig?, &options).await };
        wasmit_cluster::client(config.await.context("cannot use the kubeconfig")?)
    }
}
