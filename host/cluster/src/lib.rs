//! wasmit in a cluster. A [`Replica`] feeds the server from the API server, which holds all state.
//!
//! A change to a policy goes through its `status`. The `leader` resolves the module and records a
//! pending revision. Each replica, in `serving`, loads it and says so in its `report`. The leader
//! then makes it active, the replicas serve it, and the leader updates the `registration`.

pub mod audit;
mod cache;
mod config;
mod context;
mod election;
mod exceptions;
mod installation;
mod inventory;
mod keyring;
mod labels;
mod leader;
mod load;
mod object;
mod problem;
mod registration;
mod replica;
mod report;
mod revisions;
mod served_certificate;
mod serving;
pub mod snapshot;
mod stand_in;
pub mod suspension;
mod target;
mod watches;

use anyhow::{Context, Result};

pub use config::{Certificates, Config, Endpoint};
pub use replica::Replica;

/// A client for the current kubeconfig, or for the pod's ServiceAccount.
pub async fn connect() -> Result<kube::Client> {
    client((kube::Config::infer().await).context("cannot find a cluster")?)
}

pub fn client(mut config: kube::Config) -> Result<kube::Client> {
    // Those retries can take many minutes, and every caller here has its own.
    config.default_retry = false;
    Ok(config.try_into()?)
}
