//! Modules in OCI registries. [`Registries`] pushes and pulls them under the operator's
//! [`Settings`]: whatever it returns has the right digest and, where keys are trusted, a signature.
//!
//! Start at `pull`, which takes a module from the `cache` or through a `session` with its registry.

mod artifact;
mod cache;
mod credentials;
mod digest;
mod error;
mod key;
mod name;
mod network;
mod pull;
mod registries;
mod session;
mod settings;
mod signature;

pub use error::Error;
pub use key::PublicKey;
pub use name::{Prefix, Reference};
pub use network::CertificateBundle;
pub use registries::{Pulled, Registries};
pub use settings::Settings;

/// Several times the size of a module that bundles Python.
pub const MAX_MODULE_BYTES: u64 = 128 << 20;

async fn blocking<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    let task = tokio::task::spawn_blocking(work);
    task.await.expect("blocking work does not panic")
}
