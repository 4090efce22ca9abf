//! A webhook under measurement.

use std::ffi::OsStr;
use std::net::SocketAddr;
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;
use tempfile::TempDir;
use wasmit_testkit::{Client, Identity, Process, Reply, Server, Webhook, free_address, tool};

use crate::Settings;
use crate::inputs::peer;

pub struct Contender {
    pub name: String,
    /// Where it takes reviews.
    pub path: &'static str,
    program: Program,
}

enum Program {
    Wasmit(Server),
    Opa {
        process: Process,
        address: SocketAddr,
        identity: Identity,
    },
}

impl Contender {
    /// `wasmit serve ARGUMENTS`, once it is ready.
    pub async fn wasmit(
        settings: &Settings,
        name: &str,
        arguments: &[impl AsRef<OsStr>],
    ) -> Result<Self> {
        Self::wasmit_with(settings, name, arguments, &[]).await
    }

    pub async fn wasmit_with(
        settings: &Settings,
        name: &str,
        arguments: &[impl AsRef<OsStr>],
        environment: &[(&str, &str)],
    ) -> Result<Self> {
        let mut command = Command::new(&settings.wasmit);
        command
            .arg("serve")
            .args(arguments)
            .envs(environment.iter().copied());
        let server = Server::start_command(&mut command).await;
        Ok(Self {
            name: name.to_owned(),
            path: "/mutate?timeout=10s",
            program: Program::Wasmit(server),
        })
    }

    /// OPA with the standard set's mutations in one rule, logging no requests and calling nobody.
    pub async fn opa() -> Result<Self> {
        let (folder, identity) = (TempDir::new()?, Identity::generate());
        let (certificate, key) = identity.write(folder.path());
        let (address, health) = (free_address(), free_address());
        let mut command = Command::new(tool("opa"));
        command.args([
            "run",
            "--server",
            "--log-level=error",
            "--skip-version-check",
        ]);
        command
            .arg(format!("--addr=https://{address}"))
            .arg(format!("--diagnostic-addr=http://{health}"));
        command
            .arg("--tls-cert-file")
            .arg(certificate)
            .arg("--tls-private-key-file")
            .arg(key);
        let mut process = Process::spawn(command.arg(peer("standard-set.rego")), folder);
        process.wait_until_ok(health, "/health").await;
        Ok(Self {
            name: "OPA".to_owned(),
            path: "/",
            program: Program::Opa {
                process,
                address,
                identity,
            },
        })
    }

    pub fn process_id(&self) -> u32 {
        self.parts().0.id()
    }

    pub async fn connect(&self) -> Result<Client> {
        let (_, address, identity) = self.parts();
        Client::connect(address, identity)
            .await
            .map_err(anyhow::Error::from_boxed)
    }

    pub fn mutating(&self, name: &str) -> Webhook {
        let (_, address, identity) = self.parts();
        Webhook::mutating(
            name,
            address,
            self.path.trim_end_matches("?timeout=10s"),
            identity,
        )
    }

    /// Sends one review. Also gives how many times wasmit ran a policy for it, none of which failed.
    pub async fn review(&self, review: &Value) -> Result<(Reply, f64)> {
        let before = self.runs(&[]).await;
        let reply = self.connect().await?.review(self.path, review).await;
        let failures = self.runs(&[r#"outcome="failed""#]).await;
        ensure!(
            failures == 0.0,
            "a policy of {} failed: {}",
            self.name,
            reply.response
        );
        Ok((reply, self.runs(&[]).await - before))
    }

    async fn runs(&self, labels: &[&str]) -> f64 {
        match &self.program {
            Program::Wasmit(server) => server.metric("wasmit_policy_runs_total", labels).await,
            Program::Opa { .. } => 0.0,
        }
    }

    fn parts(&self) -> (&Process, SocketAddr, &Identity) {
        match &self.program {
            Program::Wasmit(server) => (&server.process, server.address, &server.identity),
            Program::Opa {
                process,
                address,
                identity,
            } => (process, *address, identity),
        }
    }
}

/// Figures compare only if the contenders do the same work.
pub async fn ensure_same_object(contenders: &[&Contender], review: &Value) -> Result<()> {
    let (expected, _) = contenders[0].review(review).await?;
    ensure!(
        expected.object != review["request"]["object"],
        "{} changes nothing",
        contenders[0].name
    );
    for other in &contenders[1..] {
        let difference = json_patch::diff(&expected.object, &other.review(review).await?.0.object);
        ensure!(
            difference.is_empty(),
            "{} and {} differ: {difference}",
            contenders[0].name,
            other.name
        );
    }
    Ok(())
}
