//! What the operator decides about registries.

use std::path::PathBuf;
use std::time::Duration;

use crate::{CertificateBundle, Error, Prefix, PublicKey, Reference};

#[derive(Clone)]
pub struct Settings {
    /// Where modules may be pulled from. Empty allows every registry.
    pub allowed: Vec<Prefix>,
    /// A module needs a signature by one of the keys of the longest prefix that covers it.
    pub trusted_keys: Vec<(Prefix, PublicKey)>,
    /// Where to pull from instead. The two settings above go by the original name.
    pub mirrors: Vec<(Prefix, Prefix)>,
    /// Files in the form of Docker's `config.json`, read at every sign-in. The first that has
    /// credentials for a registry is used, and one that is missing has none.
    pub credential_files: Vec<PathBuf>,
    /// Trusted along with the system's.
    pub certificate_authorities: Vec<CertificateBundle>,
    /// Hosts that may be reached without TLS, as loopback may.
    pub plain_http: Vec<Prefix>,
    /// For one push or pull as a whole.
    pub timeout: Duration,
    /// Tells the user that the cache stood in for a registry.
    pub warn: fn(&str),
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            allowed: Vec::new(),
            trusted_keys: Vec::new(),
            mirrors: Vec::new(),
            credential_files: Vec::new(),
            certificate_authorities: Vec::new(),
            plain_http: Vec::new(),
            timeout: Duration::from_secs(60),
            warn: |message| tracing::warn!("{message}"),
        }
    }
}

impl Settings {
    /// Where to pull a module from, if it may be pulled.
    pub(crate) fn source_of(&self, reference: &Reference) -> Result<Reference, Error> {
        let name = reference.name();
        if !self.allowed.is_empty() && !self.allowed.iter().any(|prefix| prefix.covers(&name)) {
            let allowed: Vec<_> = self.allowed.iter().map(Prefix::to_string).collect();
            return Err(Error::Refused(format!(
                "it is outside the allowed registries: {}",
                allowed.join(", ")
            )));
        }
        match Prefix::closest(&self.mirrors, &name).first() {
            None => Ok(reference.clone()),
            Some((from, to)) => reference
                .moved(from, to)
                .ok_or_else(|| Error::Refused(format!("its mirror, {to}, names no repository"))),
        }
    }
}
