//! From a project's source to a component, one module for each toolchain.

mod c;
mod go;
mod javascript;
mod python;
mod rust;

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use wasi_preview1_component_adapter_provider::{
    WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME, WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER,
};
use wit_component::{ComponentEncoder, StringEncoding, embed_component_metadata};

use crate::{Language, Project, bindings};

/// The stack that C and Rust keep in their own memory, which is reset after every run.
const STACK_BYTES: usize = 256 << 10;

/// `scratch` is a path that the toolchain may write its result to.
pub(crate) async fn build(project: &Project, scratch: &Path) -> Result<Vec<u8>> {
    match project.language {
        Language::Rust => rust::build(project),
        Language::TypeScript | Language::JavaScript => javascript::build(project, scratch),
        Language::Python => python::build(project, scratch),
        Language::Go => go::build(project, scratch).await,
        Language::C => c::build(project, scratch),
    }
}

fn read(module: &Path) -> Result<Vec<u8>> {
    fs::read(module).with_context(|| format!("the toolchain did not make {}", module.display()))
}

/// Makes a component of a core module that was built for WASI preview 1.
fn componentize(project: &Project, module: &Path) -> Result<Vec<u8>> {
    let (mut module, (resolve, world)) = (read(module)?, bindings::world(&project.sdk())?);
    let (encoding, canonical_names) = (StringEncoding::UTF8, false);
    embed_component_metadata(&mut module, &resolve, world, encoding, canonical_names)?;
    let encode = || {
        ComponentEncoder::default()
            .validate(true)
            .module(&module)?
            .adapter(
                WASI_SNAPSHOT_PREVIEW1_ADAPTER_NAME,
                WASI_SNAPSHOT_PREVIEW1_REACTOR_ADAPTER,
            )?
            .encode()
    };
    encode().context("the module does not fit the policy interface")
}
