//! Where a module comes from: what `spec.module` may say, and how to get the bytes.

use std::io;
use std::path::{Path, PathBuf};

use tokio::io::AsyncReadExt;
use wasmit_registry::{MAX_MODULE_BYTES, Reference, Registries};
use wasmit_sandbox::{Binary, Digest};

use crate::spelling::hint;

static BUILTINS: &[(&str, &[u8], [u8; 32])] = include!(concat!(env!("OUT_DIR"), "/builtin.rs"));

/// The names that may follow `builtin:`, in order.
pub fn builtin_names() -> impl Iterator<Item = &'static str> {
    BUILTINS.iter().map(|(name, ..)| *name)
}

/// Whether this is the digest of a module inside this program.
pub(crate) fn is_built_in(digest: Digest) -> bool {
    (0..BUILTINS.len()).any(|index| embedded(index).digest() == digest)
}

/// Reads not a byte of the module: its digest was taken by the build script.
fn embedded(index: usize) -> Binary {
    let (_, bytes, digest) = BUILTINS[index];
    Binary::embedded(bytes, digest)
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Source {
    /// An index into `BUILTINS`.
    Builtin(usize),
    File(PathBuf),
    Registry(Reference),
}

impl Source {
    /// A path is relative to `base`, and refused without one.
    pub(crate) fn parse(reference: &str, base: Option<&Path>) -> Result<Self, String> {
        let builtin = |name| builtin_names().position(|known| known == name);
        if let Some(name) = reference.strip_prefix("builtin:") {
            return builtin(name).map(Self::Builtin).ok_or_else(|| {
                format!(
                    "there is no built-in policy {name:?}{}",
                    hint(name, &builtin_names().collect::<Vec<_>>())
                )
            });
        }
        if reference.starts_with("oci://") {
            return reference.parse().map(Self::Registry);
        }
        if builtin(reference).is_some() {
            return Err(format!(
                "{reference:?} is not a module; did you mean \"builtin:{reference}\"?"
            ));
        }
        let is_path = !reference.is_empty()
            && (!reference.contains(':') || Path::new(reference).is_absolute());
        match base {
            Some(base) if is_path => Ok(Self::File(base.join(reference))),
            Some(_) => Err(format!(
                "{reference:?} is not builtin:NAME, oci://REFERENCE or the path of a .wasm file"
            )),
            None => Err(format!(
                "{reference:?} is not builtin:NAME or oci://REFERENCE, and a cluster has no files"
            )),
        }
    }

    /// Ties a registry's tag to a manifest's digest: the one given, or else the one it names now.
    /// The other sources have no such digest.
    pub(crate) async fn pin(
        &mut self,
        digest: Option<&str>,
        registries: &Registries,
    ) -> Result<Option<String>, String> {
        let Self::Registry(reference) = self else {
            return Ok(None);
        };
        let pinned = registries.pin(reference, digest).await;
        *reference = pinned.map_err(|error| cannot_pull(reference, error))?;
        Ok(reference.digest())
    }

    pub(crate) async fn fetch(&self, registries: &Registries) -> Result<Binary, String> {
        let bytes = match self {
            Self::Builtin(index) => return Ok(embedded(*index)),
            Self::File(path) => (read_bounded(path).await)
                .map_err(|error| format!("cannot read {}: {error}", path.display()))?,
            Self::Registry(reference) => {
                let pulled = registries.pull(reference).await;
                pulled
                    .map_err(|error| cannot_pull(reference, error))?
                    .module
            }
        };
        Ok(Binary::new(bytes.into()).await)
    }

    pub(crate) fn file(&self) -> Option<&Path> {
        match self {
            Self::Builtin(_) | Self::Registry(_) => None,
            Self::File(path) => Some(path),
        }
    }
}

fn cannot_pull(reference: &Reference, error: wasmit_registry::Error) -> String {
    format!("cannot pull {reference}: {error}")
}

async fn read_bounded(path: &Path) -> io::Result<Vec<u8>> {
    let file = tokio::fs::File::open(path).await?;
    let mut bytes = Vec::with_capacity(file.metadata().await?.len().min(MAX_MODULE_BYTES) as usize);
    file.take(MAX_MODULE_BYTES + 1)
        .read_to_end(&mut bytes)
        .await?;
    if bytes.len() as u64 > MAX_MODULE_BYTES {
        return Err(io::Error::other(format!(
            "it is over {} MiB",
            MAX_MODULE_BYTES >> 20
        )));
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A new toolchain can bring some in, and every run would then pay to link it.
    #[test]
    fn no_built_in_policy_imports_wasi() {
        for (name, bytes, _) in BUILTINS {
            assert!(!bytes.windows(5).any(|text| text == b"wasi:"), "{name}");
        }
    }
}
