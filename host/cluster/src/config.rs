//! How one replica is set up. Every replica of an installation gets the same, bar its identity.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::time::Duration;

/// The name of the Service, the leader's Lease and both webhook configurations. It is fixed
/// because policies are cluster-scoped, so a cluster has room for one installation.
pub(crate) const NAME: &str = "wasmit";

pub struct Config {
    /// Where the Leases, the certificate and the Service are.
    pub namespace: String,
    /// Unique among the replicas, and fit to be part of an object's name.
    pub identity: String,
    pub endpoint: Endpoint,
    pub certificates: Certificates,
    /// The ClusterRole whose deletion removes what wasmit made. Without one the process is on its
    /// own: it creates its namespace, and unregisters the webhook when it stops.
    pub owner: Option<String>,
    /// The namespaces that no policy reaches, `namespace` among them.
    pub excluded_namespaces: BTreeSet<String>,
    /// How long the API server waits for a reply.
    pub webhook_timeout: Duration,
    /// How long a silent replica still counts, as a peer and as the leader.
    pub lease_duration: Duration,
    /// The time between the leader's audits, if it is to run any.
    pub audit_interval: Option<Duration>,
}

/// How the API server reaches the replicas.
#[derive(Clone)]
pub enum Endpoint {
    Service {
        port: u16,
    },
    /// `url` is `https://` and `host`, with any port and path.
    Url {
        url: String,
        host: String,
    },
}

pub enum Certificates {
    /// Made and rotated by the leader. Clients need a certificate from `client_ca`, if it is given.
    Managed { client_ca: Option<PathBuf> },
    /// The caller serves a certificate that the CAs in this file vouch for.
    Provided { ca_bundle: PathBuf },
}

impl Endpoint {
    /// None unless it is an `https` URL that the API server accepts for a webhook.
    pub fn from_url(text: &str) -> Option<Self> {
        let url: hyper::Uri = text.parse().ok()?;
        let host = url.host()?.trim_matches(['[', ']']);
        (url.scheme_str() == Some("https") && !text.contains(['?', '#', '@'])).then(|| Self::Url {
            url: text.trim_end_matches('/').to_owned(),
            host: host.to_owned(),
        })
    }
}

impl Config {
    /// The name that the API server expects in the certificate.
    pub(crate) fn host(&self) -> String {
        match &self.endpoint {
            Endpoint::Service { .. } => format!("{NAME}.{}.svc", self.namespace),
            Endpoint::Url { host, .. } => host.clone(),
        }
    }

    /// Two renewals can fail before a Lease runs out.
    pub(crate) fn renewal_period(&self) -> Duration {
        self.lease_duration / 3
    }
}
