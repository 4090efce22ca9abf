//! `wasmit serve --cluster`, run as from a laptop.

use std::fs;
use std::net::SocketAddr;
use std::process::Command;

use anyhow::Result;
use tempfile::{NamedTempFile, TempDir};
use wasmit_testkit::{Cluster, Process, free_address};

use crate::Settings;
use crate::usage::timed;

pub struct Replica {
    pub process: Process,
    pub metrics: SocketAddr,
}

impl Replica {
    /// Listens on `address`, and has the API server call `called`. It returns once it is ready.
    pub async fn start(
        settings: &Settings,
        cluster: &Cluster,
        [address, called]: [SocketAddr; 2],
        arguments: &[String],
    ) -> Result<Self> {
        let metrics = free_address();
        let mut command = Command::new(&settings.wasmit);
        command.env("KUBECONFIG", cluster.kubeconfig()).args([
            "serve",
            "--cluster",
            "--shutdown-delay=0s",
            &format!("--url=https://{called}"),
            &format!("--listen={address}"),
            &format!("--metrics-listen={metrics}"),
        ]);
        let mut process = Process::spawn(command.args(arguments), TempDir::new()?);
        process.wait_until_ok(metrics, "/readyz").await;
        Ok(Self { process, metrics })
    }
}

pub fn install_crds(settings: &Settings, cluster: &Cluster) -> Result<()> {
    let crds = NamedTempFile::new()?;
    fs::write(&crds, timed(Command::new(&settings.wasmit).arg("crds"))?.1)?;
    timed(cluster.kubectl().args(["create", "-f"]).arg(crds.path())).map(drop)
}
