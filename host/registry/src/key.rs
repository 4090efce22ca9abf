//! A trusted public key.

use encoding_rs_io::DecodeReaderBytes;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{SignatureVerificationAlgorithm, SubjectPublicKeyInfoDer};
use webpki::{RawPublicKeyEntity, ring};

/// A cosign signature does not name its algorithm, so each that fits the key is tried.
const ALGORITHMS: [&dyn SignatureVerificationAlgorithm; 4] = [
    ring::ECDSA_P256_SHA256,
    ring::ECDSA_P384_SHA256,
    ring::ECDSA_P384_SHA384,
    ring::RSA_PKCS1_2048_8192_SHA256,
];

/// ECDSA (P-256, P-384) or RSA.
#[derive(Clone)]
pub struct PublicKey(SubjectPublicKeyInfoDer<'static>);

impl PublicKey {
    /// Every key of a file such as `cosign.pub`. There has to be one.
    pub fn from_pem(pem: &[u8]) -> Result<Vec<Self>, &'static str> {
        let mut keys = Vec::new();
        for key in SubjectPublicKeyInfoDer::pem_reader_iter(DecodeReaderBytes::new(pem)) {
            let key = Self(key.map_err(|_| "the public key is damaged")?);
            // Only an algorithm that fits the key gets as far as the signature.
            let fits = Err(webpki::Error::InvalidSignatureForPublicKey);
            if !key.verdicts(&[], &[]).any(|verdict| verdict == fits) {
                return Err("expected an ECDSA P-256, ECDSA P-384 or RSA key");
            }
            keys.push(key);
        }
        if keys.is_empty() {
            return Err("expected a PEM PUBLIC KEY, such as cosign.pub");
        }
        Ok(keys)
    }

    pub(crate) fn signed(&self, message: &[u8], signature: &[u8]) -> bool {
        self.verdicts(message, signature).any(|it| it.is_ok())
    }

    fn verdicts(
        &self,
        message: &[u8],
        signature: &[u8],
    ) -> impl Iterator<Item = Result<(), webpki::Error>> {
        ALGORITHMS.into_iter().map(move |algorithm| {
            RawPublicKeyEntity::try_from(&self.0)?.verify_signature(algorithm, message, signature)
        })
    }
}
