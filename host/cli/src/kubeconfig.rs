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
        Ok(wasmit_cluster::client(self.config().await?)?)
    }

    async fn config(&self) -> Result<kube::Config> {
        let kubeconfig = match (&self.kubeconfig, &self.kube_context) {
            (None, None) => return kube::Config::infer().await.context("cannot find a cluster"),
            (Some(file), _) => Kubeconfig::read_from(file),
            (None, Some(_)) => Kubeconfig::read(),
        };
        let options = KubeConfigOptions {
            context: self.kube_context.clone(),
            ..Default::default()
        };
        let config = async { kube::Config::from_custom_kubeconfig(kubeconfig?, &options).await };
        config.await.context("cannot use the kubeconfig")
    }
}
