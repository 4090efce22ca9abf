//! The server's certificate, and whose certificates it accepts from clients.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs_io::DecodeReaderBytes;
use jiff::Timestamp;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::server::WebPkiClientVerifier;
use rustls::{RootCertStore, ServerConfig};

use crate::State;
use crate::reload::Source;

/// A certificate with its key, checked to belong together.
pub struct Tls {
    pub(crate) config: Arc<ServerConfig>,
    pub(crate) expires: Timestamp,
}

#[derive(Debug, thiserror::Error)]
pub enum TlsError {
    #[error("no usable PEM certificate: {0}")]
    Certificate(String),
    #[error("no usable PEM private key: {0}")]
    Key(String),
    #[error("the key is not the certificate's")]
    Mismatch,
    #[error("no usable PEM certificate of a client CA: {0}")]
    ClientCa(String),
    #[error("{}: {problem}", path.display())]
    File { path: PathBuf, problem: String },
}

impl Tls {
    /// With `client_ca`, only clients with a certificate that it signed can connect.
    pub fn from_pem(chain: &[u8], key: &[u8], client_ca: Option<&[u8]>) -> Result<Self, TlsError> {
        let chain = certificates(chain).map_err(TlsError::Certificate)?;
        let expires = expiry(&chain[0]).map_err(TlsError::Certificate)?;
        let key = PrivateKeyDer::from_pem_reader(DecodeReaderBytes::new(key))
            .map_err(|error| TlsError::Key(error.to_string()))?;

        #[expect(
            deprecated,
            reason = "ring has no post-quantum key exchange, and the API server needs none"
        )]
        let provider = Arc::new(rustls::crypto::ring::default_provider());
        let verifier = match client_ca {
            None => WebPkiClientVerifier::no_client_auth(),
            Some(pem) => {
                let mut roots = RootCertStore::empty();
                roots.add_parsable_certificates(certificates(pem).map_err(TlsError::ClientCa)?);
                WebPkiClientVerifier::builder_with_provider(roots.into(), provider.clone())
                    .build()
                    .map_err(|error| TlsError::ClientCa(error.to_string()))?
            }
        };
        let mut config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .expect("ring has the default versions")
            .with_client_cert_verifier(verifier)
            .with_single_cert(chain, key)
            .map_err(|error| match error {
                rustls::Error::InconsistentKeys(_) => TlsError::Mismatch,
                rustls::Error::InvalidCertificate(error) => {
                    TlsError::Certificate(error.to_string())
                }
                error => TlsError::Key(error.to_string()),
            })?;
        config.alpn_protocols = vec![b"http/1.1".to_vec()];
        Ok(Self {
            config: Arc::new(config),
            expires,
        })
    }
}

#[derive(Clone, Debug)]
pub struct TlsFiles {
    /// The server's certificate, then any intermediates.
    pub certificate: PathBuf,
    pub key: PathBuf,
    pub client_ca: Option<PathBuf>,
}

impl TlsFiles {
    /// An error names the file at fault.
    fn read(&self) -> Result<Tls, TlsError> {
        let read = |path: &Path| std::fs::read(path).map_err(|error| in_file(path, error));
        let client_ca = self.client_ca.as_deref().map(read).transpose()?;
        let tls = Tls::from_pem(
            &read(&self.certificate)?,
            &read(&self.key)?,
            client_ca.as_deref(),
        );
        tls.map_err(|error| match (&error, &self.client_ca) {
            (TlsError::Certificate(_), _) => in_file(&self.certificate, error),
            (TlsError::ClientCa(_), Some(path)) => in_file(path, error),
            _ => in_file(&self.key, error),
        })
    }
}

impl Source for TlsFiles {
    const NAME: &str = "certificate";
    type Loaded = Tls;
    type Error = TlsError;

    fn files(&self) -> Vec<PathBuf> {
        [&self.certificate, &self.key]
            .into_iter()
            .chain(&self.client_ca)
            .cloned()
            .collect()
    }

    async fn load(&self) -> (Result<Tls, TlsError>, Vec<PathBuf>) {
        (self.read(), Vec::new())
    }

    fn publish(&self, tls: Tls, state: &State) {
        state.set_tls(tls);
    }
}

fn in_file(path: &Path, problem: impl Display) -> TlsError {
    TlsError::File {
        path: path.to_owned(),
        problem: problem.to_string(),
    }
}

/// P-256, since a handshake with rcgen's default, P-384, costs as much as several reviews, and an
/// overloaded server has one for nearly every review.
pub fn new_key() -> Result<rcgen::KeyPair, rcgen::Error> {
    rcgen::KeyPair::generate_for(&rcgen::PKCS_ECDSA_P256_SHA256)
}

/// The certificates of a PEM file: at least one.
pub fn certificates(pem: &[u8]) -> Result<Vec<CertificateDer<'static>>, String> {
    match CertificateDer::pem_reader_iter(DecodeReaderBytes::new(pem))
        .collect::<Result<Vec<_>, _>>()
    {
        Ok(found) if found.is_empty() => Err("there is no BEGIN CERTIFICATE line".to_owned()),
        found => found.map_err(|error| error.to_string()),
    }
}

fn expiry(certificate: &[u8]) -> Result<Timestamp, String> {
    let (_, parsed) =
        x509_parser::parse_x509_certificate(certificate).map_err(|error| error.to_string())?;
    // "Never" is written as the last second of 9999, which is past what a timestamp holds.
    Ok(Timestamp::from_second(parsed.validity().not_after.timestamp()).unwrap_or(Timestamp::MAX))
}

#[cfg(test)]
mod tests {
    use wasmit_testkit::Identity;

    use super::*;

    fn load(identity: &Identity) -> Result<Tls, TlsError> {
        let folder = tempfile::tempdir().unwrap();
        let (certificate, key) = identity.write(folder.path());
        TlsFiles {
            certificate,
            key,
            client_ca: None,
        }
        .read()
    }

    #[test]
    fn pem_saved_on_windows_loads() {
        let Identity { certificate, key } = Identity::generate();
        let resave = |pem: String| format!("\u{feff}{}", pem.replace('\n', "\r\n"));
        let tls = load(&Identity {
            certificate: resave(certificate),
            key: resave(key),
        })
        .unwrap();
        assert!(tls.expires > Timestamp::now());
    }

    #[test]
    fn an_error_names_the_file_at_fault() {
        let Identity { certificate, key } = Identity::generate();
        for (certificate, key, expected) in [
            (&key, &key, "tls.crt: no usable PEM certificate"),
            (
                &certificate,
                &certificate,
                "tls.key: no usable PEM private key",
            ),
            (
                &certificate,
                &Identity::generate().key,
                "tls.key: the key is not the certificate's",
            ),
        ] {
            let identity = Identity {
                certificate: certificate.clone(),
                key: key.clone(),
            };
            let error = load(&identity).err().unwrap().to_string();
            assert!(error.contains(expected), "{error}");
        }
    }
}
