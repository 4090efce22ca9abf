//! wasmit in a cluster. A [`Replica`] feeds the server from the API server, which holds all state.
//!
//! A change to a policy goes through its `status`. The `leader` resolves the module and records a
//! pending revision. Each replica, in `serving`, loads it and says so in its `report`. The leader
//! then makes it active, the replicas serve it, and the leader updates the `registration`. Both
//! work from the `watches`. Start at `replica`.
//!
//! [`audit`], [`snapshot`] and [`suspension`] also serve commands that run outside the cluster.

pub mod audit;
mod config;
mod exceptions;
mod failure;
mod gap;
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
mod serving;
pub mod snapshot;
mod stand_in;
pub mod suspension;
mod watches;

pub use config::{Certificates, Config, Endpoint};
pub use gap::Gap;
pub use replica::Replica;

/// A client without kube's own retries, which can take many minutes. Every caller here has its own.
pub fn client(mut config: kube::Config) -> kube::Result<kube::Client> {
    config.default_retry = false;
    config.try_into()
}
