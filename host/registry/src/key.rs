//! A trusted public key.

use rustls::pki_types::SubjectPublicKeyInfoDer;
use rustls::pki_types::pem::PemObject;
use webpki::RawPublicKeyEntity;

/// ECDSA (P-256, P-384), RSA or Ed25519.
#[derive(Clone)]
pub struct PublicKey(SubjectPublicKeyInfoDer<'static>);

impl PublicKey {
    /// Every key of a file such as `cosign.pub`. There has to be one.
    pub fn from_pem(pem: &[u8]) -> Result<Vec<Self>, &'static str> {
        const DAMAGED: &str = "the public key is damaged";
        let mut keys = Vec::new();
        for key in SubjectPublicKeyInfoDer::pem_slice_iter(without_bom(pem)) {
            let key = key.map_err(|_| DAMAGED)?;
            RawPublicKeyEntity::try_from(&key).map_err(|_| DAMAGED)?;
            keys.push(Self(key));
        }
        if keys.is_empty() {
            return Err("expected a PEM PUBLIC KEY, such as cosign.pub");
        }
        Ok(keys)
    }

    /// A cosign signature does not name its algorithm, so each that fits the key is tried.
    pub(crate) fn signed(&self, message: &[u8], signature: &[u8]) -> bool {
        RawPublicKeyEntity::try_from(&self.0).is_ok_and(|key| {
            webpki::ALL_VERIFICATION_ALGS
                .iter()
                .any(|it| key.verify_signature(*it, message, signature).is_ok())
        })
    }
}

pub(crate) fn without_bom(text: &[u8]) -> &[u8] {
    text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text)
}
