//! Finds the manifests in folders.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::ManifestError;

/// The given files, and the `.yaml`, `.yml` and `.json` files at any depth in the given folders, by
/// name. Hidden entries are skipped, such as a mounted ConfigMap's `..data`. Links are followed,
/// and a file that is reached twice is listed once. `-` is left for the caller.
pub fn files(paths: &[PathBuf]) -> Result<Vec<PathBuf>, ManifestError> {
    let mut found = Vec::new();
    for path in paths {
        if path.is_dir() {
            walk(path, &mut found)?;
        } else if path == Path::new("-") {
            found.push(path.clone());
        } else {
            path.metadata()
                .map_err(|error| ManifestError::unreadable(path, error))?;
            found.push(path.clone());
        }
    }
    let mut seen = HashSet::new();
    // A pipe, as from `<(helm template .)`, has no canonical path.
    found.retain(|path| seen.insert(path.canonicalize().unwrap_or_else(|_| path.clone())));
    Ok(found)
}

fn walk(folder: &Path, found: &mut Vec<PathBuf>) -> Result<(), ManifestError> {
    let entries = WalkDir::new(folder)
        .follow_links(true)
        .sort_by_file_name()
        .into_iter();
    for entry in entries.filter_entry(|entry| entry.depth() == 0 || !is_hidden(entry.path())) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_manifest(entry.path()) => {
                found.push(entry.into_path())
            }
            Ok(_) => {}
            Err(error) => {
                let path = error.path().unwrap_or(folder);
                // A dangling link matters only in the place of a manifest, and a loop leads to
                // files that are listed already.
                let matters = !is_hidden(path) && (is_manifest(path) || path.is_dir());
                if let Some(cause) = error.io_error().filter(|_| matters || error.depth() == 0) {
                    return Err(ManifestError::unreadable(path, cause));
                }
            }
        }
    }
    Ok(())
}

fn is_hidden(path: &Path) -> bool {
    path.file_name()
        .is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
}

fn is_manifest(path: &Path) -> bool {
    path.extension().is_some_and(|extension| {
        ["yaml", "yml", "json"]
            .iter()
            .any(|known| extension.eq_ignore_ascii_case(known))
    })
}
