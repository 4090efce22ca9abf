//! Compiled modules on disk. An entry is native code, so it is used only if this user alone could
//! have written it and its checksum holds.

use std::fs::{self, DirBuilder, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::NamedTempFile;
use wasmtime::Engine;

use crate::Digest;

/// Every build of a policy leaves an entry. Those that are still wanted are compiled again.
const MAX_AGE: Duration = Duration::from_hours(30 * 24);
const PIECE_BYTES: usize = 64 << 10;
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

    /// A copy of an entry's code, which later damage to the file cannot reach.
    pub(crate) fn read(&self, digest: Digest) -> Option<Vec<u8>> {
        let mut code = Vec::new();
        self.verify(digest, |piece| code.extend_from_slice(piece))?;
        Some(code)
    }

    /// An entry's file, which starts with the code. Mapping it is quicker than copying it.
    pub(crate) fn open(&self, digest: Digest) -> Option<File> {
        self.verify(digest, |_| {})
    }

    fn verify(&self, digest: Digest, mut take: impl FnMut(&[u8])) -> Option<File> {
        let name = self.name(digest);
        let mut file = File::open(self.folder.join(&name)).ok()?;
        let metadata = file.metadata().ok()?;
        if metadata.uid() != rustix::process::geteuid().as_raw()
            || metadata.mode() & WRITABLE_BY_OTHERS != 0
        {
            return None;
        }
        let (mut checksum, mut recorded) = (checksum_of_name(&name), [0; 4]);
        let length = metadata.len().checked_sub(recorded.len() as u64)?;
        let mut code = BufReader::with_capacity(PIECE_BYTES, (&file).take(length));
        while let piece @ [_, ..] = code.fill_buf().ok()? {
            checksum.update(piece);
            take(piece);
            let length = piece.len();
            code.consume(length);
        }
        file.read_exact(&mut recorded).ok()?;
        (recorded == checksum.finalize().to_le_bytes()).then_some(file)
    }

    pub(crate) fn write(&self, digest: Digest, code: &[u8]) -> io::Result<()> {
        DirBuilder::new()
            .recursive(true)
            .mode(0o700)
            .create(&self.folder)?;
        let name = self.name(digest);
        let mut file = NamedTempFile::new_in(&self.folder)?;
        let mut checksum = checksum_of_name(&name);
        checksum.update(code);
        file.write_all(code)?;
        file.write_all(&checksum.finalize().to_le_bytes())?;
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

/// The checksum covers the name, so that one module's entry does not pass for another's.
fn checksum_of_name(name: &str) -> crc32fast::Hasher {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(name.as_bytes());
    hasher
}
