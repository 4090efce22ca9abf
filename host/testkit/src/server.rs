//! `wasmit serve`, as a process.

use std::ffi::OsStr;
use std::net::SocketAddr;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::{Client, Identity, Process, Webhook, free_address, repository};

pub struct Server {
    pub process: Process,
    pub address: SocketAddr,
    pub metrics_address: SocketAddr,
    /// Served from `tls.crt` and `tls.key` in the process's folder.
    pub identity: Identity,
}

impl Server {
    /// Runs `binary serve ARGUMENTS` from the root of the checkout, until it is ready.
    pub async fn start(binary: &Path, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        Self::start_command(Command::new(binary).arg("serve").args(arguments)).await
    }

    /// As [`Self::start`], for a `wasmit serve` command that needs more than arguments.
    pub async fn start_command(command: &mut Command) -> Self {
        let folder = TempDir::new().expect("make a folder");
        let identity = Identity::generate();
        let (certificate, key) = identity.write(folder.path());
        command
            .arg("--tls-cert")
            .arg(certificate)
            .arg("--tls-key")
            .arg(key);
        Self::spawn(command, folder, identity).await
    }

    /// Adds free addresses to a `wasmit serve` command and runs it until it is ready.
    pub async fn spawn(command: &mut Command, folder: TempDir, identity: Identity) -> Self {
        let (address, metrics_address) = (free_address(), free_address());
        command.current_dir(repository());
        command.arg(format!("--listen={address}"));
        command.arg(format!("--metrics-listen={metrics_address}"));
        let mut process = Process::spawn(command, folder);
        process.wait_until_ok(metrics_address, "/readyz").await;
        Self {
            process,
            address,
            metrics_address,
            identity,
        }
    }

    pub async fn connect(&self) -> Client {
        Client::connect(self.address, &self.identity)
            .await
            .expect("connect to wasmit")
    }

    /// Its `/mutate`, for [`crate::Cluster::register`].
    pub fn mutating(&self) -> Webhook {
        Webhook::mutating("wasmit-mutate", self.address, "/mutate", &self.identity)
    }

    /// Its `/validate`, for [`crate::Cluster::register`].
    pub fn validating(&self) -> Webhook {
        Webhook::validating("wasmit-validate", self.address, "/validate", &self.identity)
    }

    pub async fn metrics(&self) -> String {
        Client::get(self.metrics_address, "/metrics")
            .await
            .expect("get the metrics")
            .text()
    }

    /// The sum of the series of `name` that have all of `labels`, each written `key="value"`.
    pub async fn metric(&self, name: &str, labels: &[&str]) -> f64 {
        let metrics = self.metrics().await;
        let samples = metrics.lines().filter_map(|line| line.rsplit_once(' '));
        samples
            .filter(|(series, _)| series.split('{').next() == Some(name))
            .filter(|(series, _)| labels.iter().all(|label| series.contains(label)))
            .map(|(_, value)| value.parse::<f64>().expect("a sample is a number"))
            .sum()
    }
}
