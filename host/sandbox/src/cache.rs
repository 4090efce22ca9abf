//! Compiled modules on disk. An entry is native code, so it is used only if this user alone could
//! have written it and its checksum holds.

use std::fs::{self, DirBuilder, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;
use wasmtime::Engine;

use crate::Digest;

/// Every build of a policy leaves an entry. Those that are still wanted are compiled again.
const MAX_AGE: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const WRITABLE_BY_OTHERS: u32 = 0o022;

pub(crate) struct Cache {
    folder: PathBuf,
    /// Stands for wasmtime's version, its settings and the processor's features.
    engine: u64,
}

impl Cache {
    pub(crate) fn new(folder: &Path, engine: &Engine) -> Self {
        let mut hasher = DefaultHasher::new();
        engine.precompile_compatibility_hash().hash(&mut hasher);
        Self {
            folder: folder.join("compiled"),
            engine: hasher.finish(),
        }
    }

    /// The entry is copied and not mapped, so that later damage cannot reach code that is running.
    pub(crate) fn read(&self, digest: Digest) -> Option<Vec<u8>> {
        let name = self.name(digest);
        let mut file = File::open(self.folder.join(&name)).ok()?;
        let metadata = file.metadata().ok()?;
        if metadata.uid() != rustix::process::geteuid().as_raw()
            || metadata.mode() & WRITABLE_BY_OTHERS != 0
        {
            return None;
        }
        let (mut recorded, mut code) = ([0; 4], Vec::new());
        file.read_exact(&mut recorded)
            .and_then(|()| file.read_to_end(&mut code))
            .ok()?;
        (recorded == checksum(&name, &code)).then_some(code)
    }

    pub(crate) fn write(&self, digest: Digest, code: &[u8]) -> io::Result<()> {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&self.folder)?;
        let name = self.name(digest);
        let mut file = NamedTempFile::new_in(&self.folder)?;
        file.write_all(&checksum(&name, code))?;
        file.write_all(code)?;
        file.persist(self.folder.join(name))?;
        self.remove_old_entries()
    }

    fn remove_old_entries(&self) -> io::Result<()> {
        for entry in fs::read_dir(&self.folder)? {
            let entry = entry?;
            if entry
                .metadata()?
                .modified()?
                .elapsed()
                .is_ok_and(|age| age > MAX_AGE)
            {
                fs::remove_file(entry.path())?;
            }
        }
        Ok(())
    }

    fn name(&self, digest: Digest) -> String {
        format!("{digest}-{:016x}", self.engine)
    }
}

/// It covers the name, so that one module's entry does not pass for another's.
fn checksum(name: &str, code: &[u8]) -> [u8; 4] {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(name.as_bytes());
    hasher.update(code);
    hasher.finalize().to_le_bytes()
}
