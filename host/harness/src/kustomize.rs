//! Refuses kustomize's sources as a command's input. They lack its patches, images and bases, so a
//! verdict on them would not be the cluster's.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use wasmit_modules::manifest;

use crate::object::group_and_version;

pub(crate) fn refuse_sources(files: &[PathBuf]) -> Result<()> {
    let Some(file) = files.iter().find(|file| is_kustomization(file)) else {
        return Ok(());
    };
    let folder = file.parent().filter(|folder| *folder != Path::new(""));
    bail!(
        "{}: a cluster gets what kustomize builds from this folder, not its files. Pipe \
         `kubectl kustomize {}` into this command, with - as the input",
        file.display(),
        folder.unwrap_or(Path::new(".")).display()
    )
}

/// Its `apiVersion` is optional. Flux has a real object of the same name, in another group.
fn is_kustomization(file: &Path) -> bool {
    if file.file_stem() != Some("kustomization".as_ref()) {
        return false;
    }
    let first = manifest::read(file)
        .ok()
        .and_then(|mut all| all.next()?.ok());
    first.is_some_and(|first| {
        matches!(
            group_and_version(&first.value),
            ("", "") | ("kustomize.config.k8s.io", _)
        )
    })
}
