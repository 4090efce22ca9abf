//! Refuses the sources of kustomize and Helm as a command's input. They lack patches, bases and
//! values, so a verdict on them would not be the cluster's.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use wasmit_admission::object::group_and_version;
use wasmit_modules::manifest;

pub(crate) fn refuse_sources(files: &[PathBuf]) -> Result<()> {
    for file in files {
        let (tool, command) = match file {
            _ if is_kustomization(file) => ("kustomize", "kubectl kustomize"),
            _ if file.ends_with("Chart.yaml") => ("Helm", "helm template"),
            _ => continue,
        };
        let folder = file.parent().filter(|folder| !folder.is_empty());
        bail!(
            "{}: a cluster gets what {tool} builds from this folder, not its files. Pipe \
             `{command} {}` into this command, with - as the input",
            file.display(),
            folder.unwrap_or(Path::new(".")).display()
        );
    }
    Ok(())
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
