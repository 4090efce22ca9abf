//! Cosign's signatures in both formats: finding them, and telling what they vouch for.

use base64::prelude::{BASE64_STANDARD, Engine};
use oci_client::manifest::{OciDescriptor, OciImageIndex, OciImageManifest};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::digest::Digest;
use crate::session::{MAX_DOCUMENT_BYTES, Session};
use crate::{Error, PublicKey};

const BUNDLE: &str = "application/vnd.dev.sigstore.bundle";
const IN_TOTO: &str = "application/vnd.in-toto+json";
const SIGN_PREDICATE: &str = "https://sigstore.dev/cosign/sign/v1";
/// In a referrers tag, cosign lists a bundle under this type in place of its own.
const EMPTY: &str = "application/vnd.oci.empty.v1+json";

const SIMPLE_SIGNING: &str = "application/vnd.dev.cosign.simplesigning.v1+json";
const SIMPLE_SIGNING_TYPE: &str = "cosign container image signature";
const SIGNATURE_ANNOTATION: &str = "dev.cosignproject.cosign/signature";

/// All that it takes to check a signature with no registry.
#[derive(Serialize, Deserialize)]
pub(crate) struct Signature {
    format: Format,
    payload: String,
    /// In base64.
    signature: String,
}

#[derive(Serialize, Deserialize)]
enum Format {
    /// An in-toto statement in the DSSE envelope of a Sigstore bundle, as cosign 3 writes.
    Bundle,
    /// A layer under the `.sig` tag, as cosign 2 writes.
    SimpleSigning,
}

pub(crate) enum Search {
    Trusted(Signature),
    Untrusted,
    Unsigned,
}

impl Signature {
    /// Whether one of the keys signed this very manifest. An attestation about it, such as a scan
    /// report, is no approval and does not count.
    pub(crate) fn vouches_for(&self, manifest: Digest, keys: &[&PublicKey]) -> bool {
        let payload = &self.payload;
        let claims: Value = serde_json::from_str(payload).unwrap_or_default();
        let (is_bound, message) = match self.format {
            Format::Bundle => {
                let mut subjects = claims["subject"].as_array().into_iter().flatten();
                (
                    claims["predicateType"] == SIGN_PREDICATE
                        && subjects.any(|subject| subject["digest"]["sha256"] == manifest.hex()),
                    format!(
                        "DSSEv1 {} {IN_TOTO} {} {payload}",
                        IN_TOTO.len(),
                        payload.len()
                    ),
                )
            }
            Format::SimpleSigning => {
                let critical = &claims["critical"];
                (
                    critical["type"] == SIMPLE_SIGNING_TYPE
                        && critical["image"]["docker-manifest-digest"] == manifest.to_string(),
                    payload.clone(),
                )
            }
        };
        is_bound
            && BASE64_STANDARD
                .decode(&self.signature)
                .is_ok_and(|signature| {
                    keys.iter()
                        .any(|key| key.signed(message.as_bytes(), &signature))
                })
    }

    /// Looks through a manifest's referrers and then its `.sig` tag. A signature that cannot be
    /// fetched is an error only if no other one is trusted.
    pub(crate) async fn find(
        session: &Session<'_>,
        manifest: Digest,
        keys: &[&PublicKey],
    ) -> Result<Search, Error> {
        let (mut holders, mut outcome) = match referrers(session, manifest).await {
            Ok(referrers) => (referrers, Ok(Search::Unsigned)),
            Err(error) => (Vec::new(), Err(error)),
        };
        holders.push(format!("sha256-{}.sig", manifest.hex()));
        for holder in holders {
            let signatures = match signatures_in(session, &holder).await {
                Ok(signatures) => signatures,
                Err(error) => {
                    outcome = outcome.and(Err(error));
                    continue;
                }
            };
            for signature in signatures {
                if signature.vouches_for(manifest, keys) {
                    return Ok(Search::Trusted(signature));
                }
                outcome = outcome.and(Ok(Search::Untrusted));
            }
        }
        outcome
    }
}

/// The digests of the manifests that refer to this one and may hold a signature.
async fn referrers(session: &Session<'_>, manifest: Digest) -> Result<Vec<String>, Error> {
    let index = match session.referrers(manifest).await? {
        Some(index) => Some(index),
        None => {
            session
                .manifest(&format!("sha256-{}", manifest.hex()))
                .await?
        }
    };
    let Some(index) = index else {
        return Ok(Vec::new());
    };
    let index: OciImageIndex = serde_json::from_slice(&index)
        .map_err(|_| session.garbled("a list of referrers that is not an OCI index"))?;
    let entries = index.manifests.into_iter().filter(|entry| {
        let kind = entry.artifact_type.as_deref().unwrap_or(EMPTY);
        let may_sign = kind == EMPTY || kind.starts_with(BUNDLE) || kind.contains(".cosign.");
        may_sign && Digest::parse(&entry.digest).is_some()
    });
    Ok(entries.map(|entry| entry.digest).collect())
}

async fn signatures_in(session: &Session<'_>, holder: &str) -> Result<Vec<Signature>, Error> {
    /// Keeps what one manifest can make the host hold within the size of a module.
    const MAX_LAYERS: usize = 32;
    let Some(manifest) = session.manifest(holder).await? else {
        return Ok(Vec::new());
    };
    let manifest: OciImageManifest = serde_json::from_slice(&manifest)
        .map_err(|_| session.garbled("a signature that is not an OCI manifest"))?;
    let mut signatures = Vec::new();
    for layer in manifest.layers.iter().rev().take(MAX_LAYERS) {
        if layer.media_type.starts_with(BUNDLE) {
            signatures.extend(from_bundle(&session.blob(layer, MAX_DOCUMENT_BYTES).await?));
        } else if layer.media_type == SIMPLE_SIGNING {
            signatures.extend(from_layer(
                layer,
                session.blob(layer, MAX_DOCUMENT_BYTES).await?,
            ));
        }
    }
    Ok(signatures)
}

/// A bundle has exactly one signature.
fn from_bundle(bundle: &[u8]) -> Option<Signature> {
    let bundle: Value = serde_json::from_slice(bundle).ok()?;
    let envelope = &bundle["dsseEnvelope"];
    let payload = BASE64_STANDARD.decode(envelope["payload"].as_str()?).ok()?;
    Some(Signature {
        format: Format::Bundle,
        payload: String::from_utf8(payload).ok()?,
        signature: envelope["signatures"][0]["sig"].as_str()?.to_owned(),
    })
}

fn from_layer(layer: &OciDescriptor, payload: Vec<u8>) -> Option<Signature> {
    Some(Signature {
        format: Format::SimpleSigning,
        payload: String::from_utf8(payload).ok()?,
        signature: layer
            .annotations
            .as_ref()?
            .get(SIGNATURE_ANNOTATION)?
            .clone(),
    })
}
