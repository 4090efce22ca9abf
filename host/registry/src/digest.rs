//! The name of a manifest or a blob.

use std::fmt;

use sha2::{Digest as _, Sha256};

/// SHA-256, shown as `sha256:HEX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Digest([u8; 32]);

impl Digest {
    pub(crate) fn of(bytes: impl AsRef<[u8]>) -> Self {
        Self(Sha256::digest(bytes).into())
    }

    /// Hashes on another thread, since a module may have tens of megabytes.
    pub(crate) async fn check(self, bytes: Vec<u8>) -> Option<Vec<u8>> {
        crate::blocking(move || (Self::of(&bytes) == self).then_some(bytes)).await
    }

    pub(crate) fn parse(text: &str) -> Option<Self> {
        let bytes = hex::decode(text.strip_prefix("sha256:")?).ok()?;
        bytes.try_into().ok().map(Self)
    }

    pub(crate) fn hex(self) -> String {
        hex::encode(self.0)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "sha256:{}", self.hex())
    }
}
