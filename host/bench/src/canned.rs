//! A webhook that does no work: the floor for any other. Like any other it has a process of its
//! own, since waking one is a part of what a webhook costs.

use std::net::SocketAddr;
use std::process::Command;

use anyhow::Result;
use serde_json::{Value, json};
use tempfile::TempDir;
use wasmit_testkit::{Identity, Process, ScriptedWebhook, Webhook};

pub struct Canned {
    address: SocketAddr,
    identity: Identity,
    _process: Process,
}

impl Canned {
    pub async fn start(patch: &Value) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("canned").arg(patch.to_string());
        let process = Process::spawn(&mut command, TempDir::new()?);
        wasmit_testkit::eventually("the canned webhook listens", async || {
            process.log().ends_with('\n')
        })
        .await;
        let (address, certificate, key) = serde_json::from_str(&process.log())?;
        Ok(Self {
            address,
            identity: Identity { certificate, key },
            _process: process,
        })
    }

    pub fn mutating(&self, name: &str) -> Webhook {
        Webhook::mutating(name, self.address, "/", &self.identity)
    }
}

/// The child's side. It says where it listens, and serves until it is killed.
pub async fn serve(patch: &str) -> Result<()> {
    let webhook = ScriptedWebhook::canned(&serde_json::from_str(patch)?).await;
    let Identity { certificate, key } = &webhook.identity;
    println!("{}", json!([webhook.address, certificate, key]));
    std::future::pending().await
}
