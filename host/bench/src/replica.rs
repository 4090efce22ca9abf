//! `wasmit serve --cluster`, run as from a laptop.

use std::net::SocketAddr;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use tempfile::TempDir;
use wasmit_testkit::{Cluster, Process, free_address};

use crate::Settings;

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
    let mut printing = Command::new(&settings.wasmit)
        .arg("crds")
        .stdout(Stdio::piped())
        .spawn()?;
    let crds = printing.stdout.take().expect("it is piped");
    let applied = cluster
        .kubectl()
        .args(["create", "-f", "-"])
        .stdin(crds)
        .output()?;
    ensure!(
        printing.wait()?.success() && applied.status.success(),
        "{}",
        String::from_utf8_lossy(&applied.stderr)
    );
    Ok(())
}
