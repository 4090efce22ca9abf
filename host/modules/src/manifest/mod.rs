//! The one reader and writer of YAML and JSON files. A file means here what it means to kubectl.
//!
//! [`read`] streams a file's documents, one in memory at a time. To parse on many cores, [`split`]
//! the input on one thread and call [`RawDocument::parse`] on the others.

mod document;
mod emit;
mod files;
mod location;
mod scalar;
mod split;
mod yaml;

use std::fs::File;
use std::io::Read;
use std::path::Path;

pub use document::{Document, RawDocument};
pub use emit::to_yaml;
pub use files::files;
pub use location::Location;
pub use split::{Split, split};

/// A file that cannot be read, or a document that is neither YAML nor JSON.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{location}: {}", wasmit_admission::printable(message))]
pub struct ManifestError {
    pub location: Location,
    pub message: String,
}

impl ManifestError {
    fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self {
            location: Location::of_file(path),
            message: format!("cannot read it: {cause}"),
        }
    }
}

/// The documents of a file, without the empty ones. A broken document does not end the stream.
pub fn read(path: impl AsRef<Path>) -> Result<Documents<File>, ManifestError> {
    split_file(path).map(Documents)
}

/// As [`read`], for input such as a pipe. `name` stands for the file in locations.
pub fn from_reader<R: Read>(name: impl AsRef<Path>, reader: R) -> Documents<R> {
    Documents(split(name, reader))
}

/// As [`split`], for a file.
pub fn split_file(path: impl AsRef<Path>) -> Result<Split<File>, ManifestError> {
    let path = path.as_ref();
    let file = File::open(path).map_err(|error| ManifestError::unreadable(path, error))?;
    Ok(split(path, file))
}

pub struct Documents<R>(Split<R>);

impl<R: Read> Iterator for Documents<R> {
    type Item = Result<Document, ManifestError>;

    fn next(&mut self) -> Option<Self::Item> {
        self.0
            .find_map(|raw| raw.and_then(RawDocument::parse).transpose())
    }
}
