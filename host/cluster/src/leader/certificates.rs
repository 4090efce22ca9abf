//! Keeps the certificate's Secret, and says which CAs the API server has to trust.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Error, Result};
use jiff::Timestamp;
use k8s_openapi::api::core::v1::Secret;
use kube::api::PostParams;
use kube::{Api, ResourceExt};
use serde_json::json;
use tracing::info;

use super::unless_outdated;
use crate::Certificates;
use crate::installation::Installation;
use crate::keyring::{Keyring, SECRET};
use crate::report::Peers;

/// API servers never acknowledge a new bundle, so each step of a rotation gets this many lease
/// durations to spread.
const LEASES_TO_SETTLE: u32 = 2;

#[derive(Default)]
pub(super) struct CertificateKeeper {
    ca_bundle: Option<String>,
    /// As last seen in the Secret.
    keyring: Option<Keyring>,
    /// Since when the webhook configurations and all replicas have agreed with it.
    agreed_since: Option<Instant>,
}

impl CertificateKeeper {
    pub fn ca_bundle(&self) -> Option<&str> {
        self.ca_bundle.as_deref()
    }

    /// `trusted` is the bundle that is in the webhook configurations.
    pub async fn maintain(
        &mut self,
        installation: &Installation,
        peers: &Peers,
        trusted: Option<&str>,
    ) -> Result<()> {
        if let Certificates::Provided { ca_bundle: path } = &installation.config.certificates {
            let bundle = read_bundle(path).await;
            self.ca_bundle = Some(bundle.with_context(|| path.display().to_string())?);
            return Ok(());
        }
        let config = &installation.config;
        let (host, now) = (config.host(), Timestamp::now());
        let secret = installation.watches.secret();
        let stored = secret.as_deref().and_then(Keyring::read);
        let wanted = match (stored.clone(), self.keyring.clone()) {
            (Some(stored), _) => {
                let agreed_since = self.observe(&stored, peers, trusted);
                let has_settled = agreed_since
                    .is_some_and(|it| it.elapsed() > config.lease_duration * LEASES_TO_SETTLE);
                stored.advanced(&host, now, has_settled)?
            }
            // Deleting the Secret asks for a rotation, which starts from what replicas still serve.
            (None, Some(known)) => known.rotating(now)?,
            (None, None) => Keyring::new(&host, now)?,
        };
        if stored.as_ref() == Some(&wanted) {
            return Ok(());
        }
        let version = secret.and_then(|secret| secret.resource_version());
        unless_outdated(store(installation, &wanted, version).await)
    }

    fn observe(
        &mut self,
        stored: &Keyring,
        peers: &Peers,
        trusted: Option<&str>,
    ) -> Option<Instant> {
        let (ca_bundle, fingerprint) = (stored.ca_bundle(), stored.current.fingerprint());
        let is_agreed = self.keyring.as_ref() == Some(stored)
            && trusted == Some(&ca_bundle)
            && peers.all(|report| report.certificate.as_ref() == Some(&fingerprint));
        self.agreed_since = is_agreed.then(|| self.agreed_since.unwrap_or_else(Instant::now));
        self.keyring = Some(stored.clone());
        self.ca_bundle = Some(ca_bundle);
        self.agreed_since
    }
}

/// Only the file's certificates: it may also hold a key, and the bundle is public.
async fn read_bundle(path: &Path) -> Result<String> {
    let certificates = wasmit_server::certificates(&tokio::fs::read(path).await?);
    let blocks: Vec<_> = (certificates.map_err(Error::msg)?.iter())
        .map(|certificate| pem::Pem::new("CERTIFICATE", certificate.to_vec()))
        .collect();
    Ok(pem::encode_many(&blocks))
}

/// Creates the Secret or replaces `version` of it, and never overwrites another leader's.
async fn store(
    installation: &Installation,
    keyring: &Keyring,
    version: Option<String>,
) -> Result<()> {
    let secret: Secret = serde_json::from_value(json!({
        "metadata": {
            "name": SECRET,
            "resourceVersion": version,
            "ownerReferences": installation.watches.owner_references()?,
        },
        "data": keyring.data(),
    }))?;
    let api =
        Api::<Secret>::namespaced(installation.client.clone(), &installation.config.namespace);
    let parameters = PostParams::default();
    match version {
        Some(_) => api.replace(SECRET, &parameters, &secret).await?,
        None => api.create(&parameters, &secret).await?,
    };
    info!(secret = SECRET, "stored the certificates");
    Ok(())
}
