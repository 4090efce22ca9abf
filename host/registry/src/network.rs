//! HTTP clients that keep to the settings on certificates and plain HTTP.

use std::net::IpAddr;
use std::time::Duration;

use encoding_rs_io::DecodeReaderBytes;
use oci_client::client::{Certificate, CertificateEncoding, ClientConfig, ClientProtocol};
use reqwest::Url;
use reqwest::redirect::Policy;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use crate::error::root_cause;
use crate::{Error, Prefix, Settings};

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_REDIRECTS: usize = 10;
const USER_AGENT: &str = concat!("wasmit/", env!("CARGO_PKG_VERSION"));

/// The certificates of one PEM file.
#[derive(Clone)]
pub struct CertificateBundle(Vec<CertificateDer<'static>>);

impl CertificateBundle {
    pub fn from_pem(pem: &[u8]) -> Result<Self, &'static str> {
        let all: Result<Vec<_>, _> =
            CertificateDer::pem_reader_iter(DecodeReaderBytes::new(pem)).collect();
        let all = all.ok().filter(|certificates| !certificates.is_empty());
        all.map(Self).ok_or("expected PEM certificates")
    }
}

pub(crate) fn is_permitted(url: &Url, plain_http: &[Prefix]) -> bool {
    let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
    url.scheme() == "https"
        || host == "localhost"
        || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
        || plain_http.iter().any(|it| it.covers(url.authority()))
}

/// For signing in and downloads. reqwest drops credentials on a redirect to another host, port or scheme.
pub(crate) fn http_client(settings: &Settings) -> Result<reqwest::Client, Error> {
    #[expect(
        deprecated,
        reason = "ring has no post-quantum key exchange, and registries need none"
    )]
    // It fails if one is installed already, which does as well.
    let _ = rustls::crypto::ring::default_provider().install_default();
    let plain_http = settings.plain_http.clone();
    let redirects = Policy::custom(move |attempt| {
        if is_permitted(attempt.url(), &plain_http) {
            Policy::limited(MAX_REDIRECTS).redirect(attempt)
        } else {
            attempt.error("it redirects to plain HTTP on a host that is not allowed")
        }
    });
    let roots: Result<Vec<_>, _> = roots(settings)
        .map(reqwest::Certificate::from_der)
        .collect();
    reqwest::Client::builder()
        .tls_certs_merge(roots.map_err(cannot_start)?)
        .connect_timeout(CONNECT_TIMEOUT)
        .redirect(redirects)
        .user_agent(USER_AGENT)
        .build()
        .map_err(cannot_start)
}

/// For uploads.
pub(crate) fn oci_client(settings: &Settings, base: &Url) -> Result<oci_client::Client, Error> {
    // oci-client also builds this default client, and panics where the system has no certificates.
    reqwest::Client::builder().build().map_err(cannot_start)?;
    let roots = roots(settings).map(|certificate| Certificate {
        encoding: CertificateEncoding::Der,
        data: certificate.to_vec(),
    });
    let config = ClientConfig {
        protocol: match base.scheme() {
            "https" => ClientProtocol::Https,
            _ => ClientProtocol::Http,
        },
        extra_root_certificates: roots.collect(),
        connect_timeout: Some(CONNECT_TIMEOUT),
        use_monolithic_push: true,
        user_agent: USER_AGENT,
        ..ClientConfig::default()
    };
    oci_client::Client::try_from(config).map_err(|error| Error::Refused(error.to_string()))
}

fn roots(settings: &Settings) -> impl Iterator<Item = &[u8]> {
    let bundles = settings.certificate_authorities.iter();
    bundles.flat_map(|bundle| bundle.0.iter().map(AsRef::as_ref))
}

fn cannot_start(error: reqwest::Error) -> Error {
    Error::Refused(format!("cannot set up TLS: {}", root_cause(error)))
}
