//! All of wasmtime. A [`Sandbox`] turns a component into a [`Module`], whose [`Runner`] is the
//! [`wasmit_admission::Program`] of one policy: each run is a fresh instance, within limits.
//!
//! Everything here needs a tokio runtime with timers.

mod binary;
mod cache;
mod compiler;
mod engine;
mod failure;
mod guest;
mod imports;
mod limiter;
mod module;
mod output;
mod pool;
mod sandbox;
mod snapshot;
mod ticker;
mod wasi;

pub use binary::{Binary, Digest};
pub use compiler::{CompileLimits, run_compiler_if_asked};
pub use module::{Module, Runner};
pub use sandbox::{ModuleError, Options, Sandbox, StartError};
pub use snapshot::{SnapshotError, snapshot};

/// A number of bytes as a Kubernetes quantity, for messages.
fn quantity(bytes: usize) -> String {
    match bytes % (1 << 20) {
        0 => format!("{}Mi", bytes >> 20),
        _ => format!("{}Ki", bytes.div_ceil(1 << 10)),
    }
}
