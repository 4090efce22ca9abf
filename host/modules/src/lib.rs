//! From files to a [`wasmit_admission::PolicySet`]: the reader of [`manifest`]s, the places that
//! modules come from, and the [`Loader`] that checks the one against the other. Start with
//! `loader`, which takes a `roster` of what the files declare, fetches each `source` through the
//! `store`, and has each `module` accept its settings.

mod blank;
mod fault;
mod loader;
pub mod manifest;
mod module;
mod pointer;
mod resource;
mod roster;
mod schema;
mod source;
mod spelling;
mod store;
mod stored;

pub use blank::LAST_APPLIED;
pub use fault::{Fault, LoadError};
pub use loader::{Loaded, Loader, Pinned, Reading};
pub use pointer::pointer_of;
pub use source::builtin_names;
pub use spelling::{did_you_mean, nearest};
pub use stored::{read_exception, read_policy};
pub use wasmit_sandbox::{Options as LoaderOptions, StartError, run_compiler_if_asked};
