//! Policy projects: [`Project::create`] writes one, with its own copy of the SDK, and
//! [`Project::build`] drives its language's toolchain.
//!
//! Start at `project`. `toolchain` has one module for each language's build, and `lazy_table`
//! rewrites the interpreters of two of them so that a run starts sooner.

mod bindings;
mod language;
mod lazy_table;
mod project;
mod sections;
mod template;
mod tool;
mod toolchain;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

pub use language::Language;
pub use project::{Project, Staleness};

/// Writes a file and the folders above it.
fn write(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let write = || {
        path.parent().map(fs::create_dir_all).transpose()?;
        fs::write(path, content)
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
