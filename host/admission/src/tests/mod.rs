//! The core with plain Rust functions in place of modules.

mod catalog;
mod chain;
mod matching;
mod modes;
mod properties;
mod replies;
mod session;
mod support;
mod updates;
