//! What earlier pulls brought. It is trusted no more than a registry is: digests and signatures
//! are checked at every use. A cache that cannot be read or written is an empty one.

use std::fs::{self, DirBuilder, File};
use std::io::{self, Read, Write};
use std::os::unix::fs::DirBuilderExt;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use tempfile::NamedTempFile;

use crate::digest::Digest;
use crate::{MAX_MODULE_BYTES, Reference, blocking};

const MAX_UNUSED: Duration = Duration::from_hours(30 * 24);

pub(crate) struct Cache(Option<PathBuf>);

/// Only modules are shared between repositories. Otherwise a reference could load here that a
/// replica with an empty cache would find missing or unsigned.
#[derive(Clone, Copy)]
pub(crate) enum Entry<'a> {
    Module(Digest),
    Manifest(&'a Reference, Digest),
    /// The digest that a tag led to at its last good pull.
    Tag(&'a Reference),
    /// The signature that last vouched for a manifest.
    Signature(&'a Reference, Digest),
}

impl Cache {
    pub(crate) fn new(folder: Option<&Path>) -> Self {
        Self(folder.map(|folder| folder.join("pulled")))
    }

    pub(crate) async fn read(&self, entry: Entry<'_>) -> Option<Vec<u8>> {
        let path = self.0.as_ref()?.join(entry.file_name());
        let bytes = blocking(move || read(&path)).await.ok()?;
        match entry {
            Entry::Module(digest) | Entry::Manifest(_, digest) => digest.check(bytes).await,
            Entry::Tag(_) | Entry::Signature(..) => Some(bytes),
        }
    }

    /// Gives the bytes back.
    pub(crate) async fn write(&self, entry: Entry<'_>, bytes: Vec<u8>) -> Vec<u8> {
        let Some(folder) = self.0.clone() else {
            return bytes;
        };
        let name = entry.file_name();
        blocking(move || {
            if let Err(error) = write(&folder, &name, &bytes).and_then(|()| prune(&folder)) {
                tracing::debug!(%error, folder = %folder.display(), "cannot write to the cache");
            }
            bytes
        })
        .await
    }
}

impl Entry<'_> {
    fn file_name(self) -> String {
        let within = |reference: &Reference, digest: Digest| {
            format!("{}-{}", Digest::of(reference.name()).hex(), digest.hex())
        };
        match self {
            Self::Module(digest) => format!("{}.wasm", digest.hex()),
            Self::Manifest(reference, digest) => format!("{}.manifest", within(reference, digest)),
            Self::Tag(reference) => format!("{}.tag", Digest::of(reference.to_string()).hex()),
            Self::Signature(reference, digest) => {
                format!("{}.signature", within(reference, digest))
            }
        }
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    // It marks the entry as used. A read-only cache is never pruned, so it needs no mark.
    let _ = file.set_modified(SystemTime::now());
    file.take(MAX_MODULE_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn write(folder: &Path, name: &str, bytes: &[u8]) -> io::Result<()> {
    DirBuilder::new()
        .recursive(true)
        .mode(0o700)
        .create(folder)?;
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(bytes)?;
    file.persist(folder.join(name))?;
    Ok(())
}

fn prune(folder: &Path) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let unused = entry.metadata()?.modified()?.elapsed();
        if unused.is_ok_and(|unused| unused > MAX_UNUSED) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
