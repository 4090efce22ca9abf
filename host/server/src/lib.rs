//! The admission webhook. A [`Server`] answers from a [`State`], into which the caller publishes
//! policies, a context and a certificate from wherever they come. [`reload`] does that for files.
//!
//! A review's way: `server` accepts its connection and hands it to a `worker`, `connection` speaks
//! TLS and HTTP, `webhook` has `body` read it and finds it a thread, `call` has the core evaluate it,
//! and `metrics` and `log` record it.
//! Under overload, `budget` and `backlog` say when there is no memory or no time for it.

mod backlog;
mod body;
mod budget;
mod call;
mod connection;
mod health;
mod local_certificate;
mod log;
mod memory;
mod metrics;
mod refusal;
pub mod reload;
mod response;
mod server;
mod side_threads;
mod state;
mod tls;
mod webhook;
mod worker;

pub use local_certificate::local_certificate;
pub use memory::MemoryBudget;
pub use metrics::{AuditResult, MetricDescription, describe_metrics};
pub use server::{BindError, Config, Server};
pub use state::State;
pub use tls::{Tls, TlsError, TlsFiles, certificates, new_key};
