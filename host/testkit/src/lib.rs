//! Real parts for tests and benchmarks, all on loopback. Every process ends when its value is
//! dropped, when it passes its [`Cap`], or when the program that started it dies. Anything that goes
//! wrong in setting up is a panic that says why.
//!
//! ```ignore
//! let cluster = Cluster::start().await;
//! let server = Server::start(Path::new(env!("CARGO_BIN_EXE_wasmit")), ["-p", "policies"]).await;
//! cluster.register(&server.mutating()).await;
//! cluster.register(&server.validating()).await;
//! cluster.create_namespace("shop", json!({})).await;
//! let admitted = cluster.dry_run("shop", &pod).await.object();
//! ```

mod access;
mod cap;
mod client;
mod cluster;
mod definitions;
mod front;
mod https;
mod identity;
mod process;
mod registration;
mod registry;
mod review;
mod scripted;
mod server;
pub mod sizes;
mod toolchains;
mod tools;
mod wait;

pub use cap::{Cap, Watch};
pub use client::{Client, Response};
pub use cluster::Cluster;
pub use front::{Answer, Front};
pub use hyper::Method;
pub use identity::Identity;
pub use process::{Process, free_address};
pub use registration::Webhook;
pub use registry::Registry;
pub use review::{Reply, recorded_review};
pub use scripted::ScriptedWebhook;
pub use server::Server;
pub use toolchains::{LANGUAGES, with_toolchains};
pub use tools::{repository, test_guest, tool};
pub use wait::eventually;
